import numpy as np
import pytest

import ernbench

pytestmark = pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")


@pytest.mark.parametrize("method", ["shift", "affine"])
@pytest.mark.parametrize("width", [5, 15])
def test_delays_are_found_between_samples(method, width):
    t, delays = np.arange(100.0), np.array([[-10], [0], [10], [3.3]])
    result = ernbench.align(2 + np.tanh((t - 50 - delays) / width) * [[1], [2], [1], [3]], method)
    assert result.warp_times - result.warp_times[1] == pytest.approx(delays + 0 * t, abs=0.05)
    assert result.phase_distances.max() < 1e-6


def test_affine_finds_a_stretch_and_shift_keeps_each_width():
    t, centres, widths = np.linspace(0, 10, 200), np.c_[[4, 5, 6.1]], np.c_[[0.7, 1, 1.3]]
    X, template = np.exp(-(((t - centres) / widths) ** 2)), np.exp(-((t - 5) ** 2))
    stretched = ernbench.align(X, "affine", t, template=template)
    assert stretched.warp_times == pytest.approx(centres + widths * (t - 5), abs=0.01)
    shifted = ernbench.align(X, "shift", t, template=template)
    assert shifted.aligned == pytest.approx(np.exp(-(((t - 5) / widths) ** 2)), abs=0.01)
