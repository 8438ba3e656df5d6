import numpy as np
import pytest

from ernbench import make
from ernbench.datasets.simulation import warped
from ernbench.support import DataNote

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_a_constant_channel_gives_a_wild_curve_no_say_in_the_scale():
    X = np.stack([warped(21, 100, 0, noise=0.02)[0], np.zeros((21, 100))], axis=1)
    before = make().fit(X).preparation_.weight
    X[7, 0, 40:60] = -9999
    with pytest.warns(DataNote, match="Flagged 1 curve"):
        assert make().fit(X).preparation_.weight == pytest.approx(before, rel=0.05)
