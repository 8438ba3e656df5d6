"""Delimited text as a DataFrame. This finds where the table starts, and pandas reads it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import compress, islice, zip_longest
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
# How much of a file is looked at to find its delimiter, title and header
_HEAD_LINES = 400
_HEAD_CHARACTERS = 30_000
_HEAD_COLUMNS = 40
_WIDE = 50  # columns
_MISSING = ["", "NA", "NaN", "nan", "N/A", "#N/A", "null", "?"]
Row = tuple[int, list[str]]  # its line, and its cells


def frame_of(text: str, reading: Reading, as_text: bool = False) -> pd.DataFrame:
    """The table, with its line numbers as the index. See `Sheet` for its `attrs`."""
    if "\0" in text:
        raise InputError("The file holds NUL bytes. Save it as UTF-8 text, or use --encoding.")
    remarks = _COMMENT.findall(text) if text.startswith(("#", "%")) or "\n#" in text else []
    if remarks:
        text = _COMMENT.sub("", text)
    lines = _head(text)
    if not lines:
        raise InputError("The file is empty.")
    delimiter = _delimiter([line for line in lines if line.strip()])
    head = [(line, row) for line, row in _rows(lines, delimiter) if any(row)]
    if not head:
        raise InputError("The file is empty.")

    n_title = _title_rows(head)
    left_out = [counted(n_title, "title line")] if n_title else []
    head = head[n_title:]
    top_line, _ = head[0]
    decimal = reading.decimal or _decimal(text, top_line, delimiter)
    head = _with_corner(head, decimal)
    _, top = head[0]

    n_header = 0 if as_text else _header_rows(head, reading, decimal)
    names = _names([row for _, row in head[:n_header]])
    if n_header > 1 and len(set(top)) == len(top):
        units_line, _ = head[1]
        left_out.append(f"line {units_line} (units)")
    if remarks and reading.header is None and not (n_header or n_title or as_text):
        _, last_remark = remarks[-1]
        names = _names_in_comment(last_remark, delimiter, len(top))

    body = head[n_header:]
    if not body:
        raise InputError("The file has a header and no rows.")
    if reading.layout == "labelled":
        first_line, _ = body[0]
        _check_whole(text, first_line, delimiter)
    texts = None if as_text else _text_columns(body, names, reading, decimal)
    frame = _body(text, body, names, delimiter, decimal, texts)
    frame.attrs = {"decimal": decimal, "header": bool(names), "left out": left_out}
    return frame


def _names_in_comment(comment: str, delimiter: str, width: int) -> list[str]:
    """The header, if the comment is one. NumPy writes a header so."""
    _, cells = next(_rows([comment.strip()], delimiter), (0, []))
    return cells if len(cells) == width > 1 and _is_text(cells) else []


def _head(text: str) -> list[str]:
    """The first lines, or all lines if the first are blank. A blank file has none."""
    lines = []
    size = 0
    for line in islice(_lines(text), _HEAD_LINES):
        lines.append(line)
        size += min(len(line), _HEAD_CHARACTERS // 10)
        if size > _HEAD_CHARACTERS:
            break
    if any(map(str.strip, lines)):
        return lines
    return text.split("\n") if text.strip() else []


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
    last_half = lines[len(lines) // 2 :]
    lines = [re.sub(r'"[^"]*"', "x", line[:2000]).strip(" \n") for line in last_half]
    for delimiter in _DELIMITERS:
        inner = (line.strip("\t") if delimiter == "\t" else line for line in lines)
        if 2 * sum(delimiter in line for line in inner) >= len(lines):
            return delimiter
    lines = [re.sub(r"(?<=\d) (?=\d\d?:\d\d)", "T", line) for line in lines]  # a date and its time
    return " " if 2 * sum(" " in line for line in lines) >= len(lines) else ","


def _decimal(text: str, first_line: int, delimiter: str) -> str:
    if delimiter == ",":
        could_differ = '"' in text
    else:
        could_differ = "," in text or (delimiter == ";" and "." in text)
    if not could_differ:
        return "."
    rows = ((line, row) for line, row in _rows(_lines(text), delimiter) if line >= first_line)
    return decimal_mark(islice(rows, _HEAD_LINES) if delimiter == "," else rows, delimiter)


def _is_time(cell: str) -> bool:
    kind, _ = look(cell.replace(",", ""))
    return bool(kind) and ("#" not in kind or kind == "#%")


def _is_text(row: list[str]) -> bool:
    return not any(map(_is_time, row[:_HEAD_COLUMNS]))


def _title_rows(head: list[Row]) -> int:
    """Rows above the table: they are narrower than it, or have text where it has its times."""
    lines = [line for line, _ in head]
    rows = [row for _, row in head]
    is_full = _full_rows(rows)
    middle = rows[len(rows) // 2]
    starts_with_time = _is_time(middle[0])
    start = None
    for k, row in enumerate(rows[:-1]):
        if not is_full[k]:
            continue
        is_text = _is_text(row)
        if is_text or words.named(row[0], words.IDS | words.TIMES):
            follows_heading = start is not None and is_full[k - 1] and _is_text(rows[k - 1])
            if not (follows_heading and lines[k] == lines[k - 1] + 1):
                start = k
        if not is_text and (_is_time(row[0]) or not starts_with_time):
            break
    if start is not None:
        return start
    for k, row in enumerate(rows):
        if is_full[k] or sum(map(_is_time, row[:_HEAD_COLUMNS])) > 1:
            return k
    return 0


def _full_rows(rows: list[list[str]]) -> list[bool]:
    """Whether each row has as many cells as the table's rows have, but for an empty corner."""
    filled = [len(row) - row.count("") for row in rows]
    width = float(np.median(filled[len(rows) // 2 :]))
    is_full = []
    for count, row in zip(filled, rows, strict=True):
        needed = width if row[0] else width - 1
        is_full.append(count >= needed)
    for k, row in enumerate(rows[:-1]):  # R leaves out the heading of its row names
        is_one_short = filled[k] == width - 1 > 1
        if is_one_short and not _is_time(row[0]) and not _is_text(rows[k + 1]):
            is_full[k] = True
    return is_full


def _with_corner(head: list[Row], decimal: str) -> list[Row]:
    """R's write.table gives the row names no heading, so the header is one cell short."""
    line, top = head[0]
    body = [row for _, row in head[1:] if len(row) > 1]
    if not body or not top[-1] or any(len(row) != len(top) + 1 for row in body):
        return head
    value = number(body[0][1], decimal)
    lacks_last = words.named(top[0], words.IDS) and value is not None and value % 1
    if lacks_last or not any(row[-1] for row in body):
        return head
    return [(line, ["", *top]), *head[1:]]


def _header_rows(head: list[Row], reading: Reading, decimal: str) -> int:
    rows = [row for _, row in head]
    has_header = reading.header
    if has_header is None:
        has_header = _is_text(rows[0][1:] or rows[0]) or _is_header(head, reading, decimal)
    count = int(has_header)
    while 0 < count < len(rows) - 1 and count < 4 and _is_text(rows[count]):
        middle = rows[(count + len(rows)) // 2]
        pairs = zip(rows[count][:_HEAD_COLUMNS], middle, strict=False)
        has_text = any(number(cell, decimal) is None and _is_time(below) for cell, below in pairs)
        if not has_text and rows[count][0] not in ("", "-"):
            break
        count += 1
    return count


def _is_header(head: list[Row], reading: Reading, decimal: str) -> bool:
    """Whether a first row that holds numbers is a header. Its numbers must then pass as times."""
    first, *rest = (row for _, row in head[:21])
    cells = first[:_HEAD_COLUMNS]
    values, is_text = numbers(cells, decimal)
    rest = [row for row in rest if len(row) > 1] or rest
    middle = rest[len(rest) // 2] if rest else []
    is_numeric = np.array([k < len(middle) and _is_time(middle[k]) for k in range(len(cells))])

    is_heading = is_text & is_numeric  # text above a number
    if _is_time(first[0]):  # a date above dates
        is_heading[0] = False
    if is_heading[0] or is_heading.sum() > is_numeric.sum() / 2:
        return True
    roles = words.IDS | words.TIMES | words.EITHER
    if any(words.named(cell, roles) for cell in compress(cells, is_text)):
        return True

    times = values[np.isfinite(values)]
    if reading.layout in ("labelled", "long") or len(times) < 2 or not direction(times):
        return False
    if not first[0]:
        return True
    if is_text[0] and _without_digits(first[0]) in {_without_digits(row[0]) for row in rest}:
        return False
    if len(times) > 3:
        if is_count(times):
            return True
        is_even = np.ptp(np.diff(times)) < 0.02 * abs(times[1] - times[0])
        if (is_even or is_text.any()) and not _mostly_monotone(rest, decimal):
            return True
    line, _ = head[0]
    raise Question(
        f"Line {line} could be a header or the first row of values.",
        {"--header": "a header", "--no-header": "values"},
    )


def _without_digits(cell: str) -> str:
    return re.sub(r"\d+", "", cell)


def _mostly_monotone(rows: list[list[str]], decimal: str) -> bool:
    """Whether the numbers of at least half of the rows rise or fall, as times do."""
    n_monotone = 0
    for row in rows:
        values, _ = numbers(row[:_HEAD_COLUMNS], decimal)
        if direction(values[np.isfinite(values)]):
            n_monotone += 1
    return 2 * n_monotone >= len(rows)


def _names(rows: list[list[str]]) -> list[str]:
    """Later rows of a header are units, unless the first does not tell the columns apart."""
    if len(rows) < 2 or len(set(rows[0])) == len(rows[0]):
        return rows[0] if rows else []
    upper = pd.Series(rows[0]).replace("", None).ffill().fillna("").tolist()
    lower = rows[1] + [""] * len(upper)
    names = [f"{above} {below}".strip() for above, below in zip(upper, lower, strict=False)]
    if words.named(lower[0], words.TIMES):
        names[0] = lower[0]
    return names


def _body(
    text: str, head: list[Row], names: list[str], delimiter: str, decimal: str, texts: Any
) -> pd.DataFrame:
    """The rows below the header. `texts` are the columns that stay text, or None for all."""
    first, _ = head[0]
    width = max(len(names), *(len(row) for _, row in head))
    offset = sum(map(len, islice(_lines(text), first - 1)))
    body = text[offset:]
    try:
        frame = _parsed(body, width, delimiter, decimal, texts)
    except pd.errors.ParserError as error:
        if opened := re.search(r"EOF inside string starting at row (\d+)", str(error)):
            line = first + int(opened[1])
            raise InputError(f"Line {line} has an unclosed quotation mark.") from None
        widest = max(len(row) for _, row in _rows(_lines(body), delimiter))
        if widest <= width:
            raise InputError(f"This is not a table ({error}).") from None
        width = widest
        frame = _parsed(body, width, delimiter, decimal, texts)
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
    head: list[Row], names: list[str], reading: Reading, decimal: str
) -> dict[int, Any]:
    """The type of each column that is not plain numbers, so that ids such as 007, 1.10 and NA stay
    as they are."""
    given_ids = {name.casefold() for name in reading.id}
    dtypes = {}
    rows = [row[:_HEAD_COLUMNS] for _, row in head[:50]]
    for k, cells in enumerate(zip_longest(*rows, fillvalue="")):
        name = names[k] if k < len(names) else ""
        is_id = words.named(name, words.IDS) or name.casefold() in given_ids
        unusual = r"(?![1-9]\d{0,14}$|0$|$)" if is_id else r"0\d+$"
        if any(re.match(unusual, cell) or number(cell, decimal) is None for cell in cells):
            dtypes[k] = "category" if is_id or len(set(cells)) < len(cells) else object
    return dtypes


def _check_whole(text: str, first: int, delimiter: str) -> None:
    """In the UCR archive's form, every row is as long as every other."""
    lines = {k: line for k, line in enumerate(text.split("\n"), 1) if k >= first and line.strip()}
    separator = None if delimiter == " " else delimiter
    widths = {k: len(line.split(separator)) for k, line in lines.items()}
    shortest = min(widths, key=widths.__getitem__)
    if widths[shortest] < max(widths.values()):
        raise InputError(f"Line {shortest} is shorter than the rest: is it cut off?")
