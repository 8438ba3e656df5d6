"""The forward-backward algorithm, on a band of the lattice of rows and a template's points.

From one row to the next, a path moves on by k points with probability `steps[k]`. A row's features
f are seen at point s with the likelihood (1 + d/4)⁻², a Student's t, where

    d = cost[s] + Σ weight·min(precision[s]·(f − mean[s])², cap).

`tests/oracles.py` has the same sums as dense matrix products.
"""

import numpy as np

from ernbench.methods.elastic.filters import compiled

BAND = 32  # points; also about the cells of the coarsest grid
_ANYWHERE = 1e-120  # the chance of a leap, which lets a path keep to any bounds


@compiled
def posterior(
    values: np.ndarray,
    weights: np.ndarray,
    cells: np.ndarray,
    means: np.ndarray,
    precision: np.ndarray,
    cost: np.ndarray,
    caps: np.ndarray,
    band: np.ndarray,
    width: int,
    steps: np.ndarray,
    at_ends: np.ndarray,
    one_mode: bool,
    has_guide: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean and the variance of each row's point, and the log-likelihood of each curve.

    Args:
        values, weights, cells: see `Features`.
        means: (n or 1, features, points).
        band: (4, n, rows). A row's band starts at the first of these points, which never falls,
            and is `width` long. A path keeps from the second to the third. The fourth is the guide.
        at_ends: (n, 2, width), the prior on the points of the first and of the last row.
        one_mode: use only the paths that stop at the likeliest point.
        has_guide: the guide is near enough to tell which of a curve's features are unsound.
    """
    n, _, most = values.shape
    places, variances, evidence = np.zeros((n, most)), np.zeros((n, most)), np.zeros(n)
    likelihood, forward = np.empty((most, width), np.float32), np.empty((most, width))
    for i in range(n):
        rows, mean, trusted = cells[i] + 1, means[i % len(means)], weights[i].copy()
        if has_guide:
            _discount(trusted, values[i], mean, precision, caps, band[3, i, :rows])
        own = likelihood[:rows]
        _emit(values[i], trusted, weights[i, -1], mean, precision, cost, caps, band[:, i], own)
        own[0] *= at_ends[i, 0]
        own[-1] *= at_ends[i, 1]
        evidence[i] = _forward(own, band[0, i], steps, forward)
        _backward(own, band[0, i], steps, forward, one_mode, places[i], variances[i])
    return places, variances, evidence


@compiled
def _discount(
    weights: np.ndarray,
    values: np.ndarray,
    mean: np.ndarray,
    precision: np.ndarray,
    caps: np.ndarray,
    guide: np.ndarray,
) -> None:
    """Lower the weights where one feature misses the template for long while another fits, as the
    value does on a drifting baseline."""
    fits = np.empty(len(values), np.float32)
    for first in range(0, len(guide), BAND):
        rows = range(first, min(first + BAND, len(guide)))
        for k in range(len(values)):
            misfit = 0.0
            for j in rows:
                misfit += min(
                    precision[k, guide[j]] * (values[k, j] - mean[k, guide[j]]) ** 2, caps[k]
                )
            fits[k] = 1.001 - misfit / (caps[k] * len(rows) + 1e-30)
        best = fits.max()
        for k in range(len(values)):
            share = (fits[k] / best) ** 4
            for j in rows:
                weights[k, j] *= share


@compiled
def _emit(
    values: np.ndarray,
    weights: np.ndarray,
    observed: np.ndarray,
    mean: np.ndarray,
    precision: np.ndarray,
    cost: np.ndarray,
    caps: np.ndarray,
    band: np.ndarray,
    likelihood: np.ndarray,
) -> None:
    one, width = np.float32(1), np.uint64(likelihood.shape[1])
    for j in range(len(likelihood)):
        first, seen = np.uint64(band[0, j]), observed[j]
        for s in range(width):
            likelihood[j, s] = seen * cost[first + s]
        for k in range(len(values)):
            value, weight, cap = values[k, j], weights[k, j], caps[k]
            for s in range(width):
                gap = value - mean[k, first + s]
                likelihood[j, s] += weight * min(precision[k, first + s] * gap * gap, cap)
        low, high = band[1, j] - band[0, j], band[2, j] - band[0, j]
        for s in range(likelihood.shape[1]):
            chance = one / (one + min(likelihood[j, s] / np.float32(4), np.float32(1e9)))
            likelihood[j, s] = chance * chance if low <= s <= high else np.float32(0)


@compiled
def _forward(
    likelihood: np.ndarray, first: np.ndarray, steps: np.ndarray, out: np.ndarray
) -> float:
    """Each row's chances given the rows so far, but for a factor. Returns the log-likelihood."""
    rows, width = len(likelihood), np.uint64(likelihood.shape[1])
    margin = likelihood.shape[1] + len(steps)
    before, evidence, product, total = np.zeros(3 * margin), 0.0, 1.0, 1.0
    for j in range(rows):
        for s in range(width):
            out[j, s] = _ANYWHERE * total if j else 1.0
        for k in range(len(steps) if j else 0):
            source, chance = np.uint64(margin + min(first[j] - first[j - 1], margin) - k), steps[k]
            for s in range(width):
                out[j, s] += chance * before[source + s]
        scale, total = 1 / total, 0.0
        for s in range(width):
            out[j, s] = before[np.uint64(margin) + s] = out[j, s] * likelihood[j, s] * scale
            total += out[j, s]
        product *= total
        if product < 1e-100:  # a logarithm for every row would take longer than all else
            evidence, product = evidence + np.log(product), 1.0
    return evidence + np.log(product)


@compiled
def _backward(
    likelihood: np.ndarray,
    first: np.ndarray,
    steps: np.ndarray,
    forward: np.ndarray,
    one_mode: bool,
    places: np.ndarray,
    variances: np.ndarray,
) -> None:
    rows, width = len(likelihood), np.uint64(likelihood.shape[1])
    margin, points = likelihood.shape[1] + len(steps), np.arange(likelihood.shape[1]) * 1.0
    after, backward = np.zeros(3 * margin), np.zeros(len(points)) + (not one_mode)
    backward[forward[rows - 1].argmax()] = 1.0
    for j in range(rows - 1, -1, -1):
        mass = centre = square = total = 0.0
        for s in range(width):
            chance = forward[j, s] * backward[s]
            mass += chance
            centre += chance * points[s]
            square += chance * points[s] * points[s]
            after[np.uint64(margin) + s] = backward[s] * likelihood[j, s]
            total += backward[s] * likelihood[j, s]
            backward[s] = _ANYWHERE
        places[j] = first[j] + centre / mass
        variances[j] = max(square / mass - (centre / mass) ** 2, 0.0)
        for k in range(len(steps) if j else 0):
            source, chance = (
                np.uint64(margin - min(first[j] - first[j - 1], margin) + k),
                steps[k] / total,
            )
            for s in range(width):
                backward[s] += chance * after[source + s]
