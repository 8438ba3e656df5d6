"""Asks a method for warps, a chunk of curves at a time, and checks and refines what it gives."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Batch, Preparation
from ernbench.geometry.warps import identity
from ernbench.methods.base import BaseAligner, Warps
from ernbench.methods.refinement import Refinement
from ernbench.support import InvalidWarps, chunks, spread, thread_count, track

_WILD_SAMPLE = "holding a wild sample"


def by_chunk[T](
    model: BaseAligner, preparation: Preparation, curves: Curves, work: Callable[[Batch], T]
) -> Iterator[tuple[slice, T]]:
    """The rows of each chunk and the result of the work on it. Chunks bound the memory."""
    threads = thread_count(model.n_jobs) if model.thread_safe else 1
    parts = chunks(len(curves), curves.channels * preparation.length, threads, model.chunk_values)
    done = spread(lambda rows: (rows, work(preparation.batch(curves[rows]))), parts, threads)
    yield from track(done, "Aligning", len(parts))


def find_warps(
    model: BaseAligner,
    preparation: Preparation,
    curves: Curves,
    sole_curve: np.ndarray | None = None,
    refinement: Refinement | None = None,
) -> Warps:
    """The warps of all these curves, with an array of flags. See `Fit` for the last arguments."""

    def of_batch(batch: Batch) -> Warps:
        warps = _checked(model.find_batch_warps(batch), batch)
        values = warps.values
        if model.refine and refinement:
            values = refinement.polish(batch.values, values, model.refine)
        is_settled = _have_nothing_to_align(batch, sole_curve)
        if is_settled.any():
            values = np.where(is_settled[:, None], identity(1, preparation.length), values)
        reasons = warps.flag_reasons
        for row in np.flatnonzero(preparation.has_spikes(batch.curves)):
            reasons[row] = f"{reasons[row]} and {_WILD_SAMPLE}" if reasons[row] else _WILD_SAMPLE
        return replace(warps, values=values)

    shape = len(curves), preparation.length
    values, reasons = np.empty(shape), np.empty(len(curves), object)
    sd = observed = None
    for rows, part in by_chunk(model, preparation, curves, of_batch):
        values[rows], reasons[rows] = part.values, part.flag_reasons
        if part.sd is not None:
            sd = np.full(shape, np.nan) if sd is None else sd
            sd[rows] = part.sd
        if part.observed is not None:
            observed = np.ones(shape, bool) if observed is None else observed
            observed[rows] = part.observed
    return Warps(values, sd, observed, reasons)


def are_equal(prepared: np.ndarray, curve: np.ndarray) -> np.ndarray:
    """Whether each prepared curve is this one, but for rounding."""
    return np.abs(prepared - curve).max(axis=(1, 2)) < 1e-9


def _have_nothing_to_align(batch: Batch, sole_curve: np.ndarray | None) -> np.ndarray:
    """A constant curve, or the only one that the model knows, stays as it is."""
    X = batch.values
    if batch.curves.landmarks is not None:
        return np.zeros(len(X), bool)
    is_constant = (X[..., :1] == X).all(axis=(1, 2))
    return is_constant if sole_curve is None else is_constant | are_equal(X, sole_curve)


def _checked(answer: np.ndarray | Warps, batch: Batch) -> Warps:
    warps = answer if isinstance(answer, Warps) else Warps(answer)
    n, length = len(batch.values), batch.preparation.length
    if warps.flag_reasons is None:
        reasons = np.full(n, "", object)
    else:
        reasons = np.array(warps.flag_reasons, object)
        if reasons.shape != (n,) or not all(isinstance(reason, str) for reason in reasons):
            raise InvalidWarps("Invalid warps: flag_reasons must hold one string for each curve.")
    for name, part in (("sd", warps.sd), ("observed", warps.observed)):
        if part is not None and np.shape(part) != (n, length):
            raise InvalidWarps(f"Invalid warps: {name} needs the shape {(n, length)}.")
    values = batch.preparation.ends.checked(warps.values, (n, length))
    return replace(warps, values=values, flag_reasons=reasons)
