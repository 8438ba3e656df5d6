"""Tells blank and odd curves from the rest, so that they do not move the others."""

from dataclasses import dataclass

import numpy as np

_DEVIATIONS = 7.0  # median absolute ones, and at least a tenth, below the usual correlation
_FAINT = 0.3  # of the usual size
_SECOND_SHAPE = 0.15  # so large a share of the curves is a second shape, and is not odd


@dataclass(frozen=True)
class Usual:
    """Limits from the training curves. An odd curve correlates unusually little with the template.
    It is also faint, or has under half of the correlation that nearly all have, and holds the
    template at under half or over twice its usual size."""

    fence: float  # a correlation
    faint: float  # a size
    correlation: float
    slope: float

    @classmethod
    def of(cls, agreement: np.ndarray, sizes: np.ndarray) -> "Usual":
        """`agreement` holds each curve's correlation with the template, and its slope on it."""
        correlations = agreement[0]
        middle, faint = np.median(correlations), _FAINT * np.median(sizes)
        fence = middle - max(_DEVIATIONS * np.median(np.abs(correlations - middle)), 0.1)
        least = np.quantile(correlations[sizes >= faint], _SECOND_SHAPE, method="higher") / 2
        slope = max(np.median(agreement[1]), 1e-9)
        return cls(float(fence) * (len(sizes) >= 5), float(faint), float(least), float(slope))

    def reasons(self, agreement: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        correlations, slopes = agreement.clip(1e-9)
        is_far = correlations < self.fence
        is_unlike = (correlations < self.correlation) & (np.abs(np.log2(slopes / self.slope)) > 1)
        conditions = [is_far & (sizes < self.faint), is_far & is_unlike]
        return np.select(conditions, ["blank", "unlike the rest"], "")
