"""How far an alignment can be trusted, judged by planting known warps on curves like its own."""

import warnings
from typing import Any

import numpy as np
from scipy.fft import dct, idct
from scipy.ndimage import gaussian_filter1d

from ernbench.curves.alignment import Alignment
from ernbench.geometry.splines import cubic_warp
from ernbench.methods import fitting
from ernbench.methods.with_ends import WithEnds
from ernbench.scores.truth import warp_error
from ernbench.support import InputError

_MOST_CURVES, _FEWEST_CURVES, _TRIALS = 40, 4, 3


def expected_error(result: Alignment) -> float:
    """The root-mean-square error of the warps, as a fraction of the span. See `Alignment.check`."""
    rng = np.random.RandomState(0)
    rows = np.sort(rng.permutation(np.flatnonzero(~result.flagged))[:_MOST_CURVES])
    if len(rows) < _FEWEST_CURVES:
        raise InputError(f"check needs {_FEWEST_CURVES} curves from which to judge the noise.")
    ends = result.preparation.ends
    found = ends.centre(result.even_warps[rows])
    aligned = cubic_warp(result.preparation.even(result.curves[rows]), ends.inside(found))
    shape, seen, errors = ends.mean(aligned, found), ends.observed(found)[:, None], []
    left = (aligned - shape) * seen / np.sqrt(np.maximum(seen.mean(axis=0), 1e-9))
    for _ in range(_TRIALS):
        truth = ends.invert(_never_none(found[rng.permutation(len(found))], rng))
        copies = cubic_warp(shape + _noise_like(left, rng), ends.inside(truth))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warps = fitting.fit(_unfitted(result), copies).even_warps
        errors.append(warp_error(truth, warps, ends, ends) * result.preparation.reach)
    return float(np.mean(errors))


def _never_none(warps: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """Finding no timing does not prove that there is none, so some is planted even then."""
    grid = np.linspace(0, 1, warps.shape[1])
    if np.abs(warps - grid).max() > 1e-9:
        return warps
    sizes = rng.normal(0, max(grid[1], 0.01), (len(warps), 1)).clip(-0.25, 0.25)
    return grid + sizes * np.sin(np.pi * grid)


def _noise_like(left: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """New noise with each curve's own spectrum, and the size that the set has at each place.

    What alignment left has no part that looks like timing, so it cannot be used as it is.
    """
    local = gaussian_filter1d(np.square(left).mean(axis=0), min(left.shape[2] / 20, 200)) + 1e-300
    envelope = np.sqrt(local / local.mean(axis=-1, keepdims=True))
    signs = rng.choice([-1.0, 1.0], (len(left), 1, left.shape[2]))
    return envelope * idct(dct(left / (envelope + 1e-12)) * signs)


def _unfitted(result: Alignment) -> Any:
    """The same method for the copies, which are aligned to each other and count in samples."""
    options = result.model.get_params(deep=False)
    options.pop("template", None)
    own = result.preparation
    if options.get("max_shift") is not None:
        shift = own.axis.length_of("max_shift", options["max_shift"])
        options["max_shift"] = shift * (own.length - 1) / (own.span * own.reach)
    if isinstance(result.model, WithEnds):
        options |= {"ends": result.ends, "period": own.length - 1 if own.ends.wraps_round else None}
    return type(result.model)(**options)
