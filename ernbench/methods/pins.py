"""Holds the elastic search to landmarks, by searching from each to the next."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ernbench.geometry.dp.search import Search
from ernbench.geometry.dp.solve import best_warps
from ernbench.geometry.ends import PINNED
from ernbench.geometry.srvf import act, integral
from ernbench.geometry.warps import compose, identity


@dataclass(frozen=True)
class Pins:
    """Pinned warps that meet the landmarks, and where any other warp must agree with them."""

    warps: np.ndarray  # (n, T)
    held: np.ndarray  # (n, T): true at the samples of the template where a curve has a landmark

    @classmethod
    def straight(cls, marks: np.ndarray, places: np.ndarray, length: int) -> "Pins":
        """Straight from each landmark to the next. `places` are where they lie in the template."""
        warps = PINNED.through(identity(len(marks), length), places, marks)
        held = np.zeros(warps.shape, bool)
        samples = (places * (length - 1)).round().astype(int)
        rows, columns = np.nonzero(~np.isnan(marks))
        held[rows, samples[columns]] = True
        return cls(warps, held)

    def __getitem__(self, rows: Any) -> "Pins":
        return Pins(self.warps[rows], self.held[rows])

    def applied(self, q: np.ndarray) -> np.ndarray:
        """The SRVFs, stretched so that their landmarks meet."""
        return act(integral(q), self.warps)

    def best_warps(self, search: Search, template: np.ndarray, q: np.ndarray) -> np.ndarray:
        """Each curve is stretched to meet the pins, and then searched between them."""
        stretched, cells = self.applied(q), q.shape[2]
        warps = np.empty(self.held.shape)
        for (first, last), rows in self._stretches().items():
            within = replace(search, shift=search.shift * cells / (last - first))
            part = best_warps(within, template[:, first:last], stretched[rows, :, first:last])
            warps[rows, first : last + 1] = (first + part * (last - first)) / cells
        return compose(self.warps, warps)

    def _stretches(self) -> dict[tuple[int, int], list[int]]:
        """The rows that have each stretch from one pin or end to the next."""
        rows: dict[tuple[int, int], list[int]] = {}
        for row, held in enumerate(self.held):
            inner = np.flatnonzero(held[1:-1]) + 1
            for stretch in pairwise([0, *inner.tolist(), len(held) - 1]):
                rows.setdefault(stretch, []).append(row)
        return rows
