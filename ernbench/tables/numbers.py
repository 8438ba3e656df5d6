"""Numbers as people spell them."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from ernbench.support import InputError

MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "?", "-", "–", "—", "."}
_NUMBER = re.compile(r"[-+−]?[\d.,' \xa0\u202f]*\d[.,]?([eE][-+−]?\d+)? ?%?")
_GROUPED = {
    mark: re.compile(rf"[-+−]?[1-9]\d{{0,2}}([{mark}' \xa0\u202f]\d{{3}})+([^\d{mark}]\d*)?")
    for mark in ".,"
}
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_DOTTED_DATE = re.compile(r"\d{1,4}\.\d{1,2}\.\d{1,4}.*")


def number(cell: str, decimal: str = ".") -> float | None:
    """The cell's value, NaN where it is missing, or None where it is no number."""
    if cell.isdecimal():
        return float(cell)
    if cell.lower() in MISSING:
        return np.nan
    cell, thousands = cell.removesuffix("%").rstrip(), "," if decimal == "." else "."
    if _GROUPED[thousands].fullmatch(cell):
        cell = re.sub(rf"[{thousands}' \xa0\u202f]", "", cell)
    try:
        return None if "_" in cell else float(cell.replace("−", "-").replace(decimal, "."))
    except ValueError:
        return None


def numbers(cells: Any, decimal: str = ".") -> tuple[np.ndarray, np.ndarray]:
    """Cells of text as floats, and where they hold other text instead."""
    cells = np.asarray(cells, object)
    found = np.array([number(cell, decimal) for cell in cells.ravel()], object).reshape(cells.shape)
    return found.astype(float), np.equal(found, None)  # type: ignore[call-overload]


def decimal_mark(rows: Iterable[tuple[int, list[str]]], delimiter: str) -> str:
    """The decimal mark that numbered rows show. "1,234" alone could be either, and is refused."""
    doubtful = None
    for k, (line, row) in enumerate(rows):
        for cell in map(str.strip, row):
            if not _NUMBER.fullmatch(cell) or _DOTTED_DATE.fullmatch(cell):
                continue
            if not (marks := [mark for mark in cell if mark in ".,"]):
                continue
            if _EITHER.fullmatch(cell):
                if marks == ["."] and delimiter == ",":
                    return "."
                if marks == [","] or delimiter == ";":
                    doubtful = doubtful or (line, cell)
            elif marks.count(marks[-1]) > 1:
                return "." if marks[-1] == "," else ","
            elif marks[-1] == "," or k:  # a header keeps its points
                return marks[-1]
    if doubtful:
        raise InputError(
            f"Line {doubtful[0]}: {doubtful[1]!r} could have a decimal mark or a thousands "
            "separator. Settle it with --decimal , or --decimal ."
        )
    return "."


def class_names(labels: Any, decimal: str = ".") -> list[str]:
    """One spelling for each class: 1, 1.0 and 1.0000000e+000 are all "1"."""

    def spell(label: str) -> str:
        value = number(label, decimal)
        return f"{value + 0.0:.15g}" if value is not None and np.isfinite(value) else label

    return [spell(str(label).strip()) for label in labels]


def class_order(label: str) -> tuple[float, str]:
    """Sorts labels that are numbers as numbers, and before the others."""
    value = number(label)
    return (np.inf if value is None or np.isnan(value) else value), label
