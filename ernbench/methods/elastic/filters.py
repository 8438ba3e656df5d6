"""Smoothing and interpolation of one series, for the other kernels to call."""

from pathlib import Path

import numpy as np

from ernbench.geometry.compiling import compiler

FREEDOM = 3.0  # of each Student's t: of a stretch that fits badly, and of a curve that moves far

compiled = compiler([Path(__file__)], fast=True)  # for every kernel that calls these


@compiled
def binomial(values: np.ndarray, out: np.ndarray, stride: int, wraps: bool) -> None:
    """Weights 1, 2, 1 on samples a stride apart. Doubling the stride each time gives the à trous
    wavelet transform. A series that `wraps` ends with its first sample again."""
    count = len(values)
    before, middle, after, inner = values, values[stride:], values[2 * stride :], out[stride:]
    for j in range(len(after)):
        inner[j] = 0.25 * (before[j] + after[j]) + 0.5 * middle[j]
    for k in range(min(stride, count)):
        for j in (k, count - 1 - k):
            left, right = max(j - stride, 0), min(j + stride, count - 1)
            if wraps:
                left, right = (j - stride) % (count - 1), (j + stride) % (count - 1)
            out[j] = 0.25 * (values[left] + values[right]) + 0.5 * values[j]


@compiled
def split(bands: np.ndarray, count: int, work: np.ndarray) -> None:
    """Split the first `count` values of the last row into octaves of frequency, finest first.
    The rows then add up to those values."""
    rest, once, twice = bands[-1, :count], work[0, :count], work[1, :count]
    for band in range(len(bands) - 1):
        binomial(rest, once, 1 << band, False)
        binomial(once, twice, 1 << band, False)
        detail = bands[band]
        for j in range(count):
            detail[j] = rest[j] - twice[j]
            rest[j] = twice[j]


@compiled
def local_mean(values: np.ndarray, radius: int, work: np.ndarray) -> None:
    """Two moving averages, in place. `work` is longer than the values."""
    count = len(values)
    for _ in range(2):
        work[0] = total = 0.0
        for j in range(count):
            total += values[j]
            work[j + 1] = total
        for j in range(count):
            low, high = max(j - radius, 0), min(j + radius + 1, count)
            values[j] = (work[high] - work[low]) / (high - low)


@compiled
def local_means(rows: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """`local_mean` of (..., len(radii), T) values."""
    out, work = rows.copy().reshape(-1, rows.shape[-1]), np.empty(rows.shape[-1] + 1)
    for row in range(len(out)):
        local_mean(out[row], radii[row % len(radii)], work)
    return out.reshape(rows.shape)


@compiled
def invert(warp: np.ndarray, times: np.ndarray, places: np.ndarray, wraps: bool) -> None:
    """Where a warp reaches some rising times, counted in its own cells. Past its ends it goes on
    round the period if it `wraps`, and otherwise at its mean slope."""
    cells, cell = len(warp) - 1, 0
    for j in range(len(times)):
        time = times[j]
        laps = np.floor(time - warp[0]) if wraps else 0.0
        time -= laps
        within = min(max(time, warp[0]), warp[cells])
        if within < warp[cell]:
            cell = 0
        while cell < cells - 1 and warp[cell + 1] < within:
            cell += 1
        share = (within - warp[cell]) / (warp[cell + 1] - warp[cell] + 1e-300)
        places[j] = cell + share + cells * (laps + (time - within) / (warp[cells] - warp[0]))


@compiled
def inverses(warps: np.ndarray, cells: np.ndarray, length: int, wraps: bool) -> np.ndarray:
    """`invert` of each warp at `length` times, from 0 in steps of 1 / cells[i], as fractions."""
    out = np.empty((len(warps), length))
    for i in range(len(warps)):
        invert(warps[i], np.arange(length) / cells[i], out[i], wraps)
    return out / (warps.shape[1] - 1)


@compiled
def in_bands(rows: np.ndarray, count: int) -> np.ndarray:
    """`split` of (..., T) values, as (..., count, T)."""
    flat, length = rows.copy().reshape(-1, rows.shape[-1]), rows.shape[-1]
    out, work = np.empty((len(flat), count, length)), np.empty((2, length))
    for row in range(len(flat)):
        out[row, -1] = flat[row]
        split(out[row], length, work)
    return out.reshape((*rows.shape[:-1], count, length))
