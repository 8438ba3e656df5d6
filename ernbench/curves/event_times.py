"""Carries the times of events between each curve and the template."""

from typing import Any

import numpy as np

from ernbench.curves.registration import Registration
from ernbench.curves.validation import as_numbers
from ernbench.geometry.ends import Ends
from ernbench.support import InputError
from ernbench.tables.axes import Axis


def to_template(registration: Registration, times: Any) -> np.ndarray:
    table, shape = _by_curve(times, len(registration.curves), registration.curves.axis)
    return on_the_axis(registration, into_template(registration, table)).reshape(shape)


def from_template(registration: Registration, times: Any) -> np.ndarray:
    table, shape = _by_curve(times, len(registration.curves), registration.axis)
    axis = registration.axis_values
    fractions = _checked((table - axis[0]) / np.ptp(axis), table, registration.ends)
    reached = out_of_template(registration, fractions / registration.preparation.reach)
    return registration.curves.axis.outward(reached).reshape(shape)


def into_template(registration: Registration, times: np.ndarray) -> np.ndarray:
    """From (n, m) rising times of the curves to points of the template's window."""
    timeline, curves, ends = registration.preparation, registration.curves, registration.ends
    start, span = curves.extent()
    points = timeline.in_windows(curves, _checked((times - start) / span, times, ends))
    return ends.canonical(ends.carry(registration.node_warps, timeline.nodes, points))


def out_of_template(registration: Registration, points: np.ndarray) -> np.ndarray:
    """The reverse of `into_template`. One row of points serves every curve."""
    timeline, curves, ends = registration.preparation, registration.curves, registration.ends
    reached = ends.canonical(ends.carry(timeline.nodes, registration.node_warps, points))
    start, span = curves.extent()
    return start + span * timeline.in_spans(curves, reached)


def on_the_axis(registration: Registration, points: np.ndarray) -> np.ndarray:
    """Points of the template's window, on the user's axis `t`."""
    axis = registration.axis_values
    return registration.axis.outward(
        axis[0] + np.ptp(axis) * registration.preparation.reach * points
    )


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
