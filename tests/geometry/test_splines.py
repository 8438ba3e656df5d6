import numpy as np
import pytest

from ernbench.geometry.splines import cubic_warp

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_cubic_interpolation_is_exact_for_a_parabola():
    t, places = np.linspace(0, 1, 20), np.random.default_rng(0).uniform(0.1, 0.9, (1, 30))
    assert cubic_warp((t**2)[None, None], places)[0] == pytest.approx(places**2)
