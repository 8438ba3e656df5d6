"""Scores warps from any source: a method of ernbench's, or R, MATLAB or anything else."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.timeline import Timeline
from ernbench.curves.validation import as_curves, as_landmarks, as_numbers, check_shared
from ernbench.geometry.ends import ENDS, OPEN, PERIODIC, PINNED, Ends
from ernbench.geometry.ends.periodic import closes
from ernbench.scores import label_free, truth
from ernbench.support import InputError, unknown, warn

Units = Literal["fractions", "time", "samples", "samples-from-1"]
_SLACK = 1e-3  # of the span: what rounding in a file may do to a warp
_FAR_BETTER = 0.7  # the share of a variance below which the inverse warps are suggested
_LONGEST_RISE = 3.0  # spans: warps that usually rise by more are in other units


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
    scored = as_warps(warps, curves, Convention(units, inverse, ends, period))
    read_as = scored.timeline.ends
    if ends == "auto" and read_as.may_move:
        warn(f"Some warps leave their curves, so ends={read_as.name!r}.")
    if note := direction_note(curves, scored, inverse):
        warn(note)
    marks = true = None
    if landmarks is not None:
        marks = check_shared(as_landmarks(landmarks, curves, read_as))
    if true_warps is not None:
        # The true warps may have the ends of the scored ones, or else any that they show.
        true_ends = read_as.name if read_as.may_move else "auto"
        convention = Convention(units, False, true_ends, scored.timeline.period)
        true = as_warps(true_warps, curves, convention, "true_warps")
    return scored.label_free_scores(curves) | scored.true_scores(curves, marks, true)


class Convention(NamedTuple):
    """How someone else's warps are written. See `score`."""

    units: Units = "fractions"
    inverse: bool = False
    ends: str = "auto"
    period: Any = None


class ScoredWarps(NamedTuple):
    """Warps as they are scored: between windows, on the timeline's even grid."""

    even: np.ndarray
    timeline: Timeline

    def label_free_scores(self, curves: Curves) -> dict[str, float]:
        return label_free.scores(self.timeline.even(curves), self.even, self.timeline.ends)

    def true_scores(
        self, curves: Curves, landmarks: np.ndarray | None, true: "ScoredWarps | None"
    ) -> dict[str, float]:
        """`landmarks` are in fractions of each curve's span."""
        timeline = self.timeline
        marks = None if landmarks is None else timeline.in_windows(curves, landmarks)
        if true is None:
            return truth.scores(self.even, marks, None, curves.step, timeline.ends)
        true_warps, true_ends = true.even, true.timeline.ends
        if timeline.ends is not true_ends or true_warps.shape != self.even.shape:
            fractions = timeline.in_spans(curves, np.linspace(0, 1, timeline.length)[None])
            points = true.timeline.in_windows(curves, fractions)
            true_warps = true_ends.continued.compose(true_warps, points)
        return truth.scores(self.even, marks, true_warps, curves.step, timeline.ends, true_ends)


def as_warps(
    given: Any, curves: Curves, convention: Convention, name: str = "warps"
) -> ScoredWarps:
    """Someone else's warps in ernbench's convention."""
    fractions, ends = _validated(curves.in_order(given), curves, convention, name)
    timeline = Timeline.of(curves, ends, convention.period)
    nodes = timeline.nodes
    timeline = replace(timeline, length=len(nodes))
    rising = np.maximum.accumulate(timeline.in_windows(curves, fractions), axis=1)
    warps = ends.completed(rising, len(nodes))
    if convention.inverse:
        warps = ends.invert_at(warps, nodes, nodes)
    if timeline.uneven:
        warps = ends.carry(nodes, warps, np.linspace(0, 1, len(nodes)))
    return ScoredWarps(warps, timeline)


def direction_note(curves: Curves, warps: ScoredWarps, inverse: bool) -> str:
    """Says so where the inverses of the warps align the curves far better than the warps do."""
    given = warps.label_free_scores(curves)
    inverses = warps._replace(even=warps.timeline.ends.invert(warps.even))
    inverted = inverses.label_free_scores(curves)
    variances = "centred_variance", "elastic_variance"
    is_far_better = any(inverted[key] < _FAR_BETTER * given[key] for key in variances)
    to_beat = min(given["centred_variance"], given["variance_before"])
    if not (is_far_better and inverted["centred_variance"] < to_beat):
        return ""
    return (
        "The inverses of these warps fit far better: they leave a centred variance of "
        f"{inverted['centred_variance']:.3g} against {given['centred_variance']:.3g}. If the "
        f"warps run the other way, {'leave out' if inverse else 'set'} the option inverse."
    )


def _validated(
    given: Any, curves: Curves, convention: Convention, name: str
) -> tuple[np.ndarray, Ends]:
    """The warps in fractions of each span, and their ends."""
    units = convention.units
    if units not in get_args(Units):
        raise unknown("units", str(units), get_args(Units))
    if convention.ends not in ("auto", *ENDS):
        raise unknown("ends", str(convention.ends), ("auto", *ENDS))
    values = as_numbers(given, name, curves.axis if units == "time" else None)
    shape = len(curves), len(curves.grid())
    if values.shape != shape:
        hint = " Transpose them: each needs a row." if values.shape == shape[::-1] else ""
        raise InputError(
            f"{name} must have shape {shape}, as the curves do, not {values.shape}.{hint}"
        )
    fractions = _in_fractions(values, curves, units)
    pinned_in = [
        other for other in get_args(Units) if _are_valid(_in_fractions(values, curves, other)).all()
    ]
    if convention.ends != "auto":
        ends = ENDS[convention.ends]
    elif convention.period:
        ends = PERIODIC
    else:
        ends = PINNED if pinned_in else _ends_of(fractions, curves)
    is_valid = _are_valid(fractions, ends)
    if not is_valid.all():
        row = is_valid.argmin()
        hint = f" They fit units={' or '.join(map(repr, pinned_in))}." if pinned_in else ""
        raise InputError(
            f"With units={units!r}, {name} must rise {ends.rule}. "
            f"That of curve {row} {_course(values[row])}.{hint}"
        )
    return fractions, ends


def _course(warp: np.ndarray) -> str:
    text = f"runs from {warp[0]:g} to {warp[-1]:g}"
    if (np.diff(warp) < 0).any():
        text += " and falls on the way"
    if np.isnan(warp).any():
        text += " and has missing values"
    return text


def _ends_of(fractions: np.ndarray, curves: Curves) -> Ends:
    """Of warps that are not all pinned. It is pinned, which fails, where nothing else fits."""
    first, last = fractions[:, 0], fractions[:, -1]
    leaves = (first < -_SLACK).any() or (last > 1 + _SLACK).any()
    varies = np.ptp(first) + np.ptp(last) > _SLACK
    if not (leaves and varies and np.median(last - first) < _LONGEST_RISE):
        return PINNED
    wraps = _are_valid(fractions, PERIODIC).all() and closes(curves.even(curves.longest))
    return PERIODIC if wraps else OPEN


def _in_fractions(values: np.ndarray, curves: Curves, units: str) -> np.ndarray:
    if units == "fractions":
        return values
    if units == "time":
        start, span = curves.extent()
        return (values - start) / span
    first_sample = 1 if units == "samples-from-1" else 0
    positions = (values - first_sample) / (curves.lengths[:, None] - 1)
    if curves.times is None:
        return positions
    inside = [
        np.interp(row, np.linspace(0, 1, curves.lengths[k]), curves.fractions(k))
        for k, row in enumerate(positions)
    ]
    return np.where((positions < 0) | (positions > 1), positions, inside)


def _are_valid(fractions: np.ndarray, ends: Ends = PINNED) -> np.ndarray:
    """The slack is under half a sample, so counting from 0 is never taken for counting from 1."""
    length = fractions.shape[1]
    slack = min(_SLACK, 0.4 / length)
    largest_falls = (np.maximum.accumulate(fractions, axis=1) - fractions).max(axis=1)
    has_its_ends = ends.admits(fractions[:, 0], fractions[:, -1], 1 / (length - 1), slack)
    return has_its_ends & (largest_falls <= slack)
