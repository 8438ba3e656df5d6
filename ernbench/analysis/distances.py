"""The matrix of elastic distances."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from ernbench.curves.curves import Curves
from ernbench.curves.validation import as_curves
from ernbench.geometry.srvf import srvf
from ernbench.methods import fitting
from ernbench.methods.aligner import Aligner
from ernbench.methods.registry import make
from ernbench.methods.srvf_search import SrvfSearch
from ernbench.support import InputError, chunks, spread, thread_count, track

MAX_PAIRS = 400_000_000


def distances(
    X: Any, Y: Any = None, t: Any = None, *, method: str = "dpa", **params: Any
) -> np.ndarray:
    """Elastic distances between the curves of X and of Y, for `metric="precomputed"`.

    `dpa` warps each pair onto each other. Any other method is fitted on Y and aligns every curve
    to its one template, and the distances are between the aligned SRVFs.

    The grid, the smoothing and the scale come from Y where it is given, so `distances(test, train)`
    matches `distances(train)`. `t` gives the times of both. Distances are in the data's own units
    for one channel; several channels are standardised first.
    """
    model = make(method, **params)
    columns = as_curves(X if Y is None else Y, t, model.trailing_nan)
    rows = None if Y is None else as_curves(X, t, columns.trailing_nan)
    if (count := len(rows or columns)) * len(columns) > MAX_PAIRS:
        raise InputError(
            f"{count:,} by {len(columns):,} distances pass the limit of {MAX_PAIRS:,}. "
            f"{MAX_PAIRS // len(columns):,} rows at a time would fit."
        )
    if not isinstance(model, SrvfSearch):
        return _through_a_template(model, rows, columns)
    for name in {"template", "max_iter", "tol"} & set(params):
        raise InputError(f"distances has no option {name!r}: it compares curves with each other.")
    return _pair_by_pair(model, rows, columns)


def _through_a_template(model: Aligner, rows: Curves | None, columns: Curves) -> np.ndarray:
    fitted = fitting.fit(model, columns)
    results = fitted if rows is None else fitting.align(model, rows), fitted
    found = cdist(*(result.aligned_srvfs.reshape(len(result.warps), -1) for result in results))
    return found * fitted.preparation.srvf_unit / np.sqrt(fitted.preparation.length - 1)


def _pair_by_pair(model: SrvfSearch, rows: Curves | None, columns: Curves) -> np.ndarray:
    preparation = fitting.prepare(model, columns)
    matcher, q_columns = model.matcher(preparation), srvf(preparation(columns))
    q_rows = q_columns if rows is None else srvf(preparation(preparation.read(rows)))
    matrix = np.zeros((len(q_rows), len(q_columns)))

    def fill(i: int) -> None:
        first = i + 1 if rows is None else 0
        others, out = q_columns[first:], matrix[i, first:]
        for part in chunks(len(others), q_columns[0].size):
            out[part] = matcher.distances(q_rows[i], others[part]) * preparation.srvf_unit

    todo = list(range(len(q_rows)))
    for _ in track(spread(fill, todo, thread_count(model.n_jobs)), "Distances", len(todo)):
        pass
    return matrix + matrix.T if rows is None else matrix
