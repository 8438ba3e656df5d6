"""What an alignment's figures are drawn from."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ernbench.curves.registration import Registration
from ernbench.curves.validation import as_curves
from ernbench.plots import panels
from ernbench.plots.style import figure_of, inches
from ernbench.support import unknown

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANEL_WIDTH = 5.0  # inches, of a panel that is drawn alone
_PANEL_ASPECT = 0.68  # its height over its width


def names_of(registration: Registration, groups: Any = ()) -> panels.Names:
    curves = registration.curves
    in_table = None if curves.table is None else curves.table.channels
    time = "sample" if curves.times is None and curves.shares_grid else registration.axis.name
    unit = registration.unit if registration.has_one_clock else (1.0, "")
    return panels.Names(time, curves.channel_names or in_table or (), [*map(str, groups)], unit)


def one_channel(names: panels.Names, channel: int | str, count: int) -> tuple[panels.Names, int]:
    """The names of a figure that shows only this channel, and the channel's number."""
    choices = [*names.channels] or [str(k) for k in range(count)]
    if isinstance(channel, str) and channel in choices:
        channel = choices.index(channel)
    if isinstance(channel, str) or not 0 <= channel < count:
        raise unknown("channel", str(channel), choices)
    return names._replace(channels=names.channels[channel : channel + 1]), channel


def sketch(
    registration: Registration,
    groups: Any = None,
    channels: Any = slice(None),
    of_derivative: bool = False,
) -> panels.Sketch:
    """The arrays that the panels show."""
    timeline, curves = registration.preparation, registration.curves
    grid, warps = timeline.grid, registration.warps
    if of_derivative:
        points = timeline.in_windows(curves, grid[None]).clip(0, 1)
        before, after = registration.derivative_curves().at(points), registration.aligned_derivative
    else:
        before, after = curves.at(grid[None]), registration.aligned
    if timeline.ends.may_cut:  # each curve is drawn at its own speed, as far as it goes
        own = (grid * timeline.span - timeline.lags(curves)) / curves.spans
        has_data = timeline.ends.observed(timeline.in_windows(curves, own))
        before = np.where(has_data[:, None], as_curves(before, grid).at(own.clip(0, 1)), np.nan)
        warps = registration.elapsed / timeline.span
    if not registration.observed.all():
        after, warps = registration.masked(after), registration.masked(warps)
    after = after.reshape(before.shape)
    return panels.sketch(registration.t, before[:, channels], after[:, channels], warps, groups)


def plot(
    registration: Registration,
    title: str,
    group: Any,
    panel: str | None,
    channel: Any,
    ax: Any,
    width: Any,
) -> "Figure":
    """See `Alignment.plot`."""
    from ernbench.curves.labels import by_curve, numbered_groups  # which imports pandas

    codes, groups = None, list[Any]()
    if group is not None:
        codes, groups = numbered_groups(by_curve(registration.curves, group, "group"))
    names, channels = names_of(registration, groups), slice(None)
    if channel is not None:
        names, k = one_channel(names, channel, registration.curves.channels)
        channels = slice(k, k + 1)
    of_curves = sketch(registration, codes, channels)
    if panel is None and ax is None:
        rows = {"": of_curves}
        if order := registration.preparation.derivative:
            rows[f"derivative {order}"] = sketch(registration, codes, channels, of_derivative=True)
        return panels.five_panels(rows, title, names, inches(width))
    if ax is None:
        size = inches(width) or _PANEL_WIDTH
        ax = figure_of(size, _PANEL_ASPECT * size).subplots()
    panels.one_panel(ax, of_curves, panel or "aligned", 0, names)
    if title:
        ax.set_title(title, parse_math=False)
    return ax.figure
