"""Smoothing by a roughness penalty, which is diagonal in the cosine basis.

The smoothed curve minimises ∫(f − g)² + h⁴·∫g″² on [0, 1]. The bandwidth h is a fraction of the
time span, so one value serves curves of any length.
"""

import numpy as np
from scipy.fft import dct, idct

# Cross-validation is best for the curve, but the SRVF needs its slope. On simulated curves this
# factor cut the warp error by 7 to 30%, and larger ones cut it no further.
_FOR_SLOPES = 1.5


def _removed(length: int, bandwidth: np.ndarray | float) -> np.ndarray:
    """The share of each cosine that smoothing takes away."""
    frequency = 2 * (length - 1) * np.sin(np.pi * np.arange(length) / (2 * length))
    penalty = np.square(np.square(np.multiply.outer(bandwidth, frequency)))
    return penalty / (1 + penalty)


def smooth(curves: np.ndarray, bandwidth: float) -> np.ndarray:
    """Smooth along the last axis. A constant curve stays exactly constant."""
    if not bandwidth:
        return curves
    kept = 1 - _removed(curves.shape[-1], bandwidth)
    return curves[..., :1] + idct(dct(curves - curves[..., :1]) * kept)


def choose_bandwidth(groups: list[np.ndarray]) -> float:
    """One bandwidth for all curves, by generalised cross-validation; 0 where they are clean.

    Each group holds curves of one length, as they were sampled: interpolating first would
    correlate the noise and hide it.
    """
    groups = [group for group in groups if group.shape[-1] >= 8]
    if not groups:
        return 0.0
    longest = max(group.shape[-1] for group in groups)
    candidates = np.geomspace(0.25 / longest, 0.1, 48)
    residual, freedom = np.zeros((2, len(candidates)))
    for group in groups:
        rows = group.reshape(-1, group.shape[-1])
        power = np.square(dct(rows - rows[:, :1], norm="ortho")).sum(axis=0)
        for k, bandwidth in enumerate(candidates):
            removed = _removed(len(power), bandwidth)
            residual[k] += np.sum(removed**2 * power)
            freedom[k] += len(rows) * removed.sum()
    best = int(np.argmin(residual / freedom**2))
    return _FOR_SLOPES * float(candidates[best]) if best else 0.0
