"""Cubic interpolation, for finding warps to a small part of a sample."""

import numpy as np

from ernbench.geometry.compiling import compiler

_compiled = compiler()


def cubic_warp(curves: np.ndarray, warps: np.ndarray) -> np.ndarray:
    """f∘γ for (n, channels, T) curves and (n, m) warps, by Catmull-Rom splines."""
    curves = np.require(curves, float, ["C", "W"])
    warps = np.require(warps, float, ["C", "W"])
    return _cubic_warp(curves, warps)


@_compiled
def _cubic_warp(curves: np.ndarray, warps: np.ndarray) -> np.ndarray:
    n, channels, length = curves.shape
    out = np.empty((n, channels, warps.shape[1]))
    for i in range(n):
        for channel in range(channels):
            f = curves[i, channel]
            for j in range(warps.shape[1]):
                place = warps[i, j] * (length - 1)
                k = max(min(int(place), length - 2), 0)
                u = place - k
                b, c = f[k], f[k + 1]
                a = f[k - 1] if k > 0 else 2 * b - c  # the ends go straight on
                d = f[k + 2] if k < length - 2 else 2 * c - b
                bend = 2 * a - 5 * b + 4 * c - d + u * (3 * (b - c) + d - a)
                out[i, channel, j] = b + u * (c - a + u * bend) / 2
    return out
