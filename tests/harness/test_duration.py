import pytest

from ernbench.harness import duration, plan
from ernbench.harness.suite import load_suite


def estimate(*settings):
    suite = load_suite(["suite=suite.yaml", "data=data", "datasets=A", *settings])
    return sum(duration.estimates(plan.plan(suite, download=False)))


def test_more_work_is_expected_to_take_longer(home):
    network = estimate("methods=ern")
    assert estimate("methods=none") < estimate("methods=ern", "methods.ern.epochs=5") < network
    assert estimate("methods=ern", "seeds=3") == pytest.approx(3 * network)
    assert estimate("methods=ern", "budget=4") > 2 * network


def test_workers_share_the_jobs_but_cannot_split_one():
    assert duration.in_all([100] * 4, 1) - duration.in_all([100] * 4, 2) == 200
    assert duration.in_all([400, 1], 2) == duration.in_all([400], 1)


def test_a_dry_run_says_how_long_it_would_take(small_home, cli):
    printed = cli("run", "suite=suite.yaml", "data=data", "dry_run=true")[1]
    assert "That should take about" in printed
    assert [*map(duration.spoken, (40, 600, 9000))] == ["40 seconds", "10 minutes", "2 hours"]
