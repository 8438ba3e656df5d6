import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from ernbench import align
from ernbench.datasets.simulation import SHAPES
from tests.measures import gap
from tests.samples import GRID

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_opposite_warps_have_the_identity_as_their_mean():
    result = align([SHAPES["wave"](GRID + s * np.sin(np.pi * GRID)) for s in (-0.08, 0.08)])
    assert gap(result.warps.mean(axis=0), GRID) < 0.005 < gap(result.warps[0], GRID)


def test_running_out_of_iterations_warns(X):
    with pytest.warns(ConvergenceWarning, match="history"):
        assert len(align(X, max_iter=2).history) == 2
