"""The first part of a job: align each task's curves, and time and score the result."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from ernbench.analysis.scoring import ScoredWarps
from ernbench.curves import figures
from ernbench.curves.registration import Registration
from ernbench.harness.datasets import Split
from ernbench.harness.job import Job
from ernbench.harness.tasks import Task
from ernbench.harness.timing import timed_at_best
from ernbench.methods import fitting
from ernbench.methods.aligner import Aligner
from ernbench.plots import panels
from ernbench.records import Row
from ernbench.scores.truth import annotator_error
from ernbench.support import Unsuitable


class Solution(NamedTuple):
    """A method's answer to a task."""

    warps: ScoredWarps
    seconds: dict[str, float]
    details: dict[str, Any]
    sketches: Callable[[], dict[str, panels.Sketch]]


# From a task, its scored curves, and whether it stands beside another and so is not timed
Solver = Callable[[Task, Split, bool], Solution]


def run_tasks(job: Job, tasks: Iterable[Task], solve: Solver) -> tuple[list[Row], dict[str, Any]]:
    """A row for each task, and the arrays of the figure of the first."""
    rows: list[Row] = []
    drawings: dict[str, np.ndarray] = {}
    for task in tasks:
        try:
            scored = task.scored()
            solution = solve(task, scored, False)
        except Unsuitable as reason:
            rows.append(_row(task, task.real, status="skipped", reason=str(reason)))
            continue
        measures = solution.warps.label_free_scores(scored.curves)
        measures |= _against_truth(scored, solution)
        measures |= _between_annotators(scored)
        for other in task.besides:
            with suppress(Unsuitable):
                measures |= _beside(other, solve)
        if not np.isfinite(list(measures.values())).all():
            raise ValueError("The scores overflow: the values are too large.")
        rows.append(
            _row(task, scored, measures=measures | solution.seconds, details=solution.details)
        )
        if not drawings and job.method.role != "control" and not job.data.resample:
            label = f"{task.label}, {task.mix}" if task.mix else task.label
            drawings = panels.pack(solution.sketches()) | {"label": np.array(label)}
    if all(row.status == "skipped" for row in rows):
        raise Unsuitable(rows[0].reason)
    return rows, drawings


def fit_and_align(job: Job, model: Aligner, task: Task, scored: Split, beside: bool) -> Solution:
    """The `Solver` of a method that runs here. It sees the curves, and nothing of the truth."""
    training = scored if task.training is None else task.training
    if not len(training.labels):
        raise Unsuitable("The training split has no curve of this class.")
    model, method = _told_the_ends(model, scored, job.method.params), job.method
    if beside:
        is_set = "smoothing" in (*method.own_options, *method.space, *method.shipped)
        if task.mix and not is_set and "smoothing" in model.get_params():
            model.set_params(smoothing="auto")
        return _untimed(model, scored)
    (model, of_training), fit = timed_at_best(partial(_fit_afresh, model, training), method.timing)
    result, align = timed_at_best(partial(fitting.align, model, scored.curves), method.timing)
    seconds = {"fit_seconds": fit.wall, "fit_cpu_seconds": fit.cpu}
    seconds |= {"align_seconds": align.wall, "align_cpu_seconds": align.cpu}
    shown = {"test": result}
    if job.show_training and task.training:
        shown["training"] = of_training
    return Solution(
        ScoredWarps(result.even_warps, result.preparation),
        seconds,
        model.details(),
        lambda: {split: figures.sketch(registration) for split, registration in shown.items()},
    )


def true_error(model: Aligner, scored: Split, fixed: Collection[str]) -> float:
    """The error against the truth over the unaligned, of a model that is fitted on these curves."""
    found = _against_truth(scored, _untimed(_told_the_ends(model, scored, fixed), scored))
    if "landmark_error" in found:
        return found["landmark_error"]
    return found["warp_error"] / found["warp_error_before"] if found["warp_error_before"] else 1.0


def _told_the_ends(model: Aligner, scored: Split, fixed: Collection[str]) -> Aligner:
    """A new model that is told of cut or rotated curves, as a user would know of them."""
    can_be_told = scored.ends.name in model.possible_ends and "ends" not in fixed
    if scored.ends.may_move and can_be_told:
        return clone(model).set_params(ends=scored.ends.name)
    return clone(model)


def _untimed(model: Aligner, scored: Split) -> Solution:
    result = fitting.fit(model, scored.curves)
    return Solution(ScoredWarps(result.even_warps, result.preparation), {}, {}, dict)


def _fit_afresh(unfitted: Aligner, split: Split) -> tuple[Aligner, Registration]:
    model = clone(unfitted)
    return model, fitting.fit(model, split.curves)


def _against_truth(scored: Split, solution: Solution) -> dict[str, float]:
    return solution.warps.true_scores(scored.curves, scored.landmarks, scored.truth())


def _beside(task: Task, solve: Solver) -> dict[str, float]:
    scored = task.scored()
    errors = _against_truth(scored, solve(task, scored, True))
    return (
        {f"disguised_{name}": error for name, error in errors.items()}
        if task.is_disguised
        else errors
    )


def _between_annotators(scored: Split) -> dict[str, float]:
    first, second = scored.landmarks, scored.second_landmarks
    if first is None or second is None or np.isnan(first - second).all():
        return {}
    return {"annotator_error": annotator_error(first, second, scored.curves.step)}


def _row(task: Task, scored: Split, **outcome: Any) -> Row:
    return Row(
        label=task.label,
        mix=next((other.mix for other in task.besides if other.mix), task.mix),
        n_train=len((task.training or scored).labels),
        n_test=len(scored.labels),
        length=scored.curves.longest,
        channels=scored.curves.channels,
        **outcome,
    )
