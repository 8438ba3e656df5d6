"""The one way from a DataFrame to curves, whether it came from a file or from Python."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ernbench.support import InputError, listing, unknown
from ernbench.tables.building import build
from ernbench.tables.ids import only_counts
from ernbench.tables.layouts import roles_of
from ernbench.tables.reading import NO_TIME, Question, Reading, settled
from ernbench.tables.sheet import Sheet
from ernbench.tables.strays import check_apart, summaries
from ernbench.tables.table import Table


def read_frame(frame: pd.DataFrame, reading: Reading, are_channels: bool = False) -> Table:
    """With a warning for each note. Where the curves `are_channels`, they need not be alike."""
    return settled(partial(table_of, frame, are_channels=are_channels), reading).announced()


def table_of(frame: pd.DataFrame, reading: Reading, are_channels: bool = False) -> Table:
    index, is_file = frame.index, "decimal" in frame.attrs
    if not frame.size:
        raise InputError(
            "The table has a header and no rows." if frame.shape[1] else "It is empty."
        )
    indexed = 0 if is_file or only_counts(index) else index.nlevels
    if indexed:
        front = index.to_frame(index=False).set_axis([name or "" for name in index.names], axis=1)
        frame = pd.concat([front, frame.reset_index(drop=True)], axis=1)
    roles = roles_of(Sheet(*_unnested(frame, reading)), indexed)
    sheet, table = roles.sheet, build(roles)
    if roles.layout == "rows" and len(table) == len(index) and not is_file:
        given_index = index if indexed or not roles.ids else None
        table = replace(table, given_index=given_index, row_index=index)
    used = {*roles.values, *roles.ids, *roles.channel, *roles.covariates, *roles.time}
    used |= {k for k in range(indexed) if not sheet.names[k]}  # pandas' own row numbers
    left_out = sheet.left_out + [title for k, title in enumerate(sheet.titles) if k not in used]
    known = {*sheet.options, *table.ids}
    for name in reading.drop + reading.keep:
        if name not in known and not any(gone.endswith(f"({name!r})") for gone in left_out):
            raise unknown("row or column", name, [*sheet.options, *table.ids])
    table = _screened(table, reading, left_out, are_channels)
    if table.lengths.min() < 2:
        name = table.ids[table.lengths.argmin()]
        answers = reading.dropping(name) if (table.lengths < 2).sum() < len(table) / 2 else {}
        raise Question(f"Curve {name!r} has fewer than two samples.", answers)
    return table


def _screened(table: Table, reading: Reading, left_out: list[str], are_channels: bool) -> Table:
    """Without the curves that the user drops, and without summaries."""
    notes, is_dropped = list(table.notes), [name in reading.drop for name in table.ids]
    left_out = left_out + [name for name in table.ids if name in reading.drop]
    table = table.without(np.flatnonzero(is_dropped))
    are_chosen = are_channels or (reading.value and table.layout == "columns")
    if not are_chosen and np.ptp(table.lengths) == 0:
        X = np.reshape(table.X, (len(table), -1))
        found, kept = summaries(table.ids, X, reading)
        left_out += [f"{table.ids[k]} (a summary)" for k in found]
        table, notes = table.without(found), notes + kept
        if table.layout != "long":
            check_apart(table.ids, np.delete(X, found, axis=0) if found else X, reading)
    if len(set(map(str.casefold, table.ids))) < len(set(table.ids)):
        notes.append("Ids that differ only in letter case were read as different curves.")
    notes = [f"Left out: {listing(left_out, most=50)}."] * bool(left_out) + notes
    roles = table.roles | {"Values": table.ids} if table.layout == "columns" else table.roles
    return replace(table, roles=roles, notes=notes)


def _unnested(frame: pd.DataFrame, reading: Reading) -> tuple[pd.DataFrame, Reading]:
    """A table whose cells hold whole curves becomes a long one."""
    objects = [name for name, dtype in frame.dtypes.iloc[:20].items() if dtype.kind == "O"]
    nested = [name for name in objects if frame.columns.is_unique and np.ndim(frame[name].iloc[0])]
    if not nested:
        return frame, reading
    names = [name for name in frame if name not in nested and frame[name].is_unique][:1]
    frame = frame if names else frame.assign(row=np.arange(len(frame)))
    try:
        frame = frame.explode(nested, ignore_index=True).infer_objects()
    except ValueError:
        raise InputError("The arrays in one row must have one length.") from None
    has_times = Sheet(frame[nested], Reading()).time_columns
    ids = reading.id or tuple(str(name) or "column 1" for name in names or ["row"])
    time = reading.time or (None if has_times else NO_TIME)
    return frame, replace(reading, layout="long", id=ids, time=time)
