"""What the tests of the searches share."""

import pytest
from hypothesis import strategies as st

from ernbench.geometry.dp import reference

penalties, seeds = st.sampled_from([0, 0.3, 5]), st.integers(0, 999)


def assert_best(search, template, q, warps, band=None, rel=1e-5):
    search.ends.checked(warps, (len(q), q.shape[2] + 1))
    best = [reference.solve(search.of([k]), template, one, band)[1] for k, one in enumerate(q)]
    assert search.value(template, q, warps) == pytest.approx(best, rel, 1e-5 * q.shape[2])
