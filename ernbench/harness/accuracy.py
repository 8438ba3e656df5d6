"""The second part of a job: the accuracy of the nearest template, from models of its own."""

from functools import partial
from typing import Any

from sklearn.base import clone

from ernbench.analysis.classifier import NearestTemplate, cross_validated
from ernbench.analysis.tuning import best
from ernbench.harness.datasets import Split
from ernbench.harness.fingerprint import OURS
from ernbench.harness.job import MethodSpec
from ernbench.harness.timing import timed
from ernbench.methods.aligner import Aligner
from ernbench.records import plain


def classify(method: MethodSpec, model: Aligner, train: Split, test: Split) -> dict[str, Any]:
    """The fields that classifying adds to a record."""
    search = partial(cross_validated, model, method.space, method.most_tries)
    tries, seconds = timed(lambda: search(train.curves, train.labels) if method.space else [])
    model = clone(model).set_params(**best(tries))
    classifier = NearestTemplate(model, tune=False).fit(train.curves, train.labels)
    return {
        "accuracy": float(classifier.score(test.curves, test.labels)),
        "test_curves": len(test.labels),
        "classifier": "nearest template" if _measures_to_a_template(model) else "own distance",
        "tuned": plain(best(tries)),
        "tuning_seconds": seconds.wall if tries else None,
    }


def _measures_to_a_template(model: Aligner) -> bool:
    """A plug-in's own `distance` could be anything, such as that to the nearest training curve."""
    package = type(model).distance.__module__.partition(".")[0]
    return package in OURS or (model.uses_labels and not model.refine)
