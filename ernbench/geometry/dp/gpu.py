"""The exact search on an NVIDIA GPU, for matrices: the value of each pair's best path.

It solves `problem` with pinned ends, in float32, from the same `terms` as the vector kernel. It is
written in Triton, which comes with torch.

One warp of threads takes one template and a few curves. It sweeps the lattice in strips of 32
columns, a column a thread, and holds the last `max_step` rows in registers. As in `row`, a move is
valued at the column where it starts. Moves that end in the next strip are handed to it in memory.
"""

from math import isqrt

import numpy as np
import torch
import triton
import triton.language as tl

from ernbench.geometry.dp.problem import Problem
from ernbench.geometry.dp.terms import terms_of
from ernbench.support import chunks, track

_STRIP = tl.constexpr(32)  # columns, and the threads of a warp
_NONE = tl.constexpr(float("-inf"))  # the value of a point that no path reaches
_CURVES_A_WARP = 4  # they share each coefficient that is loaded
_SCRATCH = 1 << 28  # floats, for what one launch hands from strip to strip


def values(
    problem: Problem, templates: np.ndarray, q: np.ndarray | None, device: torch.device
) -> np.ndarray:
    """`Search.values` of each template (a row) with each curve (a column).

    With no `q`, the curves are the templates, and the diagonal and all below it are -inf.
    """
    curves = templates if q is None else q
    (_, channels, cells), size = curves.shape, problem.max_step
    terms, limits = terms_of(size), problem.limits(cells)

    def sent(array: np.ndarray, kind: torch.dtype = torch.float32) -> torch.Tensor:
        return torch.tensor(np.ascontiguousarray(array), dtype=kind, device=device)

    # Row i of the lattice sees the `size` cells of the template that end there.
    windows = sent(np.pad(templates, [(0, 0), (0, 0), (size, 0)])).unfold(2, size, 1)
    padded = sent(np.pad(curves, [(0, 0), (0, 0), (0, _STRIP.value + size)]))
    weights, costs = sent(terms.weights, torch.float64), sent(problem.move_costs())
    bounds = sent(limits, torch.int32), sent(_rows_of_strips(limits, size), torch.int32)
    side = max(isqrt(_SCRATCH // ((cells + 1) * size)), 1)
    side = min(side, max(_SCRATCH // (2 * (cells + 1) * channels * len(terms.partial)), 1))
    found = np.zeros((len(templates), len(curves)))
    tiles = chunks(len(templates), 1, values=side)
    for rows in track(tiles, "Distances", len(tiles)):
        # In float64, since torch can be set to multiply float32 with ten-bit fractions.
        coefs = (windows[rows].transpose(1, 2).double() @ weights).float().contiguous()
        for columns in chunks(len(curves), 1, values=side):
            diagonal = rows.start - columns.start if q is None else -len(templates)
            out = padded.new_zeros(len(coefs), len(padded[columns]))
            handed = padded.new_empty(*out.shape, cells + 1, size)
            with torch.cuda.device(device if device.type == "cuda" else -1):
                _sweep[triton.cdiv(out.shape[1], _CURVES_A_WARP), len(out)](
                    *(coefs, padded[columns], costs, *bounds, handed, out),
                    *(out.shape[1], diagonal, cells, channels),
                    **_constants(size),
                    CURVES=_CURVES_A_WARP,
                    HAS_COSTS=bool(problem.penalty),
                    ONE_CHANNEL=channels == 1,
                    num_warps=1,
                )
            found[rows, columns] = out.cpu().numpy()
    if q is None:
        found[np.tri(len(found), dtype=bool)] = -np.inf
    return found


def _constants(max_step: int) -> dict[str, tuple[int, ...]]:
    """`Terms`, and the moves by b: those with one b are `MOVES[GROUPS[b - 1] : GROUPS[b]]`."""
    terms = terms_of(max_step)
    moves = np.argsort(terms.b, kind="stable")
    groups = np.searchsorted(terms.b[moves], np.arange(1, max_step + 2))
    arrays = moves, groups, terms.a, terms.start, terms.partial
    names = "MOVES", "GROUPS", "A", "START", "PARTIAL"
    return {name: tuple(array.tolist()) for name, array in zip(names, arrays, strict=True)}


def _rows_of_strips(limits: np.ndarray, max_step: int) -> np.ndarray:
    """For each strip, the range of rows in which a move that starts there can end."""
    starts = np.arange(0, len(limits), _STRIP.value)
    first = np.searchsorted(limits[:, 1], starts).clip(1)
    return np.c_[first, np.searchsorted(limits[:, 0], starts + _STRIP.value + max_step)]


@triton.jit
def _partial_sums(cells: tl.tensor, COUNT: tl.constexpr) -> tl.tuple:
    """S_1..S_COUNT, from pointers to the first cells."""
    sums = (tl.load(cells),)
    for v in tl.static_range(1, COUNT):
        sums = sums + (sums[v - 1] + tl.load(cells + v),)
    return sums


@triton.jit(do_not_specialize=["count", "diagonal", "cells", "channels"])
def _sweep(
    coefs: tl.tensor,
    q: tl.tensor,
    costs: tl.tensor,
    limits: tl.tensor,
    strips: tl.tensor,
    handed: tl.tensor,
    out: tl.tensor,
    count: tl.tensor,
    diagonal: tl.tensor,
    cells: tl.tensor,
    channels: tl.tensor,
    MOVES: tl.constexpr,
    GROUPS: tl.constexpr,
    A: tl.constexpr,
    START: tl.constexpr,
    PARTIAL: tl.constexpr,
    HAS_COSTS: tl.constexpr,
    CURVES: tl.constexpr,
    ONE_CHANNEL: tl.constexpr,
) -> None:
    """Arguments in capitals are compiled in, and the loops over them are unrolled."""
    template, first_curve = tl.program_id(1), tl.program_id(0) * CURVES
    if first_curve + CURVES <= template + diagonal:
        return
    MAX_STEP: tl.constexpr = len(GROUPS) - 1
    TERMS: tl.constexpr = len(PARTIAL)
    curve = first_curve + tl.arange(0, CURVES)[:, None]
    lane = tl.arange(0, _STRIP)[None, :] + 0 * curve
    pair, width = template * count + curve, cells + _STRIP + MAX_STEP
    hands = (lane < MAX_STEP) & (curve < count)
    handed += pair * (cells + 1) * MAX_STEP + lane
    q += tl.minimum(curve, count - 1) * channels * width
    handed_until = 0
    for strip in range(cells // _STRIP + 1):
        column = strip * _STRIP + lane
        sums = _partial_sums(q + column, MAX_STEP)
        above = (tl.where(column == 0, 0.0, _NONE),)  # the row a above is `above[a - 1]`
        for _ in tl.static_range(1, MAX_STEP):
            above = above + (tl.full(lane.shape, _NONE, tl.float32),)
        first_row, end_row = tl.load(strips + 2 * strip), tl.load(strips + 2 * strip + 1)
        for i in range(first_row, end_row):
            of_row = coefs + (template * (cells + 1) + i) * channels * TERMS
            here = tl.load(handed + i * MAX_STEP, tl.where(i < handed_until, hands, False), _NONE)
            beyond = tl.full(lane.shape, _NONE, tl.float32)
            for b in tl.static_range(1, MAX_STEP + 1):
                totals = ()
                for k in tl.static_range(tl.constexpr(GROUPS[b - 1]), tl.constexpr(GROUPS[b])):
                    total = above[A[MOVES[k]] - 1]
                    totals = totals + (total - tl.load(costs + MOVES[k]) if HAS_COSTS else total,)
                if ONE_CHANNEL:
                    totals = _gained(totals, of_row, sums, GROUPS[b - 1], MOVES, START, PARTIAL)
                else:
                    for c in range(channels):
                        at, more = of_row + c * TERMS, _partial_sums(q + c * width + column, b)
                        totals = _gained(totals, at, more, GROUPS[b - 1], MOVES, START, PARTIAL)
                best = totals[0]
                for k in tl.static_range(1, len(totals)):
                    best = tl.maximum(best, totals[k])
                arriving = tl.gather(best, (lane + _STRIP - b) % _STRIP, 1)
                here = tl.where(lane >= b, tl.maximum(here, arriving), here)
                beyond = tl.where(lane < b, tl.maximum(beyond, arriving), beyond)
            tl.store(handed + i * MAX_STEP, beyond, hands)
            inside = (column >= tl.load(limits + 2 * i)) & (column <= tl.load(limits + 2 * i + 1))
            above = (tl.where(inside, here, _NONE),) + above[: MAX_STEP - 1]
        handed_until = end_row
        tl.store(out + pair + 0 * lane, above[0], (column == cells) & (curve < count))
        tl.debug_barrier()


@triton.jit
def _gained(
    totals: tl.tuple,
    coefs: tl.tensor,
    sums: tl.tuple,
    FIRST: tl.constexpr,
    MOVES: tl.constexpr,
    START: tl.constexpr,
    PARTIAL: tl.constexpr,
) -> tl.tuple:
    """The totals of a group's moves, with one channel's gains added."""
    added = ()
    for k in tl.static_range(len(totals)):
        total = totals[k]
        for term in tl.static_range(
            tl.constexpr(START[MOVES[FIRST + k]]), tl.constexpr(START[MOVES[FIRST + k] + 1])
        ):
            total = tl.fma(tl.load(coefs + term), sums[PARTIAL[term]], total)
        added = added + (total,)
    return added
