"""The values of many pairs at once, for matrices: each lane of a strip holds another curve.

It solves `problem` with pinned ends, in float32, from the same `terms` as `kernel`. It finds no
paths and skips no cells, and in return it never has to move a number from one lane to another.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ernbench.geometry import strips
from ernbench.geometry.compiling import compiler
from ernbench.geometry.dp.problem import Problem
from ernbench.geometry.dp.terms import terms_of
from ernbench.geometry.strips import STRIP, greatest, load, store

FEWEST_CURVES = STRIP // 2  # with which it is faster than `kernel`, for few moves


def values(
    problem: Problem, templates: np.ndarray, q: np.ndarray, above: int | None = None
) -> np.ndarray:
    """`Search.values` of each template (a row) with each curve (a column).

    Where only the part `above` a diagonal is wanted, as in `np.triu`, the rest is -inf.
    """
    (n, channels, cells), size = q.shape, problem.max_step
    terms, width = terms_of(size), channels * size
    windows = sliding_window_view(np.pad(templates, [(0, 0), (0, 0), (size, 0)]), size, axis=2)
    coefs = (windows.astype(np.float32) @ terms.weights).transpose(0, 2, 3, 1)
    coefs = np.ascontiguousarray(coefs).reshape(len(templates), cells + 1, -1)
    # Where each term's partial sum lies, from the column in which its move ends
    back = (size - np.repeat(terms.b, np.diff(terms.start))) * width + terms.partial
    places = STRIP * (back[:, None] + size * np.arange(channels)).ravel()
    moves = terms.a, terms.b, channels * terms.start, places
    # A move also pays the energy of its stretch of the template, which every path pays in all. That
    # keeps the totals of like curves near 0, where float32 is precise.
    energy = np.cumulative_sum(np.square(templates).sum(axis=1), axis=1, include_initial=True)
    earlier = (np.arange(cells + 1)[:, None] - terms.a).clip(0)
    costs = (energy[..., None] - energy[:, earlier] + problem.move_costs()).astype(np.float32, "C")

    found = np.full((len(templates), -(-n // STRIP), STRIP), -np.inf, np.float32)
    ring, sources = _aligned(size + 1, size + cells + 1, STRIP), np.empty(len(terms.a), int)
    sums = _aligned(size + cells + 1, channels, size, STRIP)
    for strip, first in enumerate(range(0, n, STRIP)):
        some = q[first : first + STRIP]
        padded = np.pad(some, [(0, STRIP - len(some)), (0, 0), (size, size)]).T.copy()
        for v in range(size):
            sums[:, :, v] = padded[v : v + len(sums)] + (sums[:, :, v - 1] if v else 0)
        wanted = coefs if above is None else coefs[: max(first + STRIP - above, 0)]
        _sweep(moves, problem.limits(cells), wanted, costs, sums, ring, sources, found, strip)
    flat = found.reshape(len(templates), -1)[:, :n] + energy[:, -1:]
    return flat if above is None else np.where(np.tri(len(flat), n, above - 1, bool), -np.inf, flat)


def _aligned(*shape: int) -> np.ndarray:
    raw = np.empty(np.prod(shape) + 16, np.float32)
    return raw[-raw.ctypes.data % 64 // 4 :][: len(raw) - 16].reshape(shape)


@compiler([Path(strips.__file__)])
def _sweep(
    moves: Any,
    limits: np.ndarray,
    coefs: np.ndarray,
    costs: np.ndarray,
    sums: np.ndarray,
    ring: np.ndarray,
    sources: np.ndarray,
    found: np.ndarray,
    strip: int,
) -> None:
    """`ring` holds the latest rows. Like `sums`, it has `max_step` columns before column 0."""
    (a, b, start, places), (slots, columns, _) = moves, ring.shape
    size, cells, a_column = slots - 1, len(limits) - 1, sums[0].size
    nothing = load(found, strip * STRIP)  # which is still -inf
    for template in range(len(coefs)):
        for place in range(slots * columns):
            store(ring, place * STRIP, nothing)
        for lane in range(STRIP):
            ring[0, size, lane] = 0
        for i in range(1, cells + 1):
            row = (i % slots * columns + size) * STRIP
            own, cost = coefs[template, i], costs[template, i]
            for j in range(limits[max(i - slots, 0), 0], limits[i, 0]):
                store(ring, row + j * STRIP, nothing)
            for m in range(len(a)):
                sources[m] = ((i - a[m]) % slots * columns + size - b[m]) * STRIP
            for j in range(limits[i, 0], limits[i, 1] + 1):
                best, k = nothing, np.uint64(0)
                for m in range(np.uint64(len(a))):
                    total = load(ring, sources[m] + j * STRIP) - cost[m]
                    while k < np.uint64(start[m + np.uint64(1)]):
                        total = total + own[k] * load(sums, places[k] + j * a_column)
                        k += np.uint64(1)
                    best = greatest(best, total)
                store(ring, row + j * STRIP, best)
        corner = load(ring, (cells % slots * columns + size + cells) * STRIP)
        store(found, (template * found.shape[1] + strip) * STRIP, corner)
