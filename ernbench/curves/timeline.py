"""Relates three kinds of time: each curve's own span, its window, and the template.

A window is the stretch of a curve that a method sees as running from 0 to 1. With pinned ends it is
the span. With open ends it leaves out values that are missing at either end. With periodic ends it
is one period, which is usually a step longer than the span. docs/architecture.md has a picture.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ernbench.curves.curves import Curves, is_even
from ernbench.curves.validation import MAX_LENGTH
from ernbench.geometry.ends import ENDS, Ends
from ernbench.geometry.warps import warp
from ernbench.support import InputError
from ernbench.tables.axes import Axis

_MAX_UPSAMPLING = 4  # of an uneven grid, on the way to an even one
_CELLS_A_BANDWIDTH = 4  # a finer even grid would show nothing that smoothing leaves
_LATE = 0.1  # of the template: a curve whose clock starts later than this lacks its beginning
_FINE_GRID = 101  # the most points for sparse visits
_REPEATS = 0.1  # of the steps beside it: a last sample this near the first is the first again
_LONGEST_GAP = 0.25  # of a period: what may lie between the last sample and the first


@dataclass(frozen=True, kw_only=True)
class Timeline:
    grid: np.ndarray  # where results lie, in fractions of the span
    length: int  # of the even grid on which methods work
    span: float  # the longest, in the user's time units
    origin: float = 0.0  # the time at which that one starts
    ends_name: str = "pinned"
    reach: float = 1.0  # the template's window, in fractions of its span
    period: float | None = None  # as the user gave it
    axis: Axis = Axis()
    given_extent: list[float] | None = None  # the start and span of a template with its own times
    of_visits: bool = False  # the curves are sparse visits, which the clock places

    @staticmethod
    def of(curves: Curves, ends: Ends, period: Any = None, bandwidth: float = 0.0) -> "Timeline":
        """The template lasts as long as the longest curve. With open ends it covers them all,
        where they overlap by their own clocks."""
        starts, spans = curves.extent()
        origin, span = starts[spans.argmax(), 0], spans.max()
        if is_on_one_clock := ends.may_cut and curves.overlap():
            origin, span = starts.min(), (starts + spans).max() - starts.min()
        grid = _grid(curves, span, is_on_one_clock)
        timeline = Timeline(
            grid=grid,
            length=_working_length(curves, grid, bandwidth),
            span=float(span),
            origin=float(origin),
            axis=curves.axis,
            ends_name=ends.name,
            of_visits=is_on_one_clock and curves.are_sparse_visits(),
        )
        return timeline._over_one_period(curves, period) if ends.wraps_round else timeline

    def _over_one_period(self, curves: Curves, period: Any) -> "Timeline":
        if period is not None:
            period = curves.axis.length_of("period", period)
            reach = float(_periods(curves, period).min())
        elif _repeats_its_start(curves):
            reach = 1.0
        else:
            reach = 1 + float(np.median(np.diff(self.grid)))
        length = round((self.length - 1) * reach) + 1
        return replace(self, length=length, reach=reach, period=period)

    @property
    def ends(self) -> Ends:
        return ENDS[self.ends_name]

    @cached_property
    def nodes(self) -> np.ndarray:
        """The grid in the template's window, closed by one more point if that is longer."""
        return self.grid if self.reach == 1 else np.append(self.grid / self.reach, 1.0)

    @cached_property
    def uneven(self) -> bool:
        """Whether results lie on another grid than the one on which methods work."""
        return len(self.nodes) != self.length or not is_even(self.nodes)

    def times(self, curves: Curves) -> np.ndarray:
        """The grid in time units: the given template's, or else on the longest curve's clock. For
        cycles of one recording it counts from a cycle's start, unless the times are dates."""
        starts, spans = curves.extent()
        longest = spans.argmax()
        start = (starts - self.lags(curves))[longest, 0]
        span = self.ends.template_duration(spans.max(), self.span)
        if self.given_extent:
            start, span = self.given_extent
        elif len(curves) > 1 and curves.axis.kind != "date" and curves.follow_each_other():
            start = 0.0
        times = start + span * self.grid
        sampled = curves.time_table()[longest, : curves.lengths[longest]]
        if len(sampled) == len(times) and np.abs(sampled - times).max() < 0.01 * span / len(times):
            return sampled.copy()  # the same times, without our rounding
        return times

    def windows(self, curves: Curves) -> tuple[Any, Any]:
        """Where each window starts and how long it is, in fractions of the curve's span."""
        if (known := self._trimmed_to(curves)) is not None:
            return known[:, :1], np.diff(known)
        if self.period is not None:
            return 0.0, _periods(curves, self.period)
        if self.reach == 1:
            return 0.0, 1.0
        if curves.shares_grid:
            return 0.0, 1 + float(np.median(np.diff(curves.fractions(0))))
        return 0.0, 1 + 1 / (curves.lengths[:, None] - 1)

    def _trimmed_to(self, curves: Curves) -> np.ndarray | None:
        """The part of each span that has data, where windows leave the rest out."""
        return curves.known if self.ends.may_cut else None

    def durations(self, curves: Curves) -> np.ndarray:
        """Of each window, in time units, as a column."""
        return self.windows(curves)[1] * curves.spans

    def shares(self, curves: Curves) -> np.ndarray | float:
        """The share of the template that each window would cover at an unchanged speed, as a
        column. It is 1 unless the ends are open."""
        if not self.ends.may_cut:
            return 1.0
        return self.durations(curves) / self.span

    def lags(self, curves: Curves) -> np.ndarray:
        """How long after the template each curve starts by its own clock, as a column. It is 0
        unless the ends are open, and for a clock that puts the curve outside the template."""
        start, span = curves.extent()
        lags = (start - self.origin) / self.span
        is_inside = (lags > -_LATE) & (lags + span / self.span < 1 + _LATE)
        return np.where(is_inside & self.ends.may_cut, start - self.origin, 0.0)

    def delays(self, curves: Curves) -> np.ndarray:
        """Where each window begins in the template by that clock, as a column."""
        return (self.lags(curves) + self.windows(curves)[0] * curves.spans) / self.span

    def starts_late(self, curves: Curves) -> np.ndarray:
        """Which curves begin well into the template, as a column."""
        return self.delays(curves) > _LATE

    def home(self, curves: Curves) -> np.ndarray:
        """The (n, 2) ends of the straight warps that leave the curves where they are."""
        delays = np.minimum(self.delays(curves), 1 - _LATE)  # a given template may be short
        return (np.array([0.0, 1.0]) - delays) / self.shares(curves)

    def at(self, curves: Curves, points: np.ndarray) -> np.ndarray:
        """Each curve at (n, m) or (1, m) points of its window, as (n, channels, m)."""
        fractions = self.in_spans(curves, self.ends.inside(points))
        if not self.ends.wraps_round:
            return curves.at(fractions)
        # After its last sample, a curve runs straight back to its first.
        values = curves.at(np.minimum(fractions, 1.0))
        seam = np.maximum(self.windows(curves)[1] - 1, 1e-12)
        along_seam = np.maximum(fractions - 1, 0.0) / seam
        return values + along_seam[:, None] * (curves.values[..., :1] - values)

    def even(self, curves: Curves) -> np.ndarray:
        """The windows on the even grid. Do not write to it: it may be the user's own array."""
        if self.ends.wraps_round or self._trimmed_to(curves) is not None:
            return self.at(curves, np.linspace(0.0, 1.0, self.length)[None])
        return curves.even(self.length)

    def in_gaps(self, curves: Curves, points: np.ndarray) -> np.ndarray | None:
        """Like `at`: true where a value rests on one in a gap. None if no value was missing."""
        gaps = curves.gaps()
        return None if gaps is None else self.at(gaps, points) > 1e-9

    def on_nodes(self, even_warps: np.ndarray) -> np.ndarray:
        """A method's warps at `nodes`."""
        if not self.uneven:
            return even_warps
        shape = len(even_warps), len(self.nodes)
        return self.ends.checked(self.ends.compose(even_warps, self.nodes[None]), shape)

    def on_grid(self, at_nodes: np.ndarray) -> np.ndarray:
        """Values at `nodes`, without the one that only closes a period."""
        return at_nodes[..., : len(self.grid)]

    def from_even(self, values: np.ndarray) -> np.ndarray:
        """(n, length) values on the even grid, interpolated at the grid."""
        return self.on_grid(warp(values.astype(float)[:, None], self.nodes[None])[:, 0])

    def in_spans(self, curves: Curves, points: np.ndarray) -> np.ndarray:
        """Points of each curve's window, as fractions of its span."""
        start, size = self.windows(curves)
        is_the_span = isinstance(size, float) and size == 1
        return points if is_the_span else start + size * points

    def in_windows(self, curves: Curves, fractions: Any) -> np.ndarray:
        """Fractions of each curve's span, as points of its window."""
        start, size = self.windows(curves)
        return (fractions - start) / size


def _periods(curves: Curves, period: float) -> np.ndarray:
    """The user's period in fractions of each curve's span, as a column."""
    spans = curves.spans
    sizes = period / spans
    largest = np.maximum(1 / (1 - _LONGEST_GAP), 1 + 1.5 * curves.step)
    misfits = (sizes < 1 - 1e-6) | (sizes > largest)
    if misfits.any():
        row = int(misfits.argmax())
        raise InputError(
            f"{curves.name(row)} spans {spans[row, 0]:g}, but period={period:g}. Each curve must "
            "cover most of one period and no more, in the units of t or else in samples."
        )
    return np.where(sizes < 1 + 1e-6, 1.0, sizes)


def _repeats_its_start(curves: Curves) -> bool:
    rows, last = np.arange(len(curves)), curves.lengths - 1
    first, second = curves.values[..., 0], curves.values[..., 1]
    before, end = curves.values[rows, :, last - 1], curves.values[rows, :, last]
    steps = np.abs(second - first).sum() + np.abs(end - before).sum()
    return bool(2 * np.abs(end - first).sum() < _REPEATS * steps)


def _grid(curves: Curves, span: float, is_on_one_clock: bool) -> np.ndarray:
    """Sparse visits get a finer grid: the times of them all, where those are few."""
    if curves.times is None or curves.times.ndim == 1:
        return curves.grid()
    count = min(round((curves.longest - 1) * span / curves.spans.max()) + 1, MAX_LENGTH)
    if not curves.are_sparse_visits():
        return np.linspace(0.0, 1.0, count)
    times = curves.times if is_on_one_clock else curves.times - curves.extent()[0]
    times = np.unique(times[curves.unpadded()[:, 0]].round(12))
    if is_on_one_clock and len(times) <= _FINE_GRID:
        return (times - times[0]) / np.ptp(times)
    return np.linspace(0.0, 1.0, max(count, min(len(times), _FINE_GRID)))


def _working_length(curves: Curves, grid: np.ndarray, bandwidth: float) -> int:
    """Enough even samples to resolve an uneven grid's finer steps, or what smoothing leaves."""
    longest = len(grid)
    if curves.times is None:
        return longest
    if curves.longest == longest:
        grid = curves.fractions(int(curves.lengths.argmax()))
    if is_even(grid):
        return longest
    fine_step = float(np.quantile(np.diff(grid), 0.05))
    cells = round(1 / max(fine_step, bandwidth / _CELLS_A_BANDWIDTH))
    return int(np.clip(cells + 1, longest, min(_MAX_UPSAMPLING * longest, MAX_LENGTH)))
