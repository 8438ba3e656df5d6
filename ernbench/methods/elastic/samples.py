"""The samples that were observed, each at its own time. The model sees nothing else."""

from dataclasses import dataclass, replace

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Preparation
from ernbench.curves.spikes import without_spikes
from ernbench.geometry.ends import Ends
from ernbench.geometry.warps import resample

UNLIMITED = 1e3  # as a reach
_SIZES = 0.25, 2.0  # a curve outside this range of the usual size is scaled back into it


@dataclass(frozen=True)
class Samples:
    """Series of any lengths, end to end. Channel c of curve i is series i·channels + c.

    A gap, a sparse visit and a cut end need no case of their own: they are samples that are absent.
    """

    times: np.ndarray  # in fractions of each curve's window
    values: np.ndarray
    starts: np.ndarray  # where each series starts, and where the last one stops
    channels: int
    ends: Ends
    sizes: np.ndarray  # (n,): each curve's standard deviation, before it was scaled
    home: np.ndarray  # (n, 2): the ends of the straight warp that leaves each curve where it is
    reach: np.ndarray  # (n, 1): how far a warp may stray from that, in fractions of the window
    marks: np.ndarray | None  # (n, m) landmarks
    are_visits: bool  # the last of which need not be the end of anything

    @classmethod
    def of(
        cls,
        curves: Curves,
        preparation: Preparation,
        length: int,
        raw: bool = True,
        max_shift: float = 1e300,
    ) -> "Samples":
        """For a template of `length` points. Unless `raw`, the values are the smoothed ones."""
        is_observed = np.broadcast_to(curves.unpadded(), curves.values.shape)
        if curves.bridged is not None:
            is_observed = is_observed & ~curves.bridged
        if preparation.spike_limit is not None:
            tame = without_spikes(curves, preparation.spike_limit)[0]
            is_observed = is_observed & (tame.values == curves.values)
        start, span = curves.extent()
        times = preparation.in_windows(curves, (curves.time_table() - start) / span).round(12)
        if raw:
            offset = 0.0 if preparation.derivative else preparation.offset
            values = (curves.values - offset) * preparation.weight
        else:
            values = preparation.ends.warp(preparation(curves), np.nan_to_num(times).clip(0, 1))
        series = np.repeat(np.arange(is_observed[..., 0].size), is_observed.sum(axis=2).ravel())
        times, values = (
            np.broadcast_to(times[:, None], values.shape)[is_observed],
            values[is_observed],
        )
        for _ in range(preparation.derivative if raw else 0):
            series, times, values = _chords(series, times, values / (preparation.length - 1))
        if length < preparation.length:
            series, times, values = _binned(series, times, values, length)
        n, channels = len(curves), curves.channels
        values, sizes = _of_usual_size(series, values, n, channels)
        starts = np.searchsorted(series, np.arange(n * channels + 1))
        home, reach = preparation.home(curves).round(12), max_shift / preparation.durations(curves)
        marks = (
            None if curves.landmarks is None else preparation.in_windows(curves, curves.landmarks)
        )
        return cls(
            times,
            values,
            starts,
            channels,
            preparation.ends,
            sizes,
            home,
            reach.clip(None, UNLIMITED),
            marks,
            preparation.of_visits,
        )

    @property
    def scales(self) -> np.ndarray:
        return _scales(self.sizes)

    @property
    def wanted(self) -> np.ndarray:
        """(n, 3): a warp's start, stop and rise, as the rules in `prior` would have them."""
        start, stop = self.home.T
        return np.column_stack([start, stop if self.are_visits else 1 + 0 * stop, stop - start])

    def __len__(self) -> int:
        return len(self.home)

    def counts(self) -> np.ndarray:
        return np.maximum(np.diff(self.starts[:: self.channels]), 1)

    def on_grid(self, length: int) -> np.ndarray:
        """The first curve at even times, as (channels, length)."""
        grid, values = np.linspace(0, 1, length), np.zeros((self.channels, length))
        period = 1.0 if self.ends.wraps_round else None
        for channel in np.flatnonzero(np.diff(self.starts[: self.channels + 1])):
            part = slice(*self.starts[channel : channel + 2])
            values[channel] = np.interp(grid, self.times[part], self.values[part], period=period)
        return values

    def unless_lost(self, warps: np.ndarray) -> np.ndarray:
        """The warps, but a curve stays put if its open warp has left it or has collapsed."""
        if not self.ends.may_cut:
            return warps
        stretch = (warps[:, -1] - warps[:, 0]) / (self.home[:, 1] - self.home[:, 0])
        is_sound = (stretch > 0.05) & (stretch < 20) & (self.ends.passed_through(warps) > 0.05)
        return np.where(is_sound[:, None], warps, resample(self.home, warps.shape[1]))

    def multiplied(self, factors: np.ndarray) -> "Samples":
        counts = np.diff(self.starts[:: self.channels])
        return replace(self, values=self.values * np.repeat(factors, counts))

    def where(self, chosen: np.ndarray) -> "Samples":
        """The curves at which a mask is true."""
        counts, in_series = np.diff(self.starts), np.repeat(chosen, self.channels)
        kept = np.repeat(in_series, counts)
        return replace(
            self,
            times=self.times[kept],
            values=self.values[kept],
            starts=np.cumulative_sum(counts[in_series], include_initial=True),
            sizes=self.sizes[chosen],
            home=self.home[chosen],
            reach=self.reach[chosen],
            marks=None if self.marks is None else self.marks[chosen],
        )


def _chords(series: np.ndarray, times: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, ...]:
    """The slope from each sample to the next, at the time half-way between them."""
    first = np.flatnonzero(series[1:] == series[:-1])
    steps = times[first + 1] - times[first]
    return series[first], times[first] + steps / 2, (values[first + 1] - values[first]) / steps


def _binned(
    series: np.ndarray, times: np.ndarray, values: np.ndarray, length: int
) -> tuple[np.ndarray, ...]:
    """The mean of the samples that are nearest each of `length` even times."""
    bins = series * length + (times * (length - 1)).round().astype(int)
    first = np.flatnonzero(np.diff(bins, prepend=-1))
    counts = np.diff(first, append=len(bins))
    return series[first], *(np.add.reduceat(part, first) / counts for part in (times, values))


def _of_usual_size(
    series: np.ndarray, values: np.ndarray, n: int, channels: int
) -> tuple[np.ndarray, np.ndarray]:
    """The values, with no curve so large or small that it would decide all; and the sizes."""
    counts = np.maximum(np.bincount(series, minlength=n * channels), 1)
    levels = (np.bincount(series, values, n * channels) / counts)[series]
    variances = np.bincount(series, (values - levels) ** 2, n * channels) / counts
    sizes = np.sqrt(variances.reshape(n, channels).mean(axis=1)) + 1e-9
    scales = _scales(sizes)[series // channels]
    levels, changes = (levels * scales.clip(None, 1)).clip(-1e6, 1e6), values - levels
    return levels + scales * changes, sizes


def _scales(sizes: np.ndarray) -> np.ndarray:
    return sizes.clip(*_SIZES) / sizes
