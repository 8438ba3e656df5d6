"""Writes an alignment as CSV files, in the orientation of the table that it came from."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ernbench.curves.alignment import Alignment
from ernbench.curves.curves import Curves
from ernbench.io.table import Table, numbered
from ernbench.support import inert, replacing

FILES = ("aligned.csv", "warps.csv", "template.csv", "alignment.png")
DERIVATIVE = "aligned-derivative.csv"


def files_for(derivative: int) -> tuple[str, ...]:
    return (*FILES, DERIVATIVE) if derivative else FILES


def write_alignment(folder: Path, table: Table, result: Alignment) -> None:
    """Write `files_for` the result. Warps are in the table's time units."""
    start, span = result.curves.extent()
    if result.ends == "open":  # the template keeps its own duration, which a model may have fixed
        span = span * result.preparation.span / span.max()
    own_times = start + span * result.grid
    longest = int(span.argmax())  # its times head a table whose curves differ in span
    shared = own_times[longest : longest + 1]
    spell = table.axis.spell if table.axis else np.asarray
    given = result.curves.time_table()[longest, : result.curves.lengths[longest]]
    slack = 0.01 * span.max() / len(given)
    fits = len(given) == shared.size and np.abs(given - shared).max() < slack
    if fits:
        shared = given[None]
    heading = table.time_labels[: len(given)] if fits and table.time_labels else spell(shared[0])
    times = spell(shared if result.curves.shares_grid or result.ends == "open" else own_times)
    channels = table.channels or ["value"]
    template_labels = {next(iter(table.labels)): ["template"]}
    tables = [
        (FILES[0], table.labels, result.masked(result.aligned), channels, times),
        (FILES[1], table.labels, spell(result.warp_times), ["warp"], times),
        (FILES[2], template_labels, result.template[None], channels, spell(shared)),
    ]
    if result.derivative:
        rates = result.masked(result.aligned_derivative)
        tables.append((DERIVATIVE, table.labels, rates, channels, times))
    for name, labels, values, names, at in tables:
        cube = values.reshape(len(values), -1, values.shape[-1])
        if table.layout == "long":
            rows = _long(labels, table.time_name, at, names, cube)
        elif table.layout == "columns":
            ids = next(iter(labels.values()))
            rows = _wide({table.time_name: _texts(heading)}, ids, cube.transpose(2, 1, 0))
        else:
            rows = _wide(labels, _texts(heading), cube)
        with open(folder / name, "w", encoding="utf-8", newline="") as file:
            _write(file, rows)
    result.plot().savefig(folder / FILES[3], dpi=110)


def write_curves(path: Path, curves: Curves) -> None:
    """A curve a row, on the grid of their warps: their times, or fractions where those differ."""
    grid = curves.grid()
    heading = curves.time_table()[0, : len(grid)] if curves.shares_grid else grid
    rows = _wide({"id": numbered(len(curves))}, _texts(heading), curves.at(grid[None]))
    with replacing(path) as temporary, open(temporary, "w", encoding="utf-8", newline="") as file:
        _write(file, rows)


Row = tuple[list[Any], np.ndarray]  # its cells of text, and then its values


def _texts(values: Any) -> list[str]:
    return [value if isinstance(value, str) else f"{value:.15g}" for value in values]


def _wide(labels: dict[str, list[str]], heading: list[str], cube: np.ndarray) -> Iterator[Row]:
    several = cube.shape[1] > 1
    yield [*labels, *["channel"] * several, *heading], np.empty(0)
    for cells, curve in zip(zip(*labels.values(), strict=True), cube, strict=True):
        for channel, values in enumerate(curve):
            yield [*cells, *[channel] * several], values


def _long(
    labels: dict[str, list[str]], time: str, times: np.ndarray, names: list[str], cube: np.ndarray
) -> Iterator[Row]:
    yield [*labels, time, *names], np.empty(0)
    for k, cells in enumerate(zip(*labels.values(), strict=True)):
        for moment, values in zip(_texts(times[k % len(times)]), cube[k].T, strict=True):
            yield [*cells, moment], values


def _write(file: Any, rows: Iterable[Row]) -> None:
    """Text goes through the csv module. Numbers need no quoting, and formatting a whole row of
    them at once is several times faster. NaN leaves its cell empty."""
    writer = csv.writer(file, lineterminator="")
    for cells, values in rows:
        writer.writerow([inert(_one_line(cell)) for cell in cells])
        form = ",%s" if values.dtype.kind == "U" else ",%.15g"
        file.write((form * len(values) % tuple(values.tolist())).replace(",nan", ",") + "\n")


def _one_line(cell: Any) -> Any:
    return " ".join(cell.splitlines()) if isinstance(cell, str) else cell
