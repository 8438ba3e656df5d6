"""Scores that need no ground truth, of (n, channels, T) curves and (n, T) warps on an even grid."""

import numpy as np

from ernbench.geometry.ends import PINNED, Ends
from ernbench.geometry.ends.base import variance
from ernbench.geometry.ends.open import observed_mean, whole_cells
from ernbench.geometry.srvf import elastic_variance, integral, srvf


def roughness(warps: np.ndarray, ends: Ends = PINNED) -> float:
    """The root-mean-square change of log γ′ from one observed cell to the next."""
    if warps.shape[1] < 3:
        return 0.0
    log_slopes = np.log(np.maximum(np.diff(warps) * (warps.shape[1] - 1), 1e-3))
    seen = ends.observed(warps)[:, :-2] & ends.observed(warps)[:, 2:]
    squares = np.sum(np.diff(log_slopes) ** 2, axis=1, where=seen)
    return float(np.sqrt(squares / np.maximum(seen.sum(axis=1), 1)).mean())


def scores(
    curves: np.ndarray, warps: np.ndarray, ends: Ends = PINNED, in_gaps: np.ndarray | None = None
) -> dict[str, float]:
    """The variance before and after, and the scores that show how it was won.

    Values that are `in_gaps` do not count.
    """
    q, centred = srvf(curves), ends.centre(warps)
    found = {
        "variance_before": variance(ends.distinct(curves)),
        "variance": ends.variance(ends.warp(curves, warps), warps),
        "centred_variance": ends.variance(ends.warp(curves, centred), centred),
        "elastic_variance_before": _unless_rounding(elastic_variance(q, q), q),
        "elastic_variance": _unless_rounding(ends.elastic_variance(q, warps), q),
        "warp_size": float(ends.phase_distance(warps).mean()),
        "drift": float(ends.phase_distance(warps.mean(axis=0, keepdims=True))[0]),
        "roughness": roughness(warps, ends),
    }
    if in_gaps is None:
        return found

    def seen(under: np.ndarray) -> np.ndarray:
        return (ends.warp(in_gaps * 1.0, under) < 1e-9) & ends.observed(under)[:, None]

    moved, channels = ends.act(integral(q), warps), curves.shape[1]
    return found | {
        "variance_before": _variance_where(curves, ~in_gaps),
        "variance": _variance_where(ends.warp(curves, warps), seen(warps)),
        "centred_variance": _variance_where(ends.warp(curves, centred), seen(centred)),
        "elastic_variance_before": channels * _variance_where(q, whole_cells(~in_gaps)),
        "elastic_variance": channels * _variance_where(moved, whole_cells(seen(warps))),
    }


def _variance_where(values: np.ndarray, seen: np.ndarray) -> float:
    squares = np.square(values - observed_mean(values, seen))
    return float(squares.sum(where=seen) / max(seen.sum(), 1))


def _unless_rounding(value: float, q: np.ndarray) -> float:
    return float(value) if value > 1e-12 * np.square(q[0]).mean() else 0.0
