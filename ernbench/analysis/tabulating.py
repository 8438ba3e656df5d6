"""A row for each curve of an alignment, its outliers, and the median that resists them."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ernbench.curves.alignment import Alignment
from ernbench.curves.curves import Curves
from ernbench.tables.axes import DAY

FALSE_ALARMS = 0.01  # the share of ordinary curves that is flagged
_MAD_TO_SD, _MAD_EFFICIENCY = 1.4826, 0.37  # for a normal distribution
_FEWEST = 5  # curves from which to tell what is usual
_LEAST_RATIO = 1.25  # to the median: a smaller distance is no outlier, however alike the rest are
_NEGLIGIBLE = 0.03  # radians, or of the template's size
_WEISZFELD_STEPS = 200


def table(result: Alignment) -> pd.DataFrame:
    """See `Alignment.table`."""
    curves, (start, span) = result.curves, result.curves.extent()
    size = DAY if curves.axis.kind == "date" else 1
    amplitude, phase = result.amplitude_distances, result.phase_distances
    own = {
        "start": curves.axis.outward(start[:, 0]),
        "duration": span[:, 0] / size,
        "amplitude_distance": amplitude,
        "phase_distance": phase.round(12),
        "largest_shift": result.largest_shifts / size,
        "outlier": result.flagged | _outliers(result, amplitude, phase),
    }
    return with_covariates(curves, own)


def with_covariates(curves: Curves, own: dict[Any, Any]) -> pd.DataFrame:
    given = curves.table.covariates.items() if curves.table is not None else ()
    columns = {f"{name} (given)" if name in own else name: x.array for name, x in given}
    return pd.DataFrame(columns | own, curves.ids)


def _outliers(result: Alignment, amplitude: np.ndarray, phase: np.ndarray) -> np.ndarray:
    """Far from the rest in shape or in timing."""
    size = np.sqrt(np.square(result.mean_srvf).sum(axis=0).mean()) * result.preparation.srvf_unit
    return _is_far(amplitude, _NEGLIGIBLE * size) | _is_far(phase, _NEGLIGIBLE)


def _is_far(distances: np.ndarray, negligible: float) -> np.ndarray:
    """A one-sided test on square roots, which are nearer to normal than distances are. The spread
    comes from the upper half, and Student's t allows for how uncertain that is."""
    n, roots = len(distances), np.sqrt(distances)
    if n < _FEWEST:
        return np.zeros(n, bool)
    middle = np.median(roots)
    spread = _MAD_TO_SD * max(np.median(np.abs(roots - middle)), np.quantile(roots, 0.75) - middle)
    limit = middle + spread * stdtrit(_MAD_EFFICIENCY * n + 1, 1 - FALSE_ALARMS / 2)
    return (roots > limit) & (distances > max(_LEAST_RATIO * middle**2, negligible))


def median(result: Alignment) -> np.ndarray:
    """See `Alignment.median`. Weiszfeld's iteration, with the channels on their common scale."""
    values = result.aligned.reshape(len(result.aligned), result.curves.channels, -1)
    seen, weight = result.observed[:, None], result.preparation.weight
    centre = np.median(values, axis=0)
    for _ in range(_WEISZFELD_STEPS):
        gaps = np.sqrt(
            np.square((values - centre) * weight).sum(axis=1).mean(axis=1, where=seen[:, 0])
        )
        if not gaps.any():
            break
        shares = seen / np.maximum(gaps, 1e-9 * gaps.max())[:, None, None]
        total, before = shares.sum(axis=0), centre
        centre = np.divide((shares * values).sum(axis=0), total, out=before.copy(), where=total > 0)
        if np.abs((centre - before) * weight).max() < 1e-6 * np.median(gaps):
            break
    return result.curves.shaped(centre)
