"""Warps a density, so that each stretch of it keeps its area."""

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.timeline import Timeline
from ernbench.geometry.ends import PERIODIC
from ernbench.geometry.warps import sample


def warp_areas(timeline: Timeline, curves: Curves, node_warps: np.ndarray) -> np.ndarray:
    """(Y∘γ)·γ′ on the grid, from the mass that falls in each cell of the trapezoidal rule."""
    edges, warped = _cell_edges(timeline.nodes), _cell_edges(node_warps)
    widths, inside = np.diff(edges), timeline.ends.inside(warped)
    mass = timeline.at(curves, timeline.nodes[None]) * widths
    mass *= np.reshape(timeline.shares(curves), (-1, 1, 1))
    total = np.cumulative_sum(mass, axis=-1, include_initial=True)
    reached = sample(total, np.interp(inside, edges, np.arange(len(edges))))
    if timeline.ends is not PERIODIC:
        return np.diff(reached) / widths
    moved = np.diff(reached + (warped - inside)[:, None] * total[..., -1:])
    for cells in (moved, widths):  # the first cell and the last are halves of one
        cells[..., 0] = cells[..., -1] = cells[..., 0] + cells[..., -1]
    return timeline.on_grid(moved / widths)


def _cell_edges(points: np.ndarray) -> np.ndarray:
    """The two ends and the midpoints between them."""
    middles = (points[..., 1:] + points[..., :-1]) / 2
    return np.concatenate([points[..., :1], middles, points[..., -1:]], axis=-1)
