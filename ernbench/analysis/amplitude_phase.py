"""An alignment's amplitude and its timing, as values at each point of the template."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from ernbench.curves import spikes
from ernbench.curves.registration import Registration
from ernbench.geometry.smoothing import smooth

_REACH = 0.05  # of the span: a leftover shift is taken to be the same over about this much
_RIDGE = 0.02  # of the mean squared slope: where the mean is far flatter, no shift is fitted


def timings(registration: Registration) -> np.ndarray:
    """(n, T): how long after its start each curve reaches each point, less the template's time.

    So a curve that lasts longer is later. With open ends, a shared clock sets the start.
    NaN marks what was not observed.
    """
    curves, timeline = registration.curves, registration.preparation
    delays = registration.elapsed - timeline.grid * timeline.span
    return registration.masked(-delays if curves.axis.falls else delays)


def amplitudes(registration: Registration) -> tuple[np.ndarray, np.ndarray]:
    """The (n, channels, T) aligned curves without wild samples, and the same for testing."""
    preparation, curves = registration.preparation, registration.curves
    if preparation.derivative:
        values = registration.aligned_derivative
    elif preparation.spike_limit is not None and registration.flagged.any():
        despiked = spikes.without_spikes(curves, preparation.spike_limit)[0]
        values = preparation.at(despiked, registration.grid_warps)
    else:
        values = registration.aligned
    values = registration.masked(values.reshape(len(curves), curves.channels, -1))
    return values, _without_leftover_timing(values, registration)


def _without_leftover_timing(values: np.ndarray, registration: Registration) -> np.ndarray:
    """No alignment is perfect. A curve that is still a little late differs from the mean in
    proportion to its slope, which a large group would show as a difference in amplitude. So the
    part of each difference that a smooth shift explains is taken out."""
    preparation = registration.preparation
    observed, weight = ~np.isnan(values), preparation.weight
    mean = np.nansum(values, axis=0) / np.maximum(observed.sum(axis=0), 1)
    residuals = np.where(observed, values - mean, 0.0)
    slope = np.gradient(smooth(mean, preparation.bandwidth), preparation.grid, axis=-1)
    information = _local_mean(np.square(slope * weight).sum(axis=0))
    shift = _local_mean((residuals * slope * weight**2).sum(axis=1))
    shift /= np.maximum(information, 0.0) + _RIDGE * information.mean() + 1e-300
    return values - shift[:, None] * slope


def _local_mean(values: np.ndarray) -> np.ndarray:
    """Under a triangular window, whose standard deviation is about `_REACH`."""
    size = max(round(2.5 * _REACH * values.shape[-1]), 1)
    return uniform_filter1d(uniform_filter1d(values, size), size)
