"""Scores against a ground truth. A warp that is common to all curves changes neither."""

import numpy as np

from ernbench.geometry import warps as w
from ernbench.geometry.ends import PINNED, Ends
from ernbench.geometry.ends.base import variance


def warp_error(
    true_warps: np.ndarray, warps: np.ndarray, ends: Ends = PINNED, true_ends: Ends = PINNED
) -> float:
    """The root-mean-square spread over curves of w∘γ, in fractions of the span.

    It is 0 when γ undoes w. The warps are centred first, since otherwise they could win by
    lingering at a time where the true warps agree. Unless all ends are pinned, it is read along the
    true time instead, wherever a curve has data, so that no method can leave a hard part out.
    """
    if not (ends.may_move or true_ends.may_move):
        return float(np.sqrt(variance(w.compose(true_warps, w.centre(warps)))))
    times = np.linspace(*true_ends.value_range(true_warps), warps.shape[1])
    marks = true_ends.to_template(true_warps, times)
    marks = np.where(true_ends.observed(marks), true_ends.inside(marks), np.nan)
    marked = ~np.isnan(marks).all(axis=0)
    predicted = _predicted(marks[:, marked], warps, ends, mean=True)
    reached = true_ends.continued.compose(true_warps, predicted)
    gaps = true_ends.gaps(reached, times[marked])
    return float(np.sqrt(np.mean(gaps**2, where=~np.isnan(marks[:, marked]))))


def landmark_gaps(landmarks: np.ndarray, warps: np.ndarray, ends: Ends = PINNED) -> np.ndarray:
    """For each landmark, how far on average the warps put it from where it was marked.

    Each curve's landmark is carried to the template's time, and the median of those is carried
    back to each curve. `landmarks` is (n, m) fractions of the span, with NaN where one is missing.
    """
    return np.nanmean(np.abs(ends.gaps(_predicted(landmarks, warps, ends), landmarks)), axis=0)


def landmark_error(
    landmarks: np.ndarray, warps: np.ndarray, step: float, ends: Ends = PINNED
) -> float:
    """`landmark_gaps` over those of the unaligned curves, as a geometric mean over landmarks.

    Marks fall on samples, so a quarter of a sample's `step` is added to both sides.
    """
    landmarks = landmarks[:, (~np.isnan(landmarks)).sum(axis=0) > 1]
    return _over_unaligned(landmark_gaps(landmarks, warps, ends), landmarks, step)


def annotator_error(landmarks: np.ndarray, second: np.ndarray, step: float) -> float:
    """`landmark_error` for a second annotator's marks, in place of those that warps predict."""
    gaps = np.abs(second - landmarks)
    by_both = ~np.isnan(gaps).all(axis=0)
    return _over_unaligned(np.nanmean(gaps[:, by_both], axis=0), landmarks[:, by_both], step)


def _over_unaligned(gaps: np.ndarray, landmarks: np.ndarray, step: float) -> float:
    before = landmark_gaps(landmarks, w.identity(len(landmarks), 2))
    ratios = (gaps + step / 4) / (before + step / 4)
    return float(np.prod(ratios ** (1 / len(ratios))))


def scores(
    warps: np.ndarray,
    landmarks: np.ndarray | None,
    true_warps: np.ndarray | None,
    step: float,
    ends: Ends = PINNED,
    true_ends: Ends = PINNED,
) -> dict[str, float]:
    """Those of the scores that this ground truth allows. Warps are on an even grid."""
    found = {}
    if landmarks is not None and (np.isfinite(landmarks).sum(axis=0) > 1).any():
        found["landmark_error"] = landmark_error(landmarks, warps, step, ends)
    if true_warps is not None:
        still = w.identity(*warps.shape)
        found["warp_error_before"] = warp_error(true_warps, still, PINNED, true_ends)
        found["warp_error"] = warp_error(true_warps, warps, ends, true_ends)
    return found


def _predicted(marks: np.ndarray, warps: np.ndarray, ends: Ends, mean: bool = False) -> np.ndarray:
    """Where the warps put each mark in each curve, judging by the median or mean of all curves."""
    carried = ends.to_template(warps, marks)
    usual = ends.average(carried) if mean else ends.middle(carried)
    return ends.compose(warps, usual[None])
