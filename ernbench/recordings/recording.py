"""One long recording, in whatever form it came."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.validation import as_curves
from ernbench.support import InputError, counted
from ernbench.tables.axes import Axis
from ernbench.tables.reading import Reading
from ernbench.tables.table import Table

MAX_SAMPLES = 100_000_000
_LONGEST_GAP = 0.1  # of a cycle: one that lacks more in a row is left out
_GAP_IN_STEPS = 3  # times a long step between samples; anything shorter is only uneven sampling


@dataclass(frozen=True, eq=False)
class Recording:
    """Its times are the rising numbers of `Axis`, and count samples where the user gave none."""

    curve: Curves  # just one

    @classmethod
    def of(cls, source: Any, t: Any = None) -> "Recording":
        """The longer axis of an array is time. The columns of a table are channels."""
        if isinstance(source, cls):
            return source
        if hasattr(source, "to_frame") and not isinstance(source, Table):
            source = source.to_frame()
        if hasattr(source, "columns") and hasattr(source, "index"):
            from ernbench.tables.frames import read_frame

            source = read_frame(source, Reading("columns"), are_channels=True)
        if isinstance(source, Table):
            source = _one_curve(source)
        elif np.ndim(source) == 2:
            source = np.asanyarray(source)
            source = (source.T if len(source) > source.shape[1] else source)[None]
        elif np.ndim(source) != 1:
            raise InputError(
                f"Expected one recording, as (samples,) or (channels, samples), but got the shape "
                f"{np.shape(source)}."
            )
        return cls(as_curves(source, t, "missing", MAX_SAMPLES))

    def describe(self) -> str:
        """How its table was read."""
        assert self.curve.table is not None
        return self.curve.table.describe(self.curve.lengths).replace("1 curve", "a recording", 1)

    @property
    def values(self) -> np.ndarray:
        """(channels, samples), with a straight line across each gap."""
        return self.curve.values[0]

    @property
    def has_times(self) -> bool:
        return self.curve.times is not None

    @property
    def axis(self) -> Axis:
        return self.curve.axis if self.has_times else Axis(name="sample", unit_name="samples")

    def times(self, samples: Any = slice(None)) -> np.ndarray:
        """Of a slice of the samples, or of those with these numbers."""
        if self.curve.times is not None:
            return self.curve.times[samples]
        if isinstance(samples, slice):
            return np.arange(*samples.indices(self.curve.longest), dtype=float)
        return np.asarray(samples, float)

    @cached_property
    def extent(self) -> np.ndarray:
        """The first time and the last."""
        return self.times(np.array([0, self.curve.longest - 1]))

    @cached_property
    def step(self) -> float:
        """The usual time from one sample to the next."""
        return float(np.median(self._some_steps))

    @cached_property
    def _some_steps(self) -> np.ndarray:
        some = np.unique(np.linspace(0, self.curve.longest - 2, 1000).astype(int))
        return self.times(some + 1) - self.times(some)

    @cached_property
    def scales(self) -> np.ndarray:
        """The standard deviation of each channel, as a column."""
        deviations = self.values[:, :: self.curve.longest // 100_000 + 1].std(axis=1, dtype=float)
        return np.where(deviations > 0, deviations, 1.0)[:, None]

    def nearest(self, times: Any) -> np.ndarray:
        """The number of the sample that is nearest each time."""
        last = self.curve.longest - 1
        if self.curve.times is None:
            return np.round(times).clip(0, last).astype(int)
        after = np.searchsorted(self.curve.times, times).clip(1, last)
        return after - (times - self.times(after - 1) < self.times(after) - times)

    def samples(self, first: int, last: int) -> np.ndarray:
        """A copy of the values from one sample to another, with NaN where one was missing."""
        values, bridged = self.values[:, first : last + 1].astype(float), self.curve.bridged
        if bridged is not None:
            values[bridged[0, :, first : last + 1]] = np.nan
        return values

    def largest_range(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Of each channel within any one of these stretches, as a column."""
        edges = np.c_[self.nearest(starts), self.nearest(stops)].ravel()
        high, low = (f.reduceat(self.values, edges, axis=1) for f in (np.maximum, np.minimum))
        return (high - low)[:, ::2].max(axis=1, keepdims=True)

    def runs(self, duration: float) -> np.ndarray:
        """The (n, 2) stretches between the gaps that would spoil a cycle of this duration."""
        if self.curve.times is None and self.curve.bridged is None:
            return self.extent[None]
        times = self.times()
        if self.curve.bridged is not None:
            times = times[~self.curve.bridged[0].all(axis=0)]
        longest = max(_LONGEST_GAP * duration, _GAP_IN_STEPS * np.quantile(self._some_steps, 0.95))
        breaks = np.flatnonzero(np.diff(times) > longest)
        return np.c_[times[np.r_[0, breaks + 1]], times[np.r_[breaks, -1]]]

    def means(self, edges: np.ndarray) -> np.ndarray:
        """(channels, cells): the mean between each two rising times, less a level. Past its ends,
        the recording stays at its last value."""
        first, last = self.nearest(edges[[0, -1]])
        part = slice(max(first - 1, 0), last + 2)
        times, values = self.times(part), self.values[:, part].astype(float)
        times = np.r_[min(edges[0], times[0]), times, max(edges[-1], times[-1])]
        values = np.concatenate([values[:, :1], values, values[:, -1:]], axis=1) - values[:, :1]
        areas = (values[:, 1:] + values[:, :-1]) / 2 * np.diff(times)
        areas = np.cumulative_sum(areas, axis=1, include_initial=True)
        return np.diff([np.interp(edges, times, area) for area in areas]) / np.diff(edges)


def _one_curve(table: Table) -> Table:
    if len(table) == 1:
        return table
    if table.layout == "long" or isinstance(table.X, list) or isinstance(table.times, list):
        raise InputError(
            f"The table holds {counted(len(table), 'curve')}, and not one recording. Give one at a "
            "time, with a sample a row."
        )
    X, labels = table.X.reshape(1, -1, table.X.shape[-1]), {"id": ["recording"]}
    if table.times is None and X.shape[1] > X.shape[2]:  # an array with a sample a row
        return Table(X.transpose(0, 2, 1), "long", labels)
    return replace(table, X=X, layout="long", labels=labels, keys=1, channels=table.ids)
