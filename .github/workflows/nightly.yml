name: nightly timing
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  bench:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - name: Restore earlier nights
        uses: actions/cache/restore@v4
        with:
          path: results/asv/*/
          key: asv-${{ github.run_id }}
          restore-keys: asv-
      - run: make bench
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: results/asv/*/
          key: asv-${{ github.run_id }}
      - uses: actions/upload-artifact@v4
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
