name: nightly timing
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: write
concurrency: timings
jobs:
  bench:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      # The branch "timings" holds the history, since a cache can be evicted.
      - name: Restore earlier nights
        run: if git rev-parse -q --verify origin/timings; then git archive origin/timings | tar -x -C results/asv; fi
      - run: make bench
      - name: Keep this night
        if: ${{ !cancelled() }}
        run: |
          export GIT_INDEX_FILE="$RUNNER_TEMP/timings-index"
          parent=$(git rev-parse -q --verify origin/timings || true)
          git read-tree ${parent:---empty}
          git --work-tree=results/asv add -f '*/*.json'
          identity="-c user.name=github-actions -c user.email=github-actions@users.noreply.github.com"
          commit=$(git $identity commit-tree "$(git write-tree)" ${parent:+-p $parent} -m "Add a night's timings")
          git push origin "$commit:refs/heads/timings"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: asv
          include-hidden-files: true
          path: |
            results/asv
            .asv/html
      # Against the commit in results/asv/accepted, and not last night's, so that small losses
      # add up and a regression stays red until it is fixed or accepted.
      - name: Compare with the accepted commit
        if: ${{ !cancelled() }}
        run: make bench-compare
