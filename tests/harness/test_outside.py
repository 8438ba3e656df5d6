from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench.datasets.annotated import storage
from tests.known_warps import IDS, MARKED, MARKS, TIMES, X

pytestmark = pytest.mark.filterwarnings("error::ernbench.support.DataNote")


@pytest.mark.slow
def test_exported_tasks_come_back_as_a_method(peaks, cli):
    storage.obtain(peaks, Path("data"), offline=False)
    pd.DataFrame(X, IDS, TIMES).to_csv("curves.csv")
    MARKED[::-1].to_csv("marks.csv")
    Path("suite.yaml").write_text("""
datasets: {mine: {file: curves.csv, landmarks: marks.csv}, peaks: {}, ItalyPowerDemand: {}}
methods: [dpa]
protocol: joint
smoothing: auto
also_planted: kinked-white
disguise: true
sizes: small
data: data
""")
    assert cli("export", "suite=suite.yaml", "out=tasks")[0] == 0
    index = pd.read_csv("tasks/ernbench-tasks.csv")
    assert len(index) == 7
    for task in index.itertuples():
        curves = pd.read_csv(f"tasks/{task.curves}", index_col="id")
        np.savetxt(f"tasks/{task.warps}", ernbench.align(curves, "dpa").warps.T, delimiter=",")
    settings = ["run", "suite=suite.yaml", "methods=dpa,r", "methods.r.warps=tasks", "out=out"]
    assert cli(*settings)[0] == 0
    table = pd.read_csv("out/report/results.csv").set_index(["method", "dataset"])
    for score in ("variance", "warp_error", "landmark_error", "disguised_landmark_error"):
        assert table[score]["r"].tolist() == pytest.approx(
            table[score]["dpa"].tolist(), 1e-3, nan_ok=True
        )
    direct = ernbench.score(X, ernbench.align(X, "dpa").warps, TIMES, MARKS)
    assert table.landmark_error["dpa", "mine"] == pytest.approx(direct["landmark_error"])
    assert table.fit_seconds["r"].isna().all()

    Path("tasks", index.warps[0]).write_text("0,1\n")
    Path("tasks", index.warps[2]).unlink()
    status, printed = cli(*settings)
    assert status == 1 and "2 jobs to run" in printed
    statuses = pd.read_csv("out/report/results.csv").query("method == 'r'").status
    assert statuses.tolist() == ["invalid", "skipped", "ok"]
