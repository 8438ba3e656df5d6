"""Curves from the arrays of NumPy and MATLAB."""

import warnings
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any, cast

import numpy as np

from ernbench.support import InputError, listing, unknown
from ernbench.tables import words
from ernbench.tables.reading import NO_TIME, Layout, Question, Reading, in_layouts
from ernbench.tables.table import Table, numbered

_AXES = "curves", "channels", "samples"


def read_arrays(path: Path, reading: Reading) -> Table:
    """One array holds the curves. Others may hold their times, their ids and covariates."""
    arrays = _load(path)
    for name in {*reading.id, *reading.value, *reading.drop, reading.time or NO_TIME} - {NO_TIME}:
        if name not in arrays:
            raise unknown("array", name, arrays)
    free = [name for name in arrays if name not in reading.drop]
    clocks = [name for name in free if words.named(name, words.CLOCKS)]
    time = reading.time or next((name for name in clocks if np.size(arrays[name][:2]) > 1), NO_TIME)
    values = _curves({name: arrays[name] for name in free if name != time}, reading)
    X, times, layout = arrays[values], arrays.get(time), cast(Layout, "rows")
    if not isinstance(X, list):
        X, times, layout = _oriented(X, times, reading, is_matlab=path.suffix.lower() == ".mat")
    vectors = [name for name in free if _rank(arrays[name]) == 1 and name not in (time, values)]
    about = {name: arrays[name].tolist() for name in vectors if len(arrays[name]) == len(X)}
    keys = list(reading.id) or [name for name in about if words.named(name, words.IDS)][:1]
    if not set(keys) <= set(about):
        raise InputError(f"`id` needs one value for each of the {len(X)} curves.")
    ids = {name: about[name] for name in keys} or {"id": numbered(len(X))}
    roles = {"Ids": keys, "Time": [time] * (times is not None), "Values": [values] * bool(values)}
    roles["Covariates"] = [name for name in about if name not in keys]
    left_out = [name for name in arrays if name not in (*about, time, values)]
    notes = [f"Left out: {listing(left_out)}."] * bool(left_out)
    return Table(X, layout, ids | about, len(ids), times, roles=roles, notes=notes)


def _load(path: Path) -> dict[str, Any]:
    """Each array by its name. A list holds curves that differ in length."""
    from scipy.io import loadmat

    try:
        if path.suffix.lower() == ".mat":
            with warnings.catch_warnings(action="ignore"):
                content = loadmat(path, simplify_cells=True)
            arrays = dict(_unpacked("", {k: v for k, v in content.items() if k[:2] != "__"}))
            by_field = {name.rpartition(".")[2]: array for name, array in arrays.items()}
            return by_field if len(by_field) == len(arrays) else arrays
        content = np.load(path, mmap_mode="r", allow_pickle=False)
        arrays = {"": content} if isinstance(content, np.ndarray) else dict(content)
        return {k: v.ravel() if v.size == max(v.shape, default=1) else v for k, v in arrays.items()}
    except NotImplementedError:
        raise InputError("This is MATLAB's format 7.3. Save it with save(..., '-v7').") from None
    except Exception as error:  # a damaged file can make these libraries raise nearly anything
        raise InputError(f"The file is damaged, or does not hold plain arrays ({error}).") from None


def _unpacked(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The arrays within MATLAB's structs and cells."""
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        value = {key: [item[key] for item in value] for key in value[0]}
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _unpacked(f"{name}.{key}" if name else key, item)
    elif isinstance(value, list) or getattr(value, "dtype", None) == np.dtype(object):
        items = [*map(np.asarray, value if isinstance(value, list) else value.ravel())]
        if all(item.ndim for item in items):  # the longer axis of a curve is time
            yield name, [item.T if len(item) > item.shape[-1] else item for item in items]
        else:
            yield name, np.array(items)
    else:
        yield name, value.toarray() if hasattr(value, "toarray") else np.atleast_1d(value)


def _rank(array: Any) -> int:
    return 2 if isinstance(array, list) else array.ndim


def _curves(arrays: dict[str, Any], reading: Reading) -> str:
    if len(reading.value) > 1 or reading.channel:
        raise InputError("Name one array with `value`. One of its axes may hold the channels.")
    numeric = [
        k
        for k, x in arrays.items()
        if isinstance(x, list) or (x.dtype.kind in "biufc" and x.size > 1)
    ]
    names = reading.value or [name for name in numeric if _rank(arrays[name]) > 1] or numeric
    if len(names) > 1:
        answers = {f"the array {name}": {"value": (name,)} for name in names}
        raise Question("Several arrays could hold the curves.", answers)
    if not names or not len(arrays[names[0]]):
        raise InputError("The file holds no array of numbers.")
    return names[0]


def _oriented(X: Any, times: Any, reading: Reading, is_matlab: bool) -> tuple[Any, Any, Any]:
    """NumPy has a curve a row unless the times show otherwise. MATLAB has no such custom."""
    if reading.layout not in (None, "rows", "columns") or X.ndim > 3:
        raise InputError("An array has at most three axes, and the layout rows or columns.")
    if X.ndim == 1:
        return X[None], times, "rows"
    usual = _AXES if X.ndim == 3 else _AXES[::2]
    orders = list(permutations(usual))
    if reading.axes:
        orders = [order for order in orders if ",".join(order) == reading.axes.replace(" ", "")]
    elif reading.layout:
        orders = [usual if reading.layout == "rows" else usual[::-1]]
    if not orders:
        raise InputError(f"`axes` must be {','.join(usual)}, in the order of the array's axes.")
    if times is not None and _rank(times) == 1:
        orders = [own for own in orders if X.shape[own.index("samples")] == len(times)] or orders
    if len(orders) > 1 and (is_matlab or usual not in orders):
        meanings = (", ".join(map("{} {}".format, X.shape, own)) for own in orders)
        answers = {
            text: {"axes": ",".join(own)} for text, own in zip(meanings, orders, strict=True)
        }
        why = f"The axes of the array, whose shape is {X.shape}, could have several roles."
        raise Question(why, answers if X.ndim == 3 else in_layouts("rows", "columns"))
    if orders[0] == usual:
        return X, times, "rows"
    times = times.T if getattr(times, "shape", None) == X.shape else times
    return X.transpose([*map(orders[0].index, usual)]), times, "rows" if X.ndim == 3 else "columns"
