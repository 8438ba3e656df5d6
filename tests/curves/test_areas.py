import numpy as np
import pytest

import ernbench


@pytest.mark.parametrize("t", [np.linspace(0, 1, 64), np.linspace(0, 1, 64) ** 1.5])
def test_areas_can_be_preserved(X, t):
    areas = np.trapezoid(ernbench.align(X, t=t).apply(X, preserve_area=True), t)
    assert areas == pytest.approx(np.trapezoid(X, t))
    assert ernbench.align(X, "none", t=t).apply(X, preserve_area=True) == pytest.approx(X)
