"""The figures of a comparison of groups, of principal components, and of clusters."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ernbench.plots import panels
from ernbench.plots.panels import Names, Sketch
from ernbench.plots.style import colour, figure_of, finish, inches, label, legend

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEVIATIONS = (-2, -1, 0, 1, 2)
_PANEL, _MOST_ACROSS = 3.3, 4  # inches, and panels


class Groups(NamedTuple):
    drawing: Sketch
    timings: np.ndarray  # (groups, T)
    intervals: list[Any]  # of (kind, channel, start, end)
    p: dict[str, float]
    channels: Sequence[Any]  # as the intervals name them


def groups(found: Groups, names: Names, title: str, ax: Any, width: Any) -> "Figure":
    times, count = found.drawing["times"], found.drawing["after"].shape[1]
    count = count if ax is None else 1
    every = _axes(count + 1, title, ax, width)
    for k, axes in enumerate(every):
        kind = "amplitude" if k < count else "timing"
        if kind == "amplitude":
            panels.draw(axes, found.drawing, "aligned_mean", k, names)
            channel = found.channels[k]
            label(axes, names.time, str(channel) or "aligned mean ± 1 SD")
        else:
            axes.axhline(0, color="0.6", lw=0.5)
            for group, later in enumerate(found.timings):
                axes.plot(times, later, color=colour(group), lw=1.4)
            finish(axes, times)
            label(axes, names.time, f"later than average ({names.unit[1]})")
            channel = ""
        for own in (own for own in found.intervals if tuple(own[:2]) == (kind, channel)):
            axes.axvspan(*own[2:], color="0.88", lw=1, zorder=0)
        axes.set_title(f"{kind.capitalize()}: p = {found.p[kind]:.2g}", fontsize=9, loc="left")
    legend(every[0], names.groups)
    return every[0].figure


def modes(
    times: np.ndarray, found: dict[str, np.ndarray], names: Names, title: str, ax: Any, width: Any
) -> "Figure":
    """Each mode is a curve for each of DEVIATIONS."""
    every = _axes(len(found), title, ax, width)
    for axes, (heading, curves) in zip(every, found.items(), strict=False):
        for step, curve in zip(DEVIATIONS, curves, strict=True):
            own = "black" if not step else colour(int(step > 0))
            style = (
                {"alpha": 0.45}
                if abs(step) == 1
                else {"label": f"{step:+} SD".replace("+0 SD", "mean")}
            )
            axes.plot(times, curve, color=own, lw=1.1, **style)
        finish(axes, times)
        label(axes, names.time, "".join(names.channels))
        axes.set_title(heading, fontsize=9, loc="left")
    every[0].legend(fontsize=7, frameon=False, handlelength=1.2)
    return every[0].figure


def clusters(sketches: list[Sketch], names: Names, title: str, ax: Any, width: Any) -> "Figure":
    every = _axes(len(sketches), title, ax, width)
    for k, (axes, drawing) in enumerate(zip(every, sketches, strict=False)):
        panels.draw(axes, drawing | {"groups": drawing["groups"] + k}, "aligned", 0, names)
        axes.plot(drawing["times"], drawing["after_mean"][0, 0], color="black", lw=1.3)
        label(axes, names.time, "".join(names.channels))
        axes.set_title(f"Cluster {k} (n = {drawing['count']})", fontsize=9, loc="left")
    panels.share_heights(every)
    return every[0].figure


def _axes(count: int, title: str, given: Any, width: Any) -> list[Any]:
    """The user's axes, or those of a new figure with as many across as fit."""
    if given is not None:
        return list(np.ravel(given))[:count]
    size = inches(width) or _PANEL * min(count, _MOST_ACROSS)
    across = int(np.clip(size / _PANEL + 0.3, 1, count))
    down = -(-count // across)
    grid = figure_of(size, 2.3 * down + 0.3 * bool(title), title).subplots(
        down, across, squeeze=False
    )
    for spare in grid.flat[count:]:
        spare.remove()
    return list(grid.flat[:count])
