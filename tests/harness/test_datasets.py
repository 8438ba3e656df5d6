import numpy as np
import pandas as pd
import pytest

from ernbench.harness.datasets import load_splits
from tests.runs import RUN, jobs
from tests.sheets import long_frame, peaks


@pytest.mark.slow
def test_resamples_are_aeons(small_home, cli):
    from aeon.benchmarking.resampling import stratified_resample_data

    given, _, third = (load_splits(job.data) for job in jobs("methods=none", "resamples=3"))
    arrays = [x for split in given for x in (split.curves.values, split.labels)]
    theirs = stratified_resample_data(*arrays, random_state=2)
    np.testing.assert_equal([x for s in third for x in (s.curves.values, s.labels)], theirs)
    assert len(jobs("methods=none", "resamples=3", "part=development", "datasets=A,force")) == 2
    cli(*RUN, "methods=none")
    assert "1 job to run, 1 done" in cli(*RUN, "methods=none", "resamples=2")[1]
    table = pd.read_csv("out/report/results.csv")
    assert table["resample"].tolist() == [0, 1] and table.variance.nunique() == 2


def test_simulations_have_warps_of_their_own(small_home):
    (small_home / "suite.yaml").write_text(
        "datasets: {a: {simulate: {}}, b: {simulate: {}}}\nmethods: [none]"
    )
    splits = [split for job in jobs("resamples=2") for split in load_splits(job.data)]
    assert len({split.true_warps.tobytes() for split in splits}) == 8


@pytest.mark.slow
def test_a_suite_takes_the_reading_options_and_a_folder(cli, tmp_path):
    long_frame().rename(columns={"time": "instánt"}).to_csv(
        "latin.csv", index=False, encoding="latin-1"
    )
    (tmp_path / "runs").mkdir()
    for k, x in enumerate(peaks(np.arange(41) / 4)):
        np.savetxt(f"runs/{k}.txt", np.c_[np.arange(41) / 4, x], header="time signal")
    (tmp_path / "suite.yaml").write_text(
        "methods: [dpa]\ndatasets:\n  folder: {file: runs}\n"
        "  latin: {file: latin.csv, encoding: latin-1, time: instánt, id: [subject, trial]}\n",
        "utf-8",
    )
    assert cli("run", "suite=suite.yaml", "out=out")[0] == 0
    rows = pd.read_csv("out/report/results.csv")
    assert rows.n_test.tolist() == [4, 4] and rows.variance[0] == pytest.approx(rows.variance[1])
