"""Accuracies from the literature, which a user supplies as a table."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ernbench.io.files import read_table_frame
from ernbench.support import InputError, naming
from ernbench.tables.sheet import Sheet
from ernbench.tables.table import Reading


class Figure(NamedTuple):
    accuracy: float
    precision: float  # half of the last printed digit
    same_split: bool

    def is_whole_count(self, curves: int) -> bool:
        count = self.accuracy * curves
        return abs(count - round(count)) <= self.precision * curves + 1e-9


def read_published(path: Path) -> dict[str, dict[str, Figure]]:
    """Figures by method and then by data set name in lower case.

    The first column names the data sets. Columns with "acc" in their name hold accuracies, or
    else every column of numbers does; a column `method` makes the table long. Anything but yes in
    a column `same_split` marks a figure as not comparable.
    """
    with naming(path):
        sheet = Sheet(read_table_frame(path, Reading(header=True)), Reading())
        names = [name.lower() for name in sheet.names]
        columns = [k for k, name in enumerate(names) if "acc" in name and k]
        columns = columns or [
            k for k, name in enumerate(names) if k and sheet.is_numeric(k) and name != "same_split"
        ]
        values = sheet.numbers(columns)
        if not np.isfinite(values).any() or np.nanmin(values) < 0 or np.nanmax(values) > 100:
            raise InputError("Accuracies must lie between 0 and 1, or be percentages.")
    found: dict[str, dict[str, Figure]] = {}
    rows = list(zip(*map(sheet.cells, range(len(names))), strict=True))
    key = names.index("dataset") if "dataset" in names else 0
    for k, column in zip(columns, values.T, strict=True):
        scale = 100 if (column > 1).any() else 1
        digits = max(len(f"{value:.12g}".partition(".")[2]) for value in column)
        for text, value in zip(rows, column, strict=True):
            cells = dict(zip(names, text, strict=True))
            same = cells.get("same_split", "yes").lower() in ("yes", "true", "1")
            if not np.isnan(value):
                figure = Figure(value / scale, 0.5 * 10**-digits / scale, same)
                found.setdefault(cells.get("method", sheet.names[k]), {})[text[key].lower()] = (
                    figure
                )
    return found
