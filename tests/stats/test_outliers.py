import numpy as np
import pytest

import ernbench
from tests.samples import T, two_peaks


def test_outliers_are_flagged_and_do_not_move_the_median():
    X = two_peaks()
    clean = ernbench.align(X, t=T)
    X[3] += 0.8 * np.exp(-(((T - 45) / 2) ** 2))
    X[7, 50], X[9] = -9999, 30 * X[9]
    X[11] = np.interp(T - 9 * np.sin(np.pi * T / 50), T, X[11])
    result = ernbench.align(X, t=T)
    table = result.table()
    assert np.flatnonzero(table.outlier).tolist() == [3, 7, 9, 11]
    assert table.largest_shift[11] == pytest.approx(9, abs=2.5)
    assert (
        np.abs(result.median() - clean.template).max()
        < 0.12
        < np.abs(result.template - clean.template).max()
    )


def test_few_ordinary_curves_are_flagged():
    rates = [ernbench.align(two_peaks(seed)).table().outlier.mean() for seed in range(30)]
    assert np.mean(rates) < 0.025
