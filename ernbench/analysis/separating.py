"""An alignment's amplitude and its timing, as values at each point of the template."""

from functools import partial

import numpy as np
from scipy.ndimage import uniform_filter1d

from ernbench.curves import spikes
from ernbench.curves.alignment import Alignment
from ernbench.geometry.smoothing import smooth

_REACH = 0.05  # of the span: a leftover shift is taken to be the same over about this much
_RIDGE = 0.02  # of the mean squared slope: where the mean is far flatter, no shift is fitted


def timings(result: Alignment) -> np.ndarray:
    """(n, T): how long after its start each curve reaches each point, less the template's time.

    So a curve that lasts longer is later. NaN marks what was not observed.
    """
    elapsed = result.warps * result.curves.extent()[1] - result.grid * result.preparation.span
    return result.masked(-elapsed if result.curves.axis.falls else elapsed)


def amplitudes(result: Alignment) -> tuple[np.ndarray, np.ndarray]:
    """The (n, channels, T) aligned curves without wild samples, and the same for testing."""
    own, curves = result.preparation, result.curves
    if result.derivative:
        values = result.aligned_derivative
    else:
        values = result.aligned
        if own.spike_limit is not None and result.flagged.any():
            curves = spikes.without_spikes(curves, own.spike_limit)[0]
            values = own.at(curves, own.on_grid(result.node_warps))
    values = result.masked(values.reshape(len(curves), curves.channels, -1))
    return values, _without_leftover_timing(values, result)


def _without_leftover_timing(values: np.ndarray, result: Alignment) -> np.ndarray:
    """No alignment is perfect. A curve that is still a little late differs from the mean in
    proportion to its slope, which a large group would show as a difference in amplitude. So the
    part of each difference that a smooth shift explains is taken out."""
    seen, weight = ~np.isnan(values), result.preparation.weight
    mean = np.nansum(values, axis=0) / np.maximum(seen.sum(axis=0), 1)
    left = np.where(seen, values - mean, 0.0)
    slope = np.gradient(smooth(mean, result.smoothing), result.grid, axis=-1)
    nearby = partial(uniform_filter1d, size=max(round(2.5 * _REACH * len(result.grid)), 1))
    information = nearby(nearby(np.square(slope * weight).sum(axis=0)))
    shift = nearby(nearby((left * slope * weight**2).sum(axis=1)))
    shift /= np.maximum(information, 0.0) + _RIDGE * information.mean() + 1e-300
    return values - shift[:, None] * slope
