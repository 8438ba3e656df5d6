"""Budgets, sweeps and resamples in a suite."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import write_dataset

import ernbench
from ernbench import catalogue
from ernbench.analysis.tuning import search, space_of
from ernbench.curves.validation import as_curves
from ernbench.datasets import annotated
from ernbench.harness import shipped
from ernbench.harness.datasets import load_splits
from ernbench.harness.plan import plan
from ernbench.harness.suite import load_suite
from ernbench.harness.validating import validation_sets
from ernbench.methods.registry import methods
from ernbench.records import load_run

SETTINGS = ["suite=suite.yaml", "data=data", "out=out", "threads=1"]
MINE = "landmark:Landmark"


@pytest.fixture
def home(tmp_path, monkeypatch):
    write_dataset(tmp_path / "data", "A")
    shutil.copy(Path(__file__).parents[1] / "examples/landmark.py", tmp_path)
    (tmp_path / "suite.yaml").write_text("datasets: [A]\nmethods: [none, dpa]\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def jobs(*settings):
    return plan(load_suite([*SETTINGS, *settings]), download=False)


def test_every_method_gets_the_budget_and_the_test_split_chooses_nothing(home, cli):
    settings = ["run", *SETTINGS, f"methods=none,dpa,{MINE}", "classify=true", "budget=1,3"]
    assert cli(*settings, "also_planted=rough-all")[0] == 0
    first = {(r.method, r.budget): r for r in load_run(home / "out")}
    assert [r.tries for r in first.values()] == [1, 1, 3, 1, 3]
    assert [len(r.validation) for r in first.values()] == [0, 0, 3, 0, 3]
    assert first["dpa", 3].chosen["smoothing"] != 0 and not first["dpa", 1].tuned
    table = pd.read_csv("out/report/results.csv").set_index("method")
    assert table.warp_error["dpa (3 tries)"] < table.warp_error["dpa"]
    write_dataset(home / "data", "B", seed=7)
    shutil.copy("data/B/B_TEST.tsv", "data/A/A_TEST.tsv")
    cli(*settings[:-1], "budget=3")
    for again in load_run(home / "out")[1:3]:
        before = first[again.method, 3]
        assert (again.validation, again.tuned) == (before.validation, before.tuned)
        assert again.rows[0].measures["variance"] != before.rows[0].measures["variance"]


def test_a_list_is_swept_and_its_best_value_is_used(home, cli):
    settings = ["run", *SETTINGS, f"methods=dpa,{MINE}", "planted=smooth-clean"]
    assert cli(*settings, f"methods.{MINE}.strength=[-1,1,0]")[0] == 0
    rival, swept = load_run(home / "out")
    assert swept.chosen == {"strength": 1} and (rival.tries, swept.tries) == (1, 3)
    text = (home / "out/report/report.md").read_text("utf-8")
    assert "did not all have as many tries" in text and "| strength=0 | 1.00 | 0 of 1 |" in text
    cli(*settings, "out=plain")
    plain = load_run(home / "plain")[1].rows[0].measures
    assert plain["warp_error"] == swept.rows[0].measures["warp_error"]


def test_what_is_searched(home):
    def searched(*settings):
        method = jobs("methods=dpa", *settings)[0].method
        return list(method.space), method.most_tries

    assert searched() == searched("classify=true") == searched("budget=9", "tune=false") == ([], 1)
    assert searched("tune=true") == (["smoothing", "penalty"], 4)
    assert searched("budget=99", "smoothing=auto") == (["penalty", "smoothing"], 30)
    assert searched("budget=2", "methods.dpa.max_step=[3,5,7]")[0][0] == "max_step"
    assert searched("methods.dpa.template=[0,1,0]") == ([], 1)  # an option that takes a list


def test_validation_never_sees_a_truth_that_is_scored(home):
    (job,) = jobs("methods=dpa", "datasets=force")
    (own,) = validation_sets(job.data, load_splits(job.data)[0])
    np.testing.assert_equal(own.landmarks, annotated.load("force", "development")[1])
    (job,) = jobs("methods=dpa", "planted=rough-all")
    marked = replace(load_splits(job.data)[0], landmarks=np.full((16, 1), 0.5))
    for data in (job.data, job.data.model_copy(update={"planted": []})):
        (own,) = validation_sets(data, marked)
        assert own.landmarks is None and own.true_warps.shape == (24, 48)


@pytest.mark.parametrize("method", list(methods()))
def test_shipped_settings_come_from_four_tries_of_todays_search(method):
    model, stored = ernbench.make(method), json.loads(shipped.STORED.read_text()).get(method, [])
    errors = iter(own["error"] for own in stored)
    tries = search(space_of(model), 4, lambda _: next(errors))
    assert [own.options for own in tries] == [own["options"] for own in stored]
    assert len(tries) == 4 * (catalogue.entry(model).benchmark_role != "control")


def test_shipped_settings_give_way_to_an_entrys_own(home):
    settings = "methods=dpa,shift", "budget=shipped", "methods.shift.smoothing=0.3"
    first, second = (job.method for job in jobs(*settings))
    assert first.params == shipped.settings("dpa") != {} and not first.changed
    assert second.params == {"smoothing": 0.3}


def test_the_command_tunes_a_plug_in(home, cli):
    status, output = cli("tune", MINE, "--budget", "2")
    assert status == 0 and output.count("smoothing=") == 3 and "Best: " in output


def test_resamples_are_aeons(home, cli):
    from aeon.benchmarking.resampling import stratified_resample_data

    given, _, third = (load_splits(job.data) for job in jobs("methods=none", "resamples=3"))
    arrays = [x for split in given for x in (split.curves.values, split.labels)]
    theirs = stratified_resample_data(*arrays, random_state=2)
    np.testing.assert_equal([x for s in third for x in (s.curves.values, s.labels)], theirs)
    assert len(jobs("methods=none", "resamples=3", "part=development", "datasets=A,force")) == 2
    cli("run", *SETTINGS, "methods=none")
    assert "1 job to run, 1 done" in cli("run", *SETTINGS, "methods=none", "resamples=2")[1]
    table = pd.read_csv("out/report/results.csv")
    assert table["resample"].tolist() == [0, 1] and table.variance.nunique() == 2


def test_curves_of_other_lengths_and_grids_follow_each_other():
    first = as_curves([[1.0, 2, 4], [0.0, 1]])
    second = as_curves([[np.nan, 1, 5, 2]], t=[0, 1, 5, 6])
    both, places = first.followed_by(second), np.linspace(0, 1, 7)[None]
    assert both.at(places) == pytest.approx(np.vstack([first.at(places), second.at(places)]))
    assert both.known.tolist() == [[0, 1], [0, 1], *second.known.tolist()]


def test_simulations_have_warps_of_their_own(home):
    (home / "suite.yaml").write_text(
        "datasets: {a: {simulate: {}}, b: {simulate: {}}}\nmethods: [none]"
    )
    splits = [split for job in jobs("resamples=2") for split in load_splits(job.data)]
    assert len({split.true_warps.tobytes() for split in splits}) == 8


def test_the_default_timeout_grows_with_the_job(home):
    write_dataset(home / "data", "B", n=100, length=500)
    settings = "datasets=A,B", "methods=dpa,dtan"
    assert [job.timeout > 1800 for job in jobs(*settings)] == [False, False, False, True]
    assert {job.timeout for job in jobs(*settings, "timeout=1m")} == {60}


def test_candidates_may_be_tuples_and_numpy_numbers(home, cli):
    (home / "odd.py").write_text(
        "import numpy as np, landmark\n"
        "class M(landmark.Landmark):\n"
        "    pair: tuple[int, int] = (1, 2)\n"
        "    count: int = 1\n"
        "    def candidates(self): return {'pair': [(3, 4)], 'count': np.arange(3)}\n"
    )
    assert cli("run", *SETTINGS, "methods=odd:M", "budget=4", "classify=true")[0] == 0
    tries = load_run(home / "out")[0].validation
    assert tries[2]["options"]["pair"] == [3, 4] and max(own["error"] for own in tries) < 100
