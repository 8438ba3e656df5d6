"""Puts each curve's samples in order of time, or asks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ernbench.support import InputError
from ernbench.tables.axes import PERIODS
from ernbench.tables.reading import Question, Reading
from ernbench.tables.roles import Split
from ernbench.tables.times import check_plain

_A_RECORDING = 10  # rows: times that run on for this long before they start again were not shuffled


def unwrapped(split: Split, times: np.ndarray, kind: str) -> np.ndarray:
    """A clock that passes midnight, or months that pass December, keep counting."""
    period = PERIODS.get(kind, 0)
    if not period or not split.breaks(times) or times.max() > period:
        return times
    onward = _continued(split, times, lambda own: np.unwrap(own, period=period))
    return times if split.breaks(onward) else onward


def put_in_order(
    split: Split, times: np.ndarray, kind: str, reading: Reading, place: Callable[[Any], str] | None
) -> tuple[np.ndarray, list[str]]:
    """The times, and any note. Where they need sorting, that changes the order of `split`.

    `place` names a row. It is None for the times of a header.
    """
    if kind == "number":
        check_plain(times, reading)
    times = unwrapped(split, times, kind)
    if not (breaks := split.breaks(times)):
        return times, []
    if reading.order == "cyclic":
        step = np.median(split.steps(times))
        times = _continued(split, times, lambda own: own + _lost_in_falls(own, step))
    if len(repeats := split.repeats(times)):
        if place is None:
            raise InputError(f"Two headings have the time {times[repeats[0]]:g}.")
        raise InputError(
            f"{place(repeats.min())}: this curve has had the same time before. If the rows are "
            "several curves, name every column that tells them apart with `id`."
        )
    if not split.breaks(times):
        return times, ["Where the times start again, they were counted onward."]
    own = times[split.order]
    ends_lower = (own[split.starts] > own[split.starts + split.lengths - 1]).sum()
    is_cyclic = breaks == ends_lower and kind != "date" and not (times % 1).any()
    if not reading.order and (is_cyclic or (place and breaks * _A_RECORDING <= len(times))):
        answers = {"samples that are out of order": {"order": "sorted"}}
        if is_cyclic:
            answers["times that go round, as weeks do at New Year"] = {"order": "cyclic"}
        hint = "" if is_cyclic else " If it is several recordings, add a column that names them."
        raise Question(f"Time starts again within a curve.{hint}", answers)
    split.order = split.by_time(times)
    return times, ["The samples were sorted by time."]


def _lost_in_falls(times: np.ndarray, step: float) -> np.ndarray:
    steps = np.diff(times, prepend=times[0])
    return np.where(steps < 0, step - steps, 0).cumsum()


def _continued(split: Split, times: np.ndarray, onward: Callable[[Any], Any]) -> np.ndarray:
    found = np.empty(len(times))
    parts = np.split(times[split.order], split.starts[1:])
    found[split.order] = np.concatenate([*map(onward, parts)])
    return found
