"""Tells blank and odd curves from the rest, so that they neither move nor move the others."""

from dataclasses import dataclass

import numpy as np

from ernbench.geometry.warps import warp

_DEVIATIONS, _LEAST_GAP = 7.0, 0.1
_UNLIKE, _FAINT = 0.5, 0.3
_MOST_UNLIKE = 0.15  # a larger share of the curves is a second group, and is not odd
_FEWEST = 5  # curves from which to tell what is usual


@dataclass(frozen=True)
class Usual:
    """How the aligned training curves usually compare with their median.

    A curve is odd if it is an outlier in its correlation with that, and is also either half as
    well correlated as is usual, or faint.
    """

    shape: np.ndarray  # (channels, T)
    fence: float  # a correlation below this is an outlier; 0 where none is
    unlike: float  # a correlation
    faint: float  # a standard deviation

    @classmethod
    def of(cls, curves: np.ndarray, warps: np.ndarray, shape: np.ndarray | None) -> "Usual":
        aligned = warp(curves, warps)
        shape = np.median(aligned, axis=0) if shape is None else shape
        correlations, sizes = _compared(aligned, shape)
        middle = float(np.median(correlations))
        gap = max(_DEVIATIONS * float(np.median(np.abs(correlations - middle))), _LEAST_GAP)
        fence = max(middle - gap, 0.0) if len(curves) >= _FEWEST else 0.0
        faint, unlike = _FAINT * float(np.median(sizes)), _UNLIKE * middle
        if np.mean((correlations < unlike) & (sizes >= faint)) > max(_MOST_UNLIKE, 1 / len(curves)):
            unlike = -1.0
        return cls(shape, fence, unlike, faint)

    def is_odd(self, curves: np.ndarray, warps: np.ndarray) -> np.ndarray:
        correlations, sizes = _compared(warp(curves, warps), self.shape)
        is_far = (correlations < self.unlike) | (sizes < self.faint)
        return is_far & (np.maximum(correlations, 0.0) < self.fence)


def _compared(aligned: np.ndarray, shape: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each curve's correlation with the shape, and its standard deviation."""
    aligned, shape = (x - x.mean(axis=-1, keepdims=True) for x in (aligned, shape))
    sizes = np.sqrt(np.square(aligned).mean(axis=(1, 2)))
    return (aligned * shape).mean(axis=(1, 2)) / (sizes * shape.std() + 1e-300), sizes
