"""Reads curves from any file that ernbench knows."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ernbench.io.cells import check_file, read_cells
from ernbench.io.layouts import read_sheet
from ernbench.io.sheet import split
from ernbench.io.spelling import class_names, number
from ernbench.io.table import Reading, Table, numbered
from ernbench.support import InputError, naming

_ARCHIVE_NAME = re.compile(r".*_(TRAIN|TEST)(?i:\.tsv|\.txt)?")


def read_table(path: Path, reading: Reading | None = None) -> Table:
    """The curves of a delimited, xlsx, npy, ts or arff file. Every error names the file."""
    reading, suffix = reading or Reading(), path.suffix.lower()
    with naming(path):
        check_file(path)
        if suffix == ".npy":
            return _array(path, reading)
        if suffix in (".ts", ".arff"):
            return _through_aeon(path, suffix)
        if suffix in (".xls", ".ods"):
            raise InputError("Save this workbook as .xlsx or .csv.")
        cells = read_cells(path, reading.encoding, reading.sheet)
        if reading.layout is None and _is_archive_file(path, cells.text[:, 0].tolist()):
            reading = replace(reading, layout="labelled")
        return read_sheet(split(cells, reading))


def _is_archive_file(path: Path, first_column: list[str]) -> bool:
    """Named as the archive's files are, and starting with a class label and not a heading."""
    first = first_column[0]
    is_label = (first and number(first, ".") is not None) or first in first_column[1:]
    return bool(_ARCHIVE_NAME.fullmatch(path.name) and is_label)


def _array(path: Path, reading: Reading) -> Table:
    try:
        values = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise InputError(f"This is not an array of numbers saved by NumPy ({error}).") from None
    values = np.atleast_2d(values)
    if reading.layout == "columns" and values.ndim == 2:
        return Table(values.T, "columns", {"id": numbered(values.shape[1])})
    return Table(values, "rows", {"id": numbered(len(values))})


def _through_aeon(path: Path, suffix: str) -> Table:
    from aeon.datasets import load_from_arff_file, load_from_ts_file

    try:
        if suffix == ".ts":
            X, y = load_from_ts_file(str(path), encoding="utf-8-sig")
        else:
            X, y = load_from_arff_file(str(path))
    except (OSError, IndexError, KeyError, ValueError) as error:
        raise InputError(f"This {suffix} file is damaged or cut off ({error}).") from None
    if not len(X):
        raise InputError("The file has a header and no rows.")
    labels = {"id": numbered(len(X))} | ({"label": class_names(y)} if len(y) else {})
    return Table([curve[0] if len(curve) == 1 else curve for curve in X], "rows", labels)
