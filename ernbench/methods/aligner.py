"""The base class of every method: what a method writes, and what its users call."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from ernbench.curves.alignment import Alignment
from ernbench.curves.preparation import Batch, Preparation
from ernbench.geometry.ends import ENDS
from ernbench.methods import fitting, saving
from ernbench.methods.fitting import Fit, Flagged, Target
from ernbench.methods.options import NonNegative, WithOptions
from ernbench.support import CHUNK_VALUES, InputError, Unsuitable


class _FromFit:
    """An attribute that shows a part of the fit. A method may set one of the same name for its
    own use, and nothing in ernbench will read or change that."""

    def __init__(self, read: Callable[[Fit], Any]) -> None:
        self.read = read

    def __get__(self, model: Any, owner: type) -> Any:
        if model is None:
            return self
        if (value := self.read(fitting.fit_of(model))) is None:
            raise AttributeError("The curves that were fitted did not define this attribute.")
        return value


class Aligner(OneToOneFeatureMixin, TransformerMixin, WithOptions):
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

    smoothing: NonNegative | Literal["auto"] = "auto"
    derivative: Annotated[int, Field(ge=0, le=2)] = 0
    refine: Annotated[int, Field(ge=0, le=1000)] = 0
    trailing_nan: Literal["auto", "padding", "missing"] = "auto"
    ends: Literal["auto", "pinned", "open", "periodic"] = "pinned"
    n_jobs: int | None = None

    uses_labels: ClassVar[bool] = False  # one model serves all classes
    thread_safe: ClassVar[bool] = False  # `find_warps` may run on several threads at once
    robust: ClassVar[bool] = False  # wild samples are removed before the method sees the curves
    possible_ends: ClassVar[tuple[str, ...]] = ("pinned",)  # see `WithEnds` for the others
    takes_landmarks: ClassVar[bool] = False  # it keeps to `Batch.marks`
    min_curves: ClassVar[int] = 1
    min_length: ClassVar[int] = 2
    max_length: ClassVar[int | None] = None
    multichannel: ClassVar[bool] = True
    chunk_values: ClassVar[int] = CHUNK_VALUES  # values that `find_warps` gets at a time

    if TYPE_CHECKING:  # and so not an option
        history_: list[float] = []  # a method appends its objective after each round of learning
    preparation_ = _FromFit(lambda fit: fit.preparation)
    template_ = _FromFit(lambda fit: fit.template)
    n_features_in_ = _FromFit(lambda fit: len(fit.preparation.grid))
    feature_names_in_ = _FromFit(lambda fit: fit.columns and np.array(fit.columns, object))

    # What a method writes. The rest of ernbench calls only these, so a method's own helpers and
    # attributes may have any other names.

    def learn(self, X: np.ndarray, y: np.ndarray | None) -> None:
        """Learn from prepared curves (n, channels, T), and class numbers if there are labels."""

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        """The (n, T) warps of prepared curves (n, channels, T). Each depends on its curve alone."""
        raise NotImplementedError(f"{type(self).__name__} must implement find_warps.")

    def learn_batch(self, batch: Batch, y: np.ndarray | None) -> Target | None:
        """`learn`, for a method that needs to know more about the curves than their values.

        It may return what the curves will be aligned to. Otherwise that is taken to be their mean.
        """
        self.learn(batch.values, y)
        return None

    def find_batch_warps(self, batch: Batch) -> np.ndarray | Flagged:
        """`find_warps`, for a method that needs to know more about the curves than their values."""
        return self.find_warps(batch.values)

    def distance(self, X: Any, t: Any = None) -> np.ndarray:
        """Each curve's distance to the template: Euclidean after warping, unless overridden."""
        result = fitting.align(self, X, t)
        seen = result.observed
        squares = np.square(result.aligned - result.template).reshape(len(seen), -1, seen.shape[1])
        return np.sqrt(squares.sum(axis=1).mean(axis=1, where=seen) * seen.shape[1])

    def details(self) -> dict[str, Any]:
        """Facts about the fitted model for a benchmark's record."""
        return {"smoothing": fitting.fit_of(self).preparation.bandwidth}

    def input_files(self) -> list[Path]:
        """Files that the result depends on: by default, those that an option names."""
        values = self.get_params(deep=False).values()
        return [Path(v) for v in values if isinstance(v, str | Path) and os.path.isfile(v)]

    def state(self) -> dict[str, Any]:
        """What the method has learnt, as arrays and plain values."""
        return {name: value for name, value in vars(self).items() if name.endswith("_")}

    def restore(self, state: dict[str, Any]) -> None:
        """Undo `state`."""
        for name, value in state.items():
            if name.endswith("_") and not name.startswith("__"):
                setattr(self, name, value)

    def check_options(self) -> None:
        super().check_options()
        if self.n_jobs == 0:
            raise InputError("n_jobs must not be 0; -1 uses every CPU.")
        if self.ends in ("auto", *ENDS) and self.ends not in self.possible_ends:
            raise Unsuitable(
                f"{type(self).__name__} cannot do ends={self.ends!r}, only "
                f"{' or '.join(map(repr, self.possible_ends))}. elastic can do every kind."
            )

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
        return fitting.fit(self, X, y, t, preparation, landmarks).detached()

    def fit_transform(
        self, X: Any, y: Any = None, t: Any = None, *, landmarks: Any = None
    ) -> np.ndarray:
        """Fit, and return the aligned training curves."""
        return fitting.fit(self, X, y, t, landmarks=landmarks).aligned

    def align(self, X: Any, t: Any = None, *, landmarks: Any = None) -> Alignment:
        """Align new curves to what was learnt. The model does not change."""
        return fitting.align(self, X, t, landmarks).detached()

    def transform(self, X: Any, t: Any = None, *, landmarks: Any = None) -> np.ndarray:
        """New curves, aligned."""
        return fitting.align(self, X, t, landmarks).aligned

    def warps(self, X: Any, t: Any = None, *, landmarks: Any = None) -> np.ndarray:
        """The (n, T) warps of new curves."""
        return fitting.warps(self, X, t, landmarks)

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
