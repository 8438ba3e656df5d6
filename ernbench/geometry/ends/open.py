"""Open ends: a warp passes 0 or 1 where the curve lacks a part of the template, and stays short of
them where the curve has more than the template."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ernbench.geometry import srvf
from ernbench.geometry import warps as w
from ernbench.geometry.ends.base import ROUNDING, Ends, scaled_up
from ernbench.support import InvalidWarps

_OUTERMOST = 0.1  # the template reaches as far as this share of the curves does
_MANY = 0.3  # the share of the curves that, by stopping together, marks a true end
_TOGETHER = 0.02  # of the template: ends this near each other are at one place


class Open(Ends):
    name = "open"
    rule = "through a part of each curve"
    may_cut = True

    def inside(self, points: np.ndarray) -> np.ndarray:
        return points.clip(0, 1)

    def template_duration(self, of_curves: Any, of_template: float) -> Any:
        """It is not stretched to each curve, since a short curve is a part of it."""
        return of_template

    def checked(self, warps: Any, shape: tuple[int, int]) -> np.ndarray:
        warps = w.rising(warps, shape)
        if not (self.passed_through(warps) > 0).all():
            raise InvalidWarps("Invalid warps: each must pass through a part of its curve.")
        return warps

    def admits(self, first: np.ndarray, last: np.ndarray, step: float, slack: float) -> np.ndarray:
        return (first < 1) & (last > 0) & (last > first)

    def snapped(self, warps: np.ndarray, samples: float) -> np.ndarray:
        misses = warps[:, [0, -1]] - [0, 1]
        is_slight = np.abs(misses) * (warps.shape[1] - 1) < samples
        return warps - w.framed(np.where(is_slight, misses, 0.0), w.unframed(warps))

    def observed(self, warps: np.ndarray) -> np.ndarray:
        return np.abs(warps - 0.5) <= 0.5 + ROUNDING

    def coverage(self, warps: np.ndarray) -> np.ndarray:
        rise = np.diff(warps)
        where_flat = self.observed(warps[:, 1:]).astype(float)
        return np.divide(np.diff(self.inside(warps)), rise, out=where_flat, where=rise > 0)

    def passed_through(self, warps: np.ndarray) -> np.ndarray:
        return self.inside(warps[:, -1]) - self.inside(warps[:, 0])

    def extents(self, warps: np.ndarray) -> np.ndarray:
        """Where each curve starts and stops in the template's time, as (n, 2)."""
        return self.to_template(warps, [0.0, 1.0])

    def centring(self, warps: np.ndarray) -> np.ndarray:
        """Takes out the common changes of speed, and moves the template's ends to `new_extent`."""
        return self._centring(warps, self.new_extent)

    def centred_on(self, warps: np.ndarray, home: np.ndarray) -> np.ndarray:
        def new_extent(extents: np.ndarray) -> np.ndarray:
            """All that any curve has, but no more than the template lasts at the curves' speed."""
            lengths = np.sort((np.diff(extents) * np.diff(home))[:, 0])[::-1]
            length, outer = lengths[int(_OUTERMOST * len(lengths))], extents * [1, -1]
            overhang = np.quantile(outer, _MANY, axis=0) - outer.min(axis=0) + ROUNDING
            excess = max(-outer.min(axis=0).sum() - length, 0.0)
            return (outer.min(axis=0) + excess * overhang / overhang.sum()) * [1, -1]

        return self.compose(warps, self._centring(warps, new_extent))

    def _centring(self, warps: np.ndarray, new_extent: Callable[[np.ndarray], Any]) -> np.ndarray:
        grid, extents = np.linspace(0, 1, warps.shape[1]), self.extents(warps)
        bends = w.framed(self.inside(extents), self._where_observed(warps))
        mean_bend = np.where(self.observed(warps), bends, grid).mean(axis=0)
        start, stop = new_extent(self.carry(grid, mean_bend, extents))
        return self.carry(mean_bend, grid, start + (stop - start) * grid)

    def centre_lines(self, lines: np.ndarray, may_stretch: bool) -> np.ndarray:
        extent = self.new_extent(self.extents(lines), None if may_stretch else 1.0)
        return self.compose(lines, extent[None])

    def new_extent(self, extents: np.ndarray, length: float | None = None) -> np.ndarray:
        """Where the template should start and stop, given where each curve does.

        It reaches as far as a tenth of the curves do. Delays would make that longer than any
        curve, so it is then trimmed to `length`, but not at an end where many curves stop together.
        """
        n = len(extents)
        outermost_first = np.sort(extents * [1, -1], axis=0)  # the stops are negated
        outer, inner = outermost_first[int(_OUTERMOST * n)], outermost_first[int(_MANY * n)]
        may_trim = (inner - outer > _TOGETHER) | (_MANY * n < 1)
        untrimmed = -outer.sum()
        if length is None:
            longest_first = np.sort(np.diff(extents)[:, 0])[::-1]
            excess = max(untrimmed - longest_first[int(_OUTERMOST * n)], 0.0)
        else:
            excess = untrimmed - length
            may_trim |= ~may_trim.any()  # a given length must be met
        trims = np.where(may_trim, excess / max(may_trim.sum(), 1), 0.0)
        return (outer + trims) * [1, -1]

    def phase_distance(self, warps: np.ndarray) -> np.ndarray:
        covered, rise = self.coverage(warps), np.diff(self._where_observed(warps))
        shares = covered / np.maximum(covered.sum(axis=1, keepdims=True), ROUNDING)
        return 2 * np.arcsin(np.linalg.norm(np.sqrt(rise) - np.sqrt(shares), axis=1) / 2)

    def act(self, integrals: np.ndarray, warps: np.ndarray) -> np.ndarray:
        return srvf.between(self.warp(integrals, warps), warps)

    def mean(self, aligned: np.ndarray, warps: np.ndarray) -> np.ndarray:
        return observed_mean(aligned, self.observed(warps))

    def level_mean(self, aligned: np.ndarray, warps: np.ndarray) -> np.ndarray:
        is_whole = whole_cells(self.observed(warps))[:, None]
        steps = np.diff(aligned).sum(axis=0, where=is_whole) / np.maximum(is_whole.sum(axis=0), 1)
        return np.cumulative_sum(steps, axis=-1, include_initial=True)

    def variance(self, aligned: np.ndarray, warps: np.ndarray) -> float:
        observed = self.observed(warps)
        squares = np.square(aligned - self.mean(aligned, warps)).mean(axis=1)
        return float(squares.sum(where=observed) / max(observed.sum(), 1))

    def elastic_variance(self, q: np.ndarray, warps: np.ndarray) -> float:
        mean = self.mean_srvf(self.act(srvf.integral(q), warps), warps)
        return np.mean(self.distance(mean, q, warps) ** 2)

    def pairwise(
        self, rows: np.ndarray, columns: np.ndarray, row_warps: np.ndarray, column_warps: np.ndarray
    ) -> np.ndarray:
        """Over the cells that both have, and scaled up to all of both as `distance` is."""
        in_rows = self.coverage(row_warps) > 1 - ROUNDING
        in_columns = self.coverage(column_warps) > 1 - ROUNDING
        rows, columns = rows * in_rows[:, None], columns * in_columns[:, None]
        row_squares, column_squares = np.square(rows).sum(axis=1), np.square(columns).sum(axis=1)
        shared = row_squares @ in_columns.T + in_rows @ column_squares.T
        norms = np.add.outer(row_squares.sum(axis=1), column_squares.sum(axis=1))
        squared = shared - 2 * rows.reshape(len(rows), -1) @ columns.reshape(len(columns), -1).T
        return scaled_up(squared, shared, norms)

    def _overlapping(
        self, template: np.ndarray, q: np.ndarray, warps: np.ndarray, norms: np.ndarray
    ) -> np.ndarray:
        of_curve = self.warp(srvf.integral((q * q).sum(axis=1, keepdims=True)), warps[:, [0, -1]])
        of_template = (self.coverage(warps) * np.square(template).sum(axis=-2)).mean(axis=1)
        return np.diff(of_curve).ravel() + of_template

    def _stretched(self, warp: np.ndarray, reached: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        return warp + np.interp(warp, reached, wanted - reached)

    def _where_observed(self, warps: np.ndarray) -> np.ndarray:
        """The warps, scaled to run from 0 to 1 over the part that is observed."""
        inside = self.inside(warps)
        return (inside - inside[:, :1]) / np.maximum(inside[:, -1:] - inside[:, :1], ROUNDING)


def observed_mean(values: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """The mean curve, over the (n, T) points that were observed. Where none was, it is bridged.
    Each channel may have points of its own."""
    if observed.all():
        return values.mean(axis=0)
    if observed.ndim == 3:
        return np.array(
            [observed_mean(values[:, c], observed[:, c]) for c in range(values.shape[1])]
        )
    counts = observed.sum(axis=0)
    in_each_channel = observed[:, None] if values.ndim == 3 else observed
    mean = values.sum(axis=0, where=in_each_channel) / np.maximum(counts, 1)
    if counts.all() or not counts.any():
        return mean
    every, known = np.arange(len(counts)), np.flatnonzero(counts)
    return np.apply_along_axis(lambda row: np.interp(every, known, row[known]), -1, mean)


def whole_cells(seen: np.ndarray) -> np.ndarray:
    """Whether the samples at both ends of each cell were seen."""
    return seen[..., 1:] & seen[..., :-1]


def about_means(values: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Each channel less its mean over the (n, T) samples that were observed, and 0 elsewhere."""
    observed = observed[:, None]
    counts = np.maximum(observed.sum(axis=2, keepdims=True), 1)
    return (values - (values * observed).sum(axis=2, keepdims=True) / counts) * observed


OPEN = Open()
