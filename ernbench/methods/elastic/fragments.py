"""Finds where a short curve lies in a far longer one.

The coarsest grid has only a row or two for such a fragment, so it cannot place it.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.timeline import Timeline
from ernbench.recordings.recording import Recording
from ernbench.recordings.segmentation import best_match

_SHORT = 0.25  # of the reference's duration
_FEWEST_SAMPLES = 16  # a curve with fewer fits anywhere


def are_fragments(curves: Curves, reference: Curves) -> np.ndarray:
    """Which curves are so short: in time, or in samples unless both have times."""
    is_short = curves.lengths < _SHORT * reference.longest
    if curves.times is not None and reference.times is not None:
        is_short = curves.spans[:, 0] < _SHORT * reference.spans[0, 0]
    return is_short & (curves.counts() >= _FEWEST_SAMPLES)


def are_parts_of(reference: Curves, curves: Curves) -> bool:
    """Whether the fragments occur in the reference beyond chance, as a rule. Otherwise they may be
    the whole of it, in a shorter time."""
    rows = np.flatnonzero(are_fragments(curves, reference))
    whole = _recording(reference, 0)
    found = [best_match(whole, _recording(curves, row))[1] for row in rows]
    return 2 * sum(found) > len(found)


def homes(curves: Curves, template: Curves, timeline: Timeline) -> np.ndarray:
    """`Timeline.home`, but a fragment that no clock places lies where it fits the template best."""
    home, whole = timeline.home(curves), _recording(template, 0)
    is_unplaced = timeline.lags(curves)[:, 0] == 0
    if timeline.given_extent:
        starts = curves.extent()[0][:, 0]
        is_unplaced &= (starts < whole.extent[0]) | (starts > whole.extent[1])
    for row in np.flatnonzero(are_fragments(curves, template) & is_unplaced):
        if match := best_match(whole, _recording(curves, row))[0]:
            start, stop = (np.array(match) - whole.extent[0]) / np.ptp(whole.extent)
            home[row] = (np.array([0, 1]) - start) / (stop - start)
    return home


def _recording(curves: Curves, row: Any) -> Recording:
    one, length = curves[[row]], curves.lengths[row]
    times = None if one.times is None else one.time_table()[0, :length]
    return Recording(replace(one.rearranged(lambda values: values[..., :length]), times=times))
