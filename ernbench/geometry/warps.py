"""Warps: rows that rise from 0 to 1 on an even grid.

`sample`, `warp` and `compose` take NumPy arrays or torch tensors, and are differentiable in torch.
"""

from typing import Any

import numpy as np
from array_api_compat import array_namespace, device
from scipy.fft import dst, idst

from ernbench.support import InvalidWarps

Array = Any  # a NumPy array or a torch tensor


def identity(n: int, length: int) -> np.ndarray:
    """n warps that change nothing."""
    return np.tile(np.linspace(0.0, 1.0, length), (n, 1))


def sample(values: Array, positions: Array) -> Array:
    """Interpolate (n, channels, T) values linearly at (n, m) or (1, m) fractional indices."""
    xp = array_namespace(values)
    n, channels, length = values.shape
    left = xp.astype(positions, xp.int64).clip(None, length - 2)
    rows = xp.arange(0, n * channels * length, length, device=device(values))
    index = left[:, None, :] + rows.reshape(n, channels, 1)
    flat = values.reshape(-1)
    below, above = _take(flat, index), _take(flat[1:], index)
    return below + (positions - left)[:, None, :] * (above - below)


def _take(flat: Array, index: Array) -> Array:
    if isinstance(flat, np.ndarray):
        return flat.take(index)
    return flat.index_select(0, index.reshape(-1)).view(index.shape)  # thrice as fast as `take`


def warp(curves: Array, warps: Array) -> Array:
    """f∘γ for (n, channels, T) curves and (n, m) warps."""
    return sample(curves, warps * (curves.shape[-1] - 1))


def compose(outer: Array, inner: Array) -> Array:
    """outer∘inner, row by row; one inner warp serves all rows."""
    return warp(outer[:, None, :], inner)[:, 0]


def resample(values: Array, length: int) -> Array:
    """Any values on an even grid of another length, along their last axis."""
    *leading, old_length = values.shape
    if old_length == length:
        return values
    rows = values.reshape(-1, 1, old_length)
    if isinstance(rows, np.ndarray):
        places = np.arange(length) * ((old_length - 1) / max(length - 1, 1))
        places[-1] = (old_length - 1) * (length > 1)
        left = np.minimum(places.astype(int), old_length - 2)
        below, stretched = rows.take(left, axis=2), rows.take(left + 1, axis=2)
        stretched = (stretched - below) * (places - left) + below
    elif rows.is_cuda and old_length > 1:  # the gradient of `interpolate` does not repeat on a GPU
        grid = array_namespace(rows).linspace(0, 1, length, dtype=rows.dtype, device=rows.device)
        stretched = warp(rows, grid[None])
    else:  # several times faster in training, and it takes a single value too
        from torch.nn.functional import interpolate

        stretched = interpolate(rows, length, mode="linear", align_corners=True)
    return stretched.reshape(*leading, length)


def invert(warps: np.ndarray, grid: np.ndarray | None = None) -> np.ndarray:
    """γ⁻¹ on the same grid, which is even unless it is given."""
    grid = np.linspace(0.0, 1.0, warps.shape[1]) if grid is None else grid
    inverse = np.array([np.interp(grid, row, grid) for row in warps])
    inverse[:, 0] = 0.0
    return inverse


def inverse_mean(warps: np.ndarray) -> np.ndarray:
    """The (1, T) inverse of the mean warp."""
    return invert(warps.mean(axis=0, keepdims=True))


def centre(warps: np.ndarray) -> np.ndarray:
    """Remove what the warps have in common, so that their mean is the identity."""
    return compose(warps, inverse_mean(warps))


def framed(frames: np.ndarray, pinned: np.ndarray) -> np.ndarray:
    """Pinned warps, stretched to run between the first and the last column of `frames`."""
    return frames[:, :1] + (frames[:, -1:] - frames[:, :1]) * pinned


def unframed(warps: np.ndarray) -> np.ndarray:
    """Warps with any ends, scaled to run from 0 to 1."""
    return (warps - warps[:, :1]) / (warps[:, -1:] - warps[:, :1])


def smoothed(warps: np.ndarray, bandwidth: float) -> np.ndarray:
    """Warps without their roughness. Each is continued past its ends by a half turn about them."""
    length = warps.shape[1]
    if length < 3:
        return warps
    smooth = identity(*warps.shape)
    kept = 1 / (1 + (bandwidth * np.pi * np.arange(1, length - 1)) ** 4)
    smooth[:, 1:-1] += idst(dst((warps - smooth)[:, 1:-1], type=1) * kept, type=1)
    return np.maximum.accumulate(smooth.clip(0, 1), axis=1)


def phase_distance(warps: np.ndarray) -> np.ndarray:
    """arccos ∫√γ′: each warp's distance from the identity, in radians."""
    root = np.sqrt(np.maximum(np.diff(warps), 0.0) * (warps.shape[1] - 1))
    return 2 * np.arcsin(np.sqrt(np.mean((root - 1) ** 2, axis=1)) / 2)  # arccos is inexact at 1


def rising(warps: Any, shape: tuple[int, int]) -> np.ndarray:
    """A method's output as non-decreasing float64 rows. A fall beyond rounding is an error."""
    warps = np.asarray(warps, dtype=np.float64)
    if warps.shape != shape:
        raise InvalidWarps(f"Invalid warps: expected shape {shape}, got {warps.shape}.")
    drop = np.diff(warps).min()
    if not (drop > -1e-5 and np.isfinite(warps[:, [0, -1]]).all()):
        raise InvalidWarps("Invalid warps: each row must be finite and non-decreasing.")
    return np.maximum.accumulate(warps, axis=1) if drop < 0 else warps


def checked(warps: Any, shape: tuple[int, int]) -> np.ndarray:
    """`rising`, and exactly from 0 to 1."""
    warps = rising(warps, shape)
    end_error = max(np.abs(warps[:, 0]).max(), np.abs(warps[:, -1] - 1).max())
    if end_error >= 1e-5:
        raise InvalidWarps("Invalid warps: each row must run from 0 to 1.")
    if end_error > 0:
        warps = np.clip(warps, 0.0, 1.0)
        warps[:, 0], warps[:, -1] = 0.0, 1.0
    return warps
