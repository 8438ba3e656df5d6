import numpy as np
import pytest

import ernbench
from ernbench import align
from ernbench.datasets.simulation import warped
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
