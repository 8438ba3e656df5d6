"""Tables with a curve a row."""

import re

import numpy as np

from ernbench.support import InputError
from ernbench.tables import axes, words
from ernbench.tables.axes import Axis
from ernbench.tables.grouping import by_channel, labels_of, summaries, without_implied
from ernbench.tables.numbers import class_names
from ernbench.tables.sheet import Sheet
from ernbench.tables.table import Table, numbered

_SPOILT = re.compile(
    r"[-+]?inf(inity)?|nan|n/?a|#.*|[-+]?[\d.,]+\D?[\d.,]*|.*\d[.,]\d+", re.I
)  # a heading


def read_rows(sheet: Sheet, indexed: int = 0) -> Table:
    """The first `indexed` columns were a DataFrame's index."""
    given = [sheet.column(name) for name in sheet.reading.id]
    blocks = _sample_columns(sheet, {*given, *range(indexed)})
    taken = {k for block in blocks.values() for k in block}
    others = [k for k in range(len(sheet.names)) if k not in taken]
    X, columns = (
        np.stack([*map(sheet.numbers, blocks.values())], axis=1),
        next(iter(blocks.values())),
    )
    times, axis = _times(sheet, columns)
    headings, rows = sheet.frame.columns[columns] if sheet.has_header else None, np.arange(len(X))
    label = sheet.cells(others[0], [0])[0] if others else ""
    if (
        len(X) > 1 and words.named(label, words.TIMES) and axes.direction(X[0, 0])
    ):  # a second header
        times, axis, headings, rows = X[0, 0], Axis(name=label), None, rows[1:]

    channel = [sheet.column(sheet.reading.channel)] if sheet.reading.channel else []
    channel = channel or [k for k in sheet.named(words.CHANNELS, others) if k not in given][:1]
    spare = [k for k in others if k not in channel] or others
    keys = given or [k for k in spare if k < indexed] or _keys(sheet, spare, columns[0], rows)
    if keys and not indexed:
        ids = sheet.cells(keys[0], rows)
        rows = rows[~sheet.leave_out(ids, summaries(ids, X[rows, 0]))]
    X, names = X[rows], list(blocks) if len(blocks) > 1 else None
    channel = [k for k in channel if k not in keys and not names]
    found = (
        by_channel(sheet, keys, channel[0], rows, bool(sheet.reading.channel)) if channel else None
    )
    if found:
        X, rows, names = X[found[0], 0], rows[found[0][:, 0]], found[1]
    channel = channel if found else []
    numbering = [k for k in others if k not in keys and k >= indexed and sheet.is_row_numbers(k)]
    kept = [k for k in others if k not in keys + channel + numbering]
    roles = sheet.roles(ids=keys, channels=channel, covariates=kept, left_out=numbering)
    roles["Values"] = [f"{sheet.title(x[0])} to {sheet.title(x[-1])}" for x in blocks.values()]
    return Table(
        X if X.shape[1] > 1 else X[:, 0],
        "rows",
        labels_of(sheet, keys, kept, rows),
        keys=max(len(keys), 1),
        times=times,
        axis=axis,
        headings=headings,
        channels=names,
        roles=roles,
    )


def read_labelled(sheet: Sheet) -> Table:
    """The UCR archive's form."""
    columns = list(range(1, len(sheet.names)))
    X, (times, axis) = sheet.numbers(columns), _times(sheet, columns)
    labels = {"id": numbered(len(X)), "label": class_names(sheet.cells(0), sheet.decimal)}
    return Table(X, "labelled", labels, times=times, axis=axis, roles={"Covariates": ["label"]})


def _times(sheet: Sheet, columns: list[int]) -> tuple[np.ndarray | None, Axis]:
    """Labels such as V1 count as times only while they rise."""
    if not sheet.header or not set(columns) <= set(sheet.header.columns):
        return None, Axis()
    times = sheet.header_times(columns)
    if not sheet.header.is_real and axes.direction(times) <= 0:
        return None, Axis()
    return times, Axis(sheet.header.kind)


def _sample_columns(sheet: Sheet, taken: set[int]) -> dict[str, list[int]]:
    """The columns of each channel's samples. Headings such as hip1…hip9, knee1…knee9 make two."""
    header = sheet.header
    if sheet.reading.value:
        return {"": [sheet.column(name) for name in sheet.reading.value]}
    if header is None:
        taken |= {*sheet.named(words.IDS | words.EITHER | words.CHANNELS)}
        is_numbered = sheet.is_row_numbers(0) or (len(sheet.frame) > 2 and sheet.counts(0))
        taken |= {0} if is_numbered and not sheet.names[0] else set()
        return {"": [k for k in sheet.beside if k not in taken and sheet.is_numeric(k)]}
    blocks = {
        kind.replace("#", " ").strip(" _."): [k for k in columns if k not in taken]
        for kind, columns in {header.kind: header.columns, **header.others}.items()
    }
    taken |= {k for block in blocks.values() for k in block}
    first, last = header.columns[0], header.columns[-1]
    for k in (k for k in sheet.beside if k not in taken and sheet.is_numeric(k)):
        if k > last and not sheet.names[k]:
            row = np.isfinite(sheet.numbers([k])).argmax()
            raise InputError(f"{sheet.place(row)} has more cells than the header has times.")
        is_blank = k == first - 1 > 0 and not sheet.names[k] and not sheet.is_row_numbers(k)
        if (
            first < k < last
            or is_blank
            or (k in (first - 1, last + 1) and _SPOILT.fullmatch(sheet.names[k]))
        ):
            raise InputError(f"The heading {sheet.names[k]!r} is not a time like its neighbours.")
    return blocks


def _keys(sheet: Sheet, columns: list[int], first_sample: int, rows: np.ndarray) -> list[int]:
    """The columns that are named as ids; or else the first with text, or the first in front."""
    useful = [k for k in columns if not sheet.is_row_numbers(k)]
    named = sheet.named(words.IDS | words.EITHER, useful)
    texts = [k for k in useful if not sheet.is_numeric(k)]
    in_front = [k for k in useful + columns if k < first_sample]
    distinct = [k for k in texts + in_front if not sheet.repeats(k)]
    return without_implied(sheet, named or distinct[:1] or in_front[:1], rows)
