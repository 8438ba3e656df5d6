"""An alignment's amplitude and its timing, as values at each point of the template."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from ernbench.curves import spikes
from ernbench.curves.registration import Registration
from ernbench.geometry.smoothing import smooth

_MISSED = 0.04  # the share of a difference in timing that the warps may miss
_REACH = 0.05  # of the span: how far from a steep flank that can show


def timings(registration: Registration) -> np.ndarray:
    """(n, T): how long after its start each curve reaches each point, less the template's time.

    So a curve that lasts longer is later. With open ends, a shared clock sets the start.
    NaN marks what was not observed.
    """
    curves, timeline = registration.curves, registration.preparation
    delays = registration.elapsed - timeline.grid * timeline.span
    return registration.masked(-delays if curves.axis.falls else delays)


def amplitudes(registration: Registration) -> np.ndarray:
    """The (n, channels, T) aligned curves without wild samples."""
    preparation, curves = registration.preparation, registration.curves
    if preparation.derivative:
        values = registration.aligned_derivative
    elif preparation.spike_limit is not None and registration.flagged.any():
        despiked = spikes.without_spikes(curves, preparation.spike_limit)[0]
        values = preparation.at(despiked, registration.grid_warps)
    else:
        values = registration.aligned
    return registration.masked(values.reshape(len(curves), curves.channels, -1))


def leaks(values: np.ndarray, registration: Registration) -> np.ndarray:
    """(channels, T): the amplitude that one time unit of a difference in timing may leave behind.

    No alignment is perfect. A group that is still a little late differs from the rest in proportion
    to the curve's slope, and enough curves would make that significant.
    """
    preparation = registration.preparation
    mean = np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1)
    slope = np.gradient(smooth(mean, preparation.bandwidth), preparation.grid, axis=-1)
    return _MISSED * np.sqrt(_local_mean(np.square(slope)).clip(0)) / preparation.span


def _local_mean(values: np.ndarray) -> np.ndarray:
    """Under a triangular window, whose standard deviation is about `_REACH`."""
    size = max(round(2.5 * _REACH * values.shape[-1]), 1)
    return uniform_filter1d(uniform_filter1d(values, size), size)
