from dataclasses import replace

import numpy as np
import pytest

from ernbench.datasets import annotated
from ernbench.datasets.annotated import storage
from ernbench.harness.datasets import load_splits
from tests.runs import RUN, jobs, results

DRAWN = "datasets=peaks", "sizes=small,large", "draws=3"


@pytest.fixture
def at_hand(peaks, home):
    storage.obtain(peaks, home / "data", offline=False)


@pytest.mark.usefixtures("at_hand")
@pytest.mark.parametrize("part", ["development", "reported"])
def test_draws_differ_and_stay_in_their_half(part):
    planned = jobs(*DRAWN, "methods=dpa", f"part={part}")
    assert [job.data.name for job in planned] == ["peaks"] * 3 + ["peaks-large"]
    *small, large = (load_splits(job.data)[0].landmarks[:, 0] for job in planned)
    np.testing.assert_equal(large, annotated.load("peaks", part, data="data")[1][:, 0])
    assert all(len(set(marks) & set(large)) == 30 for marks in small)
    assert len({marks.sum() for marks in small}) == 3


@pytest.mark.usefixtures("at_hand")
def test_a_slow_method_runs_the_first_draws_alone():
    planned = jobs(*DRAWN, "methods=dpa,shift", "methods.shift.draws=1")
    assert [job.data.resample for job in planned if job.method.name == "shift"] == [0, 0]


@pytest.mark.usefixtures("at_hand")
def test_a_set_with_few_curves_is_drawn_once_and_is_never_large(peaks):
    annotated.SETS["peaks"] = replace(peaks, halves=(30, 30))
    assert [job.data.size for job in jobs(*DRAWN, "methods=dpa")] == ["small"]


@pytest.mark.slow
def test_without_a_network_a_set_is_a_row_that_says_where_its_files_go(peaks, server, home, cli):
    cli(*RUN, "datasets=A,peaks", "methods=none", "offline=true")
    assert results().status.tolist() == ["ok", "unavailable"] and not server.asked
    assert "in annotated/lab/ under the data folder" in results().reason[1]
    assert cli(*RUN, "datasets=A,peaks", "methods=none", "offline=false")[0] == 0
    assert results().status.tolist() == ["ok", "ok"]
