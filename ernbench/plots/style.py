"""What all figures of curves have in common."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ernbench.support import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which people with a colour deficiency can tell apart
_COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"
_COLUMN = 3.4  # inches
_MOST_NAMED = 16  # groups in a legend


def colour(group: int) -> Any:
    from matplotlib import colormaps

    if group < len(_COLOURS):
        return _COLOURS[group]
    shade, hue = divmod((group - len(_COLOURS)) % 20, 5)  # tab20b has five hues in four shades
    return colormaps["tab20b"](4 * hue + shade)


def inches(width: float | str | None) -> float | None:
    """A width, which may be "column" for one column of a journal's page."""
    if width == "column":
        return _COLUMN
    if isinstance(width, str) or not (width is None or 1 <= width <= 100):
        raise InputError(f"width must be 'column', or from 1 to 100 inches; got {width!r}.")
    return width


def label(axes: "Axes", x: str = "", y: str = "") -> None:
    """Label the axes. The text may be the user's, so it is never parsed as a formula."""
    for axis, text in ((axes.xaxis, x), (axes.yaxis, y)):
        if text:
            axis.set_label_text(text, fontsize=8, parse_math=False)


def figure_of(width: float, height: float, title: str = "", constrained: bool = True) -> "Figure":
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height), layout="constrained" if constrained else None)
    if title:
        position = {} if constrained else {"y": 1 - 0.08 / height}
        figure.suptitle(title, parse_math=False, **position)
    return figure


def finish(axes: "Axes", times: np.ndarray) -> None:
    """A few ticks, as dates if the times are, and running the way that the times do."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
    from matplotlib.ticker import MaxNLocator

    if times.dtype.kind == "M":
        locator = AutoDateLocator(minticks=2, maxticks=6)
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(4))
    axes.xaxis.set_inverted(bool(times[0] > times[-1]))
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)


def legend(axes: "Axes", groups: Sequence[str]) -> None:
    from matplotlib.lines import Line2D

    if 0 < len(groups) <= _MOST_NAMED:
        lines = [Line2D([], [], color=colour(k)) for k in range(len(groups))]
        names = [f" {name}" for name in groups]  # a leading underscore would hide one
        drawn = axes.legend(
            lines, names, fontsize=7, frameon=False, handlelength=1.2, handletextpad=0.2
        )
        for text in drawn.get_texts():
            text.set_parse_math(False)
