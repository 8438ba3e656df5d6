"""Lists the stretches of a recording that are in no cycle, and says what each is."""

import numpy as np

from ernbench.recordings.recording import Recording

_WORTH_LISTING = 0.5  # of a cycle
_RESTING = 0.3  # of a usual cycle's standard deviation
_SOME = 20  # cycles or their worth, on which that is measured


def left_out(whole: Recording, cycles: np.ndarray, duration: float) -> tuple[np.ndarray, list[str]]:
    """The (n, 2) stretches in order, and the reason for each. `duration` is a usual cycle's."""
    gaps = _between(whole, whole.runs(duration), 0)
    unused = _between(whole, np.r_[cycles, gaps], _WORTH_LISTING * duration)
    usual = _deviation(whole, cycles[:: len(cycles) // _SOME + 1]) if len(cycles) else 0.0
    reasons = ["gap"] * len(gaps)
    for start, stop in unused:
        edges = np.linspace(start, stop, max(round((stop - start) / duration), 1) + 1)
        parts = np.c_[edges[:-1], edges[1:]][:: len(edges) // _SOME + 1]
        is_rest = _deviation(whole, parts) < _RESTING * usual
        reasons.append("rest" if is_rest else "unlike the cycles")
    stretches = np.r_[gaps, unused]
    order = stretches[:, 0].argsort()
    return stretches[order], [reasons[k] for k in order]


def _between(whole: Recording, stretches: np.ndarray, least: float) -> np.ndarray:
    """What these stretches leave of the recording, where that is longer than `least`."""
    edges = np.r_[whole.extent[0], stretches[stretches[:, 0].argsort()].ravel(), whole.extent[1]]
    pairs = edges.reshape(-1, 2)
    return pairs[pairs[:, 1] - pairs[:, 0] > least]


def _deviation(whole: Recording, stretches: np.ndarray) -> float:
    """The median of their standard deviations, over all channels."""
    parts = (whole.values[:, first : last + 1] for first, last in whole.nearest(stretches))
    return float(np.median([np.linalg.norm((part / whole.scales).std(axis=1)) for part in parts]))
