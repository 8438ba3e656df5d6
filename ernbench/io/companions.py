"""Files that go with a table of curves, and hold a warp or some landmarks for each curve.

The curves tell how many rows and columns to expect, which settles where the header and ids are.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ernbench.io.files import read_table, read_table_frame
from ernbench.support import InputError, counted, naming
from ernbench.tables import axes, words
from ernbench.tables.axes import Axis
from ernbench.tables.numbers import class_names, numbers
from ernbench.tables.table import Reading


class _Grid:
    """A file's cells as text and as numbers. Where the curves have dates or a clock, so may it."""

    def __init__(self, path: Path, reading: Reading, axis: Axis) -> None:
        frame = read_table_frame(path, reading.spelling(), as_text=True)
        self.lines, decimal = frame.index.to_numpy(), frame.attrs["decimal"]
        self.text = np.frompyfunc(str.strip, 1, 1)(frame.fillna("").to_numpy(object))
        self.values, self.words = numbers(self.text, decimal)
        self.has_dates = False
        if axis.kind in ("date", *axes.PERIODS) and self.words.any():
            found = axes.parse(
                self.text[self.words].tolist(), axis.kind, decimal, reading.day_first
            )
            self.values[self.words], self.words[self.words.copy()] = found, np.isnan(found)
            self.has_dates = axis.kind == "date"

    def numbers(self, block: Any) -> np.ndarray:
        if (bad := self.words[block]).any():
            line, cell = self.lines[block[0]][bad.any(axis=1)][0], self.text[block][bad][0]
            raise InputError(f"Line {line}: {cell!r} is not a number.")
        values = self.values[block]
        are_dates = self.has_dates and np.isnan(numbers(self.text[block])[0]).all()
        return Axis("date").outward(values) if are_dates else values


def read_landmarks(path: Path, table: Any, reading: Reading) -> np.ndarray:
    """The (n, m) landmarks of a table with a row for each curve.

    An empty cell is a missing one. Other columns of text, and the curves' covariates, are left out.
    """
    if path.suffix.lower() == ".npy":
        return read_table(path).X
    with naming(path):
        grid, ids = _Grid(path, reading, table.axis), table.ids
        top, known = grid.text[0].tolist(), np.isfinite(grid.values)
        has_names = (grid.words[0] & known[1:].any(axis=0)).any() or grid.words[0].all()
        is_numbered = len(known) == len(ids) + 1 and _counts([cell for cell in top if cell])
        header = int(has_names or is_numbered or (top[0] == "" and len(known) > len(ids)))
        if len(known) - header != len(ids):
            rows = counted(len(known) - header, "row")
            raise InputError(f"It has {rows} of landmarks for {counted(len(ids), 'curve')}.")
        columns, headings = grid.text[header:].T.tolist(), [x.casefold() * header for x in top]
        texts = np.flatnonzero(grid.words[header:].any(axis=0) & ~known[header:].any(axis=0))
        labels = [str(name).casefold() for name in table.labels]
        keys = [k for k in (*texts, 0) if _same_names(columns[k], ids)]
        keys += [
            k for k, x in enumerate(top) if header and (words.named(x, words.IDS) or not (k or x))
        ]
        keys += [k for k in texts if not k]
        marks = [k for k, x in enumerate(headings) if k not in (*keys, *texts) and x not in labels]
        found, names = grid.numbers((slice(header, None), marks)), columns[keys[0]] if keys else ids
        if set(parts := labels[: table.keys]) <= set(headings):
            names = list(
                map("/".join, zip(*(columns[headings.index(x)] for x in parts), strict=True))
            )
        found = found[_order(names, ids)]
        if period := axes.PERIODS.get(table.axis.kind):  # 01:00 may lie in the next day
            first = np.reshape(
                [own[0] for own in table.times]
                if isinstance(table.times, list)
                else table.times[0],
                (-1, 1),
            )
            found = np.where(found < first, found + period, found)
        return found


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
            found, labels = way(grid.numbers(block)), way(grid.text)[-n:, :-length]
            return found[_order(_names(labels, ids), ids)] if labels.size else found
        if rows - n * length not in (0, 1) or columns < 3:
            raise InputError(
                f"{counted(n, 'curve')} of {length} samples need as many warps of that length, "
                f"but the table has {counted(rows, 'row')} and {counted(columns, 'column')}."
            )
        body = np.s_[-n * length :]
        labels, found = grid.text[body, :-2], grid.numbers((body, [columns - 1]))[:, 0]
        labels = labels[:, int(_counts(labels[:, 0].tolist())) :]
        names, group = np.unique(_names(labels, ids), return_inverse=True)
        if (np.bincount(group) != length).any():
            raise InputError(f"Each curve needs {length} rows of id, time and warp.")
        order = np.argsort(group, kind="stable").reshape(n, length)
        appearing = np.argsort(order[:, 0])
        return found[order[appearing]][_order(names[appearing].tolist(), ids)]


def _names(labels: np.ndarray, ids: list[str]) -> list[str]:
    """From the first column, or from as many as the curves' ids are made of."""
    parts = min(min(name.count("/") for name in ids) + 1, labels.shape[1])
    joined = list(map("/".join, labels[:, :parts]))
    return joined if set(_keys(joined)) == set(_keys(ids)) else labels[:, 0].tolist()


def _holds(values: np.ndarray, text: np.ndarray, n: int, length: int) -> bool:
    """Whether the rows could be the warps, after a header, the ids and any covariates."""
    extra, has_header = values.shape[1] - length, len(values) - n
    is_label = np.isnan(values[0 if has_header else -1, 1:extra]) if extra > 0 else np.ones(0, bool)
    if has_header == 1 and extra > 1:  # a covariate's heading is unlike that of the first sample
        is_label = np.array([not re.search(r"\d", cell) for cell in text[0, 1:extra]])
    return has_header in (0, 1) and extra >= 0 and bool(is_label.all())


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
    return any(bare == [str(k + first) for k in range(len(names))] for first in (0, 1))
