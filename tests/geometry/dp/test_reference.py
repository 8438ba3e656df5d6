import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.geometry.dp import problem, reference
from ernbench.geometry.dp.problem import Problem
from ernbench.geometry.dp.search import Search
from ernbench.geometry.ends import OPEN, PERIODIC
from tests.geometry.dp.checks import penalties, seeds
from tests.oracles import best_value, least_open_objective

PRICES = *problem.Prices(), problem.MOST_LEFT_OUT, problem.LONG_CUT


@given(st.integers(1, 24), st.integers(1, 3), st.sampled_from([0, 0.3, 5]), st.floats(0, 1))
def test_the_reference_matches_the_oracle(cells, channels, penalty, shift):
    q = np.random.default_rng(cells).normal(size=(2, channels, cells))
    problem = Problem(10, penalty, shift)
    best = best_value(q[0], q[1], 10, penalty, lambda i, j: abs(i - j) <= shift * cells + 1e-9)
    warp, value = reference.solve(problem, q[0], q[1])
    assert value == pytest.approx(best * cells)
    assert problem.value(q[0], q[1:], warp[None]) == pytest.approx(value)


@given(st.integers(1, 7), seeds, st.integers(1, 2), penalties, st.sampled_from([1.0, 0.6, 1.3]))
def test_the_open_reference_matches_every_path(cells, seed, channels, penalty, share):
    q = np.random.default_rng(seed).normal(size=(2, channels, cells))
    search = Search(3, penalty, ends=OPEN, shares=share)
    warp, value = reference.solve(search, q[0], q[1])
    least = least_open_objective(q[0], q[1], 3, penalty, share, PRICES)
    assert np.sum(q**2) - 2 * value == pytest.approx(least)
    assert search.value(q[0], q[1:], warp[None]) == pytest.approx(value)


@given(st.integers(1, 10), seeds, penalties)
def test_the_periodic_reference_matches_every_turn(cells, seed, penalty):
    q = np.random.default_rng(seed).normal(size=(2, 2, cells))
    best = max(best_value(q[0], np.roll(q[1], k, axis=1), 4, penalty) for k in range(cells))
    search = Search(4, penalty, ends=PERIODIC)
    warp, value = reference.solve(search, q[0], q[1])
    assert value == pytest.approx(best * cells)
    assert search.value(q[0], q[1:], warp[None]) == pytest.approx(value)
