"""Prediction intervals from the errors on cases that were left out (the jackknife)."""

import numpy as np

FEWEST = 9  # errors; a new one is the largest of ten with a chance of one in ten


def bound(errors: np.ndarray) -> float:
    """What a new error stays within nine times in ten, whatever their distribution. It is NaN
    where there are too few to say."""
    rank = -(-FEWEST * (len(errors) + 1) // (FEWEST + 1))
    return float(np.sort(errors)[rank - 1]) if len(errors) >= FEWEST else np.nan


def medians_of_the_others(values: np.ndarray) -> np.ndarray:
    """For each value, the median of the rest; NaN for one that is alone."""
    n, order = len(values), np.argsort(values, kind="stable")
    if n < 2:
        return np.full(n, np.nan)
    middles = np.array([(n - 2) // 2, (n - 1) // 2])
    return values[order][middles + (middles >= order.argsort()[:, None])].mean(axis=1)
