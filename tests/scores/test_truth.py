import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.datasets.simulation import warped
from ernbench.geometry import warps as w
from ernbench.geometry.ends import OPEN
from ernbench.geometry.warps import identity
from ernbench.scores import truth
from ernbench.scores.truth import warp_error

GRID = np.linspace(0, 1, 101)


def test_leaving_a_part_out_does_not_lower_the_warp_error():
    truth = warped(10, 60, 0)[1]
    still, narrow = identity(10, 60), 0.4 + 0.01 * identity(10, 60)
    errors = [warp_error(truth, warps, OPEN) for warps in (still, narrow, 9 * still - 4)]
    assert errors == pytest.approx([warp_error(truth, still)] * 3, rel=0.1)


def test_warp_error_is_zero_for_the_inverse_of_the_truth():
    truth = warped(6, 100, 0)[1]
    assert warp_error(truth, w.invert(truth)) < 1e-4
    assert warp_error(truth, w.identity(6, 100)) > 0.02


def landmarks_of(true_warps, places=(0.3, 0.7)):
    return np.array([np.interp(places, warp, GRID) for warp in true_warps])


def test_landmark_error_by_hand():
    """Three marks at 0.4, 0.5 and 0.7 lie 0.1 from their median on average. A warp that brings
    the last one in leaves a third of that."""
    marks, warps = np.array([[0.4], [0.5], [0.7], [np.nan]]), w.identity(4, 3)
    warps[2, 1] = 0.7
    assert truth.landmark_gaps(marks, w.identity(4, 3)) == pytest.approx(0.1)
    assert truth.landmark_error(marks, warps, 0.04) == pytest.approx((0.1 / 3 + 0.01) / 0.11)


@given(st.integers(0, 999), st.sampled_from([0.3, 2, 4]))
def test_a_common_warp_scores_as_no_warp_does(seed, power):
    true = warped(8, 101, seed)[1]
    marks, still = landmarks_of(true), w.identity(8, 101)
    constant = np.where((still > 0) & (still < 1), 0.5, still)
    expected = truth.scores(still, marks, true, 0.01)
    assert expected["landmark_error"] == pytest.approx(1)
    for common in (still**power, constant):
        assert truth.scores(common, marks, true, 0.01) == pytest.approx(expected)


def test_the_true_warps_score_best():
    true = warped(9, 101, 0)[1]
    scores = truth.scores(w.invert(true), landmarks_of(true), true, 0.01)
    assert scores["warp_error"] < 1e-3 and scores["landmark_error"] < 0.1
