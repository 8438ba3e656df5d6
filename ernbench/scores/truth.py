"""Scores against a ground truth."""

import numpy as np

from ernbench.geometry import warps as w
from ernbench.scores.label_free import variance


def warp_error(true_warps: np.ndarray, warps: np.ndarray) -> float:
    """The root-mean-square spread over curves of w∘γ, which is 0 when γ undoes w."""
    return float(np.sqrt(variance(w.compose(true_warps, warps))))
