"""`ernbench run`, `report`, `tune`, `export`, `list` and `fetch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from ernbench.cli.shared import Overwrite

Settings = Annotated[list[str] | None, Argument(help="key=value, starting with suite=NAME.")]


def run(settings: Settings = None, overwrite: Overwrite = False) -> None:
    """Run a benchmark suite and write its report. The same command resumes it.

    \b
    suite=ucr datasets=ECG200,Trace methods=dpa,ern methods.ern.epochs=50
    budget=4 methods.dpa.penalty=[0,4,16] resamples=10 part=development sizes=small draws=1
    classes=all protocol=joint seeds=3 data=DIR offline=true out=DIR
    timeout=2h memory=8GB workers=2 threads=1 device=cuda
    cluster=tcp://HOST:8786 shard=3/20 dry_run=true published=FILE reference=METHOD
    """
    from ernbench.harness.run import run_suite
    from ernbench.harness.suite import load_suite
    from ernbench.report.folder import report_folder
    from ernbench.report.published import read_published

    suite = load_suite(settings or [])
    out = suite.folder / "report"
    report_folder(out, overwrite)  # what stops the report should not surface hours from now
    if suite.published:
        read_published(suite.published)
    try:
        succeeded = run_suite(suite, echo, overwrite)
    except KeyboardInterrupt:
        echo("Stopped. The same command resumes the run.", err=True)
        raise Exit(130) from None
    if not suite.dry_run:
        _report([suite.folder], out, suite.published, suite.reference, overwrite, reuse=True)
    if not succeeded:
        raise Exit(1)


def report(
    runs: Annotated[list[Path], Argument(help="Folders that `ernbench run` wrote.")],
    out: Annotated[
        Path | None, Option("--out", "-o", help="By default, report/ in the first folder.")
    ] = None,
    published: Annotated[Path | None, Option(help="A CSV of accuracies to show beside.")] = None,
    reference: Annotated[
        str | None, Option(help="The method to judge and to time against.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Rebuild a report from stored records, or merge several runs into one."""
    _report(runs, out or runs[0] / "report", published, reference, overwrite, reuse=False)


def _report(
    runs: list[Path],
    out: Path,
    published: Path | None,
    reference: str | None,
    overwrite: bool,
    reuse: bool,
) -> None:
    from ernbench.report.folder import write_report

    echo(write_report(runs, out, published, reuse, reference, overwrite))
    echo(f"Report: {out / 'report.html'}")


def tune(
    methods: Annotated[list[str], Argument(help="Names, or module:Class.")],
    budget: Annotated[int, Option(min=2, max=9999, help="The tries for each.")] = 4,
    as_json: Annotated[bool, Option("--json", help="Print every try as JSON.")] = False,
) -> None:
    """Find methods' best settings on the development set, as the shipped ones were found."""
    import json

    from ernbench.analysis.tuning import best
    from ernbench.harness import shipped
    from ernbench.harness.tuning import as_stored
    from ernbench.methods.registry import make
    from ernbench.support import options_text

    for method in methods:
        make(method)
    found = {}
    for method in methods:
        tries = shipped.find(method, budget)
        found[method] = as_stored(tries)
        lines = [f"  {loss:.3f}  {options_text(options)}" for options, loss in tries]
        verdict = f"Best: {options_text(best(tries))}" if tries else "It has nothing to tune."
        echo("\n".join([f"{method}, error over the unaligned:", *lines, verdict]), err=as_json)
    if as_json:
        echo(json.dumps(found, indent=1))


def export(settings: Settings = None, overwrite: Overwrite = False) -> None:
    """Write a suite's tasks as CSV files into out=DIR, for a method that runs elsewhere."""
    from ernbench.harness.outside import INDEX, export_tasks
    from ernbench.harness.suite import load_suite
    from ernbench.support import counted

    suite = load_suite(settings or [])
    folder = (suite.out or Path(f"{suite.name}-tasks")).expanduser()
    count, problems = export_tasks(suite, folder, overwrite)
    for name, problem in problems.items():
        echo(f"{name}: {problem}")
    echo(f"Wrote {counted(count, 'task')}. {folder / INDEX} says where to put their warps.")
    if problems:
        raise Exit(1)


def list_names(
    what: Annotated[str | None, Argument(help="suites, methods or datasets.")] = None,
) -> None:
    """List the suites, the methods, or the data sets and whether they are on disk."""
    from ernbench.datasets import annotated, archive
    from ernbench.datasets.annotated.storage import is_on_disk
    from ernbench.harness.suite import built_in, load_suite
    from ernbench.methods.names import methods
    from ernbench.support import unknown

    if what not in (None, "suites", "methods", "datasets"):
        raise unknown("list", what or "", ["suites", "methods", "datasets"])
    if what in (None, "suites"):
        for name in built_in():
            echo(f"{name:<12}{load_suite([f'suite={name}']).description}")
    if what in (None, "methods"):
        for name, path in methods().items():
            echo(f"{name:<17} {path}")
    if what == "datasets":
        root = load_suite([]).data.expanduser()
        for name, marked in annotated.SETS.items():
            where = "on disk" if is_on_disk(marked, root) else "to download"
            echo(f"{name:<40} {where}, with landmarks")
        for name in sorted({*archive.archive_records(), *archive.local_names(root)}):
            echo(f"{name:<40} {'on disk' if archive.find(name, root) else 'to download'}")


def fetch(settings: Settings = None) -> None:
    """Download a suite's data sets and run nothing, for machines that will be offline."""
    from ernbench.harness.data_specs import data_specs
    from ernbench.harness.suite import load_suite

    suite = load_suite(settings or [])
    problems = {data.listed_as: data.problem for data in data_specs(suite, download=True)}
    for name, problem in problems.items():
        echo(f"{name}: {problem or 'ready'}")
    echo(f"The data folder is {suite.data}.")
    if any(problems.values()):
        raise Exit(1)
