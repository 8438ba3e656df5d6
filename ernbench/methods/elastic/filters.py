"""Smoothing and interpolation of one series, for the other kernels to call."""

from pathlib import Path

import numpy as np

from ernbench.geometry import strips
from ernbench.geometry.compiling import compiler

FREEDOM = 3.0  # of each Student's t: of a stretch that fits badly, and of a curve that moves far

# For every kernel that calls these. Kernels here use plain loops, since an assignment to a slice or
# a NumPy function takes far longer to compile than they do.
_SOURCES = [Path(__file__), Path(strips.__file__)]
compiled, inner = compiler(_SOURCES, fast=True), compiler(_SOURCES, fast=True, inner=True)


@inner
def binomial(values: np.ndarray, out: np.ndarray, stride: int, wraps: bool) -> None:
    """Weights 1, 2, 1 on samples a stride apart. Doubling the stride each time gives the à trous
    wavelet transform. A series that `wraps` ends with its first sample again."""
    count = len(values)
    before, middle, after, within = values, values[stride:], values[2 * stride :], out[stride:]
    for j in range(len(after)):
        within[j] = 0.25 * (before[j] + after[j]) + 0.5 * middle[j]
    last, first_value, last_value = np.uint64(count - 1), values[0], values[count - 1]
    if not wraps and 2 * stride <= count:
        for early in range(stride):
            out[early] = 0.25 * (first_value + middle[early]) + 0.5 * values[early]
            late = last - np.uint64(early)
            out[late] = 0.25 * (values[late - np.uint64(stride)] + last_value) + 0.5 * values[late]
        return
    for k in range(min(stride, count)):
        for j in (k, count - 1 - k):
            left, right = max(j - stride, 0), min(j + stride, count - 1)
            if wraps:
                left, right = (j - stride) % (count - 1), (j + stride) % (count - 1)
            out[j] = 0.25 * (values[left] + values[right]) + 0.5 * values[j]


@inner
def split(bands: np.ndarray, count: int, work: np.ndarray) -> None:
    """Split the first `count` values of the last row into octaves of frequency, finest first.
    The rows then add up to those values."""
    rest, once, twice = bands[-1, :count], work[0, :count], work[1, :count]
    for band in range(len(bands) - 1):
        wraps = count < 0  # a literal False would have `binomial` compiled once more
        binomial(rest, once, 1 << band, wraps)
        binomial(once, twice, 1 << band, wraps)
        detail = bands[band]
        for j in range(count):
            detail[j] = rest[j] - twice[j]
            rest[j] = twice[j]


@inner
def local_mean(values: np.ndarray, radius: int, work: np.ndarray) -> None:
    """Two moving averages, in place. `work` is longer than the values."""
    count = len(values)
    for _ in range(2):
        work[0] = total = 0.0
        for j in range(count):
            total += values[j]
            work[j + 1] = total
        within, later, share = (
            values[radius:],
            work[2 * radius + 1 : count + 1],
            1 / (2 * radius + 1),
        )
        for j in range(len(later)):
            within[j] = (later[j] - work[j]) * share
        for k in range(min(radius, count)):
            for j in (k, count - 1 - k):
                low, high = max(j - radius, 0), min(j + radius + 1, count)
                values[j] = (work[high] - work[low]) / (high - low)


def local_means(rows: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """`local_mean` of (..., len(radii), T) values."""
    out = np.array(rows, float, order="C")
    _local_means(out.reshape(-1, out.shape[-1]), radii, np.empty(out.shape[-1] + 1))
    return out


@compiled
def _local_means(rows: np.ndarray, radii: np.ndarray, work: np.ndarray) -> None:
    for row in range(len(rows)):
        local_mean(rows[row], radii[row % len(radii)], work)


@inner
def invert(warp: np.ndarray, times: np.ndarray, places: np.ndarray, wraps: bool) -> None:
    """Where a warp reaches some rising times, counted in its own cells. Past its ends it goes on
    round the period if it `wraps`, and otherwise at its mean slope."""
    cells, cell, one = len(warp) - 1, np.uint64(0), np.uint64(1)
    first, last = warp[0], warp[cells]
    beyond = cells / (last - first)
    for j in range(len(times)):
        time = times[j]
        laps = np.floor(time - first) if wraps else 0.0
        time -= laps
        within = min(max(time, first), last)
        if within < warp[cell]:
            cell = np.uint64(0)
        cell += np.uint64(
            warp[cell + one] < within
        )  # the usual step, without a branch to mispredict
        while warp[cell + one] < within:
            cell += one
        share = (within - warp[cell]) / (warp[cell + one] - warp[cell] + 1e-300)
        places[j] = np.int64(cell) + share + cells * laps + (time - within) * beyond


def inverses(warps: np.ndarray, cells: np.ndarray, length: int, wraps: bool) -> np.ndarray:
    """`invert` of each warp at `length` times, from 0 in steps of 1 / cells[i], as fractions."""
    times = np.arange(length) / cells[:, None]
    _inverses(np.ascontiguousarray(warps), times, wraps)
    return times / (warps.shape[1] - 1)


@compiled
def _inverses(warps: np.ndarray, times: np.ndarray, wraps: bool) -> None:
    for i in range(len(warps)):
        invert(warps[i], times[i], times[i], wraps)


def in_bands(rows: np.ndarray, count: int) -> np.ndarray:
    """`split` of (..., T) values, as (..., count, T)."""
    *leading, length = rows.shape
    out = np.empty((*leading, count, length))
    out[..., -1, :] = rows
    _in_bands(out.reshape(-1, count, length), np.empty((2, length)))
    return out


@compiled
def _in_bands(rows: np.ndarray, work: np.ndarray) -> None:
    for row in range(len(rows)):
        split(rows[row], rows.shape[2], work)
