import json
from pathlib import Path

import pandas as pd
import pytest

from tests.known_warps import EXPECTED, IDS, MARKED, MARKS, TIMES, WARPS, X

pytestmark = pytest.mark.filterwarnings("error::ernbench.support.DataNote")
FRAME = pd.DataFrame(WARPS, IDS, TIMES)
R_STYLE = pd.DataFrame(WARPS.T, range(1, 42), [f"V{k}" for k in range(1, 7)])
SAVED_WARPS = {
    "rows": FRAME.to_csv(),
    "shuffled": FRAME[::-1].to_csv(),
    "columns": FRAME.T.rename_axis("time").to_csv(),
    "long": FRAME.rename_axis(columns="time").stack().rename("warp").to_csv(),
    "matlab": FRAME.to_csv(header=False, index=False),
    "matlab columns": FRAME.T.to_csv(header=False, index=False),
    "r": R_STYLE.to_csv(sep=";", decimal=","),
}
SAVED_MARKS = {
    "shuffled": MARKED[::-1].to_csv(),
    "bare": MARKED.to_csv(header=False, index=False),
    "ids last": MARKED[::-1].assign(note="checked", id=IDS[::-1]).to_csv(index=False),
    "pandas": pd.DataFrame(MARKS).to_csv(),
    "title": "My marks\n\n" + MARKED.to_csv(index=False, sep="\t"),
}


def score_files(cli, warps, marks):
    pd.DataFrame(X, IDS, TIMES).to_csv("curves.csv")
    Path("warps.csv").write_text(warps)
    Path("marks.csv").write_text(marks)
    return cli("score", "curves.csv", "warps.csv", "--landmarks", "marks.csv", "--json")


@pytest.mark.parametrize(
    ("warps", "marks"), [(k, "bare") for k in SAVED_WARPS] + [("rows", k) for k in SAVED_MARKS]
)
def test_the_command_reads_files_as_they_are_saved(cli, warps, marks):
    status, printed = score_files(cli, SAVED_WARPS[warps], SAVED_MARKS[marks])
    found = json.loads(printed.splitlines()[0])
    assert status == 0 and "landmark_error" in found
    assert found == pytest.approx({key: EXPECTED[key] for key in found})


@pytest.mark.parametrize(
    ("warps", "marks", "message"),
    [
        (FRAME[:4].to_csv(), SAVED_MARKS["bare"], "warps.csv: 6 curves of 41 samples need"),
        (FRAME[:5].to_csv(), SAVED_MARKS["bare"], "warps.csv"),
        (SAVED_WARPS["rows"].replace("s3", "z"), SAVED_MARKS["bare"], "no row for the curve 's3'"),
        (SAVED_WARPS["rows"], MARKED[:5].to_csv(), "marks.csv: There is no row for the curve 's5'"),
        (SAVED_WARPS["rows"], MARKED[:5].to_csv(index=False), "marks.csv: It has 5 rows"),
        (SAVED_WARPS["rows"], MARKED.to_csv().replace("s3", "s33"), "No curve has the id s33"),
    ],
)
def test_the_command_names_the_file_that_does_not_fit(cli, warps, marks, message):
    status, printed = score_files(cli, warps, marks)
    assert status == 2 and message in printed
