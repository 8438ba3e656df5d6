"""Labels that go with the curves, such as groups and subjects."""

from typing import Any

import numpy as np
import pandas as pd

from ernbench.curves.curves import Curves
from ernbench.support import InputError, unknown
from ernbench.tables.numbers import class_order


def by_curve(curves: Curves, given: Any, name: str) -> np.ndarray:
    """One label for each curve, from a sequence of them or from the name of a table's column."""
    if isinstance(given, str):
        columns = {str(k): v for k, v in (curves.table.labels if curves.table else {}).items()}
        found = [key for key in columns if key.casefold() == given.casefold()]
        if not found:
            raise unknown(f"{name} column", given, columns)
        given = columns[given if given in columns else found[0]]
    elif isinstance(given, pd.Series) and curves.ids is not None and given.index.is_unique:
        given = given.loc[curves.ids] if curves.ids.isin(given.index).all() else given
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
