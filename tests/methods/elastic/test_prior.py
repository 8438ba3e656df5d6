import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.methods.elastic import prior

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@given(st.integers(1, 12), st.integers(0, 99))
def test_the_banded_posterior_matches_dense_algebra(knots, seed):
    rng = np.random.default_rng(seed)
    information, pull, weights = (
        rng.random((2, knots)),
        rng.normal(size=(2, knots)),
        rng.random((2, 2)),
    )
    padded = np.eye(knots + 2)[:, 1:-1]
    forms = [d.T @ d for d in (np.diff(padded, axis=0), np.diff(padded, 2, axis=0))]
    covariance = np.linalg.inv(np.diag(information[1]) + np.tensordot(weights[1], forms, 1))
    mean = covariance @ pull[1]
    expected = (
        mean,
        np.diag(covariance),
        [mean @ f @ mean for f in forms],
        [np.sum(f * covariance) for f in forms],
    )
    *solved, log_determinant = prior._solve(information[1:], pull[1:], weights[1:])
    assert log_determinant == pytest.approx(-np.linalg.slogdet(covariance)[1])
    for found, right in zip(solved, expected, strict=True):
        assert found[0] == pytest.approx(right)
