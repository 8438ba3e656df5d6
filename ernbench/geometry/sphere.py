"""Warps as the points √γ′ of the unit sphere in L², where the phase distance is the arc."""

import numpy as np
from scipy.integrate import cumulative_trapezoid

_STEPS = 50


def roots_of(warps: np.ndarray) -> np.ndarray:
    """√γ′ at the samples. The slope there is the mean of two cells', and steadier than either."""
    slopes = np.maximum(np.gradient(warps, axis=1), 0.0)
    return np.sqrt(slopes / slopes.mean(axis=1, keepdims=True))


def warps_of(roots: np.ndarray) -> np.ndarray:
    """The warps, from 0 to 1, whose √γ′ are the roots."""
    total = cumulative_trapezoid(roots**2, initial=0)
    return total / total[:, -1:]


def log(base: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """The tangent vectors at `base` that lead to the roots, each as long as the arc."""
    cosines = (roots * base).mean(axis=1, keepdims=True)
    across = roots - cosines * base
    arcs = np.arctan2(np.sqrt(np.square(across).mean(axis=1, keepdims=True)), cosines)
    return across / np.sinc(arcs / np.pi)


def exp(base: np.ndarray, tangents: np.ndarray) -> np.ndarray:
    arcs = np.sqrt(np.square(tangents).mean(axis=1, keepdims=True))
    return np.cos(arcs) * base + np.sinc(arcs / np.pi) * tangents


def mean(roots: np.ndarray) -> np.ndarray:
    """The Karcher mean: the point from which the tangent vectors sum to zero."""
    base = roots.mean(axis=0) / np.sqrt(np.square(roots.mean(axis=0)).mean())
    for _ in range(_STEPS):
        step = log(base, roots).mean(axis=0, keepdims=True)
        base = exp(base, step)[0]
        if np.abs(step).max() < 1e-10:
            break
    return base
