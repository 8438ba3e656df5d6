"""Marked curves under a fresh warp, gain and noise, so that knowing their marks is of no use."""

from zlib import crc32

import numpy as np

from ernbench.datasets.simulation import warped
from ernbench.geometry.ends import PINNED
from ernbench.geometry.splines import cubic_warp

_LOG_GAIN = 0.1  # its standard deviation between curves
_NOISE = 0.02  # of each channel's standard deviation within curves


def disguised(values: np.ndarray, marks: np.ndarray, stream: str) -> tuple[np.ndarray, np.ndarray]:
    """The (n, channels, T) curves in another order, and their marks as fractions of the span.

    The new warps move the marks about as far as those differ already. Far larger ones would make
    another task of it, and under far smaller ones the old answers would still do.
    """
    n, _, length = values.shape
    seed = crc32(stream.encode())
    rng = np.random.RandomState(seed)
    order = rng.permutation(n)
    values, marks = values[order], marks[order]

    grid = np.linspace(0, 1, length)
    largest = warped(n, length, seed)[1]
    spread = np.nanmean(np.abs(marks - np.nanmedian(marks, axis=0)))
    moved = np.nanmean(np.abs(PINNED.to_template(largest, marks) - marks))
    warps = grid + min(spread / moved, 1.0) * (largest - grid)

    gains = np.exp(rng.normal(0, _LOG_GAIN, (n, 1, 1)))
    levels = values.mean(axis=2, keepdims=True)
    noise = _NOISE * values.std(axis=2).mean(axis=0)[:, None] * rng.normal(size=values.shape)
    changed = levels + gains * (cubic_warp(values, warps) - levels) + noise
    return changed, PINNED.to_template(warps, marks)
