"""The contract that every method keeps: `python -m ernbench.contract module:Class`."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from ernbench.datasets.simulation import warped
from ernbench.methods.registry import load, make


def check_method(method: str, **params: Any) -> None:
    """Raise an AssertionError that names the first promise which the method breaks.

    That warps are valid needs no check here, because `Aligner` refuses any that are not.
    """
    model = make(method, **params)
    n = max(model.min_curves, 8)
    length = max(model.min_length, 48)
    X, _ = warped(n, length, seed=0)
    new, _ = warped(n, length, seed=1)
    X.flags.writeable = new.flags.writeable = False
    options = repr(model.get_params())
    warps = model.fit(X).warps(new)

    def same(other: np.ndarray, promise: str, rows: Any = slice(None)) -> None:
        assert_allclose(other, warps[rows], rtol=0, atol=1e-4, err_msg=promise)

    assert_array_equal(repr(model.get_params()), options, "fit must not change the options")
    same(model.warps(new[1:2]), "a warp must not depend on its batch", slice(1, 2))
    same(model.warps(new[::-1])[::-1], "a warp must not depend on the order of its batch")
    model.transform(X)
    same(model.warps(new), "transform must not change the model")
    same(clone(model).fit(X).warps(new), "the same options and data must give the same warps")
    rescaled = clone(model).fit(1024 * X).warps(1024 * new)
    same(rescaled, "the units of the data must not matter")
    is_finite = np.isfinite(model.distance(new))
    assert_array_equal(is_finite, np.ones(n, bool), "each curve needs a finite distance")
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        same(load(Path(folder, "model")).warps(new), "a saved model must give the same warps")
    if model.multichannel:
        aligned = clone(model).fit_transform(np.stack([X, X**2], axis=1))
        assert_array_equal(aligned.shape, (n, 2, length), "channels must share one warp")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for name in sys.argv[1:]:
        check_method(name)
        print(f"{name} keeps the contract.")
