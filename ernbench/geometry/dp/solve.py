"""The best warps of SRVFs (n, channels, N) to a template, and their distances, under any ends."""

import numpy as np

from ernbench.geometry.dp import matrix, periodic
from ernbench.geometry.dp.search import FEW_MOVES, Search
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
    return of_values(search, template[None], q, search.values(template, q)[None])[0]


def suits_a_matrix(search: Search, columns: int) -> bool:
    """Whether `matrix.values` can do the search, and is faster than a template at a time."""
    is_plain = search.kind == "exact" and not search.ends.may_move
    return is_plain and search.max_step <= FEW_MOVES and columns >= matrix.FEWEST_CURVES


def of_values(
    search: Search, templates: np.ndarray, q: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """The distances of pinned curves, from the (templates, curves) values of their best paths."""
    norms = inner(templates, templates)[:, None] + inner(q, q)
    squared = norms - 2 * values / q.shape[2]
    is_near = squared < _LOST_IN_ROUNDING * norms
    for row in np.flatnonzero(is_near.any(axis=1)):
        squared[row, is_near[row]] = distances(search, templates[row], q[is_near[row]]) ** 2
    return np.sqrt(squared)
