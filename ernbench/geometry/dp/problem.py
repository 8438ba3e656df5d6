"""The problem that the reference kernel and the vector kernel both solve.

The template and the curve are SRVFs of N cells. A path runs through the lattice from (0, 0) to
(N, N), where row i counts the template's cells and column j the curve's. A move (a, b) matches the
template's next a cells with the curve's next b. It gains N times the inner product of the two
stretches under that straight warp, and pays `move_cost`. The path with the largest total is wanted.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from math import gcd

import numpy as np

from ernbench.geometry.srvf import act, distance, inner, integral


@cache
def moves(max_step: int) -> np.ndarray:
    """The coprime (a, b) with 1 <= a, b <= `max_step`, shortest first, as a (moves, 2) array."""
    steps = range(1, max_step + 1)
    return np.array(sorted(((a, b) for a in steps for b in steps if gcd(a, b) == 1), key=sum))


@dataclass(frozen=True)
class Problem:
    """Minimise ‖template − q⋆γ‖² + 2·penalty·∫(1 − √γ′)² over the paths of the lattice.

    Warping keeps the norm of q, so this is the same as maximising `value`.

    Attributes:
        max_step: the steepest slope of a warp.
        penalty: the resistance to warping.
        shift: how far a path may stray from the diagonal, as a fraction of the span.
    """

    max_step: int = 10
    penalty: float = 0.0
    shift: float = 1.0

    def move_cost(self, a: np.ndarray | int, b: np.ndarray) -> np.ndarray:
        """What it costs to match a cells of the template with b cells of the curve.

        Both kernels and `cost` take the price from here. A new formula must be 0 where a = b,
        never negative, and twice as large for a move that is twice as long.
        """
        return self.penalty * (np.sqrt(a) - np.sqrt(b)) ** 2

    def move_costs(self) -> np.ndarray:
        """The cost of each of `moves`."""
        return self.move_cost(*moves(self.max_step).T)

    def limits(self, cells: int) -> np.ndarray:
        """The first and the last column that a path may visit in each row. Do not write to it."""
        return _limits(cells, self.max_step, int(min(self.shift, 1.0) * cells + 1e-9))

    def cost(self, warps: np.ndarray) -> np.ndarray | float:
        """The costs of the moves along each of the (n, N + 1) warps, over N."""
        if not self.penalty:
            return 0.0
        slopes = np.maximum(np.diff(warps), 0.0) * (warps.shape[1] - 1)
        return self.move_cost(1, slopes).mean(axis=1)

    def value(self, template: np.ndarray, q: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """The gains less the costs of any warps, whether or not they follow the lattice."""
        return (inner(act(integral(q), warps), template) - self.cost(warps)) * q.shape[-1]

    def distance(self, template: np.ndarray, q: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """The root of the objective, in float64."""
        return np.sqrt(distance(template, q, warps) ** 2 + 2 * self.cost(warps))


@lru_cache(maxsize=8)
def _limits(cells: int, max_step: int, shift: int) -> np.ndarray:
    """A column must be in reach of both corners, and within `shift` cells of the diagonal."""
    row = np.arange(cells + 1)
    left = cells - row
    first = np.maximum.reduce([-(-row // max_step), cells - max_step * left, row - shift])
    last = np.minimum.reduce([max_step * row, cells + -left // max_step, row + shift])
    return np.column_stack([first, last])
