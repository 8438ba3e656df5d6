import numpy as np
import pytest

import ernbench


@pytest.mark.parametrize("t", [np.linspace(0, 1, 64), np.linspace(0, 1, 64) ** 1.5])
def test_areas_can_be_preserved(X, t):
    areas = np.trapezoid(ernbench.align(X, t=t).apply(X, preserve_area=True), t)
    assert areas == pytest.approx(np.trapezoid(X, t))
    assert ernbench.align(X, "none", t=t).apply(X, preserve_area=True) == pytest.approx(X)


def test_a_shorter_curve_keeps_its_area_in_time_units():
    t = [np.linspace(0, span, 10 * span + 1) for span in (8, 10, 12)]
    X = [np.exp(-(((own / own[-1] - 0.5) / 0.1) ** 2)) for own in t]
    result = ernbench.align(X, t=t, ends="pinned")
    areas = np.trapezoid(result.apply(X, preserve_area=True), result.t)
    assert areas == pytest.approx([*map(np.trapezoid, X, t)], rel=1e-3)
