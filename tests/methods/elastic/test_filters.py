import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.geometry.ends import OPEN, PERIODIC
from ernbench.methods.elastic.filters import in_bands, inverses


@given(st.integers(1, 70), st.integers(1, 7))
def test_the_bands_add_up_to_the_series(length, count):
    values = np.random.default_rng(length).normal(size=(2, length))
    assert in_bands(values, count).sum(axis=1) == pytest.approx(values)


def test_a_wave_lies_in_the_band_of_its_length():
    waves = np.sin(2 * np.pi * np.arange(512) / np.array([[3], [9], [36], [400]]))
    assert in_bands(waves, 6).var(axis=2).argmax(axis=1).tolist() == [0, 1, 3, 5]


@given(st.integers(0, 999), st.booleans())
def test_inverses_are_those_of_the_ends(seed, wraps):
    rng = np.random.default_rng(seed)
    warps = np.cumsum(rng.uniform(0.1, 1, (3, 9)), axis=1)
    warps = (warps - warps[:, :1]) / np.ptp(warps, axis=1, keepdims=True)
    warps = rng.uniform(-0.4, 0.4, (3, 1)) + warps * (1 if wraps else rng.uniform(0.5, 2))
    expected = (PERIODIC if wraps else OPEN).to_template(warps, np.linspace(0, 1, 14))
    assert inverses(warps, np.full(3, 13), 14, wraps) == pytest.approx(expected)
