"""Decides which way a table's curves run, or asks."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ernbench.support import InputError
from ernbench.tables import axes, words
from ernbench.tables.columns import paired_times, read_columns
from ernbench.tables.long import read_long
from ernbench.tables.rows import read_labelled, read_rows
from ernbench.tables.sheet import Sheet, is_count
from ernbench.tables.table import Layout, Question, Reading, Table

_READERS = {"columns": read_columns, "long": read_long, "labelled": read_labelled}
_UNUSED = {
    "rows": ["time"],
    "columns": ["id", "channel"],
    "labelled": ["id", "time", "value", "channel"],
}
_ROLES = "Ids", "Time", "Values", "Channels", "Covariates", "Left out"
_MANY_CHANNELS, _LAST_ROWS = 8, 20


def read_frame(frame: pd.DataFrame, reading: Reading | None = None, as_x: bool = False) -> Table:
    """The curves of a DataFrame, from a file or from Python.

    A frame that is passed `as_x` has a curve a row, as an array has, unless it shows otherwise.
    """
    reading, index = reading or Reading(), frame.index
    if not frame.size:
        raise InputError(
            "The table has a header and no rows." if frame.shape[1] else "It is empty."
        )
    is_file = "decimal" in frame.attrs
    has_index = not is_file and not _is_plain(index)
    if has_index:
        front = index.to_frame(index=False).set_axis([name or "" for name in index.names], axis=1)
        frame = pd.concat([front, frame.reset_index(drop=True)], axis=1)
    sheet = _without_remarks(Sheet(frame, reading))
    try:
        layout = reading.layout or _layout(sheet, as_x)
    except Question:
        if not as_x:
            raise
        layout = "rows"
    for option in _UNUSED.get(layout, []):
        if getattr(reading, option):
            raise InputError(f"--{option} does not go with --layout {layout}.")
    if layout == "rows":
        table = read_rows(sheet, index.nlevels * has_index)
    else:
        table = _READERS[layout](sheet)
    is_whole = layout == "rows" and len(table) == len(index) and not is_file
    keeps_index = is_whole and (has_index or not table.roles["Ids"])
    found = table.roles | {"Left out": sheet.left_out + table.roles.get("Left out", [])}
    roles = {role: found.get(role, []) for role in _ROLES}
    given_index, row_index = index if keeps_index else None, index if is_whole else None
    return replace(table, roles=roles, given_index=given_index, row_index=row_index)


def _is_plain(index: pd.Index) -> bool:
    return index.names == [None] and index.equals(pd.RangeIndex(len(index)))


def _without_remarks(sheet: Sheet) -> Sheet:
    """Drop a footer, and summaries at the end that stand where a time should."""
    last, kept = np.s_[-_LAST_ROWS:], np.ones(len(sheet.frame), bool)
    for k in (k for k in sheet.beside[:3] if sheet.kinds[k] == "O" and sheet.kind(k)):
        if "#" not in sheet.kind(k) or k in sheet.time_columns:
            kept[last] &= [not words.is_summary(cell) for cell in sheet.cells(k, last)]
    if sheet.time_columns and sheet.kinds[0] == "O":
        both = zip(sheet.cells(0, last), sheet.cells(sheet.time_columns[0], last), strict=True)
        kept[last] &= [bool(time) or not words.SUMMARY.fullmatch(label) for label, time in both]
    if "decimal" in sheet.frame.attrs and sheet.kinds[0] == "O" and len(sheet.names) > 1:
        is_text = [not axes.look(cell)[0] or " " in cell for cell in sheet.cells(0, last)]
        alone = pd.isna(sheet.frame.iloc[last, 1:].to_numpy()).all(axis=1) & is_text
        kept[last] &= ~np.logical_and.accumulate(alone[::-1])[::-1]
    return sheet.where(kept) if kept.any() else sheet


def _layout(sheet: Sheet, as_x: bool) -> Layout:
    reading, header = sheet.reading, sheet.header
    ids = [sheet.column(name) for name in reading.id] or sheet.named(words.IDS)
    repeats = any(sheet.repeats(k) for k in ids)
    if reading.time or (reading.id and sheet.time_columns and not header and repeats):
        return "long" if reading.id or reading.channel or _is_long(sheet, repeats) else "columns"
    if not sheet.has_header:
        return _bare_layout(sheet)
    if paired_times(sheet) or (len(sheet.names) == 1 and not as_x):
        return "columns"
    if header and header.is_real:
        return _beside_real_times(sheet, ids, repeats, as_x)
    texts = [k for k in sheet.beside if not sheet.is_numeric(k) and k not in sheet.time_columns]
    if sheet.time_columns and not (
        as_x and sheet.names[sheet.time_columns[0]] == "x" and not repeats
    ):
        time = sheet.time_columns[0]
        is_clock = words.named(sheet.names[time], words.CLOCKS)
        if header and not repeats and (named := [k for k in ids or texts if not sheet.repeats(k)]):
            if not (is_clock and sheet.runs(time)):
                return "rows"
            if not sheet.counts(named[0]):
                raise Question.of_layouts("Both the ids and the times run down the table.")
        if not _is_long(sheet, repeats):
            return "columns"
        if header and not is_clock and len(header.columns) >= _MANY_CHANNELS:
            raise Question.of_layouts(
                "The numbered columns could be samples or channels.", "rows", "long"
            )
        return "long"
    first = sheet.first
    if not header and not as_x and (repeats or (first in texts and sheet.repeats(first))):
        return "long"
    if not header and not ids and sheet.repeats(first) and (texts or not as_x):
        raise Question.of_layouts(
            f"{sheet.title(first)!r} could hold ids.", "long", "rows", "columns"
        )
    if as_x or ids or (texts and texts[0] <= first) or (header and sheet.kind(0) == ""):
        return "rows"
    numbers_either = bool(sheet.named(words.EITHER, [0])) or (header and sheet.counts(0))
    if 0 in sheet.beside and sheet.runs(0) and not numbers_either:
        return "columns"
    raise Question.of_layouts("The curves could be the rows or the columns.")


def _is_long(sheet: Sheet, ids_repeat: bool) -> bool:
    """Ids repeat, or time starts again."""
    if ids_repeat or not sheet.time_columns:
        return ids_repeat
    times, kind, used = sheet.moments(sheet.time_columns[0])
    if len(used) == 2 and all(map(sheet.repeats, used)):
        by_day = f'--id "{sheet.option(used[0])}"'
        readings = {by_day: "a curve a day", "--layout columns": "a curve a column"}
        raise Question("Each day could be a curve, or each column.", readings)
    texts = (k for k in sheet.beside if k not in used and not sheet.is_numeric(k))
    if any(sheet.repeats(k) and len(sheet.levels(k)[1]) > 2 for k in texts):
        return not axes.direction(times)  # a clock that starts again may begin another curve
    return not axes.direction(axes.unwrapped(times, kind))


def _beside_real_times(sheet: Sheet, ids: list[int], repeats: bool, as_x: bool) -> Layout:
    """The headings are times. The first column may be too."""
    assert sheet.header
    first = next((k for k in sheet.beside[:3] if k in sheet.time_columns), 0)
    is_clock = words.named(sheet.names[first], words.CLOCKS)
    across, down = sheet.header.kind, sheet.kind(first) if first in sheet.beside else ""
    times = sheet.header_times(sheet.header.columns)
    is_whole = across == "number" and bool((times == times.round()).all())
    if repeats and is_clock and is_whole:
        raise Question.of_layouts(
            "The numbered columns could be samples or channels.", "rows", "long"
        )
    if (
        ids
        or not down
        or ("#" in down and first not in sheet.time_columns)
        or any(not sheet.is_numeric(k) for k in sheet.beside if k != first)
    ):
        return "rows"
    is_year = words.named(sheet.names[first], words.YEARS)
    if (across == "clock" and down != "clock" and not is_clock) or (across == "month" and is_year):
        return "rows"  # a day of hours, or a year of months
    if not sheet.runs(first) or (as_x and not is_clock):
        return "rows"
    is_named = first in sheet.time_columns and not sheet.is_row_numbers(first)
    if not axes.direction(times) or (down in axes.PERIODS and (is_whole or across == "date")):
        return "columns"
    if is_named and is_clock and "#" in across:  # such as "day 1" or "5 mg"
        return "columns"
    steps = set(np.diff(times).tolist())
    could_be_ids = is_whole and (len(steps) > 1 or steps == {1})
    if is_named and could_be_ids and (is_clock or sheet.named(words.PLACES, [first])):
        return "columns"
    if not is_named and (
        sheet.counts(first) or (sheet.is_row_numbers(first) and not is_count(times))
    ):
        return "rows"
    raise Question.of_layouts("Both the headings and the first column could be times.")


def _bare_layout(sheet: Sheet) -> Layout:
    rows, columns = sheet.frame.shape
    if sheet.kind(0) in ("date", *axes.PERIODS) and sheet.runs(0):
        return "columns"
    if not sheet.is_numeric(0) or sheet.reading.id:
        return "long" if columns <= 3 and sheet.repeats(0) else "rows"
    if 1 in (rows, columns):
        return "rows" if rows == 1 else "columns"
    first, layouts = sheet.times(0), ["rows", "columns"]
    if (first == first.round()).all() and sheet.repeats(0):
        layouts.append("long" if columns <= 3 else "labelled")
    raise Question.of_layouts("With no header, the curves could run either way.", *layouts)
