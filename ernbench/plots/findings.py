"""The figures of a comparison of groups, of principal components, and of clusters."""

from math import ceil
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ernbench.plots import panels
from ernbench.plots.panels import Names, Sketch
from ernbench.plots.style import colour, figure_of, finish, inches, label, legend

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEVIATIONS = (-2, -1, 0, 1, 2)
_PANEL_WIDTH = 3.3  # inches


class Panel(NamedTuple):
    """What one term does to the amplitude or to the timing."""

    term: str
    kind: str
    channel: Any
    p: float
    intervals: list[tuple[Any, Any]]


def groups(
    found: list[Panel],
    drawing: Sketch,
    timings: list[np.ndarray],
    names: Names,
    title: str,
    ax: Any,
    width: Any,
) -> "Figure":
    """The groups' mean curves, and their timing."""
    all_axes = _axes(2, title, ax, width)
    for axes, panel in zip(all_axes, found, strict=False):
        if panel.kind == "amplitude":
            panels.draw(axes, drawing, "aligned_mean", 0, names)
            label(axes, names.time, str(panel.channel) or "aligned mean ± 1 SD")
        else:
            axes.axhline(0, color="0.6", lw=0.5)
            for group, later in enumerate(timings):
                axes.plot(drawing["times"], later, color=colour(group), lw=1.4)
            finish(axes, drawing["times"])
            label(axes, names.time, f"later than average ({names.unit[1]})")
        _shade(axes, panel, panel.kind.capitalize())
    legend(all_axes[0], names.groups)
    return all_axes[0].figure


def effects(
    found: list[Panel], bands: list[Any], names: Names, title: str, ax: Any, width: Any
) -> "Figure":
    """Each panel's rows of `Comparison.bands`."""
    all_axes = _axes(len(found), title, ax, width, most_across=2)
    for axes, panel, rows in zip(all_axes, found, bands, strict=False):
        axes.axhline(0, color="0.6", lw=0.5)
        for k, (_, own) in enumerate(rows.groupby("contrast", sort=False)):
            times = own["at"].to_numpy()
            axes.fill_between(times, own.low, own.high, color=colour(k), alpha=0.25, lw=0)
            axes.plot(times, own.effect, color=colour(k), lw=1.4)
        finish(axes, times)
        of_amplitude = f"effect on {panel.channel}" if panel.channel != "" else "effect"
        label(
            axes, names.time, f"later ({names.unit[1]})" if panel.kind == "timing" else of_amplitude
        )
        legend(axes, rows.contrast.unique())
        _shade(axes, panel, f"{panel.term}, {panel.kind}")
    return all_axes[0].figure


def _shade(axes: Any, panel: Panel, heading: str) -> None:
    for start, end in panel.intervals:
        axes.axvspan(start, end, color="0.88", lw=1, zorder=0)
    axes.set_title(f"{heading}: p = {panel.p:.2g}", fontsize=9, loc="left", parse_math=False)


def modes(
    times: np.ndarray, found: dict[str, np.ndarray], names: Names, title: str, ax: Any, width: Any
) -> "Figure":
    """Each mode is a curve for each of DEVIATIONS."""
    all_axes = _axes(len(found), title, ax, width)
    for axes, (heading, curves) in zip(all_axes, found.items(), strict=False):
        for step, curve in zip(DEVIATIONS, curves, strict=True):
            axes.plot(times, curve, lw=1.1, **_mode_style(step))
        finish(axes, times)
        label(axes, names.time, "".join(names.channels))
        axes.set_title(heading, fontsize=9, loc="left")
    all_axes[0].legend(fontsize=7, frameon=False, handlelength=1.2)
    return all_axes[0].figure


def _mode_style(deviations: int) -> dict[str, Any]:
    if deviations == 0:
        return {"color": "black", "label": "mean"}
    side = colour(1) if deviations > 0 else colour(0)
    if abs(deviations) == 1:
        return {"color": side, "alpha": 0.45}
    return {"color": side, "label": f"{deviations:+} SD"}


def clusters(sketches: list[Sketch], names: Names, title: str, ax: Any, width: Any) -> "Figure":
    all_axes = _axes(len(sketches), title, ax, width)
    for k, (axes, drawing) in enumerate(zip(all_axes, sketches, strict=False)):
        panels.draw(axes, drawing | {"groups": drawing["groups"] + k}, "aligned", 0, names)
        axes.plot(drawing["times"], drawing["after_mean"][0, 0], color="black", lw=1.3)
        label(axes, names.time, "".join(names.channels))
        axes.set_title(f"Cluster {k} (n = {drawing['count']})", fontsize=9, loc="left")
    panels.share_heights(all_axes)
    return all_axes[0].figure


def _axes(count: int, title: str, given: Any, width: Any, most_across: int = 4) -> list[Any]:
    """The user's axes, or those of a new figure with as many across as fit."""
    if given is not None:
        return list(np.ravel(given))[:count]
    size = inches(width) or _PANEL_WIDTH * min(count, most_across)
    across = int(np.clip(size / _PANEL_WIDTH + 0.3, 1, count))
    down = ceil(count / across)
    title_height = 0.3 if title else 0.0
    figure = figure_of(size, 2.3 * down + title_height, title)
    grid = figure.subplots(down, across, squeeze=False)
    for spare in grid.flat[count:]:
        spare.remove()
    return list(grid.flat[:count])
