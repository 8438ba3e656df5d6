from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.recordings.matches import Matches


@given(st.integers(0, 999))
def test_the_tiling_is_the_best_of_all(seed):
    starts, lengths, fits = np.random.default_rng(seed).uniform(0.1, [[6], [2], [1]], (3, 8))
    matches = Matches(starts, starts + lengths, fits, fits, fits)

    def worth(some):
        cores = sorted(np.c_[some.starts, some.stops] @ [[0.9, 0.1], [0.1, 0.9]], key=min)
        return (some.fits**4).sum() * all(a[1] <= b[0] for a, b in pairwise(cores))

    best = max(worth(matches.where(np.array(rows))) for rows in product([False, True], repeat=8))
    assert worth(matches.tiled(np.array([0.1, 0.9]))) == pytest.approx(best)
