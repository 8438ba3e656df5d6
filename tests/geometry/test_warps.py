import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ernbench.datasets.simulation import warped
from ernbench.geometry import warps as w


@given(st.integers(0, 10_000))
def test_inverting_and_centring(seed):
    warps = warped(5, 200, seed)[1]
    assert np.abs(w.compose(warps, w.invert(warps)) - w.identity(5, 200)).max() < 1e-9
    assert np.abs(w.centre(warps).mean(axis=0) - w.identity(1, 200)).max() < 1e-9


def test_phase_distance_of_a_known_warp():
    assert w.phase_distance(w.identity(1, 5000) ** 2) == pytest.approx(np.arccos(8**0.5 / 3), 1e-4)


@pytest.mark.parametrize("bad", [[0, 0.6, 0.4, 1], [0.1, 0.2, 0.3, 1], [0, np.nan, 0.5, 1], [0, 1]])
def test_invalid_warps_are_refused(bad):
    with pytest.raises(ValueError, match="Invalid warps"):
        w.checked([bad], (1, 4))


@given(st.integers(2, 30), st.integers(2, 30))
def test_resampling_matches_interpolation(before, after):
    values = np.random.default_rng(before).normal(size=(2, 3, before))
    expected = np.interp(np.linspace(0, 1, after), np.linspace(0, 1, before), values[1, 2])
    assert w.resample(values, after)[1, 2] == pytest.approx(expected)
    assert w.resample(torch.tensor(values), after)[1, 2].numpy() == pytest.approx(expected)
