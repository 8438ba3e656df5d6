"""Carries the times of events between each curve and the template."""

from typing import Any

import numpy as np

from ernbench.curves.registration import Registration
from ernbench.curves.validation import as_numbers
from ernbench.geometry.ends import Ends
from ernbench.support import InputError
from ernbench.tables.axes import Axis


def to_template(registration: Registration, times: Any) -> np.ndarray:
    timeline, curves, ends = registration.preparation, registration.curves, registration.ends
    table, shape = _by_curve(times, len(curves), curves.axis)
    start, span = curves.extent()
    points = timeline.in_windows(curves, _checked((table - start) / span, table, ends))
    reached = ends.canonical(ends.carry(registration.node_warps, timeline.nodes, points))
    axis = registration.axis_values
    on_axis = axis[0] + np.ptp(axis) * timeline.reach * reached
    return registration.axis.outward(on_axis).reshape(shape)


def from_template(registration: Registration, times: Any) -> np.ndarray:
    timeline, curves, ends = registration.preparation, registration.curves, registration.ends
    table, shape = _by_curve(times, len(curves), registration.axis)
    axis = registration.axis_values
    points = _checked((table - axis[0]) / np.ptp(axis), table, ends) / timeline.reach
    reached = ends.canonical(ends.carry(timeline.nodes, registration.node_warps, points))
    start, span = curves.extent()
    return curves.axis.outward(start + span * timeline.in_spans(curves, reached)).reshape(shape)


def _by_curve(times: Any, n: int, axis: Axis) -> tuple[np.ndarray, tuple[int, ...]]:
    """The times with a row for each curve, and the shape that the answer should have."""
    table = as_numbers(times, "times", axis)
    if table.ndim > 2 or (table.ndim == 2 and len(table) not in (1, n)):
        raise InputError(f"times needs a row for each of the {n} curves, not {table.shape}.")
    one_each = table.shape in ((), (n,))
    table = table.reshape(-1, 1) if one_each else np.atleast_2d(table)
    table = np.broadcast_to(table, (n, table.shape[1]))
    return table, (n,) if one_each else table.shape


def _checked(fractions: np.ndarray, times: np.ndarray, ends: Ends) -> np.ndarray:
    outside = ends.is_out_of_reach(fractions)
    if outside.any():
        raise InputError(
            f"The time {times[outside][0]:g} lies outside the curves. Give times in the units of "
            "t, or else in samples."
        )
    return fractions
