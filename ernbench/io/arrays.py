"""Curves from the arrays of NumPy and MATLAB."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from ernbench.support import InputError, unknown
from ernbench.tables import words
from ernbench.tables.table import NO_TIME, Question, Reading, Table, numbered

_USUAL_NAMES = "x", "curves", "data", "values", "y", "f"


def read_arrays(path: Path, reading: Reading) -> Table:
    """One array holds the curves. Others may hold their times, their ids and covariates."""
    arrays = _load(path)
    curves_name = _curves(arrays, reading)
    X = arrays.pop(curves_name)
    vectors = {name: array.ravel() for name, array in arrays.items() if _is_vector(array)}
    required = list(reading.id)
    if reading.time is not None and reading.time != NO_TIME:
        required.append(reading.time)
    for name in required:
        if name not in vectors:
            raise unknown("vector", str(name), vectors)
    time = reading.time or _time_vector(vectors, X.shape)
    times = vectors.pop(time, None)
    X, layout = _oriented(X, times, reading.layout, is_matlab=path.suffix.lower() == ".mat")
    about = {name: vector.tolist() for name, vector in vectors.items() if len(vector) == len(X)}
    keys = list(reading.id) or [name for name in about if words.named(name, words.IDS)][:1]
    ids = {name: vectors[name].tolist() for name in keys} or {"id": numbered(len(X))}
    roles = {
        "Ids": keys,
        "Time": [] if times is None else [time],
        "Values": [curves_name] if curves_name else [],
        "Covariates": [name for name in about if name not in keys],
        "Left out": [name for name in arrays if name not in about and name != time],
    }
    return Table(X, layout, ids | about, len(ids), times, roles=roles)


def _is_vector(array: np.ndarray) -> bool:
    return array.size == max(array.shape, default=0)


def _time_vector(vectors: dict[str, np.ndarray], shape: tuple[int, ...]) -> str:
    """The first vector that is named like times and is as long as an axis of the curves."""
    for name, vector in vectors.items():
        if words.named(name, words.CLOCKS | {"grid", "argvals"}) and len(vector) in shape:
            return name
    return NO_TIME


def _load(path: Path) -> dict[str, np.ndarray]:
    from scipy.io.matlab import MatReadError, loadmat

    try:
        if path.suffix.lower() == ".mat":
            return {
                name: value
                for name, value in loadmat(path).items()
                if not name.startswith("__") and hasattr(value, "dtype") and value.dtype.kind != "O"
            }
        content = np.load(path, mmap_mode="r", allow_pickle=False)
        return {"": content} if isinstance(content, np.ndarray) else dict(content)
    except NotImplementedError:
        raise InputError("This is MATLAB's format 7.3. Save it with save(..., '-v7').") from None
    except (ValueError, EOFError, OSError, BadZipFile, IndexError, MatReadError) as error:
        raise InputError(f"This file does not hold plain arrays ({error}).") from None


def _curves(arrays: dict[str, np.ndarray], reading: Reading) -> str:
    if len(reading.value) > 1 or reading.channel:
        raise InputError("Name one array with --value. Its second axis may hold the channels.")
    if reading.value:
        if reading.value[0] not in arrays:
            raise unknown("array", reading.value[0], arrays)
        return reading.value[0]
    numeric = [
        name for name, array in arrays.items() if array.dtype.kind in "biufc" and array.size > 1
    ]
    tables = [name for name in numeric if arrays[name].size > max(arrays[name].shape)]
    candidates = tables or [name for name in numeric if not words.named(name, words.CLOCKS)]
    conventional = [name for name in candidates if name.lower() in _USUAL_NAMES]
    if len(conventional) == 1:
        candidates = conventional
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise InputError("The file holds no array of numbers.")
    readings = {
        f"--value {name}": f"the array of shape {arrays[name].shape}" for name in candidates
    }
    raise Question("Several arrays could hold the curves.", readings)


def _oriented(X: np.ndarray, times: Any, layout: Any, is_matlab: bool) -> tuple[np.ndarray, Any]:
    """NumPy has a curve a row unless the times show otherwise. MATLAB has no such custom."""
    X = X.reshape(1, -1) if X.size == max(X.shape) else X
    if layout not in (None, "rows", "columns"):
        raise InputError(f"An array has --layout rows or columns, not {layout}.")
    fits = [
        way
        for way, axis in (("rows", -1), ("columns", 0))
        if times is not None and X.shape[axis] == len(times)
    ]
    if layout is None and len(fits) != 1 and is_matlab and len(X) > 1:
        raise Question.of_layouts("The curves could be the rows or the columns.")
    layout = layout or (fits[0] if len(fits) == 1 else "rows")
    if layout == "columns" and len(X) > 1:
        return X.T, "columns" if X.ndim == 2 else "rows"
    return X, "rows"
