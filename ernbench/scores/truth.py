"""Scores against a ground truth. A warp that is common to all curves changes neither."""

import numpy as np

from ernbench.geometry import warps as w
from ernbench.scores.label_free import variance


def warp_error(true_warps: np.ndarray, warps: np.ndarray) -> float:
    """The root-mean-square spread over curves of w∘γ, in fractions of the span.

    It is 0 when γ undoes w. The warps are centred first, since otherwise they could win by
    lingering at a time where the true warps agree.
    """
    return float(np.sqrt(variance(w.compose(true_warps, w.centre(warps)))))


def landmark_gaps(landmarks: np.ndarray, warps: np.ndarray) -> np.ndarray:
    """For each landmark, how far on average the warps put it from where it was marked.

    Each curve's landmark is carried to the template's time, and the median of those is carried
    back to each curve. `landmarks` is (n, m) fractions of the span, with NaN where one is missing.
    """
    grid = np.linspace(0, 1, warps.shape[1])
    carried = [np.interp(own, warp, grid) for own, warp in zip(landmarks, warps, strict=True)]
    predicted = w.compose(warps, np.nanmedian(carried, axis=0)[None])
    return np.nanmean(np.abs(predicted - landmarks), axis=0)


def landmark_error(landmarks: np.ndarray, warps: np.ndarray, step: float) -> float:
    """`landmark_gaps` over those of the unaligned curves, as a geometric mean over landmarks.

    Marks fall on samples, so a quarter of a sample's `step` is added to both sides.
    """
    landmarks = landmarks[:, (~np.isnan(landmarks)).sum(axis=0) > 1]
    after, before = (landmark_gaps(landmarks, own) for own in (warps, w.identity(len(warps), 2)))
    return float(np.prod(((after + step / 4) / (before + step / 4)) ** (1 / len(after))))


def scores(
    warps: np.ndarray, landmarks: np.ndarray | None, true_warps: np.ndarray | None, step: float
) -> dict[str, float]:
    """Those of the scores that this ground truth allows. Warps are on an even grid."""
    found = {}
    if landmarks is not None and (np.isfinite(landmarks).sum(axis=0) > 1).any():
        found["landmark_error"] = landmark_error(landmarks, warps, step)
    if true_warps is not None:
        found["warp_error_before"] = warp_error(true_warps, w.identity(*warps.shape))
        found["warp_error"] = warp_error(true_warps, warps)
    return found
