"""The rising numbers that stand for a user's times inside ernbench."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np

from ernbench.support import InputError
from ernbench.tables.times import dates, durations, seconds

DAY = 86_400.0
PERIODS = {"clock": DAY, "month": 12.0, "weekday": 7.0}  # of the kinds that start again
_IN_BRACKETS = re.compile(r"[(\[]([^()\[\]]+)[)\]]$")  # as in "time (ms)"
_UNITS = [(2 * DAY, DAY, "days"), (7200, 3600, "hours"), (120, 60, "minutes"), (0, 1, "seconds")]


@dataclass(frozen=True)
class Axis:
    """Inside, dates and clock times count seconds, and the times of a falling axis are negated."""

    kind: str = "number"  # or "date", "clock", "month", "weekday", or a pattern such as "t#"
    falls: bool = False
    name: str = "time"
    unit_name: str = ""  # the user's own word for the unit of the times, or for that of durations

    def inward(self, given: np.ndarray, name: str) -> np.ndarray:
        """The user's times of events, which may be missing."""
        if self.kind == "date" and given.dtype.kind in "OU":
            given = dates(given.ravel(), "ISO8601").reshape(given.shape)
        if (self.kind == "date") != (given.dtype.kind == "M"):
            kind = "dates" if self.kind == "date" else "numbers"
            raise InputError(f"The curves' times are {kind}, so {name} must be {kind} too.")
        return seconds(given) * (-1 if self.falls else 1)

    def outward(self, times: np.ndarray) -> np.ndarray:
        """Times as the user counts them: dates as dates."""
        times = 0.0 - times if self.falls else times
        if self.kind != "date":
            return times
        return np.round(times * 1e6).astype("datetime64[us]")

    def durations(self, lengths: np.ndarray) -> np.ndarray:
        """Lengths of time as the user counts them: between dates, as timedeltas."""
        return np.round(lengths * 1e6).astype("timedelta64[us]") if self.kind == "date" else lengths

    def spell(self, times: np.ndarray) -> np.ndarray:
        """Times as they are written to a file."""
        if self.kind != "date":
            return self.outward(times)
        exact = np.nanmax(times) - np.nanmin(times) < DAY
        rounded = self.outward(np.round(times, 3 if exact else 0))
        return np.datetime_as_string(rounded, unit="ms" if exact else "s")

    def texts(self, times: np.ndarray) -> list[str]:
        return [x if isinstance(x, str) else f"{x:.15g}" for x in self.spell(times)]

    def unit(self, span: float) -> tuple[float, str]:
        """A unit in which to speak of such a span, and its name."""
        if self.kind in ("date", "clock"):
            if self.unit_name:
                return duration("unit", f"1{self.unit_name}"), self.unit_name
            return next((size, name) for least, size, name in _UNITS if span >= least)
        in_heading = _IN_BRACKETS.search(self.name)
        usual = {"month": "months", "weekday": "days"}.get(self.kind, "time units")
        return 1.0, self.unit_name or (in_heading[1] if in_heading else usual)

    def length_of(self, option: str, value: Any) -> float:
        """A duration, which is a number in these units, or else such as "21d" or a Timedelta."""
        if not isinstance(value, str | timedelta | np.timedelta64):
            if self.kind == "date" and value:
                raise InputError(
                    f"The times are dates, so {option}={value:g} needs a unit: '{value:g}d' for "
                    f"days, '{value:g}h', '{value:g}s', or a Timedelta."
                )
            return float(value)
        if self.kind not in ("date", "clock"):
            raise InputError(f"The times are not dates, so {option} must be a plain number.")
        return duration(option, value)


def duration(option: str, value: Any) -> float:
    found = durations([str(value)])[0]
    if not found >= 0:
        raise InputError(f"{option} must be a number, or a duration such as '21d'; got {value!r}.")
    return float(found)


def direction(times: np.ndarray) -> int:
    """1 where times rise throughout, −1 where they fall, and otherwise 0."""
    steps = np.diff(times)
    return int((steps > 0).all()) - int((steps < 0).all())


def is_even(times: np.ndarray) -> bool:
    """Whether times are evenly spaced, but for rounding, as no measurements are."""
    steps = np.diff(times)
    return len(steps) > 1 and bool(np.ptp(steps) < 0.02 * abs(steps.mean()))


def is_count(times: np.ndarray) -> bool:
    """Whether they are 0, 1, 2… or 1, 2, 3…"""
    return bool(len(times) and times[0] in (0, 1) and (np.diff(times) == 1).all())
