"""The roles in a table with a sample a row. Where no column names curves, each column is one."""

import re

import numpy as np

from ernbench.support import InputError
from ernbench.tables import words
from ernbench.tables.axes import DAY, Axis, is_count, is_even
from ernbench.tables.keys import find_ids
from ernbench.tables.ordering import put_in_order, unwrapped
from ernbench.tables.reading import NO_TIME, Question, in_layouts
from ernbench.tables.roles import Roles, Split, groups
from ernbench.tables.sheet import Sheet
from ernbench.tables.strays import is_named_summary


def roles_down(sheet: Sheet) -> Roles:
    if pairs := paired_times(sheet):
        return _roles_of_pairs(sheet, pairs)
    reading, roles = sheet.reading, Roles(sheet, "long", [])
    most = len(sheet.frame) - 1 if reading.layout else len(sheet.frame) / 2
    keys = [k for k in sheet.name_columns if reading.id or len(sheet.levels(k)[1]) - 1 <= most]
    keys = [] if reading.layout == "columns" else list(dict.fromkeys(keys + sheet.given("channel")))
    if (time := _time_column(sheet, keys)) is not None:
        roles.sheet = sheet = _with_times(sheet, time)
        _find_times(roles, time, keys)
    if reading.layout != "columns":
        find_ids(roles, [k for k in keys if k not in roles.time])
    if not (roles.ids or roles.channel or reading.layout == "long"):
        roles.layout = "columns"
    roles.split = Split(groups(sheet, roles.ids + roles.channel))
    if roles.time:
        order = roles.split, roles.times, roles.axis.kind, reading, sheet.place
        roles.times, roles.notes = put_in_order(*order)
    _find_values(roles, roles.split)
    if roles.ids and len(roles.values) > 1 and not (roles.time or reading.layout or reading.time):
        raise Question("With no times, each row could be a curve.", in_layouts("rows", "long"))
    return roles


def paired_times(sheet: Sheet) -> list[int]:
    """The columns of times, where each curve has its own in front of it."""
    columns = sheet.columns[::2]
    if len(sheet.columns) % 2 or len(columns) < 2 or sheet.reading.time:
        return []
    first, second, *rest = (re.sub(r"[\W_]*\d+$", "", sheet.names[k]) for k in sheet.columns[:50])
    alternates = first != second and set(rest[::2]) == {first}
    is_paired = alternates and words.named(first, words.TIMES | {"x"}) and sheet.kind(columns[0])
    return columns if is_paired else []


def _roles_of_pairs(sheet: Sheet, pairs: list[int]) -> Roles:
    axis = Axis(sheet.times(pairs[0])[1], name=sheet.names[pairs[0]])
    roles = Roles(sheet, "columns", sheet.columns[1::2], time=pairs, times=[], axis=axis)
    for k, values in zip(pairs, sheet.numbers(roles.values).T, strict=True):
        times = sheet.times(k)[0].copy()
        if (bad := np.isnan(times) & ~np.isnan(values)).any():
            raise InputError(
                f"{sheet.place(bad.argmax())}: {sheet.titles[k + 1]!r} has no time there."
            )
        if len(known := times[~np.isnan(times)]):
            times[~np.isnan(times)] = unwrapped(Split.whole(known), known, axis.kind)
        roles.times.append(times)
    return roles


def _time_column(sheet: Sheet, keys: list[int]) -> int | None:
    """The likeliest that is named or typed so, and that is not constant within the curves."""
    named = [*filter(sheet.is_time, sheet.time_columns)]
    if sheet.reading.time or sheet.named(words.CLOCKS, named[:1]):
        return next(iter(sheet.time_columns if sheet.reading.time else named), None)
    split = Split(groups(sheet, keys))
    for k in named:
        if split.varies(sheet.times(k)[0]).any():
            return k
    return _unnamed_time(sheet, keys, split)


def _unnamed_time(sheet: Sheet, keys: list[int], split: Split) -> int | None:
    """The first column that varies, if it steps as times do or has no heading."""
    taken = {*keys, *sheet.given("value"), *sheet.given("keep")}
    free = [k for k in sheet.columns[:20] if k not in taken and sheet.is_numeric(k)]
    free = [k for k in free if split.varies(sheet.plain(k)).any()]
    running = [k for k in free[:5] if not split.breaks(sheet.plain(k))]
    corner = [k for k in running[:1] if k == 0 and sheet.has_header and not sheet.names[k]]
    free = [k for k in free if not sheet.is_row_numbers(k)]
    if free and len(free) + len(sheet.reading.value) > 1:
        first = free[0]
        is_grid = sheet.repeats(first) if keys else is_even(sheet.plain(first))
        if first in running and (is_grid or first in corner):
            return first
        is_long = sheet.reading.layout != "columns"
        grids = [k for k in free[:-1][:4] if is_long and sheet.repeats(k)]
        if first in grids or (first in running and not corner):
            answers = {
                f"times in {sheet.titles[k]}": {"time": sheet.options[k]} for k in [first, *grids]
            }
            why = f"{sheet.titles[first]!r} could hold times or values."
            raise Question(why, answers | {"no times": {"time": NO_TIME}})
    return corner[0] if corner and not keys else None


def _with_times(sheet: Sheet, time: int) -> Sheet:
    """Without the rows that have no time, if they are empty or are summaries. Otherwise it asks."""
    is_bad = ~np.isfinite(sheet.times(time)[0])
    if not is_bad.any():
        return sheet
    numeric = [k for k in sheet.columns if k != time and sheet.is_numeric(k)]
    values = sheet.numbers([k for k in numeric if not sheet.is_row_numbers(k)], strict=False)
    good = np.flatnonzero(~is_bad)
    for row in np.flatnonzero(is_bad & (np.isfinite(values).any(axis=1) | is_bad.all())):
        name, cell = sheet.row_name(row), sheet.cells(time, [row])[0]
        is_known = name in sheet.reading.drop or is_named_summary(name, values, row, good)
        if not (is_known and len(good)):
            raise Question(
                f"{sheet.place(row)}: {cell!r} is not a time like the rest. Correct it, or give a "
                "`time_format`.",
                sheet.reading.dropping(name) if len(good) > is_bad.sum() else {},
            )
    return sheet.without(np.flatnonzero(is_bad))


def _find_times(roles: Roles, time: int, keys: list[int]) -> None:
    """A date joins a clock beside it."""
    sheet = roles.sheet
    (roles.times, kind), roles.time = sheet.times(time), [time]
    roles.axis = Axis(kind, name=sheet.names[time] or "time")
    near = [k for k in (time - 1, time + 1) if k in sheet.beside and k not in sheet.given("id")]
    by_kind = {sheet.kind(k): k for k in [*near, time]}
    if kind not in ("date", "clock") or not {"date", "clock"} <= set(by_kind):
        return
    both = [by_kind["date"], by_kind["clock"]]
    days, clock = (sheet.times(k)[0] for k in both)
    if (days % DAY).any() or np.isnan(clock).any():
        return
    if not (keys or sheet.reading.layout) and all(map(sheet.repeats, both)):
        by_day = {"a curve a day": {"id": (sheet.options[both[0]],)}}
        raise Question("Each day could be a curve, or each column.", by_day | in_layouts("columns"))
    roles.times, roles.time, roles.axis = days + clock, both, Axis("date")


def _find_values(roles: Roles, split: Split) -> None:
    """In a long table, a column that is constant within each curve is a covariate."""
    sheet, given = roles.sheet, roles.sheet.given("value")
    taken = {*roles.ids, *roles.channel, *roles.time, *given}
    others = [k for k in sheet.columns if k not in taken and not sheet.is_row_numbers(k)]
    numeric = [] if given else [*filter(sheet.is_numeric, others)]
    shares = dict.fromkeys(others, 1.0)  # of the curves within which each column varies
    if roles.layout == "long":
        shares = {k: split.varies(_comparable(sheet, k)).mean() for k in others}
    varying = [k for k in numeric if shares[k]] or numeric[-1:]
    measured = [k for k in varying if len(varying) == 1 or _is_measured(roles, split, k, shares[k])]
    roles.values = given or measured
    roles.covariates = [k for k in others if not shares[k] and k not in measured]


def _comparable(sheet: Sheet, k: int) -> np.ndarray:
    """A column as floats that are equal where its cells are, with NaN where they are empty."""
    if sheet.dtypes[k] in "iuf":
        return sheet.plain(k)
    return np.where(sheet.blanks(k), np.nan, sheet.levels(k)[0])


def _is_measured(roles: Roles, split: Split, k: int, share: float) -> bool:
    """Not if it only counts the rows or repeats the times. `share` of the curves vary in it."""
    sheet, name = roles.sheet, roles.sheet.options[k]
    if name in sheet.reading.keep:
        return True
    why = "is constant within most curves, but not within all" if share < 0.5 else ""
    is_named = bool(sheet.named(words.TIMES, [k]))
    if roles.time and (is_named or sheet.dtypes[k] in "iu") and split.within.any():
        own, is_placed = sheet.plain(k), is_named or k < roles.time[0]
        counts = is_count(own) or (split.steps(own) == 1).all()
        rates = split.steps(own) / split.steps(roles.times)
        if is_placed and (counts or (is_named and np.ptp(rates) < 0.02 * abs(rates[0]))):
            return False
        if counts or (is_placed and not split.breaks(own)):
            why = "runs as times or row numbers do"
    if why:
        answers = sheet.reading.keep_or_drop(name)
        raise Question(f"{name!r} {why}, so it may be no measurement.", answers)
    return True
