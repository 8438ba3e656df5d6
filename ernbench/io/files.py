"""Reads curves from any file or folder that ernbench knows."""

import bz2
import gzip
import lzma
import re
import unicodedata
import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ernbench.io.archives import read_arff, read_ts
from ernbench.io.arrays import read_arrays
from ernbench.io.text import frame_of
from ernbench.support import InputError, naming, unknown
from ernbench.tables.axes import is_even
from ernbench.tables.frames import read_frame, table_of
from ernbench.tables.numbers import numbers
from ernbench.tables.reading import Question, Reading, settled
from ernbench.tables.table import Table

MAX_BYTES = 2 << 30
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_TABLES = {".csv", ".tsv", ".txt", ".dat", ".xy", ".xlsx", ".xlsm", ".parquet"}  # in a folder
_ARRAYS, _ARCHIVES = (".npy", ".npz", ".mat"), (".ts", ".arff")
_ARCHIVE_NAME = re.compile(r".*_(TRAIN|TEST)(?i:\.tsv|\.txt)?(\.gz)?")


def read(source: Any, **options: Any) -> Table:
    """Curves from a file, a folder with a file a curve, or a DataFrame. They go wherever X does.

    The options are those of the command line: `layout`, `header`, `id`, `time`, `value`, `channel`,
    `drop`, `keep`, `decimal`, `day_first`, `time_format`, `order`, `axes`, `sheet`, `encoding` and
    `unit`. `id`, `value`, `drop` and `keep` may be lists. Print the result to see how it was read.
    Whatever was left out or reordered is in its `notes`, and in a warning.

    Examples:
        >>> import ernbench, pandas as pd
        >>> frame = pd.DataFrame({"id": [*"aabb"], "time": [0, 1, 0, 1], "knee": [3.0, 4, 5, 7]})
        >>> ernbench.read(frame).ids
        ['a', 'b']
    """
    reading = Reading.of(**options)
    if isinstance(source, pd.DataFrame):
        return read_frame(source, reading).in_unit(reading.unit)
    return read_table(Path(source).expanduser(), reading)


def read_table(path: Path, reading: Reading | None = None, are_channels: bool = False) -> Table:
    """`read` for a path. Every error names the file."""
    reading = reading or Reading()
    with naming(path):
        read = partial(_read_table, path, are_channels=are_channels)
        return settled(read, replace(reading, unit=None)).announced().in_unit(reading.unit)


def has_layouts(path: Path) -> bool:
    """Whether it is a table, whose curves could run either way."""
    return not path.is_dir() and _suffix(path) not in (*_ARRAYS, *_ARCHIVES)


def _read_table(path: Path, reading: Reading, are_channels: bool) -> Table:
    suffix = _suffix(path)
    if path.is_dir():
        return _read_folder(path, reading)
    _check(path)
    if suffix in _ARRAYS:
        return read_arrays(path, reading)
    if suffix in _ARCHIVES:
        other_options = replace(reading, encoding=Reading.encoding)
        if other_options not in (Reading(), Reading("rows"), Reading("labelled")):
            raise InputError(f"A {suffix} file declares its layout, and takes only `encoding`.")
        text = _text(path, reading)
        return read_ts(text) if suffix == ".ts" else read_arff(text)
    if reading.layout is None and _is_archive_file(path, reading):
        reading = replace(reading, layout="labelled")
    return table_of(read_table_frame(path, reading), reading, are_channels)


def read_table_frame(path: Path, reading: Reading, as_text: bool = False) -> pd.DataFrame:
    """A file's table. `as_text` leaves every cell as text, and any header among the rows."""
    _check(path)
    if _suffix(path) != ".parquet":
        return frame_of(_text(path, reading), reading, as_text)
    try:
        frame = pd.read_parquet(path)
    except Exception as error:  # a damaged file can make the library raise nearly anything
        raise InputError(f"This is damaged, or not a Parquet file ({error}).") from None
    return frame_of(frame.to_csv(), reading, as_text=True) if as_text else frame


def _suffix(path: Path) -> str:
    """In lower case, and without that of any compression."""
    if path.suffix.lower() in _OPENERS:
        path = Path(path.stem)
    return path.suffix.lower()


def _check(path: Path) -> None:
    if not path.is_file():
        raise InputError("There is no such file.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"The file is larger than {MAX_BYTES >> 30} GiB. Split it.")
    if path.suffix.lower() in (".xls", ".ods", ".zip", ".h5", ".rds", ".rdata", ".sav"):
        raise InputError(f"A {path.suffix} file is not read. Save the table as .csv or .xlsx.")


def _text(path: Path, reading: Reading, most: int = MAX_BYTES + 1) -> str:
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        sheet = _worksheet(path, reading.sheet)
        return sheet.to_csv(header=False, index=False, lineterminator="\n")
    if reading.sheet:
        raise InputError("`sheet` is for a workbook.")
    opener = _OPENERS.get(suffix, open)
    is_limited = suffix in _OPENERS or most <= MAX_BYTES
    try:
        with opener(path, "rt", encoding=reading.encoding) as file:
            text = file.read(most) if is_limited else file.read()
        if "\0" in text:
            raise UnicodeError("it holds NUL bytes")
    except (UnicodeError, LookupError) as error:
        usual = {
            "Unicode text from Excel": "utf-16",
            "Western European text from Windows": "cp1252",
        }
        raise Question(
            f"The file cannot be read as {reading.encoding.removesuffix('-sig')} text ({error}). "
            "Save it as UTF-8, or name its `encoding`.",
            {
                text: {"encoding": name}
                for text, name in usual.items()
                if reading.encoding == Reading.encoding
            },
        ) from None
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"The file cannot be read ({error}).") from None
    if len(text) > MAX_BYTES:
        raise InputError(f"The file holds more than {MAX_BYTES >> 30} GiB. Split it.")
    return unicodedata.normalize("NFC", text)


def _worksheet(path: Path, name: str | None) -> pd.DataFrame:
    """The named sheet, or the only one that holds a table of numbers."""
    try:
        book = pd.read_excel(
            path, None, header=None, dtype=object, na_filter=False, engine="openpyxl"
        )
    except Exception as error:  # as for Parquet
        raise InputError(f"The file is damaged, or not a workbook ({error}).") from None
    if name is not None and name not in book:
        raise unknown("sheet", name, book)
    numeric = [title for title, page in book.items() if _holds_numbers(page)]
    if name is None and len(numeric) > 1:
        readings = {f"{title}, with {len(book[title])} rows": {"sheet": title} for title in numeric}
        raise Question("Several sheets hold numbers.", readings)
    candidates = numeric or list(book)
    return book[name or candidates[0]]


def _holds_numbers(page: pd.DataFrame) -> bool:
    """Whether at least two rows have at least two cells that end in a digit."""
    ends_in_digit = page.iloc[:200, :200].map(lambda cell: str(cell)[-1:].isdigit())
    is_numeric_row = ends_in_digit.sum(axis=1) > 1
    return bool(is_numeric_row.sum() > 1)


def _is_archive_file(path: Path, reading: Reading) -> bool:
    """Named as the archive's files are, with classes in the first column and no header."""
    if not _ARCHIVE_NAME.fullmatch(path.name):
        return False
    text = _text(path, reading, 1 << 22).rstrip()
    first, *rest = cells = re.findall(r"^ *([^\s,]*)", text, re.MULTILINE)
    labels, top = numbers(cells)[0], numbers(re.findall(r"[^\s,]+", text.partition("\n")[0]))[0]
    has_times = is_even(top) or (is_even(labels) and not labels[0])
    return bool(first) and (first in rest or not (labels % 1).any()) and not has_times


def _read_folder(path: Path, reading: Reading) -> Table:
    """The files, one below the other, are a long table whose ids are their names."""
    entries = sorted((entry for entry in path.iterdir() if entry.name[0] not in ".~"), key=_natural)
    files = [entry for entry in entries if _is_table_file(entry)]
    if not files:
        raise InputError("This folder holds no tables.")
    if reading.layout not in (None, "long", "columns"):
        raise InputError("The files of a folder have a sample a row.")
    as_long = replace(reading, layout="long")
    frames: list[pd.DataFrame] = []
    for file in files:
        with naming(Path(file.name)):
            frames.append(_like(read_table_frame(file, as_long), frames[0] if frames else None))
    stems = [re.sub(r"(\.\w+)?(\.gz|\.bz2|\.xz)?$", "", file.name, count=1) for file in files]
    ids = stems if len(set(stems)) == len(stems) else [file.name for file in files]
    frame = pd.concat(frames, ignore_index=True)
    sizes = [len(part) for part in frames]
    frame.insert(0, "file", pd.Categorical(ids).repeat(sizes), allow_duplicates=True)
    lines = pd.concat([part.index.to_series() for part in frames])
    frame.index = pd.MultiIndex.from_arrays([frame.iloc[:, 0], lines])
    left_out = [entry.name for entry in entries if entry not in files]
    frame.attrs = {"decimal": "."} | frames[0].attrs | {"left out": left_out}
    key = "file" if frame.attrs.get("header", True) else "1"
    return table_of(frame, replace(as_long, id=(key, *reading.id)))


def _is_table_file(path: Path) -> bool:
    return path.is_file() and _suffix(path) in _TABLES and path.stem.lower() != "readme"


def _like(frame: pd.DataFrame, first: pd.DataFrame | None) -> pd.DataFrame:
    """With the first file's columns. One column of values may have any name."""
    if first is None:
        return frame
    names = [str(name).casefold() for name in frame.columns]
    wanted = [str(name).casefold() for name in first.columns]
    only_values_differ = len(names) == len(wanted) <= 2 and names[:-1] == wanted[:-1]
    if sorted(names) == sorted(wanted) and len(set(names)) == len(names):
        frame = frame.iloc[:, [names.index(name) for name in wanted]]
    elif names != wanted and not only_values_differ:
        raise InputError(f"It has the columns {[*frame]}, but the first file has {[*first]}.")
    return frame.set_axis(first.columns, axis=1)


def _natural(path: Path) -> list[str]:
    """Sorts run2 before run10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path.name)]
