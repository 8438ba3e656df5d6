"""What the layouts share: which columns name a curve, which rows are one curve's channels, and
which curves are only summaries of the others."""

from typing import Any

import numpy as np
import pandas as pd

from ernbench.support import InputError
from ernbench.tables import words
from ernbench.tables.sheet import Sheet

_ROUNDING = 0.02  # of its size: how far a summary in a file may be from the exact one


def groups(sheet: Sheet, keys: list[int], rows: Any = slice(None)) -> np.ndarray:
    """For each row, the number of its combination of these columns, in order of appearance."""
    if len(keys) == 1 and isinstance(rows, slice) and not (codes := sheet.levels(keys[0])[0])[0]:
        return codes
    found = np.zeros(len(sheet.frame), np.int64)[rows]
    for k in keys:
        codes, texts = sheet.levels(k)
        found = pd.factorize(found * len(texts) + codes[rows])[0]
    return found


def without_implied(sheet: Sheet, keys: list[int], rows: Any = slice(None)) -> list[int]:
    """Drop each key that the others imply, such as a subject's group."""
    count = groups(sheet, keys, rows).max() if len(keys) > 1 else 0
    for k in sorted(keys, key=lambda k: (len(sheet.levels(k)[1]), -k)):
        rest = [other for other in keys if other != k]
        if rest and groups(sheet, rest, rows).max() == count:
            keys = rest
    return keys


def labels_of(
    sheet: Sheet, keys: list[int], covariates: list[int], rows: np.ndarray
) -> dict[Any, Any]:
    """The columns that go with each curve into the results. The curves are numbered if need be."""
    labels: dict[Any, Any] = {} if keys else {"id": np.arange(len(rows))}
    for k in keys + covariates:
        name = sheet.names[k] or "id"
        labels[f"{name}_{k + 1}" if name in labels else name] = sheet.label(k, rows)
    return labels


def by_channel(
    sheet: Sheet, keys: list[int], channel: int, rows: np.ndarray, is_certain: bool
) -> tuple[np.ndarray, list[str]] | None:
    """Positions in `rows` as (curves, channels), and the channels' names.

    It is None where the column only describes each curve, unless it `is_certain` to name channels.
    """
    curves, own = groups(sheet, keys, rows), groups(sheet, [channel], rows)
    shape = curves.max() + 1, own.max() + 1
    if not is_certain and (not keys or shape[0] == len(rows) or shape[1] == 1):
        return None
    counts = np.zeros(shape, int)
    np.add.at(counts, (curves, own), 1)
    names = sheet.cells(channel, rows[np.unique(own, return_index=True)[1]])
    if (counts != 1).any():
        curve, k = np.argwhere(counts != 1)[0]
        row = rows[(curves == curve).argmax()]
        raise InputError(
            f"{sheet.place(row)}: this curve has {counts[curve, k]} of the channel {names[k]!r}. "
            f"If {sheet.title(channel)!r} is part of a curve's name, give it and the rest as --id."
        )
    grid = np.empty(shape, int)
    grid[curves, own] = np.arange(len(rows))
    return grid, names


def summaries(ids: list[str], values: np.ndarray | None = None) -> np.ndarray:
    """Which curves are a mean, a total or such of the others.

    "SD" or "Max" may be a name. It counts only at the end, beside another or with the right values.
    """
    found, last = np.array([bool(words.SUMMARY.fullmatch(name)) for name in ids]), len(ids)
    while last and words.is_summary(ids[last - 1]):
        last -= 1
    if len(ids) - last > 1:
        found[last:] = True
    elif 1 < last < len(ids) and values is not None:
        rest, own = values[:last], values[last]
        spread = rest.std(axis=0, ddof=1)
        statistics = rest.min(axis=0), rest.max(axis=0), spread, spread / np.sqrt(last)
        found[last] |= any(
            np.abs(x - own).max() <= _ROUNDING * np.abs(own).max() for x in statistics
        )
    return found & (not found.all())
