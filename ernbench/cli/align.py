"""`ernbench align`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option, echo

from ernbench.cli import shared
from ernbench.support import InputError

if TYPE_CHECKING:
    from ernbench.tables.reading import Reading


@shared.reads_curves
def align(
    file: shared.File,
    options: shared.Options = None,
    out: shared.Out = Path("aligned"),
    method: shared.Method = None,
    smoothing: Annotated[str | None, Option(help="auto, 0, or a fraction of the span.")] = None,
    derivative: Annotated[int | None, Option(help="1 lines up rates of change.")] = None,
    max_shift: Annotated[str | None, Option(help="In time units, or such as 21d.")] = None,
    ends: shared.Ends = None,
    period: shared.Period = None,
    landmarks: shared.Landmarks = None,
    events: Annotated[
        Path | None, Option(help="Marks on some curves, to carry to all; writes events.csv.")
    ] = None,
    preserve_area: Annotated[
        bool, Option("--preserve-area", help="Keep each peak's area, as for chromatograms.")
    ] = False,
    trailing_nan: Annotated[
        Literal["padding", "missing"] | None, Option(help="What empty cells at the end mean.")
    ] = None,
    template: Annotated[Path | None, Option(help="A file with one curve to align to.")] = None,
    save_model: Annotated[Path | None, Option(help="Save the fitted model here.")] = None,
    model: Annotated[Path | None, Option(help="Apply this saved model.")] = None,
    group: Annotated[str | None, Option(help="A column by which to colour the curves.")] = None,
    check: Annotated[bool, Option("--check", help="Print the timing error to expect.")] = False,
    overwrite: shared.Overwrite = False,
    *,
    reading: "Reading",
) -> None:
    """Align the curves in a file. Writes aligned.csv, warps.csv, template.csv and a page."""
    from ernbench.cli import page
    from ernbench.curves.alignment import Alignment
    from ernbench.curves.areas import with_areas_kept
    from ernbench.io.companions import read_landmarks, read_marks, read_one
    from ernbench.io.export import files_for, write_alignment, write_frame
    from ernbench.methods import fitting, registry
    from ernbench.outputs import OutputFolder, check_target

    params = shared.parameters(
        options, smoothing=smoothing, max_shift=max_shift, period=period, ends=ends
    )
    if derivative is not None:
        params["derivative"] = derivative
    if trailing_nan:
        params["trailing_nan"] = trailing_nan
    if model and (method or template or set(params) - {"trailing_nan"}):
        raise InputError("A saved model keeps its own method and options. Give --model alone.")
    if template:
        params["template"] = read_one(template, reading)
    aligner = registry.load(model) if model else registry.make(method or registry.DEFAULT, **params)
    files = [*files_for(aligner.derivative), "alignment.png", "alignment.html"]
    files += shared.EVENT_FILES if events else ()
    output = OutputFolder(out, "align", overwrite, [file, model, template, landmarks, events])
    output.check(files)
    if save_model:
        if save_model.resolve() in [(out / name).resolve() for name in files]:
            raise InputError("--save-model names one of the result files. Choose another name.")
        replaceable = overwrite or _is_a_model_or_empty(save_model)
        check_target(save_model, replaceable, output.inputs, "is no model")

    usual = fitting.fit_of(aligner).preparation.trailing_nan if model else aligner.trailing_nan
    curves = shared.read(file, reading, trailing_nan or usual)
    assert curves.table is not None
    marks = landmarks and read_landmarks(landmarks, curves.table, reading)
    given = events and read_marks(events, curves.table, reading, curves.follow_each_other())
    with shared.notes_printed():
        register = fitting.align if model else fitting.fit
        registration = register(aligner, curves, landmarks=marks)
        if preserve_area:
            registration = with_areas_kept(registration, has_own_template=not (model or template))
        result = Alignment(registration, aligner)
        found = None if given is None else result.events(given)

    table, findings = result.table(), found.findings() if found else []
    figures, tables = {"alignment.png": result.plot(group=group)}, [page.of_curves(table)]
    methods = result.methods()
    if preserve_area:
        methods += " Each curve was multiplied by the slope of its warp, which keeps its area."
    if found:
        figures["events.png"] = found.plot()
        tables.insert(0, page.of_events(found))
        methods += f" {page.EVENTS_METHOD}"
    with output.writing() as folder:
        write_alignment(folder, registration, table)
        if found:
            write_frame(folder / "events.csv", found.to_frame())
        texts = [result.summary(), *result.notes, *findings]
        content = f"{file.name} aligned", texts, figures, tables, methods, page.reading_of(curves)
        page.Page(*content).write(folder / "alignment.html")
        if save_model:
            save_model.parent.mkdir(parents=True, exist_ok=True)
            aligner.save(save_model)
    echo(result.summary())
    echo(_about_variance(result.scores(), aligner.derivative))
    for finding in findings:
        echo(finding)
    echo(f"Wrote {', '.join(files)} to {out}.")
    if check:
        size, unit = registration.unit
        error = aligner.expected_timing_error(registration)
        echo(f"Expect a timing error of about {error / size:.2g} {unit}.")


def _about_variance(scores: dict[str, float], derivative: int) -> str:
    subject = "Of the derivative: variance" if derivative else "Variance"
    return (
        "{subject} {variance_before:.4g} to {variance:.4g} (centred {centred_variance:.4g}); "
        "elastic variance {elastic_variance_before:.4g} to {elastic_variance:.4g}."
    ).format(subject=subject, **scores)


def _is_a_model_or_empty(path: Path) -> bool:
    from ernbench.io import models

    try:
        return path.is_file() and (path.stat().st_size == 0 or bool(models.read(path)))
    except InputError:
        return False
