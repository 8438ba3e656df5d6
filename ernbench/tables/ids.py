"""Matches whatever goes with the curves to them: labels, subjects, landmarks, marks and warps."""

from typing import Any

import pandas as pd

from ernbench.support import InputError, counted, listing
from ernbench.tables.numbers import class_names
from ernbench.tables.table import id_text


def matched(given: Any, ids: pd.Index, rows: pd.Index | None = None, some: bool = False) -> Any:
    """A Series or a DataFrame with a row for each curve, in the curves' order.

    Its ids are the columns that are named as the curves' `ids` are, or else its index. That may
    also be the index of the `rows` that the curves came from. One that only counts from 0 holds no
    ids, and then the rows are taken in order. Where only `some` curves need one, others get NaN.
    """
    headings = {str(name).casefold(): name for name in getattr(given, "columns", ())}
    keys = [str(name or "id").casefold() for name in ids.names]
    index, wanted = given.index, ids
    if all(key in headings for key in keys):
        given = given.set_index([headings[key] for key in keys])
    elif rows is not None and index.names == rows.names and set(index) <= set(rows):
        wanted = rows
    elif only_counts(index):
        if len(index) == len(ids):
            return given
        if not (some and ids.equals(pd.RangeIndex(len(ids)))):
            size = counted(len(index), "row")
            raise InputError(f"It has {size} with no ids, for {counted(len(ids), 'curve')}.")
    theirs, ours = _comparable(given.index, wanted)
    if theirs == ours:
        return given.reset_index(drop=True)
    if len(set(theirs)) < len(theirs) or len(set(ours)) < len(ours):
        raise InputError("Rows are matched to the curves by id, but an id is there twice.")
    absent = [] if some else _lacking(wanted, ours, set(theirs))
    strays = _lacking(given.index, theirs, set(ours)) if some or absent else []
    if absent or strays:
        first = f"There is no row for the curve {absent[0]!r}. " if absent else ""
        raise InputError((first + f"No curve has the id {listing(strays)}." * bool(strays)).strip())
    return given.set_axis(theirs).reindex(ours).reset_index(drop=True)


def only_counts(index: pd.Index) -> bool:
    """Whether it is the index that pandas gives by default."""
    return index.names == [None] and index.equals(pd.RangeIndex(len(index)))


def shares_ids(names: Any, ids: pd.Index) -> bool:
    """Whether most of these names are among the ids."""
    theirs, ours = _comparable(names, ids)
    return 2 * len(set(theirs) & set(ours)) > len(theirs)


def _comparable(*indexes: Any) -> list[list[str]]:
    """1.0 is 1, and "Ann" is "ann", unless that makes two ids one."""
    exact = [[id_text(label).removeprefix("'") for label in index] for index in indexes]
    loose = [[name.casefold() for name in class_names(own)] for own in exact]
    is_safe = all(len(set(a)) == len(set(b)) for a, b in zip(exact, loose, strict=True))
    return loose if is_safe else exact


def _lacking(index: pd.Index, keys: list[str], others: set[str]) -> list[str]:
    return [id_text(label) for label, key in zip(index, keys, strict=True) if key not in others]
