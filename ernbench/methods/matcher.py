"""The elastic search as methods use it: under any ends, between pins, and for a mean."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ernbench.curves.preparation import Batch
from ernbench.geometry.dp import turning
from ernbench.geometry.dp.search import Search
from ernbench.geometry.karcher import Mean, karcher_mean, nearest_to_mean
from ernbench.geometry.srvf import act, coarsen, inner, integral
from ernbench.geometry.warps import compose
from ernbench.methods.landmarks import Pins

_LOST_IN_ROUNDING = 0.003  # a smaller share of the squared norms is taken from the warp instead
_JUDGES, _JUDGING_CELLS = 30, 128  # the curves, and their size, by which a start is chosen


@dataclass(frozen=True)
class Matcher:
    """Matches SRVFs (n, channels, N) with a template, under one method's options."""

    search: Search
    kind: str  # "exact" or "multiscale"

    def of(self, batch: Batch) -> "Matcher":
        """The same for these curves, whose clocks count where the ends are open."""
        if not self.search.ends.may_cut:
            return self
        prices = self.search.prices
        lean = np.where(batch.preparation.starts_late(batch.curves), -1, 1) * prices.lean
        return self.under(shares=batch.shares, prices=prices._replace(lean=lean))

    def under(self, **changes: Any) -> "Matcher":
        """The same with other values for some attributes of the problem."""
        return replace(self, search=replace(self.search, **changes))

    def warps(
        self,
        template: np.ndarray,
        q: np.ndarray,
        known: np.ndarray | None = None,
        pins: Pins | None = None,
    ) -> np.ndarray:
        """With `pins`, each curve is stretched to meet them, and searched between them."""
        is_exact = self.kind == "exact"
        if self.search.ends.wraps_round:
            return (turning.exact if is_exact else turning.fast)(self.search, template, q)
        if pins is None:
            return (self.search.exact if is_exact else self.search.multiscale)(template, q, known)
        warps, cells, q = np.empty(pins.held.shape), q.shape[2], act(integral(q), pins.warps)
        for (first, last), rows in pins.stretches().items():
            own = self.under(shift=self.search.shift * cells / (last - first))
            found = own.warps(template[:, first:last], q[rows, :, first:last])
            warps[rows, first : last + 1] = (first + found * (last - first)) / cells
        return compose(pins.warps, warps)

    def distances(self, template: np.ndarray, q: np.ndarray) -> np.ndarray:
        """`Problem.distance` under the best warps."""
        return self.search.distance(template, q, self.warps(template, q))

    def quick_distances(self, template: np.ndarray, q: np.ndarray) -> np.ndarray:
        """`distances` to about four digits, without finding warps where that can be done."""
        if self.kind != "exact" or self.search.ends.may_move:
            return self.distances(template, q)
        norms = inner(template, template) + inner(q, q)
        squared = norms - 2 * self.search.values(template, q) / q.shape[2]
        if (is_near := squared < _LOST_IN_ROUNDING * norms).any():
            squared[is_near] = self.distances(template, q[is_near]) ** 2
        return np.sqrt(squared)

    def start(self, q: np.ndarray) -> np.ndarray:
        """The SRVF from which to look for a mean.

        With open ends it should be a whole curve. That lasts long and varies much, so a few such
        are tried, and the one that explains the others best is taken.
        """
        if not self.search.ends.may_cut:
            return nearest_to_mean(q)
        ranked = np.argsort(-(inner(q, q) * np.ravel(self.search.shares)).round(9), kind="stable")
        tried = ranked[np.unique(np.minimum([0, 1, 2, len(q) // 4, len(q) // 2], len(q) - 1))]
        rows = ranked[:: -(-len(q) // _JUDGES)]
        search, cells = self.search.of(rows), min(q.shape[2], _JUDGING_CELLS)
        judges = coarsen(q[rows], cells)
        merits = [
            2 * search.valued(own, judges).values.mean() / cells - inner(own, own)
            for own in coarsen(q[tried], cells)
        ]
        return q[tried[np.argmax(np.round(merits, 6))]]

    def mean(
        self, q: np.ndarray, start: np.ndarray, pins: Pins | None = None, **options: Any
    ) -> Mean:
        """The Karcher mean, with the options of `karcher_mean`."""

        def step(template: np.ndarray, rows: slice, previous: np.ndarray | None) -> np.ndarray:
            own = replace(self, search=self.search.of(rows))
            return own.warps(template, q[rows], previous, None if pins is None else pins[rows])

        return karcher_mean(q, start, step, self.search, **options)
