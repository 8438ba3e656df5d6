"""Scores that need no ground truth, of (n, channels, T) curves and (n, T) warps on an even grid."""

import numpy as np

from ernbench.geometry import warps as w
from ernbench.geometry.srvf import act, elastic_variance, integral, srvf


def variance(curves: np.ndarray) -> float:
    """The paper's score: the mean over curves and samples of (f − mean)²."""
    return float(np.var(curves - curves[:1], axis=0).mean())


def roughness(warps: np.ndarray) -> float:
    """The root-mean-square change of log γ′ from one cell to the next."""
    if warps.shape[1] < 3:
        return 0.0
    log_slopes = np.log(np.maximum(np.diff(warps) * (warps.shape[1] - 1), 1e-3))
    return float(np.sqrt(np.mean(np.diff(log_slopes) ** 2, axis=1)).mean())


def scores(curves: np.ndarray, warps: np.ndarray) -> dict[str, float]:
    """The variance before and after, and the scores that show how it was won."""
    q = srvf(curves)
    return {
        "variance_before": variance(curves),
        "variance": variance(w.warp(curves, warps)),
        "centred_variance": variance(w.warp(curves, w.centre(warps))),
        "elastic_variance_before": _elastic(q, q),
        "elastic_variance": _elastic(q, act(integral(q), warps)),
        "warp_size": float(w.phase_distance(warps).mean()),
        "drift": float(w.phase_distance(warps.mean(axis=0, keepdims=True))[0]),
        "roughness": roughness(warps),
    }


def _elastic(q: np.ndarray, moved: np.ndarray) -> float:
    value = float(elastic_variance(q, moved))
    return value if value > 1e-12 * np.square(q[0]).mean() else 0.0
