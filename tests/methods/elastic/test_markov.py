import numpy as np
import pytest

import ernbench
from ernbench.curves.validation import as_curves
from ernbench.datasets import planted
from tests.samples import three_peaks

pytestmark = pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")


def test_a_record_that_starts_late_by_its_clock_is_read_so():
    X, peaks = three_peaks(cut=0, heights=(1, 1, 1))
    X = np.array(X)
    X[:5, :52] = np.nan
    result = ernbench.align(X, ends="open")
    assert np.ptp(result.to_template(peaks[:, 1])) < 1.5
    assert not result.observed[:5, :45].any() and result.observed[:, 60:].all()


@pytest.mark.parametrize("family", ["cut", "rotated"])
def test_planted_warps_are_recovered(family):
    t = np.linspace(0, 1, 150)
    shape = np.sin(2 * np.pi * t) + np.sin(6 * np.pi * t + 1) + 0.5 * np.sin(16 * np.pi * t)
    X, truth, ends = planted.plant(as_curves(shape[None]), f"{family}-white", "test")
    result = ernbench.align(X, ends=ends.name)
    scores = ernbench.score(X, result.warps, true_warps=truth, ends=ends.name)
    assert scores["warp_error"] < 0.005 < 0.05 < scores["warp_error_before"]
    assert 0.3 < result.check() / (149 * scores["warp_error"]) < 3
