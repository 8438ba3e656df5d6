import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV

import ernbench
from ernbench.datasets.simulation import warped
from tests.families import each_method
from tests.samples import two_classes


@each_method("none", "dpa", "dba", "ern")
def test_the_classifier(method):
    assert ernbench.NearestTemplate(method).fit(*two_classes(0)).score(*two_classes(1)) > 0.9


def test_the_classifier_tunes_what_was_not_set_and_what_it_can():
    X, y = two_classes(0)
    tuned = ernbench.NearestTemplate(ernbench.make("dpa", smoothing=0)).fit(X, y)
    assert set(tuned.best_params_) == {"penalty"}
    assert ernbench.NearestTemplate().fit(X[7:], y[7:]).best_params_ == {}


def test_the_classifier_in_a_search_by_roc_auc():
    X = np.vstack([warped(8, 48, 0, shape)[0] for shape in ("twin", "wave")])
    grid = {"aligner__penalty": [0.5, 2.0]}
    search = GridSearchCV(
        ernbench.NearestTemplate(tune=False), grid, scoring="roc_auc", cv=2, error_score="raise"
    )
    assert search.fit(X, np.repeat(["a", "b"], 8)).best_score_ == 1
    assert search.best_estimator_.models_[0].penalty == 0.5
    with pytest.raises(ValueError, match="continuous"):
        ernbench.NearestTemplate().fit(X, X[:, 20])


def test_the_classifier_keeps_to_its_budget(monkeypatch):
    from ernbench.analysis import classifier

    X = np.vstack([warped(4, 32, 0, shape)[0] for shape in ("twin", "wave")])
    y, calls = np.repeat([0, 1], 4), []
    monkeypatch.setattr(classifier, "_soft_accuracy", lambda *_: calls.append(0) or len(calls))
    fitted = ernbench.NearestTemplate(budget=3).fit(X, y)
    assert len(calls) == 3 and fitted.best_params_ == {"penalty": 4, "smoothing": 0.01}
    with pytest.raises(ValueError, match="budget"):
        ernbench.NearestTemplate(budget=0).fit(X, y)
