import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.datasets.simulation import warped
from ernbench.geometry.smoothing import choose_bandwidth, smooth, smooth_round


def test_periodic_smoothing_is_the_penalised_fit_on_a_circle():
    values, bandwidth = np.random.default_rng(0).normal(size=12), 0.05
    second = np.roll(np.eye(12), 1, 0) - 2 * np.eye(12) + np.roll(np.eye(12), -1, 0)
    expected = np.linalg.solve(np.eye(12) + (12 * bandwidth) ** 4 * second.T @ second, values)
    found = smooth_round(np.r_[values, values[0]], bandwidth)
    assert found == pytest.approx(np.r_[expected, expected[0]])


def test_smoothing_leaves_clean_curves_alone_and_removes_noise():
    clean, noisy = (warped(20, 150, 0, noise=noise)[0] for noise in (0, 0.1))
    assert choose_bandwidth([clean]) == 0
    assert np.std(smooth(noisy, choose_bandwidth([noisy])) - clean) < 0.045


@given(st.integers(3, 40), st.floats(0.001, 0.5))
def test_the_smoother_is_the_documented_minimiser(length, bandwidth):
    curve, bends = np.random.default_rng(length).normal(size=length), np.diff(np.eye(length), 2, 0)
    system = np.eye(length) + (bandwidth * (length - 1)) ** 4 * bends.T @ bends
    assert smooth(curve, bandwidth) == pytest.approx(np.linalg.solve(system, curve), abs=1e-7)


def test_a_straight_line_is_not_smoothed():
    assert smooth(np.linspace(2, 5, 10_000), 0.1) == pytest.approx(np.linspace(2, 5, 10_000))
