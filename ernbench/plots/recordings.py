"""The figure of a recording that was cut into cycles."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ernbench.plots.panels import MAX_CURVES, Names
from ernbench.plots.style import colour, figure_of, finish, label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WIDTH, _HEIGHT = 11.0, 5.2  # inches
_MOST_POINTS = 4_000  # of the whole recording; each pair is the range of the samples it stands for


def segmented(
    times: np.ndarray,
    values: np.ndarray,
    cycles: np.ndarray,
    scores: np.ndarray,
    outward: Callable[[np.ndarray], np.ndarray],
    names: Names,
    width: float | None,
) -> "Figure":
    """`times` and the (n, 2) `cycles` are rising numbers, and `outward` gives the user's own."""
    figure = figure_of(width or _WIDTH, _HEIGHT * min((width or _WIDTH) / _WIDTH, 1) ** 0.3)
    axes = figure.subplot_mosaic([["whole", "whole"], ["cycles", "scores"]])
    channel = names.channels[0] if names.channels else ""
    size, unit = names.unit

    firsts = np.arange(0, len(times), 2 * len(times) // _MOST_POINTS + 1)
    ranges = np.c_[np.fmin.reduceat(values, firsts), np.fmax.reduceat(values, firsts)].ravel()
    at = times[firsts].repeat(2)
    started, stopped = (np.searchsorted(np.sort(edge), at, "right") for edge in cycles.T)
    axes["whole"].plot(outward(at), ranges, color="0.65", lw=0.6)
    for k in range(2):  # neighbours get different colours, where there is room to tell them apart
        is_drawn = (started > stopped) & (started % 2 == k if len(cycles) < 400 else k == 0)
        axes["whole"].plot(outward(at), np.where(is_drawn, ranges, np.nan), color=colour(k), lw=0.6)
    axes["whole"].set_title("The recording; grey is in no cycle", size=9, loc="left")
    label(axes["whole"], x=names.time, y=channel)
    finish(axes["whole"], outward(times[[0, -1]]))

    for first, last in np.searchsorted(times, cycles[:: len(cycles) // MAX_CURVES + 1]):
        part = slice(first, last + 1)
        elapsed = (times[part] - times[first]) / size
        axes["cycles"].plot(elapsed, values[part], color=colour(0), lw=0.5, alpha=0.5)
    axes["cycles"].set_title("Cycles, as they were cut", size=9, loc="left")
    label(axes["cycles"], x=f"{unit} after the start", y=channel)
    finish(axes["cycles"], np.arange(2))

    axes["scores"].plot(outward(cycles[:, 0]), scores, ".", color=colour(0), ms=4)
    axes["scores"].set_title("How like the template each is", size=9, loc="left")
    label(axes["scores"], x=names.time, y="score")
    finish(axes["scores"], outward(times[[0, -1]]))
    return figure
