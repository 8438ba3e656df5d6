"""Numbers and times as people spell them."""

import re
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from ernbench.io.cells import Cells
from ernbench.support import InputError

MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-", "–", "—", "."}
_NUMBER = re.compile(r"[-+−]?[\d.,' \xa0\u202f]*\d[.,]?([eE][-+−]?\d+)?")
_GROUPED = {
    mark: re.compile(rf"[-+−]?[1-9]\d{{0,2}}([{mark}' \xa0\u202f]\d{{3}})+([^\d{mark}]\d*)?")
    for mark in ".,"
}
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}.*|\d{4}-\d\d|(?=.*[A-Za-z]{3}).*\b\d{4}\b.*")
_CLOCK = re.compile(r"\d+:\d\d(:\d\d([.]\d+)?)?")
_NUMBERED = re.compile(r"(\D*?)(\d+(?:[.,]\d+)?)(\D*)")


def decimal_mark(cells: Cells) -> str:
    """The decimal mark that the numbers show. "1,234" alone could be either, and is refused."""
    doubtful = plain = None
    for line, row in zip(cells.lines, cells.text, strict=True):
        for cell in row:
            if not _NUMBER.fullmatch(cell) or _DATE.fullmatch(cell):
                continue
            marks = [mark for mark in cell if mark in ".,"]
            if not marks:
                continue
            if _EITHER.fullmatch(cell):
                if marks == [","] or cells.delimiter == ";":
                    doubtful = doubtful or (line, cell)
                elif cells.delimiter in (",", ""):
                    plain = "."
            elif marks.count(marks[-1]) > 1:
                return "." if marks[-1] == "," else ","
            elif marks[-1] == "," or line != cells.lines[0]:  # headers keep their points
                return marks[-1]
        if plain and not doubtful:
            return plain
    if doubtful and not plain:
        raise InputError(
            f"Line {doubtful[0]}: {doubtful[1]!r} could have a decimal mark or a thousands "
            "separator. Settle it with --decimal , or --decimal ."
        )
    return "."


def number(cell: str, decimal: str) -> float | None:
    """The cell's value, NaN where it is missing, or None where it is no number."""
    if cell.lower() in MISSING:
        return np.nan
    thousands = "," if decimal == "." else "."
    if _GROUPED[thousands].fullmatch(cell):
        cell = re.sub(rf"[{thousands}' \xa0\u202f]", "", cell)
    try:
        return None if "_" in cell else float(cell.replace("−", "-").replace(decimal, "."))
    except ValueError:
        return None


def numbers(text: np.ndarray, decimal: str) -> tuple[np.ndarray, np.ndarray]:
    """A grid of cells as floats, and where it holds text instead."""
    values, words = np.full(text.shape, np.nan), np.zeros(text.shape, bool)
    for k, column in enumerate(text.T):
        joined = "\n".join(column)
        try:
            if "_" in joined or (decimal == "," and "." in joined):
                raise ValueError
            values[:, k] = [cell or "nan" for cell in joined.replace(decimal, ".").split("\n")]
        except ValueError:
            known = {cell: number(cell, decimal) for cell in set(column)}
            words[:, k] = [known[cell] is None for cell in column]
            values[:, k] = [known[cell] for cell in column]
    return values, words


def class_names(labels: Any, decimal: str = ".") -> list[str]:
    """One spelling for each class: 1, 1.0 and 1.0000000e+000 are all "1"."""

    def spell(label: str) -> str:
        value = number(label, decimal)
        return f"{value + 0.0:.15g}" if value is not None and np.isfinite(value) else label

    return [spell(str(label).strip()) for label in labels]


def class_order(label: str) -> tuple[float, str]:
    """Sorts labels that are numbers as numbers, and before the others."""
    value = number(label, ".")
    return (np.inf if value is None or np.isnan(value) else value), label


def kind_of(cell: str, decimal: str) -> str | None:
    """The kind of time that one cell looks like. Numbered labels of one stem are one kind."""
    value = number(cell, decimal)
    if value is not None:
        return "number" if np.isfinite(value) else None
    if _CLOCK.fullmatch(cell):
        return "clock"
    if _DATE.fullmatch(cell):
        return "date"
    part = _NUMBERED.fullmatch(cell.lower())
    return part and f"{part[1]}#{part[3]}"


@dataclass(frozen=True)
class Times:
    """Times as numbers: dates count days from `origin`, and clock times count seconds."""

    values: np.ndarray
    kind: str  # "number", "date", "clock", or "numbered" for labels such as t1, t2
    origin: Any = None

    def spell(self, values: np.ndarray) -> np.ndarray:
        """Any times on this axis, as they are written to a file."""
        if self.kind != "date":
            return values
        moments = self.origin + np.round(values * 86_400_000).astype("timedelta64[ms]")
        return np.datetime_as_string(moments, unit="ms" if np.ptp(self.values) < 1 else "s")


def times(cells: Any, decimal: str, day_first: bool | None = None) -> Times | None:
    """The cells as times, or None where any of them is not one."""
    distinct, index = np.unique(np.asarray(cells, str), return_inverse=True)
    labels = distinct.tolist()
    if not labels:
        return None
    values = np.array([number(text, decimal) for text in labels], float)
    if np.isfinite(values).all():
        return Times(values[index], "number")
    if all(map(_CLOCK.fullmatch, labels)):
        seconds = [np.polyval([*map(float, text.split(":")), 0.0][:3], 60) for text in labels]
        return Times(np.array(seconds)[index], "clock")
    if all(map(_DATE.fullmatch, labels)) and (dates := _dates(labels, day_first)) is not None:
        origin = dates.min()
        return Times(((dates - origin) / np.timedelta64(1, "D"))[index], "date", origin)
    parts = [part for part in map(_NUMBERED.fullmatch, labels) if part]
    if len(parts) == len(labels) and len({(p[1].lower(), p[3].lower()) for p in parts}) == 1:
        return Times(np.array([float(p[2].replace(",", ".")) for p in parts])[index], "numbered")
    return None


def _dates(labels: list[str], day_first: bool | None) -> np.ndarray | None:
    import pandas as pd

    def read(**options: Any) -> np.ndarray | None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            dates = pd.to_datetime(labels, errors="coerce", utc=True, **options)
        return None if dates.isna().any() else np.asarray(dates, "datetime64[us]")

    fields = [re.match(r"(\d\d?)([-/.])(\d\d?)\2", label) for label in labels]
    if not all(fields):
        iso = read(format="ISO8601")
        return read(format="mixed") if iso is None else iso
    firsts, seconds = ([int(match[k]) for match in fields if match] for k in (1, 3))
    if day_first is None:
        day_first = max(firsts) > 12 or "." in labels[0][:3]
        if not day_first and max(seconds) <= 12 and len({label[:10] for label in labels}) > 1:
            raise InputError(
                f"The date {labels[0]!r} could start with the day or the month. "
                "Settle it with --day-first or --month-first."
            )
    return read(format="mixed", dayfirst=day_first)
