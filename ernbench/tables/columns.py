"""Tables with a curve a column."""

import re
from typing import Any

import numpy as np

from ernbench.support import InputError
from ernbench.tables import axes, words
from ernbench.tables.axes import Axis
from ernbench.tables.grouping import summaries
from ernbench.tables.sheet import Sheet
from ernbench.tables.table import Question, Table, numbered


def read_columns(sheet: Sheet) -> Table:
    times: Any = None
    kind, used = "number", (pairs := paired_times(sheet))
    if not pairs and (time := _time_column(sheet)) is not None:
        times, kind, used = sheet.moments(time)
        times = axes.unwrapped(times, kind)
    columns = [sheet.column(name) for name in sheet.reading.value]
    every = range(len(sheet.names))
    if not columns:
        found = np.array([k for k in every if k not in used and _is_curve(sheet, k, used)], int)
        is_summary = summaries([sheet.names[k] for k in found], sheet.numbers(found).T)
        columns = found[~is_summary].tolist()
    X: Any = sheet.numbers(columns).T
    if pairs:
        kind = sheet.kind(0)
        X, times = map(list, zip(*map(_with_own_times, [sheet] * len(X), columns, X), strict=True))
    ids = [sheet.title(k) for k in columns] if sheet.has_header else numbered(len(columns))
    is_spelt = len(used) == 1 and sheet.kinds[used[0]] == "O"
    name = sheet.names[used[0]] if len(used) == 1 or pairs else ""
    left_out = sorted(set(every) - {*columns, *used})
    return Table(
        X,
        "columns",
        {"id": ids},
        times=times,
        axis=Axis(kind, name=name or "time"),
        headings=sheet.cells(used[0]) if is_spelt else None,
        roles=sheet.roles(time=used, values=columns, left_out=left_out),
    )


def paired_times(sheet: Sheet) -> list[int]:
    """The columns of times, where each curve has its own in front of it."""
    columns = list(range(0, len(sheet.names), 2))
    if len(sheet.names) % 2 or len(columns) < 2 or sheet.reading.time:
        return []
    stems = (re.sub(r"[\W_]*\d+$", "", sheet.names[k]) for k in columns)
    fits = all(words.named(stem, words.TIMES) for stem in stems) and all(map(sheet.runs, columns))
    fits = fits and len(set(map(sheet.kind, columns))) == 1
    return columns if fits else []


def _with_own_times(sheet: Sheet, k: int, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    times = sheet.times(k - 1)
    if (bad := np.isnan(times) & ~np.isnan(values)).any():
        raise InputError(f"{sheet.place(bad.argmax())}: {sheet.title(k)!r} has no time there.")
    return values[~np.isnan(times)], axes.unwrapped(times[~np.isnan(times)], sheet.kind(k - 1))


def _time_column(sheet: Sheet) -> int | None:
    """One that is named or typed so; or else the first, if it runs and its neighbour does not."""
    if sheet.reading.time:
        return next(iter(sheet.time_columns), None)
    named = [k for k in sheet.time_columns if not sheet.is_row_numbers(k)]
    in_front = [k for k in named if k < 2 and sheet.names[k] != "x"]
    if found := [k for k in named if sheet.runs(k)] or in_front:
        return found[0]
    if len(sheet.names) == 1 or not sheet.runs(0) or sheet.option(0) in sheet.reading.value:
        return None
    if sheet.is_row_numbers(0):
        return int(_is_even(sheet, 1))
    if 0 not in sheet.beside:  # it is numbered as the curves are
        return None
    if _is_even(sheet, 0) or not sheet.runs(1):
        return 0
    raise Question(
        f"{sheet.title(0)!r} could hold the times or the first curve.",
        {f'--time "{sheet.option(0)}"': "the times", "--time none": "a curve"},
    )


def _is_even(sheet: Sheet, k: int) -> bool:
    """Whether a column other than the last is evenly spaced, as no measurement is."""
    if k + 1 >= len(sheet.names) or not sheet.runs(k):
        return False
    steps = np.diff(sheet.times(k))
    return sheet.kind(k) != "number" or bool(np.ptp(steps) < 0.02 * abs(steps.mean()))


def _is_curve(sheet: Sheet, k: int, used: list[int]) -> bool:
    """Not text, row numbers, or the times again in other units."""
    if not sheet.is_numeric(k) or sheet.is_row_numbers(k):
        return False
    is_named = words.named(sheet.names[k], words.TIMES | words.EITHER | words.IDS)
    if not (used and is_named and sheet.runs(k)):
        return True
    if k > max(used) + 1 and not sheet.reading.time and sheet.names[k] == sheet.names[used[0]]:
        raise InputError(
            f"Several columns are called {sheet.names[k]!r}. Give each curve its own column of "
            "times in front of it, or name the curves with --value."
        )
    return False
