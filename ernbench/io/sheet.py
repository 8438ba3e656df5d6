"""Finds the header and the body in a grid of cells, below any title."""

import re
from dataclasses import dataclass

import numpy as np

from ernbench.curves.curves import is_even
from ernbench.io import spelling
from ernbench.io.cells import Cells
from ernbench.io.table import Reading
from ernbench.support import InputError, unknown

ID_WORDS = {
    "id",
    "ids",
    "name",
    "curve",
    "series",
    "subject",
    "participant",
    "patient",
    "case",
    "trial",
    "cycle",
    "run",
    "child",
    "person",
    "individual",
    "specimen",
    "key",
}
TIME_WORDS = {
    "t",
    "x",
    "time",
    "times",
    "timestamp",
    "timepoint",
    "datetime",
    "date",
    "age",
    "day",
    "days",
    "week",
    "month",
    "year",
    "years",
    "hour",
    "hours",
    "minute",
    "minutes",
    "min",
    "second",
    "seconds",
    "sec",
    "ms",
    "frame",
    "step",
    "rt",
    "wavelength",
    "percent",
}
_SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average"}


def named(heading: str, words: set[str]) -> bool:
    """Whether a heading such as "Age (years)" or "subjectID" holds one of the words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower()
    return not re.search(r"\d", heading) and not words.isdisjoint(re.findall(r"[a-z]+", spaced))


def rising(values: np.ndarray) -> bool:
    return len(values) > 1 and bool((np.diff(values) > 0).all())


@dataclass(frozen=True)
class Sheet:
    header: list[str] | None
    body: Cells
    values: np.ndarray  # the body as floats
    words: np.ndarray  # where the body holds text
    decimal: str
    reading: Reading
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return self.header or [""] * self.values.shape[1]

    @property
    def numeric(self) -> list[int]:
        """The columns that are mostly numbers, or are empty."""
        counts = np.isfinite(self.values).sum(axis=0)
        return np.flatnonzero(self.words.sum(axis=0) <= counts).tolist()

    def column(self, name: str) -> int:
        folded = [heading.casefold() for heading in self.names]
        if name.casefold() not in folded:
            raise unknown("column", name, self.names)
        return self.names.index(name) if name in self.names else folded.index(name.casefold())

    def times(self, cells: object) -> spelling.Times | None:
        return spelling.times(cells, self.decimal, self.reading.day_first)

    def time_column(self, column: int) -> spelling.Times:
        """A column as times, or an error that names the first cell that is none."""
        cells = self.body.text[:, column]
        if (found := self.times(cells)) is not None:
            return found
        row = next((k for k, cell in enumerate(cells) if self.times([cell]) is None), 0)
        raise InputError(
            f"Line {self.body.lines[row]}: {cells[row]!r} is not a time like the rest."
        )

    def numbers(self, columns: list[int]) -> np.ndarray:
        """Columns as floats, or an error that names the first cell that is no number."""
        if not columns:
            raise InputError("The table has no column of numbers to align.")
        if (bad := np.argwhere(self.words[:, columns])).size:
            row, column = bad[0, 0], columns[bad[0, 1]]
            raise InputError(
                f"Line {self.body.lines[row]}, column {self.names[column] or column + 1!r}: "
                f"{self.body.text[row, column]!r} is not a number."
            )
        return self.values[:, columns]


def split(cells: Cells, reading: Reading) -> Sheet:
    decimal = reading.decimal or spelling.decimal_mark(cells)
    lines, cells, notes = len(cells.lines), without_title(cells, decimal), []
    if skipped := lines - len(cells.lines):
        notes.append(f"Skipped {skipped} title line(s).")
    values, words = spelling.numbers(cells.text, decimal)
    header = reading.header
    if header is None:
        header = reading.layout != "labelled" and _has_header(cells, values, words)
    first = int(header)
    if header and _holds_units(cells, values, words):
        notes.append(f"Skipped line {cells.lines[1]}, which holds units or a second header.")
        first = 2
    if len(values) <= first:
        raise InputError("The file has a header and no rows.")
    if cells.text[-1, 0].lower().rstrip(":") in _SUMMARIES:
        raise InputError(
            f"Line {cells.lines[-1]}: {cells.text[-1, 0]!r} looks like a summary of the table and "
            "not like data. Delete that row, or rename it."
        )
    names = cells.text[0].tolist() if header else None
    return Sheet(names, cells[first:], values[first:], words[first:], decimal, reading, notes)


def without_title(cells: Cells, decimal: str) -> Cells:
    return cells[_title_rows(cells, decimal) :].trimmed()


def _holds_units(cells: Cells, values: np.ndarray, words: np.ndarray) -> bool:
    """Whether the row below the header has no number, but text above numbers."""
    if len(values) < 3 or np.isfinite(values[1]).any() or re.search(r"\d", cells.text[1, 0]):
        return False
    return bool((words[1] & np.isfinite(values[2])).any())


def _title_rows(cells: Cells, decimal: str) -> int:
    """Leading rows of text that fill fewer cells than the table's rows do."""
    filled = (cells.text[:200] != "").sum(axis=1)
    usual = np.median(filled[len(filled) // 2 :])
    for k, row in enumerate(cells.text[: len(filled) - 1]):
        count = np.isfinite(spelling.numbers(row[:, None], decimal)[0]).sum()
        blank_corner = row[0] == "" and filled[k] >= usual - 1
        if count > 1 or filled[k] >= usual or blank_corner:
            return k
    return len(filled) - 1


def _has_header(cells: Cells, values: np.ndarray, words: np.ndarray) -> bool:
    first = cells.text[0]
    numeric = np.isfinite(values[1:]).sum(axis=0) > words[1:].sum(axis=0)
    if not np.isfinite(values[0]).any() or (words[0] & numeric).sum() > numeric.sum() / 2:
        return True
    labels = [cell for cell, is_text in zip(first, words[0], strict=True) if is_text]
    if any(named(cell, ID_WORDS | TIME_WORDS) for cell in labels):
        return True
    row = values[0, np.isfinite(values[0])]
    if not rising(row):
        return False
    if first[0] == "" or (words[0, 0] and numeric[:1].all()):
        return True
    stems = {re.sub(r"\d+", "", cell) for cell in cells.text[1:200, 0]}
    if words[0, 0] and re.sub(r"\d+", "", first[0]) in stems:
        return False
    others = np.mean([rising(r[np.isfinite(r)]) for r in values[1:200]]) if len(values) > 1 else 1
    even = len(row) > 2 and is_even((row - row[0]) / np.ptp(row))
    if (even and (others < 0.5 or row[0] in (0, 1))) or (labels and others < 0.5):
        return True
    raise InputError(
        f"Line {cells.lines[0]} could be a header of times or the first curve. "
        "Settle it with --header or --no-header."
    )
