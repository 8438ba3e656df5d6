import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.stats import linear_model
from ernbench.stats.linear_model import LinearModel, p_values, random_signs


def naive(design, subjects, values, columns, signs):
    """Fit each point again for each row of signs, by plain least squares."""
    squares, variances = np.zeros((2, len(signs), values.shape[1]))
    for point, seen in enumerate(~np.isnan(values.T)):
        X, y, own = design[seen], values[seen, point], subjects[seen]
        others = np.delete(X, columns, axis=1)
        null, hat = (np.eye(len(y)) - others @ np.linalg.pinv(others)), X @ np.linalg.pinv(X)
        term = np.linalg.qr(null @ X[:, columns])[0]
        for k, row in enumerate(signs):
            resampled = row[own] * (null @ y)
            left = resampled - hat @ resampled
            squares[k, point] = np.square(term.T @ resampled).sum()
            variances[k, point] = linear_model._POOLED * len(columns) * left @ left / (len(y) - 4)
            for rows in (own == subject for subject in set(own)):
                part = term[rows]
                leverage = np.trace(part.T @ hat[np.ix_(rows, rows)] @ part) / np.square(part).sum()
                variances[k, point] += np.square(part.T @ left[rows]).sum() / (1 - leverage)
    return squares / (variances + linear_model._FLOOR * variances.mean(axis=1, keepdims=True))


@given(st.integers(0, 999), st.integers(1, 2), st.sampled_from([[1], [2, 3]]))
def test_the_resamples_are_refits(seed, repeats, columns):
    rng, subjects = np.random.default_rng(seed), np.arange(14).repeat(repeats)
    design = np.c_[np.ones(len(subjects)), rng.normal(size=(len(subjects), 3))]
    values, signs = rng.normal(size=(len(subjects), 5)), random_signs(6, 14, seed)
    values[:2, 3:] = np.nan
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(linear_model, "_MOST_CORRELATION", 0.0)
        found = LinearModel(design, subjects, values).test(np.array(columns), signs)
    expected = naive(design, subjects, values, columns, signs)
    assert found.statistics == pytest.approx(expected[0], rel=1e-3, abs=1e-5)
    assert found.largest == pytest.approx(expected.max(axis=1), rel=1e-3)


def test_coefficients_are_generalised_least_squares():
    from statsmodels.api import GLS

    rng, subjects = np.random.default_rng(0), np.repeat(np.arange(12), [1, 2, 3] * 4)
    design = np.c_[np.ones(24), rng.normal(size=(24, 2))]
    values = rng.normal(size=(24, 300)) + 2 * rng.normal(size=(12, 300))[subjects]
    model = LinearModel(design, subjects, values)
    correlation = model._correlation()
    assert correlation == pytest.approx(0.8, abs=0.15)
    covariance = correlation * (subjects[:, None] == subjects) + (1 - correlation) * np.eye(24)
    assert model.coefficients[:, 7] == pytest.approx(
        GLS(values[:, 7], design, covariance).fit().params
    )


@pytest.mark.slow
def test_a_small_group_that_varies_more_raises_no_more_alarms_and_bands_cover():
    rng, is_small = np.random.default_rng(0), np.arange(40) < 8
    design, alarms, covers = np.c_[np.ones(40), is_small], [], []
    for seed in range(400):
        values = rng.normal(size=(40, 20)).cumsum(axis=1) * np.where(is_small, 4, 1)[:, None]
        model, signs = LinearModel(design, np.arange(40), values), random_signs(199, 40, seed)
        alarms.append(p_values([model.test(np.array([1]), signs)]).min() <= 0.05)
        errors, largest = model.margins(1, signs)
        covers.append((np.abs(model.coefficients[1]) <= np.quantile(largest, 0.95) * errors).all())
    assert 0.02 < np.mean(alarms) < 0.08 and 0.9 < np.mean(covers) < 0.99
