"""Landmarks that the user gives must meet, and the search fills in between them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ernbench
from ernbench.datasets.simulation import warped
from ernbench.geometry.ends import PINNED
from ernbench.scores.truth import warp_error
from tests.samples import seasons, three_peaks

METHODS = pytest.mark.parametrize("method", ["elastic", "dpa"])


def marked(seed=0, n=12, length=120, times=(0.3, 0.7), noise=0.02):
    X, truth = warped(n, length, seed, "chirp", noise=noise)
    return X, truth, PINNED.to_template(truth, times) * (length - 1)


def spread(result, marks):
    carried = result.to_template(marks)
    return (np.nanmax(carried, axis=0) - np.nanmin(carried, axis=0)).max()


@METHODS
@settings(max_examples=15)
@given(st.integers(0, 999), st.booleans(), st.booleans())
def test_landmarks_meet_exactly_wherever_they_are(method, seed, uneven, reversed_columns):
    rng = np.random.default_rng(seed)
    t = np.cumsum(rng.uniform(0.3, 1, 50)) if uneven else np.arange(50.0)
    marks = np.sort(rng.uniform(t[0], t[-1], (7, 3)))
    marks[2:][rng.uniform(size=(5, 3)) < 0.3] = np.nan
    marks = marks[:, ::-1] if reversed_columns else marks
    result = ernbench.align(warped(7, 50, seed, noise=0.05)[0], method, t, landmarks=marks)
    assert spread(result, marks) < 1e-9
    assert (np.diff(result.warps) >= 0).all() and (result.warps[:, [0, -1]] == [0, 1]).all()


@METHODS
def test_the_search_fills_in_between_and_where_a_landmark_is_missing(method):
    X, truth, marks = marked()
    hidden = marks.copy()
    hidden[:3, 0] = hidden[2:5, 1] = np.nan
    result = ernbench.align(X, method, landmarks=hidden)
    assert spread(result, hidden) < 1e-9 < spread(result, marks) < 1.5
    straight = PINNED.through(0 * X + np.linspace(0, 1, 120), [0.3, 0.7], marks / 119)
    assert warp_error(truth, result.warps) < 0.7 * warp_error(truth, straight)


@METHODS
def test_landmarks_overrule_the_shapes(method):
    X, peaks = three_peaks(n=8, cut=0)
    marks = np.r_[peaks[:1, 0], peaks[1:, 1]]
    result = ernbench.align(X, method, landmarks=marks)
    assert spread(result, marks) < 1e-9
    at = round(result.to_template(marks)[0])
    assert result.aligned[:, at] == pytest.approx(
        [np.interp(m, range(150), x) for m, x in zip(marks, X, strict=True)]
    )


@METHODS
def test_a_saved_model_takes_new_curves_with_landmarks_or_without(method, tmp_path):
    X, _, marks = marked(n=16)
    model = ernbench.make(method)
    places = model.fit_align(X[:12], landmarks=marks[:12]).to_template(marks[:12])[0]
    model.save(tmp_path / "model")
    model = ernbench.load(tmp_path / "model")
    assert model.align(X[12:13], landmarks=marks[12:13]).to_template(marks[12:13])[
        0
    ] == pytest.approx(places)
    assert np.abs(model.align(X[12:]).to_template(marks[12:]) - places).max() < 1.5
    with pytest.raises(ValueError, match="has 2 landmarks, not 1"):
        model.transform(X, landmarks=marks[:, 0])


@METHODS
def test_landmarks_go_to_their_place_in_a_given_template(method):
    X, _, marks = marked(noise=0)
    result = ernbench.align(X[1:], method, template=X[0], landmarks=marks[1:])
    assert result.to_template(marks[1:]) == pytest.approx(np.tile(marks[0], (11, 1)), abs=1)


def test_landmarks_go_with_open_and_periodic_ends():
    X, peaks = three_peaks()
    result = ernbench.align(X, ends="open", landmarks=peaks)
    assert spread(result, peaks) < 1e-9 and not result.observed[:6, 112:].any()
    X, peaks = seasons(52)
    marks = np.c_[peaks, (peaks + 10) % 52]
    result = ernbench.align(X, ends="periodic", landmarks=marks)
    assert spread(result, marks) < 1e-9 and result.template.max() > 0.9


def test_bad_landmarks_are_refused_with_the_cause():
    X, _, marks = marked()
    crossed = marks.copy()
    crossed[4] = crossed[4, ::-1]
    for landmarks, options, message in [
        (crossed, {}, "Curve 4 has two landmarks at one time, or in another order"),
        (marks + 100, {}, "but runs from 0 to 119"),
        (marks / 119, {}, "not as fractions"),
        (marks[1:], {}, "a row for each of the 12"),
        (marks * np.nan, {}, "more than one curve"),
        (marks, {"method": "shift"}, "Shift takes no landmarks"),
        (marks, {"method": "dpa", "ends": "open"}, "only with pinned ends"),
    ]:
        with pytest.raises(ValueError, match=message):
            ernbench.align(X, landmarks=landmarks, **options)
    with pytest.raises(ValueError, match="fitted without landmarks"):
        ernbench.make().fit(X).transform(X, landmarks=marks)
