"""Times as people write them, and the rising numbers that stand for them inside."""

import re
import warnings
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np

from ernbench.support import InputError
from ernbench.tables.numbers import number

DAY = 86_400.0
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NAMED = {
    name[:letters]: (kind, float(k))
    for kind, names in (("month", _MONTHS), ("weekday", _WEEKDAYS))
    for k, name in enumerate(names.split(), 1)
    for letters in (3, 4, 9)
}
PERIODS = {"clock": DAY, "month": 12.0, "weekday": 7.0}  # of the kinds that start again
_DATE = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}\b.*|\d{4}-\d\d(-\d\dT.*)?|\d{4}-?Q[1-4]|"
    rf"(?=.*\b({'|'.join(name[:3] for name in _MONTHS.split())})).*\b\d{{4}}\b.*",
    re.I,
)
_CLOCK = re.compile(r"(\d+):(\d\d)(?::(\d\d))?([.,]\d+)? ?(?:([ap])\.?m\.?)?", re.I)
_NUMBERED = re.compile(r"(\D*?)((?:(?<![^\s_=(])[-−])?\d+(?:[.,]\d+)?)(\D*)")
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
            given = dates(given.ravel()).reshape(given.shape)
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
    import pandas as pd

    text = (
        re.sub(r"(?<=[\d ])[dw]\b", lambda m: m[0].upper(), value)
        if isinstance(value, str)
        else value
    )
    try:
        found = pd.Timedelta(text).total_seconds()
    except ValueError:
        found = np.nan
    if not found >= 0 or (isinstance(value, str) and number(value) is not None):
        raise InputError(f"{option} must be a number, or a duration such as '21d'; got {value!r}.")
    return found


def seconds(times: np.ndarray) -> np.ndarray:
    """Dates and durations in seconds, and numbers as they are."""
    if times.dtype.kind not in "Mm":
        return times.astype(float)
    unit = "us" if np.datetime_data(times.dtype)[0] in "YM" else np.datetime_data(times.dtype)[0]
    times = times.astype(f"{times.dtype.kind}8[{unit}]")
    return (times - np.zeros((), times.dtype)) / np.timedelta64(1, "s")


def direction(times: np.ndarray) -> int:
    """1 where times rise throughout, −1 where they fall, and otherwise 0."""
    steps = np.diff(times)
    return int((steps > 0).all()) - int((steps < 0).all())


def unwrapped(times: np.ndarray, kind: str) -> np.ndarray:
    """A clock that passes midnight, or months that pass December, keep counting."""
    period = PERIODS.get(kind, 0)
    if not period or direction(times) > 0 or times.max() > period:
        return times
    onward = np.unwrap(times, period=period)
    return onward if direction(onward) else times


def look(cell: str, decimal: str = ".") -> tuple[str, float]:
    """The kind of time that a cell could be, or "", and its value unless it is a date."""
    if (value := None if cell.endswith("%") else number(cell, decimal)) is not None:
        return "number" * bool(np.isfinite(value)), value
    if clock := _CLOCK.fullmatch(cell):
        hours = int(clock[1]) % 12 + 12 * (clock[5] in "pP") if clock[5] else int(clock[1])
        part = float(f"0.{(clock[4] or '.0')[1:]}")
        if clock[4] and not clock[3]:  # minutes, and seconds with a fraction
            return "clock", 60 * hours + int(clock[2]) + part
        return "clock", 3600 * hours + 60 * int(clock[2]) + int(clock[3] or 0) + part
    if named := _NAMED.get(cell.lower().rstrip(".")):
        return named
    if _DATE.fullmatch(cell):
        return "date", np.nan
    if numbered := _NUMBERED.fullmatch(cell.lower()):
        value = float(numbered[2].replace(",", ".").replace("−", "-"))
        return f"{numbered[1]}#{numbered[3]}", value
    return "", np.nan


def parse(cells: list[str], kind: str, decimal: str, day_first: bool | None) -> np.ndarray:
    """Cells as times of one kind, with NaN for any that is none."""
    if kind == "date":
        return seconds(dates(cells, day_first))
    found = (look(cell, decimal) for cell in cells)
    return np.array([value if own == kind else np.nan for own, value in found])


def dates(cells: Any, day_first: bool | None = None) -> np.ndarray:
    """Dates, or their text, as datetime64 in UTC. What is no date becomes NaT."""
    import pandas as pd

    def read(**options: Any) -> np.ndarray:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            found = pd.to_datetime(cells, errors="coerce", utc=True, **options)
        return np.asarray(found.tz_localize(None), "datetime64[us]")

    if not np.isnat(iso := read(format="ISO8601")).any():
        return iso
    fields = [m for cell in cells if (m := re.match(r"(\d\d?)([-/.])(\d\d?)\2", str(cell)))]
    if fields and day_first is None:
        firsts, others = ({int(match[k]) for match in fields} for k in (1, 3))
        day_first = max(firsts) > 12 or fields[0][2] == "."
        if not day_first and max(others) <= 12 and len(firsts) + len(others) > 2:
            raise InputError(
                f"The date {fields[0].string!r} could start with the day or the month. "
                "Settle it with --day-first or --month-first."
            )
    alike = read(dayfirst=bool(day_first and fields))
    return (
        read(format="mixed", dayfirst=bool(day_first and fields))
        if np.isnat(alike).any()
        else alike
    )
