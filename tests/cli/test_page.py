import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ernbench
from tests.samples import T, two_peaks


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
