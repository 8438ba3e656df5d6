import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.datasets.simulation import warped
from ernbench.geometry.ends import ENDS, OPEN, PERIODIC


@given(st.sampled_from(list(ENDS.values())), st.integers(0, 999))
def test_carrying_there_and_back_changes_nothing(ends, seed):
    rng, warps = np.random.default_rng(seed), warped(4, 40, seed)[1]
    if ends is OPEN:
        warps = rng.uniform(-0.3, 0.3, (4, 1)) + rng.uniform(0.7, 1.5, (4, 1)) * warps
    warps = warps + rng.uniform(size=(4, 1)) * (ends is PERIODIC)
    points = rng.uniform(*(0, 1) if ends.name == "pinned" else (-1, 2), size=(4, 9))
    assert ends.compose(warps, ends.to_template(warps, points)) == pytest.approx(points)
    assert pickle.loads(pickle.dumps(ends)) is ends
