"""Which curves lie far from the rest, in amplitude or in phase."""

import numpy as np
from scipy.special import stdtrit

FALSE_ALARMS = 0.01  # the share of ordinary curves that is flagged
_MAD_TO_SD = 1.4826  # for a normal distribution
_MAD_EFFICIENCY = 0.37  # against the standard deviation, for a normal distribution
_FEWEST = 5  # curves from which to tell what is usual
_LEAST_RATIO = 1.25  # to the median: a smaller distance is no outlier, however alike the rest are
_NEGLIGIBLE = 0.03  # radians, or of the template's norm


def limits(amplitude: np.ndarray, phase: np.ndarray, mean_srvf: np.ndarray) -> list[float]:
    """The largest amplitude and phase distances that are ordinary among these."""
    norm = np.sqrt(np.square(mean_srvf).sum(axis=0).mean())
    return [_limit(amplitude, _NEGLIGIBLE * norm), _limit(phase, _NEGLIGIBLE)]


def _limit(distances: np.ndarray, negligible: float) -> float:
    """A one-sided test on square roots, which are nearer to normal than distances are. The spread
    comes from the upper half too, and Student's t allows for how uncertain it is."""
    n = len(distances)
    if n < _FEWEST:
        return float(np.finfo(float).max)
    roots = np.sqrt(distances)
    median = np.median(roots)
    mad = np.median(np.abs(roots - median))
    upper_mad = np.quantile(roots, 0.75) - median
    sd = _MAD_TO_SD * max(mad, upper_mad)
    limit = median + sd * stdtrit(_MAD_EFFICIENCY * n + 1, 1 - FALSE_ALARMS / 2)
    return float(max(limit**2, _LEAST_RATIO * median**2, negligible))
