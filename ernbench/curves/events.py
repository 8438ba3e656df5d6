"""Carries the times of events between each curve and the template."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ernbench.curves.validation import as_numbers
from ernbench.geometry.ends import Ends
from ernbench.support import InputError
from ernbench.tables.axes import Axis

if TYPE_CHECKING:
    from ernbench.curves.alignment import Alignment


def to_template(result: "Alignment", times: Any) -> np.ndarray:
    own, (start, span), axis = result.preparation, result.curves.extent(), result.axis_values
    table, shape = _by_curve(times, len(result.curves), result.curves.axis)
    points = own.in_windows(result.curves, _checked((table - start) / span, table, own.ends))
    reached = own.ends.canonical(own.ends.carry(result.node_warps, own.nodes, points))
    return result.axis.outward(axis[0] + np.ptp(axis) * own.reach * reached).reshape(shape)


def from_template(result: "Alignment", times: Any) -> np.ndarray:
    own, (start, span), axis = result.preparation, result.curves.extent(), result.axis_values
    table, shape = _by_curve(times, len(result.curves), result.axis)
    points = _checked((table - axis[0]) / (axis[-1] - axis[0]), table, own.ends) / own.reach
    reached = own.ends.canonical(own.ends.carry(own.nodes, result.node_warps, points))
    times = start + span * own.in_spans(result.curves, reached)
    return result.curves.axis.outward(times).reshape(shape)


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
