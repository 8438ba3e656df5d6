"""What warps are likely: a Gaussian prior on their displacement δ = γ − t at evenly spaced knots.

Its precision is `stretch`·Σ(Δδ)² + `bend`·Σ(Δ²δ)², with δ = 0 at both ends. That matrix has five
diagonals, so the cost is linear in the number of knots.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ernbench.geometry.compiling import compiler

_FREEDOM = 3.0  # each curve has a scale of its own, as under Student's t, so a few may move far
_UPDATES = 2
_FIRST_BEND = 0.05  # of the span: before anything is learnt, warps are smooth below this length

_compiled = compiler()


class Posterior(NamedTuple):
    shifts: np.ndarray  # (n, knots): the most likely displacement at each inner knot
    variances: np.ndarray  # (n, knots)
    complexity: float  # what a curve's warp takes from the log-evidence, on average


@dataclass(frozen=True)
class Prior:
    stretch: float
    bend: float

    @classmethod
    def of_size(cls, mean_square: float, pieces: int) -> "Prior":
        """A first guess, for warps whose displacement has this mean square."""
        stretch = pieces / max(12 * mean_square, 1e-9)
        return cls(stretch, stretch * (_FIRST_BEND * pieces) ** 2)

    def posterior(
        self,
        information: np.ndarray,
        pull: np.ndarray,
        learn: bool = False,
        resisted: np.ndarray | float = 0.0,
    ) -> tuple[Posterior, "Prior"]:
        """Combine the prior with the log-likelihood pull·δ − information·δ²/2 of each curve.

        To learn is to move both weights toward the largest marginal likelihood, by the update of
        Fellner and Schall: each becomes its degrees of freedom over its sum of squares. `resisted`
        is a further weight on each curve's stretching, which the user asked for.
        """
        n, knots = information.shape
        sines = 4 * np.sin(np.pi * np.arange(1, knots + 1) / (2 * knots + 2)) ** 2
        weights, scales = np.array([self.stretch, self.bend]), np.ones((n, 1))
        for update in range(_UPDATES + 1):
            own = scales * weights
            own[:, 0] += resisted
            shifts, variances, squares, traces, log_pivots = _solve(information, pull, own)
            spectra = weights[:, None] * [sines, sines**2]
            if update == _UPDATES:
                break
            freedom = (spectra / spectra.sum(axis=0)).sum(axis=1) - traces * weights * scales
            freedom, energy = np.maximum(freedom, 1e-9), squares * weights
            scales = ((_FREEDOM + freedom.sum(axis=1)) / (_FREEDOM + energy.sum(axis=1)))[:, None]
            if learn:
                change = (
                    freedom.mean(axis=0) * max(n - 1, 1) / ((scales * energy).sum(axis=0) + 1e-12)
                )
                weights = weights * change.clip(0.1, 10)
        narrowing = log_pivots - np.log(scales * spectra.sum(axis=0)).sum()
        complexity = ((scales * squares * weights).sum() + narrowing) / (2 * n)
        return Posterior(shifts, variances, float(complexity)), Prior(*weights.tolist())


@_compiled
def _solve(
    information: np.ndarray, pull: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float]:
    """For each curve: the posterior's mean and variances, the mean's two sums of squares, and what
    the posterior's spread adds to each of those. Last, the sum of the precisions' log-determinants.

    The precision is factored as L·D·Lᵀ, and Takahashi's recursion gives the band of its inverse.
    The work arrays end in two zeros, which also serve as the entries at −1 and −2.
    """
    n, knots = information.shape
    shifts, variances = np.empty((n, knots)), np.empty((n, knots))
    squares, traces = np.zeros((n, 2)), np.zeros((n, 2))
    work, log_pivots = np.zeros((6, knots + 2)), 0.0
    pivot, below, two_below, x, own, with_next = (
        work[0],
        work[1],
        work[2],
        work[3],
        work[4],
        work[5],
    )
    for i in range(n):
        stretch, bend = weights[i, 0], weights[i, 1]
        for k in range(knots):
            bends = 6 - (k == 0) - (k == knots - 1)
            pivot[k] = information[i, k] + 2 * stretch + bends * bend
            pivot[k] -= below[k - 1] ** 2 * pivot[k - 1] + two_below[k - 2] ** 2 * pivot[k - 2]
            beside = -stretch - 4 * bend - two_below[k - 1] * below[k - 1] * pivot[k - 1]
            below[k] = beside / pivot[k] if k < knots - 1 else 0.0
            two_below[k] = bend / pivot[k] if k < knots - 2 else 0.0
            x[k] = pull[i, k] - below[k - 1] * x[k - 1] - two_below[k - 2] * x[k - 2]
        for k in range(knots - 1, -1, -1):
            x[k] = x[k] / pivot[k] - below[k] * x[k + 1] - two_below[k] * x[k + 2]
            with_next[k] = -below[k] * own[k + 1] - two_below[k] * with_next[k + 1]
            with_second = -below[k] * with_next[k + 1] - two_below[k] * own[k + 2]
            own[k] = 1 / pivot[k] - below[k] * with_next[k] - two_below[k] * with_second
            bends = 6 - (k == 0) - (k == knots - 1)
            traces[i, 0] += 2 * own[k] - 2 * with_next[k]
            traces[i, 1] += bends * own[k] - 8 * with_next[k] + 2 * with_second
        for k in range(knots):
            log_pivots += np.log(pivot[k])
            shifts[i, k], variances[i, k] = x[k], own[k]
            squares[i, 0] += (x[k + 1] - x[k]) ** 2 + (k == 0) * x[0] ** 2
            squares[i, 1] += (x[k + 1] - 2 * x[k] + x[k - 1]) ** 2
    return shifts, variances, squares, traces, log_pivots
