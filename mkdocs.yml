site_name: ernbench
site_dir: build/site
use_directory_urls: false  # so that the site also opens from disk
hooks: [scripts/site_files.py]
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
markdown_extensions: [admonition, pymdownx.highlight, pymdownx.superfences, {toc: {permalink: true}}]
validation: {anchors: warn, unrecognized_links: warn, omitted_files: warn}
not_in_nav: /results/*/report/
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            inherited_members: true
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}
nav:
  - README.md
  - I have curves:
      - docs/curves.md
      - docs/aligning.md
      - docs/files.md
      - docs/ends.md
      - docs/recordings.md
      - docs/analysis.md
      - docs/elastic.md
  - I have a method:
      - docs/adding-a-method.md
      - docs/benchmarks.md
      - docs/tuning.md
      - docs/scores.md
      - docs/annotated.md
      - docs/methods.md
  - Evidence:
      - results/README.md
      - docs/performance.md
      - docs/paper.md
  - docs/terms.md
  - docs/reference.md
  - docs/architecture.md
  - CHANGELOG.md
