"""Files that go with a table of curves, and hold a warp or some landmarks for each curve.

The curves tell how many rows and columns to expect, which settles where the header and ids are.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ernbench.io.files import read_table, read_table_frame
from ernbench.support import InputError, counted, naming
from ernbench.tables import words
from ernbench.tables.axes import PERIODS, Axis, is_count
from ernbench.tables.ids import matched, shares_ids
from ernbench.tables.numbers import numbers
from ernbench.tables.reading import SPELLING, Question, Reading, settled
from ernbench.tables.table import Table
from ernbench.tables.times import kind_of, parse


class _Grid:
    """A file's cells as text and as numbers.

    Dates and clock times count as numbers where the curves' times are of that kind.
    """

    def __init__(self, path: Path, reading: Reading, axis: Axis) -> None:
        frame = read_table_frame(path, reading, as_text=True)
        self.lines, self.axis = frame.index.to_numpy(), Axis()
        self.text = np.frompyfunc(str.strip, 1, 1)(frame.fillna("").to_numpy(object))
        self.values, self.words = numbers(self.text, frame.attrs["decimal"])
        if axis.kind not in ("date", *PERIODS):
            return
        is_spelt: Any = np.frompyfunc(kind_of, 1, 1)(self.text) == axis.kind
        if is_spelt.any() and re.match(r"\d{4}-", self.text[is_spelt][0]):  # as ernbench writes
            reading = Reading()
        is_tried = self.text != "" if reading.time_format else is_spelt
        times = np.full(self.text.shape, np.nan)
        times[is_tried] = parse(self.text[is_tried].tolist(), axis.kind, reading)[0]
        self.values = np.where(np.isnan(times), self.values, times)
        self.words &= np.isnan(times)
        self.axis = Axis(axis.kind) if np.isfinite(times).any() else self.axis

    def numbers(self, block: Any) -> np.ndarray:
        if (bad := self.words[block]).any():
            line = self.lines[block[0]][bad.any(axis=1)][0]
            raise InputError(f"Line {line}: {self.text[block][bad][0]!r} is not a number.")
        return self.axis.outward(self.values[block])


def read_one(path: Path, reading: Reading, layout: Any = None) -> Table:
    """A template or a pattern. Only the options of spelling reach it, so its file must be plain."""
    try:
        return read_table(path, replace(reading.spelling(), layout=layout), are_channels=True)
    except Question as question:
        if all(set(options) <= set(SPELLING) for options in question.answers.values()):
            raise
        why = question.args[0]
        raise InputError(
            f"{why} Save it with a sample a row, under a header such as time,value."
        ) from None


def read_landmarks(path: Path, table: Table, reading: Reading) -> np.ndarray:
    """The (n, m) landmarks of a table with a row for each curve. An empty cell is a missing one."""
    if path.suffix.lower() == ".npy":
        return read_table(path).X
    with naming(path):
        marks = matched(_marks(path, table, reading), table.covariates.index)
        return _on_the_clock(marks, table, _starts(table)).to_numpy()


def read_marks(path: Path, table: Table, reading: Reading, are_cycles: bool) -> Any:
    """The marks of some curves, as `Alignment.events` takes them. For the cycles of one recording,
    the table needs no ids, and it may have a row for each mark, with the event's name and time."""
    if path.suffix.lower() == ".npy":
        return read_table(path).X
    with naming(path):
        marks, ids = _marks(path, table, reading), table.covariates.index
        if not marks.size:
            raise InputError("It holds no times.")
        names = [str(name) for name in marks.index]
        is_named = not all(map(str.isdigit, names))
        if not are_cycles or (is_named and shares_ids(names, ids)):
            marks = matched(marks, ids, some=True).set_axis(ids)
            return _on_the_clock(marks, table, _starts(table))
        marks = _on_the_clock(marks, table, _starts(table).min())
        if marks.shape[1] > 1 or not is_named:
            return {name: times.to_numpy() for name, times in marks.items()}
        return {name: marks.iloc[:, 0].loc[[name]].to_numpy() for name in dict.fromkeys(names)}


def _marks(path: Path, table: Table, reading: Reading) -> pd.DataFrame:
    """A column for each event, under any ids. Covariates and other text are no events."""
    grid = settled(lambda own: _Grid(path, own, table.axis), reading.spelling())
    has_header = _has_header(grid, len(table))
    body, top = np.s_[int(has_header) :], grid.text[0].tolist()
    headings = [cell.casefold() if has_header else "?" for cell in top]
    labels = [str(name).casefold() for name in table.labels]
    is_text = grid.words[body].any(axis=0) & ~np.isfinite(grid.values[body]).any(axis=0)
    texts = np.flatnonzero(is_text).tolist()
    # "stride id" names a curve, but "trial start" is an event.
    named = [
        k for k, name in enumerate(headings) if words.named(re.split("[ _]", name)[-1], words.IDS)
    ]
    named += [0] if is_text[0] or not headings[0] else []
    keys = [headings.index(label) for label in labels[: table.keys] if label in headings]
    if len(keys) < table.keys:
        tried = [*texts, 0] if len(top) > 1 else []
        known = [k for k in tried if shares_ids(grid.text[body, k], table.covariates.index)]
        keys = [*known, *named][:1]
    kept = [
        k for k in range(len(top)) if k not in keys + texts + named and headings[k] not in labels
    ]
    events = [top[k] if has_header else f"event {number}" for number, k in enumerate(kept, 1)]
    index = _index(grid.text[body][:, keys], is_named=any(headings[k] for k in keys))
    return pd.DataFrame(grid.numbers((body, kept)), index, events)


def _has_header(grid: _Grid, n_curves: int) -> bool:
    has_corner, has_numbers = not grid.text[0, 0], np.isfinite(grid.values[1:]).any(axis=0)
    is_numbered = is_count(grid.values[0, has_corner:]) and len(grid.text) == n_curves + 1
    has_names = grid.words[0].all() or (grid.words[0] & has_numbers).any()
    return bool(has_names or is_numbered or (has_corner and len(grid.text) > n_curves))


def _index(cells: np.ndarray, is_named: bool) -> pd.Index:
    """Ids from (rows, parts) cells. Row numbers with no heading, and R's V1, V2, V3, are none."""
    ids = ["/".join(row) for row in cells]
    counts = is_count(numbers([name.lstrip("VX") for name in ids])[0])
    return pd.RangeIndex(len(ids)) if not cells.size or (counts and not is_named) else pd.Index(ids)


def _starts(table: Table) -> np.ndarray:
    """As a column: the time at which each curve starts, or at which they all do."""
    times = table.times if isinstance(table.times, list) else [table.times]
    return np.array([[0 if own is None else own[0]] for own in times])


def _on_the_clock(marks: pd.DataFrame, table: Table, starts: Any) -> pd.DataFrame:
    """01:00 may lie in the day after the curves start."""
    period = PERIODS.get(table.axis.kind)
    return marks + period * (marks.to_numpy() < starts) if period else marks


def read_warps(
    path: Path, ids: pd.Index, length: int, reading: Reading, axis: Axis | None = None
) -> np.ndarray:
    """The (n, length) warps of a table with a warp a row, a warp a column, or a sample a row."""
    n = len(ids)
    if path.suffix.lower() == ".npy":
        values = read_table(path).X
        return values.T if values.shape == (length, n) and n != length else values
    with naming(path):
        grid = settled(lambda own: _Grid(path, own, axis or Axis()), reading.spelling())
        ways: list[Any] = [np.asarray, np.transpose]
        ways = [way for way in ways if _holds(way(grid.values), way(grid.text), n, length)]
        # In a square table, warps rise along their own axis.
        ways.sort(key=lambda way: (np.diff(way(grid.values)[-n:, -length:]) < 0).sum())
        if ways:
            block = np.s_[-n:, -length:] if ways[0] is np.asarray else np.s_[-length:, -n:]
            warps, text = ways[0](grid.numbers(block)), ways[0](grid.text)
            labels, is_named = text[-n:, :-length], ways[0] is np.asarray and bool(text[0, 0])
        else:
            (warps, labels), is_named = _long_warps(grid, n, length), True
        index = _index(labels[:, : ids.nlevels], is_named)
        return warps[matched(pd.Series(range(n), index), ids)]


def _long_warps(grid: _Grid, n: int, length: int) -> tuple[np.ndarray, np.ndarray]:
    """The warps of a table with the ids, then the time, then the warp; and their ids."""
    rows, columns = grid.text.shape
    if rows - n * length not in (0, 1) or columns < 3:
        raise InputError(
            f"{counted(n, 'curve')} of {length} samples need as many warps of that length, "
            f"but the table has {counted(rows, 'row')} and {counted(columns, 'column')}."
        )
    body = np.s_[-n * length :]
    labels = grid.text[body, int(is_count(grid.values[body, 0])) : -2]  # after any row numbers
    group = pd.factorize(np.array(["/".join(row) for row in labels], object))[0]
    if (np.bincount(group) != length).any():
        raise InputError(f"Each curve needs {length} rows of id, time and warp.")
    order = np.argsort(group, kind="stable").reshape(n, length)
    return grid.numbers((body, [-1]))[order, 0], labels[order[:, 0]]


def _holds(values: np.ndarray, text: np.ndarray, n: int, length: int) -> bool:
    """Whether the rows could be the warps, after a header, the ids and any covariates."""
    header_rows, label_columns = len(values) - n, values.shape[1] - length
    if header_rows not in (0, 1) or label_columns < 0:
        return False
    if header_rows:  # a covariate's heading is unlike that of the first sample
        return not any(re.search(r"\d", cell) for cell in text[0, 1:label_columns])
    return bool(np.isnan(values[-1, 1:label_columns]).all())
