"""Periodic ends: where each curve's period should start, and the pinned search from there."""

from dataclasses import replace

import numpy as np
from scipy.fft import irfft, rfft

from ernbench.geometry.compiling import compiler
from ernbench.geometry.dp.search import Found, Search
from ernbench.geometry.ends import PERIODIC, PINNED
from ernbench.geometry.srvf import integral
from ernbench.geometry.warps import resample

_ALL_UP_TO = 16  # cells up to which every turn is tried anyway
_CELLS_A_TURN, _TURNS, _TURNS_A_FINALIST = 10, (4, 16), 5
_FEWEST_CELLS, _MOST_CELLS = 32, 200  # on which the turns are compared
_REACH = 0.3  # of the period: how far a path may stray from a turn while they are compared
_GUIDED_FROM, _RADIUS = 200, 12  # cells
_FEW_MOVES = 5  # with this `max_step`, a search with fewer moves is not worth compiling

_compiled = compiler()


def exact(search: Search, template: np.ndarray, q: np.ndarray) -> np.ndarray:
    """The optimal warps, by a search from each of the N turns."""
    pinned, cells = replace(search, ends=PINNED), q.shape[2]
    turns = np.flatnonzero(_allowed(search, cells))
    warps, values = np.empty((len(q), cells + 1)), np.full(len(q), -np.inf)
    for turn in turns:
        found = pinned.valued(template, np.roll(q, -turn, axis=2))
        better = found.values > values + 1e-6 * np.abs(found.values)
        warps[better], values[better] = found.warps[better] + turn / cells, found.values[better]
    return warps


def fast(search: Search, template: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Nearly optimal warps, at the cost of a few pinned searches.

    A path that is pinned at a slightly wrong turn has found its way by the middle. So a few turns
    are compared coarsely; the best are searched again from their middles, which shows where the
    period should start; and the last search is pinned there.
    """
    (n, _, cells), pinned = q.shape, replace(search, ends=PINNED)
    if cells <= _ALL_UP_TO:
        return exact(search, template, q)
    rough = pinned if search.max_step <= _FEW_MOVES else pinned.rough()
    rough = replace(rough, shift=min(search.shift, _REACH))
    integrals, whole, every = integral(q), integral(template[None]), np.arange(n)

    def tried(starts: np.ndarray, seam: float, size: int) -> Found:
        """Search from `seam` in the template and from each of a curve's `starts`."""
        own = _turned(whole, np.full((1, 1), seam), size)[0]
        warps, values, blocks = rough.valued(own, _turned(integrals, starts, size))
        warps = starts.T[..., None] + warps.reshape(-1, n, size + 1)
        return Found(warps, values.reshape(-1, n).round(4), blocks)

    count = int(np.clip(cells // _CELLS_A_TURN, *_TURNS))
    starts = _best_rigid_turn(search, template, q)[:, None] + np.arange(count) / count
    starts = PERIODIC.gaps(starts, np.zeros(1)).clip(-search.shift, search.shift)
    size = _even(cells // 3, cells)
    first = tried(starts, 0.0, size)
    ranked = np.argsort(-first.values, axis=0, kind="stable")[: max(count // _TURNS_A_FINALIST, 1)]
    middles = first.warps[ranked, every, size // 2].T
    size = _even(cells, cells)
    second = tried(middles, 0.5, size)
    best = second.warps[second.values.argmax(axis=0), every]
    guides = PERIODIC.compose(best, np.linspace(-0.5, 0.5, size + 1)[None])
    turns = (guides[:, :1] * cells).round().astype(int)
    turned = np.take_along_axis(q, (turns + np.arange(cells))[:, None] % cells, axis=2)
    if cells < _GUIDED_FROM:
        return pinned.exact(template, turned) + turns / cells
    if cells > 2 * size:
        return _from_the_middle_again(pinned, template, turned) + turns / cells
    guides = resample(guides - guides[:, :1], cells + 1)
    return pinned.near(template, turned, guides, _RADIUS) + turns / cells


@_compiled
def _turned(integrals: np.ndarray, starts: np.ndarray, size: int) -> np.ndarray:
    """`PERIODIC.act` for turns alone: each SRVF on `size` cells from each of its starts, as
    (starts × n, channels, size). There are so many that NumPy would take longer than the search."""
    n, channels, length = integrals.shape
    out = np.empty((starts.shape[1] * n, channels, size))
    for row in range(len(out)):
        for c in range(channels):
            own, before = integrals[row % n, c], 0.0
            for j in range(size + 1):
                point = starts[row % n, row // n] + j / size
                laps = np.floor(point)
                place = (point - laps) * (length - 1)
                k = min(int(place), length - 2)
                reached = laps * own[-1] + own[k] + (place - k) * (own[k + 1] - own[k])
                if j:
                    out[row, c, j - 1] = (reached - before) * size
                before = reached
    return out


def _from_the_middle_again(pinned: Search, template: np.ndarray, q: np.ndarray) -> np.ndarray:
    """On long curves, the coarse grid places the start only to several cells."""
    cells, half = q.shape[2], q.shape[2] // 2
    warps, grid = pinned.multiscale(template, q), np.linspace(0, 1, cells + 1)[None]
    middles = (warps[:, half, None] * cells).round().astype(int)
    guides = PERIODIC.compose(warps, grid + half / cells) - warps[:, half, None]
    turned = np.take_along_axis(q, (middles + np.arange(cells))[:, None] % cells, axis=2)
    warps = pinned.near(np.roll(template, -half, axis=1), turned, guides, _RADIUS)
    return PERIODIC.compose(warps + middles / cells, grid - half / cells)


def _even(wanted: int, cells: int) -> int:
    return min(max(wanted, _FEWEST_CELLS), _MOST_CELLS, cells) // 2 * 2


def _allowed(search: Search, cells: int) -> np.ndarray:
    turns = np.arange(cells)
    return np.minimum(turns, cells - turns) <= search.shift * cells + 1e-9


def _best_rigid_turn(search: Search, template: np.ndarray, q: np.ndarray) -> np.ndarray:
    cells = q.shape[2]
    products = irfft((rfft(q) * rfft(template).conj()).sum(axis=1), cells).round(9)
    return np.where(_allowed(search, cells), products, -np.inf).argmax(axis=1) / cells
