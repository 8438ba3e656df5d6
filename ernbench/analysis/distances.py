"""The matrix of elastic distances."""

from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Batch
from ernbench.curves.validation import as_curves
from ernbench.geometry.dp.matrix import values
from ernbench.geometry.dp.search import Search
from ernbench.geometry.dp.solve import of_values, quick_distances, suits_a_matrix
from ernbench.geometry.srvf import inner, srvf
from ernbench.geometry.strips import STRIP
from ernbench.methods import fitting
from ernbench.methods.aligner import Aligner
from ernbench.methods.registry import make
from ernbench.methods.srvf_search import SrvfSearch
from ernbench.support import InputError, chunks, spread, thread_count, track

MAX_PAIRS = 400_000_000
_PINNED_STEP = 2  # its three moves classify training splits as well as 63 do
_TILE = 1 << 14  # the values in the curves along one side of a tile of the matrix


def distances(
    X: Any, Y: Any = None, t: Any = None, *, method: str = "dpa", **params: Any
) -> np.ndarray:
    """Elastic distances between the curves of X and of Y, for `metric="precomputed"`.

    `dpa` warps each pair onto each other; with pinned ends, `max_step` is 2 unless it is given.
    Any other method is fitted on Y and aligns every curve to its one template, and the distances
    are between the aligned SRVFs.

    The grid, the smoothing and the scale come from Y where it is given, so `distances(test, train)`
    matches `distances(train)`. `t` gives the times of both. Distances are in the data's own units
    for one channel; several channels are standardised first. With open ends they are taken where
    two curves overlap, and scaled up to all of both.

    Examples:
        >>> import ernbench, numpy as np
        >>> t = np.linspace(0, 1, 50)
        >>> X = np.sin(6 * t ** np.array([[0.8], [1.0], [1.25]]))
        >>> found = ernbench.distances([X[0], X[1], -X[1]])
        >>> bool(found[0, 1] < 0.1 * found[0, 2])
        True
    """
    model = make(method, **params)
    columns = as_curves(X if Y is None else Y, t, model.trailing_nan)
    rows = None if Y is None else as_curves(X, t, columns.trailing_nan)
    count = len(rows or columns)
    if count * len(columns) > MAX_PAIRS:
        raise InputError(
            f"{count:,} by {len(columns):,} distances pass the limit of {MAX_PAIRS:,}. "
            f"{MAX_PAIRS // len(columns):,} rows at a time would fit."
        )
    if not isinstance(model, SrvfSearch):
        return _through_a_template(model, rows, columns)
    for name in {"template", "max_iter", "tol"} & set(params):
        raise InputError(f"distances has no option {name!r}: it compares curves with each other.")
    if model.ends == "pinned" and not model.period and "max_step" not in params:
        model.set_params(max_step=_PINNED_STEP)
    return _pair_by_pair(model, rows, columns)


def _through_a_template(model: Aligner, rows: Curves | None, columns: Curves) -> np.ndarray:
    across = fitting.fit(model, columns)
    down = across if rows is None else fitting.align(model, rows)
    preparation = across.preparation
    matrix = preparation.ends.pairwise(
        down.aligned_srvfs, across.aligned_srvfs, down.even_warps, across.even_warps
    )
    return matrix * preparation.srvf_unit / np.sqrt(preparation.length - 1)


class PairedCurves(NamedTuple):
    """The curves of the rows or of the columns of a matrix of distances."""

    q: np.ndarray
    shares: np.ndarray  # (n, 1): see `Timeline.shares`
    ranks: np.ndarray  # of a pair, the curve that ranks higher serves as the template

    @classmethod
    def of(cls, batch: Batch, most_samples: int | None = None) -> "PairedCurves":
        """With open ends, a curve that varies less may be a part of one that varies more."""
        ends, length = batch.preparation.ends, batch.preparation.length
        q = srvf(ends.shortened(batch.values, most_samples or length))
        ranks = inner(q, q) if ends.may_cut else np.zeros(len(q))
        return cls(q, np.ones((len(q), 1)) * batch.shares, ranks)


def _pair_by_pair(model: SrvfSearch, rows: Curves | None, columns: Curves) -> np.ndarray:
    batch = model.training_batch(columns)
    preparation = batch.preparation
    down = None if rows is None else PairedCurves.of(preparation.batch(preparation.read(rows)))
    search, threads = model.search_for(preparation), thread_count(model.n_jobs)
    matrix = pairwise(search, down, PairedCurves.of(batch), threads)
    matrix *= preparation.srvf_unit
    return matrix


def pairwise(
    search: Search, rows: PairedCurves | None, columns: PairedCurves, threads: int, only: Any = None
) -> np.ndarray:
    """The distances from each row to each column; with no rows, among the columns.

    `only` may list for each pinned row the columns that are wanted. The others are left at 0.
    """
    down = columns if rows is None else rows
    matrix = np.zeros((len(down.q), len(columns.q)))
    side = max(_TILE // (STRIP * columns.q[0].size), 1) * STRIP

    def fill_tile(corner: tuple[int, int]) -> None:
        (top, left), above = corner, corner[0] - corner[1] + 1 if rows is None else None
        templates, q = down.q[top : top + side], columns.q[left : left + side]
        tile = of_values(search, templates, q, values(search, templates, q, above))
        matrix[top : top + side, left : left + side] = (
            tile if above is None else np.triu(tile, above)
        )

    def fill(job: tuple[int, bool]) -> None:
        """The distances for which one curve, of the rows or of the columns, is the template."""
        i, is_row = job
        templates, others = (down, columns) if is_row else (columns, down)
        out = matrix[i] if is_row else matrix[:, i]
        wins_ties = np.arange(len(out)) > i if rows is None else is_row
        rank = templates.ranks[i]
        wanted = np.flatnonzero((others.ranks < rank) | ((others.ranks == rank) & wins_ties))
        wanted = wanted if only is None else only[i]
        for part in chunks(len(wanted), templates.q[0].size):
            some = wanted[part]
            for_these = search
            if search.ends.may_cut:
                for_these = replace(search, shares=others.shares[some] / templates.shares[i])
            out[some] = quick_distances(for_these, templates.q[i], others.q[some])

    work: Any = fill
    jobs: list[Any] = [(i, True) for i in range(len(down.q))]
    if only is None and suits_a_matrix(search, len(columns.q)):
        corners = product(range(0, len(down.q), side), range(0, len(columns.q), side))
        work, jobs = fill_tile, [(top, left) for top, left in corners if rows or top <= left]
    elif rows is not None and columns.ranks.any():  # otherwise no column outranks a row
        jobs += [(j, False) for j in range(len(columns.q))]
    for _ in track(spread(work, jobs, threads), "Distances", len(jobs)):
        pass
    return matrix + matrix.T if rows is None else matrix


def nearest(
    search: Search, rows: PairedCurves, columns: PairedCurves, count: int, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest columns, and their distances. Among many pinned ones, a search with few
    moves first picks four times as many candidates."""
    rough = replace(search, max_step=_PINNED_STEP)
    if not suits_a_matrix(rough, len(columns.q)) or len(columns.q) < 16 * count:
        return least(pairwise(search, rows, columns, threads), count)
    candidates = pairwise(rough, rows, columns, threads).argpartition(4 * count)[:, : 4 * count]
    matrix = pairwise(search, rows, columns, threads, candidates)
    order, found = least(np.take_along_axis(matrix, candidates, axis=1), count)
    return np.take_along_axis(candidates, order, axis=1), found


def least(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns of each row's least values, and those values."""
    order = np.argsort(matrix, axis=1, kind="stable")[:, :count]
    return order, np.take_along_axis(matrix, order, axis=1)
