"""Straight warps, given by their two ends: the best delay by FFT, and least squares from there.

A curve is fitted to a shape with a free gain, and a free level in each channel.
"""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from ernbench.geometry.compiling import compiler
from ernbench.geometry.ends import PERIODIC, Ends, about_means
from ernbench.geometry.splines import cubic_warp
from ernbench.geometry.warps import framed

_LEAST_OVERLAP = 0.25  # of the curve
_LONGEST_STEP = 0.02  # of the span
_TINY = 1e-12

_compiled = compiler()


def warps(lines: np.ndarray, length: int) -> np.ndarray:
    return framed(lines, np.linspace(0, 1, length))


def fits(
    values: np.ndarray, shape: np.ndarray, slopes: np.ndarray, ends: Ends
) -> tuple[np.ndarray, np.ndarray]:
    """For each whole delay: where the warp starts, and the share of the curve that is explained.

    What lies outside the shape counts as unexplained, so a short overlap does not win.
    """
    length, cells = shape.shape[1], shape.shape[1] - 1
    if ends is PERIODIC:
        values, shape, size = values[..., :-1], shape[:, :-1], cells
        seen, lags = np.ones((1, cells)), ends.gaps(np.arange(cells) / cells, np.zeros(1)) * cells
    else:
        own = slopes[:1] if np.ptp(slopes) == 0 else slopes
        points = own * np.arange(int(cells / slopes.min() + 1e-9) + 1) / cells
        values, seen = ends.warp(values, points), ends.observed(points)
        size = next_fast_len(length + points.shape[1], real=True)
        lags = np.r_[: points.shape[1], points.shape[1] - size : 0]
    values, shape = about_means(values, seen), shape - shape.mean(axis=1, keepdims=True)
    of_seen, of_values = rfft(seen.astype(float), size)[:, None], rfft(values, size)
    whole, of_shape, of_squares = (
        rfft(x, size).conj() for x in (np.ones(shape.shape[1]), shape, np.square(shape).sum(axis=0))
    )
    counts, shape_sums = irfft(of_seen[:, 0] * whole, size).round(), irfft(of_seen * of_shape, size)
    shape_means = shape_sums / np.maximum(counts, 1)[:, None]
    shared = irfft((of_values * of_shape).sum(axis=1), size)
    shared -= (irfft(of_values * whole, size) * shape_means).sum(axis=1)
    spread = irfft(of_seen[:, 0] * of_squares, size) - (shape_sums * shape_means).sum(axis=1)
    spread = np.maximum(spread, 0.0) + 1e-9 * np.square(shape).sum() + _TINY
    sizes = np.square(values).sum(axis=(1, 2))[:, None] + _TINY
    is_enough = counts >= _LEAST_OVERLAP * seen.sum(axis=1, keepdims=True)
    return slopes * lags / cells, np.minimum(
        np.maximum(shared, 0.0) ** 2 / spread / sizes, 1
    ) * is_enough


def step(
    values: np.ndarray, shape: np.ndarray, lines: np.ndarray, ends: Ends, stretches: bool
) -> np.ndarray:
    """A Gauss-Newton step for the two ends of each warp. Unless it `stretches`, they move alike."""
    length = shape.shape[1]
    own = warps(lines, length)
    seen, change = ends.observed(own), ends.gradient(shape) * (length - 1)
    seen[:, -1] &= ends is not PERIODIC
    modes = [change, change * np.linspace(-1, 1, length)] if stretches else [change]
    products = _products(cubic_warp(values, ends.inside(own)), np.array([shape, *modes]), seen)
    normal, pull = products[:, 1:, 1:], products[:, 1:, :1]
    normal = normal + (1e-9 * np.abs(normal) + _TINY) * np.eye(len(modes) + 1)
    solved = np.linalg.solve(normal, pull)[..., 0]
    early = solved[:, 1:] / np.where(solved[:, :1] > 1e-9, solved[:, :1], np.inf)
    moves = -early @ np.array([[1.0, 1.0], [-1.0, 1.0]])[: len(modes)]
    excess = np.abs(moves).max(axis=1, keepdims=True) / max(_LONGEST_STEP, 0.5 / length)
    return (lines[:, 1:] - lines[:, :1]) * moves / np.maximum(excess, 1)


@_compiled
def _products(aligned: np.ndarray, columns: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """For each curve, the covariances of it and the columns over what was seen, summed over
    channels."""
    (n, channels, length), size = aligned.shape, len(columns) + 1
    out, rows = np.zeros((n, size, size)), np.empty((size, length))
    for i in range(n):
        count = max(seen[i].sum(), 1)
        for c in range(channels):
            for a in range(size):
                source, total = aligned[i, c] if a == 0 else columns[a - 1, c], 0.0
                for j in range(length):
                    total += source[j] * seen[i, j]
                for j in range(length):
                    rows[a, j] = (source[j] - total / count) * seen[i, j]
                for b in range(a + 1):
                    product = 0.0
                    for j in range(length):
                        product += rows[a, j] * rows[b, j]
                    out[i, b, a] = out[i, a, b] = out[i, a, b] + product
    return out
