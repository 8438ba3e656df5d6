"""`ernbench run`, `report`, `list` and `fetch`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, echo

if TYPE_CHECKING:
    from ernbench.records import Record

Settings = Annotated[list[str] | None, Argument(help="key=value, starting with suite=NAME.")]


def run(settings: Settings = None) -> None:
    """Run a benchmark suite and write its report. The same command resumes it.

    \b
    suite=ucr datasets=ECG200,Trace methods=dpa,ern methods.ern.epochs=50
    classes=all protocol=joint seeds=3 data=DIR offline=true out=DIR
    timeout=2h memory=8GB workers=2 threads=1 device=cuda
    cluster=tcp://HOST:8786 shard=3/20 dry_run=true published=FILE
    """
    from ernbench import records
    from ernbench.harness import plan
    from ernbench.harness.run import run_jobs
    from ernbench.harness.suite import load_suite
    from ernbench.support import counted

    suite = load_suite(settings or [])
    if suite.published:
        from ernbench.report.published import read_published

        read_published(suite.published)  # a bad file should not surface hours from now
    everything = plan.plan(suite, download=not suite.dry_run)
    ended, todo = [], []
    for job in plan.shard(everything, suite):
        if record := plan.standing(job, suite.folder):
            ended.append(record)
        else:
            todo.append(job)
    absent = [job.record for job in todo if job.record.status == "unavailable"]
    todo = [job for job in todo if job.record.status != "unavailable"]
    echo(
        f"Suite {suite.name}: {counted(len(todo), 'job')} to run, {len(ended)} done, {len(absent)} "
        f"without data. Protocol {suite.protocol}, smoothing {suite.smoothing}."
    )
    for name, reason in {record.dataset: record.reason for record in absent}.items():
        echo(f"{name}: {reason} The data folder is {suite.data}.")
    if suite.dry_run:
        for job in sorted(todo, key=lambda job: job.cost):
            echo(f"{job.record.dataset}  {job.record.method}  seed {job.record.seed}")
        return

    records.save_plan([job.record for job in everything], suite.folder)
    for record in absent:
        records.save(record, suite.folder)
    total = len(ended) + len(todo)

    def announce(record: "Record") -> None:
        ended.append(record)
        name = f"{record.dataset} {record.method} seed {record.seed}"
        echo(f"[{len(ended)}/{total}] {name}: {record.status} {record.reason}".rstrip())

    try:
        if todo:
            run_jobs(suite, todo, announce)
    except KeyboardInterrupt:
        echo("Stopped. The same command resumes the run.", err=True)
        raise Exit(130) from None
    _report([suite.folder], suite.folder / "report", suite.published, reuse=True)
    statuses = {record.status for record in ended}
    idle_shard = suite.shard[1] > 1 and not ended and not absent
    if statuses & set(records.FAILURES) or not ("ok" in statuses or idle_shard):
        raise Exit(1)


def report(
    runs: Annotated[list[Path], Argument(help="Folders that `ernbench run` wrote.")],
    out: Annotated[
        Path | None, Option("--out", "-o", help="By default, report/ in the first folder.")
    ] = None,
    published: Annotated[Path | None, Option(help="A CSV of accuracies to show beside.")] = None,
) -> None:
    """Rebuild a report from stored records, or merge several runs into one."""
    _report(runs, out or runs[0] / "report", published, reuse=False)


def _report(runs: list[Path], out: Path, published: Path | None, reuse: bool) -> None:
    from ernbench.report.folder import write_report

    echo(write_report(runs, out, published, reuse))
    echo(f"Report: {out / 'report.html'}")


def list_names(
    what: Annotated[str | None, Argument(help="suites, methods or datasets.")] = None,
) -> None:
    """List the suites, the methods, or the data sets and whether they are on disk."""
    from ernbench.datasets import archive
    from ernbench.harness.suite import built_in, load_suite
    from ernbench.methods.registry import methods
    from ernbench.support import unknown

    if what not in (None, "suites", "methods", "datasets"):
        raise unknown("list", what or "", ["suites", "methods", "datasets"])
    if what in (None, "suites"):
        for name in built_in():
            echo(f"{name:<12}{load_suite([f'suite={name}']).description}")
    if what in (None, "methods"):
        for name, path in methods().items():
            echo(f"{name:<12} {path}")
    if what == "datasets":
        root = load_suite([]).data.expanduser()
        for name in sorted({*archive.archive_names(), *archive.local_names(root)}):
            echo(f"{name:<40} {'on disk' if archive.find(name, root) else 'to download'}")


def fetch(settings: Settings = None) -> None:
    """Download a suite's data sets and run nothing, for machines that will be offline."""
    from ernbench.harness.plan import plan
    from ernbench.harness.suite import load_suite

    suite = load_suite(settings or [])
    problems = {job.record.dataset: job.record.reason for job in plan(suite, download=True)}
    for name, problem in problems.items():
        echo(f"{name}: {problem or 'ready'}")
    echo(f"The data folder is {suite.data}.")
    if any(problems.values()):
        raise Exit(1)
