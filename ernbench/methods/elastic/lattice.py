"""The forward-backward algorithm, on a band of the lattice of rows and a template's points.

From one row to the next, a path moves on by k points with probability `steps[k]`. A row's features
f are seen at point s with the likelihood (1 + d/4)⁻², a Student's t, where

    d = cost[s] + Σ weight·min(precision[s]·(f − mean[s])², cap).

`tests/oracles.py` has the same sums as dense matrix products.
"""

from typing import Any

import numpy as np

from ernbench.geometry.strips import STRIP, least, load, store, total
from ernbench.methods.elastic.filters import compiled, inner

BAND = STRIP  # points; also about the cells of the coarsest grid
MOST_STEPS = 7  # from 0 to 6 points; steeper warps come from leaps, and from the mixed model
_ANYWHERE = 1e-120  # the chance of a leap, which lets a path keep to any bounds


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
        means: (n or 1, features, points). Like `precision` and `cost`, it must reach to the end
            of the last whole strip of each band.
        band: (4, n, rows). A row's band starts at the first of these points, which never falls,
            and is `width` long. A path keeps from the second to the third. The fourth is the guide.
        at_ends: (n, 2, width), the prior on the points of the first and of the last row.
        one_mode: use only the paths that stop at the likeliest point.
        has_guide: the guide is near enough to tell which of a curve's features are unsound.
    """
    (n, _, rows), padded = values.shape, in_strips(width)
    at_ends = np.pad(at_ends, [(0, 0), (0, 0), (0, padded - width)]) if padded > width else at_ends
    found, evidence = np.zeros((2, n, rows)), np.zeros(n)
    work: Any = np.empty((rows, padded), np.float32), np.empty((rows, padded))
    work += np.zeros((2, 3 * (padded + MOST_STEPS))), np.arange(padded, dtype=float)
    trusted = weights.copy() if has_guide else weights
    seen, tables = (values, weights, trusted, cells), (means, precision, cost, caps)
    chances = (*steps.tolist(), *[0.0] * (MOST_STEPS - len(steps)))
    _posterior(seen, tables, band, chances, at_ends, one_mode, has_guide, work, found, evidence)
    return found[0], found[1], evidence


def in_strips(width: int) -> int:
    return -(-width // STRIP) * STRIP


@compiled
def _posterior(
    seen: Any,
    tables: Any,
    band: np.ndarray,
    steps: Any,
    at_ends: np.ndarray,
    one_mode: bool,
    has_guide: bool,
    work: Any,
    found: np.ndarray,
    evidence: np.ndarray,
) -> None:
    (values, weights, trusted, cells), (means, precision, cost, caps) = seen, tables
    likelihood, forward, padded, points = work
    for i in range(len(values)):
        rows, mean = cells[i] + 1, means[i % len(means)]
        if has_guide:
            _discount(trusted[i], values[i], mean, precision, caps, band[3, i, :rows])
        own, first = likelihood[:rows], band[0, i]
        bounds = first, band[1, i], band[2, i]
        _emit(values[i], trusted[i], weights[i, -1], mean, precision, cost, caps, bounds, own)
        for s in range(own.shape[1]):
            own[0, s] *= at_ends[i, 0, s]
            own[rows - 1, s] *= at_ends[i, 1, s]
        evidence[i] = _forward(own, first, steps, padded[0], forward)
        _backward(own, first, steps, forward, one_mode, padded[1], points, found[0, i], found[1, i])


@inner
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
    for first in range(0, len(guide), BAND):
        rows, best = range(np.uint64(first), np.uint64(min(first + BAND, len(guide)))), 0.0
        for k in range(len(values)):
            misfit, cap = np.float32(0), caps[k]
            for j in rows:
                point = np.uint64(guide[j])
                misfit += min(precision[k, point] * (values[k, j] - mean[k, point]) ** 2, cap)
            fit = 1.001 - misfit / (cap * min(BAND, len(guide) - first) + 1e-30)
            best, share = max(best, fit), np.float32(fit**4)
            for j in rows:
                weights[k, j] *= share
        share = np.float32(1 / best**4)
        for k in range(len(values)):
            for j in rows:
                weights[k, j] *= share


@inner
def _emit(
    values: np.ndarray,
    weights: np.ndarray,
    observed: np.ndarray,
    mean: np.ndarray,
    precision: np.ndarray,
    cost: np.ndarray,
    caps: np.ndarray,
    bounds: Any,
    likelihood: np.ndarray,
) -> None:
    (rows, width), (first, low, high) = likelihood.shape, bounds
    for j in range(rows):
        for s in range(0, width, STRIP):
            point = first[j] + s
            misfit = observed[j] * load(cost, point)
            for k in range(len(values)):
                gap = values[k, j] - load(mean, point)
                misfit = misfit + weights[k, j] * least(load(precision, point) * gap * gap, caps[k])
                point += len(cost)
            root = 1 + least(misfit * 0.25, 1e9)
            store(likelihood, j * width + s, 1 / (root * root))
        for s in range(low[j] - first[j]):
            likelihood[j, s] = 0
        for s in range(high[j] - first[j] + 1, width):
            likelihood[j, s] = 0


@inner
def _forward(
    likelihood: np.ndarray, first: np.ndarray, steps: Any, before: np.ndarray, out: np.ndarray
) -> float:
    """Each row's chances given the rows so far, but for a factor. Returns the log-likelihood.

    `before` holds the previous row in its middle third, between zeros.
    """
    (rows, width), margin = likelihood.shape, len(before) // 3
    evidence, product, mass = 0.0, 1.0, 1.0
    for j in range(rows):
        source = margin + (min(first[j] - first[j - 1], margin) if j else 0)
        scale, leap, mass = 1 / mass if j else 0.0, _ANYWHERE if j else 1.0, 0.0
        for s in range(0, width, STRIP):
            chances = steps[0] * load(before, source + s)
            for k in range(1, MOST_STEPS):
                chances = chances + steps[k] * load(before, source + s - k)
            chances = (chances * scale + leap) * load(likelihood, j * width + s)
            store(out, j * width + s, chances)
            mass += total(chances)
        for s in range(0, width, STRIP):
            store(before, margin + s, load(out, j * width + s))
        product *= mass
        if product < 1e-100:  # a logarithm for every row would take longer than all else
            evidence, product = evidence + np.log(product), 1.0
    return evidence + np.log(product)


@inner
def _backward(
    likelihood: np.ndarray,
    first: np.ndarray,
    steps: Any,
    forward: np.ndarray,
    one_mode: bool,
    after: np.ndarray,
    points: np.ndarray,
    places: np.ndarray,
    variances: np.ndarray,
) -> None:
    """`after` is like `before` in `_forward`. A row of `forward` is overwritten after use."""
    (rows, width), margin = likelihood.shape, len(after) // 3
    likeliest, scale = 0, 1.0
    for s in range(width):
        likeliest = s if forward[rows - 1, s] > forward[rows - 1, likeliest] else likeliest
    for s in range(width):
        after[margin + s] = s == likeliest or not one_mode
    for j in range(rows - 1, -1, -1):
        is_last = j == rows - 1
        source = margin - (0 if is_last else min(first[j + 1] - first[j], margin))
        mass = centre = square = onward = 0.0
        for s in range(0, width, STRIP):
            backward = load(after, source + s)
            if not is_last:
                backward = steps[0] * backward
                for k in range(1, MOST_STEPS):
                    backward = backward + steps[k] * load(after, source + s + k)
                backward = backward * scale + _ANYWHERE
            chances = load(forward, j * width + s) * backward
            backward = backward * load(likelihood, j * width + s)
            store(forward, j * width + s, backward)
            onward += total(backward)
            mass += total(chances)
            chances = chances * load(points, s)
            centre += total(chances)
            square += total(chances * load(points, s))
        for s in range(0, width, STRIP):
            store(after, margin + s, load(forward, j * width + s))
        scale, mean = 1 / onward, centre / mass
        places[j], variances[j] = first[j] + mean, max(square / mass - mean * mean, 0.0)
