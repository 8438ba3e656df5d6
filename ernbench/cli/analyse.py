"""`ernbench compare` and `ernbench cluster`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

from ernbench.cli import shared

if TYPE_CHECKING:
    from ernbench.tables.reading import Reading

Seed = Annotated[int, Option(min=0, help="Of the random numbers.")]


@shared.reads_curves
def compare(
    file: shared.File,
    options: shared.Options = None,
    group: Annotated[str | None, Option(help="The column that gives each curve's group.")] = None,
    formula: Annotated[str | None, Option(help='Of columns, such as "sex * visit + age".')] = None,
    region: Annotated[
        tuple[str, str] | None, Option(metavar="START STOP", help="Test only this part.")
    ] = None,
    subject: Annotated[
        str | None, Option(help="The column of subjects, for repeats or pairs; or none.")
    ] = None,
    out: shared.Out = Path("compared"),
    method: shared.Method = None,
    ends: shared.Ends = None,
    permutations: Annotated[int, Option(help="How many.")] = 10_000,
    alpha: Annotated[float, Option(help="The level at which stretches are reported.")] = 0.05,
    seed: Seed = 0,
    overwrite: shared.Overwrite = False,
    *,
    reading: "Reading",
) -> None:
    """Test whether groups or covariates change the curves' amplitude or timing, and where."""
    from ernbench.analysis import comparing
    from ernbench.cli import page
    from ernbench.io.export import write_frame, write_templates
    from ernbench.methods.registry import DEFAULT
    from ernbench.outputs import OutputFolder

    files = ["comparison.html", "terms.csv", "bands.csv", "intervals.csv", "templates.csv"]
    files += ["summary.csv", "comparison.png", "alignment.png"]
    output = OutputFolder(out, "compare", overwrite, [file])
    output.check(files)
    params = shared.parameters(options, ends=ends)
    curves = shared.read(file, reading, params.get("trailing_nan", "auto"))
    with shared.notes_printed():
        found = comparing.compare(
            curves,
            group,
            False if subject == "none" else subject,
            formula=formula,
            region=region and shared.times("--region", region, curves.axis, reading),
            method=method or DEFAULT,
            permutations=permutations,
            alpha=alpha,
            random_state=seed,
            **params,
        )
    result, table = found.alignment, found.alignment.table()
    colours = group if found.templates else None
    templates = {
        "=".join(map(str, key)) if isinstance(key, tuple) else key: curve
        for key, curve in found.templates.items()
    } or {"all": result.template}
    shown = [page.PageTable("The strongest differences", found.effects)]
    if len(found.intervals):
        shown.append(page.PageTable("Where there is a difference", found.intervals))
    with output.writing() as folder:
        write_frame(folder / "intervals.csv", found.intervals.set_index("kind"))
        write_frame(folder / "terms.csv", found.terms)
        write_frame(folder / "bands.csv", found.bands.set_index("term"))
        write_templates(folder / "templates.csv", result, templates, group or "level")
        write_frame(folder / "summary.csv", table)
        page.Page(
            f"{file.name} by {group or formula}",
            [found.summary(), result.summary()],
            {"comparison.png": found.plot(), "alignment.png": result.plot(group=colours)},
            [*shown, page.of_curves(table)],
            found.methods(),
            page.reading_of(curves),
        ).write(folder / files[0])
    echo(f"{result.summary()}\n{found.summary()}\nWrote {', '.join(files)} to {out}.")


@shared.reads_curves
def cluster(
    file: shared.File,
    options: shared.Options = None,
    k: Annotated[int | None, Option("-k", help="How many; else those that stand apart.")] = None,
    out: shared.Out = Path("clustered"),
    method: shared.Method = None,
    ends: shared.Ends = None,
    seed: Seed = 0,
    overwrite: shared.Overwrite = False,
    *,
    reading: "Reading",
) -> None:
    """Divide curves into clusters by their shape, and align each cluster."""
    import pandas as pd

    from ernbench.analysis import clustering
    from ernbench.cli import page
    from ernbench.io.export import write_frame, write_templates
    from ernbench.methods.registry import DEFAULT
    from ernbench.outputs import OutputFolder

    files = "clusters.html", "summary.csv", "templates.csv", "clusters.png"
    output = OutputFolder(out, "cluster", overwrite, [file])
    output.check(files)
    params = shared.parameters(options, ends=ends)
    curves = shared.read(file, reading, params.get("trailing_nan", "auto"))
    with shared.notes_printed():
        found = clustering.cluster(curves, k, method=method or DEFAULT, random_state=seed, **params)
    table, templates = found.table(), dict(enumerate(found.templates))
    silhouettes = pd.DataFrame(found.silhouettes.items(), columns=["k", "silhouette"])
    note = "Near 1 means well separated clusters, and near 0 means none."
    with output.writing() as folder:
        write_frame(folder / "summary.csv", table)
        write_templates(folder / "templates.csv", found.alignments[0], templates, "cluster")
        page.Page(
            f"Clusters in {file.name}",
            [found.summary()],
            {"clusters.png": found.plot()},
            [page.PageTable("How many clusters", silhouettes, note), page.of_curves(table)],
            found.methods(),
            page.reading_of(curves),
        ).write(folder / files[0])
    echo(f"{found.summary()}\nWrote {', '.join(files)} to {out}.")
