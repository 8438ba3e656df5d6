"""Methods that run elsewhere: a suite's tasks go out as files, and their warps come back."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from ernbench.analysis.scoring import Convention, as_warps, direction_note
from ernbench.harness.data_specs import data_specs
from ernbench.harness.datasets import Split, load_splits
from ernbench.harness.job import WARPS_SUFFIX, DataSpec, Job
from ernbench.harness.solutions import Solution
from ernbench.harness.suite import Suite
from ernbench.harness.tasks import Task, tasks
from ernbench.io.companions import read_warps
from ernbench.io.export import write_curves
from ernbench.outputs import OutputFolder
from ernbench.plots import panels
from ernbench.records import file_name
from ernbench.support import InputError, InvalidWarps, Unsuitable, inert
from ernbench.tables.reading import Reading

INDEX = "ernbench-tasks.csv"


def export_tasks(suite: Suite, out: Path, overwrite: bool = False) -> tuple[int, dict[str, str]]:
    """Write each task's curves, without their ground truth, and an index of them.

    Returns the number of tasks, and why each data set that could not be had is missing.
    """
    folder = OutputFolder(out, "export", overwrite)
    folder.check([INDEX])
    specs = data_specs(suite, download=True)
    if not (out / INDEX).exists():  # tasks must not be mixed into a folder of the user's tables
        tables = [path for data in specs for path in (out / file_name(data.name)).glob("*.csv")]
        folder.check([path.relative_to(out).as_posix() for path in tables])
    # Earlier tasks stay, since a method may still be at work on them.
    with folder.writing(clear_stale=False) as scratch:
        rows = [row for data in specs if not data.problem for row in _export(suite, data, scratch)]
        with (scratch / INDEX).open("w", encoding="utf-8", newline="") as file:
            header = ["dataset", "label", "mix", "curves", "training", "warps"]
            csv.writer(file, lineterminator="\n").writerows([header, *rows])
    return len(rows), {data.name: data.problem for data in specs if data.problem}


def _export(suite: Suite, data: DataSpec, folder: Path) -> Iterator[list[str]]:
    """Write one data set's tasks, and give each one's row of the index."""
    (folder / file_name(data.name)).mkdir(exist_ok=True)
    for main in tasks(data, suite.protocol, *load_splits(data)):
        for task in (main, *main.besides):
            stem = f"{file_name(data.name)}/{task.name}"
            training = f"{stem}.training.csv" if task.training else ""
            with suppress(Unsuitable):
                write_curves(folder / f"{stem}.csv", task.scored().curves)
                if task.training and len(task.training.labels):
                    write_curves(folder / training, task.training.curves)
                files = [f"{stem}.csv", training, stem + WARPS_SUFFIX]
                yield [inert(data.name), inert(task.label), task.mix, *files]


def read_solution(job: Job, task: Task, scored: Split, beside: bool) -> Solution:
    """The `Solver` of warps that were made elsewhere. Nothing is timed."""
    if task.name not in job.warp_files:
        raise Unsuitable(f"There is no {task.name}{WARPS_SUFFIX} for this data set.")
    curves, path = scored.curves, Path(job.warp_files[task.name])
    grid, units, inverse = curves.grid(), job.method.params["units"], job.method.params["inverse"]
    try:
        given = read_warps(path, pd.RangeIndex(len(curves)), len(grid), Reading())
        warps = as_warps(given, curves, Convention(units, inverse), path.name)
    except InputError as error:
        raise InvalidWarps(str(error)) from None
    note = direction_note(curves, warps, inverse)
    on_grid = warps.timeline.on_grid(warps.timeline.on_nodes(warps.even))
    aligned = warps.timeline.at(curves, on_grid)
    aligned = np.where(warps.timeline.ends.observed(on_grid)[:, None], aligned, np.nan)
    return Solution(
        warps,
        {},
        {"note": note} if note else {},
        lambda: {"test": panels.sketch(grid, curves.at(grid[None]), aligned, on_grid)},
    )
