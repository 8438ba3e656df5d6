"""A hook for MkDocs. The site mirrors the repository, so that one link works in both."""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]
PATTERNS = (
    "README.md",
    "CHANGELOG.md",
    "docs/*.*",
    "docs/annotated/*.png",
    "examples/*.py",
    "results/README.md",
    "results/studies/*.txt",
    "results/*/report/report.md",
    "results/*/report/figures/*.png",
)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    of_the_theme = [file for file in files if file.src_dir != config.docs_dir]
    paths = (
        path.relative_to(ROOT).as_posix() for pattern in PATTERNS for path in ROOT.glob(pattern)
    )
    ours = [File(path, str(ROOT), config.site_dir, config.use_directory_urls) for path in paths]
    return Files([*of_the_theme, *ours])
