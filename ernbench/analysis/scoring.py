"""Scores warps from any source: a method of ernbench's, or R, MATLAB or anything else."""

import warnings
from typing import Any, Literal, get_args

import numpy as np

from ernbench.curves.curves import Curves, is_even
from ernbench.curves.validation import as_curves, as_landmarks, as_numbers
from ernbench.geometry import warps as w
from ernbench.scores import label_free, truth
from ernbench.support import DataNote, InputError, unknown

Units = Literal["fractions", "time", "samples", "samples-from-1"]
_SLACK = 1e-3  # of the span: what rounding in a file may do to a warp
_FAR_BETTER = 0.7


def score(
    X: Any,
    warps: Any,
    t: Any = None,
    landmarks: Any = None,
    true_warps: Any = None,
    *,
    units: Units = "fractions",
    inverse: bool = False,
) -> dict[str, float]:
    """Every score that applies to these warps of the curves X.

    Args:
        warps: (n, T), such that `X[i] ∘ warps[i]` is aligned: at each time of the template, the
            time that the curve has reached.
        landmarks: (n, m), in the units of `t` or else in samples from 0. NaN where one is missing.
        true_warps: (n, T) warps w in the same units, such that X[i] is a common shape ∘ w[i].
        units: "fractions" of the span, "time", "samples" from 0, or "samples-from-1".
        inverse: the warps run the other way, from each curve's time to the template's.

    >>> import numpy as np
    >>> t = np.linspace(0, 1, 101)
    >>> powers = np.array([[0.8], [1.0], [1.25]])
    >>> scores = score(np.sin(9 * t**powers), t ** (1 / powers), true_warps=t**powers)
    >>> scores["warp_error"] < 0.001 < scores["warp_error_before"]
    True
    """
    curves = as_curves(X, t)
    for note in curves.notes:
        warnings.warn(note, DataNote, stacklevel=2)
    found = as_even_warps(warps, curves, units, inverse)
    if note := direction_note(curves, found, inverse):
        warnings.warn(note, DataNote, stacklevel=2)
    marks = None if landmarks is None else as_landmarks(landmarks, curves)
    if true_warps is not None:
        true_warps = as_even_warps(true_warps, curves, units, name="true_warps")
    return label_free.scores(curves.even(found.shape[1]), found) | truth.scores(
        found, marks, true_warps, curves.step
    )


def as_even_warps(
    given: Any, curves: Curves, units: Units, inverse: bool = False, name: str = "warps"
) -> np.ndarray:
    """Someone else's warps in ernbench's convention: fractions of the span, on an even grid."""
    if units not in get_args(Units):
        raise unknown("units", str(units), get_args(Units))
    values, grid = as_numbers(given, name), curves.grid()
    if values.shape != (shape := (len(curves), len(grid))):
        hint = " Transpose them: each needs a row." * (values.shape == shape[::-1])
        raise InputError(
            f"{name} must have shape {shape}, as the curves do, not {values.shape}.{hint}"
        )
    fractions = _in_fractions(values, curves, units)
    if (bad := _misfits(fractions)).any():
        fitting = [
            u for u in get_args(Units) if not _misfits(_in_fractions(values, curves, u)).any()
        ]
        row = values[bad.argmax()]
        raise InputError(
            f"With units={units!r}, {name} must rise from the start of each curve to its end. "
            f"That of curve {bad.argmax()} runs from {row[0]:g} to {row[-1]:g}"
            + " and falls on the way" * bool((np.diff(row) < 0).any())
            + " and has missing values" * bool(np.isnan(row).any())
            + (f". They fit units={' or '.join(map(repr, fitting))}." if fitting else ".")
        )
    fractions = np.maximum.accumulate(fractions.clip(0, 1), axis=1)
    fractions[:, 0], fractions[:, -1] = 0.0, 1.0
    fractions = w.invert(fractions, grid) if inverse else fractions
    if is_even(grid):
        return fractions
    even = np.linspace(0, 1, len(grid))
    return np.array([np.interp(even, grid, row) for row in fractions])


def direction_note(curves: Curves, warps: np.ndarray, inverse: bool) -> str:
    """Says so where the inverses of the warps align the curves far better than the warps do."""
    values = curves.even(warps.shape[1])
    given, other = (label_free.scores(values, own) for own in (warps, w.invert(warps)))
    keys = "centred_variance", "elastic_variance"
    far_better = any(other[key] < _FAR_BETTER * given[key] for key in keys)
    if not (
        far_better and other["centred_variance"] < min(given[keys[0]], given["variance_before"])
    ):
        return ""
    return (
        "The inverses of these warps fit far better: they leave a centred variance of "
        f"{other[keys[0]]:.3g} against {given[keys[0]]:.3g}. If the warps run the other way, "
        f"{'leave out' if inverse else 'set'} the option inverse."
    )


def _in_fractions(values: np.ndarray, curves: Curves, units: str) -> np.ndarray:
    if units == "fractions":
        return values
    if units == "time":
        start, span = curves.extent()
        return (values - start) / span
    positions = (values - (units == "samples-from-1")) / (curves.lengths[:, None] - 1)
    if curves.times is None:
        return positions
    inside = [
        np.interp(row, np.linspace(0, 1, curves.lengths[k]), curves.fractions(k))
        for k, row in enumerate(positions)
    ]
    return np.where((positions < 0) | (positions > 1), positions, inside)


def _misfits(fractions: np.ndarray) -> np.ndarray:
    """The slack is under half a sample, so counting from 0 is never taken for counting from 1."""
    slack = min(_SLACK, 0.4 / fractions.shape[1])
    ends = np.abs(fractions[:, [0, -1]] - [0, 1]).max(axis=1)
    fall = (np.maximum.accumulate(fractions, axis=1) - fractions).max(axis=1)
    return ~((ends <= slack) & (fall <= slack))
