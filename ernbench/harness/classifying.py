"""The second part of a job: the accuracy of the nearest template, from models of its own."""

from typing import Any

from sklearn.base import clone

from ernbench import catalogue
from ernbench.analysis.classifier import NearestTemplate
from ernbench.harness.datasets import Split
from ernbench.harness.fingerprint import OURS
from ernbench.harness.job import MethodSpec
from ernbench.methods.aligner import Aligner


def classify(method: MethodSpec, model: Aligner, train: Split, test: Split) -> dict[str, Any]:
    """The fields that classifying adds to a record."""
    if method.tune and "smoothing" not in method.own_options:  # the suite's is for scoring alone
        free = clone(model).set_params(smoothing=type(model)().smoothing)
        model = free if "smoothing" in catalogue.entry(free).candidates() else model
    classifier = NearestTemplate(model, method.tune, method.own_options).fit(
        train.curves, train.labels
    )
    return {
        "accuracy": float(classifier.score(test.curves, test.labels)),
        "test_curves": len(test.labels),
        "classifier": "nearest template" if _measures_to_a_template(model) else "own distance",
        "tuned": classifier.best_params_,
    }


def _measures_to_a_template(model: Aligner) -> bool:
    """A plug-in's own `distance` could be anything, such as that to the nearest training curve."""
    package = type(model).distance.__module__.partition(".")[0]
    return package in OURS or (model.uses_labels and not model.refine)
