"""Input that breaks other alignment tools."""

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline

import ernbench
from ernbench import align, make
from ernbench.datasets.simulation import SHAPES, warped
from ernbench.geometry.warps import identity, resample
from ernbench.scores.truth import warp_error
from ernbench.support import DataNote

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
FAMILIES = [("elastic", {}), ("dpa", {}), ("ern", {"epochs": 3}), ("ern-cascade", {"epochs": 1})]
T = np.linspace(0, 1, 64)


def gap(a, b):
    return np.abs(a - b).mean()


@pytest.mark.parametrize(("method", "params"), FAMILIES)
def test_constant_curves_get_the_identity(X, method, params):
    assert gap(align(np.full((4, 64), 0.1), method, **params).warps, T) == 0
    X[3] = 0.7
    result = align(X, method, **params)
    assert gap(result.warps[3], T) == 0 and np.isfinite(list(result.scores().values())).all()


@pytest.mark.parametrize(("method", "params"), FAMILIES)
@pytest.mark.parametrize("curve", [SHAPES["twin"](T), np.clip(SHAPES["wave"](T), -0.2, 0.3)])
def test_identical_curves_get_the_identity(curve, method, params):
    result = align([curve] * 4, method, **params)
    assert gap(result.warps, T) == 0 and not result.amplitude_distances.any()


def test_a_curve_with_plateaus_is_at_distance_zero_from_itself():
    curve = np.clip(SHAPES["wave"](np.linspace(0, 1, 900)), -0.2, 0.3)
    assert gap(align([curve], template=curve).warps, identity(1, 900)) < 1e-12
    assert not ernbench.distances([curve, curve]).any()


@pytest.mark.parametrize("shape", [(1, 64), (5, 2), (5, 3)])
def test_tiny_input_works(shape):
    assert align(np.random.default_rng(0).normal(size=shape)).warps.shape == shape


def test_a_network_says_what_it_needs(X):
    with pytest.raises(ValueError, match="at least 2 curves"):
        align(X[:1], "ern")
    with pytest.raises(ValueError, match="at least 46 samples"):
        align(X[:, :24], "srvfregnet")


@pytest.mark.parametrize(("method", "params"), FAMILIES)
@pytest.mark.parametrize("change", [
    lambda X: X * 1e12, lambda X: X * 1e-12, lambda X: X + 1e6, np.float32, np.ndarray.tolist,
    lambda X: np.round(X * 1e6).astype(int), np.asfortranarray,
])  # fmt: skip
def test_units_and_types_do_not_matter(change, method, params):
    X = warped(12, 64, 0, "chirp")[0]
    assert gap(align(change(X), method, **params).warps, align(X, method, **params).warps) < 0.01


@pytest.mark.parametrize("t", [
    1990 + 20 * T, 1.7e9 + 63 * T, 1e-6 * T, pd.date_range("2020-01-01", periods=64, tz="UTC"),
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
    assert gap(result.warps, expected) < 0.01 and result.t == pytest.approx(t)


def test_noisy_curves_at_their_own_times_are_not_upsampled_past_the_smoothing():
    rng = np.random.default_rng(0)
    X, truth = warped(10, 1000, 0, "wave", noise=0.03)
    times = [np.r_[0, np.sort(rng.choice(998, 148, replace=False)) + 1, 999] for _ in X]
    model = ernbench.make("dpa")
    result = model.fit_align([curve[t] for curve, t in zip(X, times, strict=True)], t=times)
    assert model.preparation_.length < 400
    assert warp_error(resample(truth, 150), result.warps) < 0.015


def test_unequal_lengths_as_a_list_or_padded():
    curves = [SHAPES["twin"](np.linspace(0, 1, n) ** p) for n, p in ((50, 1), (80, 1.2), (65, 0.8))]
    curves.append(np.array([0.0, 1.0]))
    padded = np.array([np.pad(c, (0, 80 - len(c)), constant_values=np.nan) for c in curves])
    result = align(curves)
    with pytest.warns(DataNote, match="read as padding"):
        assert gap(align(padded).warps, result.warps) < 1e-12
    assert np.ptp(result.aligned[:3].argmax(axis=1)) <= 2
    assert result.apply(padded) == pytest.approx(result.apply(curves))
    longer = make().fit(curves).transform([SHAPES["twin"](np.linspace(0, 1, 300) ** 1.3)])
    assert abs(longer.argmax() - result.aligned[0].argmax()) <= 2


def test_noise_is_seen_in_curves_of_unequal_length():
    assert align([warped(1, n, n, noise=0.1)[0][0] for n in range(60, 160, 10)]).smoothing > 0.005


def test_nan_at_the_end_is_missing_where_there_are_other_gaps(X):
    X[0, -5:] = X[1, 20] = np.nan
    with pytest.warns(DataNote) as notes:
        missing, padding = align(X), align(X, trailing_nan="padding")
    assert "read as missing" in str(notes[0].message)
    assert (missing.curves.lengths[0], padding.curves.lengths[0]) == (64, 59)


@pytest.mark.parametrize(("method", "harm"), [("dpa", 1e-4), ("elastic", 1e-3)])
def test_gaps_are_bridged_and_harm_no_other_curve(X, method, harm):
    """elastic learns its noise from all the curves, so each has a little say in the others."""
    clean, gappy = align(X, method, template=X[5]), X.copy()
    gappy[0, :2] = gappy[1, 30:33] = np.nan
    with pytest.warns(DataNote, match="5 missing values in 2 curves"):
        result = align(gappy, method, template=X[5], smoothing=0)
    assert np.isfinite(result.aligned).all() and np.isnan(gappy).sum() == 5
    assert gap(result.warps[2:], clean.warps[2:]) < harm and gap(result.warps, clean.warps) < 0.01


@pytest.mark.parametrize(("value", "where", "message"), [
    (np.nan, slice(None), "Curve 2 has no values"), (np.inf, 7, "Curve 2 is infinite"),
    (1j, 7, "Curve 2 holds complex"),
])  # fmt: skip
def test_bad_values_name_the_curve(X, value, where, message):
    X = X.astype(type(value))
    X[2, where] = value
    with pytest.raises((ValueError, TypeError), match=message):
        align(X)


@pytest.mark.parametrize("time", [4, 3.5])
def test_bad_times_are_named(X, time):
    with pytest.raises(ValueError, match=f"{time} at position 5 follows 4"):
        align(X, t=np.where(np.arange(64) == 5, time, np.arange(64)))


def test_a_transposed_array_is_recognised(X):
    with pytest.raises(ValueError, match="transpose"):
        align(X.T, t=T)


@pytest.mark.parametrize("bad", [[], None, "text", np.zeros((2, 2, 2, 2)), [[1.0]], [["a", "b"]]])
def test_nonsense_is_refused(bad):
    with pytest.raises((ValueError, TypeError)):
        align(bad)


def test_input_past_the_limits_is_refused_before_it_is_read():
    with pytest.raises(ValueError, match="would fit"):
        align(np.broadcast_to(0.0, (10**7, 1000)))
    with pytest.raises(ValueError, match="would fit"):
        ernbench.distances(np.zeros((30_000, 4)))


@pytest.mark.parametrize(("method", "params"), FAMILIES)
def test_channels_share_a_warp_whatever_their_units(X, method, params):
    plain = align(np.stack([X, X**2, 0 * X], axis=1), method, **params)
    scaled = align(np.stack([X, 1000 * X**2, 0 * X + 0.3], axis=1), method, **params)
    assert plain.aligned.shape == (12, 3, 64) and gap(plain.warps, scaled.warps) < 0.01


def test_monotone_curves_get_a_hint_that_works():
    rates = warped(10, 100, 0, "peak")[0] + 0.1
    with pytest.warns(DataNote, match="derivative=1"):
        align(rates.cumsum(axis=1))
    assert np.ptp(align(rates.cumsum(axis=1), derivative=1).apply(rates).argmax(axis=1)) <= 3


def test_a_note_points_at_the_users_own_line():
    rising = (warped(6, 40, 0, "peak")[0] + 0.1).cumsum(axis=1)
    for call in (align, make().fit, make_pipeline(make("dpa")).fit_transform):
        with pytest.warns(DataNote, match="derivative=1") as notes:
            call(rising)
        assert {note.filename for note in notes} == {__file__}


def test_noise_is_not_aligned_by_default():
    noisy, truth = warped(20, 150, 0, noise=0.1)
    errors = [warp_error(truth, align(noisy, smoothing=s).warps) for s in ("auto", 0)]
    assert errors[0] < 0.5 * errors[1]


def test_opposite_warps_have_the_identity_as_their_mean():
    result = align([SHAPES["wave"](T + s * np.sin(np.pi * T)) for s in (-0.08, 0.08)])
    assert gap(result.warps.mean(axis=0), T) < 0.005 < gap(result.warps[0], T)


def test_a_result_outlives_later_use_of_its_model(X):
    model = make()
    first = model.fit_align(X)
    before = first.aligned.copy(), first.template.copy(), first.scores()
    model.fit(X[::-1, ::-1] * 2).align(X)
    X[:] = 0
    assert (first.aligned == before[0]).all() and (first.template == before[1]).all()
    assert first.scores() == before[2]


def test_threads_and_batches_do_not_matter():
    X = warped(40, 90, 0, noise=0.05)[0]
    one, two = (make(n_jobs=jobs).fit(X) for jobs in (1, 2))
    assert gap(one.warps(X), two.warps(X)) < 1e-4
    assert gap(np.vstack([one.warps(X[:3]), one.warps(X[3:])]), one.warps(X)) == 0


def test_running_out_of_iterations_warns(X):
    with pytest.warns(ConvergenceWarning, match="history"):
        assert len(align(X, max_iter=2).history) == 2


@pytest.mark.parametrize(("method", "params", "message"), [
    ("dap", {}, "'dpa'"), ("dpa", {"penatly": 1}, "'penalty'"), ("dpa", {"penalty": -1}, "penalty"),
    ("dpa", {"search": "exakt"}, "'exact'"), ("ern", {"max_step": 3}, "Unknown"),
    ("dpa", {"smoothing": np.nan}, "smoothing"), ("dpa", {"refine": 4}, "refine"),
    ("ern", {"device": "gpu"}, "cuda"), ("dpa", {"max_step": 2.5}, "integer"),
])  # fmt: skip
def test_bad_options_are_refused(method, params, message):
    with pytest.raises(ValueError, match=message):
        make(method, **params)


@pytest.mark.parametrize(("method", "base", "changes"), [
    ("dpa", {}, {"smoothing": 0.05, "derivative": 1, "max_step": 2, "penalty": 5, "max_shift": 1,
                 "template": T**2, "tol": 0.9, "max_iter": 1}),
    ("elastic", {}, {"smoothing": 0.05, "derivative": 1, "max_step": 2, "penalty": 5,
                     "max_shift": 1, "template": T**2, "tol": 0.9, "max_iter": 1}),
    ("ern", {"epochs": 2}, {"epochs": 3, "lr": 0.01, "batch_size": 4, "random_state": 1,
                            "kernel": 0.2, "refine": 4, "smoothing": 0.05}),
    ("dtan-smooth", {"epochs": 3}, {"recurrences": 1, "cells": 8, "lambda_smooth": 0.1,
                                    "lambda_var": 1.0}),
])  # fmt: skip
@pytest.mark.filterwarnings("ignore:The template had not converged")
def test_each_option_changes_the_result(method, base, changes):
    X = warped(12, 64, 0, noise=0.05)[0]
    plain = align(X, method, **base).warps
    for name, value in changes.items():
        assert gap(align(X, method, **base | {name: value}).warps, plain) > 1e-7, name


def test_max_shift_is_in_the_users_time_units(X):
    result = align(X, t=10 + 20 * T, max_shift=1.0)
    assert 0.9 < np.abs(result.warp_times - result.t).max() <= 1.0 + 1e-12
