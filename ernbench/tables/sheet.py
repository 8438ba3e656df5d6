"""A DataFrame's columns by position, and what is certain about each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ernbench.support import InputError, unknown
from ernbench.tables import axes, words
from ernbench.tables.numbers import numbers
from ernbench.tables.table import NO_TIME, Reading

_GLANCE = 50  # cells that show what a column holds


class Header(NamedTuple):
    """The headings that could be times."""

    columns: list[int]
    kind: str
    is_real: bool  # numbers, dates or such as "t1" and "5 ms", but not "V1" or "subject 1"
    others: dict[str, list[int]]  # the columns of other patterns, by pattern


class Sheet:
    """A frame that came from a file has its line numbers as its index, and `attrs` with the decimal
    mark, whether it had a header, and what was left out."""

    def __init__(self, frame: pd.DataFrame, reading: Reading) -> None:
        self.frame, self.reading = frame, reading
        self.decimal = reading.decimal or frame.attrs.get("decimal", ".")
        self.has_header = frame.attrs.get("header", True)
        self.left_out: list[str] = list(frame.attrs.get("left out", []))
        self.names = [_heading(label) for label in frame.columns]
        self.kinds = [kind.kind for kind in frame.dtypes]
        self._cache: dict[tuple[str, int], Any] = {}

    def where(self, kept: np.ndarray) -> "Sheet":
        """Without some rows, which are noted as left out."""
        if kept.all():
            return self
        sheet, rows = Sheet(self.frame[kept], self.reading), np.flatnonzero(~kept)
        dropped = (f"{self.place(k).lower()} ({self.cells(0, [k])[0]!r})" for k in rows)
        sheet.left_out = [*self.left_out, *dropped]
        return sheet

    def place(self, row: Any) -> str:
        if "decimal" not in self.frame.attrs:
            return f"Row {row}"
        line = self.frame.index[row]
        return "{}, line {}".format(*line) if isinstance(line, tuple) else f"Line {line}"

    def column(self, name: str) -> int:
        """By its heading, or by its number from 1 where there is no header."""
        names = [*map(self.option, range(len(self.names)))]
        folded = [heading.casefold() for heading in names]
        if name.casefold() not in folded:
            raise unknown("column", name, names)
        return names.index(name) if name in names else folded.index(name.casefold())

    def title(self, k: int) -> str:
        return self.names[k] or f"column {k + 1}"

    def option(self, k: int) -> str:
        """What an option calls a column."""
        return self.names[k] if self.has_header else str(k + 1)

    def roles(self, **columns: list[int]) -> dict[str, list[str]]:
        """The titles of the columns in each role."""
        return {
            role.replace("_", " ").capitalize(): [*map(self.title, own)]
            for role, own in columns.items()
        }

    def leave_out(self, ids: list[str], are_summaries: np.ndarray) -> np.ndarray:
        self.left_out += [f"{name} (a summary)" for name in np.array(ids, object)[are_summaries]]
        return are_summaries

    def repeats(self, k: int) -> bool:
        """Whether a column's cells come twice each, on average."""
        if (
            self.kinds[k] in "fO"
            and len(self.frame) > 1e5
            and self.frame.iloc[:50_000, k].nunique() > 49_000
        ):
            return False
        return 2 * (len(self.levels(k)[1]) - 1) <= len(self.frame)

    def named(self, which: frozenset[str], columns: Sequence[int] | None = None) -> list[int]:
        columns = self.beside if columns is None else columns
        return [k for k in columns if words.named(self.names[k], which)]

    def levels(self, k: int) -> tuple[np.ndarray, list[str]]:
        """Each row's code, and the text of each code. A missing cell is empty text."""
        if ("levels", k) not in self._cache:
            codes, distinct = pd.factorize(self.frame.iloc[:, k])
            merged, distinct = pd.factorize(np.array([*map(_text, distinct.tolist()), ""], object))
            self._cache["levels", k] = merged[codes], list(distinct)
        return self._cache["levels", k]

    def set_levels(self, k: int, codes: np.ndarray, texts: list[str]) -> None:
        self._cache["levels", k] = codes, texts

    def cells(self, k: int, rows: Any = slice(None)) -> list[str]:
        column = self.frame.iloc[:, k].iloc[rows]
        return [*map(_text, column.astype(object).where(column.notna(), "").tolist())]

    def glance(self, k: int) -> list[str]:
        """A few cells that are not empty, from all along a column."""
        return [cell for cell in self.cells(k, np.s_[:: -(-len(self.frame) // _GLANCE)]) if cell]

    def label(self, k: int, rows: Any = slice(None)) -> Any:
        """Part of a column as it should be carried to the results."""
        is_text = "decimal" in self.frame.attrs and self.kinds[k] == "O"
        return self.cells(k, rows) if is_text else self.frame.iloc[:, k].array[rows]

    def is_numeric(self, k: int) -> bool:
        """Whether a column is mostly numbers, or is empty."""
        if self.kinds[k] != "O":
            return self.kinds[k] in "iufc" or set(self.kinds) == {"b"}
        values, is_text = numbers(self.glance(k), self.decimal)
        return bool(is_text.sum() <= np.isfinite(values).sum())

    def numbers(self, columns: Any) -> np.ndarray:
        """(rows, columns) floats, or an error that names the first cell that is no number."""
        if not len(columns):
            raise InputError("The table has no column of numbers to align.")
        plain = [k for k in columns if self.kinds[k] in "biuf"]
        block = self.frame.iloc[:, plain].to_numpy(float, na_value=np.nan)
        if len(plain) == len(columns):
            return block
        found = dict(zip(plain, block.T, strict=True))
        for k in (k for k in columns if k not in found):
            codes, texts = self.levels(k)
            values, is_text = numbers(texts, self.decimal)
            if is_text[codes].any():
                row = is_text[codes].argmax()
                cell = texts[codes[row]]
                raise InputError(
                    f"{self.place(row)}, column {self.title(k)!r}: {cell!r} is not a number."
                )
            found[k] = values[codes]
        return np.column_stack([found[k] for k in columns])

    def kind(self, k: int) -> str:
        """The kind of time that a column could hold, or ""."""
        if self.kinds[k] != "O":
            return {"M": "date", "m": "clock", "b": "", "c": ""}.get(self.kinds[k], "number")
        if ("kind", k) not in self._cache:
            looks = [axes.look(cell, self.decimal)[0] for cell in self.glance(k)]
            self._cache["kind", k] = max(looks, key=looks.count, default="")
        return self._cache["kind", k]

    def times(self, k: int) -> np.ndarray:
        """A column as times, with NaN where a cell is none."""
        if ("times", k) not in self._cache:
            column = self.frame.iloc[:, k]
            if column.dtype == object and self.kind(k) == "date":
                times = axes.seconds(axes.dates(column.to_numpy(), self.reading.day_first))
            elif self.kinds[k] == "O":
                codes, texts = self.levels(k)
                known = [text for text in texts if text]
                found = axes.parse(known, self.kind(k), self.decimal, self.reading.day_first)
                times = np.insert(found, texts.index(""), np.nan)[codes]
            elif self.kinds[k] in "Mm":
                times = axes.seconds(np.asarray(column.array, f"{self.kinds[k]}8[ns]"))
            else:
                times = column.to_numpy(float, na_value=np.nan)
            self._cache["times", k] = times
        return self._cache["times", k]

    def whole_times(self, k: int) -> np.ndarray:
        """`times`, or an error that names the first cell that is none."""
        if (bad := ~np.isfinite(times := self.times(k))).any():
            cell = self.cells(k, [bad.argmax()])[0]
            raise InputError(f"{self.place(bad.argmax())}: {cell!r} is not a time like the rest.")
        return times

    def runs(self, k: int) -> bool:
        """Whether a column rises or falls throughout, apart from cells that are no times."""
        times = self.times(k)[np.isfinite(self.times(k))] if self.kind(k) else np.empty(0)
        return len(times) > 1 and bool(axes.direction(axes.unwrapped(times, self.kind(k))))

    def counts(self, k: int) -> bool:
        """Whether a column is 0, 1, 2… or 1, 2, 3…"""
        return self.kind(k) == "number" and is_count(self.times(k))

    def is_row_numbers(self, k: int) -> bool:
        """As pandas and R write them in front, which may have gaps and be out of order."""
        is_named = k < 3 and self.has_header and words.ROW_NUMBERS.fullmatch(self.names[k])
        if not is_named or self.kind(k) != "number":
            return False
        times = self.times(k)
        return self.counts(k) if self.names[k] == "x" else bool((times == times.round()).all())

    def header_times(self, columns: list[int]) -> np.ndarray:
        kind, times = self._looks[columns[0]][0], np.array([self._looks[k][1] for k in columns])
        if kind == "date":
            times = axes.seconds(
                axes.dates([self.names[k] for k in columns], self.reading.day_first)
            )
        return axes.unwrapped(times, kind)

    @cached_property
    def _looks(self) -> list[tuple[str, float]]:
        return [axes.look(name, self.decimal) for name in self.names]

    @cached_property
    def header(self) -> Header | None:
        groups: dict[str, list[int]] = defaultdict(list)
        for k, (kind, _) in enumerate(self._looks):
            groups[kind].append(k)
        plain = groups.pop("", [])
        kind = max(groups, key=lambda own: len(groups[own]), default="")
        columns = groups.pop(kind, [])
        others = {own: ks for own, ks in groups.items() if "#" in own and len(ks) == len(columns)}
        if len(columns) < 2 or (
            len(columns) < 8 and len(columns) < sum(map(self.is_numeric, plain))
        ):
            return None
        stem = kind.replace("#", " ").strip(" _=")
        is_real = (
            "#" not in kind or kind[0] == "#" or (words.named(stem, words.TIMES) and stem != "x")
        )
        return Header(columns, kind, is_real, others)

    @cached_property
    def beside(self) -> list[int]:
        """The columns whose headings are not times."""
        taken = set(self.header.columns) if self.header else set()
        return [k for k in range(len(self.names)) if k not in taken]

    @cached_property
    def first(self) -> int:
        """The first column after any row numbers."""
        return next((k for k in self.beside[:3] if not self.is_row_numbers(k)), 0)

    @cached_property
    def time_columns(self) -> list[int]:
        """The columns that are named or typed as times, with the likeliest axis first."""
        if self.reading.time:
            return [] if self.reading.time == NO_TIME else [self.column(self.reading.time)]
        taken = {self.column(name) for name in (*self.reading.id, *self.reading.value)}
        finest_first = (
            words.CLOCKS,
            words.DAYS,
            words.WEEKS,
            words.MONTHS,
            words.YEARS,
            words.PLACES,
        )
        ranked = [self.named(which) for which in finest_first]
        ranked.insert(1, [k for k in self.beside[:6] if self.kind(k) in ("date", *axes.PERIODS)])
        found = dict.fromkeys(k for own in ranked for k in own if k not in taken)
        return [k for k in found if self.kind(k)]

    def moments(self, time: int) -> tuple[np.ndarray, str, list[int]]:
        """A column's times and their kind, and the columns used. A date joins a clock beside it."""
        pair = {self.kind(k): k for k in (time - 1, time + 1, time) if k in self.beside}
        is_free = not any(self.column(name) in pair.values() for name in self.reading.id)
        if {"date", "clock"} <= set(pair) and self.kind(time) in ("date", "clock") and is_free:
            both = [pair["date"], pair["clock"]]
            if (self.whole_times(both[0]) % axes.DAY == 0).all():
                return self.times(both[0]) + self.whole_times(both[1]), "date", both
        return self.whole_times(time), self.kind(time), [time]


def is_count(times: np.ndarray) -> bool:
    return bool(len(times) and times[0] in (0, 1) and (np.diff(times) == 1).all())


def _text(cell: Any) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()


def _heading(label: Any) -> str:
    text = " ".join(map(str, label)) if isinstance(label, tuple) else str(label)
    return re.sub(r"^Unnamed: \d+$", "", text.strip()) if text[:1] == "U" else text.strip()
