"""A job's first task: fit, time and score one method on the classes of one data set."""

from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from ernbench.curves.alignment import Alignment
from ernbench.geometry.warps import resample
from ernbench.harness.datasets import Split
from ernbench.harness.job import Job
from ernbench.harness.timing import timed, timed_at_best
from ernbench.io.spelling import class_order
from ernbench.methods import fitting
from ernbench.methods.aligner import Aligner
from ernbench.plots import panels
from ernbench.records import Row
from ernbench.scores.truth import warp_error
from ernbench.support import Unsuitable, unknown


class Aligned(NamedTuple):
    rows: list[Row]
    protocol: str  # joint where there is no test split, whatever was asked
    drawings: dict[str, np.ndarray]  # the arrays of the figure of the first class


def align_classes(job: Job, model: Aligner, train: Split, test: Split | None) -> Aligned:
    joint = test is None or job.method.protocol == "joint"
    scored = train if test is None else test
    fitted = scored if joint else train
    rows: list[Row] = []
    drawings: dict[str, np.ndarray] = {}
    for label in _labels(job.data.classes, fitted, scored):
        own, new = fitted.where(fitted.labels == label), scored.where(scored.labels == label)
        row = Row(
            label=label,
            n_train=len(own.labels),
            n_test=len(new.labels),
            length=scored.curves.longest,
            channels=scored.curves.channels,
        )
        rows.append(row)
        try:
            on_own, on_new = _measure(clone(model), own, new, row)
        except Unsuitable as reason:
            row.status, row.reason = "skipped", str(reason)
            continue
        if not drawings and job.method.role != "control":
            sketches = {"test": on_new.sketch()}
            if job.show_training and not joint:
                sketches["training"] = on_own.sketch()
            drawings = panels.pack(sketches) | {"label": np.array(label)}
    if all(row.status == "skipped" for row in rows):
        raise Unsuitable(rows[0].reason)
    return Aligned(rows, "joint" if joint else "inductive", drawings)


def _labels(classes: str, fitted: Split, scored: Split) -> list[str]:
    present = sorted(set(scored.labels.tolist()), key=class_order)
    if classes == "all":
        return present
    if classes == "one":
        return [next((label for label in present if label in fitted.labels), present[0])]
    if classes not in present:
        raise unknown("class", classes, present)
    return [classes]


def _measure(model: Aligner, own: Split, new: Split, row: Row) -> tuple[Alignment, Alignment]:
    """Fit on `own`, score on `new`, and fill in the row. Returns both alignments."""
    if not len(own.labels):
        raise Unsuitable("The training split has no curve of this class.")
    on_own, fit_seconds = timed(partial(fitting.fit, model, own.curves))
    result, align_seconds = timed_at_best(partial(fitting.align, model, new.curves))
    row.measures = result.scores()
    if new.true_warps is not None:
        truth = resample(new.true_warps, len(result.grid))
        row.measures["warp_error"] = warp_error(truth, result.warps)
    for stage, seconds in (("fit", fit_seconds), ("align", align_seconds)):
        row.measures |= {f"{stage}_seconds": seconds.wall, f"{stage}_cpu_seconds": seconds.cpu}
    if not np.isfinite(list(row.measures.values())).all():
        raise ValueError("The scores overflow: the values are too large.")
    row.length, row.details = len(result.grid), model.details()
    return on_own, result
