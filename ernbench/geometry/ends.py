"""What happens at the ends of a warp: they are pinned, open or periodic.

Curves and the template both run from 0 to 1 here. A periodic curve is closed, so its last sample
repeats its first. Everything that depends on the kind of ends asks one of these three objects.
"""

from typing import Any, Literal

import numpy as np

from ernbench.geometry import srvf
from ernbench.geometry import warps as w
from ernbench.geometry.smoothing import smooth, smooth_round
from ernbench.support import InvalidWarps

Name = Literal["pinned", "open", "periodic"]
_ROUNDING = 1e-9
_ANTI_ALIAS = 0.4  # samples of the shorter curve
_SEAM = 3.0  # usual steps
_OUTER, _PILE, _TOGETHER = 0.1, 0.3, 0.02  # see `Open.window`


class Ends:
    """Pinned ends: each warp runs from 0 to 1."""

    name: Name = "pinned"

    def __reduce__(self) -> str:
        """A copy is the same object, so `is` tells the kinds apart."""
        return self.name.upper()

    def inside(self, points: np.ndarray) -> np.ndarray:
        """The place in [0, 1] from which a value at each point is taken."""
        return points

    def observed(self, warps: np.ndarray) -> np.ndarray:
        """Whether the curve has data where the warp points."""
        return np.ones(warps.shape, bool)

    def coverage(self, warps: np.ndarray) -> np.ndarray:
        """The share of each cell of the template that is observed."""
        return np.ones((len(warps), warps.shape[1] - 1))

    def gaps(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """How much later the first points are than the second."""
        return first - second

    def middle(self, points: np.ndarray) -> np.ndarray:
        """The median of each column of points, some of which may be NaN."""
        return np.nanmedian(points, axis=0)

    def average(self, points: np.ndarray) -> np.ndarray:
        """The mean of each column, taken about its `middle` so that it holds round a period too."""
        middle = self.middle(points)
        return middle + np.nanmean(self.gaps(points, middle), axis=0)

    def smooth(self, curves: np.ndarray, bandwidth: float) -> np.ndarray:
        return smooth(curves, bandwidth)

    def shortened(self, curves: np.ndarray, length: int) -> np.ndarray:
        """On fewer samples, and smoothed first so that no peak is stepped over."""
        if curves.shape[-1] <= length:
            return curves
        return w.resample(self.smooth(curves, _ANTI_ALIAS / length), length)

    def gradient(self, curves: np.ndarray) -> np.ndarray:
        """The change by sample."""
        return np.gradient(curves, axis=-1)

    def warp(self, curves: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """f∘γ for (n, channels, T) curves. Past an open end, it is the curve's end value."""
        return w.warp(curves, self.inside(warps))

    def act(self, integrals: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """`srvf.act`. Past an open end, it is 0."""
        return srvf.act(integrals, warps)

    def compose(self, outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
        """outer∘inner. Past its own ends, a warp goes on at its mean slope."""
        inside = self.inside(inner)
        if inside is inner:
            return w.compose(outer, inner)
        return w.compose(outer, inside) + (inner - inside) * (outer[:, -1:] - outer[:, :1])

    def carry(self, xs: np.ndarray, ys: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Points through the rising functions that take `xs` to `ys`, continued as in `compose`.

        Each argument has a row for every curve, or one for all.
        """
        xs, ys, points = np.atleast_2d(xs, ys, points)
        first, extent = xs[:, :1], xs[:, -1:] - xs[:, :1]
        along = (points - first) / extent
        inside, n = self.inside(along), max(len(xs), len(ys), len(points))
        rows = (np.broadcast_to(x, (n, x.shape[1])) for x in (first + extent * inside, xs, ys))
        found = np.array([np.interp(*row) for row in zip(*rows, strict=True)])
        return found + (along - inside) * (ys[:, -1:] - ys[:, :1])

    def to_template(self, warps: np.ndarray, points: Any) -> np.ndarray:
        """γ⁻¹ at some points of each curve, for warps on an even grid."""
        return self.carry(warps, np.linspace(0, 1, warps.shape[1]), points)

    def invert(self, warps: np.ndarray) -> np.ndarray:
        if self is PINNED:
            return w.invert(warps)
        return self.to_template(warps, np.linspace(0, 1, warps.shape[1]))

    def centring(self, warps: np.ndarray) -> np.ndarray:
        """The (1, T) change of the template's time that takes out what the warps have in common."""
        return w.inverse_mean(warps)

    def centre(self, warps: np.ndarray) -> np.ndarray:
        return self.compose(warps, self.centring(warps))

    def mean(self, aligned: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """The mean of the aligned curves, from what was observed."""
        return aligned.mean(axis=0)

    def level_mean(self, aligned: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """`mean`, without a step where a curve of another level starts or stops."""
        return aligned.mean(axis=0)

    def mean_srvf(self, moved: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """The mean of the SRVFs that `act` gave, from what was observed."""
        return moved.sum(axis=0) / np.maximum(self.coverage(warps).sum(axis=0), _ROUNDING)

    def distance(self, template: np.ndarray, q: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """‖template − q⋆γ‖ for each curve, exactly, in float64.

        With open ends it is taken where the two overlap, and scaled up to all of both, so that a
        short overlap is not near for being short.
        """
        norms = srvf.inner(template, template) + srvf.inner(q, q)
        shared = self._overlapping(template, q, warps, norms)
        squared = shared - 2 * srvf.inner(self.act(srvf.integral(q), warps), template)
        return scaled_up(squared, shared, norms)

    def phase_distance(self, warps: np.ndarray) -> np.ndarray:
        """arccos ∫√γ′, in radians. It counts changes of speed, and so no delay or cut."""
        return w.phase_distance(warps)

    def checked(self, warps: Any, shape: tuple[int, int]) -> np.ndarray:
        """A method's output as exact float64 warps. Anything worse than rounding is an error."""
        return w.checked(warps, shape)

    def through(
        self, warps: np.ndarray, places: np.ndarray, marks: np.ndarray, grid: Any = None
    ) -> np.ndarray:
        """The warps, stretched evenly between the template's `places` so that they meet the marks.

        `marks` has a row for each curve, with NaN where one is missing.
        """
        grid = np.linspace(0, 1, warps.shape[1]) if grid is None else grid
        out, reached = warps.copy(), self.carry(grid, warps, places)
        for row, have, want in zip(out, reached, marks, strict=True):
            if (known := ~np.isnan(want)).any():
                row[:] = self._stretched(row, have[known], want[known])
        return out

    def _stretched(self, warp: np.ndarray, have: np.ndarray, want: np.ndarray) -> np.ndarray:
        return np.r_[0, np.interp(warp[1:-1], np.r_[0, have, 1], np.r_[0, want, 1]), 1]

    def _overlapping(
        self, template: np.ndarray, q: np.ndarray, warps: np.ndarray, norms: np.ndarray
    ) -> np.ndarray:
        """The part of `norms`, ‖template‖² + ‖q‖², that lies where the two overlap."""
        return norms


class Open(Ends):
    """A warp passes 0 or 1 where the curve lacks a part of the template, and stays short of them
    where the curve has more than the template."""

    name: Name = "open"

    def inside(self, points: np.ndarray) -> np.ndarray:
        return points.clip(0, 1)

    def observed(self, warps: np.ndarray) -> np.ndarray:
        return np.abs(warps - 0.5) <= 0.5 + _ROUNDING

    def coverage(self, warps: np.ndarray) -> np.ndarray:
        rise, out = np.diff(warps), self.observed(warps[:, 1:]).astype(float)
        return np.divide(np.diff(self.inside(warps)), rise, out=out, where=rise > 0)

    def act(self, integrals: np.ndarray, warps: np.ndarray) -> np.ndarray:
        return srvf.between(self.warp(integrals, warps), warps)

    def extents(self, warps: np.ndarray) -> np.ndarray:
        """Where each curve starts and stops in the template's time, as (n, 2)."""
        return self.to_template(warps, [0.0, 1.0])

    def snapped(self, warps: np.ndarray, samples: float) -> np.ndarray:
        """Warps whose ends are exactly 0 and 1, where they were within so many samples of that."""
        misses = warps[:, [0, -1]] - [0, 1]
        misses *= np.abs(misses) * (warps.shape[1] - 1) < samples
        return warps - w.framed(misses, w.unframed(warps))

    def centring(self, warps: np.ndarray) -> np.ndarray:
        """Takes out the common changes of speed, and moves the template's ends to `window`."""
        grid, extents = np.linspace(0, 1, warps.shape[1]), self.extents(warps)
        own = self.inside(extents)
        bends = w.framed(own, self._where_observed(warps))
        even = np.where(self.observed(warps), bends, grid).mean(axis=0)
        start, stop = self.window(self.carry(grid, even, extents))
        return self.carry(even, grid, start + (stop - start) * grid)

    def window(self, extents: np.ndarray, length: float | None = None) -> np.ndarray:
        """Where the template should start and stop, given where each curve does.

        It reaches as far as a tenth of the curves do. Delays would make that longer than any
        curve, so it is then trimmed to `length`, but not at an end where many curves stop together.
        """
        outward = np.sort(extents * [1, -1], axis=0)
        outer, pile = (outward[int(share * len(extents))] for share in (_OUTER, _PILE))
        loose = (pile - outer > _TOGETHER) | (_PILE * len(extents) < 1)
        if length is None:
            longest = np.sort(np.diff(extents)[:, 0])[::-1][int(_OUTER * len(extents))]
            excess = max(-outer.sum() - longest, 0.0)
        else:
            excess, loose = -outer.sum() - length, loose | ~loose.any()
        return (outer + excess * loose / max(loose.sum(), 1)) * [1, -1]

    def mean(self, aligned: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """Where nothing at all was observed, it holds the nearest value."""
        seen = self.observed(warps)
        counts, axes = seen.sum(axis=0), (len(seen), *[1] * (aligned.ndim - 2), -1)
        mean = aligned.sum(axis=0, where=seen.reshape(axes)) / np.maximum(counts, 1)
        if counts.all() or not counts.any():
            return mean
        every, known = np.arange(len(counts)), np.flatnonzero(counts)
        return np.apply_along_axis(lambda row: np.interp(every, known, row[known]), -1, mean)

    def level_mean(self, aligned: np.ndarray, warps: np.ndarray) -> np.ndarray:
        seen = self.observed(warps)
        whole = (seen[:, 1:] & seen[:, :-1])[:, None]
        steps = np.diff(aligned).sum(axis=0, where=whole) / np.maximum(whole.sum(axis=0), 1)
        return np.cumulative_sum(steps, axis=-1, include_initial=True)

    def phase_distance(self, warps: np.ndarray) -> np.ndarray:
        covered, rise = self.coverage(warps), np.diff(self._where_observed(warps))
        shares = covered / np.maximum(covered.sum(axis=1, keepdims=True), _ROUNDING)
        return 2 * np.arcsin(np.linalg.norm(np.sqrt(rise) - np.sqrt(shares), axis=1) / 2)

    def checked(self, warps: Any, shape: tuple[int, int]) -> np.ndarray:
        warps = w.rising(warps, shape)
        if not (np.diff(self.inside(warps[:, [0, -1]])) > 0).all():
            raise InvalidWarps("Invalid warps: each must pass through a part of its curve.")
        return warps

    def _stretched(self, warp: np.ndarray, have: np.ndarray, want: np.ndarray) -> np.ndarray:
        return warp + np.interp(warp, have, want - have)

    def _where_observed(self, warps: np.ndarray) -> np.ndarray:
        """The warps, scaled to run from 0 to 1 over the part that is observed."""
        inside = self.inside(warps)
        return (inside - inside[:, :1]) / np.maximum(inside[:, -1:] - inside[:, :1], _ROUNDING)

    def _overlapping(
        self, template: np.ndarray, q: np.ndarray, warps: np.ndarray, norms: np.ndarray
    ) -> np.ndarray:
        of_curve = self.warp(srvf.integral((q * q).sum(axis=1, keepdims=True)), warps[:, [0, -1]])
        of_template = (self.coverage(warps) * np.square(template).sum(axis=-2)).mean(axis=1)
        return np.diff(of_curve).ravel() + of_template


class Periodic(Ends):
    """A warp starts anywhere and rises by one period. The curve is read round and round."""

    name: Name = "periodic"

    def inside(self, points: np.ndarray) -> np.ndarray:
        return points - np.floor(points)

    def gaps(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The shorter way round."""
        return self.inside(first - second + 0.5) - 0.5

    def middle(self, points: np.ndarray) -> np.ndarray:
        mean = np.angle(np.nansum(np.exp(2j * np.pi * points), axis=0)) / (2 * np.pi)
        return self.inside(mean + np.nanmedian(self.gaps(points, mean), axis=0))

    def smooth(self, curves: np.ndarray, bandwidth: float) -> np.ndarray:
        return smooth_round(curves, bandwidth)

    def gradient(self, curves: np.ndarray) -> np.ndarray:
        longer = np.concatenate([curves[..., -2:-1], curves, curves[..., 1:2]], axis=-1)
        return (longer[..., 2:] - longer[..., :-2]) / 2

    def act(self, integrals: np.ndarray, warps: np.ndarray) -> np.ndarray:
        laps = np.floor(warps)[:, None] * integrals[..., -1:]
        return srvf.between(self.warp(integrals, warps) + laps, warps)

    def centring(self, warps: np.ndarray) -> np.ndarray:
        """Also turns the template to where the curves are on average."""
        grid = np.linspace(0, 1, warps.shape[1])
        turns = (warps - grid).mean(axis=1, keepdims=True)
        usual = self.gaps(self.middle(turns), np.zeros(1))
        return self.invert((warps - turns).mean(axis=0, keepdims=True) + usual)

    def checked(self, warps: Any, shape: tuple[int, int]) -> np.ndarray:
        """Whole laps are taken off, so that a warp moves its curve by at most half a period."""
        warps = w.rising(warps, shape)
        start = warps[:, :1] - np.round(warps.mean(axis=1, keepdims=True) - 0.5)
        return start + w.checked(warps - warps[:, :1], shape)

    def _stretched(self, warp: np.ndarray, have: np.ndarray, want: np.ndarray) -> np.ndarray:
        moves = want[0] + self.inside(want - want[0]) - have
        return warp + np.interp(warp, have, moves - np.round(moves.mean()), period=1.0)


def scaled_up(squared: np.ndarray, shared: np.ndarray, norms: np.ndarray) -> np.ndarray:
    """A distance, from its square over an overlap that holds `shared` of both SRVFs' `norms`."""
    squared = np.divide(squared * norms, shared, out=norms.copy(), where=shared > 0)
    return np.sqrt(np.where(squared > 1e-12 * norms, squared, 0.0))


def closes(curves: np.ndarray) -> bool:
    """Whether going from the last sample to the first looks like any other step."""
    squares = np.square(np.diff(curves)).sum(axis=(0, 1))
    seam = np.square(curves[..., -1] - curves[..., 0]).sum()
    return bool(seam <= _SEAM**2 * max(squares[[0, -1]].mean(), squares.mean()))


def about_means(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Each channel less its mean over the (n, T) samples that were seen, and 0 elsewhere."""
    seen = seen[:, None]
    counts = np.maximum(seen.sum(axis=2, keepdims=True), 1)
    return (values - (values * seen).sum(axis=2, keepdims=True) / counts) * seen


PINNED, OPEN, PERIODIC = Ends(), Open(), Periodic()
ENDS: dict[str, Ends] = {ends.name: ends for ends in (PINNED, OPEN, PERIODIC)}
