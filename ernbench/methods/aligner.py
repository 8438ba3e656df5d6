"""The class that every method extends, and that users call."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import OneToOneFeatureMixin, TransformerMixin, clone

from ernbench.curves.alignment import Alignment
from ernbench.curves.preparation import Preparation
from ernbench.curves.registration import Registration
from ernbench.methods import fitting, saving
from ernbench.methods.base import BaseAligner
from ernbench.methods.fitting import Fit
from ernbench.methods.names import phrase


class _FromFit:
    """An attribute that shows a part of the fit. A method may set one of the same name for its
    own use, and nothing in ernbench will read or change that."""

    def __init__(self, read: Callable[[Fit], Any]) -> None:
        self.read = read

    def __get__(self, model: Any, owner: type) -> Any:
        if model is None:
            return self
        value = self.read(fitting.fit_of(model))
        if value is None:
            raise AttributeError("The curves that were fitted did not define this attribute.")
        return value


class Aligner(OneToOneFeatureMixin, TransformerMixin, BaseAligner):
    """A scikit-learn transformer that aligns curves.

    A subclass declares its options as annotated class attributes and implements `find_warps`,
    and `learn` if it has anything to learn. Attributes that end in an underscore are saved.

    Options:
        smoothing: "auto", 0 for none, or a bandwidth as a fraction of the time span. Warps are
            found on smoothed curves and applied to the raw ones.
        derivative: find the warps on this derivative of the curves.
        refine: polish the warps by DPA within this many samples of them; 0 does not.
        trailing_nan: whether NaN at the end of a curve is "padding" or "missing".
        ends: "pinned", or what else `possible_ends` lists: "open" for curves that are cut or
            delayed, "periodic" for ones that wrap round, or "auto".
        n_jobs: threads; by default OMP_NUM_THREADS, or else every CPU.
    """

    preparation_ = _FromFit(lambda fit: fit.preparation)
    template_ = _FromFit(lambda fit: fit.template)
    n_features_in_ = _FromFit(lambda fit: len(fit.preparation.grid))
    feature_names_in_ = _FromFit(lambda fit: fit.columns and np.array(fit.columns, object))

    # What a method may override, beside all that `BaseAligner` has.

    def distance(self, X: Any, t: Any = None) -> np.ndarray:
        """Each curve's distance to the template: Euclidean after warping, unless overridden."""
        result = fitting.align(self, X, t)
        n, length = result.observed.shape
        squares = np.square(result.aligned - result.template).reshape(n, -1, length).sum(axis=1)
        return np.sqrt(squares.mean(axis=1, where=result.observed) * length)

    def details(self) -> dict[str, Any]:
        """Facts about the fitted model for a benchmark's record."""
        return {"smoothing": fitting.fit_of(self).preparation.bandwidth}

    def input_files(self) -> list[Path]:
        """Files that the result depends on: by default, those that an option names."""
        values = self.get_params(deep=False).values()
        return [Path(v) for v in values if isinstance(v, str | Path) and os.path.isfile(v)]

    def expected_timing_error(self, registration: Registration) -> float:
        """What `Alignment.check` gives: in the curves' time units, and with dates in seconds."""
        if registration.warp_sd is not None:
            return registration.typical_sd()
        from ernbench.methods.timing_error import simulated_error  # it loads Numba

        return simulated_error(registration, clone(self))

    def methods_phrase(self) -> str:
        """What follows "the curves were aligned" in `Alignment.methods`."""
        return phrase(self)

    # What users call.

    def fit(self, X: Any, y: Any = None, t: Any = None, *, landmarks: Any = None) -> Self:
        """Fix the grid, the scale and the smoothing, and learn `template_` from X."""
        fitting.fit(self, X, y, t, landmarks=landmarks)
        return self

    def fit_align(
        self,
        X: Any,
        y: Any = None,
        t: Any = None,
        preparation: Preparation | None = None,
        *,
        landmarks: Any = None,
    ) -> Alignment:
        """Fit, and align the training curves. Models that share a `preparation` are comparable."""
        registration = fitting.fit(self, X, y, t, preparation, landmarks)
        return Alignment(registration.with_own_input(), self)

    def fit_transform(
        self, X: Any, y: Any = None, t: Any = None, *, landmarks: Any = None
    ) -> np.ndarray:
        """Fit, and return the aligned training curves."""
        return fitting.fit(self, X, y, t, landmarks=landmarks).aligned

    def align(self, X: Any, t: Any = None, *, landmarks: Any = None) -> Alignment:
        """Align new curves to what was learnt. The model does not change."""
        return Alignment(fitting.align(self, X, t, landmarks).with_own_input(), self)

    def transform(self, X: Any, t: Any = None, *, landmarks: Any = None) -> np.ndarray:
        """New curves, aligned."""
        return fitting.align(self, X, t, landmarks).aligned

    def warps(self, X: Any, t: Any = None, *, landmarks: Any = None) -> np.ndarray:
        """The (n, T) warps of new curves."""
        return fitting.warps_alone(self, X, t, landmarks)

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the elastic variance of X once aligned, which pinching cannot lower."""
        return -fitting.align(self, X).scores()["elastic_variance"]

    def save(self, path: str | Path) -> None:
        """Write the fitted model to one file, which `ernbench.load` reads."""
        saving.save(self, Path(path))

    def __sklearn_is_fitted__(self) -> bool:
        return fitting.is_fitted(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags
