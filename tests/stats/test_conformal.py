import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.stats import conformal


@given(st.lists(st.integers(-5, 5), min_size=2, max_size=12))
def test_medians_of_the_others(numbers):
    values = np.array(numbers, float)
    naive = [np.median(np.delete(values, k)) for k in range(len(values))]
    assert conformal.medians_of_the_others(values) == pytest.approx(naive)


@pytest.mark.parametrize(("n", "rank"), [(9, 9), (10, 10), (18, 18), (19, 18), (99, 90)])
def test_the_bound_is_the_order_statistic_that_covers_nine_in_ten(n, rank):
    assert conformal.bound(np.arange(n, 0.0, -1)) == rank
    assert np.isnan(conformal.bound(np.ones(8)))
