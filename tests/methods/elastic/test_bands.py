import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import uniform_filter1d

from ernbench.methods.elastic import bands

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@given(st.integers(3, 60), st.integers(0, 70))
def test_the_blur_matches_scipy(length, radius):
    values, size = (
        np.random.default_rng(radius).normal(size=(2, length)),
        2 * min(radius, length - 1) + 1,
    )
    expected = uniform_filter1d(uniform_filter1d(values, size), size)
    assert bands.blur(values, radius) == pytest.approx(expected)


def test_the_bands_share_out_white_noise():
    split = bands.split(np.random.default_rng(0).normal(size=(400, 128)))
    assert np.square(split).mean(axis=(0, 2)) == pytest.approx(bands.shares(128)[:, 0], rel=0.1)
