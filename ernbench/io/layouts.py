"""Works out whether a table has a curve a row, a curve a column or a sample a row, and reads it."""

import re
import warnings

import numpy as np

from ernbench.io.sheet import ID_WORDS, TIME_WORDS, Sheet, named, rising
from ernbench.io.spelling import MISSING, Times, class_names, kind_of
from ernbench.io.table import Layout, Table, numbered
from ernbench.support import InputError


def read_sheet(sheet: Sheet) -> Table:
    readers = {"rows": _rows, "columns": _columns, "long": _long, "labelled": _labelled}
    return readers[sheet.reading.layout or _layout(sheet)](sheet).noting(sheet.notes)


def _ambiguous(why: str, *layouts: str) -> InputError:
    options = " or ".join(f"--layout {layout}" for layout in layouts or ("rows", "columns"))
    return InputError(f"{why} Settle it with {options}.")


def _layout(sheet: Sheet) -> Layout:
    if sheet.header is None:
        return _bare_layout(sheet)
    if sheet.reading.id and sheet.reading.time:
        return "long"
    axis, time = _header_axis(sheet)[1], _named_time(sheet)
    real_times = axis is not None and axis.kind != "numbered"
    if not real_times and _long_keys(sheet):
        return "long"
    if time is not None:
        found = sheet.times(sheet.body.text[:, time])
        ordered = found is not None and rising(found.values)
        if not real_times and not (axis and not ordered and named(sheet.names[0], ID_WORDS)):
            return "columns"
        if time == 0 and ordered:
            return "columns"
    first = sheet.times(sheet.body.text[:, 0])
    could_be_time = first is not None and first.kind != "numbered" and rising(first.values)
    if named(sheet.names[0], ID_WORDS) or (0 not in sheet.numeric and not could_be_time):
        return "rows"
    if real_times and (not could_be_time or _smoother_axis(sheet.values[:, 1:]) == 1):
        return "rows"
    if could_be_time and axis is None:
        return "columns"
    raise _ambiguous("The curves could be the rows or the columns.")


def _bare_layout(sheet: Sheet) -> Layout:
    first = sheet.values[:, 0]
    if 0 not in sheet.numeric:
        axis = sheet.times(sheet.body.text[:, 0])
        if axis is not None and axis.kind != "numbered":
            return "columns"
        if len(set(sheet.body.text[:, 0])) < len(first) and sheet.values.shape[1] == 3:
            return "long"
        return "rows"
    if len(first) > 2 and rising(first):
        raise _ambiguous("With no header, the first column could hold ids or times.")
    whole = sheet.values[:, :2] == np.round(sheet.values[:, :2])
    if len(set(first)) <= len(first) / 2 and np.ptp(first) and whole[:, 0].all():
        if sheet.values.shape[1] == 3:
            raise _ambiguous("With no header, the first column could hold ids.", "long", "rows")
        if not whole.all():
            raise _ambiguous("The first column could hold class labels.", "labelled", "rows")
    if _smoother_axis(sheet.values) == 0:
        raise _ambiguous("With no header, the curves could be the rows or the columns.")
    return "rows"


def _smoother_axis(values: np.ndarray) -> int | None:
    """The axis along which neighbours are clearly more alike, if there is one."""
    if min(values.shape) < 2:
        return int(np.argmax(values.shape))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        down, across = (np.nanmean(np.abs(np.diff(values[:500, :500], axis=k))) for k in (0, 1))
    return 0 if 2 * down < across else 1 if 2 * across < down else None


def _named_time(sheet: Sheet) -> int | None:
    if sheet.reading.time:
        return sheet.column(sheet.reading.time)
    found = [k for k, name in enumerate(sheet.names) if named(name, TIME_WORDS)]
    return min(found, key=lambda k: sheet.names[k].lower() == "x", default=None)


def _header_axis(sheet: Sheet) -> tuple[list[int], Times | None]:
    """The columns whose headings are times, and those times."""
    kinds: dict[str, list[int]] = {}
    for k, name in enumerate(sheet.names):
        if (kind := kind_of(name, sheet.decimal)) is not None:
            kinds.setdefault(kind, []).append(k)
    columns = max(kinds.values(), key=len, default=[])
    if len(columns) < max(2, len(sheet.numeric) / 2):
        return [], None
    axis = sheet.times([sheet.names[k] for k in columns])
    return (columns, axis) if axis else ([], None)


def _rows(sheet: Sheet) -> Table:
    columns, axis = _header_axis(sheet)
    key = sheet.column(sheet.reading.id) if sheet.reading.id else None
    if axis is None:
        first = sheet.values[:, 0]
        counts = len(first) > 2 and rising(first) and (first == np.round(first)).all()
        is_id = named(sheet.names[0], ID_WORDS) or (counts and not sheet.names[0])
        columns = [k for k in sheet.numeric if k != key and (k or not is_id)]
    values = sheet.numbers(columns)
    for k in set(sheet.numeric) - {0, key, *columns} if axis else ():
        spoilt = re.search(r"\d|^#", sheet.names[k]) or sheet.names[k].lower() in MISSING
        if columns[0] < k < columns[-1] or (spoilt and k == columns[0] - 1):
            raise InputError(f"The heading {sheet.names[k]!r} is not a time like its neighbours.")
    others = [k for k in range(len(sheet.names)) if k not in columns]
    if beyond := [k for k in others if k > columns[-1] and not sheet.names[k] and axis]:
        line = sheet.body.lines[(sheet.body.text[:, beyond[0]] != "").argmax()]
        raise InputError(f"Line {line} has more cells than the header has times.")
    others.sort(key=lambda k: (k != key, not named(sheet.names[k], ID_WORDS)))
    labels: dict[str, list[str]] = {}
    for k in others:
        name = sheet.names[k] or "id"
        labels[f"{name}_{k + 1}" if name in labels else name] = sheet.body.text[:, k].tolist()
    spelt = sheet.header is not None and (axis is None or axis.kind != "number")
    kept = [sheet.names[k] for k in others[1:]]
    return Table(
        values,
        "rows",
        labels or {"id": numbered(len(sheet.values))},
        t=axis and axis.values,
        axis=axis,
        time_labels=[sheet.names[k] for k in columns] if spelt else None,
        notes=[f"Kept {kept} beside the ids, unaligned."] if any(kept) else [],
    )


def _labelled(sheet: Sheet) -> Table:
    """The UCR archive's form, in which every row is as long as every other."""
    widths, lines = sheet.body.widths, sheet.body.lines
    if widths.min() < widths.max():
        raise InputError(f"Line {lines[widths.argmin()]} is shorter than the rest: is it cut off?")
    values = sheet.numbers(list(range(1, len(sheet.names))))
    labels = {
        "id": numbered(len(values)),
        "label": class_names(sheet.body.text[:, 0], sheet.decimal),
    }
    return Table(values, "labelled", labels)


def _columns(sheet: Sheet) -> Table:
    time = _named_time(sheet)
    if time is None:
        first = sheet.times(sheet.body.text[:, 0])
        time = 0 if first is not None and rising(first.values) else None
    axis = None if time is None else sheet.time_column(time)
    index = [0] if sheet.header and not sheet.names[0] else []  # a saved DataFrame's row numbers
    columns = [sheet.column(name) for name in sheet.reading.values]
    columns = columns or [k for k in sheet.numeric if k not in (time, *index)]
    left = [name for k, name in enumerate(sheet.names) if k != time and k not in columns and name]
    ids = [sheet.names[k] for k in columns] if sheet.header else numbered(len(columns))
    spelt = axis is not None and axis.kind != "number"
    return Table(
        sheet.numbers(columns).T,
        "columns",
        {"id": ids},
        t=axis and axis.values,
        axis=axis,
        time_name="time" if time is None else sheet.names[time] or "time",
        time_labels=sheet.body.text[:, time].tolist() if spelt else None,
        notes=[f"Left out the column(s) {left}."] if left else [],
    )


def _long_keys(sheet: Sheet) -> tuple[int, int] | None:
    """The columns of ids and of times, where the table is long."""
    text, names, reading = sheet.body.text, sheet.names, sheet.reading
    time = _named_time(sheet)
    if reading.id:
        candidates = [sheet.column(reading.id)]
    elif len(names) < 3:
        return None
    else:
        ids = [k for k, name in enumerate(names) if named(name, ID_WORDS) and k != time]
        texts = [k for k in range(len(names)) if k not in sheet.numeric and k != time]
        candidates = ids or texts or ([0] if time != 0 else [1])
    keys = [k for k in candidates if len(set(text[:, k])) <= len(text) / 2]
    if not keys:
        return None
    key = max(keys, key=lambda k: len(set(text[:, k])))
    if time is None:
        time = next(k for k in range(len(names)) if k != key)
        return (key, time) if len(names) == 3 else None
    repeated = len(set(text[:, time])) < len(text)
    several = len(set(text[:, key])) > 1 and (key not in sheet.numeric or len(names) == 3)
    if reading.id or named(names[key], ID_WORDS) or repeated:
        return key, time
    found = sheet.times(text[:, time])
    return (key, time) if several and found is not None and not rising(found.values) else None


def _long(sheet: Sheet) -> Table:
    if (keys := _long_keys(sheet)) is None:
        raise InputError("Cannot tell the ids from the times. Name their columns: --id and --time.")
    key, time = keys
    text, axis = sheet.body.text, sheet.time_column(time)
    if (text[:, key] == "").any():
        raise InputError(f"Line {sheet.body.lines[(text[:, key] == '').argmax()]} has no id.")
    ids = text[:, key].astype(str)
    folded = np.strings.lower(ids)
    if len(set(zip(folded, axis.values, strict=True))) == len(ids):  # "Ann" continues "ann"
        ids = folded
    _, firsts, group = np.unique(ids, return_index=True, return_inverse=True)
    order = np.lexsort((axis.values, firsts[group]))
    rows = np.split(order, np.flatnonzero(np.diff(group[order])) + 1)
    others = [k for k in range(len(sheet.names)) if k not in keys]
    steady = [k for k in others if (text[:, k] == text[firsts[group], k]).all()]
    columns = [sheet.column(name) for name in sheet.reading.values]
    measured = [k for k in others if k in sheet.numeric and (sheet.names[k] or not sheet.header)]
    columns = columns or [k for k in measured if k not in steady] or measured[-1:]
    values, starts = sheet.numbers(columns or others), [own[0] for own in rows]
    kept = [key, *(k for k in steady if k not in columns)]
    left = [sheet.names[k] for k in others if k not in columns + steady and sheet.names[k]]
    return Table(
        [values[own].T if len(columns) > 1 else values[own, 0] for own in rows],
        "long",
        {sheet.names[k] or "id": text[starts, k].tolist() for k in kept},
        t=[axis.values[own] for own in rows],
        axis=axis,
        time_name=sheet.names[time] or "time",
        channels=[sheet.names[k] or "value" for k in columns],
        notes=[f"Left out the column(s) {left}."] if left else [],
    )
