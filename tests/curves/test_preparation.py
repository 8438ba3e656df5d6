import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench import align
from ernbench.datasets.simulation import SHAPES, warped
from ernbench.geometry.warps import resample
from ernbench.scores.truth import warp_error
from ernbench.support import DataNote
from tests.families import FAMILIES
from tests.measures import gap
from tests.samples import GRID

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize(("method", "params"), FAMILIES)
@pytest.mark.parametrize("change", [
    lambda X: X * 1e12, lambda X: X * 1e-12, lambda X: X + 1e6, np.float32, np.ndarray.tolist,
    lambda X: np.round(X * 1e6).astype(int), np.asfortranarray,
])  # fmt: skip
def test_units_and_types_do_not_matter(change, method, params):
    X = warped(12, 64, 0, "chirp")[0]
    assert gap(align(change(X), method, **params).warps, align(X, method, **params).warps) < 1e-3


@pytest.mark.parametrize("t", [
    1990 + 20 * GRID, 1.7e9 + 63 * GRID, 1e-6 * GRID,
    pd.date_range("2020-01-01", periods=64, tz="UTC"),
])  # fmt: skip
def test_time_units_do_not_matter(X, t):
    assert gap(align(X, t=t).warps, align(X).warps) < 1e-6


def test_an_uneven_grid():
    t = np.linspace(0, 1, 120) ** 1.6
    same = np.tile(SHAPES["twin"](t), (3, 1))
    assert align(same, t=t).aligned == pytest.approx(same)
    even = warped(10, 1000, 0, "wave")[0]
    result = align([np.interp(t, np.linspace(0, 1, 1000), row) for row in even], t=t)
    expected = [np.interp(t, np.linspace(0, 1, 1000), row) for row in align(even).warps]
    assert gap(result.warps, expected) < 1e-3 and result.t == pytest.approx(t)


def test_noisy_curves_at_their_own_times_are_not_upsampled_past_the_smoothing():
    rng = np.random.default_rng(0)
    X, truth = warped(10, 1000, 0, "wave", noise=0.03)
    times = [np.r_[0, np.sort(rng.choice(998, 148, replace=False)) + 1, 999] for _ in X]
    model = ernbench.make("dpa")
    result = model.fit_align([curve[t] for curve, t in zip(X, times, strict=True)], t=times)
    assert model.preparation_.length < 400
    assert warp_error(resample(truth, 150), result.warps) < 0.004


def test_noise_is_seen_in_curves_of_unequal_length():
    assert align([warped(1, n, n, noise=0.1)[0][0] for n in range(60, 160, 10)]).smoothing > 0.005


@pytest.mark.parametrize(("method", "params"), FAMILIES)
def test_channels_share_a_warp_whatever_their_units(X, method, params):
    plain = align(np.stack([X, X**2, 0 * X], axis=1), method, **params)
    scaled = align(np.stack([X, 1000 * X**2, 0 * X + 0.3], axis=1), method, **params)
    assert plain.aligned.shape == (12, 3, 64) and gap(plain.warps, scaled.warps) < 1e-3


def test_monotone_curves_get_a_hint_that_works():
    rates = warped(10, 100, 0, "peak")[0] + 0.1
    with pytest.warns(DataNote, match="derivative=1"):
        align(rates.cumsum(axis=1))
    assert np.ptp(align(rates.cumsum(axis=1), derivative=1).apply(rates).argmax(axis=1)) <= 3


def test_noise_is_not_aligned_by_default():
    noisy, truth = warped(20, 150, 0, noise=0.1)
    errors = [warp_error(truth, align(noisy, "dpa", smoothing=s).warps) for s in ("auto", 0)]
    assert errors[0] < 0.15 * errors[1]
