"""Learns a template of features on one grid, and what each feature is worth."""

from dataclasses import dataclass

import numpy as np

from ernbench.geometry.ends import Ends
from ernbench.methods.elastic.features import Features
from ernbench.methods.elastic.filters import compiled, local_means

_CAP = 16.0  # variances: a feature that misses by more costs no more
_MOST_WORTH = 0.5  # of one feature in one row, however clean the curves are
_POOLED = 0.2  # the share of a feature's variance that is taken to be the same everywhere
_PRIOR_VARIANCE = 0.1  # one more curve is imagined, which leaves this share of each feature
_SHRINKAGE = 0.3  # of the correlations between features, which few curves cannot tell
_SHARPNESS = 2.0  # makes up for the heavy tails of the likelihood, which blunt it


@dataclass(frozen=True)
class Level:
    """The template on one grid. Past an open end, it goes on as it stops."""

    mean: np.ndarray  # (features, points)
    precision: np.ndarray  # (features, points): what a feature is worth, over its variance there
    cost: np.ndarray  # (points,): the logarithms of the variances, weighted likewise
    caps: np.ndarray  # (features,): what one feature's misfit can cost
    looseness: float = 1.0  # the variance of a step from one row to the next

    @property
    def cells(self) -> int:
        return len(self.cost) - 1


def estimate(
    seen: Features, warps: np.ndarray, ends: Ends, given: np.ndarray | None, is_guess: bool
) -> tuple[Level, np.ndarray]:
    """The template of the curves under these warps, and for each curve the mean of the others.

    `given` are the features of the user's template. A guess is for curves that may lie anywhere.
    """
    values, weights = out = np.empty((2, *seen.values.shape[:2], warps.shape[1]), np.float32)
    places = ends.inside(warps) * seen.cells[:, None]
    rows = np.minimum(places.astype(int), seen.cells[:, None] - 1)
    shares, is_inside = (places - rows).astype(np.float32), ends.observed(warps)
    _warp(seen.values, seen.weights, rows.astype(np.uint32), shares, is_inside, out)
    length, counts = values.shape[2], weights.sum(axis=0) + 1e-6
    in_all = counts.sum(axis=1, keepdims=True)
    centre = np.einsum("nks,nks->k", values, weights)[:, None] / in_all
    values -= centre
    weighted = values * weights
    total = np.einsum("nks,nks->k", values, weighted)[:, None] / in_all + 1e-12
    if is_guess and given is None:
        weights *= _likeness(weighted / np.sqrt(total))[:, None, None]
        weighted, counts = values * weights, weights.sum(axis=0) + 1e-6
    sums = weighted.sum(axis=0)
    mean = sums / counts if given is None else given - centre
    others = mean[None]
    if given is None and not is_guess:
        others = (sums + 0.01 * mean - weighted) / (counts + 0.01 - weights)

    values -= mean
    residuals = values * weights
    both = np.array([np.einsum("nks,nks->ks", values, residuals), counts], float)
    squares, nearby = local_means(both, np.array([length // 100 + 1]))
    pooled = squares.sum(axis=1, keepdims=True) / nearby.sum(axis=1, keepdims=True)
    variance = (1 - _POOLED) * (squares + pooled) / (nearby + 1) + _POOLED * pooled
    variance += _PRIOR_VARIANCE / nearby.mean() * total
    if is_guess:
        variance, worth = total / 2 + 0 * variance, np.full(total.shape, 2 / len(total))
    else:
        worth = _worth(mean, variance, residuals, counts, given is None)[:, None]

    cost = _SHARPNESS * (worth * np.log(variance)).sum(axis=0)
    parts = (
        mean + centre,
        _SHARPNESS * worth / variance,
        cost - cost.min(),
        _CAP * _SHARPNESS * worth[:, 0],
    )
    mean, precision, cost, caps = (part.astype(np.float32) for part in parts)
    return Level(mean, precision, cost, caps), others + centre


def _worth(
    mean: np.ndarray,
    variance: np.ndarray,
    residuals: np.ndarray,
    counts: np.ndarray,
    is_noisy: bool,
) -> np.ndarray:
    """A feature is worth more the more its slope is shared by the curves, and less the more its
    residuals look like shifts. Together they are scaled so that the variance of the likelihood's
    gradient equals its curvature, as it does where a model is right (Godambe's information).

    Fitted warps leave no gradient, so each slope is paired with the residuals a third further on.
    """
    n, _, length = residuals.shape
    sd, in_all = np.sqrt(variance).astype(np.float32), counts.sum(axis=1)
    slope = (np.gradient(mean, axis=1) / sd).astype(np.float32)
    curvature = (slope**2 * counts).sum(axis=1) / in_all
    steps = (residuals[..., 2:] - residuals[..., :-2]) / 2
    noise = np.einsum("nks,nks->ks", steps, steps) / (variance * np.maximum(counts - 1, 1))[:, 1:-1]
    shared = np.maximum(curvature - is_noisy * noise.sum(axis=1) / in_all, 1e-9)
    blocks = np.arange(length)[:, None] // round(length**0.5) == np.arange(round(length**0.5) + 1)
    gradients = (residuals * (np.roll(slope, -(length // 3), axis=1) / sd)).reshape(-1, length)
    gradients = (gradients @ blocks.astype(np.float32)).reshape(n, len(sd), -1) / np.sqrt(in_all)[
        :, None
    ]
    own = np.square(gradients).sum(axis=(0, 2)) + _PRIOR_VARIANCE / n * curvature + 1e-9
    worth = shared / own
    joint = (1 - _SHRINKAGE) * np.square(worth @ gradients).sum() + _SHRINKAGE * worth**2 @ own
    worth *= (worth @ shared) / joint
    return worth / max(worth.max() / _MOST_WORTH, 1)


def _likeness(values: np.ndarray) -> np.ndarray:
    """How like the most central curve each one is. The mean of curves that are far out of step has
    no shape, but the mean of those that resemble one of them has."""
    flat = values.reshape(len(values), -1)
    products = flat @ flat.T
    norms = np.sqrt(np.diag(products)) + 1e-9
    likeness = np.maximum(products / np.outer(norms, norms), 0) ** 4
    return likeness[(likeness.sum(axis=1) ** 0.25 * norms**2).round(3).argmax()]


@compiled
def _warp(
    values: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    shares: np.ndarray,
    is_inside: np.ndarray,
    out: np.ndarray,
) -> None:
    """The values and their weights, at these shares of the way from each row to the next."""
    for i in range(len(values)):
        for k in range(values.shape[1]):
            value, weight, sums, counts = values[i, k], weights[i, k], out[0, i, k], out[1, i, k]
            for s in range(rows.shape[1]):
                j, after, share = rows[i, s], rows[i, s] + np.uint32(1), shares[i, s]
                below, above = (np.float32(1) - share) * weight[j], share * weight[after]
                sums[s], counts[s] = below * value[j] + above * value[after], below + above
            for s in range(rows.shape[1]):
                sums[s] /= counts[s] + np.float32(1e-9)
                counts[s] *= is_inside[i, s]
