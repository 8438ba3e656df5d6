"""A job's second task: the accuracy of the nearest template. It shares no model with the first."""

from typing import Any

from sklearn.base import clone

from ernbench import catalogue
from ernbench.analysis.classifier import NearestTemplate
from ernbench.harness.datasets import Split
from ernbench.harness.job import MethodSpec
from ernbench.methods.aligner import Aligner


def classify(method: MethodSpec, model: Aligner, train: Split, test: Split) -> dict[str, Any]:
    """The fields that classifying adds to a record."""
    if method.tune_smoothing:
        free = clone(model).set_params(smoothing="auto")
        model = free if "smoothing" in catalogue.entry(free).candidates() else model
    classifier = NearestTemplate(model, tune=method.tune).fit(train.curves, train.labels)
    return {
        "accuracy": float(classifier.score(test.curves, test.labels)),
        "test_curves": len(test.labels),
        "tuned": classifier.best_params_,
    }
