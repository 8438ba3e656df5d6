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
from typing import NamedTuple

import numpy as np

from ernbench.geometry.ends import Ends
from ernbench.methods.elastic.filters import FREEDOM, compiled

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
        warps, variances, rules, complexity, energy, freedom = _posteriors(
            information, pull, self.weights, scales, added, before.slack, wanted
        )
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
    information: np.ndarray,
    pull: np.ndarray,
    weights: np.ndarray,
    scales: np.ndarray,
    added: np.ndarray,
    slack: np.ndarray,
    wanted: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """δ is solved for under the pull and under a change of each end, which leaves two equations
    for the ends (a Schur complement)."""
    n, knots = information.shape
    warps, variances, rules = np.empty((n, knots)), np.empty((n, knots)), np.empty((n, 3))
    energy, freedom, complexity = np.zeros((n, 2)), np.zeros((n, 2)), np.zeros(n)
    along = np.arange(knots) / (knots - 1)
    sides, inverse = np.zeros((3, knots + 2)), np.zeros((3, knots + 2))
    log_prior = _solve(weights[0], weights[1], np.zeros(knots), sides, inverse)
    usual = weights * _traces(inverse)
    for i in range(n):
        own = scales[i] * weights
        own[0] += added[i]
        for k in range(knots):
            sides[0, k], sides[1, k] = (
                information[i, k] * (1 - along[k]),
                information[i, k] * along[k],
            )
            sides[2, k] = pull[i, k]
        log_posterior = _solve(own[0], own[1], information[i], sides, inverse)
        freedom[i] = np.maximum(usual - own * _traces(inverse), 0.0)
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
        rules[i] = errors[0] ** 2 + ca, errors[1] ** 2 + ca + 2 * cav + cv, errors[2] ** 2 + cv
        delta = sides[2]
        for k in range(knots):
            delta[k] -= a * sides[0, k] + (a + v) * sides[1, k]
            by_a, by_v = 1 - sides[0, k] - sides[1, k], along[k] - sides[1, k]
            warps[i, k] = a + v * along[k] + delta[k]
            variances[i, k] = inverse[0, k] + by_a * (ca * by_a + 2 * cav * by_v) + cv * by_v**2
        for k in range(knots - 1):
            energy[i, 0] += own[0] * (delta[k + 1] - delta[k]) ** 2
            energy[i, 1] += own[1] * (delta[k + 1] - 2 * delta[k] + delta[k - 1]) ** 2 * (k > 0)
        complexity[i] = (
            log_posterior
            - log_prior
            - (knots - 2) * np.log(scales[i])
            + energy[i].sum()
            + np.log(determinant / (w0 * w1 + w0 * w2 + w1 * w2))
            + w0 * errors[0] ** 2
            + w1 * errors[1] ** 2
            + w2 * errors[2] ** 2
        ) / 2
    return warps, variances, rules, complexity, energy, freedom


@compiled
def _solve(
    stretch: float, bend: float, information: np.ndarray, sides: np.ndarray, inverse: np.ndarray
) -> float:
    """Solve for each row of `sides` in place, and return the precision's log-determinant.

    The precision is factored as L·D·Lᵀ, and Takahashi's recursion gives the three diagonals of its
    `inverse`. All these are 0 at both end knots, and past them.
    """
    last = len(information) - 1
    pivot, below, two_below = np.zeros(last + 3), np.zeros(last + 3), np.zeros(last + 3)
    sides[:, 0] = sides[:, last] = log_determinant = 0.0
    for k in range(1, last):
        pivot[k] = information[k] + 2 * stretch + (4 + (k > 1) + (k < last - 1)) * bend
        pivot[k] -= below[k - 1] ** 2 * pivot[k - 1] + two_below[k - 2] ** 2 * pivot[k - 2]
        beside = -stretch - 4 * bend - two_below[k - 1] * below[k - 1] * pivot[k - 1]
        below[k] = beside / pivot[k] * (k < last - 1)
        two_below[k] = bend / pivot[k] * (k < last - 2)
        log_determinant += np.log(pivot[k])
        for x in range(len(sides)):
            sides[x, k] -= below[k - 1] * sides[x, k - 1] + two_below[k - 2] * sides[x, k - 2]
    for k in range(last - 1, 0, -1):
        for x in range(len(sides)):
            sides[x, k] = (
                sides[x, k] / pivot[k] - below[k] * sides[x, k + 1] - two_below[k] * sides[x, k + 2]
            )
        inverse[1, k] = -below[k] * inverse[0, k + 1] - two_below[k] * inverse[1, k + 1]
        inverse[2, k] = -below[k] * inverse[1, k + 1] - two_below[k] * inverse[0, k + 2]
        inverse[0, k] = 1 / pivot[k] - below[k] * inverse[1, k] - two_below[k] * inverse[2, k]
    return log_determinant


@compiled
def _traces(inverse: np.ndarray) -> np.ndarray:
    """The expected Σ(Δδ)² and Σ(Δ²δ)² of a δ that has this covariance."""
    own, beside, at_ends = inverse[0].sum(), inverse[1].sum(), inverse[0, 1] + inverse[0, -4]
    return np.array([2 * (own - beside), 6 * own - at_ends - 8 * beside + 2 * inverse[2].sum()])
