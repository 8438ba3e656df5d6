"""Writes an alignment as CSV files, in the orientation of the table that it came from."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ernbench.curves.alignment import Alignment
from ernbench.curves.curves import Curves
from ernbench.support import inert
from ernbench.tables.table import Table, numbered

if TYPE_CHECKING:
    import pandas as pd

FILES = ("aligned.csv", "warps.csv", "template.csv", "summary.csv")
DERIVATIVE = "aligned-derivative.csv"


def files_for(derivative: int) -> tuple[str, ...]:
    return (*FILES, DERIVATIVE) if derivative else FILES


def write_alignment(folder: Path, result: Alignment, summary: "pd.DataFrame") -> None:
    """Write `files_for` the result. Every curve and the template lie on one grid."""
    curves, table = result.curves, result.curves.table
    assert table is not None
    start, span = curves.extent()
    heading, channels = _heading(result, table), curves.channel_names or table.channels
    labels = {name: _texts(column) for name, column in table.labels.items()}
    template_labels = {next(iter(labels)): ["template"]}
    tables = [
        (FILES[0], labels, result.masked(result.aligned), channels),
        (FILES[1], labels, curves.axis.spell(start + span * result.warps), ["warp"]),
        (FILES[2], template_labels, result.template[None], channels),
    ]
    if result.derivative:
        tables.append((DERIVATIVE, labels, result.masked(result.aligned_derivative), channels))
    for name, own, values, names in tables:
        cube = values.reshape(len(values), -1, values.shape[-1])
        if table.layout == "long":
            rows = _long(own, curves.axis.name, heading, names or ["value"], cube)
        elif table.layout == "columns":
            rows = _wide(
                {curves.axis.name: heading}, next(iter(own.values())), cube.transpose(2, 1, 0)
            )
        else:
            rows = _wide(own, heading, cube, names)
        _write(folder / name, rows)
    write_frame(folder / FILES[3], summary)


def write_templates(
    path: Path, result: Alignment, templates: dict[Any, np.ndarray], name: str
) -> None:
    """A row for each of several templates, on the grid of this result."""
    cube = np.reshape(list(templates.values()), (len(templates), -1, len(result.grid)))
    heading = result.axis.texts(result.axis_values)
    _write(path, _wide({name: _texts(list(templates))}, heading, cube, result.curves.channel_names))


def write_frame(path: Path, frame: "pd.DataFrame") -> None:
    """A small table with its index."""
    flat = frame.reset_index(allow_duplicates=True)
    columns = [_texts(flat.iloc[:, k]) for k in range(flat.shape[1])]
    _write(path, ((list(row), np.empty(0)) for row in [flat.columns, *zip(*columns, strict=True)]))


def _heading(result: Alignment, table: Table) -> list[str]:
    """The times of the grid, as the table spelt them where they are its own."""
    curves, times = result.curves, result.preparation.times(result.curves)
    is_spelt = table.headings is not None and (curves.axis.kind != "number" or curves.times is None)
    is_shared = curves.shares_grid or table.layout == "rows"
    own = curves.time_table()[curves.lengths.argmax(), : len(times)]
    if is_spelt and is_shared and np.array_equal(own, times):
        return _texts(table.headings[: len(times)])
    return curves.axis.texts(times)


def write_curves(path: Path, curves: Curves) -> None:
    """A curve a row, on the grid of their warps: their times, or fractions where those differ."""
    grid = curves.grid()
    heading = curves.time_table()[0, : len(grid)] if curves.shares_grid else grid
    rows = _wide({"id": numbered(len(curves))}, _texts(heading), curves.at(grid[None]))
    _write(path, rows)


Row = tuple[list[Any], np.ndarray]  # its cells of text, and then its values


def _texts(values: Any) -> list[str]:
    """A missing value is empty."""
    texts = (f"{value:.15g}" if isinstance(value, float) else str(value) for value in values)
    return [
        x if x not in ("nan", "NaT", "<NA>") or isinstance(v, str) else ""
        for v, x in zip(values, texts, strict=True)
    ]


def _wide(
    labels: dict[str, list[str]], heading: list[str], cube: np.ndarray, channels: Any = None
) -> Iterator[Row]:
    several = cube.shape[1] > 1
    yield [*labels, *["channel"] * several, *heading], np.empty(0)
    for cells, curve in zip(zip(*labels.values(), strict=True), cube, strict=True):
        for k, values in enumerate(curve):
            yield [*cells, *[channels[k] if channels else k] * several], values


def _long(
    labels: dict[str, list[str]], time: str, times: list[str], names: list[str], cube: np.ndarray
) -> Iterator[Row]:
    yield [*labels, time, *names], np.empty(0)
    for cells, curve in zip(zip(*labels.values(), strict=True), cube, strict=True):
        for moment, values in zip(times, curve.T, strict=True):
            yield [*cells, moment], values


def _write(path: Path, rows: Iterable[Row]) -> None:
    """Text goes through the csv module. Numbers need no quoting, and formatting a whole row of
    them at once is several times faster. NaN leaves its cell empty."""
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="")
        for cells, values in rows:
            writer.writerow([inert(_one_line(cell)) for cell in cells])
            form = ",%s" if values.dtype.kind == "U" else ",%.15g"
            file.write((form * len(values) % tuple(values.tolist())).replace(",nan", ",") + "\n")


def _one_line(cell: Any) -> Any:
    return " ".join(cell.splitlines()) if isinstance(cell, str) else cell
