"""Scores warps from any source: a method of ernbench's, or R, MATLAB or anything else."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.timeline import Timeline
from ernbench.curves.validation import as_curves, as_landmarks, as_numbers, check_shared
from ernbench.geometry import warps as w
from ernbench.geometry.ends import ENDS, OPEN, PERIODIC, PINNED, Ends, closes
from ernbench.scores import label_free, truth
from ernbench.support import InputError, unknown, warn

Units = Literal["fractions", "time", "samples", "samples-from-1"]
_SLACK = 1e-3  # of the span: what rounding in a file may do to a warp
_FAR_BETTER = 0.7
_LONGEST_RISE = 3.0  # spans: warps that usually rise by more are in other units
_RULES = {"open": "through a part of each curve", "periodic": "by one period"}


def score(
    X: Any,
    warps: Any,
    t: Any = None,
    landmarks: Any = None,
    true_warps: Any = None,
    *,
    units: Units = "fractions",
    inverse: bool = False,
    ends: str = "auto",
    period: Any = None,
) -> dict[str, float]:
    """Every score that applies to these warps of the curves X.

    Args:
        warps: (n, T), such that `X[i] ∘ warps[i]` is aligned: at each time of the template, the
            time that the curve has reached.
        landmarks: (n, m), in the units of `t` or else in samples from 0. NaN where one is missing.
        true_warps: (n, T) warps w in the same units, such that X[i] is a common shape ∘ w[i].
        units: "fractions" of the span, "time", "samples" from 0, or "samples-from-1".
        inverse: the warps run the other way, from each curve's time to the template's.
        ends: "pinned", "open" or "periodic". "auto" is pinned unless warps leave their curves.
        period: of periodic curves, as in `align`.

    Examples:
        >>> import ernbench, numpy as np
        >>> t = np.linspace(0, 1, 101)
        >>> powers = np.array([[0.8], [1.0], [1.25]])
        >>> X, warps = np.sin(9 * t**powers), t ** (1 / powers)
        >>> scores = ernbench.score(X, warps, true_warps=t**powers)
        >>> scores["warp_error"] < 0.001 < scores["warp_error_before"]
        True
    """
    curves = as_curves(X, t)
    for note in curves.notes:
        warn(note)
    found = as_warps(warps, curves, Convention(units, inverse, ends, period))
    if ends == "auto" and (read := found.timeline.ends_name) != "pinned":
        warn(f"Some warps leave their curves, so ends={read!r}.")
    if note := direction_note(curves, found, inverse):
        warn(note)
    cyclic = found.timeline.ends is PERIODIC
    marks = None if landmarks is None else check_shared(as_landmarks(landmarks, curves, cyclic))
    true = None
    if true_warps is not None:
        true = as_true_warps(true_warps, curves, units, found)
    return found.label_free_scores(curves) | found.true_scores(curves, marks, true)


class Convention(NamedTuple):
    """How someone else's warps are written. See `score`."""

    units: Units = "fractions"
    inverse: bool = False
    ends: str = "auto"
    period: Any = None


class Warps(NamedTuple):
    """Warps as they are scored: between windows, on the timeline's even grid."""

    even: np.ndarray
    timeline: Timeline

    def label_free_scores(self, curves: Curves) -> dict[str, float]:
        return label_free.scores(self.timeline.even(curves), self.even, self.timeline.ends)

    def true_scores(
        self, curves: Curves, landmarks: np.ndarray | None, true: "Warps | None"
    ) -> dict[str, float]:
        """`landmarks` are in fractions of each curve's span."""
        own, true_warps, true_ends = self.timeline, None, PINNED
        if true is not None:
            true_warps, true_ends = true.even, true.timeline.ends
            if own.ends is not true_ends or true_warps.shape != self.even.shape:
                points = own.in_spans(curves, np.linspace(0, 1, own.length)[None])
                continued = PERIODIC if true_ends is PERIODIC else OPEN
                true_warps = continued.compose(true_warps, true.timeline.in_windows(curves, points))
        marks = None if landmarks is None else own.in_windows(curves, landmarks)
        return truth.scores(self.even, marks, true_warps, curves.step, own.ends, true_ends)


def as_warps(given: Any, curves: Curves, convention: Convention, name: str = "warps") -> Warps:
    """Someone else's warps in ernbench's convention."""
    units, inverse, ends_name, period = convention
    for option, value, known in (
        ("units", units, get_args(Units)),
        ("ends", ends_name, ("auto", *ENDS)),
    ):
        if value not in known:
            raise unknown(option, str(value), known)
    values, grid = as_numbers(given, name, curves.axis if units == "time" else None), curves.grid()
    if values.shape != (shape := (len(curves), len(grid))):
        hint = " Transpose them: each needs a row." * (values.shape == shape[::-1])
        raise InputError(
            f"{name} must have shape {shape}, as the curves do, not {values.shape}.{hint}"
        )
    fractions = _in_fractions(values, curves, units)
    fitting = [u for u in get_args(Units) if not _misfits(_in_fractions(values, curves, u)).any()]
    ends = ENDS.get(ends_name) or (
        PERIODIC if period else PINNED if fitting else _ends_of(fractions, curves)
    )
    if (bad := _misfits(fractions, ends)).any():
        row = values[bad.argmax()]
        rule = "from the start of each curve to its end" if ends is PINNED else _RULES[ends.name]
        raise InputError(
            f"With units={units!r}, {name} must rise {rule}. "
            f"That of curve {bad.argmax()} runs from {row[0]:g} to {row[-1]:g}"
            + " and falls on the way" * bool((np.diff(row) < 0).any())
            + " and has missing values" * bool(np.isnan(row).any())
            + (f". They fit units={' or '.join(map(repr, fitting))}." if fitting else ".")
        )
    timeline = Timeline.of(curves, ends, period)
    timeline = replace(timeline, length=len(nodes := timeline.nodes))
    warps = np.maximum.accumulate(timeline.in_windows(curves, fractions), axis=1)
    if ends is not OPEN:
        first = warps[:, :1] * (ends is PERIODIC)
        warps = np.c_[first, warps[:, 1 : len(nodes) - 1].clip(first, first + 1), first + 1]
    if inverse:
        warps = w.invert(warps, nodes) if ends is PINNED else ends.carry(warps, nodes, nodes)
    even = ends.carry(nodes, warps, np.linspace(0, 1, len(nodes))) if timeline.uneven else warps
    return Warps(even, timeline)


def as_true_warps(given: Any, curves: Curves, units: Units, found: Warps) -> Warps:
    """Where the warps that are scored have other ends than pinned ones, the true ones may too."""
    own = found.timeline
    convention = Convention(units, False, own.ends_name, own.period)
    if own.ends is PINNED:
        convention = Convention(units)
    return as_warps(given, curves, convention, "true_warps")


def direction_note(curves: Curves, warps: Warps, inverse: bool) -> str:
    """Says so where the inverses of the warps align the curves far better than the warps do."""
    inverted = warps._replace(even=warps.timeline.ends.invert(warps.even))
    given, other = (own.label_free_scores(curves) for own in (warps, inverted))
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


def _ends_of(fractions: np.ndarray, curves: Curves) -> Ends:
    """Of warps that are not all pinned. It is pinned, which fails, where nothing else fits."""
    first, last = fractions[:, 0], fractions[:, -1]
    leaves = (first < -_SLACK).any() or (last > 1 + _SLACK).any()
    varies = np.ptp(first) + np.ptp(last) > _SLACK
    if not (leaves and varies and np.median(last - first) < _LONGEST_RISE):
        return PINNED
    wraps = not _misfits(fractions, PERIODIC).any() and closes(curves.even(curves.longest))
    return PERIODIC if wraps else OPEN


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


def _misfits(fractions: np.ndarray, ends: Ends = PINNED) -> np.ndarray:
    """The slack is under half a sample, so counting from 0 is never taken for counting from 1."""
    slack, step = min(_SLACK, 0.4 / fractions.shape[1]), 1 / (fractions.shape[1] - 1)
    first, last = fractions[:, 0], fractions[:, -1]
    if ends is OPEN:
        fits = (first < 1) & (last > 0) & (last > first)
    elif ends is PERIODIC:  # the last step, back to the start, may be steep
        fits = (last - first <= 1 + step + slack) & (last - first >= 1 - 16 * step)
    else:
        fits = np.maximum(np.abs(first), np.abs(last - 1)) <= slack
    fall = (np.maximum.accumulate(fractions, axis=1) - fractions).max(axis=1)
    return ~(fits & (fall <= slack))
