"""What the commands that read a file of curves have in common."""

import json
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option, echo

from ernbench.support import InputError, key_values, naming

if TYPE_CHECKING:
    from ernbench.curves.curves import Curves
    from ernbench.tables.axes import Axis
    from ernbench.tables.reading import Reading

File = Annotated[
    Path, Argument(help="The curves: a table, an array, or a folder with a file a curve.")
]
EndsName = Literal["auto", "pinned", "open", "periodic"]
Ends = Annotated[EndsName | None, Option(help="open if cut, periodic if cyclic.")]
Options = Annotated[
    list[str] | None, Argument(help="The method's other options, such as penalty=2.")
]
Out = Annotated[Path, Option("--out", "-o", help="The folder for the results.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace files in the way that ernbench did not write.")
]
Method = Annotated[str | None, Option(help="elastic unless given; see `ernbench list`.")]
Period = Annotated[str | None, Option(help="Of periodic curves: in time units, or such as 24h.")]
Landmarks = Annotated[
    Path | None, Option(help="A row of landmarks for each curve, in the file's time units.")
]
EVENT_FILES = "events.csv", "events.png"
_READING = {
    "layout": (
        Literal["rows", "columns", "long", "labelled"],
        "--layout",
        "A curve a row, a curve a column, a sample a row, or a class label first.",
    ),
    "header": (bool, "--header/--no-header", "Whether the first row is a header."),
    "id": (list[str], "--id", "A column that names the curves; repeatable."),
    "time": (str, "--time", "The column of times, or none."),
    "value": (list[str], "--value", "A column of values, or FIRST..LAST; repeatable."),
    "channel": (str, "--channel", "The column that names the channel."),
    "drop": (list[str], "--drop", "A column, row or curve to leave out; repeatable."),
    "keep": (list[str], "--keep", "One to keep, though it is unlike the rest; repeatable."),
    "decimal": (Literal[".", ","], "--decimal", "The decimal mark."),
    "day_first": (bool, "--day-first/--month-first", "The order in dates."),
    "time_format": (str, "--time-format", "Such as %Y%m%d or %M:%S; or number."),
    "order": (Literal["sorted", "cyclic"], "--order", "What times that start again mean."),
    "axes": (str, "--axes", "Of an array, such as samples,curves,channels."),
    "sheet": (str, "--sheet", "The sheet of a workbook."),
    "encoding": (str, "--encoding", "Of a text file; UTF-8 unless given."),
    "unit": (str, "--unit", "What the times are in, such as ms."),
}


def reads_curves(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options that say how to read a file, in place of its `reading`."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        from ernbench.tables.reading import Reading

        given = {name: arguments.pop(name) for name in _READING}
        command(**arguments, reading=Reading.of(**given))

    kept = [
        parameter for name, parameter in signature(command).parameters.items() if name != "reading"
    ]
    for name, (kind, flag, text) in _READING.items():
        option = Annotated[kind | None, Option(flag, help=text, rich_help_panel="Reading the file")]  # type: ignore[valid-type]
        kept.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=option))
    run.__signature__ = Signature(kept)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in kept}
    return run


def read(file: Path, reading: "Reading", trailing_nan: str, to_stderr: bool = False) -> "Curves":
    """Read the file, and say how it was read."""
    from ernbench.curves.validation import as_curves
    from ernbench.io.files import read_table

    with warnings.catch_warnings(action="ignore"):  # its description has the notes
        table = read_table(file, reading)
    with naming(file):
        curves = as_curves(table, trailing_nan=trailing_nan)
    echo(f"Read {table.describe(curves.lengths)}", err=to_stderr)
    return curves


def times(flag: str, texts: tuple[str, str], axis: "Axis", reading: "Reading") -> Any:
    """A start and a stop, spelt as the file spells its times or as plain numbers."""
    import numpy as np

    from ernbench.tables.axes import Axis
    from ernbench.tables.reading import Reading
    from ernbench.tables.times import parse

    for tried, spelling in (axis.kind, reading), ("number", Reading(decimal=reading.decimal)):
        found, kind = parse(list(texts), tried, spelling)
        if not np.isnan(found).any():
            return Axis(kind).outward(found)
    raise InputError(f"{flag} needs two times like the file's, and not {' and '.join(texts)}.")


def in_flags(error: Exception) -> str:
    """A message with its options spelt for the shell."""
    text = getattr(error, "in_flags", error.__str__)()
    return re.sub(f"`({'|'.join(_READING)})`", lambda name: _READING[name[1]][1], text)


def parameters(options: list[str] | None, **flags: str | None) -> dict[str, Any]:
    """A method's options, from key=value arguments and from the flags that were given."""
    texts = key_values(options or [], "penalty=2 after one file")
    texts |= {name: text for name, text in flags.items() if text}
    return {name: typed(text) for name, text in texts.items()}


def typed(text: str) -> Any:
    """An option's value as a number or other JSON, or else as the text itself."""
    try:
        return json.loads(f"0{text}" if text.startswith(".") else text)
    except ValueError:
        return text


@contextmanager
def notes_printed(to_stderr: bool = False) -> Iterator[None]:
    """Print warnings as plain notes, each once."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        echo(f"Note: {message}", err=to_stderr)
