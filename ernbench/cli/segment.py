"""`ernbench segment`."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from ernbench.cli import shared
from ernbench.support import InputError, naming

if TYPE_CHECKING:
    from ernbench.tables.reading import Reading
    from ernbench.tables.table import Table

_FILES = "cycles.csv", "summary.csv", "left-out.csv", "cycles.png", "cycles.html"


@shared.reads_curves
def segment(
    file: Annotated[Path, Argument(help="One recording, with a sample a row.")],
    out: shared.Out = Path("cycles"),
    example: Annotated[
        tuple[str, str] | None, Option(metavar="START STOP", help="One cycle, in the file's times.")
    ] = None,
    pattern: Annotated[Path | None, Option(help="A file with one curve to look for.")] = None,
    events: Annotated[
        Path | None, Option(help="A column of marked times for each event to find in every cycle.")
    ] = None,
    overwrite: shared.Overwrite = False,
    *,
    reading: "Reading",
) -> None:
    """Cut a long recording into cycles, and carry marks to all of them. Writes cycles.csv, a page,
    and with --events also events.csv."""
    from ernbench.cli import page
    from ernbench.io.companions import read_marks, read_one
    from ernbench.io.export import write_frame, write_samples
    from ernbench.io.files import has_layouts
    from ernbench.outputs import OutputFolder
    from ernbench.recordings.recording import Recording
    from ernbench.recordings.segmentation import segment as find

    files = [*_FILES, *(shared.EVENT_FILES if events else ())]
    output = OutputFolder(out, "segment", overwrite, [file, pattern, events])
    output.check(files)
    table = _read(file, reading)
    with naming(file):
        whole = Recording.of(table)
    echo(f"Read {whole.describe()}")
    wanted = pattern and read_one(pattern, reading, "columns" if has_layouts(pattern) else None)
    cycles = find(
        whole,
        example=example and shared.times("--example", example, table.axis, reading),
        pattern=wanted,
    )

    findings, figures = [repr(cycles)], {"cycles.png": cycles.plot()}
    tables = [
        page.PageTable("Cycles", cycles.to_frame().reset_index(), "summary.csv has every cycle."),
        page.PageTable("Left out", cycles.left_out),
    ]
    methods = (
        "The recording was cut into cycles by an elastic subsequence search, against a template "
        "that was learnt from its own matches."
    )
    if events:
        from ernbench.methods.registry import align

        if not len(cycles):
            raise InputError("No cycle was found, so the marks cannot be carried. Try --example.")
        marks = read_marks(events, cycles, reading, are_cycles=True)
        with shared.notes_printed():
            result = align(cycles)
            found = result.events(marks)
        findings += found.findings()
        figures["events.png"] = found.plot()
        tables.insert(0, page.of_events(found))
        methods += f" {result.methods()} {page.EVENTS_METHOD}"

    with output.writing() as folder:
        write_samples(folder / "cycles.csv", cycles)
        write_frame(folder / "summary.csv", cycles.to_frame())
        write_frame(folder / "left-out.csv", cycles.left_out.set_index("start"))
        if events:
            write_frame(folder / "events.csv", found.to_frame())
        content = f"{file.name} in cycles", findings, figures, tables, methods, whole.describe()
        page.Page(*content).write(folder / "cycles.html")
    echo("\n".join(findings))
    echo(f"Wrote {', '.join(files)} to {out}.")


def _read(path: Path, reading: "Reading") -> "Table":
    """The columns of a table are channels, unless the options say otherwise."""
    from ernbench.io.files import has_layouts, read_table

    if has_layouts(path) and not (reading.layout or reading.id or reading.channel):
        reading = replace(reading, layout="columns")
    with warnings.catch_warnings(action="ignore"):  # its description has the notes
        return read_table(path, reading, are_channels=True)
