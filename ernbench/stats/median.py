"""The geometric median of curves."""

import numpy as np

_MOST_STEPS = 200


def geometric_median(values: np.ndarray, observed: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Of (n, channels, T) curves that are `observed` at (n, T) points, by Weiszfeld's iteration.

    The (channels, 1) `scales` put the channels on a common scale.
    """
    median = np.median(values, axis=0)
    for _ in range(_MOST_STEPS):
        squares = np.square((values - median) * scales).sum(axis=1)
        distances = np.sqrt(squares.mean(axis=1, where=observed))
        if not distances.any():
            break
        weights = observed[:, None] / np.maximum(distances, 1e-9 * distances.max())[:, None, None]
        total, before = weights.sum(axis=0), median
        median = np.divide(
            (weights * values).sum(axis=0), total, out=before.copy(), where=total > 0
        )
        if np.abs((median - before) * scales).max() < 1e-6 * np.median(distances):
            break
    return median
