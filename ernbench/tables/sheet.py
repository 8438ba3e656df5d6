"""A DataFrame's columns by position, and what is certain about each."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ernbench.support import InputError, unknown
from ernbench.tables import words
from ernbench.tables.axes import PERIODS, is_count
from ernbench.tables.numbers import numbers
from ernbench.tables.reading import NO_TIME, Reading
from ernbench.tables.times import kinds_of, parse, seconds, usual_kind

_GLANCE = 50  # cells that show what a column holds


class Header(NamedTuple):
    """The headings that could be times."""

    kind: str
    columns: list[int]
    is_real: bool  # numbers, dates or such as "t1" and "5 ms", but not "V1" or "subject 1"
    by_kind: dict[str, list[int]]  # these and the other headings


class Sheet:
    """A frame that came from a file has its line numbers as its index, and `attrs` with the decimal
    mark, whether it had a header, and what was left out."""

    def __init__(self, frame: pd.DataFrame, reading: Reading) -> None:
        self.frame, self.is_file = frame, "decimal" in frame.attrs
        self.decimal = reading.decimal or frame.attrs.get("decimal", ".")
        self.reading = replace(reading, decimal=self.decimal)
        self.has_header = frame.attrs.get("header", True)
        self.left_out: list[str] = list(frame.attrs.get("left out", []))
        self.names = [_heading(label) for label in frame.columns]
        self.titles = [name or f"column {k}" for k, name in enumerate(self.names, 1)]
        by_number = [str(k + 1) for k in range(len(self.names))]
        self.options = self.titles if self.has_header else by_number
        self.dtypes = [dtype.kind for dtype in frame.dtypes]
        self._cache: dict[tuple[str, int], Any] = {}
        # A name that both a row and a column have is that of a curve, which is left out later.
        dropped = set(reading.drop) - set(
            self.levels(0)[1] if reading.drop and self.has_header else ()
        )
        self.columns = [k for k, name in enumerate(self.options) if name not in dropped]

    def without(self, rows: np.ndarray) -> "Sheet":
        """Without these rows, which are noted as left out."""
        if not len(rows):
            return self
        sheet = Sheet(self.frame[~np.isin(np.arange(len(self.frame)), rows)], self.reading)
        gone = (f"{self.place(row).lower()} ({self.row_name(row)!r})" for row in rows)
        sheet.left_out = [*self.left_out, *gone]
        return sheet

    def place(self, row: Any) -> str:
        if not self.is_file:
            return f"Row {row}"
        line = self.frame.index[row]
        return "{}, line {}".format(*line) if isinstance(line, tuple) else f"Line {line}"

    def row_name(self, row: Any) -> str:
        """The first cell that is not empty."""
        return next(filter(None, (self.cells(k, [row])[0] for k in range(len(self.names)))), "")

    def column(self, name: str) -> int:
        """By its heading, or by its number from 1 where there is no header."""
        if name in self.options:
            return self.options.index(name)
        folded = [option.casefold() for option in self.options]
        if name.casefold() not in folded:
            raise unknown("column", name, self.options)
        return folded.index(name.casefold())

    def given(self, option: str) -> list[int]:
        """The columns that an option names. "a..b" names those from one to the other."""
        names, found = getattr(self.reading, option) or (), list[int]()
        for name in [names] if isinstance(names, str) else names:
            ends = [name] if name in self.options else name.split("..", 1)
            found += range(self.column(ends[0]), self.column(ends[-1]) + 1)
        return [k for k in found if not self.reading.drop or k in self.columns]

    def named(self, which: set[str], columns: Iterable[int] | None = None) -> list[int]:
        columns = self.beside if columns is None else columns
        return [k for k in columns if words.named(self.names[k], which)]

    def levels(self, k: int) -> tuple[np.ndarray, list[str]]:
        """Each row's code, and the text of each code. A missing cell is empty text."""
        if ("levels", k) not in self._cache:
            codes, distinct = pd.factorize(self.frame.iloc[:, k])
            merged, distinct = pd.factorize(np.array([*map(_text, distinct.tolist()), ""], object))
            self._cache["levels", k] = merged[codes], list(distinct)
        return self._cache["levels", k]

    def blanks(self, k: int) -> np.ndarray:
        codes, texts = self.levels(k)
        return codes == texts.index("")

    def repeats(self, k: int) -> bool:
        """Whether a column's cells come twice each, on average."""
        if ("repeats", k) not in self._cache:
            self._cache["repeats", k] = 2 * self.frame.iloc[:, k].nunique() <= len(self.frame)
        return self._cache["repeats", k]

    def cells(self, k: int, rows: Any = slice(None)) -> list[str]:
        column = self.frame.iloc[:, k].iloc[rows]
        return [*map(_text, column.astype(object).where(column.notna(), "").tolist())]

    def label(self, k: int, rows: Any = slice(None)) -> Any:
        """Part of a column as it should be carried to the results."""
        is_text = self.is_file and self.dtypes[k] == "O"
        return self.cells(k, rows) if is_text else self.frame.iloc[:, k].array[rows]

    def _glance(self, k: int) -> list[str]:
        """A few cells that are not empty, from all along a column."""
        if ("glance", k) not in self._cache:
            cells = self.cells(k, np.s_[:: -(-len(self.frame) // _GLANCE)])
            self._cache["glance", k] = [*filter(None, cells)]
        return self._cache["glance", k]

    def is_numeric(self, k: int) -> bool:
        """Whether a column is mostly numbers, or is empty."""
        if self.dtypes[k] != "O":
            return self.dtypes[k] in "iufc" or set(self.dtypes) == {"b"}
        values, is_text = numbers(self._glance(k), self.decimal)
        return bool(is_text.sum() <= np.isfinite(values).sum())

    def numbers(self, columns: Any, strict: bool = True) -> np.ndarray:
        """(rows, columns) floats. A cell that is no number is an error, or else NaN."""
        if not len(columns):
            raise InputError("The table has no column of numbers to align.")
        plain = [k for k in columns if self.dtypes[k] in "biuf"]
        block = self.frame.iloc[:, plain].to_numpy(float, na_value=np.nan)
        if len(plain) == len(columns):
            return block
        found = dict(zip(plain, block.T, strict=True))
        for k in (k for k in columns if k not in found):
            codes, texts = self.levels(k)
            values, is_text = numbers(texts, self.decimal)
            if strict and is_text[codes].any():
                row = is_text[codes].argmax()
                where = f"{self.place(row)}, column {self.titles[k]!r}"
                raise InputError(f"{where}: {texts[codes[row]]!r} is not a number.")
            found[k] = values[codes]
        return np.column_stack([found[k] for k in columns])

    def plain(self, k: int) -> np.ndarray:
        """A column as floats, with NaN where a cell is no number."""
        return self.numbers([k], strict=False)[:, 0]

    def is_whole(self, k: int) -> bool:
        return self.dtypes[k] in "iu" or self.is_numeric(k) and not (self.plain(k) % 1 > 0).any()

    def kind(self, k: int) -> str:
        """The kind of time that a column could hold, or ""."""
        if self.dtypes[k] == "O":
            return usual_kind(self._glance(k))
        return {"M": "date", "m": "clock", "b": "", "c": ""}.get(self.dtypes[k], "number")

    def times(self, k: int) -> tuple[np.ndarray, str]:
        """A column as times, with NaN where a cell is none; and their kind."""
        if ("times", k) not in self._cache:
            column, kind = self.frame.iloc[:, k], self.kind(k)
            if self.dtypes[k] in "Mm":
                times = seconds(np.asarray(column.array, f"{self.dtypes[k]}8[us]"))
            elif self.dtypes[k] != "O" and not self.reading.time_format:
                times = self.plain(k)
            elif kind == "date" and self.is_file and column.dtype == object and not column.hasnans:
                times, kind = parse(column.to_numpy(), kind, self.reading)  # few of them repeat
            else:
                codes, distinct = pd.factorize(column)
                is_text = self.is_file and self.dtypes[k] == "O"
                cells = [*map(str.strip if is_text else _text, distinct.tolist())]
                found, kind = parse(cells, kind, self.reading, self.names[k])
                times = np.r_[found, np.nan][codes]
            self._cache["times", k] = times, kind
        return self._cache["times", k]

    def is_row_numbers(self, k: int) -> bool:
        """As pandas and R write them in front: with no heading, or as a count under R's X."""
        if k > 2 or not self.has_header or self.names[k] not in ("", "X", "...1"):
            return False
        return is_count(self.plain(k)) if self.names[k] else self.is_whole(k)

    @cached_property
    def header(self) -> Header | None:
        groups: dict[str, list[int]] = defaultdict(list)
        for k, kind in zip(
            self.columns, kinds_of([self.names[k] for k in self.columns]), strict=True
        ):
            groups[kind].append(k)
        plain = groups.pop("", [])
        kind = max(groups, key=lambda own: len(groups[own]), default="")
        if len(groups[kind]) < max(2, min(8, sum(map(self.is_numeric, plain)))):
            return None
        stem = kind.partition("#")[0].strip(" _=")
        is_real = "#" not in kind or stem in ("", "x") or words.named(stem, words.TIMES)
        return Header(kind, groups[kind], is_real, groups)

    @cached_property
    def beside(self) -> list[int]:
        """The columns whose headings are not times."""
        taken = set(self.header.columns if self.header else ())
        return [k for k in self.columns if k not in taken]

    @cached_property
    def time_columns(self) -> list[int]:
        """The columns that are named or typed as times, with the likeliest axis first."""
        if self.reading.time:
            return [] if self.reading.time == NO_TIME else self.given("time")
        typed = [k for k in self.beside[:6] if self.kind(k) in ("date", *PERIODS)]
        by_name = [k for word in words.CALENDAR for k in self.named({word})]
        taken = {*self.given("id"), *self.given("value"), *self.given("channel")}
        found = dict.fromkeys([*self.named(words.CLOCKS), *typed, *by_name])
        return [k for k in found if k not in taken and self.options[k] not in self.reading.keep]

    @cached_property
    def name_columns(self) -> list[int]:
        """The columns that could name curves: those that are named so, and those full of text."""
        taken = {*self.given("value"), *filter(self.is_time, self.time_columns)}
        named = [
            k
            for k in self.named(words.IDS)
            if not self.is_numeric(k) or self.is_whole(k) or self.repeats(k)
        ]
        texts = (k for k in self.columns if k not in taken and not self.is_numeric(k))
        found = {*named, *(k for k in texts if not self.blanks(k).any())} - taken
        return self.given("id") or sorted(found)

    def is_time(self, k: int) -> bool:
        """Whether a column can be read as times."""
        return bool(self.kind(k) or self.reading.time_format)


def _text(cell: Any) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()


def _heading(label: Any) -> str:
    text = " ".join(map(str, label)) if isinstance(label, tuple) else str(label)
    return re.sub(r"^Unnamed: \d+$", "", text.strip()) if text[:1] == "U" else text.strip()
