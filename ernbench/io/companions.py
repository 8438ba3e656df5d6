"""Files that go with a table of curves, and hold a warp or some landmarks for each curve.

The curves tell how many rows and columns to expect, which settles where the header and ids are.
"""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ernbench.io import spelling
from ernbench.io.cells import Cells, read_cells
from ernbench.io.files import read_table
from ernbench.io.sheet import ID_WORDS, named, without_title
from ernbench.io.table import Reading
from ernbench.support import InputError, counted, naming


def read_landmarks(path: Path, ids: list[str], reading: Reading) -> np.ndarray:
    """The (n, m) landmarks of a table with a row for each curve.

    An empty cell is a missing one. Columns of text, other than the ids, are left out.
    """
    if path.suffix.lower() == ".npy":
        return read_table(path).X
    with naming(path):
        cells, decimal = _cells(path, reading)
        values, words = spelling.numbers(cells.text, decimal)
        top = cells.text[0].tolist()
        has_names = (words[0] & np.isfinite(values[1:]).any(axis=0)).any() or words[0].all()
        is_numbered = len(values) == len(ids) + 1 and _counts([cell for cell in top if cell])
        header = int(has_names or is_numbered or (top[0] == "" and len(values) > len(ids)))
        if len(values) - header != len(ids):
            rows = counted(len(values) - header, "row")
            raise InputError(f"It has {rows} of landmarks for {counted(len(ids), 'curve')}.")
        columns = cells.text[header:].T.tolist()
        texts = np.flatnonzero(words[header:].any(axis=0) & np.isnan(values[header:]).all(axis=0))
        keys = [
            k
            for k, column in enumerate(columns)
            if _same_names(column, ids) and (k in texts or not k)
        ]
        keys += [
            k for k, name in enumerate(top) if header and (named(name, ID_WORDS) or not (k or name))
        ]
        keys += [k for k in texts if not k]
        marks = [k for k in range(len(top)) if k not in keys and k not in texts]
        found = _numbers(cells, decimal, (slice(header, None), marks))
        return found[_order(columns[keys[0]], ids)] if keys else found


def read_warps(path: Path, ids: list[str], length: int, reading: Reading) -> np.ndarray:
    """The (n, length) warps of a table with a warp a row, a warp a column, or a sample a row."""
    n = len(ids)
    if path.suffix.lower() == ".npy":
        values = read_table(path).X
        return values.T if values.shape == (length, n) and n != length else values
    with naming(path):
        cells, decimal = _cells(path, reading)
        rows, columns = cells.text.shape
        values, words = spelling.numbers(cells.text, decimal)
        ways: list[Callable[[np.ndarray], np.ndarray]] = [np.asarray, np.transpose]
        ways = [way for way in ways if _holds(way(values), way(words), n, length)]
        if len(ways) == 2:  # a square table: warps rise along their own axis
            ways.sort(key=lambda way: (np.diff(way(values)[-n:, -length:]) < 0).sum())
        if ways:
            way = ways[0]
            block = np.s_[-n:, -length:] if way is np.asarray else np.s_[-length:, -n:]
            found, text = way(_numbers(cells, decimal, block)), way(cells.text)
            return found[_order(text[-n:, 0].tolist(), ids)] if text.shape[1] > length else found
        if rows - n * length not in (0, 1):
            raise InputError(
                f"{counted(n, 'curve')} of {length} samples need as many warps of that length, "
                f"but the table has {counted(rows, 'row')} and {counted(columns, 'column')}."
            )
    long = read_table(path, Reading("long", decimal=reading.decimal, encoding=reading.encoding))
    with naming(path):
        return long.curves().values[_order(long.ids, ids), 0]


def _cells(path: Path, reading: Reading) -> tuple[Cells, str]:
    cells = read_cells(path, reading.encoding)
    decimal = reading.decimal or spelling.decimal_mark(cells)
    return without_title(cells, decimal), decimal


def _holds(values: np.ndarray, words: np.ndarray, n: int, length: int) -> bool:
    """Whether the rows could be the warps, after a header, the ids and any columns of text."""
    extra = values.shape[1] - length
    return len(values) - n in (0, 1) and extra >= 0 and bool(words[-1, 1:extra].all())


def _numbers(cells: Cells, decimal: str, block: tuple[slice, slice | list[int]]) -> np.ndarray:
    values, words = spelling.numbers(cells.text[block], decimal)
    if words.any():
        line, cell = cells.lines[block[0]][words.any(axis=1)][0], cells.text[block][words][0]
        raise InputError(f"Line {line}: {cell!r} is not a number.")
    return values


def _keys(names: list[str]) -> list[str]:
    return [name.removeprefix("'").casefold() for name in spelling.class_names(names)]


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
