"""`ernbench align`."""

import json
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option, echo

from ernbench.cli import shared
from ernbench.support import InputError, key_values

if TYPE_CHECKING:
    from ernbench.curves.curves import Curves


def align(
    file: shared.File,
    options: Annotated[
        list[str] | None, Argument(help="The method's other options, such as penalty=2.")
    ] = None,
    out: Annotated[Path, Option("--out", "-o", help="The folder for the results.")] = Path(
        "aligned"
    ),
    method: Annotated[str | None, Option(help="elastic unless given; see `ernbench list`.")] = None,
    smoothing: Annotated[str | None, Option(help="auto, 0, or a fraction of the span.")] = None,
    derivative: Annotated[int | None, Option(help="1 lines up rates of change.")] = None,
    max_shift: Annotated[float | None, Option(help="In the file's time units.")] = None,
    ends: Annotated[shared.EndsName | None, Option(help="open if cut, periodic if cyclic.")] = None,
    period: shared.Period = None,
    landmarks: shared.Landmarks = None,
    trailing_nan: Annotated[
        Literal["padding", "missing"] | None, Option(help="What empty cells at the end mean.")
    ] = None,
    template: Annotated[Path | None, Option(help="A file with one curve to align to.")] = None,
    save_model: Annotated[Path | None, Option(help="Save the fitted model here.")] = None,
    model: Annotated[Path | None, Option(help="Apply this saved model.")] = None,
    check: Annotated[bool, Option("--check", help="Print the timing error to expect.")] = False,
    layout: shared.Layout = None,
    header: shared.Header = None,
    id_: shared.Id = None,
    time: shared.Time = None,
    value: shared.Values = None,
    decimal: shared.Decimal = None,
    day_first: shared.DayFirst = None,
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = "utf-8-sig",
) -> None:
    """Align the curves in a file. Writes aligned.csv, warps.csv, template.csv and a figure."""
    from ernbench.io.companions import read_landmarks
    from ernbench.io.export import files_for, write_alignment
    from ernbench.io.files import read_table
    from ernbench.io.table import Reading
    from ernbench.methods import fitting, registry

    flags: dict[str, Any] = {
        "derivative": derivative,
        "max_shift": max_shift,
        "trailing_nan": trailing_nan,
    }
    flags |= {"ends": ends, "period": period}
    params: dict[str, Any] = {name: flag for name, flag in flags.items() if flag is not None}
    texts = key_values(options or [], "penalty=2 after one file")
    texts |= {"smoothing": smoothing} if smoothing else {}
    params |= {name: _typed(text) for name, text in texts.items()}
    if template:
        given = read_table(template, Reading(encoding=encoding)).curves()
        if len(given) != 1:
            raise InputError(f"{template} holds {len(given)} curves; a template is one.")
    if model and (method or template or set(params) - {"trailing_nan"}):
        raise InputError("A saved model keeps its own method and options. Give --model alone.")
    aligner = registry.load(model) if model else registry.make(method or registry.DEFAULT, **params)
    files = files_for(aligner.derivative)
    _protect([file, model, template, landmarks], [*(out / name for name in files), save_model])

    values = tuple(value or ())
    reading = Reading(layout, header, id_, time, values, decimal, day_first, sheet, encoding)
    usual = fitting.fit_of(aligner).preparation.trailing_nan if model else aligner.trailing_nan
    table, curves = shared.read(file, reading, trailing_nan or usual)
    if template:
        aligner.set_params(template=_on_the_grid(given, curves, aligner.ends == "open"))
    marks = read_landmarks(landmarks, table.ids, reading) if landmarks else None
    with shared.notes_printed():
        result = (fitting.align if model else fitting.fit)(aligner, curves, landmarks=marks)

    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=out) as scratch:
        write_alignment(Path(scratch), table, result)
        if save_model:
            save_model.parent.mkdir(parents=True, exist_ok=True)
            aligner.save(save_model)
        for name in files:
            Path(scratch, name).replace(out / name)
    echo(result.summary())
    echo(
        ("Of the derivative: variance " if result.derivative else "Variance ")
        + "{variance_before:.4g} to {variance:.4g} (centred {centred_variance:.4g}); elastic "
        "variance {elastic_variance_before:.4g} to {elastic_variance:.4g}.".format(
            **result.scores()
        )
    )
    echo(f"Wrote {', '.join(files)} to {out}.")
    if check:
        echo(f"Expect a timing error of about {result.check():.2g}, in the same units as above.")


def _on_the_grid(template: "Curves", curves: "Curves", keeps_duration: bool) -> Any:
    """The template's values, sampled as the curves are."""
    grid = curves.grid()
    if keeps_duration:
        step = curves.extent()[1].max() / (len(grid) - 1)
        length = (
            template.longest
            if template.times is None
            else round(template.extent()[1].item() / step) + 1
        )
        if length != len(grid):
            return template.even(max(length, 2))[0]
    return template.at(grid[None])[0]


def _typed(text: str) -> Any:
    """An option's value as a number or other JSON, or else as the text itself."""
    try:
        return json.loads(f"0{text}" if text.startswith(".") else text)
    except ValueError:
        return text


def _protect(inputs: list[Path | None], outputs: list[Path | None]) -> None:
    targets = [path.resolve() for path in outputs if path]
    if len(set(targets)) < len(targets):
        raise InputError("--save-model names one of the result files. Choose another name.")
    for target in filter(Path.exists, targets):
        if target.is_dir():
            raise InputError(f"{target} is a folder, so it cannot be written as a file.")
        if any(path and path.exists() and path.samefile(target) for path in inputs):
            raise InputError(f"Writing {target} would overwrite an input. Choose another place.")
