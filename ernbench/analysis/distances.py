"""The matrix of elastic distances."""

from typing import Any

import numpy as np

from ernbench.curves.preparation import Preparation
from ernbench.curves.validation import as_curves
from ernbench.geometry.srvf import srvf
from ernbench.methods.srvf_search import SrvfSearch
from ernbench.support import (
    InputError,
    chunks,
    spread,
    thread_count,
    track,
)

MAX_PAIRS = 400_000_000


def distances(X: Any, Y: Any = None, t: Any = None, **params: Any) -> np.ndarray:
    """Elastic distances between the curves of X and of Y, for `metric="precomputed"`.

    Takes DPA's options. The grid, the smoothing and the scale come from Y where it is given, so
    `distances(test, train)` matches `distances(train)`. `t` gives the times of both. Distances
    are in the data's own units for one channel; several channels are standardised first.
    """
    for name in {"template", "max_iter", "tol"} & set(params):
        raise InputError(f"distances has no option {name!r}: it compares curves with each other.")
    model = SrvfSearch().set_params(**params)
    model.check_options()
    columns = as_curves(X if Y is None else Y, t, model.trailing_nan)
    fitted = Preparation.fit(columns, model.smoothing, model.derivative)
    rows = columns if Y is None else fitted.read(X, t)
    if len(rows) * len(columns) > MAX_PAIRS:
        raise InputError(
            f"{len(rows):,} by {len(columns):,} distances pass the limit of {MAX_PAIRS:,}. "
            f"{MAX_PAIRS // len(columns):,} rows at a time would fit."
        )
    matcher = model.matcher(fitted)
    q_columns = srvf(fitted(columns))
    q_rows = q_columns if Y is None else srvf(fitted(rows))
    matrix = np.zeros((len(rows), len(columns)))

    def fill(i: int) -> None:
        first = i + 1 if Y is None else 0
        others, out = q_columns[first:], matrix[i, first:]
        for part in chunks(len(others), q_columns[0].size):
            out[part] = matcher.distances(q_rows[i], others[part]) * fitted.srvf_unit

    todo = list(range(len(rows)))
    for _ in track(spread(fill, todo, thread_count(model.n_jobs)), "Distances", len(todo)):
        pass
    return matrix + matrix.T if Y is None else matrix
