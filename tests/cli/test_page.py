import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ernbench
from tests.samples import HALVES, T, two_peaks


@pytest.mark.parametrize(
    ("command", "page", "said"),
    [
        (["align", "--group", "group"], "alignment", "Aligned 30 curves"),
        (["compare", "--group", "group", "--subject", "id"], "comparison", "differ in timing"),
        (["cluster", "-k", 2], "clusters", "Found 2 clusters"),
    ],
)
def test_a_command_writes_one_page_in_which_text_stays_text(cli, command, page, said):
    frame = pd.DataFrame(two_peaks(later=3), pd.RangeIndex(30, name="id"), T)
    frame.assign(group=np.repeat(["<script>", "=1+1"], 15)).to_csv("in.csv")
    status, output = cli(command[0], "in.csv", *command[1:], "-o", "out")
    html = Path(f"out/{page}.html").read_text("utf-8")
    assert status == 0 and said in output and said in html and ernbench.__version__ in html
    assert "<script>" not in html and "&lt;script&gt;" in html
    assert {source[:10] for source in re.findall(r'(?:src|href)="([^"]*)', html)} == {"data:image"}
    summary = pd.read_csv("out/summary.csv")
    assert (
        len(summary) == 30 and set(summary.group) == {"<script>", "'=1+1"} and "outlier" in summary
    )


def test_a_formula_on_the_command_line(cli):
    frame = pd.DataFrame(two_peaks(taller=0.3), columns=T)
    frame.insert(0, "id", [f"p{k}" for k in range(30)])
    frame.insert(1, "arm", HALVES)
    frame.insert(2, "body mass", np.arange(30) % 7 + 60.5)
    frame.to_csv("curves.csv", index=False)
    status, output = cli(
        "compare", "curves.csv", "--formula", "arm + `body mass`", "--region", 5, 30
    )
    assert status == 0 and "arm changes the amplitude" in output
    assert pd.read_csv("compared/terms.csv").term.tolist() == ["arm", "body mass"]
    assert pd.read_csv("compared/bands.csv")["at"].agg(["min", "max"]).tolist() == [5, 30]
    assert cli("compare", "curves.csv")[0] == 2
