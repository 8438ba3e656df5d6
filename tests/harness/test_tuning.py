import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ernbench.datasets import annotated
from ernbench.datasets.annotated import storage
from ernbench.harness.datasets import load_splits
from ernbench.harness.tuning import validation_sets
from ernbench.records import load_run
from tests.runs import MINE, RUN, jobs
from tests.samples import write_dataset


@pytest.mark.slow
def test_every_method_gets_the_budget_and_the_test_split_chooses_nothing(small_home, cli):
    settings = [*RUN, f"methods=none,dpa,{MINE}", "classify=true", "budget=1,3"]
    assert cli(*settings, "also_planted=rough-all")[0] == 0
    first = {(r.method, r.budget): r for r in load_run(small_home / "out")}
    assert [r.tries for r in first.values()] == [1, 1, 3, 1, 3]
    assert [len(r.validation) for r in first.values()] == [0, 0, 3, 0, 3]
    assert first["dpa", 3].chosen["smoothing"] != 0 and not first["dpa", 1].tuned
    table = pd.read_csv("out/report/results.csv").set_index("method")
    assert table.warp_error["dpa (3 tries)"] < table.warp_error["dpa"]
    write_dataset(small_home / "data", "B", seed=7)
    shutil.copy("data/B/B_TEST.tsv", "data/A/A_TEST.tsv")
    cli(*settings[:-1], "budget=3")
    for again in load_run(small_home / "out")[1:3]:
        before = first[again.method, 3]
        assert (again.validation, again.tuned) == (before.validation, before.tuned)
        assert again.rows[0].measures["variance"] != before.rows[0].measures["variance"]


@pytest.mark.slow
def test_a_list_is_swept_and_its_best_value_is_used(small_home, cli):
    settings = [*RUN, f"methods=dpa,{MINE}", "planted=smooth-clean"]
    assert cli(*settings, f"methods.{MINE}.strength=[-1,1,0]")[0] == 0
    rival, swept = load_run(small_home / "out")
    assert swept.chosen == {"strength": 1} and (rival.tries, swept.tries) == (1, 3)
    text = (small_home / "out/report/report.md").read_text("utf-8")
    assert "did not all have as many tries" in text and "| strength=0 | 1.00 | 0 of 1 |" in text
    cli(*settings, "out=plain")
    plain = load_run(small_home / "plain")[1].rows[0].measures
    assert plain["warp_error"] == swept.rows[0].measures["warp_error"]


def test_validation_never_sees_a_truth_that_is_scored(peaks, small_home):
    storage.obtain(peaks, small_home / "data", offline=False)
    (job,) = jobs("methods=dpa", "datasets=peaks")
    (validation,) = validation_sets(job.data, load_splits(job.data)[0])
    np.testing.assert_equal(
        validation.landmarks, annotated.load("peaks", "development", data="data")[1]
    )
    (job,) = jobs("methods=dpa", "planted=rough-all")
    marked = replace(load_splits(job.data)[0], landmarks=np.full((16, 1), 0.5))
    for data in (job.data, job.data.model_copy(update={"planted": []})):
        (validation,) = validation_sets(data, marked)
        assert validation.landmarks is None and validation.true_warps.shape == (24, 48)


@pytest.mark.slow
def test_candidates_may_be_tuples_and_numpy_numbers(small_home, cli):
    (small_home / "odd.py").write_text(
        "import numpy as np, landmark\n"
        "class M(landmark.Landmark):\n"
        "    pair: tuple[int, int] = (1, 2)\n"
        "    count: int = 1\n"
        "    def candidates(self): return {'pair': [(3, 4)], 'count': np.arange(3)}\n"
    )
    assert cli(*RUN, "methods=odd:M", "budget=4", "classify=true")[0] == 0
    tries = load_run(small_home / "out")[0].validation
    assert (
        tries[2]["options"]["pair"] == [3, 4] and max(attempt["error"] for attempt in tries) < 100
    )
