"""Weighs one set of warps against another, such as free ones against slight ones or none."""

from dataclasses import dataclass

import numpy as np
from scipy.fft import dct, idct

from ernbench.geometry import warps as w
from ernbench.geometry.splines import cubic_warp
from ernbench.methods.elastic import bands

# Of the variance that was there, warps that only fit noise leave at least 60%, and warps that put
# other peaks in the place of missing ones at least a quarter.
_BEYOND_NOISE, BEYOND_DOUBT = 0.57, 0.25
EXPLAINED = 0.04  # of the curves' variance: with less left, no other start is worth trying


@dataclass(frozen=True)
class Evidence:
    """How well some warps account for an average curve."""

    likelihoods: np.ndarray  # logarithms, under two kinds of noise, up to a constant
    complexity: float
    unexplained: float  # the variance that is left

    @classmethod
    def of(cls, left: np.ndarray, complexity: float = 0.0) -> "Evidence":
        """From `left_over`, taken as stationary noise and as noise that varies along the curve."""
        shares = bands.shares(left.shape[2])
        squares = np.square(bands.split(left)).mean(axis=0) / shares + bands.NOISE_FLOOR
        stationary = np.broadcast_to(squares.mean(axis=-1, keepdims=True), squares.shape)
        logs = np.log([stationary, bands.local_means(squares)])
        return cls(
            -(logs * shares).sum(axis=(1, 2, 3)) / 2, complexity, float(unexplained(left).mean())
        )

    def beats(self, other: "Evidence", margin: float) -> bool:
        """Whether the gain in likelihood pays for the added complexity, with a margin.

        Warps that explain more of the variance than fitting noise ever does need only some gain,
        and those that explain nearly all of it need none.
        """
        gain = (self.likelihoods - other.likelihoods).max()
        if self.unexplained < _BEYOND_NOISE * other.unexplained:
            return bool(gain > 0 or self.unexplained < BEYOND_DOUBT * other.unexplained)
        return bool(gain > self.complexity - other.complexity + margin)


def unexplained(left: np.ndarray) -> np.ndarray:
    """The variance of what is left over, for each curve."""
    return np.square(left).mean(axis=(1, 2))


def left_over(curves: np.ndarray, warps: np.ndarray, shape: np.ndarray | None) -> np.ndarray:
    """Each curve less the template, in its own time, where no warp can hurry past a misfit.

    A difference in level does not count: a large warp alone changes a curve's mean.
    """
    if shape is None:
        expected = _means_of_the_others(cubic_warp(curves, warps))
    else:
        expected = np.broadcast_to(shape, curves.shape)
    left = curves - cubic_warp(expected, w.invert(warps))
    return left - left.mean(axis=2, keepdims=True)


def _means_of_the_others(aligned: np.ndarray) -> np.ndarray:
    """Without the frequencies at which such a mean is mostly noise. Interpolation weakens those,
    which would otherwise count in favour of any warp at all."""
    terms, others = dct(aligned), len(aligned) - 1
    noise = bands.blur(terms.var(axis=0, ddof=1), 2) / len(aligned)
    kept = 1 - noise / np.maximum(bands.blur(np.square(terms.mean(axis=0)), 2), noise + 1e-300)
    return idct(kept * (terms.sum(axis=0) - terms) / others)
