"""Writes an alignment as CSV files, in the orientation of the table that it came from."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ernbench.curves.alignment import Alignment, registration_of
from ernbench.curves.curves import Curves
from ernbench.curves.registration import Registration
from ernbench.support import inert
from ernbench.tables.table import Table, numbered

if TYPE_CHECKING:
    import pandas as pd

FILES = ("aligned.csv", "warps.csv", "template.csv", "summary.csv")
DERIVATIVE = "aligned-derivative.csv"


def files_for(derivative: int) -> tuple[str, ...]:
    return (*FILES, DERIVATIVE) if derivative else FILES


def write_alignment(folder: Path, registration: Registration, summary: "pd.DataFrame") -> None:
    """Write `files_for` the result. Every curve and the template lie on one grid."""
    curves, table = registration.curves, registration.curves.table
    assert table is not None
    heading, channels = _heading(registration, table), curves.channel_names or table.channels
    labels = {name: _texts(column) for name, column in table.labels.items()}

    def write(name: str, labels: dict[str, list[str]], values: np.ndarray, channels: Any) -> None:
        cube = values.reshape(len(values), -1, values.shape[-1])
        if table.layout == "long":
            lines = _long(labels, curves.axis.name, heading, channels or ["value"], cube)
        elif table.layout == "columns":
            ids = next(iter(labels.values()))
            lines = _wide({curves.axis.name: heading}, ids, cube.transpose(2, 1, 0))
        else:
            lines = _wide(labels, heading, cube, channels)
        _write(folder / name, lines)

    write("aligned.csv", labels, registration.masked(registration.aligned), channels)
    write("warps.csv", labels, curves.axis.spell(registration.warp_times), ["warp"])
    write("template.csv", {next(iter(labels)): ["template"]}, registration.template[None], channels)
    if registration.preparation.derivative:
        write(DERIVATIVE, labels, registration.masked(registration.aligned_derivative), channels)
    write_frame(folder / "summary.csv", summary)


def write_templates(
    path: Path, result: Alignment, templates: dict[Any, np.ndarray], name: str
) -> None:
    """A row for each of several templates, on the grid of this result."""
    registration = registration_of(result)
    heading = registration.axis.texts(registration.axis_values)
    cube = np.reshape(list(templates.values()), (len(templates), -1, len(heading)))
    labels = {name: _texts(list(templates))}
    _write(path, _wide(labels, heading, cube, registration.curves.channel_names))


def write_frame(path: Path, frame: "pd.DataFrame") -> None:
    """A small table with its index."""
    flat = frame.reset_index(allow_duplicates=True)
    columns = [_texts(flat.iloc[:, k]) for k in range(flat.shape[1])]
    rows = [flat.columns, *zip(*columns, strict=True)]
    _write(path, ((list(row), np.empty(0)) for row in rows))


def write_samples(path: Path, table: Table) -> None:
    """Curves that have times of their own, with a sample a row. There may be millions of rows."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    times = np.concatenate([np.empty(0), *table.times])
    values: Any = np.hstack([*map(np.atleast_2d, table.X)]) if len(table) else []
    names = table.channels or [f"channel {k}" for k in range(len(values))]
    (key, ids), *_ = table.labels.items()
    if table.axis.kind == "date":
        times = np.datetime_as_string(np.round(times * 1e6).astype("datetime64[us]"))
    columns = [np.repeat(ids, [*map(len, table.times)]), times, *values]
    headings = [inert(_one_line(name)) for name in [key, table.axis.name, *names]]
    arrays = [pa.array(column, from_pandas=True) for column in columns]
    arrow_csv.write_csv(pa.table(arrays, headings[: len(arrays)]), path)


def _heading(registration: Registration, table: Table) -> list[str]:
    """The times of the grid, as the table spelt them where they are its own."""
    curves = registration.curves
    times = registration.preparation.times(curves)
    is_spelt = table.headings is not None and (curves.axis.kind != "number" or curves.times is None)
    is_shared = curves.shares_grid or table.layout == "rows"
    sampled = curves.time_table()[curves.lengths.argmax(), : len(times)]
    if is_spelt and is_shared and np.array_equal(sampled, times):
        return _texts(table.headings[: len(times)])
    return curves.axis.texts(times)


def write_curves(path: Path, curves: Curves) -> None:
    """A curve a row, on the grid of their warps: their times, or fractions where those differ."""
    grid = curves.grid()
    heading = curves.time_table()[0, : len(grid)] if curves.shares_grid else grid
    rows = _wide({"id": numbered(len(curves))}, _texts(heading), curves.at(grid[None]))
    _write(path, rows)


Line = tuple[list[Any], np.ndarray]  # its cells of text, and then its values


def _texts(values: Any) -> list[str]:
    return [*map(_text, values)]


def _text(value: Any) -> str:
    """A missing value is empty."""
    if isinstance(value, str):
        return str(value)
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    return "" if text in ("nan", "NaT", "<NA>") else text


def _wide(
    labels: dict[str, list[str]], heading: list[str], cube: np.ndarray, channels: Any = None
) -> Iterator[Line]:
    has_channels = cube.shape[1] > 1
    keys = [*labels, "channel"] if has_channels else [*labels]
    yield [*keys, *heading], np.empty(0)
    for cells, curve in zip(zip(*labels.values(), strict=True), cube, strict=True):
        for k, values in enumerate(curve):
            channel = channels[k] if channels else k
            yield [*cells, channel] if has_channels else [*cells], values


def _long(
    labels: dict[str, list[str]], time: str, times: list[str], names: list[str], cube: np.ndarray
) -> Iterator[Line]:
    yield [*labels, time, *names], np.empty(0)
    for cells, curve in zip(zip(*labels.values(), strict=True), cube, strict=True):
        for moment, values in zip(times, curve.T, strict=True):
            yield [*cells, moment], values


def _write(path: Path, rows: Iterable[Line]) -> None:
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
