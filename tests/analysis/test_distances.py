import numpy as np
import pytest

import ernbench
from ernbench import align
from ernbench.analysis.distances import PairedCurves, least, nearest, pairwise
from ernbench.datasets.simulation import SHAPES, warped
from ernbench.geometry.dp.search import Search
from ernbench.geometry.srvf import srvf
from ernbench.geometry.warps import identity
from tests.measures import gap

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_distances(X):
    matrix = ernbench.distances(X)
    assert matrix == pytest.approx(
        ernbench.distances(X, X), rel=1e-4
    )  # so swapping changes nothing
    assert matrix[0] == pytest.approx(
        ernbench.align(X, "dpa", template=X[0], max_step=2).amplitude_distances, 1e-4
    )
    assert ernbench.distances(4 * X) == pytest.approx(2 * matrix)
    noisy = warped(8, 64, 0, noise=0.1)[0]
    assert ernbench.distances(noisy[:1], noisy) == pytest.approx(
        ernbench.distances(noisy)[:1], 1e-4
    )


def test_the_distance_to_a_flat_curve_is_the_norm(X):
    norms = np.sqrt(np.abs(np.diff(X)).sum(axis=1))  # ‖q‖² is the curve's total variation
    for level in (0.0, 3e6):
        flat = np.full((1, 64), level)
        assert ernbench.distances(X, flat)[:, 0] == pytest.approx(norms, rel=1e-6)
        assert ernbench.make("dpa").fit(flat).distance(X) == pytest.approx(norms, rel=1e-6)


@pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")
@pytest.mark.parametrize("ends", ["open", "periodic"])
@pytest.mark.parametrize("method", ["dpa", "elastic", "shift"])
def test_distances_see_through_a_cut_or_a_turn(method, ends):
    t = np.arange(100) / 100
    whole = np.sin(2 * np.pi * t) + np.sin(6 * np.pi * t + 1) + 0.6 * np.sin(10 * np.pi * t)
    other = 3 * np.exp(-(((t - 0.5) / 0.1) ** 2))
    varied = [whole[:70], whole[25:]] if ends == "open" else [np.roll(whole, k) for k in (31, 60)]
    X = [whole, *varied, whole + 0.01 * t * (1 - t), other]
    found = ernbench.distances(X, method=method, ends=ends)
    assert found == pytest.approx(found.T) and not found.diagonal().any()
    assert found[0, 1:3].max() < 0.4 * found[:3, 4].min()
    if method == "dpa":
        assert ernbench.distances(X[1:], X, ends=ends) == pytest.approx(
            found[1:], rel=0.03, abs=0.05
        )


@pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")
def test_a_short_overlap_does_not_win():
    """Both curves begin and end flat, so the end of one matches the start of the other exactly."""
    t = np.linspace(0, 1, 100)
    peak = np.exp(-(((t - 0.5) / 0.08) ** 2))
    X = [peak, -peak, peak * np.cos(40 * t)]
    pinned, opened = (ernbench.distances(X, ends=ends)[0, 1:] for ends in ("pinned", "open"))
    assert (opened > 0.5 * pinned).all()
    for method in ("dpa", "shift", "elastic"):
        result = ernbench.align([0.6 * peak, 1.5 * peak], method, ends="open", template=peak)
        assert result.observed.mean() > 0.8


def test_a_curve_with_plateaus_is_at_distance_zero_from_itself():
    curve = np.clip(SHAPES["wave"](np.linspace(0, 1, 900)), -0.2, 0.3)
    assert gap(align([curve], template=curve).warps, identity(1, 900)) < 1e-12
    assert not ernbench.distances([curve, curve]).any()


@pytest.mark.parametrize("options", [{}, {"max_step": 4, "penalty": 2, "max_shift": 5}])
def test_a_matrix_in_tiles_is_the_one_that_is_found_row_by_row(monkeypatch, options):
    X = warped(75, 40, 0, noise=0.02)[0]
    X[70] = X[3]
    monkeypatch.setattr("ernbench.analysis.distances._TILE", 1)
    among, between = ernbench.distances(X, **options), ernbench.distances(X[:9], X, **options)
    monkeypatch.setattr("ernbench.analysis.distances.suits_a_matrix", lambda *_: False)
    assert among == pytest.approx(ernbench.distances(X, **options), 1e-3)
    assert between == pytest.approx(among[:9], 1e-3) and among[3, 70] < 1e-9


def test_the_default_has_few_moves_and_more_can_be_asked_for(X):
    few, many = ernbench.distances(X), ernbench.distances(X, max_step=10)
    assert np.array_equal(few, ernbench.distances(X, max_step=2))
    assert (many <= few * 1.001).all() and many.sum() < few.sum()


def test_the_nearest_of_many_are_found_among_candidates():
    q = srvf(warped(120, 50, 0, noise=0.02)[0][:, None])
    rows, columns = (
        PairedCurves(x, np.ones((len(x), 1)), np.zeros(len(x))) for x in (q[:9], q[9:])
    )
    found = nearest(Search(5, 1.0), rows, columns, 3, 1)
    expected = least(pairwise(Search(5, 1.0), rows, columns, 1), 3)
    assert (found[0] == expected[0]).mean() > 0.9 and found[1] == pytest.approx(expected[1], 0.05)
