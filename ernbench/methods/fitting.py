"""All that happens round a method: curves are validated and prepared, the method learns and finds
their warps, and those are applied to the user's own samples.

These are functions, and not methods of `Aligner`, so that no name in a subclass can replace one.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.multiclass import type_of_target

from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Batch, Preparation
from ernbench.curves.registration import Registration
from ernbench.curves.validation import as_curves
from ernbench.geometry.ends import ENDS, PINNED
from ernbench.geometry.ends.open import observed_mean, whole_cells
from ernbench.geometry.srvf import integral, srvf
from ernbench.methods.base import BaseAligner, Learnt, Warps
from ernbench.methods.chunked import are_equal, by_chunk, find_warps
from ernbench.methods.landmarks import Marking
from ernbench.methods.refinement import Refinement
from ernbench.stats import outliers
from ernbench.support import InputError, Unsuitable, chunks, counted, listing, thread_count, warn

_ATTRIBUTE = "_ernbench_fit"
_MONOTONE = 0.9  # the share of a curve's total change that is net change, in one that only rises
_CURVES_FOR_HINTS = 20
_CURVES_FOR_LIMITS = 50


@dataclass(frozen=True, kw_only=True)
class Fit:
    """What fitting fixes, apart from what the method itself learns."""

    preparation: Preparation
    template: np.ndarray
    mean_srvf: np.ndarray
    choices: str = ""
    columns: list[str] | None = None  # the names of the samples, where a DataFrame had any
    sole_curve: np.ndarray | None = None  # the prepared training curve, where all were the same
    refinement: Refinement | None = None
    marking: Marking | None = None  # where there were landmarks
    outlier_limits: list[float] | None = None  # for new curves, where the method is `robust`


def fit_of(model: BaseAligner) -> Fit:
    if not is_fitted(model):
        raise NotFittedError(f"This {type(model).__name__} is not fitted yet. Call fit first.")
    return vars(model)[_ATTRIBUTE]


def set_fit(model: BaseAligner, fitted: Fit) -> None:
    setattr(model, _ATTRIBUTE, fitted)


def is_fitted(model: BaseAligner) -> bool:
    return _ATTRIBUTE in vars(model)


def fit(
    model: BaseAligner,
    X: Any,
    y: Any = None,
    t: Any = None,
    preparation: Preparation | None = None,
    landmarks: Any = None,
) -> Registration:
    """Fit the model, and return the registration of its training curves."""
    model.check_options()
    curves = as_curves(X, t, model.trailing_nan)
    labels = _class_numbers(model, y, len(curves))
    curves, marking = _with_landmarks(model, curves, landmarks)
    batch = preparation.batch(curves) if preparation else model.training_batch(curves)
    preparation = batch.preparation
    _check_suits(model, curves, preparation)

    if is_fitted(model):  # a failure from here on must not leave the earlier fit standing
        delattr(model, _ATTRIBUTE)
    learnt, refinement = _learn(model, batch, labels)
    sole_curve = _sole_curve(batch.values) if learnt.given_template is None else None
    del batch  # it is as large as the curves

    warps = find_warps(model, preparation, curves, sole_curve, refinement)
    if marking:
        marking = marking.placed(preparation, curves, preparation.on_nodes(warps.values))
    warps, node_warps = _through_landmarks(preparation, curves, warps, marking)
    aligned = _applied(preparation, curves, node_warps)

    observed, in_gaps = masks = _observed(preparation, curves, warps, node_warps)
    counts = _count_toward_the_template(warps)
    if learnt.given_template is None:
        seen = observed if in_gaps is None else curves.shaped(observed[:, None] & ~in_gaps)
        template = observed_mean(aligned[counts], seen[counts])
    else:
        nodes = preparation.on_grid(preparation.nodes[None])
        template = curves.shaped(preparation.at(learnt.given_template, nodes)[0])
    mean_srvf = learnt.mean_srvf
    if mean_srvf is None:
        mean_srvf = _mean_srvf(preparation, curves[counts], warps.values[counts])

    fitted = Fit(
        preparation=preparation,
        template=template,
        mean_srvf=mean_srvf,
        choices=learnt.choices,
        columns=_column_names(curves, preparation),
        sole_curve=sole_curve,
        refinement=refinement,
        marking=marking,
        outlier_limits=_limits(preparation, curves, warps, mean_srvf) if model.robust else None,
    )
    set_fit(model, fitted)
    hints = _hints(curves, model.derivative)
    registration = _registration(model, curves, warps, node_warps, aligned, masks, hints)
    return replace(registration, outlier_limits=None)


def align(model: BaseAligner, X: Any, t: Any = None, landmarks: Any = None) -> Registration:
    """The registration of new curves."""
    curves = read(model, X, t, landmarks)
    warps, node_warps = _new_warps(model, curves)
    preparation = fit_of(model).preparation
    aligned = _applied(preparation, curves, node_warps)
    masks = _observed(preparation, curves, warps, node_warps)
    return _registration(model, curves, warps, node_warps, aligned, masks, [])


def warps_alone(model: BaseAligner, X: Any, t: Any = None, landmarks: Any = None) -> np.ndarray:
    """`align(...).warps`, without the work and the memory of applying them."""
    curves = read(model, X, t, landmarks)
    warps, node_warps = _new_warps(model, curves)
    for note in curves.notes + _about_flags(curves, warps.flag_reasons):
        warn(note)
    preparation = fit_of(model).preparation
    return preparation.in_spans(curves, preparation.on_grid(node_warps))


def read(model: BaseAligner, X: Any, t: Any = None, landmarks: Any = None) -> Curves:
    """New curves for a fitted model."""
    fitted = fit_of(model)
    curves = fitted.preparation.read(X, t)
    if landmarks is None:
        return curves
    if fitted.marking is None:
        raise InputError("This model was fitted without landmarks, so its template has none.")
    return fitted.marking.marked(curves, landmarks, fitted.preparation.ends)


def over_chunks(model: BaseAligner, function: Callable[[Batch], Any], curves: Curves) -> np.ndarray:
    """A number for each curve, from a function of a few prepared curves at a time."""
    parts = by_chunk(model, fit_of(model).preparation, curves, function)
    return np.concatenate([numbers for _, numbers in parts], dtype=float)


def _class_numbers(model: BaseAligner, y: Any, n: int) -> np.ndarray | None:
    if y is None:
        return None
    y = np.asarray(y)
    if y.shape[:1] != (n,):
        raise InputError(f"y has shape {y.shape}, but there are {n} curves.")
    if not model.learns_within_classes():
        return None
    kind = type_of_target(y)
    if kind not in ("binary", "multiclass"):
        raise InputError(f"Training within classes needs one class label a curve, but y is {kind}.")
    return np.unique(np.ravel(y), return_inverse=True)[1]


def _with_landmarks(
    model: BaseAligner, curves: Curves, landmarks: Any
) -> tuple[Curves, Marking | None]:
    if landmarks is None:
        return curves, None
    if not model.takes_landmarks:
        raise Unsuitable(f"{type(model).__name__} takes no landmarks. elastic and dpa do.")
    ends = ENDS.get(model.ends, PINNED)  # with landmarks, "auto" keeps them pinned
    marking = Marking.of(landmarks, curves, ends)
    return marking.marked(curves, landmarks, ends), marking


def _check_suits(model: BaseAligner, curves: Curves, preparation: Preparation) -> None:
    name, length = type(model).__name__, preparation.length
    if preparation.ends_name not in model.possible_ends:
        raise Unsuitable(f"{name} cannot do this preparation's {preparation.ends_name} ends.")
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


def _learn(
    model: BaseAligner, batch: Batch, labels: np.ndarray | None
) -> tuple[Learnt, Refinement | None]:
    model.history_ = []
    learnt = model.learn_batch(batch, labels) or Learnt()
    if not model.refine:
        return learnt, None
    guides = find_warps(model, batch.preparation, batch.curves).values
    refinement = Refinement.fit(batch.values, guides, model.refine, thread_count(model.n_jobs))
    return replace(learnt, mean_srvf=refinement.template), refinement


def _sole_curve(prepared: np.ndarray) -> np.ndarray | None:
    """The last curve is looked at first, since that nearly always settles it."""
    first = prepared[0]
    are_one = are_equal(prepared[-1:], first).all() and are_equal(prepared, first).all()
    return first.copy() if are_one else None


def _new_warps(model: BaseAligner, curves: Curves) -> tuple[Warps, np.ndarray]:
    fitted = fit_of(model)
    warps = find_warps(model, fitted.preparation, curves, fitted.sole_curve, fitted.refinement)
    return _through_landmarks(fitted.preparation, curves, warps, fitted.marking)


def _through_landmarks(
    preparation: Preparation, curves: Curves, warps: Warps, marking: Marking | None
) -> tuple[Warps, np.ndarray]:
    """The final warps, on the even grid and at the nodes."""
    node_warps = preparation.on_nodes(warps.values)
    if marking is None or curves.landmarks is None:
        return warps, node_warps
    even_warps, node_warps = marking.met(preparation, curves, warps.values, node_warps)
    return replace(warps, values=even_warps), node_warps


def _applied(preparation: Preparation, curves: Curves, node_warps: np.ndarray) -> np.ndarray:
    on_grid = preparation.on_grid(node_warps)
    aligned = np.empty((len(curves), curves.channels, on_grid.shape[1]))
    for rows in chunks(len(curves), aligned[0].size):
        aligned[rows] = preparation.at(curves[rows], on_grid[rows])
    return curves.shaped(aligned)


def _observed(
    preparation: Preparation, curves: Curves, warps: Warps, node_warps: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """On the grid: where each warp points at data and the method did not object; and, by channel,
    where it points into a gap."""
    on_grid = preparation.on_grid(node_warps)
    observed, in_gaps = preparation.ends.observed(on_grid), preparation.in_gaps(curves, on_grid)
    if warps.observed is not None:
        observed &= preparation.from_even(~warps.observed) < 1e-9
    return observed if in_gaps is None else observed & ~in_gaps.all(axis=1), in_gaps


def _count_toward_the_template(warps: Warps) -> np.ndarray | slice:
    """The rows that are not flagged, unless there are none. A slice spares a copy."""
    is_flagged = warps.flag_reasons != ""
    return ~is_flagged if is_flagged.any() and not is_flagged.all() else slice(None)


def _mean_srvf(preparation: Preparation, curves: Curves, warps: np.ndarray) -> np.ndarray:
    ends, sums, counts = preparation.ends, [], []
    for rows in chunks(len(curves), curves.channels * preparation.length):
        moved = ends.act(integral(srvf(preparation(curves[rows]))), warps[rows])
        in_gaps = preparation.in_gaps(curves[rows], warps[rows])
        seen = 1.0 if in_gaps is None else whole_cells(~in_gaps)
        sums.append((moved * seen).sum(axis=0))
        counts.append((ends.coverage(warps[rows])[:, None] * seen).sum(axis=0))
    return np.sum(sums, axis=0) / np.maximum(np.sum(counts, axis=0), 1e-9)


def _limits(
    preparation: Preparation, curves: Curves, warps: Warps, mean_srvf: np.ndarray
) -> list[float]:
    """The largest distances that are ordinary among some of the training curves."""
    rows = np.random.RandomState(0).permutation(len(curves))[:_CURVES_FOR_LIMITS]
    ends, unit, some = preparation.ends, preparation.srvf_unit, warps.values[rows]
    amplitude = ends.distance(mean_srvf, srvf(preparation(curves[rows])), some)
    return outliers.limits(amplitude * unit, ends.phase_distance(some), mean_srvf * unit)


def _column_names(curves: Curves, preparation: Preparation) -> list[str] | None:
    if curves.columns is None or len(curves.columns) != len(preparation.grid):
        return None
    return list(curves.columns) if all(isinstance(c, str) for c in curves.columns) else None


def _registration(
    model: BaseAligner,
    curves: Curves,
    warps: Warps,
    node_warps: np.ndarray,
    aligned: np.ndarray,
    masks: tuple[np.ndarray, np.ndarray | None],
    hints: list[str],
) -> Registration:
    fitted = fit_of(model)
    notes = curves.notes + hints + _about_flags(curves, warps.flag_reasons)
    for note in notes:
        warn(note)
    observed, in_gaps = masks
    return Registration(
        curves=curves,
        preparation=fitted.preparation,
        even_warps=warps.values,
        node_warps=node_warps,
        warp_sd=None if warps.sd is None else fitted.preparation.from_even(warps.sd),
        observed=observed,
        in_gaps=in_gaps,
        outlier_limits=fitted.outlier_limits,
        flag_reasons=warps.flag_reasons,
        aligned=aligned,
        template=np.array(fitted.template),
        mean_srvf=np.array(fitted.mean_srvf),
        history=list(getattr(model, "history_", [])),
        choices=fitted.choices,
        notes=(curves.table.notes if curves.table else []) + notes,  # reading warned of those
    )


def _about_flags(curves: Curves, reasons: np.ndarray) -> list[str]:
    rows = np.flatnonzero(reasons != "")
    if not rows.size:
        return []
    why = ", or as ".join(dict.fromkeys(reasons[rows]))
    return [
        f"Flagged {counted(len(rows), 'curve')} as {why}: {listing([*map(curves.id_of, rows)])}. "
        "Flagged curves are kept out of the template."
    ]


def _hints(curves: Curves, derivative: int) -> list[str]:
    if derivative or curves.longest < 5:
        return []
    steps = np.diff(curves[:_CURVES_FOR_HINTS].even(curves.longest))
    net, total = np.abs(steps.sum(axis=2)), np.abs(steps).sum(axis=2)
    if total.any() and (net >= _MONOTONE * total).all():
        return ["These curves are monotone. derivative=1 lines up their rates of change."]
    return []
