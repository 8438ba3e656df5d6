"""The search in its plainest form, in float64. Every faster kernel must agree with this one."""

import numpy as np

from ernbench.geometry.compiling import compiler
from ernbench.geometry.dp.problem import Problem, moves

_compiled = compiler()


def solve(
    problem: Problem, template: np.ndarray, q: np.ndarray, band: np.ndarray | None = None
) -> tuple[np.ndarray, float]:
    """The best warp of one (channels, N) SRVF to the template, and its value.

    `band` narrows the problem's limits: it holds the first and the last column of each row.
    """
    cells, steps = q.shape[1], moves(problem.max_step)
    band = problem.limits(cells) if band is None else band
    best, choice = _fill(template, q, steps, problem.move_costs(), band)
    path = [(cells, cells)]
    while path[-1] != (0, 0):
        path.append(tuple(path[-1] - steps[choice[path[-1]]]))
    rows, columns = np.transpose(path[::-1])
    return np.interp(np.arange(cells + 1), rows, columns) / cells, best[cells, cells]


@_compiled
def _fill(
    template: np.ndarray, q: np.ndarray, steps: np.ndarray, costs: np.ndarray, band: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The value of the best path to each point of the lattice, and that path's last move."""
    size = len(band)
    best, choice = np.full((size, size), -np.inf), np.zeros((size, size), np.int64)
    best[0, 0] = 0.0
    for i in range(1, size):
        for j in range(band[i, 0], band[i, 1] + 1):
            for m, (a, b) in enumerate(steps):
                if a <= i and b <= j:
                    gain = _gain(template[:, i - a : i], q[:, j - b : j])
                    total = best[i - a, j - b] + gain - costs[m]
                    if total > best[i, j]:
                        best[i, j], choice[i, j] = total, m
    return best, choice


@_compiled
def _gain(template: np.ndarray, q: np.ndarray) -> float:
    """Cut a cells of the template and b cells of the curve into a·b pieces, and pair them off."""
    a, b, total = template.shape[1], q.shape[1], 0.0
    for channel in range(len(q)):
        for piece in range(a * b):
            total += template[channel, piece // b] * q[channel, piece // a]
    return total / np.sqrt(a * b)
