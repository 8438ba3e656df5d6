import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.geometry.ends import ENDS
from ernbench.methods.elastic.prior import Prior, starting_at


@given(st.integers(0, 999), st.integers(3, 12), st.sampled_from(list(ENDS)))
def test_the_banded_posterior_is_the_dense_one(seed, knots, name):
    rng, grid, ends = np.random.default_rng(seed), np.linspace(0, 1, knots), ENDS[name]
    information, wanted = rng.uniform(0, 300, (1, knots)), np.array([[0.0, 1.0, 1.0]])
    pull = information * (grid + rng.normal(0, 0.05, knots))
    before = starting_at(grid[None] + 0.05 * ends.may_move, wanted, ends)
    prior = Prior(rng.uniform(10, 500, 2))
    found = prior.posterior(information, pull, before, wanted, ends, 0.0)

    # The unknowns are a, b and the inner displacements.
    inner = np.eye(knots)[:, 1:-1]
    design, rules = np.c_[1 - grid, grid, inner], np.array([[1.0, 0], [0, 1], [-1, 1]])
    firmness = 1 / (before.slack[0] + 1e-11)
    precision, toward = np.zeros((knots, knots)), np.zeros(knots)
    precision[:2, :2], toward[:2] = rules.T * firmness @ rules, rules.T * firmness @ [0, 1, 1]
    for order, weight in enumerate(prior.weights, 1):
        differences = np.diff(inner, order, axis=0)
        precision[2:, 2:] += weight * differences.T @ differences
    covariance = np.linalg.inv(precision + design.T * information @ design)
    assert found.warps[0] == pytest.approx(
        design @ covariance @ (toward + pull[0] @ design), abs=1e-5
    )
    assert found.variances[0] == pytest.approx(np.diag(design @ covariance @ design.T), abs=1e-7)


def test_the_update_finds_the_stretch_that_made_the_warps():
    rng, grid = np.random.default_rng(0), np.linspace(0, 1, 21)
    walks = np.cumulative_sum(rng.normal(0, 0.01, (400, 20)), axis=1, include_initial=True)
    seen = grid + walks - walks[:, -1:] * grid + rng.normal(0, 0.002, walks.shape)
    information, wanted = np.full(seen.shape, 0.002**-2), np.tile([0.0, 1.0, 1.0], (400, 1))
    prior, before = (
        Prior.of_size(1e-2, 21),
        starting_at(np.tile(grid, (400, 1)), wanted, ENDS["pinned"]),
    )
    for _ in range(40):
        found = prior.posterior(
            information, information * seen, before, wanted, ENDS["pinned"], 0.0
        )
        prior = prior.updated(found)
    assert prior.weights[0] == pytest.approx(0.01**-2, rel=0.2) and prior.weights[1] < 1_500
