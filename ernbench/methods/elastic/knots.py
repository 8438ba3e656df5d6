"""Warps as displacements δ = γ − t at evenly spaced inner knots, straight in between."""

import numpy as np

from ernbench.geometry.compiling import compiler

_compiled = compiler()


def count_pieces(cells: int) -> int:
    """A knot every third sample on short curves, and then 64, and then one every sixteenth."""
    return min(max(min(cells // 3, 64), min(cells, 16), cells // 16), 1024)


@_compiled
def between(at_knots: np.ndarray, length: int) -> np.ndarray:
    """Interpolate (n, knots) values, which are 0 at both ends, to (n, length)."""
    n, knots = at_knots.shape
    out, padded = np.empty((n, length)), np.zeros(knots + 3)
    for i in range(n):
        for k in range(knots):
            padded[k + 1] = at_knots[i, k]
        for j in range(length):
            place = j * (knots + 1) / (length - 1)
            k = int(place)
            out[i, j] = padded[k] + (place - k) * (padded[k + 1] - padded[k])
    return out


@_compiled
def onto(values: np.ndarray, knots: int) -> np.ndarray:
    """Share each of (n, length) values between its two knots, which include the two ends."""
    n, length = values.shape
    padded = np.zeros((n, knots + 3))
    for i in range(n):
        for j in range(length):
            place = j * (knots + 1) / (length - 1)
            k = int(place)
            padded[i, k] += (k + 1 - place) * values[i, j]
            padded[i, k + 1] += (place - k) * values[i, j]
    return padded[:, : knots + 2].copy()


@_compiled
def limited(shifts: np.ndarray, max_slope: float, max_shift: float) -> np.ndarray:
    """Displacements near these whose warps rise, about as steeply as is allowed at most."""
    n, knots = shifts.shape
    out = np.empty((n, knots))
    for i in range(n):
        reached = before = 0.0
        for k in range(knots + 1):
            here = shifts[i, k] if k < knots else 0.0
            reached += min(max(1 + (here - before) * (knots + 1), 1 / max_slope), max_slope)
            before = here
            if k < knots:
                out[i, k] = reached
        for k in range(knots):
            out[i, k] = min(max(out[i, k] / reached - (k + 1) / (knots + 1), -max_shift), max_shift)
    return out
