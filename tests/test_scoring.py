"""Warps that were made elsewhere: in Python, from files, and as a method in a report."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench.datasets.simulation import warped
from ernbench.geometry.warps import invert
from ernbench.support import DataNote

pytestmark = pytest.mark.filterwarnings("error::ernbench.support.DataNote")
X, TRUE = warped(6, 41, 0)
WARPS, TIMES = invert(TRUE), np.linspace(10, 30, 41)
MARKS = 10 + 20 * WARPS[:, [12, 28]]
IDS = pd.Index([f"s{k}" for k in range(6)], name="id")
EXPECTED = ernbench.score(X, WARPS, TIMES, MARKS, TRUE)


def test_scores_agree_with_an_alignments_own():
    result = ernbench.align(X)
    assert ernbench.score(X, result.warps) == pytest.approx(result.scores())
    assert EXPECTED["warp_error"] < 0.002 and EXPECTED["landmark_error"] < 0.3


@pytest.mark.parametrize(
    ("units", "scale", "start"), [("time", 20, 10), ("samples", 40, 0), ("samples-from-1", 40, 1)]
)
def test_other_units_are_converted_only_when_named(units, scale, start):
    warps, true = start + scale * WARPS, start + scale * TRUE
    assert ernbench.score(X, warps, TIMES, MARKS, true, units=units) == pytest.approx(EXPECTED)
    for wrong in {"fractions", "samples", "samples-from-1"} - {units}:
        with pytest.raises(ValueError, match=f"They fit units='{units}'"):
            ernbench.score(X, warps, TIMES, units=wrong)


def test_the_other_direction():
    assert ernbench.score(X, TRUE, TIMES, MARKS, TRUE, inverse=True) == pytest.approx(EXPECTED)
    with pytest.warns(DataNote, match="inverses of these warps fit far better"):
        assert ernbench.score(X, TRUE, true_warps=TRUE)["warp_error"] > 0.05


def test_an_uneven_grid():
    t = np.linspace(0, 1, 150) ** 1.5
    powers = np.array([[0.8], [1.0], [1.25]])
    scores = ernbench.score(np.sin(9 * t**powers), t ** (1 / powers), t, true_warps=t**powers)
    assert scores["warp_error"] < 1e-3 and scores["variance"] < 1e-3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"warps": WARPS.T}, "Transpose"),
        ({"warps": WARPS[:, ::-1]}, "falls"),
        ({"warps": WARPS * [[np.nan]]}, "missing"),
        ({"landmarks": MARKS + 100}, "runs from 0 to 40"),
        ({"landmarks": WARPS[:, [12]]}, "not as fractions"),
        ({"landmarks": MARKS[:3]}, "a row for each"),
        ({"units": "sampels"}, "'samples'"),
    ],
)
def test_what_does_not_fit_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        ernbench.score(X, **{"warps": WARPS} | arguments)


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
MARKED = pd.DataFrame(MARKS, IDS, ["first", "second"])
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
        (SAVED_WARPS["rows"], MARKED[:5].to_csv(), "marks.csv: It has 5 rows"),
    ],
)
def test_the_command_names_the_file_that_does_not_fit(cli, warps, marks, message):
    status, printed = score_files(cli, warps, marks)
    assert status == 2 and message in printed


def test_the_command_scores_what_align_wrote(cli):
    pd.DataFrame(X, IDS, TIMES).to_csv("curves.csv")
    cli("align", "curves.csv", "-o", "out")
    assert "They fit units='time'" in cli("score", "curves.csv", "out/warps.csv")[1]
    printed = cli("score", "curves.csv", "out/warps.csv", "--units", "time", "--json")[1]
    assert json.loads(printed.splitlines()[0]) == pytest.approx(ernbench.align(X).scores())


def test_exported_tasks_come_back_as_a_method(cli):
    pd.DataFrame(X, IDS, TIMES).to_csv("curves.csv")
    MARKED[::-1].to_csv("marks.csv")
    Path("suite.yaml").write_text("""
datasets: {mine: {file: curves.csv, landmarks: marks.csv}, force: {}, ItalyPowerDemand: {}}
methods: [dpa]
protocol: joint
smoothing: auto
also_planted: kinked-white
""")
    assert cli("export", "suite=suite.yaml", "out=tasks")[0] == 0
    index = pd.read_csv("tasks/ernbench-tasks.csv")
    assert len(index) == 6
    for task in index.itertuples():
        curves = pd.read_csv(f"tasks/{task.curves}", index_col="id")
        np.savetxt(f"tasks/{task.warps}", ernbench.align(curves, "dpa").warps.T, delimiter=",")
    settings = ["run", "suite=suite.yaml", "methods=dpa,r", "methods.r.warps=tasks", "out=out"]
    assert cli(*settings)[0] == 0
    table = pd.read_csv("out/report/results.csv").set_index(["method", "dataset"])
    for score in ("variance", "warp_error", "landmark_error"):
        assert table[score]["r"].tolist() == pytest.approx(
            table[score]["dpa"].tolist(), 1e-3, nan_ok=True
        )
    own = ernbench.score(X, ernbench.align(X, "dpa").warps, TIMES, MARKS)
    assert table.landmark_error["dpa", "mine"] == pytest.approx(own["landmark_error"])
    assert table.fit_seconds["r"].isna().all()

    Path("tasks", index.warps[0]).write_text("0,1\n")
    Path("tasks", index.warps[2]).unlink()
    status, printed = cli(*settings)
    assert status == 1 and "2 jobs to run" in printed
    statuses = pd.read_csv("out/report/results.csv").query("method == 'r'").status
    assert statuses.tolist() == ["invalid", "skipped", "ok"]
