"""Labels that go with the curves, such as groups and subjects."""

from typing import Any

import numpy as np
import pandas as pd

from ernbench.curves.curves import Curves
from ernbench.support import InputError, unknown
from ernbench.tables.numbers import class_order


def column_of(table: Any, heading: str, kind: str) -> Any:
    """Of a DataFrame or a dict, in any letter case."""
    headings = {str(own).casefold(): own for own in table} | {str(own): own for own in table}
    if heading not in headings and heading.casefold() not in headings:
        raise unknown(kind, heading, map(str, table))
    return table[headings[heading if heading in headings else heading.casefold()]]


def by_curve(curves: Curves, given: Any, name: str, table: Any = None) -> np.ndarray:
    """One label for each curve, from a sequence of them or from the name of a column. That is in
    `table`, or else in the curves' own."""
    if isinstance(given, str):
        own = curves.table.labels if curves.table else {}
        given = column_of(own if table is None else table, given, f"{name} column")
    else:
        given = curves.in_order(given)
    labels = np.array(given, object)
    if labels.shape != (len(curves),):
        raise InputError(f"{name} needs one label for each of the {len(curves)} curves.")
    missing = [pd.isna(label) or label == "" for label in labels]
    if any(missing):
        raise InputError(f"{curves.name(missing.index(True))} has no {name.removesuffix('s')}.")
    return labels


def numbered_groups(labels: np.ndarray) -> tuple[np.ndarray, list[Any]]:
    """Each label's number from 0, and the distinct labels in that order, which is sorted."""
    distinct = sorted(dict.fromkeys(labels.tolist()), key=lambda label: class_order(str(label)))
    number = {label: k for k, label in enumerate(distinct)}
    return np.array([number[label] for label in labels.tolist()]), distinct
