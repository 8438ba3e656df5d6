"""Keeps bad samples, such as a sensor's −9999, and odd curves out of what `fit` fixes."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ernbench.curves.curves import Curves

_SPIKE = 4.0  # times the usual range of a curve
_SMALLEST_ORDINARY = 0.2  # times the usual range of a curve
_LARGEST_ORDINARY = 5.0


def spike_limit(curves: Curves) -> np.ndarray:
    """By channel, how far from its neighbours a sample must lie to be taken for a fault.

    The usual range is the lower quartile, so most of the curves may have faults.
    """
    usual = np.quantile(_ranges(curves), 0.25, axis=0, method="lower")
    return np.where(usual > 0, _SPIKE * usual, np.finfo(float).max)


def without_spikes(curves: Curves, limit: np.ndarray) -> tuple[Curves, np.ndarray]:
    """The curves with each spike replaced by the median of five samples, and which had any.

    A spike must also dwarf the rest of its own curve, so a curve that is merely large keeps all.
    """
    spiked, values = np.zeros(len(curves), bool), curves.values
    for row, channel in np.argwhere(_ranges(curves) > limit):
        samples = curves.values[row, channel, : curves.lengths[row]]
        # Not scipy's median_filter, which in 1.15 corrupts memory on a curve under five samples.
        usual = np.median(sliding_window_view(np.pad(samples, 2, "reflect"), 5), axis=1)
        bad = np.abs(samples - usual) > max(limit[channel], _SPIKE * np.ptp(usual))
        if bad.any():
            values = values if spiked.any() else values.copy()
            values[row, channel, : len(samples)] = np.where(bad, usual, samples)
            spiked[row] = True
    return replace(curves, values=values), spiked


def ordinary(curves: Curves) -> Curves:
    """The curves that are neither far smaller nor far larger than most."""
    ranges = _ranges(curves)
    usual = np.quantile(ranges, 0.5, axis=0, method="lower")
    sizes = (ranges[:, usual > 0] / usual[usual > 0]).max(axis=1, initial=0.0)
    kept = (sizes >= _SMALLEST_ORDINARY) & (sizes <= _LARGEST_ORDINARY)
    return curves[kept] if kept.any() and not kept.all() else curves


def _ranges(curves: Curves) -> np.ndarray:
    values = curves.values
    if curves.lengths.min() < values.shape[2]:  # padding must not count
        values = np.where(curves.unpadded(), values, values[..., :1])
    return np.ptp(values, axis=2).astype(float)
