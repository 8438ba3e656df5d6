"""All that happens round a method: curves are validated and prepared, the method is asked for
warps a chunk at a time, and those are checked, refined and applied to the user's own samples.

These are functions, and not methods of `Aligner`, so that no name in a subclass can replace one.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.multiclass import type_of_target

from ernbench.curves.alignment import Alignment
from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Batch, Preparation
from ernbench.curves.validation import as_curves
from ernbench.geometry import warps as w
from ernbench.geometry.srvf import act, integral, srvf
from ernbench.methods.refinement import Refinement
from ernbench.support import (
    DataNote,
    InputError,
    Unsuitable,
    chunks,
    counted,
    listing,
    spread,
    thread_count,
    track,
)

if TYPE_CHECKING:
    from ernbench.methods.aligner import Aligner

_ATTRIBUTE = "_ernbench_fit"


class Target(NamedTuple):
    """What a method aligns curves to."""

    srvf: np.ndarray | None  # (channels, N), on the scale of the prepared curves; None for the mean
    curve: Curves | None = None  # the template, where the user gave one
    choices: str = ""  # what the method decided, in plain sentences


class Flagged(NamedTuple):
    """Warps, and which of their curves are too odd to count toward a template."""

    warps: np.ndarray
    odd: np.ndarray


@dataclass(frozen=True)
class Fit:
    """What fitting fixes, apart from what the method itself learns. It is filled in as it goes."""

    preparation: Preparation
    columns: list[str] | None = None  # the names of the samples, where a DataFrame had any
    sole_curve: np.ndarray | None = None  # the prepared training curve, where all were the same
    refinement: Refinement | None = None
    template: np.ndarray | None = None
    mean_srvf: np.ndarray | None = None
    choices: str = ""


def fit_of(model: "Aligner") -> Fit:
    if _ATTRIBUTE not in vars(model):
        raise NotFittedError(f"This {type(model).__name__} is not fitted yet. Call fit first.")
    return vars(model)[_ATTRIBUTE]


def set_fit(model: "Aligner", fitted: Fit) -> None:
    setattr(model, _ATTRIBUTE, fitted)


def is_fitted(model: "Aligner") -> bool:
    return _ATTRIBUTE in vars(model) and fit_of(model).template is not None


def prepare(model: "Aligner", curves: Curves) -> Preparation:
    return Preparation.fit(curves, model.smoothing, model.derivative, model.robust)


def fit(
    model: "Aligner", X: Any, y: Any = None, t: Any = None, preparation: Preparation | None = None
) -> Alignment:
    """Fit the model, and return the alignment of its training curves."""
    model.check_options()
    curves = as_curves(X, t, model.trailing_nan)
    labels = _class_numbers(model, y, len(curves))
    preparation = preparation or prepare(model, curves)
    _check_suits(model, curves, preparation.length)
    set_fit(model, Fit(preparation, _column_names(curves, preparation)))
    model.history_ = []
    target = _learn(model, preparation.batch(curves), labels)
    found = _even_warps(model, curves)
    aligned = _applied(curves, preparation.on_grid(found.warps))
    usual = ~found.odd if found.odd.any() and not found.odd.all() else slice(None)
    template, mean = aligned[usual].mean(axis=0), target.srvf
    if target.curve is not None:
        template = curves.shaped(target.curve.at(preparation.grid[None])[0])
    if mean is None:
        mean = _mean_srvf(preparation, curves[usual], found.warps[usual])
    set_fit(
        model, replace(fit_of(model), template=template, mean_srvf=mean, choices=target.choices)
    )
    return _result(model, curves, found, aligned, _hints(curves, model.derivative))


def align(model: "Aligner", X: Any, t: Any = None) -> Alignment:
    curves = read(model, X, t)
    found = _even_warps(model, curves)
    aligned = _applied(curves, fit_of(model).preparation.on_grid(found.warps))
    return _result(model, curves, found, aligned, [])


def warps(model: "Aligner", X: Any, t: Any = None) -> np.ndarray:
    curves = read(model, X, t)
    found = _even_warps(model, curves)
    _warn(curves.notes + _about_odd(curves, found.odd))
    return fit_of(model).preparation.on_grid(found.warps)


def read(model: "Aligner", X: Any, t: Any = None) -> Curves:
    """New curves for a fitted model."""
    if fit_of(model).template is None:
        raise NotFittedError(f"This {type(model).__name__} did not finish fitting. Call fit again.")
    return fit_of(model).preparation.read(X, t)


def over_chunks(
    model: "Aligner", function: Callable[[Batch], Any], curves: Curves, shape: tuple[int, ...] = ()
) -> np.ndarray:
    """A result of this shape for each curve, computed a few curves at a time to bound memory."""
    out = np.empty((len(curves), *shape))
    _for_chunks(model, curves, lambda rows, batch: out.__setitem__(rows, function(batch)))
    return out


def _for_chunks(model: "Aligner", curves: Curves, work: Callable[[slice, Batch], None]) -> None:
    preparation = fit_of(model).preparation
    threads = thread_count(model.n_jobs) if model.thread_safe else 1
    parts = chunks(len(curves), curves.channels * preparation.length, threads, model.chunk_values)
    done = spread(lambda rows: work(rows, preparation.batch(curves[rows])), parts, threads)
    for _ in track(done, "Aligning", len(parts)):
        pass


def _class_numbers(model: "Aligner", y: Any, n: int) -> np.ndarray | None:
    """y counts only for a method that uses labels. A network also needs `within_classes=True`."""
    if y is None:
        return None
    if (y := np.asarray(y)).shape[:1] != (n,):
        raise InputError(f"y has shape {y.shape}, but there are {n} curves.")
    if not (model.uses_labels and getattr(model, "within_classes", True)):
        return None
    if (kind := type_of_target(y)) not in ("binary", "multiclass"):
        raise InputError(f"Training within classes needs one class label a curve, but y is {kind}.")
    return np.unique(np.ravel(y), return_inverse=True)[1]


def _check_suits(model: "Aligner", curves: Curves, length: int) -> None:
    name = type(model).__name__
    if len(curves) < model.min_curves:
        raise Unsuitable(f"{name} needs at least {model.min_curves} curves, not {len(curves)}.")
    if length < model.min_length:
        raise Unsuitable(f"{name} needs at least {model.min_length} samples, not {length}.")
    if model.max_length and length > model.max_length:
        raise Unsuitable(
            f"{name} takes at most {model.max_length:,} samples, not {length:,}. "
            "Downsample, or use dpa."
        )
    if curves.channels > 1 and not model.multichannel:
        raise Unsuitable(f"{name} takes one channel, not {curves.channels}.")


def _column_names(curves: Curves, preparation: Preparation) -> list[str] | None:
    if curves.columns is None or len(curves.columns) != len(preparation.grid):
        return None
    return list(curves.columns) if all(isinstance(c, str) for c in curves.columns) else None


def _learn(model: "Aligner", batch: Batch, labels: np.ndarray | None) -> Target:
    X, refinement = batch.values, None
    alike = _same(X[-1:], X[0])[0] and _same(X, X[0]).all()
    sole_curve = X[0].copy() if alike else None
    target = model.learn_batch(batch, labels) or Target(None)
    if target.curve is not None:
        sole_curve = None
    if model.refine:
        shape = (batch.preparation.length,)
        guides = over_chunks(model, lambda part: _own_warps(model, part).warps, batch.curves, shape)
        refinement = Refinement.fit(X, guides, model.refine, thread_count(model.n_jobs))
        target = target._replace(srvf=refinement.template)
    set_fit(model, replace(fit_of(model), sole_curve=sole_curve, refinement=refinement))
    return target


def _own_warps(model: "Aligner", batch: Batch) -> Flagged:
    found, n = model.find_batch_warps(batch), len(batch.values)
    own, odd = found if isinstance(found, Flagged) else (found, np.zeros(n, bool))
    return Flagged(w.checked(own, (n, batch.preparation.length)), odd)


def _even_warps(model: "Aligner", curves: Curves) -> Flagged:
    fitted = fit_of(model)
    out = Flagged(np.empty((len(curves), fitted.preparation.length)), np.empty(len(curves), bool))

    def fill(rows: slice, batch: Batch) -> None:
        X, (found, odd) = batch.values, _own_warps(model, batch)
        if model.refine and fitted.refinement:
            found = fitted.refinement.polish(X, found, model.refine)
        settled = (X[..., :1] == X).all(axis=(1, 2))  # nothing to align, whatever the method says
        if fitted.sole_curve is not None:
            settled |= _same(X, fitted.sole_curve)
        if settled.any():
            found = np.where(settled[:, None], w.identity(1, X.shape[2]), found)
        out.warps[rows], out.odd[rows] = found, odd | fitted.preparation.has_spikes(batch.curves)

    _for_chunks(model, curves, fill)
    return out


def _applied(curves: Curves, on_grid: np.ndarray) -> np.ndarray:
    aligned = np.empty((len(curves), curves.channels, on_grid.shape[1]))
    for rows in chunks(len(curves), aligned[0].size):
        aligned[rows] = curves[rows].at(on_grid[rows])
    return curves.shaped(aligned)


def _mean_srvf(preparation: Preparation, curves: Curves, even: np.ndarray) -> np.ndarray:
    parts = chunks(len(curves), curves.channels * preparation.length)
    moved = (act(integral(srvf(preparation(curves[rows]))), even[rows]) for rows in parts)
    return np.sum([part.sum(axis=0) for part in moved], axis=0) / len(curves)


def _result(
    model: "Aligner", curves: Curves, found: Flagged, aligned: np.ndarray, hints: list[str]
) -> Alignment:
    fitted, notes = fit_of(model), curves.notes + hints + _about_odd(curves, found.odd)
    _warn(notes)
    return Alignment(
        aligned=aligned,
        even_warps=found.warps,
        template=np.array(fitted.template),
        mean_srvf=np.array(fitted.mean_srvf),
        flagged=found.odd,
        history=list(getattr(model, "history_", [])),
        choices=fitted.choices,
        notes=notes,
        curves=curves,
        preparation=fitted.preparation,
        method=type(model),
        options=model.get_params(deep=False),
    )


def _about_odd(curves: Curves, odd: np.ndarray) -> list[str]:
    if not odd.any():
        return []
    names = [str(row if curves.ids is None else curves.ids[row]) for row in np.flatnonzero(odd)]
    return [
        f"Flagged {counted(len(names), 'curve')} as blank, unlike the rest or holding a wild "
        f"sample: {listing(names)}. Flagged curves are kept out of the template."
    ]


def _hints(curves: Curves, derivative: int) -> list[str]:
    if derivative or curves.longest < 5:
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
        warnings.warn(note, DataNote, stacklevel=5)
