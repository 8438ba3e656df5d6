"""The first step of reading: decides which way a table's curves run, or asks."""

import numpy as np
import pandas as pd

from ernbench.support import InputError
from ernbench.tables import words
from ernbench.tables.axes import PERIODS, direction, is_count, is_even
from ernbench.tables.ordering import unwrapped
from ernbench.tables.reading import NO_TIME, Answers, Question, in_layouts
from ernbench.tables.roles import Roles, Split
from ernbench.tables.rows import roles_across, roles_labelled
from ernbench.tables.samples import paired_times, roles_down
from ernbench.tables.sheet import Sheet
from ernbench.tables.times import kind_of

_UNUSED = {"columns": ["id", "channel"], "labelled": ["id", "time", "value", "channel"]}
_FOOTER = 20  # rows at most


def roles_of(sheet: Sheet, indexed: int) -> Roles:
    """The first `indexed` columns were a DataFrame's index."""
    sheet, layout = _without_footer(sheet), sheet.reading.layout
    for option in _UNUSED.get(layout or "", []):
        if getattr(sheet.reading, option):
            raise InputError(f"`{option}` does not go with the layout {layout}.")
    if not sheet.columns:
        raise InputError("Every column was left out.")
    if layout == "labelled":
        return roles_labelled(sheet)
    _check_times(sheet)
    if layout == "rows" or (layout is None and _runs_across(sheet)):
        return roles_across(sheet, indexed)
    return roles_down(sheet)


def _without_footer(sheet: Sheet) -> Sheet:
    """A footer has words in the first column, and nothing beside them."""
    if not sheet.is_file or sheet.dtypes[0] != "O" or len(sheet.names) < 2:
        return sheet
    last = np.arange(1, len(sheet.frame))[::-1][:_FOOTER]
    is_text = [not kind_of(cell) or " " in cell for cell in sheet.cells(0, last)]
    is_alone = pd.isna(sheet.frame.iloc[last, 1:].to_numpy()).all(axis=1) & np.array(is_text, bool)
    return sheet.without(last[np.logical_and.accumulate(is_alone)][::-1])


def _check_times(sheet: Sheet) -> None:
    """Ask where columns are named as times, and none can be read so."""
    columns, has_times = sheet.time_columns, sheet.header and sheet.header.is_real
    if (
        not columns
        or has_times
        or sheet.reading.layout == "rows"
        or any(map(sheet.is_time, columns))
    ):
        return
    name, cell = sheet.options[columns[0]], sheet.cells(columns[0], [0])[0]
    answers: Answers = {
        "a column that names or describes the curves": {"keep": (*sheet.reading.keep, name)},
        "samples in the order of the rows": {"drop": (*sheet.reading.drop, name), "time": NO_TIME},
    }
    why = f"{name!r} is named as a time, but {cell!r} is not understood without a `time_format`."
    raise Question(why, {} if sheet.reading.time else answers)


def _runs_across(sheet: Sheet) -> bool:
    """Whether time runs along the rows."""
    header, names = sheet.header, sheet.name_columns
    if sheet.reading.time or paired_times(sheet) or len(sheet.columns) == 1:
        return False
    time = next(filter(sheet.is_time, sheet.time_columns), None)
    is_clock = time is not None and bool(sheet.named(words.CLOCKS, [time]))
    distinct = [k for k in names if not sheet.repeats(k)]
    if header and header.is_real:
        return _beside_real_times(sheet, time, is_clock)
    if time is None and not names:
        return _without_names_or_times(sheet)
    if time is None:
        return bool(header or distinct or (not sheet.has_header and len(sheet.columns) > 3))
    if header and distinct and not is_clock:
        return True
    if (header and names and not is_clock) or not all(is_count(sheet.plain(k)) for k in distinct):
        why = f"{sheet.titles[time]!r} could hold the times, or describe a curve in each row."
        raise Question(why, in_layouts("rows", "columns", "long"))
    return False


def _beside_real_times(sheet: Sheet, time: int | None, is_clock: bool) -> bool:
    """The headings could be times. A column may be too."""
    assert sheet.header
    if sheet.name_columns:
        if is_clock and all(map(sheet.repeats, sheet.name_columns)):
            why = "The numbered columns could be samples or channels."
            raise Question(why, in_layouts("rows", "long"))
        return True
    first = next(
        (
            k
            for k in sheet.beside[:3]
            if k < sheet.header.columns[0] and not sheet.is_row_numbers(k)
        ),
        None,
    )
    down = first if time is None else time
    if down is None or not (is_clock or _runs(sheet, down)):
        return True
    counts = is_count(sheet.plain(down))
    is_calendar = sheet.kind(down) == "date" or sheet.named({"year"}, [down])
    if (counts and time is None) or (sheet.header.kind in PERIODS and is_calendar and not is_clock):
        return True  # numbered curves; a day of hours, or a year of months
    labels = [sheet.names[k] for k in sheet.header.columns]
    are_numbered = labels in ([str(k + start) for k in range(len(labels))] for start in (0, 1))
    could_be_ids = sheet.header.kind != "number" or all(map(str.isdecimal, labels))
    if is_clock and (are_numbered or (could_be_ids and not counts)):
        return False
    why = f"Both the headings and {sheet.titles[down]!r} could be times."
    raise Question(why, in_layouts("rows", "columns"))


def _without_names_or_times(sheet: Sheet) -> bool:
    if len(sheet.frame) == 1:
        return True
    first = next((k for k in sheet.columns if not sheet.is_row_numbers(k)), sheet.columns[0])
    values, answers = sheet.plain(first), in_layouts("rows", "columns")
    if sheet.has_header and first in sheet.beside and _runs(sheet, first):
        could_be_ids = sheet.is_whole(first) and (sheet.header or abs(values[1] - values[0]) == 1)
        if not could_be_ids and (is_even(values) or not sheet.names[first]):
            return False
    if sheet.is_whole(first):
        answers |= in_layouts("long") if sheet.repeats(first) else {}
        answers |= {} if sheet.has_header else in_layouts("labelled")
    raise Question("The curves could be the rows or the columns.", answers)


def _runs(sheet: Sheet, k: int) -> bool:
    """Whether a column rises or falls throughout, apart from cells that are no times."""
    times, kind = sheet.times(k) if sheet.kind(k) else (np.empty(0), "")
    times = times[np.isfinite(times)]
    return len(times) > 1 and bool(direction(unwrapped(Split.whole(times), times, kind)))
