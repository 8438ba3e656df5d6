"""The nearest-template classifier, for any method."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ernbench import catalogue
from ernbench.analysis import tuning
from ernbench.curves.curves import Curves
from ernbench.curves.validation import as_curves
from ernbench.methods import fitting
from ernbench.methods.aligner import Aligner
from ernbench.methods.registry import make
from ernbench.support import InputError, InvalidWarps

MOST_FOLDS = 5
_MOST_CURVES = 300  # cross-validation looks at about this many, and at every class


class NearestTemplate(ClassifierMixin, BaseEstimator):
    """Gives a curve the class whose template is nearest.

    A template method learns a template for each class and measures its own distance to it. A
    network is trained once, within classes; curves are aligned without labels and compared with
    the aligned class means.

    Args:
        aligner: a method's name or an unfitted aligner.
        tune: choose the smoothing and the method's `candidates` by cross-validation on the training
            curves. An option that is not at its default stays. With a class of one curve, all stay.
        keep: the names of options that stay even at their defaults.
        budget: how many settings to try. By default that is the method's `usual_budget`.

    Examples:
        >>> import ernbench, numpy as np
        >>> t = np.linspace(0, 1, 50)
        >>> X = np.sin(6 * t ** np.array([[0.8], [1.0], [1.25]]))
        >>> classifier = ernbench.NearestTemplate().fit([X[0], -X[0]], ["up", "down"])
        >>> classifier.predict(X[1:]).tolist()
        ['up', 'up']
    """

    def __init__(
        self,
        aligner: str | Aligner = "dpa",
        tune: bool = True,
        keep: Sequence[str] = (),
        budget: int | None = None,
    ) -> None:
        self.aligner, self.tune, self.keep, self.budget = aligner, tune, keep, budget

    def set_params(self, **params: Any) -> Self:
        """`aligner__penalty` and its like also work where the aligner is given by name."""
        aligner = params.get("aligner", self.aligner)
        if isinstance(aligner, str) and any(name.startswith("aligner__") for name in params):
            params["aligner"] = make(aligner)
        return super().set_params(**params)

    def fit(self, X: Any, y: Any, t: Any = None) -> Self:
        model = make(self.aligner) if isinstance(self.aligner, str) else clone(self.aligner)
        model.check_options()
        curves, labels = as_curves(X, t, model.trailing_nan), column_or_1d(y, warn=True)
        if len(labels) != len(curves):
            raise InputError(f"There are {len(labels)} labels for {len(curves)} curves.")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.best_params_ = self._tuned(model, curves, codes) if self.tune else {}
        model.set_params(**self.best_params_)
        self.preparation_ = model.training_batch(curves).preparation
        self.n_features_in_ = len(self.preparation_.grid)
        members = [codes == k for k in range(len(self.classes_))]
        self.means_: np.ndarray | None = None
        if model.uses_labels and not model.refine:
            if "within_classes" in model.get_params():
                model.set_params(within_classes=True)
            result = fitting.fit(model, curves, codes, preparation=self.preparation_)
            aligned = result.aligned.reshape(len(curves), -1)
            self.models_ = [model] * len(members)
            self.means_ = np.array([aligned[rows].mean(axis=0) for rows in members])
        else:
            self.models_ = [clone(model) for _ in members]
            for of_class, rows in zip(self.models_, members, strict=True):
                fitting.fit(of_class, curves[rows], preparation=self.preparation_)
        return self

    def _tuned(self, model: Aligner, curves: Curves, codes: np.ndarray) -> dict[str, Any]:
        if self.budget is not None and not (isinstance(self.budget, Integral) and self.budget > 0):
            raise InputError(f"budget must be a whole number of tries, not {self.budget!r}.")
        space = tuning.space_of(model, [*self.keep, *_changed(model)])
        budget = self.budget or catalogue.entry(model).usual_budget
        return tuning.best(cross_validated(model, space, budget, curves, codes))

    def distances(self, X: Any, t: Any = None) -> np.ndarray:
        """The (n, classes) distances to the templates."""
        check_is_fitted(self, "models_")
        curves = self.preparation_.read(X, t)
        if self.means_ is None:
            return np.column_stack([model.distance(curves) for model in self.models_])
        aligned = fitting.align(self.models_[0], curves).aligned
        return cdist(aligned.reshape(len(curves), -1), self.means_)

    def decision_function(self, X: Any, t: Any = None) -> np.ndarray:
        """Minus the distances. With two classes, how much nearer each curve is to the second."""
        distances = self.distances(X, t)
        return distances[:, 0] - distances[:, 1] if len(self.classes_) == 2 else -distances

    def predict(self, X: Any, t: Any = None) -> np.ndarray:
        nearest = self.distances(X, t).argmin(axis=1)
        return self.classes_[nearest]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags


def _changed(model: Aligner) -> list[str]:
    options, defaults = model.get_params(), type(model)().get_params()
    # As objects, since NumPy 2.1 cannot compare an array of numbers with one of text.
    return [
        name
        for name, value in options.items()
        if not np.array_equal(value, np.asarray(defaults.get(name), object))
    ]


def cross_validated(
    model: Aligner, space: tuning.Space, budget: int | None, curves: Curves, labels: np.ndarray
) -> list[tuning.Try]:
    """Tries of options, whose loss is minus their accuracy on held-out training curves."""
    codes = np.unique(labels, return_inverse=True)[1]
    smallest = np.bincount(codes).min()
    if smallest < 2 or codes.max() == 0:
        return []
    screening = catalogue.entry(model).screening()
    rng = np.random.default_rng(0)
    share = _MOST_CURVES / len(codes)
    members = (rng.permutation(np.flatnonzero(codes == k)) for k in range(codes.max() + 1))
    kept = np.concatenate([rows[: max(round(share * len(rows)), 5)] for rows in members])
    curves, codes = curves[kept], codes[kept]
    folds = min(MOST_FOLDS if len(codes) <= 60 else 3, smallest)
    splits = list(StratifiedKFold(folds).split(codes, codes))

    def loss(options: dict[str, Any]) -> float:
        candidate = clone(model).set_params(**screening | options)
        classifier = NearestTemplate(candidate, tune=False)
        distances = np.empty((len(codes), codes.max() + 1))
        try:
            for train, held in splits:
                distances[held] = classifier.fit(curves[train], codes[train]).distances(
                    curves[held]
                )
        except (InputError, InvalidWarps):  # such as a network that diverges
            return 1.0
        return -_soft_accuracy(distances, codes)

    return tuning.search(space, budget, loss)


def _soft_accuracy(distances: np.ndarray, codes: np.ndarray) -> float:
    """Accuracy in which a narrow win or loss counts partly, so that small sets do not tie."""
    is_true_class = np.arange(distances.shape[1]) == codes[:, None]
    to_nearest_rival = np.where(is_true_class, np.inf, distances).min(axis=1)
    margin = to_nearest_rival - distances[is_true_class]
    return float(np.tanh(margin / (0.25 * np.abs(margin).mean() + 1e-300)).mean())
