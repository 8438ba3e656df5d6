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
    name = _curves(arrays, reading)
    X = arrays.pop(name)
    vectors = {own: x.ravel() for own, x in arrays.items() if x.size == max(x.shape, default=0)}
    for own in (*reading.id, *[reading.time] * (reading.time not in (None, NO_TIME))):
        if own not in vectors:
            raise unknown("vector", str(own), vectors)
    named = [own for own in vectors if words.named(own, words.CLOCKS | {"grid", "argvals"})]
    time = reading.time or next((own for own in named if len(vectors[own]) in X.shape), NO_TIME)
    times = vectors.pop(time, None)
    X, layout = _oriented(X, times, reading.layout, is_matlab=path.suffix.lower() == ".mat")
    about = {own: x.tolist() for own, x in vectors.items() if len(x) == len(X)}
    keys = list(reading.id) or [own for own in about if words.named(own, words.IDS)][:1]
    ids = {own: vectors[own].tolist() for own in keys} or {"id": numbered(len(X))}
    roles = {"Ids": keys, "Time": [time] * (times is not None), "Values": [name] * bool(name)}
    roles["Covariates"] = [own for own in about if own not in keys]
    roles["Left out"] = [own for own in arrays if own not in about and own != time]
    return Table(X, layout, ids | about, len(ids), times, roles=roles)


def _load(path: Path) -> dict[str, np.ndarray]:
    from scipy.io.matlab import MatReadError, loadmat

    try:
        if path.suffix.lower() == ".mat":
            found = {k: v for k, v in loadmat(path).items() if not k.startswith("__")}
            return {
                k: v for k, v in found.items() if getattr(v, "dtype", np.dtype("O")).kind != "O"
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
    numeric = [name for name, x in arrays.items() if x.dtype.kind in "biufc" and x.size > 1]
    tables = [name for name in numeric if arrays[name].size > max(arrays[name].shape)]
    found = tables or [name for name in numeric if not words.named(name, words.CLOCKS)]
    if len(usual := [name for name in found if name.lower() in _USUAL_NAMES]) == 1:
        found = usual
    if len(found) == 1:
        return found[0]
    if not found:
        raise InputError("The file holds no array of numbers.")
    readings = {f"--value {name}": f"the array of shape {arrays[name].shape}" for name in found}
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
    return (
        (X.T, "columns" if X.ndim == 2 else "rows")
        if layout == "columns" and len(X) > 1
        else (X, "rows")
    )
