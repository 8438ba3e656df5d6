"""What the first step of reading hands to the second: the role of each row and column."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ernbench.tables.axes import Axis
from ernbench.tables.reading import Layout
from ernbench.tables.sheet import Sheet


class Split:
    """The rows of each curve."""

    def __init__(self, group: np.ndarray) -> None:
        self.order = np.argsort(group, kind="stable")
        self.group = group[self.order]
        self.within = self.group[1:] == self.group[:-1]
        self.starts = np.r_[0, np.flatnonzero(~self.within) + 1]
        self.lengths = np.diff(self.starts, append=len(group))

    @classmethod
    def whole(cls, times: np.ndarray) -> "Split":
        """All of these are one curve's."""
        return cls(np.zeros(len(times), int))

    def __len__(self) -> int:
        return len(self.starts)

    def steps(self, times: np.ndarray) -> np.ndarray:
        return np.diff(times[self.order])[self.within]

    def breaks(self, times: np.ndarray) -> int:
        """How often time stands still or turns back within a curve."""
        steps = self.steps(times)
        return len(steps) - int(max((steps > 0).sum(), (steps < 0).sum()))

    def by_time(self, times: np.ndarray) -> np.ndarray:
        return self.order[np.lexsort((times[self.order], self.group))]

    def repeats(self, times: np.ndarray) -> np.ndarray:
        """The rows whose time their curve has had before."""
        if not self.breaks(times):
            return np.empty(0, int)
        order = self.by_time(times)
        return order[1:][(np.diff(times[order]) == 0) & self.within]

    def varies(self, values: np.ndarray) -> np.ndarray:
        """For each curve, apart from missing values."""
        own = values[self.order]
        return np.fmax.reduceat(own, self.starts) > np.fmin.reduceat(own, self.starts)


@dataclass
class Roles:
    """Columns are positions in the sheet. One that has no role here is left out, with a note."""

    sheet: Sheet
    layout: Layout
    values: list[int]  # with a curve a row: in order of time, one channel after another
    ids: list[int] = field(default_factory=list)
    channel: list[int] = field(default_factory=list)  # that names each row's channel
    covariates: list[int] = field(default_factory=list)
    time: list[int] = field(default_factory=list)
    times: Any = None  # of each row, or of each heading; a list has one array for each value column
    axis: Axis = Axis()
    split: Split | None = None  # where time runs down the table
    blocks: list[str] = field(default_factory=list)  # channels that the headings name
    notes: list[str] = field(default_factory=list)


def groups(sheet: Sheet, keys: list[int]) -> np.ndarray:
    """For each row, the number of its combination of these columns, in order of appearance."""
    if len(keys) == 1 and not (codes := sheet.levels(keys[0])[0])[0]:
        return codes
    found = np.zeros(len(sheet.frame), np.int64)
    for codes, texts in map(sheet.levels, keys):
        found = pd.factorize(found * len(texts) + codes)[0]
    return found


def without_implied(sheet: Sheet, keys: list[int], preferred: list[int]) -> list[int]:
    """Drop each key that the others imply, such as a subject's group."""
    if len(keys) < 2:
        return keys
    count = groups(sheet, keys).max()
    for k in sorted(keys, key=lambda k: (k in preferred, len(sheet.levels(k)[1]), -k)):
        rest = [other for other in keys if other != k]
        if rest and groups(sheet, rest).max() == count:
            keys = rest
    return keys
