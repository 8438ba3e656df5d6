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
from ernbench.tables.axes import direction, is_even
from ernbench.tables.numbers import decimal_mark, numbers
from ernbench.tables.reading import Question, Reading
from ernbench.tables.times import kind_of

_DELIMITERS = "\t;|, "  # in this order, because decimal commas stand between any of the others
_COMMENT = re.compile(r"^(#+|%+)([ \t].*)?$", re.MULTILINE)
# How much of a file is looked at to find its delimiter, title and header
_HEAD_LINES = 400
_HEAD_CHARACTERS = 30_000
_HEAD_COLUMNS = 40
_WIDE = 50  # columns
_MISSING = ["", "NA", "NaN", "nan", "N/A", "#N/A", "null", "?"]
Row = tuple[int, list[str]]  # its line, and its cells


def frame_of(text: str, reading: Reading, as_text: bool = False) -> pd.DataFrame:
    """The table, with its line numbers as the index. See `Sheet` for its `attrs`."""
    remarks = [*_COMMENT.finditer(text)] if text.startswith(("#", "%")) or "\n#" in text else []
    whole, text = text, _COMMENT.sub("", text) if remarks else text
    lines = _head(text)
    delimiter = _delimiter([line for line in lines if line.strip()])
    if not (head := [(line, row) for line, row in _rows(lines, delimiter) if any(row)]):
        raise InputError("The file is empty.")
    n_title = _title_rows(head)
    (top_line, top), *below = head[n_title:]
    decimal = reading.decimal or _decimal(text, top_line, delimiter)
    rows = [_with_corner(top, [row for _, row in below]), *(row for _, row in below)]
    n_header = 0 if as_text else _header_rows(rows, top_line, reading, decimal)
    names = _names(rows[:n_header])
    if remarks and reading.header is None and not (n_header or n_title or as_text):
        _, cells = next(_rows([remarks[-1][0].lstrip("#% \t")], delimiter), (0, []))
        if len(cells) == len(top) > 1 and _is_text(cells):  # NumPy writes a header so
            names, remarks = cells, remarks[:-1]
    if not (body := head[n_title + n_header :]):
        raise InputError("The file has a header and no rows.")
    if reading.layout == "labelled":
        _check_whole(text, body[0][0], delimiter)
    texts = None if as_text else _text_columns(rows[n_header:], names, reading, decimal)
    frame = _body(text, body, names, delimiter, decimal, texts)
    n_units = (n_header - 1) * (names == rows[0])
    offset = sum(map(len, islice(_lines(whole), top_line)))
    within = [repr(remark[0][:30]) for remark in remarks if remark.start() >= offset]
    counts = {
        "comment line": len(remarks) - len(within),
        "title line": n_title,
        "further header line": n_units,
    }
    left_out = [counted(count, what) for what, count in counts.items() if count > 0] + within
    frame.attrs = {"decimal": decimal, "header": bool(names), "left out": left_out}
    return frame


def _head(text: str) -> list[str]:
    """The first lines, with enough that are not blank."""
    lines, size = [], 0
    for line in _lines(text):
        lines.append(line)
        if line.strip():
            size += np.clip(len(line), _HEAD_CHARACTERS / _HEAD_LINES, _HEAD_CHARACTERS / 10)
        if size > _HEAD_CHARACTERS:
            break
    return lines


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)  # under the wrong delimiter, a whole line is one field
    lines = (" ".join(line.split()) for line in lines) if delimiter == " " else lines
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    for row in reader:
        yield line, [cell.strip() for cell in row]
        line = reader.line_num + 1


def _delimiter(lines: list[str]) -> str:
    """The first that splits most of the last lines, which belong to the table."""
    lines = [re.sub(r'"[^"]*"', "x", line[:2000]).strip() for line in lines[len(lines) // 2 :]]
    for delimiter in _DELIMITERS:
        splits = [line for line in lines if delimiter in line]
        splits = [
            line for line in splits if delimiter != " " or kind_of(line) not in ("date", "clock")
        ]
        if 2 * len(splits) >= len(lines):
            return delimiter
    return ","


def _decimal(text: str, first_line: int, delimiter: str) -> str:
    if not any(mark in text for mark in {",": '"', ";": ".,"}.get(delimiter, ",")):
        return "."
    rows = ((line, row) for line, row in _rows(_lines(text), delimiter) if line >= first_line)
    return decimal_mark(islice(rows, _HEAD_LINES) if delimiter == "," else rows, delimiter)


def _is_datum(cell: str) -> bool:
    """A number or a time, and not a label such as "t1"."""
    kind = kind_of(cell.removesuffix("%").rstrip())
    return bool(kind) and "#" not in kind


def _is_text(row: list[str]) -> bool:
    return not any(map(_is_datum, row[:_HEAD_COLUMNS]))


def _title_rows(head: list[Row]) -> int:
    """Rows above the table: they are narrower than it, or stand apart from a header below them."""
    lines, rows = zip(*head, strict=True)
    filled = [len(row) - row.count("") + (not row[0]) for row in rows]
    width = np.median(filled[len(rows) // 2 :])
    is_full = [count >= width for count in filled]
    for k, row in enumerate(rows[:-1]):  # R leaves out the heading of its row names
        is_full[k] |= filled[k] == width - 1 > 1 and not (
            _is_datum(row[0]) or _is_text(rows[k + 1])
        )
    data = [sum(map(_is_datum, row[:_HEAD_COLUMNS])) for row in rows[:-1]]
    start, starts_with_datum = None, _is_datum(rows[len(rows) // 2][0])
    for k, count in enumerate(data):
        if is_full[k] and not count:
            goes_on = start is not None and is_full[k - 1] and not data[k - 1]
            start = start if goes_on and lines[k] == lines[k - 1] + 1 else k
        elif is_full[k] and (count > 1 or _is_datum(rows[k][0]) or not starts_with_datum):
            break
    with_data = (k for k, count in enumerate(data) if is_full[k] or count > 1)
    return next(with_data, 0) if start is None else start


def _with_corner(top: list[str], body: list[list[str]]) -> list[str]:
    """R's write.table gives the row names no heading, so the header is one cell short."""
    body = [row for row in body if len(row) > 1]
    if (
        not top[-1]
        or any(len(row) != len(top) + 1 for row in body)
        or not any(row[-1] for row in body)
    ):
        return top
    lacks_last = words.named(top[0], words.IDS) and numbers(body[0][1:2])[0][0] % 1 > 0
    return top if lacks_last else ["", *top]


def _header_rows(rows: list[list[str]], line: int, reading: Reading, decimal: str) -> int:
    """Rows of words below a header belong to it, as units do."""
    has_header = reading.header
    if has_header is None:
        cells = (rows[0][1:] or rows[0])[:_HEAD_COLUMNS]
        has_words = _is_text(cells) and numbers(cells)[1].any()
        has_header = bool(has_words) or _is_header(rows, line, reading, decimal)
    count = int(has_header)
    while 0 < count < min(len(rows) - 1, 4) and _is_text(rows[count]):
        is_word = numbers(rows[count][:_HEAD_COLUMNS], decimal)[1]
        is_datum = map(_is_datum, rows[(count + len(rows)) // 2])
        if not any(map(min, is_word, is_datum)) and rows[count][0] not in ("", "-"):
            break
        count += 1
    return count


def _is_header(rows: list[list[str]], line: int, reading: Reading, decimal: str) -> bool:
    """Whether a first row that holds numbers is a header. Its numbers must then pass as times."""
    first, rest = rows[0][:_HEAD_COLUMNS], [row for row in rows[1:21] if len(row) > 1] or [[""]]
    values, is_word = numbers(first, decimal)
    below = (rest[len(rest) // 2] + [""] * len(first))[: len(first)]
    is_datum = np.array([*map(_is_datum, below)])
    is_heading = (
        is_word & is_datum & [kind_of(a) != kind_of(b) for a, b in zip(first, below, strict=True)]
    )
    is_corner = not kind_of(first[0]) and all("#" in kind_of(row[0]) for row in rest)  # over S1, S2
    if (
        is_corner
        or is_heading[int(not first[0]) % len(first)]
        or is_heading.sum() > is_datum.sum() / 2
    ):
        return True
    if any(words.named(cell, words.IDS | words.TIMES) for cell in np.array(first)[is_word]):
        return True
    times = values[np.isfinite(values)]
    is_like_the_rest = is_word[0] and kind_of(first[0]) and kind_of(first[0]) == kind_of(below[0])
    if reading.layout in ("labelled", "long") or len(times) < 2 or is_like_the_rest:
        return False
    if not first[0] or (len(times) > 3 and is_even(times)):
        return bool(first[0] or direction(times) or is_word.sum() == 0)
    others = numbers(below, decimal)[0][np.isfinite(values)]
    could_be_ids = not (times % 1).any() and len(set(times)) == len(times) > 2
    if direction(times) or (could_be_ids and (others % 1 > 0).all()):
        answers = {"a header": {"header": True}, "values": {"header": False}}
        raise Question(f"Line {line} could be a header or the first row of values.", answers)
    return False


def _names(rows: list[list[str]]) -> list[str]:
    """Later rows of a header are units, unless the first does not tell the columns apart."""
    if len(rows) < 2 or len(set(rows[0])) == len(rows[0]):
        return rows[0] if rows else []
    upper = pd.Series(rows[0]).replace("", None).ffill().fillna("").tolist()
    lower = rows[1] + [""] * len(upper)
    names = [f"{above} {below}".strip() for above, below in zip(upper, lower, strict=False)]
    return [lower[0], *names[1:]] if words.named(lower[0], words.TIMES) else names


def _body(
    text: str, head: list[Row], names: list[str], delimiter: str, decimal: str, texts: Any
) -> pd.DataFrame:
    """The rows below the header. `texts` are the columns that stay text, or None for all."""
    first, _ = head[0]
    width = max(len(names), *(len(row) for _, row in head))
    body = text[sum(map(len, islice(_lines(text), first - 1))) :]
    try:
        frame = _parsed(body, width, delimiter, decimal, texts)
    except pd.errors.ParserError as error:
        if opened := re.search(r"EOF inside string starting at row (\d+)", str(error)):
            line = first + int(opened[1])
            raise InputError(f"Line {line} has an unclosed quotation mark.") from None
        widest = max(len(row) for _, row in _rows(_lines(body), delimiter))
        if widest <= width:
            raise InputError(f"This is not a table ({error}).") from None
        frame = _parsed(body, width := widest, delimiter, decimal, texts)
    frame.index = frame.index + first
    names = names + [""] * (width - len(names))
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
        converters = dict.fromkeys(texts, lambda cell: cell or None)
        options = {"converters": converters, "na_values": _MISSING}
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
    rows: list[list[str]], names: list[str], reading: Reading, decimal: str
) -> dict[int, Any]:
    """The type of each column that is not plain numbers, so that ids such as 007, 1.10 and NA stay
    as they are."""
    given_ids, dtypes = {name.casefold() for name in reading.id}, {}
    columns = list(zip_longest(*(row[:_HEAD_COLUMNS] for row in rows[:50]), fillvalue=""))
    has_words = numbers(columns, decimal)[1].any(axis=1)
    for k, (cells, name) in enumerate(zip(columns, names + [""] * len(columns), strict=False)):
        is_id = words.named(name, words.IDS) or name.casefold() in given_ids
        unusual = re.compile(r"(?![1-9]\d{0,14}$|0$|$)" if is_id else r"0\d+$")
        if has_words[k] or any(map(unusual.match, cells)):
            dtypes[k] = "category" if len(set(cells)) < len(cells) else object
    return dtypes


def _check_whole(text: str, first: int, delimiter: str) -> None:
    """In the UCR archive's form, every row is as long as every other."""
    lines = {k: line for k, line in enumerate(text.split("\n"), 1) if k >= first and line.strip()}
    separator = None if delimiter == " " else delimiter
    widths = {k: len(line.split(separator)) for k, line in lines.items()}
    shortest = min(widths, key=widths.__getitem__)
    if widths[shortest] < max(widths.values()):
        raise InputError(f"Line {shortest} is shorter than the rest: is it cut off?")
