"""What warps are likely, and their posterior given a quadratic log-likelihood.

A warp at evenly spaced knots is a straight line from a to b, plus a displacement δ that is 0 at
both ends. δ has a Gaussian prior with precision stretch·Σ(Δδ)² + bend·Σ(Δ²δ)². That matrix has
five diagonals, so the cost is linear in the number of knots.

Three rules may hold for the line: the curve starts where its clock says, it stops with the
template, and it runs at the template's speed. Pinned ends make all three hold, and periodic ends
the last. Otherwise each has a heavy-tailed prior, which makes it hold where the curve nearly
keeps it.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ernbench.geometry.ends import Ends
from ernbench.methods.elastic.filters import FREEDOM, compiled, inner

_FIRMNESS = 4.0  # a rule is broken only where the curve misses it by several standard errors
_NEARLY = 0.001  # of the window: how well a rule holds, where it does
_FIRST_BEND = 0.1  # of the window: before anything is learnt, warps are smooth below this length


class Posterior(NamedTuple):
    warps: np.ndarray  # (n, knots): the most likely ones
    variances: np.ndarray  # (n, knots)
    scales: np.ndarray  # (n,): the precision of each curve's prior, over the usual one
    slack: np.ndarray  # (n, 3): the variance of each rule's prior
    complexity: np.ndarray  # (n,): what the freedom to warp takes from the log-evidence
    energy: np.ndarray  # (2,): the curves' stretching and bending, each times its weight
    freedom: np.ndarray  # (2,): the degrees of freedom that those take


@dataclass(frozen=True)
class Prior:
    weights: np.ndarray  # stretch and bend

    @classmethod
    def of_size(cls, mean_square: float, knots: int) -> "Prior":
        """A first guess, for warps whose displacement has this mean square."""
        stretch = knots / max(12 * mean_square, 1e-9)
        return cls(stretch * np.array([1, (_FIRST_BEND * knots) ** 2]))

    def updated(self, posterior: Posterior) -> "Prior":
        """A step toward the largest marginal likelihood, by the update of Fellner and Schall: a
        weight is multiplied by its degrees of freedom over its energy."""
        factors = (posterior.freedom + 1e-9) / (posterior.energy + 1e-9)
        return Prior(self.weights * factors.clip(0.1, 10))

    def posterior(
        self,
        information: np.ndarray,
        pull: np.ndarray,
        before: Posterior,
        wanted: np.ndarray,
        ends: Ends,
        resistance: float,
    ) -> Posterior:
        """Under the log-likelihood pull·γ − information·γ²/2, at the knots of each warp γ.

        `wanted` is (n, 3): a, b and b − a, as the rules would have them.
        `resistance`, times a curve's mean information, is a further weight on its stretching.
        """
        scales = before.scales / (before.warps[:, -1] - before.warps[:, 0]) ** 2
        added = resistance * information.mean(axis=1)
        n, knots = information.shape
        (warps, variances), (energy, freedom) = np.empty((2, n, knots)), np.zeros((2, n, 2))
        rules, complexity = np.empty((n, 3)), np.empty(n)
        found = warps, variances, rules, complexity, energy, freedom
        prior = self.weights, scales, added, before.slack, wanted
        _posteriors(information, pull, prior, np.zeros((10, knots + 2)), found)
        slack = _are_soft(ends) * (rules / _FIRMNESS + _NEARLY**2)
        scales = (FREEDOM + freedom.sum(axis=1)) / (FREEDOM + energy.sum(axis=1) / before.scales)
        energy = scales / before.scales @ energy
        return Posterior(warps, variances, scales, slack, complexity, energy, freedom.sum(axis=0))


def starting_at(warps: np.ndarray, wanted: np.ndarray, ends: Ends) -> Posterior:
    """What stands for the posterior before the first step."""
    n, knots = warps.shape
    errors = np.c_[warps[:, 0], warps[:, -1], warps[:, -1] - warps[:, 0]] - wanted
    slack, nothing = _are_soft(ends) * (errors**2 + _NEARLY**2), np.zeros(2)
    return Posterior(warps, np.zeros((n, knots)), np.ones(n), slack, np.zeros(n), nothing, nothing)


def _are_soft(ends: Ends) -> np.ndarray:
    return np.array([ends.may_move, ends.may_move, ends.may_cut])


@compiled
def _posteriors(
    information: np.ndarray, pull: np.ndarray, prior: Any, work: np.ndarray, found: Any
) -> None:
    """δ is solved for under the pull and under a change of each end, which leaves two equations
    for the ends (a Schur complement)."""
    n, knots = information.shape
    weights, scales, added, slack, wanted = prior
    warps, variances, rules, complexity, energy, freedom = found
    sides, inverse, factors, along = work[:3], work[3:6], work[6:9], work[9, :knots]
    log_prior = _solve(weights[0], weights[1], along, sides, inverse, factors)  # all zeros so far
    usual = _traces(inverse)
    for k in range(knots):
        along[k] = k / (knots - 1)
    for i in range(n):
        own = scales[i] * weights[0] + added[i], scales[i] * weights[1]
        for k in range(knots):
            sides[0, k], sides[1, k] = (
                information[i, k] * (1 - along[k]),
                information[i, k] * along[k],
            )
            sides[2, k] = pull[i, k]
        log_posterior = _solve(own[0], own[1], information[i], sides, inverse, factors)
        for part, trace in enumerate(_traces(inverse)):
            freedom[i, part] = max(weights[part] * usual[part] - own[part] * trace, 0.0)
        w0, w1, w2 = 1 / (slack[i, 0] + 1e-16), 1 / (slack[i, 1] + 1e-16), 1 / (slack[i, 2] + 1e-16)
        aa = ab = bb = toward_a = toward_b = 0.0
        for k in range(knots):  # what is left of a change at each end, once δ has made up for it
            left_a, left_b = 1 - along[k] - sides[0, k], along[k] - sides[1, k]
            aa += information[i, k] * (1 - along[k]) * left_a
            ab += information[i, k] * (1 - along[k]) * left_b
            bb += information[i, k] * along[k] * left_b
            toward_a += pull[i, k] * left_a
            toward_b += pull[i, k] * left_b
        # In terms of a and of the slope v = b − a, which stay apart where one rule is exact
        pa, pav, pv = aa + 2 * ab + bb + w0 + w1, ab + bb + w1, bb + w1 + w2
        ta = toward_a + toward_b + w0 * wanted[i, 0] + w1 * wanted[i, 1]
        tv = toward_b + w1 * wanted[i, 1] + w2 * wanted[i, 2]
        determinant = pa * pv - pav * pav
        ca, cav, cv = pv / determinant, -pav / determinant, pa / determinant
        a, v = ca * ta + cav * tv, cav * ta + cv * tv
        errors = a - wanted[i, 0], a + v - wanted[i, 1], v - wanted[i, 2]
        for rule, variance in enumerate((ca, ca + 2 * cav + cv, cv)):
            rules[i, rule] = errors[rule] ** 2 + variance
        delta = sides[2]
        for k in range(knots):
            delta[k] -= a * sides[0, k] + (a + v) * sides[1, k]
            by_a, by_v = 1 - sides[0, k] - sides[1, k], along[k] - sides[1, k]
            warps[i, k] = a + v * along[k] + delta[k]
            variances[i, k] = inverse[0, k] + by_a * (ca * by_a + 2 * cav * by_v) + cv * by_v**2
        stretching, bending, later, latest = delta[1] ** 2, 0.0, delta[1:], delta[2:knots]
        for k in range(len(latest)):
            stretching += (latest[k] - later[k]) ** 2
            bending += (latest[k] - 2 * later[k] + delta[k]) ** 2
        energy[i, 0], energy[i, 1] = own[0] * stretching, own[1] * bending
        complexity[i] = (
            log_posterior
            - log_prior
            - (knots - 2) * np.log(scales[i])
            + energy[i, 0]
            + energy[i, 1]
            + np.log(determinant / (w0 * w1 + w0 * w2 + w1 * w2))
            + w0 * errors[0] ** 2
            + w1 * errors[1] ** 2
            + w2 * errors[2] ** 2
        ) / 2


@inner
def _solve(
    stretch: float,
    bend: float,
    information: np.ndarray,
    sides: np.ndarray,
    inverse: np.ndarray,
    factors: np.ndarray,
) -> float:
    """Solve for the three rows of `sides` in place, and return the precision's log-determinant.

    The precision is factored as L·D·Lᵀ, and Takahashi's recursion gives the three diagonals of its
    `inverse`. All these are 0 at both end knots, and past them.
    """
    last, one, two = len(information) - 1, np.uint64(1), np.uint64(2)
    reciprocal, below, two_below = factors[0], factors[1], factors[2]
    for x in range(3):
        sides[x, 0] = sides[x, last] = 0.0
    log_determinant, product = 0.0, 1.0
    beside = near = far = farther = 0.0  # of L, in the one or two columns before
    for j in range(1, last):
        k = np.uint64(j)
        pivot = information[k] + 2 * stretch + (4 + (j > 1) + (j < last - 1)) * bend
        pivot -= near * beside + farther * bend
        for x in range(3):
            sides[x, k] -= near * sides[x, k - one] + farther * sides[x, np.uint64(max(j - 2, 0))]
        beside, share = -stretch - 4 * bend - far * beside, 1 / pivot
        near = beside * share if j < last - 1 else 0.0
        far, farther = bend * share if j < last - 2 else 0.0, far
        reciprocal[k], below[k], two_below[k] = share, near, far
        product *= pivot
        if not 1e-100 < product < 1e100:
            log_determinant, product = log_determinant + np.log(product), 1.0
    for j in range(last - 1, 0, -1):
        k = np.uint64(j)
        near, far = below[k], two_below[k]
        for x in range(3):
            sides[x, k] = (
                sides[x, k] * reciprocal[k] - far * sides[x, k + two] - near * sides[x, k + one]
            )
        inverse[1, k] = -near * inverse[0, k + one] - far * inverse[1, k + one]
        inverse[2, k] = -near * inverse[1, k + one] - far * inverse[0, k + two]
        inverse[0, k] = reciprocal[k] - near * inverse[1, k] - far * inverse[2, k]
    return log_determinant + np.log(product)


@inner
def _traces(inverse: np.ndarray) -> tuple[float, float]:
    """The expected Σ(Δδ)² and Σ(Δ²δ)² of a δ that has this covariance."""
    own = beside = apart = 0.0
    for k in range(inverse.shape[1]):
        own, beside, apart = own + inverse[0, k], beside + inverse[1, k], apart + inverse[2, k]
    return 2 * (own - beside), 6 * own - inverse[0, 1] - inverse[0, -4] - 8 * beside + 2 * apart
