"""The search in its plainest form, in float64. Every faster kernel must agree with this one."""

from dataclasses import replace

import numpy as np

from ernbench.geometry.compiling import compiler
from ernbench.geometry.dp.problem import Problem, moves
from ernbench.geometry.ends import OPEN, PINNED

_compiled = compiler()


def solve(
    problem: Problem, template: np.ndarray, q: np.ndarray, band: np.ndarray | None = None
) -> tuple[np.ndarray, float]:
    """The best warp of one (channels, N) SRVF to the template, and its value.

    `band` narrows the problem's limits: it holds the first and the last column of each row.
    """
    cells, steps = q.shape[1], moves(problem.max_step)
    if problem.ends.wraps_round:
        pinned = replace(problem, ends=PINNED)
        rotated = [solve(pinned, template, np.roll(q, -k, axis=1), band) for k in range(cells)]
        rotation = int(np.argmax([value for _, value in rotated]))
        return rotated[rotation][0] + rotation / cells, rotated[rotation][1]
    band = problem.limits(cells) if band is None else band
    best, leaving = np.full((2, cells + 1, cells + 1), -np.inf)
    best[0, 0] = leaving[-1, -1] = 0.0
    if problem.ends.may_cut:
        best[:, 0], best[0], leaving[:, -1], leaving[-1] = problem.edges(template, q[None])[0]
    columns = np.arange(cells + 1)
    best[(columns < band[:, :1]) | (columns > band[:, 1:])] = -np.inf
    choice = _fill(template, q, steps, problem.move_costs(), band, best)
    totals = best + leaving
    path = [np.unravel_index(totals.argmax(), totals.shape)]
    while min(path[-1]) > 0:
        path.append(tuple(path[-1] - steps[choice[path[-1]]]))
    i, j = np.transpose(path[::-1]) / cells
    return OPEN.carry(i, j, columns / cells)[0], totals.max()


@_compiled
def _fill(
    template: np.ndarray,
    q: np.ndarray,
    steps: np.ndarray,
    costs: np.ndarray,
    band: np.ndarray,
    best: np.ndarray,
) -> np.ndarray:
    """Write the value of the best path to each point into `best`. Returns each one's last move."""
    size = len(band)
    choice = np.zeros((size, size), np.int64)
    for i in range(1, size):
        for j in range(band[i, 0], band[i, 1] + 1):
            for m, (a, b) in enumerate(steps):
                if a <= i and b <= j:
                    gain = _gain(template[:, i - a : i], q[:, j - b : j])
                    total = best[i - a, j - b] + gain - costs[m]
                    if total > best[i, j]:
                        best[i, j], choice[i, j] = total, m
    return choice


@_compiled
def _gain(template: np.ndarray, q: np.ndarray) -> float:
    """Cut a cells of the template and b cells of the curve into a·b pieces, and pair them off."""
    a, b, total = template.shape[1], q.shape[1], 0.0
    for channel in range(len(q)):
        for piece in range(a * b):
            total += template[channel, piece // b] * q[channel, piece // a]
    return total / np.sqrt(a * b)
