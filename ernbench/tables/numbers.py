"""Numbers as people spell them."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from ernbench.tables.reading import Question

MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "?", "-", "–", "—", "."}
NUMBER = re.compile(
    r"(?!\d+\.\d\d?\.\d)[-+−]?[\d.,' \xa0\u202f]*\d[.,]?([eE][-+−]?\d+)?"
)  # and no date with dots
_GROUPED = {
    decimal: re.compile(rf"\0[-+]?[1-9]\d{{0,2}}([{mark}' \xa0\u202f]\d{{3}})+(?![\d{mark}])")
    for decimal, mark in (".,", ",.")
}
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


def numbers(cells: Any, decimal: str = ".") -> tuple[np.ndarray, np.ndarray]:
    """Cells of text as floats, and where they hold other text instead."""
    import pandas as pd

    cells = np.asarray(cells, object)
    text = "\0".join(["", *cells.ravel(), ""]).replace("−", "-").replace("%\0", "\0")
    text = _GROUPED[decimal].sub(lambda match: re.sub(r"[^\0\d+-]", "", match[0]), text)
    plain = np.array(text.replace(decimal, ".").split("\0")[1:-1], object)
    values = pd.to_numeric(plain, errors="coerce").astype(float).reshape(cells.shape)
    is_text = np.isnan(values)
    is_text[np.isnan(values)] = [cell.lower() not in MISSING for cell in cells[is_text]]
    return values, is_text


def decimal_mark(rows: Iterable[tuple[int, list[str]]], delimiter: str) -> str:
    """The decimal mark that numbered rows show. "1,234" alone could be either."""
    doubtful = None
    for k, (line, row) in enumerate(rows):
        for cell in (cell.rstrip("% ") for cell in row):
            if not (marks := re.findall("[.,]", cell)) or not NUMBER.fullmatch(cell):
                continue
            if _EITHER.fullmatch(cell):
                if marks == ["."] and delimiter == ",":
                    return "."
                if marks == [","] or delimiter == ";":
                    doubtful = doubtful or f"Line {line}: {cell!r}"
            elif marks.count(marks[-1]) > 1:
                return "." if marks[-1] == "," else ","
            elif marks[-1] == "," or k:  # a header keeps its points
                return marks[-1]
    if doubtful:
        raise Question(
            f"{doubtful} could have a decimal mark or a thousands separator.",
            {"decimal commas": {"decimal": ","}, "decimal points": {"decimal": "."}},
        )
    return "."


def class_names(labels: Any, decimal: str = ".") -> list[str]:
    """One spelling for each class: 1, 1.0 and 1.0000000e+000 are all "1"."""
    texts = [str(label).strip() for label in labels]
    values = zip(numbers(texts, decimal)[0].tolist(), texts, strict=True)
    return [f"{value + 0.0:.15g}" if abs(value) < 1e15 else text for value, text in values]


def class_order(label: str) -> tuple[float, str]:
    """Sorts labels that are numbers as numbers, and before the others."""
    value = numbers([label])[0][0]
    return (np.inf if np.isnan(value) else value), label
