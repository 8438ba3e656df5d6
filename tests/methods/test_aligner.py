"""scikit-learn's conventions, and plug-ins whose names happen to meet ernbench's."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import ernbench
from ernbench.contract import check_method
from ernbench.datasets import annotated
from ernbench.geometry.warps import identity
from ernbench.methods import fitting
from tests.samples import two_classes

OTHER_LENGTHS = "new curves may have another number of samples than the fitted ones"
OWN_WORDS = "it is refused, in words about curves and not about features"
EXCEPTIONS = {
    "check_n_features_in_after_fitting": OTHER_LENGTHS,
    "check_transformer_general": OTHER_LENGTHS,
    "check_classifiers_train": OTHER_LENGTHS,
    "check_fit2d_predict1d": "a one-dimensional array is one curve",
    "check_complex_data": OWN_WORDS,
    "check_dtype_object": OWN_WORDS,
    "check_estimators_empty_data_messages": OWN_WORDS,
    "check_fit2d_1feature": OWN_WORDS,
}


def test_scikit_learn_takes_the_estimators_and_the_distances():
    (X, y), (new, truth) = two_classes(0), two_classes(1)
    neighbours = KNeighborsClassifier(1, metric="precomputed").fit(ernbench.distances(X), y)
    assert neighbours.score(ernbench.distances(new, X), truth) == 1
    pipeline = make_pipeline(ernbench.make("dpa"), KNeighborsClassifier(1))
    search = GridSearchCV(pipeline, {"dpa__penalty": np.array([0, 1.0])}, cv=2, error_score="raise")
    assert search.fit(X, y).score(new, truth) == 1


@parametrize_with_checks(
    [ernbench.make(), ernbench.make("dpa"), ernbench.NearestTemplate(tune=False)],
    expected_failed_checks=lambda _: EXCEPTIONS,
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_output_as_a_frame(X, tmp_path):
    frame = pd.DataFrame(X, [f"c{k}" for k in range(12)], [f"t{k}" for k in range(64)])
    model = ernbench.make().set_output(transform="pandas")
    out = model.fit_transform(frame)
    assert out.index.equals(frame.index) and out.columns.equals(frame.columns)
    model.save(tmp_path / "model")
    assert ernbench.load(tmp_path / "model").get_feature_names_out().tolist() == list(frame)
    assert model.fit(X).get_feature_names_out()[-1] == "x63"
    with config_context(transform_output="pandas"):
        assert ernbench.make("none").fit(X).distance(X).shape == (12,)


def clash(self, *_):
    raise AssertionError("ernbench called a plug-in's own helper")


class Unlucky(ernbench.Aligner):
    """Every name in it is one that a base class might well use."""

    _fit = _align = _read = _learn = _hints = _threads = _adapters = over_chunks = clash

    def learn(self, X, y):
        self.template_, self.preparation_, self._power_ = "mine", "mine too", 1.3

    def find_warps(self, X):
        assert (self.template_, self.preparation_) == ("mine", "mine too")
        return identity(len(X), X.shape[2]) ** self._power_


class Unluckier(Unlucky):
    align = transform = warps = score = clash


def test_no_accident_of_naming_breaks_a_plug_in(X):
    check_method(f"{__name__}:Unlucky")
    classifier = ernbench.NearestTemplate(Unluckier()).fit(X, np.arange(12) % 2)
    assert np.isfinite(classifier.distances(X)).all()
    assert fitting.fit(Unluckier(), X).template.shape == (64,)


def test_the_base_classes_have_no_helper_to_override():
    from ernbench.nn.network import Network

    for base in (ernbench.Aligner, Network):
        private = [n for n in vars(base) if n.startswith("_") and not n.startswith("__")]
        assert [name for name in private if "sklearn" not in name] == []


def test_a_method_can_ask_about_its_curves():
    class ByLength(ernbench.Aligner):
        def find_batch_warps(self, batch):
            return identity(1, batch.preparation.length) ** (batch.curves.lengths[:, None] / 10)

    result = ByLength().fit_align([np.sin(np.arange(10.0)), np.cos(np.arange(20.0))])
    assert result.warps == pytest.approx(identity(1, 20) ** np.array([[1], [2]]))


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_score_of_a_search_does_not_reward_pinching(recordings):
    X = annotated.load("ecg-ii-cycle", "development")[0]
    scores = {m: ernbench.make(m).fit(X).score(X) for m in ("elastic", "none", "control-pinch")}
    assert scores["control-pinch"] < scores["none"] < scores["elastic"]
