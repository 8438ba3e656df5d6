import numpy as np
import pytest

import ernbench
from ernbench import align
from ernbench.curves.validation import as_curves
from ernbench.datasets.planted import plant
from ernbench.datasets.simulation import warped
from ernbench.geometry import warps as w
from ernbench.geometry.ends import PINNED
from tests.samples import bump

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_it_says_when_there_is_no_timing():
    X = bump(np.linspace(0, 1, 80), 0.5, 0.1) + np.random.default_rng(0).normal(0, 0.1, (30, 80))
    result = align(X)
    assert np.abs(result.warps - result.grid).max() == 0
    assert "no timing to remove" in str(result) and result.check() > 0
    moved = align(warped(9, 80, 0)[0], t=np.arange(80) * 10)
    furthest = np.abs(moved.warp_times - moved.t).max()
    assert f"moved furthest, by {furthest:.3g}" in str(moved) and "free warps" in str(moved)


def test_one_curve_that_is_out_of_step_is_aligned_although_the_rest_are_not():
    t, noise = np.linspace(0, 1, 100), np.random.default_rng(1).normal(0, 0.03, (31, 100))
    X = bump(t, np.r_[[0.5] * 30, 0.6][:, None], 0.07) + noise
    model = ernbench.make().fit(X[:30])
    assert model.details()["warping"] == "none"
    for result in (model.align(X), align(X)):
        assert np.interp(0.6, result.warps[30], t) == pytest.approx(0.5, abs=0.01)
        assert np.abs(result.warps[:30] - t).mean() < 0.005 and not result.flagged.any()


@pytest.mark.parametrize("other", ["lacking", "inverted"])
def test_two_shapes_that_are_in_step_stay_there(other):
    t = np.linspace(0, 1, 90)
    first, second = bump(t, 0.28, 0.05), 0.8 * bump(t, 0.62, 0.06)
    X = np.array([first + second, first if other == "lacking" else -first - second] * 9)
    result = align(X + np.random.default_rng(5).normal(0, 0.03, X.shape))
    assert np.abs(result.warp_times - result.t).max() < 3 and not result.flagged.any()


@pytest.mark.parametrize("mix", ["kinked-white", "rough-clean", "rough-correlated", "smooth-all"])
def test_most_planted_warps_lie_within_the_stated_deviations(mix):
    inside = []
    for shape in ("twin", "wave", "chirp"):
        X, truth, _ = plant(as_curves(warped(1, 96, 0, shape)[0]), mix, f"sd/{shape}")
        result = align(X)
        wanted = PINNED.to_template(truth, w.compose(truth, result.warps).mean(axis=0))
        errors = np.abs(result.warps - wanted) * 95
        inside.append((errors < 1.64 * result.timing_sd)[:, 1:-1].mean())
        assert result.check() == pytest.approx(np.sqrt(np.mean(result.timing_sd**2)))
    assert 0.8 < np.mean(inside) < 0.98


def test_the_score_is_best_for_the_warps_that_made_the_curves():
    training, new = (warped(16, 80, seed, noise=0.08)[0] for seed in (0, 1))
    options = {}, {"max_shift": 1}, {"smoothing": 0.2}
    scores = [ernbench.make(ends="pinned", **each).fit(training).score(new) for each in options]
    assert np.argmax(scores) == 0
    model = ernbench.make().fit(10 * training)
    assert model.score(10 * new) == pytest.approx(scores[0] - np.log(10))
