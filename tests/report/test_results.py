import re

import numpy as np
import pandas as pd
import pytest

from ernbench.report.results import gather
from tests.report.stored import record, report
from tests.samples import write_dataset


@pytest.mark.slow
def test_cut_and_rotated_tasks_stay_out_of_a_suites_ranking(cli, tmp_path):
    write_dataset(tmp_path, "A")
    settings = "run", "suite=planted", f"data={tmp_path}", "datasets=A", "methods=none,dpa"
    assert cli(*settings, "out=all", "planted=smooth-clean,cut-clean,rotated-clean")[0] == 0
    assert cli(*settings, "out=one", "planted=smooth-clean")[0] == 0
    rows = pd.read_csv("all/report/results.csv").set_index(["method", "mix"])
    assert (rows.warp_error / rows.warp_error_before)["dpa"].max() < 0.25
    summaries = [(tmp_path / f"{out}/report/report.md").read_text() for out in ("all", "one")]
    assert len({re.search(r"^\| dpa .*", text, re.M)[0] for text in summaries}) == 1
    assert "rotated-clean" in summaries[0]


def test_classes_and_seeds_become_one_figure():
    cell = gather([record("A", "m", 0.1, 0.4), record("A", "m", 0.4, 0.4, seed=1)]).cells.iloc[0]
    assert cell.centred_ratio == pytest.approx(0.3) and cell.fit_seconds == 4
    assert cell.centred_ratio_sd == pytest.approx(np.std([0.2, 0.4], ddof=1))


@pytest.mark.slow
def test_an_uncentred_warp_error_is_never_mixed_with_a_centred_one(tmp_path):
    text = report(tmp_path, [record("A", "old", 0.1, format=1), record("A", "new", 0.5)])
    table = pd.read_csv(tmp_path / "report/results.csv").set_index("method")
    assert table.warp_error.dropna().to_dict() == {"new": 0.5}
    assert table.uncentred_warp_error.dropna().to_dict() == {"old": 0.1}
    assert "The ranking on warp error covers 0 data sets" in text


@pytest.mark.slow
def test_methods_are_compared_on_the_resamples_that_they_share(tmp_path):
    stored = [record("A", "x", v, resample=k) for k, v in enumerate((0.2, 0.4, 0.9))]
    stored += [record("A", "y", 0.5, resample=k) for k in range(2)]
    assert gather(stored).cells.variance.tolist() == pytest.approx([0.3, 0.5])
    assert "On A, only the splits that all methods ran" in report(tmp_path, stored)
    assert len(pd.read_csv(tmp_path / "report/results.csv")) == 5
