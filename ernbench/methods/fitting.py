"""All that happens round a method: curves are validated and prepared, the method is asked for
warps a chunk at a time, and those are checked, refined and applied to the user's own samples.

These are functions, and not methods of `Aligner`, so that no name in a subclass can replace one.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.multiclass import type_of_target

from ernbench.curves.alignment import Alignment
from ernbench.curves.curves import Curves, id_text
from ernbench.curves.preparation import Batch, Preparation
from ernbench.curves.validation import as_curves
from ernbench.geometry import warps as w
from ernbench.geometry.ends import ENDS, PINNED, Ends
from ernbench.geometry.srvf import integral, srvf
from ernbench.methods.landmarks import Marking
from ernbench.methods.refinement import Refinement
from ernbench.support import (
    InputError,
    Unsuitable,
    chunks,
    counted,
    listing,
    spread,
    thread_count,
    track,
    warn,
)

if TYPE_CHECKING:
    from ernbench.methods.aligner import Aligner
    from ernbench.methods.with_ends import WithEnds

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
    marking: Marking | None = None  # where there were landmarks


class _Found(NamedTuple):
    even_warps: np.ndarray
    node_warps: np.ndarray
    odd: np.ndarray


def fit_of(model: "Aligner") -> Fit:
    if _ATTRIBUTE not in vars(model):
        raise NotFittedError(f"This {type(model).__name__} is not fitted yet. Call fit first.")
    return vars(model)[_ATTRIBUTE]


def set_fit(model: "Aligner", fitted: Fit) -> None:
    setattr(model, _ATTRIBUTE, fitted)


def is_fitted(model: "Aligner") -> bool:
    return _ATTRIBUTE in vars(model) and fit_of(model).template is not None


def prepare(model: "Aligner", curves: Curves) -> Batch:
    return _prepared(model, curves)


def fit(
    model: "Aligner",
    X: Any,
    y: Any = None,
    t: Any = None,
    preparation: Preparation | None = None,
    landmarks: Any = None,
) -> Alignment:
    """Fit the model, and return the alignment of its training curves."""
    model.check_options()
    curves, marking = as_curves(X, t, model.trailing_nan), None
    labels = _class_numbers(model, y, len(curves))
    if landmarks is not None:
        if not model.takes_landmarks:
            raise Unsuitable(f"{type(model).__name__} takes no landmarks. elastic and dpa do.")
        marking = Marking.of(landmarks, curves, _asked_ends(model))
        curves = marking.marked(curves, landmarks, _asked_ends(model))
    batch = preparation.batch(curves) if preparation else _prepared(model, curves)
    preparation, ends = batch.preparation, batch.preparation.ends
    if ends.name not in model.possible_ends:
        raise Unsuitable(f"{type(model).__name__} cannot do this preparation's {ends.name} ends.")
    _check_suits(model, curves, preparation.length)
    set_fit(model, Fit(preparation, _column_names(curves, preparation), marking=marking))
    model.history_ = []
    target = _learn(model, batch, labels)
    del batch
    found = _found(model, curves)
    aligned = _applied(preparation, curves, found)
    usual = ~found.odd if found.odd.any() and not found.odd.all() else slice(None)
    template = ends.mean(aligned[usual], preparation.on_grid(found.node_warps[usual]))
    if target.curve is not None:
        nodes = preparation.on_grid(preparation.nodes[None])
        template = curves.shaped(preparation.at(target.curve, nodes)[0])
    if (mean := target.srvf) is None:
        mean = _mean_srvf(preparation, curves[usual], found.even_warps[usual])
    set_fit(
        model, replace(fit_of(model), template=template, mean_srvf=mean, choices=target.choices)
    )
    return _result(model, curves, found, aligned, _hints(curves, model.derivative))


def align(model: "Aligner", X: Any, t: Any = None, landmarks: Any = None) -> Alignment:
    curves = read(model, X, t, landmarks)
    found = _found(model, curves)
    return _result(model, curves, found, _applied(fit_of(model).preparation, curves, found), [])


def warps(model: "Aligner", X: Any, t: Any = None, landmarks: Any = None) -> np.ndarray:
    curves = read(model, X, t, landmarks)
    found, preparation = _found(model, curves), fit_of(model).preparation
    for note in curves.notes + _about_odd(curves, found.odd):
        warn(note)
    return preparation.in_spans(curves, preparation.on_grid(found.node_warps))


def read(model: "Aligner", X: Any, t: Any = None, landmarks: Any = None) -> Curves:
    """New curves for a fitted model."""
    if (fitted := fit_of(model)).template is None:
        raise NotFittedError(f"This {type(model).__name__} did not finish fitting. Call fit again.")
    curves = fitted.preparation.read(X, t)
    if landmarks is None:
        return curves
    if fitted.marking is None:
        raise InputError("This model was fitted without landmarks, so its template has none.")
    return fitted.marking.marked(curves, landmarks, fitted.preparation.ends)


def over_chunks(
    model: "Aligner", function: Callable[[Batch], Any], curves: Curves, shape: tuple[int, ...] = ()
) -> np.ndarray:
    """A result of this shape for each curve, computed a few curves at a time to bound memory."""
    out = np.empty((len(curves), *shape))
    _for_chunks(model, curves, lambda rows, batch: out.__setitem__(rows, function(batch)))
    return out


def _asked_ends(model: "Aligner") -> Ends:
    """Pinned while they are still to be chosen, and for a method that knows no others."""
    return ENDS.get(model.ends, PINNED) if model.possible_ends != ("pinned",) else PINNED


def _prepared(model: "Aligner", curves: Curves) -> Batch:
    def under(ends: Ends, period: Any) -> Batch:
        options = model.smoothing, model.derivative, model.robust
        return Preparation.fit(curves, *options, ends, period).batch(curves)

    if model.possible_ends == ("pinned",):
        return under(PINNED, None)
    return cast("WithEnds", model).prepared(under)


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
    return Flagged(batch.preparation.ends.checked(own, (n, batch.preparation.length)), odd)


def _found(model: "Aligner", curves: Curves) -> _Found:
    fitted = fit_of(model)
    out = Flagged(np.empty((len(curves), fitted.preparation.length)), np.empty(len(curves), bool))

    def fill(rows: slice, batch: Batch) -> None:
        X, (found, odd) = batch.values, _own_warps(model, batch)
        if model.refine and fitted.refinement:
            found = fitted.refinement.polish(X, found, model.refine)
        settled = (X[..., :1] == X).all(axis=(1, 2))  # nothing to align, whatever the method says
        if fitted.sole_curve is not None:
            settled |= _same(X, fitted.sole_curve)
        if settled.any() and curves.landmarks is None:
            found = np.where(settled[:, None], w.identity(1, X.shape[2]), found)
        out.warps[rows], out.odd[rows] = found, odd | fitted.preparation.has_spikes(batch.curves)

    _for_chunks(model, curves, fill)
    even, on_nodes = out.warps, fitted.preparation.on_nodes(out.warps)
    if (marking := fitted.marking) and curves.landmarks is not None:
        if fitted.template is None:  # these are the training curves
            marking = marking.placed(fitted.preparation, curves, on_nodes)
            set_fit(model, replace(fitted, marking=marking))
        even, on_nodes = marking.met(fitted.preparation, curves, even, on_nodes)
    return _Found(even, on_nodes, out.odd)


def _applied(preparation: Preparation, curves: Curves, found: _Found) -> np.ndarray:
    on_grid = preparation.on_grid(found.node_warps)
    aligned = np.empty((len(curves), curves.channels, on_grid.shape[1]))
    for rows in chunks(len(curves), aligned[0].size):
        aligned[rows] = preparation.at(curves[rows], on_grid[rows])
    return curves.shaped(aligned)


def _mean_srvf(preparation: Preparation, curves: Curves, even: np.ndarray) -> np.ndarray:
    parts = chunks(len(curves), curves.channels * preparation.length)
    ends = preparation.ends
    moved = (ends.act(integral(srvf(preparation(curves[rows]))), even[rows]) for rows in parts)
    return ends.mean_srvf(np.array([part.sum(axis=0) for part in moved]), even)


def _result(
    model: "Aligner", curves: Curves, found: _Found, aligned: np.ndarray, hints: list[str]
) -> Alignment:
    fitted, notes = fit_of(model), curves.notes + hints + _about_odd(curves, found.odd)
    for note in notes:
        warn(note)
    return Alignment(
        aligned=aligned,
        even_warps=found.even_warps,
        node_warps=found.node_warps,
        template=np.array(fitted.template),
        mean_srvf=np.array(fitted.mean_srvf),
        flagged=found.odd,
        history=list(getattr(model, "history_", [])),
        choices=fitted.choices,
        notes=notes,
        curves=curves,
        preparation=fitted.preparation,
        model=copy(model),  # a later fit replaces its attributes, and changes none
    )


def _about_odd(curves: Curves, odd: np.ndarray) -> list[str]:
    if not odd.any():
        return []
    names = [id_text(row if curves.ids is None else curves.ids[row]) for row in np.flatnonzero(odd)]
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
