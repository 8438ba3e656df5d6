"""Chooses a method's options for aligning, on a ground truth that no reported score uses."""

import warnings
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from ernbench.analysis import tuning
from ernbench.harness.datasets import Split, load_splits
from ernbench.harness.job import DataSpec
from ernbench.harness.solutions import true_error
from ernbench.harness.tasks import tasks
from ernbench.methods.aligner import Aligner
from ernbench.records import plain
from ernbench.support import DataNote, InputError, InvalidWarps, Unsuitable

_MOST_SETS = 6
_USUAL_MIX = "rough-all"
_LEAST_ERROR = 1e-6  # so that one perfect set does not decide a geometric mean
_LARGEST_ERROR = 1e6  # which is what a failure counts as


def validation_sets(data: DataSpec, train: Split) -> list[Split]:
    """The development half of an annotated data set, the training split of a simulation, or else
    warps that are planted on the training split. A user's landmarks are never looked at."""
    data = data.model_copy(update={"part": "development", "also_planted": None})
    if data.annotated:
        train = load_splits(data)[0]
    elif data.files:
        train = replace(train, landmarks=None)
    if not data.planted and train.landmarks is None and train.true_warps is None:
        data = data.model_copy(update={"planted": [_USUAL_MIX]})
    every, sets = list(tasks(data, "joint", train, None)), []
    for k in sorted(np.random.RandomState(0).permutation(len(every))[:_MOST_SETS]):
        with suppress(Unsuitable):
            sets.append(every[k].scored())
    return sets


def validated(
    model: Aligner, space: tuning.Space, budget: int, sets: list[Split], fixed: Collection[str] = ()
) -> list[tuning.Try]:
    """Tries whose loss is the geometric mean of their errors. `fixed` names the options set."""

    def error(options: dict[str, Any], scored: Split) -> float:
        try:
            with warnings.catch_warnings(action="ignore", category=DataNote):
                return true_error(clone(model).set_params(**options), scored, fixed)
        except (InputError, InvalidWarps):
            return np.inf

    def loss(options: dict[str, Any]) -> float:
        errors = np.clip([error(options, scored) for scored in sets], _LEAST_ERROR, _LARGEST_ERROR)
        return float(np.exp(np.log(errors).mean()))

    return tuning.search(space, budget, loss) if sets else []


def as_stored(tries: list[tuning.Try]) -> list[dict[str, Any]]:
    return [{"options": plain(options), "error": round(loss, 6)} for options, loss in tries]
