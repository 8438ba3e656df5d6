"""What the commands that read a file of curves have in common."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, echo

from ernbench.support import naming

if TYPE_CHECKING:
    from ernbench.curves.curves import Curves
    from ernbench.io.table import Reading, Table

File = Annotated[Path, Argument(help="The curves: CSV, TSV, xlsx, .npy, .ts or .arff.")]
Layout = Annotated[
    Literal["rows", "columns", "long", "labelled"] | None,
    Option(help="A curve a row, a curve a column, a sample a row, or a class label first."),
]
EndsName = Literal["auto", "pinned", "open", "periodic"]
Period = Annotated[float | None, Option(help="Of periodic curves, in the file's time units.")]
Landmarks = Annotated[
    Path | None, Option(help="A row of landmarks for each curve, in the file's time units.")
]
Header = Annotated[bool | None, Option(help="Whether the first row is a header.")]
Id = Annotated[str | None, Option("--id", help="The column of ids.")]
Time = Annotated[str | None, Option(help="The column of times.")]
Values = Annotated[list[str] | None, Option(help="A column of values; repeatable.")]
Decimal = Annotated[Literal[".", ","] | None, Option(help="The decimal mark.")]
DayFirst = Annotated[bool | None, Option("--day-first/--month-first", help="The order in dates.")]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook.")]
Encoding = Annotated[str, Option(help="Of a text file.")]


def read(
    file: Path, reading: "Reading", trailing_nan: str, to_stderr: bool = False
) -> tuple["Table", "Curves"]:
    """Read the file, and say how it was read."""
    from ernbench.io.files import read_table

    table = read_table(file, reading)
    with naming(file):
        curves = table.curves(trailing_nan)
    echo("\n".join([f"Read {table.describe(curves)}", *table.notes]), err=to_stderr)
    return table, curves


@contextmanager
def notes_printed(to_stderr: bool = False) -> Iterator[None]:
    """Print warnings as plain notes, each once."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        echo(f"Note: {message}", err=to_stderr)
