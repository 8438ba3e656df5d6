import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.geometry.dp import matrix, reference
from ernbench.geometry.dp.problem import Problem
from tests.geometry.dp.checks import penalties


@given(
    st.integers(1, 6),
    st.integers(1, 40),
    st.integers(1, 3),
    penalties,
    st.sampled_from([0, 0.1, 1]),
)
def test_the_values_are_those_of_the_reference(max_step, cells, channels, penalty, shift):
    problem = Problem(max_step, penalty, shift)
    q = np.random.default_rng(cells).normal(size=(37, channels, cells))
    best = [[reference.solve(problem, template, one)[1] for one in q[2:]] for template in q[:2]]
    assert matrix.values(problem, q[:2], q[2:]) == pytest.approx(np.array(best), 1e-5, 1e-4)


@pytest.mark.parametrize("above", [-40, 0, 1, 35])
def test_only_the_part_above_a_diagonal(above):
    q = np.random.default_rng(0).normal(size=(70, 1, 9))
    whole, is_wanted = matrix.values(Problem(2), q, q), np.triu(np.ones((70, 70), bool), above)
    assert np.array_equal(
        matrix.values(Problem(2), q, q, above), np.where(is_wanted, whole, -np.inf)
    )
