"""Simulated curves: the paper's equation 5, and shapes under known warps."""

from collections.abc import Callable

import numpy as np


def _bump(t: np.ndarray, centre: float, width: float) -> np.ndarray:
    return np.exp(-0.5 * ((t - centre) / width) ** 2)


SHAPES: dict[str, Callable[[np.ndarray], np.ndarray]] = {  # each about 1 from bottom to top
    "peak": lambda t: _bump(t, 0.5, 0.12),
    "twin": lambda t: _bump(t, 0.3, 0.08) + 0.7 * _bump(t, 0.7, 0.08),
    "wave": lambda t: 0.5 * np.sin(6 * np.pi * t),
    "chirp": lambda t: 0.5 * np.sin(2 * np.pi * (t + 2 * t**2)),
}


def equation5(n: int, length: int, seed: int, noise: float = 0.12) -> np.ndarray:
    """The paper's simulation as printed, but for the noise.

    The printed deviation of 1.2 alone has twice the total variance that the paper reports; 0.12
    gives that total. Its γ decreases for half of the curves, so there are no true warps.
    """
    rng = np.random.default_rng(seed)
    gamma = 1 / (1 + np.exp(rng.normal(0, 5, (n, 1)) * np.linspace(0, 1, length)))
    shape = 2 * np.sin(2 * np.pi * gamma) ** 2 + 0.05 * np.cos(2 * np.pi * gamma + 1.2)
    return rng.normal(1, 0.2, (n, 1)) ** 2 * shape + rng.normal(0, noise, (n, length))


def warped(
    n: int, length: int, seed: int, shape: str = "twin", warping: float = 0.4, noise: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Curves a·(shape∘w) + noise, and their true warps w.

    log w′ is a random sum of three cosines whose first has the deviation `warping`. Heights a
    vary by 10%, and `noise` is a deviation as a share of the height.
    """
    rng = np.random.default_rng(seed)
    orders = np.arange(1, 4)
    middles = (np.arange(length - 1) + 0.5) / (length - 1)
    log_slopes = rng.normal(0, warping / orders, (n, 3)) @ np.cos(np.pi * np.outer(orders, middles))
    warps = np.cumulative_sum(np.exp(log_slopes), axis=1, include_initial=True)
    warps /= warps[:, -1:]
    curves = rng.normal(1, 0.1, (n, 1)) * SHAPES[shape](warps)
    return curves + rng.normal(0, noise, curves.shape), warps
