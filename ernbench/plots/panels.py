"""The figure of one alignment: curves, their mean and band, the same aligned, and the warps."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_CURVES = 50
MAX_CHANNELS = 3
Sketch = dict[str, np.ndarray]


def sketch(times: np.ndarray, before: np.ndarray, after: np.ndarray, warps: np.ndarray) -> Sketch:
    """All that the figure needs: some curves and warps, and the mean and band of them all.

    NaN marks what was not observed.
    """
    shown = np.unique(np.linspace(0, len(before) - 1, MAX_CURVES).astype(int))
    drawing = {"times": times, "warps": times[0] + warps[shown] * (times[-1] - times[0])}
    for name, curves in (("before", before[:, :MAX_CHANNELS]), ("after", after[:, :MAX_CHANNELS])):
        drawing[name] = curves[shown]
        known = np.ma.masked_invalid(curves, copy=False) if np.isnan(curves).any() else curves
        drawing[f"{name}_mean"] = np.ma.filled(known.mean(axis=0), np.nan)
        drawing[f"{name}_band"] = np.ma.filled(known.std(axis=0), np.nan)
    return drawing


def five_panels(rows: dict[str, Sketch], title: str = "", xlabel: str = "") -> "Figure":
    """A row of five panels for each named sketch and each of its first channels."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    lines = [(name, s, c) for name, s in rows.items() for c in range(s["before"].shape[1])]
    top, bottom = 0.35 + 0.3 * bool(title), 0.35 + 0.2 * bool(xlabel)
    height = 1.9 * len(lines) + top + bottom
    figure = Figure(figsize=(13, height))
    margins = {"left": 0.06, "right": 0.99, "top": 1 - top / height, "bottom": bottom / height}
    grid = figure.subplots(len(lines), 5, squeeze=False, gridspec_kw={"wspace": 0.25, **margins})
    for axes, (name, drawing, channel) in zip(grid, lines, strict=True):
        times = drawing["times"]
        for k, stage in enumerate(("before", "after")):
            mean, band = drawing[f"{stage}_mean"][channel], drawing[f"{stage}_band"][channel]
            axes[2 * k].plot(times, drawing[stage][:, channel].T, lw=0.6, rasterized=True)
            axes[2 * k + 1].fill_between(times, mean - band, mean + band, alpha=0.3, lw=0)
            axes[2 * k + 1].plot(times, mean)
        axes[4].plot(times, drawing["warps"].T, lw=0.6, rasterized=True)
        low, high = zip(*(axis.get_ylim() for axis in axes[:4]), strict=True)
        for axis in axes[:4]:
            axis.set_ylim(min(low), max(high))
        for axis in axes:
            axis.tick_params(labelsize=8)
            time_ticks(axis, times)
            if axis is not axes[4] or times.dtype.kind != "M":
                axis.yaxis.set_major_locator(MaxNLocator(4))
        several = drawing["before"].shape[1] > 1
        axes[0].set_ylabel(f"{name} channel {channel}" if several else name, parse_math=False)
    headings = ("Curves", "Mean ± 1 SD", "Aligned", "Aligned mean ± 1 SD", "Warps")
    for first, last, heading in zip(grid[0], grid[-1], headings, strict=True):
        first.set_title(heading, fontsize=10, y=1.0)
        last.set_xlabel(xlabel, fontsize=8, parse_math=False)
    figure.suptitle(title, y=1 - 0.08 / height, parse_math=False)
    return figure


def time_ticks(axes: "Axes", times: np.ndarray) -> None:
    """A few ticks, as dates if the times are, and running the way that the times do."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
    from matplotlib.ticker import MaxNLocator

    if times.dtype.kind == "M":
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=5))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.xaxis.set_inverted(bool(times[0] > times[-1]))


def pack(sketches: dict[str, Sketch]) -> dict[str, np.ndarray]:
    """Named sketches as the flat arrays of an `.npz`."""
    return {f"{name}.{key}": array for name, s in sketches.items() for key, array in s.items()}


def unpack(arrays: Mapping[str, np.ndarray]) -> dict[str, Sketch]:
    sketches: dict[str, Sketch] = {}
    for name, dot, key in (entry.partition(".") for entry in arrays):
        if dot:
            sketches.setdefault(name, {})[key] = arrays[f"{name}.{key}"]
    return sketches
