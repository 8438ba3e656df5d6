"""The best warps of SRVFs (n, channels, N) to a template, and their distances, under any ends."""

import numpy as np

from ernbench.geometry.dp import periodic
from ernbench.geometry.dp.search import Search
from ernbench.geometry.srvf import inner

_LOST_IN_ROUNDING = 0.003  # a smaller share of the squared norms is taken from the warp instead


def best_warps(
    search: Search, template: np.ndarray, q: np.ndarray, known: np.ndarray | None = None
) -> np.ndarray:
    """By the search's `kind`. Earlier results of it, as `known`, only make it faster."""
    if search.ends.wraps_round:
        solve = periodic.exact if search.kind == "exact" else periodic.fast
        return solve(search, template, q)
    if search.kind == "exact":
        return search.exact(template, q, known)
    return search.multiscale(template, q, known)


def distances(search: Search, template: np.ndarray, q: np.ndarray) -> np.ndarray:
    """`Problem.distance` under the best warps."""
    return search.distance(template, q, best_warps(search, template, q))


def quick_distances(search: Search, template: np.ndarray, q: np.ndarray) -> np.ndarray:
    """`distances` to about four digits, without finding warps where that can be done."""
    if search.kind != "exact" or search.ends.may_move:
        return distances(search, template, q)
    norms = inner(template, template) + inner(q, q)
    squared = norms - 2 * search.values(template, q) / q.shape[2]
    is_near = squared < _LOST_IN_ROUNDING * norms
    if is_near.any():
        squared[is_near] = distances(search, template, q[is_near]) ** 2
    return np.sqrt(squared)
