import shutil
import subprocess

import pandas as pd
import pytest

from tests.report.stored import record, report


@pytest.mark.slow
def test_names_stay_text_everywhere(tmp_path):
    names = ["a_b & <c>", "=SUM(A1)", r"[$\x{$|../é~中"]
    stored = [record(d, m, 0.1 * (1 + k)) for d in names for k, m in enumerate(names)]
    assert r"a\_b &amp; &lt;c&gt;" in report(tmp_path, stored)
    folder = tmp_path / "report"
    assert len(list(tmp_path.glob("records/*/*.json"))) == 9
    assert "<c>" not in (folder / "report.html").read_text()
    assert "'=SUM(A1)" in set(pd.read_csv(folder / "results.csv").dataset)
    assert r"a\_b \& \textless{}c\textgreater{}" in (folder / "tables/summary.tex").read_text()
    if shutil.which("pdflatex"):
        (folder / "paper.tex").write_text(
            r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}Text"
            r"\input{tables/summary}\input{tables/settings}\end{document}"
        )
        for name in ("report", "paper"):
            command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", name]
            assert subprocess.run(command, cwd=folder, check=False).returncode == 0


def test_the_page_opens_with_the_answer_and_folds_the_rest(tmp_path):
    errors = {"dpa": (0.2, 0.21, 0.22), "x": (0.6, 0.7, 0.8)}
    report(
        tmp_path, [record(d, m, v) for m in errors for d, v in zip("ABC", errors[m], strict=True)]
    )
    shown, _, folded = (tmp_path / "report/report.html").read_text("utf-8").partition("<details")
    marks = [
        "dpa (0.210) comes first",
        "is beyond chance",
        "95% interval",
        "against time",
        "Before",
    ]
    assert (places := [shown.index(mark) for mark in marks]) == sorted(places)
    assert all(words in folded and words not in shown for words in ("Wilcoxon", "benchmark covers"))
