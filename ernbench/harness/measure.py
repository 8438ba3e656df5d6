"""Fits, times and scores one method on one data set. Runs in a job's child process."""

import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from ernbench import catalogue
from ernbench.analysis.classifier import NearestTemplate
from ernbench.datasets import simulation
from ernbench.geometry.warps import resample
from ernbench.harness.datasets import Split
from ernbench.harness.job import Job
from ernbench.io.spelling import class_order
from ernbench.methods.aligner import Aligner
from ernbench.plots import panels
from ernbench.records import Record, Row
from ernbench.scores.truth import warp_error
from ernbench.support import Unsuitable, unknown

_REPEATS, _REPEAT_BELOW = 5, 0.1  # a short alignment is timed as the best of a few


def timed(work: Callable[[], Any]) -> tuple[Any, np.ndarray]:
    """The result, and the wall and CPU seconds that it took."""

    def clocks() -> np.ndarray:
        torch = sys.modules.get("torch")
        if torch and torch.cuda.is_initialized():
            torch.cuda.synchronize()
        return np.array([time.perf_counter(), time.process_time()])

    start = clocks()
    result = work()
    return result, clocks() - start


def warm_up(model: Aligner, channels: int) -> None:
    """Compile and load on a toy problem. Any real fault will show again on the real one."""
    brief = {key: 1 for key in ("epochs", "max_iter") if key in model.get_params()}
    toy = simulation.warped(max(model.min_curves, 4), max(model.min_length, 48), seed=0)[0]
    toy = np.repeat(toy[:, None], channels, axis=1)
    with warnings.catch_warnings(), suppress(Exception):
        warnings.simplefilter("ignore")
        clone(model).set_params(**brief).fit(toy).distance(toy)


def measure(
    job: Job, model: Aligner, train: Split, test: Split | None, record: Record
) -> dict[str, np.ndarray]:
    """Fill in the record. Returns the arrays of the figure of the first class."""
    joint = test is None or record.protocol == "joint"
    record.scored_on = "joint" if joint else "inductive"
    scored = train if test is None else test
    fitted = scored if joint else train
    shared: dict[str, tuple[Aligner, np.ndarray]] = {}
    if job.classify and test is not None:
        shared = _classify(job, model, train, test, record, reuse=not joint)
    drawings: dict[str, np.ndarray] = {}
    for label in _labels(record.classes, fitted, scored):
        own, new = fitted.where(fitted.labels == label), scored.where(scored.labels == label)
        row = Row(
            label=label, n_train=len(own.labels), n_test=len(new.labels),
            length=scored.curves.longest, channels=scored.curves.channels,
        )  # fmt: skip
        record.rows.append(row)
        try:
            if not len(own.labels):
                raise Unsuitable("The training split has no curve of this class.")
            aligner, seconds = shared.get(label) or timed(partial(clone(model).fit, own.curves))
        except Unsuitable as reason:
            row.status, row.reason = "skipped", str(reason)
            continue
        result = _score(aligner, new, seconds, row)
        if not drawings and record.implementation != "Identity":
            sketches = {"test": result.sketch()}
            if job.show_training and not joint:
                sketches["training"] = aligner.align(own.curves).sketch()
            drawings = panels.pack(sketches) | {"label": np.array(label)}
    if all(row.status == "skipped" for row in record.rows):
        raise Unsuitable(record.rows[0].reason)
    return drawings


def _labels(classes: str, fitted: Split, scored: Split) -> list[str]:
    present = sorted(set(scored.labels.tolist()), key=class_order)
    if classes == "all":
        return present
    if classes == "one":
        return [next((label for label in present if label in fitted.labels), present[0])]
    if classes not in present:
        raise unknown("class", classes, present)
    return [classes]


def _score(aligner: Aligner, new: Split, fit_seconds: np.ndarray, row: Row) -> Any:
    result, seconds = timed(lambda: aligner.align(new.curves))
    for _ in range(_REPEATS - 1):
        if seconds[0] < _REPEAT_BELOW:
            seconds = min(seconds, timed(lambda: aligner.align(new.curves))[1], key=lambda s: s[0])
    row.measures = result.scores()
    if new.true_warps is not None:
        truth = resample(new.true_warps[:, None], len(result.grid))[:, 0]
        row.measures["warp_error"] = warp_error(truth, result.warps)
    for stage, (wall, cpu) in (("fit", fit_seconds.tolist()), ("align", seconds.tolist())):
        row.measures |= {f"{stage}_seconds": wall, f"{stage}_cpu_seconds": cpu}
    if not np.isfinite(list(row.measures.values())).all():
        raise ValueError("The scores overflow: the values are too large.")
    row.length, row.details = len(result.grid), aligner.details()
    return result


def _classify(
    job: Job, model: Aligner, train: Split, test: Split, record: Record, reuse: bool
) -> dict[str, tuple[Aligner, np.ndarray]]:
    """Record the accuracy. Returns each class's model as set, with its share of the time."""
    tunable = clone(model).set_params(smoothing="auto") if job.tune_smoothing else model
    if "smoothing" not in catalogue.entry(tunable).candidates():
        tunable = model
    tuning = job.tune and bool(catalogue.entry(tunable).candidates())
    models = {}
    if reuse or not tuning:
        untuned = NearestTemplate(model, tune=False)
        classifier, seconds = timed(lambda: untuned.fit(train.curves, train.labels))
        for label, own in zip(classifier.classes_, classifier.models_, strict=True):
            models[str(label)] = own, seconds * np.mean(train.labels == label)
    if tuning:
        classifier = NearestTemplate(tunable).fit(train.curves, train.labels)
    record.accuracy = float(classifier.score(test.curves, test.labels))
    record.test_curves, record.tuned = len(test.labels), classifier.best_params_
    return models if reuse else {}
