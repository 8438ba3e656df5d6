import numpy as np
import pytest
from scipy import stats

from ernbench.datasets.annotated import storage
from tests.processes import ROOT
from tests.report.stored import record, report
from tests.runs import RUN, results


def marked(dataset, method, error, disguised=None, **fields):
    """Its warp error is 1 for all methods."""
    one = record(dataset, method, 1.0, **{"field": dataset[0], "size": "small"} | fields)
    one.rows[0].measures |= {
        "landmark_error": error,
        "disguised_landmark_error": disguised or error,
    }
    return one


def row_of(text, method, heading="Over no alignment"):
    lines = text[text.index(heading) :].splitlines()
    line = next(line for line in lines if line.startswith(f"| {method}"))
    return [cell.strip() for cell in line.strip("|").split("|")]


def test_fields_weigh_equally_and_the_worst_is_shown(tmp_path):
    errors = {"a1": (0.2, 0.4), "a2": (0.8, 0.4), "b": (0.5, 0.25), "c": (1.6, 0.5)}
    stored = [
        marked(dataset, method, error)
        for dataset, pair in errors.items()
        for method, error in zip(("wild", "dpa"), pair, strict=True)
    ]
    text = report(tmp_path, stored)
    logs = np.log([0.4, 0.5, 1.6])
    mean, (low, high) = (
        np.exp(logs.mean()),
        np.exp(stats.ttest_1samp(logs, 0).confidence_interval()),
    )
    assert row_of(text, "wild") == [
        "wild",
        f"{mean:.3f} ({low:.3f} to {high:.2f})",
        "1.60 (c)",
        "33.3%",
        "3.20 (c)",
        f"{mean:.3f}",
    ]
    assert "On warp error" not in text and "may know the answers" not in text


def test_sizes_are_ranked_apart_and_methods_meet_on_the_same_draws(tmp_path):
    stored = []
    for name in "ab":
        stored += [marked(name, "dpa", e, resample=k) for k, e in enumerate((0.6, 0.2))]
        stored += [marked(name, "shift", 0.9, resample=k) for k in (0, 1)]
        stored += [marked(name, "slow", 0.5)]
        stored += [marked(f"{name}-large", m, 0.7, size="large") for m in ("dpa", "shift")]
    text = report(tmp_path, stored)
    for title, mean in (
        ("2 methods on 2 data sets (small, 2 draws)", "0.400"),
        ("3 methods on 2 data sets (small, 1 draw)", "0.600"),
        ("2 methods on 2 data sets (large, 1 draw)", "0.700"),
    ):
        assert row_of(text[text.index(title) :], "dpa")[1].startswith(mean)


@pytest.mark.parametrize(("disguised", "is_marked"), [(0.6, True), (0.12, False), (0.2, False)])
def test_a_method_is_marked_only_if_its_lead_vanishes(tmp_path, disguised, is_marked):
    stored = [marked(name, "dpa", 0.5) for name in "ab"]
    stored += [marked(name, "new", 0.1, disguised) for name in "ab"]
    assert ("‡ new may know the answers" in report(tmp_path, stored)) == is_marked


@pytest.mark.slow
def test_a_method_that_looks_the_marks_up_is_caught(peaks, home, cli, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    storage.obtain(peaks, home / "data", offline=False)
    methods = "methods=none,dpa,elastic,tests.cheat:LooksUp"
    status, printed = cli(
        *RUN, "datasets=peaks", "sizes=small", "draws=2", "disguise=true", methods
    )
    errors = results().groupby("method").landmark_error.mean()
    assert status == 0 and "LooksUp" in errors.idxmin()
    printed = " ".join(printed.split())
    assert printed.count("may know the answers") == 1 and "LooksUp may know" in printed
    assert "a second annotator's marks have an error of" in printed
