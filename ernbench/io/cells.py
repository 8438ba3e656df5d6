"""A delimited file or a workbook as a grid of text cells, however it was saved."""

import csv
import io
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from ernbench.curves.validation import MAX_VALUES
from ernbench.support import InputError, unknown

MAX_BYTES = 2 << 30
_DELIMITERS = "\t;|,"  # in this order, because decimal commas stand between any of the others


@dataclass(frozen=True)
class Cells:
    """Stripped cells, without empty rows, empty columns and comment lines."""

    text: np.ndarray  # (rows, columns) of str
    lines: np.ndarray  # each row's line in the file
    widths: np.ndarray  # how many fields each row had
    delimiter: str  # "" for a workbook

    def __getitem__(self, rows: Any) -> "Cells":
        return Cells(self.text[rows], self.lines[rows], self.widths[rows], self.delimiter)

    def trimmed(self) -> "Cells":
        used = (self.text != "").any(axis=0)
        return Cells(self.text[:, used], self.lines, self.widths, self.delimiter)


def check_file(path: Path) -> None:
    if not path.is_file():
        raise InputError("There is no such file.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"The file is larger than {MAX_BYTES >> 30} GiB. Split it.")


def read_cells(path: Path, encoding: str = "utf-8-sig", sheet: str | None = None) -> Cells:
    check_file(path)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        rows, delimiter = _workbook_rows(path, sheet), ""
    else:
        rows, delimiter = _text_rows(path, encoding)
    rows = [(line, row) for line, row in rows if any(row) and not _is_comment(row)]
    if not rows:
        raise InputError("The file is empty.")
    widths = np.array([len(row) for _, row in rows])
    if len(rows) * widths.max() > MAX_VALUES:
        raise InputError(f"The table has more than {MAX_VALUES:,} cells. Split it.")
    text = np.full((len(rows), widths.max()), "", dtype=object)
    for out, (_, row) in zip(text, rows, strict=True):
        out[: len(row)] = row
    return Cells(text, np.array([line for line, _ in rows]), widths, delimiter)


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith("#") and not any(row[1:])


def _text_rows(path: Path, encoding: str) -> tuple[list[tuple[int, list[str]]], str]:
    try:
        text = unicodedata.normalize("NFC", path.read_text(encoding))
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"The file cannot be read as {encoding.removesuffix('-sig')} text ({error}). "
            "Save it as UTF-8, or name its encoding with --encoding."
        ) from None
    if "\0" in text:
        raise InputError("The file holds NUL bytes. Save it as UTF-8 text, or use --encoding.")
    sample = list(islice(filter(str.strip, io.StringIO(text)), 200))
    csv.field_size_limit(MAX_BYTES - 1)  # under the wrong delimiter, a whole line is one field
    for delimiter in _DELIMITERS:
        rows = csv.reader(line.strip(" \t\n") for line in sample)
        split = [len(row) > 1 for row in csv.reader(sample, delimiter=delimiter)]
        indented = delimiter == "\t" and not any("\t" in "".join(row) for row in rows)
        if 2 * sum(split) >= len(split) and not indented:
            return _split(io.StringIO(text), delimiter), delimiter
    return _split(map(str.strip, text.split("\n")), " "), " "


def _split(lines: Iterable[str], delimiter: str) -> list[tuple[int, list[str]]]:
    """An open quotation would swallow the rest of the file, and with it the mark of its end."""
    reader = csv.reader(chain(lines, ["\0"]), delimiter=delimiter, skipinitialspace=True)
    *rows, (_, last) = ((reader.line_num, list(map(str.strip, row))) for row in reader)
    if last != ["\0"]:
        raise InputError(f"Line {rows[-1][0] + 1 if rows else 1} has an unclosed quotation mark.")
    return rows


def _workbook_rows(path: Path, sheet: str | None) -> list[tuple[int, list[str]]]:
    """The named sheet, or the only one that holds a table of numbers."""
    import openpyxl

    try:
        book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    except (BadZipFile, KeyError) as error:
        raise InputError(f"The file is not a workbook ({error}).") from None
    if sheet is not None and sheet not in book.sheetnames:
        raise unknown("sheet", sheet, book.sheetnames)
    tables = {}
    for page in book.worksheets if sheet is None else [book[sheet]]:
        page.reset_dimensions()
        tables[page.title] = [
            (line, ["" if cell is None else str(cell).strip() for cell in row])
            for line, row in enumerate(page.iter_rows(values_only=True), 1)
        ]
    numeric = [
        name
        for name, rows in tables.items()
        if sum(sum(cell[-1:].isdigit() for cell in row) > 1 for _, row in rows) > 1
    ]
    if len(numeric) > 1:
        raise InputError(f"Several sheets hold numbers: {numeric}. Choose one with --sheet.")
    return tables[(numeric or list(tables))[0]]
