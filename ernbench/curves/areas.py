"""Warps a density, so that each stretch of it keeps its area."""

from dataclasses import replace

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.registration import Registration
from ernbench.curves.timeline import Timeline
from ernbench.geometry.ends.open import observed_mean
from ernbench.geometry.warps import sample


def warp_areas(timeline: Timeline, curves: Curves, node_warps: np.ndarray) -> np.ndarray:
    """(Y∘γ)·γ′ on the grid, from the mass that falls in each cell of the trapezoidal rule."""
    ends = timeline.ends
    edges, warped_edges = _cell_edges(timeline.nodes), _cell_edges(node_warps)
    widths = np.diff(edges)
    mass = timeline.at(curves, timeline.nodes[None]) * widths
    mass *= timeline.durations(curves)[:, None] / (np.ptp(timeline.times(curves)) * timeline.reach)
    cumulative = np.cumulative_sum(mass, axis=-1, include_initial=True)
    positions = np.interp(ends.inside(warped_edges), edges, np.arange(len(edges)))
    of_whole_laps = ends.laps(warped_edges[:, None]) * cumulative[..., -1:]
    moved = np.diff(sample(cumulative, positions) + of_whole_laps)
    return timeline.on_grid(ends.folded(moved) / ends.folded(widths))


def with_areas_kept(registration: Registration, has_own_template: bool) -> Registration:
    """The same alignment, for curves that are densities."""
    curves = registration.curves
    aligned = curves.shaped(warp_areas(registration.preparation, curves, registration.node_warps))
    registration = replace(registration, aligned=aligned)
    if not has_own_template:
        return registration
    counts = ~registration.flagged | registration.flagged.all()
    is_seen = ~np.isnan(registration.masked(aligned))
    return replace(registration, template=observed_mean(aligned[counts], is_seen[counts]))


def _cell_edges(points: np.ndarray) -> np.ndarray:
    """The two ends and the midpoints between them."""
    middles = (points[..., 1:] + points[..., :-1]) / 2
    return np.concatenate([points[..., :1], middles, points[..., -1:]], axis=-1)
