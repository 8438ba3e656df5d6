"""Periodic ends: by how much each curve should be rotated, and the pinned search from there."""

from dataclasses import replace

import numpy as np
from scipy.fft import irfft, rfft

from ernbench.geometry.compiling import compiler
from ernbench.geometry.dp.search import FEW_MOVES, GUIDED_FROM, RADIUS, Paths, Search
from ernbench.geometry.ends import PERIODIC, PINNED
from ernbench.geometry.srvf import integral
from ernbench.geometry.warps import resample

_ALL_UP_TO = 16  # cells up to which every rotation is tried anyway
_CELLS_A_ROTATION = 10  # a longer curve gets more rotations tried, within the next two limits
_FEWEST_ROTATIONS = 4
_MOST_ROTATIONS = 16
_ROTATIONS_A_FINALIST = 5  # the best one in so many is searched again
_FEWEST_CELLS = 32  # on which the rotations are compared
_MOST_CELLS = 200
_REACH = 0.3  # of the period: how far a path may stray from a rotation while they are compared

_compiled = compiler()


def exact(search: Search, template: np.ndarray, q: np.ndarray) -> np.ndarray:
    """The optimal warps, by a search from each of the N rotations."""
    n, _, cells = q.shape
    pinned = replace(search, ends=PINNED)
    warps, values = np.empty((n, cells + 1)), np.full(n, -np.inf)
    for rotation in np.flatnonzero(_allowed(search, cells)):
        paths = pinned.valued(template, np.roll(q, -rotation, axis=2))
        better = paths.values > values + 1e-6 * np.abs(paths.values)
        warps[better] = paths.warps[better] + rotation / cells
        values[better] = paths.values[better]
    return warps


def fast(search: Search, template: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Nearly optimal warps, at the cost of a few pinned searches.

    Coarse warps show where each curve's period should start, and the last search is pinned there.
    """
    cells = q.shape[2]
    if cells <= _ALL_UP_TO:
        return exact(search, template, q)
    pinned = replace(search, ends=PINNED)
    coarse = _coarse_warps(pinned, template, q)
    rotations = (coarse[:, :1] * cells).round().astype(int)
    rotated = _rolled(q, rotations)
    if cells < GUIDED_FROM:
        warps = pinned.exact(template, rotated)
    elif cells > 2 * _MOST_CELLS:
        warps = _from_the_middle_again(pinned, template, rotated)
    else:
        guides = resample(coarse - coarse[:, :1], cells + 1)
        warps = pinned.near(template, rotated, guides, RADIUS)
    return warps + rotations / cells


def _coarse_warps(pinned: Search, template: np.ndarray, q: np.ndarray) -> np.ndarray:
    """A path that is pinned at a slightly wrong rotation has found its way by the middle. So a few
    rotations are compared, and the best of them are searched again from their middles."""
    n, _, cells = q.shape
    rough = pinned if pinned.max_step <= FEW_MOVES else pinned.rough()
    rough = replace(rough, shift=min(pinned.shift, _REACH))
    of_curves, of_template = integral(q), integral(template[None])

    def tried(starts: np.ndarray, seam: float, size: int) -> Paths:
        """Search on `size` cells, from `seam` in the template and each of a curve's `starts`."""
        from_seam = _rotated(of_template, np.full((1, 1), seam), size)[0]
        warps, values, blocks = rough.valued(from_seam, _rotated(of_curves, starts, size))
        warps = starts.T[..., None] + warps.reshape(-1, n, size + 1)
        return Paths(warps, values.reshape(-1, n).round(4), blocks)

    count = int(np.clip(cells // _CELLS_A_ROTATION, _FEWEST_ROTATIONS, _MOST_ROTATIONS))
    starts = _best_rigid_rotation(pinned, template, q)[:, None] + np.arange(count) / count
    starts = PERIODIC.gaps(starts, np.zeros(1)).clip(-pinned.shift, pinned.shift)
    size = _even_size(cells // 3, cells)
    first = tried(starts, 0.0, size)

    ranked = np.argsort(-first.values, axis=0, kind="stable")
    finalists = ranked[: max(count // _ROTATIONS_A_FINALIST, 1)]
    middles = first.warps[finalists, np.arange(n), size // 2].T
    size = _even_size(cells, cells)
    second = tried(middles, 0.5, size)
    best = second.warps[second.values.argmax(axis=0), np.arange(n)]
    return PERIODIC.compose(best, np.linspace(-0.5, 0.5, size + 1)[None])


def _from_the_middle_again(pinned: Search, template: np.ndarray, q: np.ndarray) -> np.ndarray:
    """On long curves, the coarse grid places the start only to several cells."""
    cells = q.shape[2]
    half = cells // 2
    grid = np.linspace(0, 1, cells + 1)[None]
    warps = pinned.multiscale(template, q)
    middles = (warps[:, half, None] * cells).round().astype(int)
    guides = PERIODIC.compose(warps, grid + half / cells) - warps[:, half, None]
    warps = pinned.near(np.roll(template, -half, axis=1), _rolled(q, middles), guides, RADIUS)
    return PERIODIC.compose(warps + middles / cells, grid - half / cells)


def _rolled(q: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """Each SRVF from the cell that the column `rotations` names."""
    cells = q.shape[2]
    return np.take_along_axis(q, (rotations + np.arange(cells))[:, None] % cells, axis=2)


@_compiled
def _rotated(integrals: np.ndarray, starts: np.ndarray, size: int) -> np.ndarray:
    """`PERIODIC.act` for rotations alone: each SRVF on `size` cells from each of its starts, as
    (starts × n, channels, size). There are so many that NumPy would take longer than the search."""
    n, channels, length = integrals.shape
    out = np.empty((starts.shape[1] * n, channels, size))
    for row in range(len(out)):
        for c in range(channels):
            sums = integrals[row % n, c]
            before = 0.0
            for j in range(size + 1):
                point = starts[row % n, row // n] + j / size
                laps = np.floor(point)
                place = (point - laps) * (length - 1)
                k = min(int(place), length - 2)
                reached = laps * sums[-1] + sums[k] + (place - k) * (sums[k + 1] - sums[k])
                if j:
                    out[row, c, j - 1] = (reached - before) * size
                before = reached
    return out


def _even_size(wanted: int, cells: int) -> int:
    """A number of cells that has a middle."""
    return min(max(wanted, _FEWEST_CELLS), _MOST_CELLS, cells) // 2 * 2


def _allowed(search: Search, cells: int) -> np.ndarray:
    rotations = np.arange(cells)
    return np.minimum(rotations, cells - rotations) <= search.shift * cells + 1e-9


def _best_rigid_rotation(search: Search, template: np.ndarray, q: np.ndarray) -> np.ndarray:
    cells = q.shape[2]
    correlations = irfft((rfft(q) * rfft(template).conj()).sum(axis=1), cells).round(9)
    return np.where(_allowed(search, cells), correlations, -np.inf).argmax(axis=1) / cells
