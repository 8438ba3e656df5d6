"""What warps are likely: a Gaussian prior on their displacement δ = γ − t at evenly spaced knots.

Its precision is `stretch`·Σ(Δδ)² + `bend`·Σ(Δ²δ)², with δ = 0 at both ends. That matrix has five
diagonals, so the cost is linear in the number of knots.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ernbench.geometry.compiling import compiler
from ernbench.methods.elastic.knots import count_pieces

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
    def of_size(cls, mean_square: float, length: int) -> "Prior":
        """A first guess, for warps whose displacement has this mean square."""
        pieces = count_pieces(length - 1)
        stretch = pieces / max(12 * mean_square, 1e-9)
        return cls(stretch, stretch * (_FIRST_BEND * pieces) ** 2)

    def learn(self, information: np.ndarray, pull: np.ndarray) -> tuple[Posterior, "Prior"]:
        """Combine the prior with each curve's log-likelihood, pull·δ − information·δ²/2.

        Both weights also move toward the largest marginal likelihood, by the update of Fellner and
        Schall: each becomes its degrees of freedom over its sum of squares.
        """
        weights = np.array([self.stretch, self.bend])
        posterior = Posterior(*_posterior(information, pull, weights, 0.0, True))
        return posterior, Prior(*weights.tolist())

    def solve(self, information: np.ndarray, pulls: np.ndarray) -> np.ndarray:
        """The most likely δ under each of several (n, pulls, knots) pulls, at the usual scale."""
        repeated = np.repeat(information, pulls.shape[1], axis=0)
        weights = np.tile([self.stretch, self.bend], (len(repeated), 1))
        flat = np.ascontiguousarray(pulls).reshape(repeated.shape)
        return _solve(repeated, flat, weights)[0].reshape(pulls.shape)

    def most_likely(
        self, information: np.ndarray, pull: np.ndarray, resistance: float
    ) -> np.ndarray:
        """`resistance`, times a curve's mean information, is a further weight on its stretching."""
        weights = np.array([self.stretch, self.bend])
        return _posterior(information, pull, weights, float(resistance), False)[0]


@_compiled
def _posterior(
    information: np.ndarray, pull: np.ndarray, weights: np.ndarray, resistance: float, learn: bool
) -> tuple[np.ndarray, np.ndarray, float]:
    """To learn is to update `weights` in place."""
    n, knots = information.shape
    sines, scales, own = np.empty(knots), np.zeros(n) + 1, np.empty((n, 2))
    for k in range(knots):  # the eigenvalues of Σ(Δδ)²; those of Σ(Δ²δ)² are their squares
        sines[k] = 4 * np.sin(np.pi * (k + 1) / (2 * knots + 2)) ** 2
    for update in range(_UPDATES + 1):
        for i in range(n):
            own[i, 0] = scales[i] * weights[0] + resistance * information[i].sum() / knots
            own[i, 1] = scales[i] * weights[1]
        shifts, variances, squares, traces, log_pivots = _solve(information, pull, own)
        if update == _UPDATES:
            break
        of_stretch = 0.0  # the prior's degrees of freedom that belong to the first weight
        for k in range(knots):
            of_stretch += weights[0] / (weights[0] + weights[1] * sines[k])
        freedom, energy = np.zeros(2), np.zeros(2) + 1e-12
        for i in range(n):
            first = max(of_stretch - traces[i, 0] * weights[0] * scales[i], 1e-9)
            second = max(knots - of_stretch - traces[i, 1] * weights[1] * scales[i], 1e-9)
            cost = squares[i, 0] * weights[0], squares[i, 1] * weights[1]
            scales[i] = (_FREEDOM + first + second) / (_FREEDOM + cost[0] + cost[1])
            for part, used in enumerate((first, second)):
                freedom[part] += used * max(n - 1, 1) / n
                energy[part] += scales[i] * cost[part]
        for part in range(2 if learn else 0):
            weights[part] *= min(max(freedom[part] / energy[part], 0.1), 10.0)
    total = log_pivots
    for i in range(n):
        total += squares[i, 0] * own[i, 0] + squares[i, 1] * own[i, 1] - knots * np.log(scales[i])
    for k in range(knots):
        total -= n * np.log(sines[k] * (weights[0] + weights[1] * sines[k]))
    return shifts, variances, total / (2 * n)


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
