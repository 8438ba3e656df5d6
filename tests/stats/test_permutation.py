from itertools import combinations

import numpy as np
import pytest

from ernbench.stats import permutation


def test_p_values_match_the_enumeration_of_all_labellings():
    values, groups = (
        np.random.default_rng(0).normal(size=(7, 1, 9)),
        np.array([0, 0, 0, 1, 1, 1, 1]),
    )
    values[3:, 0, 4] += 2
    every = np.array(
        [[k not in first for k in range(7)] for first in combinations(range(7), 3)], int
    )
    variance = values[:, 0].var(axis=0)
    gaps = [
        values[labels == 1, 0].mean(axis=0) - values[labels == 0, 0].mean(axis=0)
        for labels in every
    ]
    statistics = np.square(gaps) / (variance + 1.5 * variance.mean())
    expected = (statistics.max(axis=1)[:, None] >= statistics[0] - 1e-12).mean(axis=0)
    assert permutation.test(permutation.Design.of(groups, None), values, every).p == pytest.approx(
        expected
    )
