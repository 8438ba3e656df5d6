"""The figure of one alignment: curves, their mean and band, the same aligned, and the warps."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ernbench.plots.style import colour, figure_of, finish, label, legend
from ernbench.support import unknown

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_CURVES = 50
MAX_CHANNELS = 3
PANELS = {
    "curves": "Curves",
    "mean": "Mean ± 1 SD",
    "aligned": "Aligned",
    "aligned_mean": "Aligned mean ± 1 SD",
    "warps": "Warp minus identity",
}
_LONG = 2000  # samples past which panels side by side are a blur
_WIDE = 13.0  # inches: the default width
_NARROW = 6.0  # inches: the least width for five panels side by side
_CLOSE_UP = 300  # samples
Sketch = dict[str, np.ndarray]


class Names(NamedTuple):
    """What a figure calls things."""

    time: str = ""
    channels: Sequence[str] = ()
    groups: Sequence[str] = ()
    unit: tuple[float, str] = (1.0, "")  # of shifts: its size in the times' numbers, and its name


def sketch(
    times: np.ndarray, before: np.ndarray, after: np.ndarray, warps: np.ndarray, groups: Any = None
) -> Sketch:
    """All that the figure needs: some curves and warps, and the mean and band of them all.

    NaN marks what was not observed. `groups` numbers each curve's group from 0.
    """
    order = np.arange(len(before)) if groups is None else np.argsort(groups, kind="stable")
    evenly_spaced = np.unique(np.linspace(0, len(before) - 1, MAX_CURVES).astype(int))
    drawn_rows = np.sort(order[evenly_spaced])
    drawing = {"times": times, "warps": times[0] + warps[drawn_rows] * (times[-1] - times[0])}
    drawing["count"] = np.array(len(before))
    if groups is not None:
        drawing["groups"] = groups[drawn_rows]
    members = [slice(None)] if groups is None else [groups == k for k in range(groups.max() + 1)]
    for name, curves in (("before", before[:, :MAX_CHANNELS]), ("after", after[:, :MAX_CHANNELS])):
        known = np.ma.masked_invalid(curves, copy=False) if np.isnan(curves).any() else curves
        drawing[name] = curves[drawn_rows]
        for key, statistic in (("mean", np.mean), ("band", np.std)):
            by_group = [np.ma.filled(statistic(known[rows], 0), np.nan) for rows in members]
            drawing[f"{name}_{key}"] = np.array(by_group[0] if groups is None else by_group)
    return drawing


def draw(axes: "Axes", drawing: Sketch, panel: str, channel: int, names: Names) -> None:
    """Draw one of PANELS."""
    if panel not in PANELS:
        raise unknown("panel", panel, PANELS)
    times, groups = drawing["times"], drawing.get("groups")
    stage = "after" if panel.startswith("aligned") else "before"
    if panel.endswith("mean"):
        means = drawing[f"{stage}_mean"][..., channel, :]
        bands = drawing[f"{stage}_band"][..., channel, :]
        for k, (mean, band) in enumerate(zip(*np.atleast_2d(means, bands), strict=True)):
            axes.fill_between(times, mean - band, mean + band, color=colour(k), alpha=0.25, lw=0)
            axes.plot(times, mean, color=colour(k), lw=0.6 if len(times) > _LONG else 1.4)
    else:
        values = drawing[stage][:, channel]
        if panel == "warps":
            values = drawing["warps"] - times
            values = values / np.timedelta64(1, "s") if times.dtype.kind == "M" else values
            unit_size, _ = names.unit
            values = values / unit_size
            axes.axhline(0, color="0.6", lw=0.5)
        lines = axes.plot(times, values.T, lw=0.35 if len(times) > _LONG else 0.6, rasterized=True)
        if groups is not None:
            for line, group in zip(lines, groups, strict=False):
                line.set(color=colour(group), alpha=0.7)
        count = int(drawing.get("count", 0))
        if count > len(values) and panel != "warps":
            note = f"{len(values)} of {count:,} curves"
            axes.text(0.99, 0.98, note, transform=axes.transAxes, ha="right", va="top", size=7)
    finish(axes, times)


def one_panel(axes: "Axes", drawing: Sketch, panel: str, channel: int, names: Names) -> None:
    """`draw`, with the axes' labels and a legend."""
    draw(axes, drawing, panel, channel, names)
    label(axes, x=names.time)
    label(axes, y=_shift_label(names) if panel == "warps" else _channel(names, channel))
    legend(axes, names.groups)


def five_panels(
    rows: dict[str, Sketch], title: str = "", names: Names | None = None, width: float | None = None
) -> "Figure":
    """Five panels for each named sketch and each of its first channels.

    They lie in a row, or one below the other where the figure is narrow or the curves are long.
    """
    names = names or Names()
    width = width or _WIDE
    lines = [
        (name, drawing, channel)
        for name, drawing in rows.items()
        for channel in range(drawing["before"].shape[1])
    ]
    _, first_drawing, _ = lines[0]
    is_long = len(first_drawing["times"]) > _LONG
    if is_long or width < _NARROW:
        return _stacked(lines, title, names, width, is_long)
    _, unit_name = names.unit
    top = 0.35 + (0.3 if title else 0.0)
    bottom = 0.35 + (0.2 if names.time else 0.0)
    height = (1.3 + 0.6 * width / _WIDE) * len(lines) + top + bottom
    figure = figure_of(width, height, title, constrained=width < _WIDE)
    margins = {"left": 0.06, "right": 0.99, "top": 1 - top / height, "bottom": bottom / height}
    spacing = {"wspace": 0.28, **margins} if width >= _WIDE else {}
    grid = figure.subplots(len(lines), 5, squeeze=False, gridspec_kw=spacing)
    for row, (name, drawing, channel) in zip(grid, lines, strict=True):
        for axes, panel in zip(row, PANELS, strict=True):
            draw(axes, drawing, panel, channel, names)
        share_heights(row[:4])
        label(row[0], y=_row_label(name, drawing, channel, names))
        label(row[4], y=unit_name)
    for first, last, heading in zip(grid[0], grid[-1], PANELS.values(), strict=True):
        first.set_title(heading, fontsize=10 if width >= _WIDE else 8, y=1.0)
        label(last, x=names.time)
    legend(grid[0, 3], names.groups)
    return figure


def _stacked(lines: list, title: str, names: Names, width: float, is_long: bool) -> "Figure":
    """Long curves also get a close-up of the mean's tallest peak."""
    panels = ["curves", "aligned", "aligned_mean"]
    contents = [(line, panel) for line in lines for panel in panels] + [(lines[0], "warps")]
    has_close_up = is_long and width >= _NARROW
    figure = figure_of(width, (1.1 + 0.04 * width) * len(contents) + 0.4, title)
    ratios = [3, 1] if has_close_up else [3]
    _, unit_name = names.unit
    grid = figure.subplots(len(contents), len(ratios), squeeze=False, width_ratios=ratios)
    for row, ((name, drawing, channel), panel) in zip(grid, contents, strict=True):
        for axes in row:
            draw(axes, drawing, panel, channel, names)
        text = unit_name if panel == "warps" else _row_label(name, drawing, channel, names)
        label(row[0], y=text)
        row[0].set_title(PANELS[panel], fontsize=9, loc="left")
        if has_close_up:
            mean = np.atleast_2d(drawing["after_mean"][..., channel, :])[0]
            first = np.clip(np.nanargmax(mean) - _CLOSE_UP // 2, 0, len(mean) - _CLOSE_UP)
            row[1].set_xlim(drawing["times"][[first, first + _CLOSE_UP - 1]])
            row[1].set_title("Close-up", fontsize=9, loc="left")
    for axes in grid[-1]:
        label(axes, x=names.time)
    legend(grid[2, 0], names.groups)
    return figure


def share_heights(row: Sequence["Axes"]) -> None:
    low, high = zip(*(axes.get_ylim() for axes in row), strict=True)
    for axes in row:
        axes.set_ylim(min(low), max(high))


def _channel(names: Names, channel: int) -> str:
    return names.channels[channel] if channel < len(names.channels) else ""


def _row_label(name: str, drawing: Sketch, channel: int, names: Names) -> str:
    unnamed = f"channel {channel}" if drawing["before"].shape[1] > 1 else ""
    return f"{name} {_channel(names, channel) or unnamed}".strip()


def _shift_label(names: Names) -> str:
    _, unit_name = names.unit
    return f"later than the template ({unit_name})".removesuffix(" ()")


def pack(sketches: dict[str, Sketch]) -> dict[str, np.ndarray]:
    """Named sketches as the flat arrays of an `.npz`."""
    return {
        f"{name}.{key}": array
        for name, drawing in sketches.items()
        for key, array in drawing.items()
    }


def unpack(arrays: Mapping[str, np.ndarray]) -> dict[str, Sketch]:
    sketches: dict[str, Sketch] = {}
    for entry in arrays:
        name, dot, key = entry.partition(".")
        if dot:
            sketches.setdefault(name, {})[key] = arrays[entry]
    return sketches
