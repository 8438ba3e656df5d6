"""Straight warps, given by their two ends: the best delay by FFT, and least squares from there.

A curve is fitted to a shape with a free gain, and a free level in each channel.
"""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from ernbench.geometry.compiling import compiler
from ernbench.geometry.ends import Ends
from ernbench.geometry.ends.open import about_means
from ernbench.geometry.splines import cubic_warp
from ernbench.geometry.warps import framed

_LEAST_OVERLAP = 0.25  # of the curve
_LONGEST_STEP = 0.02  # of the span
_TINY = 1e-12
_ENDS_MOVED = np.array([[1.0, 1.0], [-1.0, 1.0]])  # by a unit of delay, and by a unit of stretch

_compiled = compiler()


def warps(lines: np.ndarray, length: int) -> np.ndarray:
    return framed(lines, np.linspace(0, 1, length))


def fits(
    values: np.ndarray, shape: np.ndarray, slopes: np.ndarray, ends: Ends
) -> tuple[np.ndarray, np.ndarray]:
    """For each whole delay: where the warp starts, and the share of the curve that is explained.

    What lies outside the shape counts as unexplained, so a short overlap does not win.
    """
    length = shape.shape[1]
    cells = length - 1
    if ends.wraps_round:  # a circular correlation
        values, shape, observed = ends.distinct(values), ends.distinct(shape), np.ones((1, cells))
        lags = ends.gaps(np.arange(cells) / cells, np.zeros(1)) * cells
    else:  # a linear one, of the curves at the template's speed
        distinct_slopes = slopes[:1] if np.ptp(slopes) == 0 else slopes
        count = int(cells / slopes.min() + 1e-9) + 1
        points = distinct_slopes * np.arange(count) / cells
        values, observed = ends.warp(values, points), ends.observed(points)
        size = next_fast_len(length + count, real=True)
        lags = np.r_[:count, count - size : 0]
    return slopes * lags / cells, _explained_shares(values, observed, shape, len(lags))


def _explained_shares(
    values: np.ndarray, observed: np.ndarray, shape: np.ndarray, size: int
) -> np.ndarray:
    """R² of each curve on the shape, at each of `size` lags. A negative gain explains nothing."""
    values = about_means(values, observed)
    shape = shape - shape.mean(axis=1, keepdims=True)
    of_observed, of_values = rfft(observed.astype(float), size), rfft(values, size)
    of_ones = rfft(np.ones(shape.shape[1]), size).conj()
    of_shape = rfft(shape, size).conj()
    of_squares = rfft(np.square(shape).sum(axis=0), size).conj()

    overlaps = irfft(of_observed * of_ones, size).round()
    shape_sums = irfft(of_observed[:, None] * of_shape, size)
    shape_means = shape_sums / np.maximum(overlaps, 1)[:, None]
    covariance = irfft((of_values * of_shape).sum(axis=1), size)
    covariance -= (irfft(of_values * of_ones, size) * shape_means).sum(axis=1)
    shape_variance = irfft(of_observed * of_squares, size) - (shape_sums * shape_means).sum(axis=1)
    shape_variance = np.maximum(shape_variance, 0.0) + 1e-9 * np.square(shape).sum() + _TINY
    curve_variance = np.square(values).sum(axis=(1, 2))[:, None] + _TINY

    explained = np.minimum(np.maximum(covariance, 0.0) ** 2 / shape_variance / curve_variance, 1)
    is_enough = overlaps >= _LEAST_OVERLAP * observed.sum(axis=1, keepdims=True)
    return np.where(is_enough, explained, 0.0)


def step(
    values: np.ndarray, shape: np.ndarray, lines: np.ndarray, ends: Ends, stretches: bool
) -> np.ndarray:
    """A Gauss-Newton step for the two ends of each warp. Unless it `stretches`, they move alike."""
    length = shape.shape[1]
    current = warps(lines, length)
    counted = ends.observed(current) & (np.arange(length) < ends.distinct(shape).shape[1])
    slope = ends.gradient(shape) * (length - 1)
    modes = [slope, slope * np.linspace(-1, 1, length)] if stretches else [slope]
    aligned = cubic_warp(values, ends.inside(current))
    products = _products(aligned, np.array([shape, *modes]), counted)

    normal_matrix, right_side = products[:, 1:, 1:], products[:, 1:, :1]
    ridge = (1e-9 * np.abs(normal_matrix) + _TINY) * np.eye(len(modes) + 1)
    coefficients = np.linalg.solve(normal_matrix + ridge, right_side)[..., 0]
    gains = coefficients[:, :1]
    leads = coefficients[:, 1:] / np.where(gains > 1e-9, gains, np.inf)
    moves = -leads @ _ENDS_MOVED[: len(modes)]
    excess = np.abs(moves).max(axis=1, keepdims=True) / max(_LONGEST_STEP, 0.5 / length)
    return (lines[:, 1:] - lines[:, :1]) * moves / np.maximum(excess, 1)


@_compiled
def _products(aligned: np.ndarray, columns: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """For each curve, the covariances of it and the columns over the samples that are `counted`,
    summed over channels."""
    n, channels, length = aligned.shape
    size = len(columns) + 1
    out = np.zeros((n, size, size))
    centred = np.empty((size, length))
    for i in range(n):
        count = max(counted[i].sum(), 1)
        for c in range(channels):
            for a in range(size):
                source = aligned[i, c] if a == 0 else columns[a - 1, c]
                total = 0.0
                for j in range(length):
                    total += source[j] * counted[i, j]
                for j in range(length):
                    centred[a, j] = (source[j] - total / count) * counted[i, j]
                for b in range(a + 1):
                    product = 0.0
                    for j in range(length):
                        product += centred[a, j] * centred[b, j]
                    out[i, b, a] = out[i, a, b] = out[i, a, b] + product
    return out
