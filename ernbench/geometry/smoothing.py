"""Smoothing by a roughness penalty, which is diagonal in the cosine basis.

The smoothed curve minimises ∫(f − g)² + h⁴·∫g″² on [0, 1]. The bandwidth h is a fraction of the
time span, so one value serves curves of any length.
"""

import numpy as np
from scipy.fft import dct, idct, irfft, rfft

from ernbench.support import chunks

# Cross-validation is best for the curve, but the SRVF needs its slope. On simulated curves this
# factor cut the warp error by 7 to 30%, and larger ones cut it no further.
_FOR_SLOPES = 1.5


def _penalty(length: int, bandwidth: np.ndarray | float) -> np.ndarray:
    """The roughness of each cosine."""
    frequency = 2 * (length - 1) * np.sin(np.pi * np.arange(length) / (2 * length))
    return np.square(np.square(bandwidth * frequency))


def smooth(curves: np.ndarray, bandwidth: float, level_ends: bool = False) -> np.ndarray:
    """Smooth along the last axis. A constant curve stays exactly so, and a straight line straight.

    Cosines alone would also penalise the slope at each end, as if the curve were mirrored there.
    `level_ends` leaves it so, for models that were fitted that way.
    """
    length = curves.shape[-1]
    if not bandwidth or (length < 3 and not level_ends):
        return curves
    kept = 1 / (1 + _penalty(length, bandwidth))
    terms = dct(curves - curves[..., :1], norm="ortho") * kept
    if not level_ends:
        # Woodbury's formula takes the two end slopes out of the penalty. Their sum involves only
        # the odd cosines, and their difference only the even ones.
        angles = np.pi * np.arange(length) / (2 * length)
        slopes = np.sin(angles) ** 2 * np.cos(angles)
        shares = np.cos(angles) ** 2
        weight = 64 * (bandwidth * (length - 1)) ** 4 / length
        for first in (1, 2):
            orders = slice(first, None, 2)
            denominator = (4 * (shares[orders] * kept[orders]).sum() + 2 * (first - 1)) / length
            excess = (terms[..., orders] * slopes[orders]).sum(axis=-1, keepdims=True)
            terms[..., orders] += excess * (weight / denominator) * slopes[orders] * kept[orders]
    return curves[..., :1] + idct(terms, norm="ortho")


def smooth_round(curves: np.ndarray, bandwidth: float) -> np.ndarray:
    """`smooth` for closed curves, whose last sample repeats the first. The seam is smooth too."""
    cells = curves.shape[-1] - 1
    if not bandwidth or cells < 2:
        return curves
    angles = np.pi * np.arange(cells // 2 + 1) / cells
    penalty = (2 * bandwidth * cells * np.sin(angles)) ** 4
    kept = 1 / (1 + penalty)
    once_round = irfft(rfft(curves[..., :-1] - curves[..., :1]) * kept, cells)
    return curves[..., :1] + np.concatenate([once_round, once_round[..., :1]], axis=-1)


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
        for chunk in chunks(len(candidates), len(power)):
            penalty = _penalty(len(power), candidates[chunk, None])
            removed = penalty / (1 + penalty)
            residual[chunk] += np.sum(removed**2 * power, axis=1)
            freedom[chunk] += len(rows) * removed.sum(axis=1)
    best = int(np.argmin(residual / freedom**2))
    return _FOR_SLOPES * float(candidates[best]) if best else 0.0
