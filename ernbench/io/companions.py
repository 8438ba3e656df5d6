"""Files that go with a table of curves, and hold a warp or some landmarks for each curve.

The curves tell how many rows and columns to expect, which settles where the header and ids are.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ernbench.io.files import read_table, read_table_frame
from ernbench.support import InputError, counted, naming
from ernbench.tables import axes, words
from ernbench.tables.axes import Axis
from ernbench.tables.numbers import class_names, numbers
from ernbench.tables.table import Reading


class _Grid:
    """A file's cells as text and as numbers.

    Dates and clock times count as numbers where the curves' times are of that kind.
    """

    def __init__(self, path: Path, reading: Reading, axis: Axis) -> None:
        frame = read_table_frame(path, reading.spelling(), as_text=True)
        decimal = frame.attrs["decimal"]
        self.lines = frame.index.to_numpy()
        self.text = np.frompyfunc(str.strip, 1, 1)(frame.fillna("").to_numpy(object))
        self.values, self.words = numbers(self.text, decimal)
        self.has_dates = False
        if axis.kind in ("date", *axes.PERIODS) and self.words.any():
            cells = self.text[self.words].tolist()
            times = axes.parse(cells, axis.kind, decimal, reading.day_first)
            self.values[self.words] = times
            self.words[self.words.copy()] = np.isnan(times)
            self.has_dates = axis.kind == "date"

    def numbers(self, block: Any) -> np.ndarray:
        bad = self.words[block]
        if bad.any():
            rows, _ = block
            line = self.lines[rows][bad.any(axis=1)][0]
            cell = self.text[block][bad][0]
            raise InputError(f"Line {line}: {cell!r} is not a number.")
        values = self.values[block]
        are_dates = self.has_dates and np.isnan(numbers(self.text[block])[0]).all()
        return Axis("date").outward(values) if are_dates else values


class _Marks(NamedTuple):
    """A table of times, without the curves' covariates and without other columns of text."""

    times: np.ndarray  # (rows, events)
    events: list[str]
    ids: list[str] | None  # of its rows; None where it has no column of them


def read_landmarks(path: Path, table: Any, reading: Reading) -> np.ndarray:
    """The (n, m) landmarks of a table with a row for each curve. An empty cell is a missing one."""
    if path.suffix.lower() == ".npy":
        return read_table(path).X
    with naming(path):
        marks = _marks(_Grid(path, reading, table.axis), table)
        return _for_every_curve(marks, table)


def read_marks(path: Path, table: Any, reading: Reading, are_cycles: bool) -> Any:
    """The marks of some curves, as `Alignment.events` takes them. For the cycles of one recording,
    the table needs no ids, and it may have a row for each mark, with the event's name and time."""
    if path.suffix.lower() == ".npy":
        return read_table(path).X
    with naming(path):
        marks = _marks(_Grid(path, reading, table.axis), table)
        if not marks.times.size:
            raise InputError("It holds no times.")
        known = dict(zip(_keys(table.ids), table.ids, strict=True))
        is_named = bool(marks.ids) and not all(map(str.isdigit, marks.ids or []))
        if are_cycles and not (is_named and set(_keys(marks.ids or [])) <= set(known)):
            times = _on_the_clock(marks.times, table)
            if len(marks.events) > 1 or not is_named:
                return dict(zip(marks.events, times.T, strict=True))
            names = np.array(marks.ids)
            return {name: times[names == name, 0] for name in dict.fromkeys(marks.ids or [])}
        if marks.ids is None or len(marks.ids) == len(table):
            return pd.DataFrame(_for_every_curve(marks, table), table.ids, marks.events)
        ids = [known.get(key, id) for key, id in zip(_keys(marks.ids), marks.ids, strict=True)]
        return pd.DataFrame(_on_the_clock(marks.times, table), ids, marks.events)


def _marks(grid: _Grid, table: Any) -> _Marks:
    has_header = _has_header(grid, len(table))
    body = slice(1 if has_header else 0, None)
    columns = grid.text[body].T.tolist()
    top = grid.text[0].tolist()
    headings = [cell.casefold() if has_header else "" for cell in top]
    has_numbers = np.isfinite(grid.values[body]).any(axis=0)
    texts = np.flatnonzero(grid.words[body].any(axis=0) & ~has_numbers).tolist()
    keys = _id_columns(columns, top if has_header else [], texts, table.ids)
    labels = [str(name).casefold() for name in table.labels]
    kept = [
        k
        for k, heading in enumerate(headings)
        if k not in keys and k not in texts and heading not in labels
    ]
    ids = columns[keys[0]] if keys else None
    id_headings = labels[: table.keys]
    if set(id_headings) <= set(headings):
        parts = [columns[headings.index(heading)] for heading in id_headings]
        ids = ["/".join(row) for row in zip(*parts, strict=True)]
    events = [top[k] if has_header else f"event {number}" for number, k in enumerate(kept, 1)]
    return _Marks(grid.numbers((body, kept)), events, ids)


def _for_every_curve(marks: _Marks, table: Any) -> np.ndarray:
    if len(marks.times) != len(table):
        rows = counted(len(marks.times), "row")
        raise InputError(f"It has {rows} of landmarks for {counted(len(table), 'curve')}.")
    times = marks.times[_order(marks.ids or table.ids, table.ids)]
    return _on_the_clock(times, table, _first_times(table) if table.times is not None else 0)


def _on_the_clock(times: np.ndarray, table: Any, starts: Any = None) -> np.ndarray:
    """01:00 may lie in the day after the curves start."""
    if not (period := axes.PERIODS.get(table.axis.kind)):
        return times
    starts = _first_times(table).min() if starts is None else starts
    return np.where(times < starts, times + period, times)


def _has_header(grid: _Grid, n_curves: int) -> bool:
    """Whether the first row of a table of landmarks is a header."""
    top = grid.text[0].tolist()
    n_rows = len(grid.text)
    has_numbers_below = np.isfinite(grid.values[1:]).any(axis=0)
    has_names = (grid.words[0] & has_numbers_below).any() or grid.words[0].all()
    is_numbered = n_rows == n_curves + 1 and _counts([cell for cell in top if cell])
    has_empty_corner = top[0] == "" and n_rows > n_curves
    return bool(has_names or is_numbered or has_empty_corner)


def _id_columns(
    columns: list[list[str]], header: list[str], texts: list[int], ids: list[str]
) -> list[int]:
    """The columns that could hold the ids, likeliest first. `texts` are those with no numbers."""
    keys = [k for k in (*texts, 0) if _same_names(columns[k], ids)]
    for k, heading in enumerate(header):
        last_word = re.split(r"[ _]", heading)[-1]  # "stride start" is a time
        if words.named(last_word, words.IDS) or (k == 0 and not heading):
            keys.append(k)
    if 0 in texts:
        keys.append(0)
    return keys


def _first_times(table: Any) -> np.ndarray:
    """As a column: the time at which each curve starts, or at which they all do."""
    if isinstance(table.times, list):
        return np.reshape([times[0] for times in table.times], (-1, 1))
    return np.reshape(table.times[0], (-1, 1))


def read_warps(
    path: Path, ids: list[str], length: int, reading: Reading, axis: Axis | None = None
) -> np.ndarray:
    """The (n, length) warps of a table with a warp a row, a warp a column, or a sample a row."""
    n = len(ids)
    if path.suffix.lower() == ".npy":
        values = read_table(path).X
        return values.T if values.shape == (length, n) and n != length else values
    with naming(path):
        grid = _Grid(path, reading, axis or Axis())
        rows, columns = grid.text.shape
        ways: list[Callable[[np.ndarray], np.ndarray]] = [np.asarray, np.transpose]
        ways = [way for way in ways if _holds(way(grid.values), way(grid.text), n, length)]
        if len(ways) == 2:  # a square table: warps rise along their own axis
            ways.sort(key=lambda way: (np.diff(way(grid.values)[-n:, -length:]) < 0).sum())
        if ways:
            way = ways[0]
            block = np.s_[-n:, -length:] if way is np.asarray else np.s_[-length:, -n:]
            warps = way(grid.numbers(block))
            labels = way(grid.text)[-n:, :-length]
            return warps[_order(_names(labels, ids), ids)] if labels.size else warps
        if rows - n * length not in (0, 1) or columns < 3:
            raise InputError(
                f"{counted(n, 'curve')} of {length} samples need as many warps of that length, "
                f"but the table has {counted(rows, 'row')} and {counted(columns, 'column')}."
            )
        return _long_warps(grid, ids, length)


def _long_warps(grid: _Grid, ids: list[str], length: int) -> np.ndarray:
    """The warps of a table with a sample a row: the ids, then the time, then the warp."""
    n = len(ids)
    body = np.s_[-n * length :]
    values = grid.numbers((body, [-1]))[:, 0]
    labels = grid.text[body, :-2]
    if _counts(labels[:, 0].tolist()):  # a column of row numbers
        labels = labels[:, 1:]
    names, group = np.unique(_names(labels, ids), return_inverse=True)
    if (np.bincount(group) != length).any():
        raise InputError(f"Each curve needs {length} rows of id, time and warp.")
    order = np.argsort(group, kind="stable").reshape(n, length)
    appearing = np.argsort(order[:, 0])
    warps = values[order[appearing]]
    return warps[_order(names[appearing].tolist(), ids)]


def _names(labels: np.ndarray, ids: list[str]) -> list[str]:
    """Each row's name, from the first column or from as many as the curves' ids are made of."""
    n_parts = min(name.count("/") for name in ids) + 1
    joined = ["/".join(row) for row in labels[:, :n_parts]]
    return joined if set(_keys(joined)) == set(_keys(ids)) else labels[:, 0].tolist()


def _holds(values: np.ndarray, text: np.ndarray, n: int, length: int) -> bool:
    """Whether the rows could be the warps, after a header, the ids and any covariates."""
    header_rows = len(values) - n
    label_columns = values.shape[1] - length
    if header_rows not in (0, 1) or label_columns < 0:
        return False
    covariates = slice(1, label_columns)
    if header_rows:  # a covariate's heading is unlike that of the first sample
        return not any(re.search(r"\d", cell) for cell in text[0, covariates])
    return bool(np.isnan(values[-1, covariates]).all())


def _keys(names: list[str]) -> list[str]:
    return [name.removeprefix("'").casefold() for name in class_names(names)]


def _same_names(names: list[str], ids: list[str]) -> bool:
    return sorted(_keys(names)) == sorted(_keys(ids))


def _order(names: list[str], ids: list[str]) -> list[int]:
    """Each curve's row: by its id, or in order where either side merely numbers its curves."""
    place = {key: row for row, key in enumerate(_keys(names))}
    if _same_names(names, ids) and len(place) == len(ids):
        return [place[key] for key in _keys(ids)]
    if len(names) == len(ids) and (_keys(names) == _keys(ids) or _counts(names) or _counts(ids)):
        return list(range(len(ids)))
    absent = next((name for name, key in zip(ids, _keys(ids), strict=True) if key not in place), "")
    raise InputError(f"It has no row for the curve {absent!r}." if absent else "Its ids repeat.")


def _counts(names: list[str]) -> bool:
    """Whether names are 0, 1, 2 or 1, 2, 3, or R's V1, V2, V3."""
    bare = [re.sub("^[vx]", "", key) for key in _keys(names)]
    counting = [str(k) for k in range(len(names) + 1)]
    return bare in (counting[:-1], counting[1:])
