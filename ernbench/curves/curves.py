"""Validated curves as the user sampled them, in whatever form they came."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ernbench.geometry.warps import sample
from ernbench.tables.axes import Axis
from ernbench.tables.table import Table, id_text

SPARSE = 32  # samples: a curve with fewer, at times of its own, is a series of visits
_OVERLAPPING = 1.5  # times their whole range


def is_even(grid: np.ndarray) -> bool:
    """Whether fractions of a span are evenly spaced, to a hundredth of a step."""
    return bool(np.abs(grid * (len(grid) - 1) - np.arange(len(grid))).max() < 0.01)


def curve_name(ids: Any, row: Any) -> str:
    """How an error begins that is about one curve."""
    return f"Curve {int(row)}" if ids is None else f"Curve {id_text(ids[row])!r}"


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
    bridged: np.ndarray | None = None  # like `values`: true where one was missing, if any was
    is_reversed: bool = False  # the samples are in the other order than the user's

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> "Curves":
        def of_rows(part: Any) -> Any:
            return None if part is None else part[rows]

        has_own_times = self.times is not None and self.times.ndim == 2
        return replace(
            self,
            values=self.values[rows],
            lengths=self.lengths[rows],
            times=of_rows(self.times) if has_own_times else self.times,
            ids=of_rows(self.ids),
            table=None,
            notes=[],
            known=of_rows(self.known),
            landmarks=of_rows(self.landmarks),
            bridged=of_rows(self.bridged),
        )

    def followed_by(self, other: "Curves") -> "Curves":
        """Both sets as one, without their ids and landmarks."""
        both = self, other
        times = known = bridged = None
        if any(part.times is not None for part in both):
            times = _stacked([part.time_table() for part in both])
            times = times[0] if (times == times[0]).all() else times
        if any(part.known is not None for part in both):
            known = np.concatenate([part._known_or_whole() for part in both])
        if any(part.bridged is not None for part in both):
            bridged = _stacked([part._bridged_or_false() for part in both])
        return replace(
            self[:0],
            values=_stacked([part.values for part in both]),
            lengths=np.concatenate([part.lengths for part in both]),
            times=times,
            ids=None,
            known=known,
            landmarks=None,
            bridged=bridged,
        )

    def reversed(self) -> "Curves":
        """The same curves, with their samples in the other order."""
        width = self.values.shape[2]
        order = (self.lengths[:, None] - 1 - np.arange(width)) % width
        times = -np.take_along_axis(self.time_table(), order, axis=1)
        return replace(
            self.rearranged(lambda values: np.take_along_axis(values, order[:, None], axis=2)),
            times=times[0] if self.shares_grid else times,
            axis=replace(self.axis, falls=not self.axis.falls),
            table=None if self.table is None else replace(self.table, headings=None),
            known=None if self.known is None else 1 - self.known[:, ::-1],
            is_reversed=not self.is_reversed,
        )

    def rearranged(self, move: Callable[[np.ndarray], np.ndarray]) -> "Curves":
        """With the samples or the channels in another order."""
        bridged = None if self.bridged is None else move(self.bridged)
        return replace(self, values=move(self.values), bridged=bridged)

    @property
    def columns(self) -> Any:
        """The headings of a table with a curve a row."""
        return self.table.headings if self.table and self.table.layout == "rows" else None

    def in_order(self, given: Any, some: bool = False) -> Any:
        """A Series or a DataFrame with its rows matched to the curves by id; anything else as it
        is. If the curves have no ids, a whole table goes by position, and a part by row number."""
        if not hasattr(given, "iloc") or (self.ids is None and len(given) == len(self)):
            return given
        import pandas as pd

        from ernbench.tables.ids import matched

        ids = pd.RangeIndex(len(self)) if self.ids is None else self.ids
        return matched(given, ids, self.table.row_index if self.table else None, some)

    def name(self, row: int) -> str:
        return curve_name(self.ids, row)

    def id_of(self, row: Any) -> str:
        """The curve's id, or else its number."""
        return id_text(row if self.ids is None else self.ids[row])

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

    def unpadded(self) -> np.ndarray:
        """(n, 1, width): true at each curve's own samples."""
        return np.arange(self.values.shape[2]) < self.lengths[:, None, None]

    def time_table(self) -> np.ndarray:
        """The time of every sample, as a read-only (n, width) view."""
        width = self.values.shape[2]
        times = np.arange(width, dtype=float) if self.times is None else self.times
        return np.broadcast_to(times, (len(self), width))

    def extent(self) -> tuple[np.ndarray, np.ndarray]:
        """Each curve's first time and its span, as columns."""
        times = self.time_table()
        last = times[np.arange(len(self)), self.lengths - 1]
        return times[:, :1], last[:, None] - times[:, :1]

    @property
    def spans(self) -> np.ndarray:
        """The time from each curve's first sample to its last, as a column."""
        return self.extent()[1]

    def fractions(self, row: int) -> np.ndarray:
        """One curve's times, as fractions of its span."""
        times = self.time_table()[row, : self.lengths[row]]
        return (times - times[0]) / (times[-1] - times[0])

    def grid(self) -> np.ndarray:
        """Where results lie: the shared grid, or else an even one as long as the longest curve."""
        if self.shares_grid and not is_even(self.fractions(0)):
            return self.fractions(0)
        return np.linspace(0.0, 1.0, self.longest)

    def counts(self) -> np.ndarray:
        """How many samples of each curve were observed, in any channel."""
        return self.lengths - (0 if self.bridged is None else self.bridged.all(axis=1).sum(axis=1))

    def overlap(self) -> bool:
        """Whether the curves seem to share a clock: they cover their whole range many times."""
        starts, spans = self.extent()
        return bool(spans.sum() > _OVERLAPPING * ((starts + spans).max() - starts.min()))

    def follow_each_other(self) -> bool:
        """Whether the curves seem to be cut from one recording: each starts at another time."""
        starts = self.extent()[0]
        return len(np.unique(starts)) == len(self) and not self.overlap()

    def are_sparse_visits(self) -> bool:
        """Whether a usual curve has few samples, unevenly spaced, at times that differ by curve."""
        counts = self.counts()
        if np.median(counts) >= SPARSE:
            return False
        if self.times is None or self.times.ndim == 1:
            return bool(2 * np.median(counts) < np.median(self.lengths))
        return not is_even(self.fractions(int(self.lengths.argmax())))

    def gaps(self) -> "Curves | None":
        """Curves that are 1 in the gaps of these and 0 elsewhere; None if no value was missing.

        Every missing value is in a gap, except between sparse visits, where none was expected.
        """
        if self.bridged is None:
            return None
        counts, is_known = self.counts(), ~self.bridged & self.unpadded()
        is_sparse = ((counts < SPARSE) & (2 * counts < self.lengths))[:, None, None]
        is_between = (is_known.cumsum(axis=2) > 0) & (is_known[..., ::-1].cumsum(axis=2) > 0)[
            ..., ::-1
        ]
        in_gaps = (self.bridged & ~(is_sparse & is_between)).astype(float)
        return replace(self, values=in_gaps, bridged=None)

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

    def _known_or_whole(self) -> np.ndarray:
        return np.tile([0.0, 1.0], (len(self), 1)) if self.known is None else self.known

    def _bridged_or_false(self) -> np.ndarray:
        return np.zeros(self.values.shape, bool) if self.bridged is None else self.bridged


def _stacked(arrays: list[np.ndarray]) -> np.ndarray:
    """One below the other, each padded along its last axis to the widest."""
    width = max(array.shape[-1] for array in arrays)
    leading = [(0, 0)] * (arrays[0].ndim - 1)
    padded = [np.pad(array, [*leading, (0, width - array.shape[-1])], "edge") for array in arrays]
    return np.concatenate(padded)
