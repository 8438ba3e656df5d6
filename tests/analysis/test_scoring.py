"""Warps that were made elsewhere."""

import numpy as np
import pytest

import ernbench
from ernbench.geometry.warps import resample
from ernbench.support import DataNote
from tests.known_warps import EXPECTED, MARKS, TIMES, TRUE, WARPS, X
from tests.samples import seasons, three_peaks

pytestmark = pytest.mark.filterwarnings("error::ernbench.support.DataNote")


@pytest.mark.parametrize("ends", ["open", "periodic"])
def test_a_results_warps_score_as_the_result_does(ends):
    X = seasons(40)[0] if ends == "periodic" else [resample(x, 150) for x in three_peaks()[0]]
    result = ernbench.align(X)
    with pytest.warns(DataNote, match=f"ends='{ends}'"):
        assert ernbench.score(X, result.warps) == pytest.approx(result.scores())
    inverted = ernbench.score(X, result.inverse_warps, inverse=True, ends=ends)
    assert inverted["variance"] == pytest.approx(result.scores()["variance"], rel=0.1)


def test_scores_agree_with_an_alignments_own():
    result = ernbench.align(X)
    assert ernbench.score(X, result.warps) == pytest.approx(result.scores())
    assert EXPECTED["warp_error"] < 2e-4 and EXPECTED["landmark_error"] < 0.08


@pytest.mark.parametrize(
    ("units", "scale", "start"), [("time", 20, 10), ("samples", 40, 0), ("samples-from-1", 40, 1)]
)
def test_other_units_are_converted_only_when_named(units, scale, start):
    warps, true = start + scale * WARPS, start + scale * TRUE
    assert ernbench.score(X, warps, TIMES, MARKS, true, units=units) == pytest.approx(EXPECTED)
    for wrong in {"fractions", "samples", "samples-from-1"} - {units}:
        with pytest.raises(ValueError, match=f"They fit units='{units}'"):
            ernbench.score(X, warps, TIMES, units=wrong)


def test_the_other_direction():
    assert ernbench.score(X, TRUE, TIMES, MARKS, TRUE, inverse=True) == pytest.approx(EXPECTED)
    with pytest.warns(DataNote, match="inverses of these warps fit far better"):
        assert ernbench.score(X, TRUE, true_warps=TRUE)["warp_error"] > 0.05


def test_an_uneven_grid():
    t = np.linspace(0, 1, 150) ** 1.5
    powers = np.array([[0.8], [1.0], [1.25]])
    scores = ernbench.score(np.sin(9 * t**powers), t ** (1 / powers), t, true_warps=t**powers)
    assert scores["warp_error"] < 1e-3 and scores["variance"] < 1e-3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"warps": WARPS.T}, "Transpose"),
        ({"warps": WARPS[:, ::-1]}, "falls"),
        ({"warps": WARPS * [[np.nan]]}, "missing"),
        ({"landmarks": MARKS + 100}, "runs from 0 to 40"),
        ({"landmarks": WARPS[:, [12]]}, "not as fractions"),
        ({"landmarks": MARKS[:3]}, "a row for each"),
        ({"units": "sampels"}, "'samples'"),
    ],
)
def test_what_does_not_fit_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        ernbench.score(X, **{"warps": WARPS} | arguments)
