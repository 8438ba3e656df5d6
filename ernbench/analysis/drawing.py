"""What an alignment's figures are drawn from."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ernbench.analysis.labels import by_curve, numbered_groups
from ernbench.curves.alignment import Alignment
from ernbench.curves.validation import as_curves
from ernbench.plots import panels
from ernbench.plots.style import figure_of, inches
from ernbench.support import unknown

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def names_of(result: Alignment, groups: Any = ()) -> panels.Names:
    curves, table = result.curves, result.curves.table
    channels = curves.channel_names or (table.channels if table is not None else None) or ()
    time = "sample" if curves.times is None and curves.shares_grid else result.axis.name
    unit = result.unit if result.has_one_clock else (1.0, "")
    return panels.Names(time, channels, [str(name) for name in groups], unit)


def one_channel(names: panels.Names, channel: int | str, count: int) -> tuple[panels.Names, int]:
    """The names of a figure that shows only this channel, and the channel's number."""
    choices = [*names.channels] or [str(k) for k in range(count)]
    if isinstance(channel, str) and channel in choices:
        channel = choices.index(channel)
    if isinstance(channel, str) or not 0 <= channel < count:
        raise unknown("channel", str(channel), choices)
    return names._replace(channels=names.channels[channel : channel + 1]), channel


def sketch(
    result: Alignment, groups: Any = None, channels: Any = slice(None), of_derivative: bool = False
) -> panels.Sketch:
    own, grid = result.preparation, result.grid
    before, aligned, warps = result.curves.at(grid[None]), result.aligned, result.warps
    if of_derivative:
        points = own.in_windows(result.curves, grid[None]).clip(0, 1)
        before = as_curves(result.derivative_at(own.nodes), own.nodes).at(points)
        aligned = result.aligned_derivative
    if own.ends.may_cut:  # each curve is drawn at its own speed, as far as it goes
        stretch = own.span / result.curves.extent()[1]
        seen = own.ends.observed(own.in_windows(result.curves, grid * stretch))
        before = as_curves(before, grid).at((grid * stretch).clip(0, 1))
        before = np.where(seen[:, None], before, np.nan)
        aligned, warps = result.masked(aligned), result.masked(warps / stretch)
    after = aligned.reshape(before.shape)
    return panels.sketch(result.t, before[:, channels], after[:, channels], warps, groups)


def plot(
    result: Alignment, title: str, group: Any, panel: str | None, channel: Any, ax: Any, width: Any
) -> "Figure":
    """See `Alignment.plot`."""
    codes, groups = None, list[Any]()
    if group is not None:
        codes, groups = numbered_groups(by_curve(result.curves, group, "group"))
    names, channels = names_of(result, groups), slice(None)
    if channel is not None:
        names, k = one_channel(names, channel, result.curves.channels)
        channels = slice(k, k + 1)
    rows = {"": sketch(result, codes, channels)}
    if panel is None and ax is None:
        if result.derivative:
            rows[f"derivative {result.derivative}"] = sketch(result, codes, channels, True)
        return panels.five_panels(rows, title, names, inches(width))
    if ax is None:
        size = inches(width) or 5.0
        ax = figure_of(size, 0.68 * size).subplots()
    panels.one_panel(ax, rows[""], panel or "aligned", 0, names)
    if title:
        ax.set_title(title, parse_math=False)
    return ax.figure
