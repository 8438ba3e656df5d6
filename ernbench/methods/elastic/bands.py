"""Splits curves into octaves of frequency, so that noise of any spectrum can be weighed."""

from functools import lru_cache

import numpy as np
from scipy.fft import dct, idct

from ernbench.geometry.compiling import compiler

_BASELINE = 6  # the cosines below this one fade out, so that a slow baseline has little say

NOISE_FLOOR = 1e-5  # of the curves' variance: no curve is trusted further than this

_compiled = compiler()


@lru_cache(maxsize=4)
def _filters(length: int) -> np.ndarray:
    """(bands, length), finest first. Above the baseline, their squares sum to 1."""
    cosines, count = np.arange(length), max(int(np.log2(length / _BASELINE)), 1)
    octave = np.clip(np.log2(length / np.maximum(cosines, 1e-9)) - 0.5, 0, count - 1)
    filters = np.cos(np.pi / 2 * np.clip(octave - np.arange(count)[:, None], -1, 1))
    filters[-1] *= np.minimum(cosines / _BASELINE, 1)
    return filters


@lru_cache(maxsize=4)
def shares(length: int) -> np.ndarray:
    """(bands, 1): the share of white noise's variance that falls in each band."""
    return np.mean(_filters(length) ** 2, axis=1, keepdims=True)


def split(curves: np.ndarray) -> np.ndarray:
    """(..., T) curves as (..., bands, T)."""
    return idct(dct(curves)[..., None, :] * _filters(curves.shape[-1]), overwrite_x=True)


def local_means(values: np.ndarray) -> np.ndarray:
    """Average (..., bands, T) values over a few of each band's own waves."""
    return blur(values, 2 * 2 ** np.arange(values.shape[-2]))


def blur(values: np.ndarray, radius: np.ndarray | int) -> np.ndarray:
    """Two moving averages along the last axis. The radius may differ along the one before."""
    rows = np.ascontiguousarray(values, float).reshape(-1, values.shape[-1])
    radii = np.minimum(np.atleast_1d(radius), values.shape[-1] - 1)
    return _moving_average(_moving_average(rows, radii), radii).reshape(values.shape)


@_compiled
def _moving_average(rows: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Each row is mirrored at its ends."""
    out, length = np.empty(rows.shape), rows.shape[1]
    for r in range(len(rows)):
        radius, total = radii[r % len(radii)], 0.0
        for j in range(radius):
            total += 2 * rows[r, j]
        share = 1 / (2 * radius + 1)
        for j in range(length):
            ahead, behind = j + radius, j - radius
            total += rows[r, ahead if ahead < length else 2 * length - 1 - ahead]
            out[r, j] = total * share
            total -= rows[r, behind if behind >= 0 else -1 - behind]
    return out
