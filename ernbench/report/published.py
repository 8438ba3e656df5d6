"""Accuracies from the literature: those that ship with ernbench, and any that a user supplies."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ernbench.io.files import read_table_frame
from ernbench.support import InputError, naming
from ernbench.tables.reading import Reading
from ernbench.tables.sheet import Sheet

_YES = "yes", "true", "1"
SOURCES = (
    "DTAN's are from github.com/BGU-CS-VIL/dtan (Shapira Weber et al., NeurIPS 2019), and DIFW's "
    "from github.com/imartinezl/difw (Martinez et al., ICML 2022). Each is the best of its "
    "authors' settings on the test split, which ours are not."
)


class PublishedAccuracy(NamedTuple):
    accuracy: float
    precision: float  # half of the last printed digit
    same_split: bool

    def is_whole_count(self, curves: int) -> bool:
        count = self.accuracy * curves
        return abs(count - round(count)) <= self.precision * curves + 1e-9


def shipped_figures() -> dict[str, dict[str, PublishedAccuracy]]:
    return read_published(Path(__file__).with_suffix(".csv"))


def read_published(path: Path) -> dict[str, dict[str, PublishedAccuracy]]:
    """Figures by method and then by data set name in lower case.

    A column `dataset` names the data sets, or else the first with no other role does. Columns
    with "acc" in their name hold accuracies, or else every column of numbers does; a column
    `method` makes the table long. Anything but yes in a column `same_split` marks a figure as not
    comparable.
    """
    with naming(path):
        sheet = Sheet(read_table_frame(path, Reading(header=True)), Reading())
        names = [name.lower().replace(" ", "_") for name in sheet.names]
        key, columns = _column_roles(sheet, names)
        values = sheet.numbers(columns)
        if not np.isfinite(values).any() or np.nanmin(values) < 0 or np.nanmax(values) > 100:
            raise InputError("Accuracies must lie between 0 and 1, or be percentages.")
    published: dict[str, dict[str, PublishedAccuracy]] = {}
    names = [name if names.index(name) == k else f"{name} {k}" for k, name in enumerate(names)]
    lines = zip(*map(sheet.cells, range(len(names))), strict=True)
    rows = [dict(zip(names, line, strict=True)) for line in lines]
    for k, column in zip(columns, values.T, strict=True):
        is_percentage = 2 * (column > 1).sum() > np.isfinite(column).sum()
        scale = 100 if is_percentage else 1
        digits: Counter[str] = Counter()  # the most that each method's figures have
        for cells, value in zip(rows, column, strict=True):
            method = cells.get("method", sheet.names[k])
            _, _, decimals = f"{value:.12g}".partition(".")
            digits[method] = max(digits[method], len(decimals))
        for cells, value in zip(rows, column, strict=True):
            method = cells.get("method", sheet.names[k])
            if value <= scale:  # and so neither missing nor, say, a count of wins
                dataset = cells[names[key]].lower()
                published.setdefault(method, {})[dataset] = PublishedAccuracy(
                    accuracy=value / scale,
                    precision=0.5 * 10 ** -digits[method] / scale,
                    same_split=cells.get("same_split", "yes").lower() in _YES,
                )
    return published


def _column_roles(sheet: Sheet, names: list[str]) -> tuple[int, list[int]]:
    """The column that names the data sets, and the columns of accuracies."""
    free = [k for k, name in enumerate(names) if name not in ("method", "same_split")]
    keys = [k for k in free if names[k] in ("dataset", "data_set")]
    keys += [k for k in free if not ("acc" in names[k] and sheet.is_numeric(k))]
    key = keys[0] if keys else 0
    columns = [k for k in free if k != key and "acc" in names[k]]
    return key, columns or [k for k in free if k != key and sheet.is_numeric(k)]
