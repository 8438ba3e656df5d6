"""The Karcher mean of SRVFs: align all curves to a template, average them, and repeat."""

from collections.abc import Callable
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ernbench.geometry.dp.problem import Problem
from ernbench.geometry.ends import OPEN, Ends
from ernbench.geometry.srvf import coarsen, inner, integral
from ernbench.support import chunks, spread, track, warn

if TYPE_CHECKING:  # importing it loads Numba
    from ernbench.geometry.dp.search import Search

_JUDGES = 30  # the curves by which a first template with open ends is chosen
_JUDGING_CELLS = 128  # on which they are matched with it

# (template, rows, those rows' warps from the previous round or None) -> their new warps
Step = Callable[[np.ndarray, slice, np.ndarray | None], np.ndarray]


class Mean(NamedTuple):
    template: np.ndarray
    warps: np.ndarray
    history: list[float]  # the objective after each round

    def centred(self, ends: Ends) -> np.ndarray:
        """The template, moved so that the mean warp to it is the identity."""
        if ends.may_cut:  # each round did so
            return self.template
        return ends.act(integral(self.template[None]), ends.centring(self.warps))[0]


def first_template(search: "Search", q: np.ndarray) -> np.ndarray:
    """The SRVF from which to look for a mean.

    With open ends it should be a whole curve. That lasts long and varies much, so a few such are
    tried, and the one that explains the others best is taken.
    """
    if not search.ends.may_cut:
        return _nearest_to_mean(q)
    n, cells = len(q), min(q.shape[2], _JUDGING_CELLS)
    wholeness = inner(q, q) * np.ravel(search.shares)
    ranked = np.argsort(-wholeness.round(9), kind="stable")
    tried = ranked[np.unique(np.minimum([0, 1, 2, n // 4, n // 2], n - 1))]
    rows = ranked[:: ceil(n / _JUDGES)]
    search, judges = search.of(rows), coarsen(q[rows], cells)
    merits = [
        2 * search.valued(candidate, judges).values.mean() / cells - inner(candidate, candidate)
        for candidate in coarsen(q[tried], cells)
    ]
    return q[tried[np.argmax(np.round(merits, 6))]]


def _nearest_to_mean(q: np.ndarray) -> np.ndarray:
    """The SRVF nearest the plain mean. A constant curve has nothing to align to, so comes last."""
    flat = q.reshape(len(q), -1)
    norms = np.einsum("ij,ij->i", flat, flat)
    gaps = norms - 2 * np.einsum("ij,j->i", flat, flat.mean(axis=0))
    gaps = np.where(norms > 0, gaps, np.inf)
    tied = gaps <= gaps.min() + 1e-6 * norms.mean()
    return q[tied.argmax()]  # the first of them, so that the choice does not depend on rounding


def karcher_mean(
    q: np.ndarray,
    start: np.ndarray,
    step: Step,
    problem: Problem,
    *,
    threads: int,
    max_iter: int = 100,
    tol: float = 1e-3,
    quiet: bool = False,
) -> Mean:
    """Iterate from `start` until the objective falls by less than the share `tol` in a round.

    With open ends, each round also moves the template's ends to where the curves reach.
    """
    n, channels, cells = q.shape
    parts = chunks(n, channels * cells, threads)
    norm = float(np.einsum("ijk,ijk->", q, q)) / (n * cells)
    template, warps = start, np.empty((n, cells + 1))
    history: list[float] = []

    def align(rows: slice) -> tuple[np.ndarray, float]:
        warps[rows] = step(template, rows, warps[rows] if history else None)
        moved = problem.ends.act(integral(q[rows]), warps[rows])
        return moved.sum(axis=0), np.sum(problem.of(rows).cost(warps[rows]))

    rounds = range(max_iter)
    for _ in rounds if quiet else track(rounds, "Finding the template", max_iter):
        sums, costs = zip(*spread(align, parts, threads), strict=True)
        if problem.ends.may_cut:
            value = problem.value(template, q, warps).mean() / cells
            objective = norm + inner(template, template) - 2 * value
            warps[:] = OPEN.centre(warps)
            template = OPEN.mean_srvf(OPEN.act(integral(q), warps), warps)
        else:
            template = sum(sums) / n
            objective = norm - inner(template, template) + 2 * sum(costs) / n
        history.append(max(float(objective), 0.0))
        stalled = len(history) > 1 and history[-2] - history[-1] <= tol * history[-2]
        if stalled or history[-1] <= 1e-12 * norm:
            break
    else:
        if not quiet:
            warn_unconverged(max_iter)
    return Mean(template, warps, history)


def warn_unconverged(max_iter: int) -> None:
    warn(
        f"The template had not converged after {max_iter} iterations. "
        "Look at the history, and raise max_iter.",
        ConvergenceWarning,
    )
