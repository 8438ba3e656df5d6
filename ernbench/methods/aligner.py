"""The base class of every method. A method supplies warps; all the rest is done here, once."""

import os
import warnings
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, dataclass_transform, get_type_hints

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ernbench.curves.alignment import Alignment
from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Preparation
from ernbench.curves.validation import as_curves
from ernbench.geometry import warps as w
from ernbench.geometry.srvf import act, integral, srvf
from ernbench.io import models
from ernbench.support import (
    CHUNK_VALUES,
    DataNote,
    InputError,
    Unsuitable,
    chunks,
    spread,
    thread_count,
    track,
    unknown,
)

NonNegative = Annotated[float, Field(ge=0, le=1e12)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1)]

_options = dataclass(kw_only=True, eq=False, repr=False)


@dataclass_transform(kw_only_default=True, eq_default=False)
class _Estimator(TransformerMixin, BaseEstimator):
    """Makes a subclass's annotated class attributes its options."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        own_init = cls.__dict__.get("__init__")
        _options(cls)
        if own_init:
            cls.__init__ = own_init  # type: ignore[method-assign]

    @classmethod
    @cache
    def _get_param_names(cls) -> list[str]:
        """Inspecting the signature at every call would take longer than a small alignment."""
        return super()._get_param_names()

    @classmethod
    @cache
    def _adapters(cls) -> dict[str, TypeAdapter]:
        """What validates each annotated option."""
        config: Any = {"arbitrary_types_allowed": True, "strict": True}
        hints = get_type_hints(cls, include_extras=True)
        annotated = (name for name in cls._get_param_names() if name in hints)
        return {name: TypeAdapter(hints[name], config=config) for name in annotated}


class Aligner(_Estimator):
    """A scikit-learn transformer that aligns curves.

    A subclass declares its options as annotated class attributes and implements `find_warps`,
    and `learn` if it has anything to learn. Attributes that end in an underscore are saved.

    Options:
        smoothing: "auto", 0 for none, or a bandwidth as a fraction of the time span. Warps are
            found on smoothed curves and applied to the raw ones.
        derivative: find the warps on this derivative of the curves.
        refine: polish the warps by DPA within this many samples of them; 0 does not.
        trailing_nan: whether NaN at the end of a curve is "padding" or "missing".
        n_jobs: threads; by default OMP_NUM_THREADS, or else every CPU.
    """

    smoothing: NonNegative | Literal["auto"] = "auto"
    derivative: Annotated[int, Field(ge=0, le=2)] = 0
    refine: Annotated[int, Field(ge=0, le=1000)] = 0
    trailing_nan: Literal["auto", "padding", "missing"] = "auto"
    n_jobs: int | None = None

    uses_labels: ClassVar[bool] = False  # one model serves all classes
    thread_safe: ClassVar[bool] = False  # `find_warps` may run on several threads at once
    min_curves: ClassVar[int] = 1
    min_length: ClassVar[int] = 2
    max_length: ClassVar[int | None] = None
    multichannel: ClassVar[bool] = True
    chunk_values: ClassVar[int] = CHUNK_VALUES  # values that `find_warps` gets at a time
    relative_cost: ClassVar[float] = 10.0  # against DPA, roughly: a suite runs cheap jobs first
    preload: ClassVar[tuple[str, ...]] = ()  # slow imports that jobs may inherit by forking

    def learn(self, X: np.ndarray, y: np.ndarray | None) -> None:
        """Learn from prepared curves (n, channels, T), and class numbers if there are labels."""

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        """The (n, T) warps of prepared curves (n, channels, T). Each depends on its curve alone."""
        raise NotImplementedError(f"{type(self).__name__} must implement find_warps.")

    def details(self) -> dict[str, Any]:
        """Facts about the fitted model for a benchmark's record."""
        return {"smoothing": self.preparation_.bandwidth}

    def candidates(self) -> dict[str, list[Any]]:
        """Option values among which a classifier chooses by cross-validation."""
        return {}

    def screening(self) -> dict[str, Any]:
        """Cheaper options to use while the candidates are compared."""
        return {}

    def input_files(self) -> list[Path]:
        """Files that the result depends on: by default, those that an option names."""
        values = self.get_params(deep=False).values()
        return [Path(v) for v in values if isinstance(v, str | Path) and os.path.isfile(v)]

    def check_options(self) -> None:
        """Refuse a value that the option's annotation does not allow."""
        for name, adapter in self._adapters().items():
            value = getattr(self, name)
            try:
                adapter.validate_python(value.item() if isinstance(value, np.generic) else value)
            except ValidationError as error:
                wanted = (e["msg"].removeprefix("Input should be ") for e in error.errors())
                raise InputError(f"{name} must be {', or '.join(wanted)}; got {value!r}.") from None
        if self.n_jobs == 0:
            raise InputError("n_jobs must not be 0; -1 uses every CPU.")

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        for name in params:
            if name not in known:
                raise unknown(f"{type(self).__name__} option", name, known)
        return super().set_params(**params)

    def fit(self, X: Any, y: Any = None, t: Any = None) -> Self:
        """Fix the grid, the scale and the smoothing, and learn `template_` from X."""
        self._fit(X, y, t, None)
        return self

    def fit_align(
        self, X: Any, y: Any = None, t: Any = None, preparation: Preparation | None = None
    ) -> Alignment:
        """Fit, and align the training curves. Models that share a `preparation` are comparable."""
        return self._fit(X, y, t, preparation).detached()

    def align(self, X: Any, t: Any = None) -> Alignment:
        """Align new curves to what was learnt. The model does not change."""
        return self._align(self._read(X, t), []).detached()

    def warps(self, X: Any, t: Any = None) -> np.ndarray:
        """The (n, T) warps of new curves."""
        curves = self._read(X, t)
        _warn(curves.notes)
        return self._on_grid(self._even_warps(curves))

    def transform(self, X: Any, t: Any = None) -> np.ndarray:
        """New curves, aligned."""
        return self._align(self._read(X, t), []).aligned

    def fit_transform(self, X: Any, y: Any = None, t: Any = None) -> np.ndarray:
        return self._fit(X, y, t, None).aligned

    def distance(self, X: Any, t: Any = None) -> np.ndarray:
        """Each curve's distance to the template: Euclidean after warping, unless overridden."""
        aligned = self.transform(X, t)
        gaps = aligned.reshape(len(aligned), -1) - self.template_.reshape(-1)
        return np.linalg.norm(gaps, axis=1)

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the centred variance of X once aligned, for a search that needs no labels."""
        return -self.align(X).scores()["centred_variance"]

    def save(self, path: str | Path) -> None:
        """Write the fitted model to one file, which `ernbench.load` reads."""
        check_is_fitted(self, "template_")
        method = f"{type(self).__module__}:{type(self).__qualname__}"
        content = {"method": method, "options": self.get_params(deep=False), "state": self.state()}
        models.write(Path(path), content)

    def state(self) -> dict[str, Any]:
        """The fitted attributes, as arrays and plain values."""
        fitted = {name: value for name, value in vars(self).items() if name.endswith("_")}
        return {**fitted, "preparation_": asdict(self.preparation_)}

    def restore(self, state: dict[str, Any]) -> None:
        """Undo `state`."""
        for name, value in state.items():
            if name.endswith("_") and not name.startswith("_"):
                setattr(self, name, value)
        self.preparation_ = Preparation(**state["preparation_"])

    def over_chunks(self, function: Any, curves: Curves, out: np.ndarray) -> np.ndarray:
        """Fill `out` with `function` of the prepared curves, a few at a time to bound memory."""
        threads = thread_count(self.n_jobs) if self.thread_safe else 1
        width = curves.channels * self.preparation_.length
        parts = chunks(len(curves), width, threads, self.chunk_values)

        def fill(rows: slice) -> None:
            out[rows] = function(self.preparation_(curves[rows]))

        for _ in track(spread(fill, parts, threads), "Aligning", len(parts)):
            pass
        return out

    def _fit(self, X: Any, y: Any, t: Any, preparation: Preparation | None) -> Alignment:
        self.check_options()
        curves = as_curves(X, t, self.trailing_nan)
        if y is not None and np.shape(y)[:1] != (len(curves),):
            raise InputError(f"y has shape {np.shape(y)}, but there are {len(curves)} curves.")
        self.preparation_ = preparation or Preparation.fit(curves, self.smoothing, self.derivative)
        self._check_suits(curves)
        self.history_: list[float] = []
        self.template_: np.ndarray = np.empty(0)
        self._learn(curves, y)
        result = self._align(curves, self._hints(curves))
        given = self._given_template()
        self.template_ = (
            result.aligned.mean(axis=0)
            if given is None
            else curves.shaped(given.at(result.grid[None])[0])
        )
        return replace(result, template=self.template_.copy())

    def _given_template(self) -> Curves | None:
        """The curve to align to, for a method that can be given one."""
        return None

    def _read(self, X: Any, t: Any) -> Curves:
        check_is_fitted(self, "template_")
        return self.preparation_.read(X, t)

    def _check_suits(self, curves: Curves) -> None:
        name, length = type(self).__name__, self.preparation_.length
        if len(curves) < self.min_curves:
            raise Unsuitable(f"{name} needs at least {self.min_curves} curves, not {len(curves)}.")
        if length < self.min_length:
            raise Unsuitable(f"{name} needs at least {self.min_length} samples, not {length}.")
        if self.max_length and length > self.max_length:
            raise Unsuitable(
                f"{name} takes at most {self.max_length:,} samples, not {length:,}. "
                "Downsample, or use dpa."
            )
        if curves.channels > 1 and not self.multichannel:
            raise Unsuitable(f"{name} takes one channel, not {curves.channels}.")

    def _learn(self, curves: Curves, y: Any) -> None:
        X = self.preparation_(curves)
        alike = self._given_template() is None and _same(X[-1:], X[0])[0] and _same(X, X[0]).all()
        self.sole_curve_ = X[0].copy() if alike else None
        labelled = y is not None and self.uses_labels
        self.learn(X, np.unique(y, return_inverse=True)[1] if labelled else None)
        if self.refine:
            self._learn_refinement(X)

    def _learn_refinement(self, X: np.ndarray) -> None:
        """The template of refinement is the Karcher mean among warps near the method's own."""
        from ernbench.geometry.dp.search import Search
        from ernbench.geometry.karcher import karcher_mean

        parts = chunks(len(X), X[0].size, values=self.chunk_values)
        guides = np.concatenate([self._own_warps(X[rows]) for rows in parts])
        q, search = srvf(X), Search()
        self.refine_template_ = karcher_mean(
            q,
            act(integral(q), guides).mean(axis=0),
            lambda template, rows, _: search.polish(template, q[rows], guides[rows], self.refine),
            search,
            threads=thread_count(self.n_jobs),
        ).template

    def _own_warps(self, X: np.ndarray) -> np.ndarray:
        return w.checked(self.find_warps(X), (len(X), X.shape[2]))

    def _final_warps(self, X: np.ndarray) -> np.ndarray:
        warps = self._own_warps(X)
        if self.refine:
            from ernbench.geometry.dp.search import Search

            warps = Search().polish(self.refine_template_, srvf(X), warps, self.refine)
        settled = (X[..., :1] == X).all(axis=(1, 2))  # nothing to align, whatever the method says
        if self.sole_curve_ is not None:
            settled |= _same(X, self.sole_curve_)
        return (
            np.where(settled[:, None], w.identity(1, X.shape[2]), warps) if settled.any() else warps
        )

    def _even_warps(self, curves: Curves) -> np.ndarray:
        out = np.empty((len(curves), self.preparation_.length))
        return self.over_chunks(self._final_warps, curves, out)

    def _on_grid(self, warps: np.ndarray) -> np.ndarray:
        fitted = self.preparation_
        if not fitted.uneven:
            return warps
        return w.checked(w.compose(warps, fitted.grid[None]), (len(warps), len(fitted.grid)))

    def _align(self, curves: Curves, hints: list[str]) -> Alignment:
        notes = curves.notes + hints
        _warn(notes)
        even = self._even_warps(curves)
        warps, fitted = self._on_grid(even), self.preparation_
        aligned = np.empty((len(curves), curves.channels, len(fitted.grid)))
        for rows in chunks(len(curves), aligned[0].size):
            aligned[rows] = curves[rows].at(warps[rows])
        return Alignment(
            curves.shaped(aligned), warps, self.template_.copy(), fitted.grid.copy(),
            fitted.bandwidth, fitted.derivative, list(self.history_), notes, curves, even,
        )  # fmt: skip

    def _hints(self, curves: Curves) -> list[str]:
        if self.derivative or curves.longest < 5:
            return []
        steps = np.diff(curves[:20].even(curves.longest))
        net, total = np.abs(steps.sum(axis=2)), np.abs(steps).sum(axis=2)
        if total.any() and (net >= 0.9 * total).all():
            return ["These curves are monotone. derivative=1 lines up their rates of change."]
        return []


def _same(X: np.ndarray, curve: np.ndarray) -> np.ndarray:
    return np.abs(X - curve).max(axis=(1, 2)) < 1e-9


def _warn(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, DataNote, stacklevel=4)
