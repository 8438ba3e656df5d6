"""The figure of events that were carried from a few marked curves to the rest."""

from typing import TYPE_CHECKING

import numpy as np

from ernbench.plots import panels
from ernbench.plots.style import colour, figure_of, finish, label, legend

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS = 6  # events that get a panel
_WIDTH, _ROW = 9.0, 1.9  # inches


def plot_events(
    elapsed: np.ndarray,
    margins: np.ndarray,
    marked: np.ndarray,
    names: panels.Names,
    width: float | None,
    aligned: tuple[panels.Sketch, np.ndarray] | None = None,
) -> "Figure":
    """A panel for each event, whose names are the `groups`. `aligned` holds the curves and the
    events' places among them, for a panel above those."""
    count = min(elapsed.shape[1], _MOST_ROWS)
    size, unit = names.unit
    figure = figure_of(width or _WIDTH, _ROW * (count + 1.4 * bool(aligned)) + 0.6)
    heights = [1.4] * bool(aligned) + [1.0] * count
    rows = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    if aligned:
        drawing, places = aligned
        panels.one_panel(rows[0], drawing, "aligned", 0, names._replace(groups=()))
        for line in rows[0].lines:
            line.set(color="0.6", alpha=0.6)
        for k, place in enumerate(places):
            rows[0].axvline(place, color=colour(k), lw=1.2)
        legend(rows[0], names.groups)
    numbers = np.arange(len(elapsed))
    for k, axes in enumerate(rows[-count:]):
        times, margin, has_mark = elapsed[:, k] / size, margins[:, k] / size, marked[:, k]
        axes.vlines(numbers, times - margin, times + margin, color=colour(k), alpha=0.4, lw=1)
        axes.plot(numbers[~has_mark], times[~has_mark], ".", color=colour(k), ms=4)
        axes.plot(numbers[has_mark], times[has_mark], "x", color="black", ms=4)
        after = " after the curve's start" * bool(aligned)
        axes.set_title(f"{names.groups[k]}{after}", size=9, loc="left", parse_math=False)
        label(axes, y=unit)
        finish(axes, np.r_[numbers, len(numbers)])
    label(rows[-1], x="curve (× is a mark, and a bar is a 90% interval)")
    return figure
