"""Validated curves as the user sampled them, in whatever form they came."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ernbench.geometry.warps import sample
from ernbench.tables.axes import Axis
from ernbench.tables.table import Table


def is_even(grid: np.ndarray) -> bool:
    """Whether fractions of a span are evenly spaced, to a hundredth of a step."""
    return bool(np.abs(grid * (len(grid) - 1) - np.arange(len(grid))).max() < 0.01)


def curve_name(ids: Any, row: Any) -> str:
    """How an error begins that is about one curve."""
    return f"Curve {int(row)}" if ids is None else f"Curve {id_text(ids[row])!r}"


def id_text(own: Any) -> str:
    return "/".join(map(str, own)) if isinstance(own, tuple) else str(own)


@dataclass(frozen=True)
class Curves:
    """n curves, with gaps bridged and short ones padded to the longest."""

    values: np.ndarray  # (n, channels, longest)
    lengths: np.ndarray  # (n,)
    flat: bool  # the input had no axis for channels
    times: np.ndarray | None = None  # None for 0, 1, 2…; (longest,) if shared; or (n, longest)
    axis: Axis = Axis()  # what the times stand for
    ids: Any = None  # a pandas Index, for curves from a table
    channel_names: list[str] | None = None
    table: Table | None = None  # that they came from, while all of its curves are here
    trailing_nan: str = "padding"  # how NaN at the end was read
    notes: list[str] = field(default_factory=list)
    # In fractions of each span: the first and last time that has data, where any curve began or
    # ended with missing values; and (n, m) landmarks, where the user gave some.
    known: np.ndarray | None = None
    landmarks: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> "Curves":
        own = self.times is not None and self.times.ndim == 2
        return replace(
            self,
            values=self.values[rows],
            lengths=self.lengths[rows],
            times=self.times[rows] if own and self.times is not None else self.times,
            ids=None if self.ids is None else self.ids[rows],
            table=None,
            notes=[],
            known=None if self.known is None else self.known[rows],
            landmarks=None if self.landmarks is None else self.landmarks[rows],
        )

    def followed_by(self, other: "Curves") -> "Curves":
        """Both sets as one, without their ids and landmarks."""
        both, width = (self, other), max(self.values.shape[2], other.values.shape[2])

        def stacked(arrays: Any) -> np.ndarray:
            pads = ([(0, 0)] * (x.ndim - 1) + [(0, width - x.shape[-1])] for x in arrays)
            return np.concatenate(
                [np.pad(x, pad, "edge") for x, pad in zip(arrays, pads, strict=True)]
            )

        times = None
        if self.times is not None or other.times is not None:
            times = stacked([own.time_table() for own in both])
            times = times[0] if (times == times[0]).all() else times
        spans = [np.tile([0.0, 1.0], (len(c), 1)) if c.known is None else c.known for c in both]
        return replace(
            self[:0],
            values=stacked([own.values for own in both]),
            lengths=np.concatenate([own.lengths for own in both]),
            times=times,
            ids=None,
            known=None if self.known is None and other.known is None else np.concatenate(spans),
            landmarks=None,
        )

    def reversed(self) -> "Curves":
        """The same curves, with their samples in the other order."""
        width = self.values.shape[2]
        order = (self.lengths[:, None] - 1 - np.arange(width)) % width
        times = -np.take_along_axis(self.time_table(), order, axis=1)
        return replace(
            self,
            values=np.take_along_axis(self.values, order[:, None], axis=2),
            times=times[0] if self.shares_grid else times,
            axis=replace(self.axis, falls=not self.axis.falls),
            table=None if self.table is None else replace(self.table, headings=None),
            known=None if self.known is None else 1 - self.known[:, ::-1],
        )

    @property
    def columns(self) -> Any:
        """The headings of a table with a curve a row."""
        return self.table.headings if self.table and self.table.layout == "rows" else None

    def name(self, row: int) -> str:
        return curve_name(self.ids, row)

    @property
    def channels(self) -> int:
        return self.values.shape[1]

    @property
    def longest(self) -> int:
        return int(self.lengths.max())

    @property
    def shares_grid(self) -> bool:
        return (self.times is None or self.times.ndim == 1) and self.lengths.min() == self.longest

    @property
    def step(self) -> float:
        """The usual gap between samples, as a fraction of the span."""
        return 1 / (float(np.median(self.lengths)) - 1)

    def time_table(self) -> np.ndarray:
        """The time of every sample, as a read-only (n, width) view."""
        width = self.values.shape[2]
        times = np.arange(width, dtype=float) if self.times is None else self.times
        return np.broadcast_to(times, (len(self), width))

    def extent(self) -> tuple[np.ndarray, np.ndarray]:
        """Each curve's first time and its span, as columns."""
        times = self.time_table()
        return times[:, :1], times[np.arange(len(self)), self.lengths - 1][:, None] - times[:, :1]

    def fractions(self, row: int) -> np.ndarray:
        """One curve's times, as fractions of its span."""
        times = self.time_table()[row, : self.lengths[row]]
        return (times - times[0]) / (times[-1] - times[0])

    def grid(self) -> np.ndarray:
        """Where results lie: the shared grid, or else an even one as long as the longest curve."""
        if self.shares_grid and not is_even(self.fractions(0)):
            return self.fractions(0)
        return np.linspace(0.0, 1.0, self.longest)

    def at(self, fractions: np.ndarray) -> np.ndarray:
        """Each curve at (n, m) or (1, m) fractions of its own span, as (n, channels, m)."""
        if self._evenly_sampled():
            positions = fractions * (self.lengths[:, None] - 1)
        elif self.shares_grid:
            positions = np.interp(fractions, self.fractions(0), np.arange(self.longest))
        else:
            wanted = np.broadcast_to(fractions, (len(self), fractions.shape[1]))
            positions = np.array(
                [
                    np.interp(row, self.fractions(k), np.arange(self.lengths[k]))
                    for k, row in enumerate(wanted)
                ]
            )
        return sample(np.ascontiguousarray(self.values, float), positions)

    def even(self, length: int) -> np.ndarray:
        """The curves on an even grid. Do not write to it: it may be the user's own array."""
        if self.shares_grid and self.longest == length and self._evenly_sampled():
            return np.asarray(self.values[..., :length], float)
        return self.at(np.linspace(0.0, 1.0, length)[None])

    def shaped(self, values: np.ndarray) -> np.ndarray:
        """Drop the channel axis of a result where the input had none."""
        return values[..., 0, :] if self.flat else values

    def _evenly_sampled(self) -> bool:
        return self.times is None or (self.shares_grid and is_even(self.fractions(0)))
