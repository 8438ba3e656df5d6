"""Times as people write them. This tells their kind and their format, and pandas reads them."""

import re
import warnings
from collections import Counter
from typing import Any

import numpy as np

from ernbench.support import InputError
from ernbench.tables.numbers import NUMBER, numbers
from ernbench.tables.reading import PLAIN, Answers, Question, Reading

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NAMED = {
    name[:letters]: (kind, float(k))
    for kind, names in (("month", _MONTHS), ("weekday", _WEEKDAYS))
    for k, name in enumerate(names.split(), 1)
    for letters in (3, 4, 9)
}
_MONTH = "|".join(name[:3] for name in _MONTHS.split())
_DATE = re.compile(
    rf"\d{{1,4}}[-/.](\d\d?|{_MONTH})[-/.]\d{{1,4}}(\D.*)?|\d{{4}}-(0\d|1[0-2])|\d{{4}}-?Q[1-4]|"
    rf"(?=.*\b({_MONTH})).*\b\d{{4}}\b.*",
    re.I,
)
_ANY_ORDER = re.compile(r"\d\d?([-/.])\d\d?\1(\d{4}|\d\d)(.*)")
_ORDERS = {"day first": "dmy", "month first": "mdy", "year first": "ymd"}
_CLOCK = re.compile(r"(-?\d+ days?,? \+?)?\d+:\d\d(:\d\d)?([.,]\d+)? ?([ap]\.?m\.?)?", re.I)
_NUMBERED = re.compile(r"(\D*?)((?:(?<![^\s_=(])[-−])?\d+(?:[.,]\d+)?)(\D*)")
_PADDED = {"%H:%M": "{}:00", "%M:%S": "0:{}", "%H:%M:%S": "{}"}  # these may pass 24 hours
_PACKED = {4: "%H%M", 6: "%H%M%S", 8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


def kind_of(cell: str) -> str:
    """The kind of time that a cell could be, or "". See `Axis.kind`."""
    for kind, pattern in ("number", NUMBER), ("clock", _CLOCK), ("date", _DATE):
        if pattern.fullmatch(cell):
            return kind
    if numbered := _NUMBERED.fullmatch(cell.lower()):
        return f"{numbered[1]}#{numbered[3]}"
    return _NAMED.get(cell.lower().rstrip("."), [""])[0]


def kinds_of(cells: list[str]) -> list[str]:
    """Where durations have several units, as "45 min" and "1 h" have, they are of one kind."""
    kinds = [*map(kind_of, cells)]
    units = [kind for kind in set(kinds) if re.fullmatch("# ?[a-z]+", kind)]
    units = [kind for kind in units if np.isfinite(durations([kind.replace("#", "1")])[0])]
    return ["clock" if kind in units else kind for kind in kinds] if len(units) > 1 else kinds


def usual_kind(cells: list[str]) -> str:
    return Counter(kinds_of(cells) or [""]).most_common(1)[0][0]


def parse(cells: Any, kind: str, reading: Reading, heading: str = "") -> tuple[np.ndarray, str]:
    """Cells as times, with NaN for any that is none; and their kind, which a format may change."""
    form = None if reading.time_format == PLAIN else reading.time_format
    if kind == "date" or re.search("%[YyGdmbBj]", form or ""):
        return seconds(dates(cells, form or _date_format(cells, reading.day_first))), "date"
    if kind == "clock" or form:
        form = form or _clock_format(cells, heading)
        if form not in _PADDED:
            return seconds(dates(cells, form) - np.datetime64("1900")), "clock"
        return durations([_PADDED[form].format(cell) for cell in cells]), "clock"
    if "#" in kind:
        found = (_NUMBERED.fullmatch(cell) if kind_of(cell) == kind else None for cell in cells)
        return numbers([own[2].replace(",", ".") if own else "" for own in found])[0], kind
    if kind != "number":
        named = (_NAMED.get(cell.lower().rstrip("."), ("", 0)) for cell in cells)
        return np.array([value if own == kind else np.nan for own, value in named]), kind
    return numbers(cells, reading.decimal or ".")[0], kind


def dates(cells: Any, form: str | None = None) -> np.ndarray:
    """As datetime64 in UTC. What is no date becomes NaT."""
    import pandas as pd

    if len(cells) and re.search(r"(GMT|UTC)[-+]", str(cells[0])):  # pandas would turn the sign
        cells = [re.sub(r"(GMT|UTC)(?=[-+])", "", cell) for cell in cells]
    if form and "%V" in form and "%u" not in form:  # a week begins on its Monday
        cells, form = [f"{cell} 1" for cell in cells], f"{form} %u"
    try:
        found = pd.to_datetime(cells, format=form, errors="coerce", utc=True)
    except ValueError as error:
        raise InputError(f"`time_format` cannot be {form!r} ({error}).") from None
    return np.asarray(found.tz_localize(None), "datetime64[us]")


def durations(cells: list[str]) -> np.ndarray:
    """In seconds. pandas would take a bare number for nanoseconds."""
    import pandas as pd

    texts = [re.sub(r"(?<=\d),(?=\d)", ".", cell) for cell in cells]
    texts = [re.sub(r"(?<=[\d ])[dw]$", lambda unit: unit[0].upper(), cell) for cell in texts]
    texts = ["" if NUMBER.fullmatch(cell) else cell for cell in texts]
    return seconds(pd.to_timedelta(texts, errors="coerce").to_numpy())


def seconds(times: np.ndarray) -> np.ndarray:
    """Dates and durations in seconds, and numbers as they are."""
    if times.dtype.kind not in "Mm":
        return times.astype(float)
    unit = "us" if np.datetime_data(times.dtype)[0] in "YM" else np.datetime_data(times.dtype)[0]
    times = times.astype(f"{times.dtype.kind}8[{unit}]")
    return (times - np.zeros((), times.dtype)) / np.timedelta64(1, "s")


def _date_format(cells: Any, day_first: bool | None) -> str:
    from pandas.tseries.api import guess_datetime_format

    some = [cell for cell in cells[:: len(cells) // 50 + 1] if _DATE.fullmatch(cell)]
    cell = max(some, key=lambda own: (len(own), "May" not in own), default="")  # May is no guide
    if not (match := _ANY_ORDER.fullmatch(cell)):
        if not np.isnat(dates([cell], "ISO8601")[0]):
            return "ISO8601"
        with warnings.catch_warnings(action="ignore"):
            return guess_datetime_format(re.sub("(?<=GMT)[-+].*", "?", cell).upper()) or "mixed"
    mark, year, clock = match.groups()
    orders = ["dmy"] if mark == "." else ["dmy", "mdy", "ymd"][: 3 if len(year) == 2 else 2]
    orders = orders if day_first is None else ["dmy" if day_first else "mdy"]
    forms = {
        name: mark.join(f"%{x}" for x in own) for name, own in _ORDERS.items() if own in orders
    }
    forms = {
        name: form.replace("y", "Y") if len(year) > 2 else form for name, form in forms.items()
    }
    forms = {name: form + _like(clock) for name, form in forms.items()}
    read = {name: dates(cells, form) for name, form in forms.items()}
    fewest = min(np.isnat(own).sum() for own in read.values())
    fits = [name for name in forms if np.isnat(read[name]).sum() == fewest]
    if len({read[name].tobytes() for name in fits}) > 1:
        answers = {
            f"the {name}": {"time_format": forms[name]}
            if "year" in name
            else {"day_first": "day" in name}
            for name in fits
        }
        raise Question(f"The order of the parts of {cell!r} is not clear.", answers)
    return forms[fits[0]]


def _clock_format(cells: Any, heading: str) -> str:
    short = [cell for cell in cells if re.fullmatch(r"\d+:\d\d([.,]\d+)?", cell)]
    if 2 * len(short) <= len([cell for cell in cells if _CLOCK.fullmatch(cell)]):
        twelve = (cell for cell in cells[:50] if re.search(r":\d\d ?[ap]m$", cell, re.I))
        return _like(next(twelve, "0:00:00"))
    if re.search(r"(?<!:m)(?<!:)m+:s", heading, re.I) or not short[-1][-3:].startswith(":"):
        return "%M:%S"
    if max(int(cell.partition(":")[0]) for cell in short) > 24 and "h:m" not in heading.lower():
        answers = {"hours": {"time_format": "%H:%M"}, "minutes": {"time_format": "%M:%S"}}
        raise Question(f"{short[-1]!r} could start with hours or with minutes.", answers)
    return "%H:%M"


def _like(clock: str) -> str:
    """The format of a time of day."""
    hours = "%I" if re.search("[ap]m", clock, re.I) else "%H"
    parts = {r"(GMT|UTC)?[-+][\d:]+$|Z$": "%z", r"\d+:\d\d": f"{hours}:%M", r":\d\d": ":%S"}
    for part, directive in (parts | {r"\.\d+": ".%f", "(?i)[ap]m": "%p"}).items():
        clock = re.sub(part, directive, clock, count=1)
    return clock


def check_plain(times: np.ndarray, reading: Reading) -> None:
    """Ask about whole numbers that jump as a clock or a calendar does, such as 20240131."""
    distinct = np.unique(times[:10_000])[:1000]
    if reading.time_format or (distinct % 1).any() or distinct[0] < 0:
        return
    steps, digits = np.unique(np.diff(distinct)), len(f"{distinct[-1]:.0f}")
    digits += digits % 2
    cells = [f"{time:0{digits}.0f}" for time in distinct] if len(steps) > 1 or digits > 6 else []
    forms = [_PACKED.get(digits), *["%Y%m", "%G%V"] * (digits == 6)] if cells else []
    answers: Answers = {}
    for form in filter(None, forms):
        read = dates(cells, form)
        if form == "%Y%m":
            read = read.astype("datetime64[M]")
        if not np.isnat(read).any() and ("%d" in form or len(set(np.diff(read))) < len(steps)):
            shown = str(read[-1]).removeprefix("1900-01-01T").partition(".")[0]
            answers[shown.removesuffix("T00:00:00")] = {"time_format": form}
    if answers:
        answers["a plain number"] = {"time_format": PLAIN}
        raise Question(f"The time {cells[-1]} could be one of a calendar or a clock.", answers)
