"""Scores that need no ground truth, of (n, channels, T) curves and (n, T) warps on an even grid."""

import numpy as np

from ernbench.geometry.ends import OPEN, PERIODIC, PINNED, Ends
from ernbench.geometry.srvf import elastic_variance, integral, srvf


def variance(curves: np.ndarray) -> float:
    """The paper's score: the mean over curves and samples of (f − mean)²."""
    return float(np.var(curves - curves[:1], axis=0).mean())


def roughness(warps: np.ndarray, ends: Ends = PINNED) -> float:
    """The root-mean-square change of log γ′ from one observed cell to the next."""
    if warps.shape[1] < 3:
        return 0.0
    log_slopes = np.log(np.maximum(np.diff(warps) * (warps.shape[1] - 1), 1e-3))
    seen = ends.observed(warps)[:, :-2] & ends.observed(warps)[:, 2:]
    squares = np.sum(np.diff(log_slopes) ** 2, axis=1, where=seen)
    return float(np.sqrt(squares / np.maximum(seen.sum(axis=1), 1)).mean())


def scores(curves: np.ndarray, warps: np.ndarray, ends: Ends = PINNED) -> dict[str, float]:
    """The variance before and after, and the scores that show how it was won."""
    q = srvf(curves)
    return {
        "variance_before": variance(curves[..., :-1] if ends is PERIODIC else curves),
        "variance": _variance_under(curves, warps, ends),
        "centred_variance": _variance_under(curves, ends.centre(warps), ends),
        "elastic_variance_before": _unless_rounding(elastic_variance(q, q), q),
        "elastic_variance": _unless_rounding(_elastic_variance_under(q, warps, ends), q),
        "warp_size": float(ends.phase_distance(warps).mean()),
        "drift": float(ends.phase_distance(warps.mean(axis=0, keepdims=True))[0]),
        "roughness": roughness(warps, ends),
    }


def _variance_under(curves: np.ndarray, warps: np.ndarray, ends: Ends) -> float:
    aligned = ends.warp(curves, warps)
    if ends is not OPEN:
        return variance(aligned[..., :-1] if ends is PERIODIC else aligned)
    squares, seen = np.square(aligned - ends.mean(aligned, warps)), ends.observed(warps)
    return float(squares.mean(axis=1).sum(where=seen) / max(seen.sum(), 1))


def _elastic_variance_under(q: np.ndarray, warps: np.ndarray, ends: Ends) -> float:
    moved = ends.act(integral(q), warps)
    if ends is not OPEN:
        return elastic_variance(q, moved)
    return np.mean(ends.distance(ends.mean_srvf(moved, warps), q, warps) ** 2)


def _unless_rounding(value: float, q: np.ndarray) -> float:
    return float(value) if value > 1e-12 * np.square(q[0]).mean() else 0.0
