"""How far an alignment can be trusted, judged by planting known warps on curves like its own."""

import warnings

import numpy as np
from scipy.fft import dct, idct
from scipy.ndimage import gaussian_filter1d

from ernbench.curves.registration import Registration
from ernbench.geometry.splines import cubic_warp
from ernbench.methods import fitting
from ernbench.methods.base import BaseAligner
from ernbench.scores.truth import warp_error
from ernbench.support import InputError

_MOST_CURVES = 40  # that are simulated
_FEWEST_CURVES = 4  # from which to judge the noise
_TRIALS = 3


def simulated_error(registration: Registration, model: BaseAligner) -> float:
    """The root-mean-square error of the warps, in the time units of the curves.

    `model` is fitted to simulated curves, whose times count samples. See `Alignment.check`.
    """
    rng = np.random.RandomState(0)
    rows = np.sort(rng.permutation(np.flatnonzero(~registration.flagged))[:_MOST_CURVES])
    if len(rows) < _FEWEST_CURVES:
        raise InputError(f"check needs {_FEWEST_CURVES} curves from which to judge the noise.")
    timeline, ends = registration.preparation, registration.ends
    warps = ends.centre(registration.even_warps[rows])
    aligned = cubic_warp(timeline.even(registration.curves[rows]), ends.inside(warps))
    shape, observed = ends.mean(aligned, warps), ends.observed(warps)[:, None]
    residuals = (aligned - shape) * observed / np.sqrt(np.maximum(observed.mean(axis=0), 1e-9))
    errors = []
    for _ in range(_TRIALS):
        truth = ends.invert(_never_none(warps[rng.permutation(len(warps))], rng))
        simulated = cubic_warp(shape + _noise_like(residuals, rng), ends.inside(truth))
        with warnings.catch_warnings(action="ignore"):
            estimated = fitting.fit(model, simulated).even_warps
        errors.append(warp_error(truth, estimated, ends, ends) * timeline.reach)
    return float(np.mean(errors)) * float(np.median(registration.curves.spans))


def _never_none(warps: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """Finding no timing does not prove that there is none, so some is planted even then."""
    grid = np.linspace(0, 1, warps.shape[1])
    if np.abs(warps - grid).max() > 1e-9:
        return warps
    sizes = rng.normal(0, max(grid[1], 0.01), (len(warps), 1)).clip(-0.25, 0.25)
    return grid + sizes * np.sin(np.pi * grid)


def _noise_like(residuals: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """New noise with each curve's own spectrum, and the size that the set has at each place.

    What alignment left has no part that looks like timing, so it cannot be used as it is.
    """
    n, _, length = residuals.shape
    local = gaussian_filter1d(np.square(residuals).mean(axis=0), min(length / 20, 200)) + 1e-300
    envelope = np.sqrt(local / local.mean(axis=-1, keepdims=True))
    signs = rng.choice([-1.0, 1.0], (n, 1, length))
    return envelope * idct(dct(residuals / (envelope + 1e-12)) * signs)
