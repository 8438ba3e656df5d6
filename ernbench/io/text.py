"""Delimited text as a DataFrame. This finds where the table starts, and pandas reads it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from ernbench.curves.validation import MAX_VALUES
from ernbench.support import InputError, counted
from ernbench.tables import words
from ernbench.tables.axes import direction, look
from ernbench.tables.numbers import decimal_mark, number, numbers
from ernbench.tables.sheet import is_count
from ernbench.tables.table import Question, Reading

_DELIMITERS = "\t;|,"  # in this order, because decimal commas stand between any of the others
_COMMENT = re.compile(r"^(#+|%+)([ \t].*)?$", re.MULTILINE)
_HEAD_LINES, _HEAD_CHARACTERS, _HEAD_COLUMNS = 400, 30_000, 40  # how much is looked at
_WIDE = 50  # columns
_MISSING = ["", "NA", "NaN", "nan", "N/A", "#N/A", "null", "?"]
Row = tuple[int, list[str]]  # its line, and its cells


def frame_of(text: str, reading: Reading, as_text: bool = False) -> pd.DataFrame:
    """The table, with its line numbers as the index. See `Sheet` for its `attrs`."""
    if "\0" in text:
        raise InputError("The file holds NUL bytes. Save it as UTF-8 text, or use --encoding.")
    remarks = _COMMENT.findall(text) if text.startswith(("#", "%")) or "\n#" in text else []
    text = _COMMENT.sub("", text) if remarks else text
    if not (lines := _head(text)):
        raise InputError("The file is empty.")
    delimiter = _delimiter([line for line in lines if line.strip()])
    head = [(line, row) for line, row in _rows(lines, delimiter) if any(row)]
    if not head:
        raise InputError("The file is empty.")
    title = _title_rows(head)
    left_out, head = [counted(title, "title line")] * bool(title), head[title:]
    decimal = reading.decimal or _decimal(text, head[0][0], delimiter)
    head = _with_corner(head, decimal)
    count = 0 if as_text else _header_rows(head, reading, decimal)
    names = _names([row for _, row in head[:count]])
    if count > 1 and len(set(head[0][1])) == len(head[0][1]):
        left_out.append(f"line {head[1][0]} (units)")
    if not count and reading.header is None and remarks and not as_text:  # as NumPy writes one
        last = next(_rows([remarks[-1][1].strip()], delimiter), (0, []))[1]
        names = last if len(last) == len(head[0][1]) > 1 and not title and _is_text(last) else names
    if len(head) == count:
        raise InputError("The file has a header and no rows.")
    if reading.layout == "labelled":
        _check_whole(text, head[count][0], delimiter)
    texts = None if as_text else _text_columns(head[count:], names, reading, decimal)
    frame = _body(text, head[count:], names, delimiter, decimal, texts)
    frame.attrs = {"decimal": decimal, "header": bool(names), "left out": left_out}
    return frame


def _head(text: str) -> list[str]:
    lines, size = [], 0
    for line in islice(_lines(text), _HEAD_LINES):
        lines.append(line)
        if (size := size + min(len(line), _HEAD_CHARACTERS // 10)) > _HEAD_CHARACTERS:
            break
    return lines if any(map(str.strip, lines)) else text.split("\n") * bool(text.strip())


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)  # under the wrong delimiter, a whole line is one field
    lines = (" ".join(line.split()) for line in lines) if delimiter == " " else lines
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    for row in reader:
        yield line, [cell.strip() for cell in row]
        line = reader.line_num + 1


def _delimiter(lines: list[str]) -> str:
    """The first that splits most of the last lines, which belong to the table."""
    lines = [re.sub(r'"[^"]*"', "x", line[:2000]).strip(" \n") for line in lines[len(lines) // 2 :]]
    for delimiter in _DELIMITERS:
        inner = (line.strip("\t") if delimiter == "\t" else line for line in lines)
        if 2 * sum(delimiter in line for line in inner) >= len(lines):
            return delimiter
    return " " if 2 * sum(" " in line for line in lines) >= len(lines) else ","


def _decimal(text: str, first: int, delimiter: str) -> str:
    could_differ = (
        '"' in text if delimiter == "," else "," in text or (delimiter == ";" and "." in text)
    )
    rows = (row for row in _rows(_lines(text), delimiter) if row[0] >= first)
    return (
        decimal_mark(islice(rows, _HEAD_LINES) if delimiter == "," else rows, delimiter)
        if could_differ
        else "."
    )


def _is_time(cell: str) -> bool:
    kind = look(cell.replace(",", ""))[0]
    return bool(kind) and ("#" not in kind or kind == "#%")


def _is_text(row: list[str]) -> bool:
    return not any(map(_is_time, row[:_HEAD_COLUMNS]))


def _title_rows(head: list[Row]) -> int:
    """Rows above the table: they are narrower than it, or have text where it has its times."""
    rows = [row for _, row in head]
    filled = [len(row) - row.count("") for row in rows]
    usual = float(np.median(filled[len(rows) // 2 :]))
    starts_with_time = _is_time(rows[len(rows) // 2][0])
    is_full = [n >= usual - (not row[0]) for n, row in zip(filled, rows, strict=True)]
    for k, row in enumerate(rows[:-1]):  # R leaves out the heading of its row names
        is_full[k] |= filled[k] == usual - 1 > 1 and not (_is_time(row[0]) or _is_text(rows[k + 1]))
    start = None
    for k, row in enumerate(rows[:-1]):
        if is_full[k] and (_is_text(row) or words.named(row[0], words.IDS | words.TIMES)):
            follows_one = start is not None and is_full[k - 1] and _is_text(rows[k - 1])
            start = start if follows_one and head[k][0] == head[k - 1][0] + 1 else k
        if is_full[k] and not _is_text(row) and (_is_time(row[0]) or not starts_with_time):
            break
    if start is not None:
        return start
    counts = (sum(map(_is_time, row[:_HEAD_COLUMNS])) for row in rows)
    return next((k for k, count in enumerate(counts) if count > 1 or is_full[k]), 0)


def _with_corner(head: list[Row], decimal: str) -> list[Row]:
    """R's write.table gives the row names no heading, so the header is one cell short."""
    (line, top), body = head[0], [row for _, row in head[1:] if len(row) > 1]
    if not body or not top[-1] or any(len(row) != len(top) + 1 for row in body):
        return head
    value = number(body[0][1], decimal)
    lacks_last = words.named(top[0], words.IDS) and value is not None and value % 1
    return (
        head if lacks_last or not any(row[-1] for row in body) else [(line, ["", *top]), *head[1:]]
    )


def _header_rows(head: list[Row], reading: Reading, decimal: str) -> int:
    rows = [row for _, row in head]
    has_header = reading.header
    if has_header is None:
        has_header = _is_text(rows[0][1:] or rows[0]) or _is_header(head, reading, decimal)
    count = int(has_header)
    while 0 < count < len(rows) - 1 and count < 4 and _is_text(rows[count]):
        above_numbers = zip(
            rows[count][:_HEAD_COLUMNS], rows[(count + len(rows)) // 2], strict=False
        )
        has_text = any(number(a, decimal) is None and _is_time(b) for a, b in above_numbers)
        if not has_text and rows[count][0] not in ("", "-"):
            break
        count += 1
    return count


def _is_header(head: list[Row], reading: Reading, decimal: str) -> bool:
    """Whether a first row that holds numbers is one. A row that cannot be times is not."""
    first, *rest = (row for _, row in head[:21])
    values, is_text = numbers(first[:_HEAD_COLUMNS], decimal)
    rest = [row for row in rest if len(row) > 1] or rest
    below = [numbers(row[:_HEAD_COLUMNS], decimal) for row in rest]
    usual = rest[len(rest) // 2] if rest else []
    is_numeric = np.array([*map(_is_time, usual[: len(values)]), *[False] * len(values)])[
        : len(values)
    ]
    if is_text[0] and not _is_time(first[0]) and is_numeric[0]:
        return True
    is_alike = np.arange(len(values)) < _is_time(first[0])  # a date above dates
    roles = words.IDS | words.TIMES | words.EITHER
    if (is_text & is_numeric & ~is_alike).sum() > is_numeric.sum() / 2:
        return True
    if any(words.named(cell, roles) for cell in np.array(first[: len(values)], object)[is_text]):
        return True
    row = values[np.isfinite(values)]
    if reading.layout in ("labelled", "long") or len(row) < 2 or not direction(row):
        return False
    if not first[0]:
        return True
    if is_text[0] and re.sub(r"\d+", "", first[0]) in {re.sub(r"\d+", "", own[0]) for own in rest}:
        return False
    others_run = (
        np.mean([bool(direction(own[np.isfinite(own)])) for own, _ in below] or [True]) >= 0.5
    )
    is_even = len(row) > 2 and np.ptp(np.diff(row)) < 0.02 * abs(row[1] - row[0])
    if (len(row) > 3 and is_count(row)) or (
        not others_run and (is_even or is_text.any()) and len(row) > 3
    ):
        return True
    raise Question(
        f"Line {head[0][0]} could be a header or the first row of values.",
        {"--header": "a header", "--no-header": "values"},
    )


def _names(rows: list[list[str]]) -> list[str]:
    """Later rows of a header are units, unless the first does not tell the columns apart."""
    if len(rows) < 2 or len(set(rows[0])) == len(rows[0]):
        return rows[0] if rows else []
    upper = pd.Series(rows[0]).replace("", None).ffill().fillna("").tolist()
    lower = rows[1] + [""] * len(upper)
    return [
        b if words.named(b, words.TIMES) and not k else f"{a} {b}".strip()
        for k, (a, b) in enumerate(zip(upper, lower, strict=False))
    ]


def _body(
    text: str, head: list[Row], names: list[str], delimiter: str, decimal: str, texts: Any
) -> pd.DataFrame:
    """The rows below the header. `texts` are the columns that stay text, or None for all."""
    first, width = head[0][0], max(len(names), *(len(row) for _, row in head))
    body = text[sum(map(len, islice(_lines(text), first - 1))) :]
    try:
        frame = _parsed(body, width, delimiter, decimal, texts)
    except pd.errors.ParserError as error:
        if opened := re.search(r"EOF inside string starting at row (\d+)", str(error)):
            line = first + int(opened[1])
            raise InputError(f"Line {line} has an unclosed quotation mark.") from None
        if (widest := max(len(row) for _, row in _rows(_lines(body), delimiter))) <= width:
            raise InputError(f"This is not a table ({error}).") from None
        frame = _parsed(body, width := widest, delimiter, decimal, texts)
    frame.index, names = frame.index + first, names + [""] * (width - len(names))
    if frame[0].isna().any():
        frame = frame.dropna(how="all")
    unnamed = [k for k in range(width) if not names[k]] if any(names) else [0, width - 1]
    if empty := [k for k in unnamed if frame[k].isna().all()]:
        frame = frame.drop(columns=empty)
    return frame.set_axis([names[k] for k in frame.columns], axis=1)


def _parsed(body: str, width: int, delimiter: str, decimal: str, texts: Any) -> pd.DataFrame:
    if len(body) * width > MAX_VALUES and (body.count("\n") + 1) * width > MAX_VALUES:
        raise InputError(f"The table has more than {MAX_VALUES:,} cells. Split it.")
    if texts is None:
        options: dict[str, Any] = {"dtype": object, "na_values": [""]}
    elif width > _WIDE:  # pandas is slow to take a type for each of many columns
        options = {"converters": dict.fromkeys(texts, lambda x: x or None), "na_values": _MISSING}
    else:
        missing = {k: [""] if k in texts else _MISSING for k in range(width)}
        options = {"dtype": texts, "na_values": missing}
    frame = pd.read_csv(
        io.BytesIO(body.encode()),
        sep=r"\s+" if delimiter == " " else delimiter,
        names=range(width),
        decimal=decimal,
        keep_default_na=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
        **options,
    )
    return frame.copy() if width > _WIDE else frame  # which joins the columns in one block


def _text_columns(
    head: list[Row], names: list[str], reading: Reading, decimal: str
) -> dict[int, Any]:
    """The type of each column that is not plain numbers, so that ids such as 007, 1.10 and NA stay
    as they are."""
    given, found = {name.casefold() for name in reading.id}, {}
    rows = [row[:_HEAD_COLUMNS] for _, row in head[:50]]
    for k, cells in enumerate(zip_longest(*rows, fillvalue="")):
        name = names[k] if k < len(names) else ""
        is_id = words.named(name, words.IDS) or name.casefold() in given
        unusual = r"(?![1-9]\d{0,14}$|0$|$)" if is_id else r"0\d+$"
        if any(re.match(unusual, cell) or number(cell, decimal) is None for cell in cells):
            found[k] = "category" if is_id or len(set(cells)) < len(cells) else object
    return found


def _check_whole(text: str, first: int, delimiter: str) -> None:
    """In the UCR archive's form, every row is as long as every other."""
    lines = {k: line for k, line in enumerate(text.split("\n"), 1) if k >= first and line.strip()}
    widths = {k: len(line.split(delimiter.strip(" ") or None)) for k, line in lines.items()}
    if min(widths.values()) < max(widths.values()):
        raise InputError(
            f"Line {min(widths, key=widths.__getitem__)} is shorter than the rest: is it cut off?"
        )
