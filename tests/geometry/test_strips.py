import numpy as np
import pytest
from numba import njit

from ernbench.geometry.strips import STRIP, greatest, least, load, store, total


@njit
def mixed(single, double, out):
    x, y = load(single, 3), load(double, STRIP)
    store(out, 1, (2 * x - y / 3) * greatest(x, 0.5) + 1 / least(y, x))
    return total(x), total(y)


def test_strips_do_what_arrays_do():
    double = np.random.default_rng(0).uniform(0.1, 1, (2, STRIP))
    single, out = double.ravel().astype(np.float32), np.zeros(STRIP + 2)
    x, y = single[3 : 3 + STRIP], double[1]
    assert mixed(single, double, out) == pytest.approx((x.sum(), y.sum()))
    assert out[1:-1] == pytest.approx((2 * x - y / 3) * np.maximum(x, 0.5) + 1 / np.minimum(y, x))
    assert out[0] == out[-1] == 0
