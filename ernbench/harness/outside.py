"""Methods that run elsewhere: a suite's tasks go out as files, and their warps come back."""

import csv
from contextlib import suppress
from pathlib import Path

import numpy as np

from ernbench.analysis.scoring import Convention, as_warps, direction_note
from ernbench.harness.aligning import Solution
from ernbench.harness.datasets import Split, load_splits
from ernbench.harness.job import WARPS_SUFFIX, Job
from ernbench.harness.locating import data_specs
from ernbench.harness.suite import Suite
from ernbench.harness.tasks import Task, tasks
from ernbench.io.companions import read_warps
from ernbench.io.export import write_curves
from ernbench.plots import panels
from ernbench.records import file_name
from ernbench.support import InputError, InvalidWarps, Unsuitable, inert, replacing
from ernbench.tables.table import Reading, numbered

INDEX = "ernbench-tasks.csv"


def export_tasks(suite: Suite, folder: Path) -> tuple[int, dict[str, str]]:
    """Write each task's curves, without their ground truth, and an index of them.

    Returns the number of tasks, and why each data set that could not be had is missing.
    """
    index, problems, specs = [], {}, data_specs(suite, download=True)
    if not (folder / INDEX).exists():  # the index marks a folder of tasks, even unfinished ones
        if theirs := [x for own in specs for x in (folder / file_name(own.name)).glob("*.csv")]:
            raise InputError(f"{theirs[0]} is no exported task. Choose another folder for those.")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / INDEX).touch()
    for data in specs:
        if data.problem:
            problems[data.name] = data.problem
            continue
        (folder / file_name(data.name)).mkdir(parents=True, exist_ok=True)
        for main in tasks(data, suite.protocol, *load_splits(data)):
            for task in filter(None, (main, main.beside)):
                stem = f"{file_name(data.name)}/{task.name}"
                training = f"{stem}.training.csv" if task.training else ""
                with suppress(Unsuitable):
                    write_curves(folder / f"{stem}.csv", task.scored().curves)
                    if task.training and len(task.training.labels):
                        write_curves(folder / training, task.training.curves)
                    files = [f"{stem}.csv", training, stem + WARPS_SUFFIX]
                    index.append([*map(inert, (data.name, task.label)), task.mix, *files])
    with replacing(folder / INDEX) as path, path.open("w", encoding="utf-8", newline="") as file:
        header = ["dataset", "label", "mix", "curves", "training", "warps"]
        csv.writer(file, lineterminator="\n").writerows([header, *index])
    return len(index), problems


def read_solution(job: Job, task: Task, scored: Split, beside: bool) -> Solution:
    """The `Solver` of warps that were made elsewhere. Nothing is timed."""
    if task.name not in job.warp_files:
        raise Unsuitable(f"There is no {task.name}{WARPS_SUFFIX} for this data set.")
    curves, path = scored.curves, Path(job.warp_files[task.name])
    grid, units, inverse = curves.grid(), job.method.params["units"], job.method.params["inverse"]
    try:
        given = read_warps(path, numbered(len(curves)), len(grid), Reading())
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
