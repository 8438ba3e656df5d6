"""The manual's Python and the docstrings' examples run, and the manual's links lead somewhere."""

import doctest
import re
import subprocess
import sys
from importlib import import_module

import pytest

import ernbench
from tests.processes import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "results/README.md"]
WITH_PYTHON = sorted(page for page in PAGES if "```python" in page.read_text())
WITH_EXAMPLES = sorted(
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in ROOT.glob("ernbench/**/*.py")
    if ">>> " in path.read_text()
)


@pytest.mark.parametrize("page", WITH_PYTHON, ids=lambda page: page.name)
def test_the_manuals_python_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
        exec(block, names)
    scores = names["result"].scores()
    assert scores["centred_variance"] < 0.2 * scores["variance_before"]


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_docstrings_examples_run_by_themselves(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testmod(import_module(module), globs={})
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.slow
def test_the_site_builds_without_a_warning_and_has_every_public_name(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "-d", tmp_path]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert built.returncode == 0, built.stderr
    reference = (tmp_path / "docs/reference.html").read_text("utf-8")
    assert set(ernbench.__all__) <= set(re.findall(r'<h3 id="ernbench[\w.]*\.(\w+)"', reference))
