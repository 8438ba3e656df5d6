import numpy as np
import pytest

import ernbench
from ernbench import align, make
from ernbench.curves.validation import as_curves
from ernbench.datasets.simulation import SHAPES
from ernbench.support import DataNote, InputError
from tests.measures import gap
from tests.samples import GRID

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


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


def test_nan_at_the_end_is_missing_where_there_are_other_gaps(X):
    X[0, -5:] = X[1, 20] = np.nan
    with pytest.warns(DataNote) as notes:
        missing, padding = align(X), align(X, trailing_nan="padding")
    assert "read as missing" in str(notes[0].message)
    assert (missing.table().duration[0], padding.table().duration[0]) == (63, 58)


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
        align(X.T, t=GRID)


@pytest.mark.parametrize("bad", [[], None, "text", np.zeros((2, 2, 2, 2)), [[1.0]], [["a", "b"]]])
def test_nonsense_is_refused(bad):
    with pytest.raises(InputError):
        align(bad)


def test_input_past_the_limits_is_refused_before_it_is_read():
    with pytest.raises(ValueError, match="would fit"):
        align(np.broadcast_to(0.0, (10**7, 1000)))
    with pytest.raises(ValueError, match="would fit"):
        ernbench.distances(np.zeros((30_000, 4)))


def test_one_gap_does_not_change_how_the_padding_of_many_curves_is_read(X):
    X[1:5, 50:] = X[0, 20] = np.nan
    assert as_curves(X).lengths[:6].tolist() == [64, 50, 50, 50, 50, 64]
