"""Gives each curve its marks, where only some curves have any."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.validation import as_landmarks, as_numbers
from ernbench.geometry.ends import Ends
from ernbench.support import InputError, counted, listing, warn


def as_marks(marks: Any, curves: Curves, ends: Ends) -> tuple[np.ndarray, list[Any]]:
    """The (n, m) marks on the curves' rising times, and the names of the m events."""
    if isinstance(marks, Mapping):
        names = list(marks)
        columns = [_by_time(times, name, curves) for name, times in marks.items()]
        times = np.reshape(columns, (len(names), len(curves))).T
    elif hasattr(marks, "index") and hasattr(marks, "to_numpy"):
        frame = marks if hasattr(marks, "columns") else marks.to_frame(marks.name or "event 1")
        frame = curves.in_order(frame, some=True)
        names = list(frame.columns)
        columns = [as_numbers(own, repr(name), curves.axis) for name, own in frame.items()]
        times = np.reshape(columns, (len(names), len(curves))).T
    else:
        times = as_numbers(marks, "marks", curves.axis)
        times = times[:, None] if times.ndim == 1 else times
        if times.ndim != 2 or len(times) != len(curves):
            raise InputError(
                f"marks needs a row for each of the {len(curves)} curves, with NaN where there is "
                f"no mark, and not the shape {times.shape}. A DataFrame may have fewer rows."
            )
        names = [f"event {k + 1}" for k in range(times.shape[1])]
    if not names:
        raise InputError("marks holds no event.")
    if len(set(names)) < len(names):
        raise InputError("Two events have the same name.")
    for k in np.flatnonzero(np.isnan(times).all(axis=0)):
        raise InputError(f"No curve has a mark for {names[k]!r}.")
    as_landmarks(curves.axis.outward(times), curves, ends)  # which refuses one outside its curve
    return times, names


def _by_time(given: Any, name: Any, curves: Curves) -> np.ndarray:
    """Times on the clock of one recording. Each goes to the cycle in which it lies deepest."""
    if not curves.follow_each_other():
        raise InputError(
            "Marks can be given by their times alone only for cycles from one recording. Give a "
            "row for each curve, or rows with the curves' ids."
        )
    times = as_numbers(given, repr(name), curves.axis).ravel()
    starts, spans = (column[:, 0] for column in curves.extent())
    marks, strays = np.full(len(curves), np.nan), []
    for time in times[~np.isnan(times)]:
        depths = np.minimum(time - starts, starts + spans - time)
        row = int(depths.argmax())
        if depths[row] < 0:
            strays.append(time)
        elif np.isnan(marks[row]) or marks[row] == time:
            marks[row] = time
        else:
            both = " and ".join(curves.axis.texts(np.array([marks[row], time])))
            raise InputError(f"{curves.name(row)} has {name!r} twice, at {both}.")
    if strays:
        at = listing(curves.axis.texts(np.array(strays)))
        if np.isnan(marks).all():
            raise InputError(f"No mark for {name!r} lies in a cycle: {at}.")
        warn(f"Left out {counted(len(strays), 'mark')} for {name!r}, in no cycle: {at}.")
    return marks
