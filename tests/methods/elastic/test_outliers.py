import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from ernbench import align, load, make
from ernbench.datasets.simulation import warped
from ernbench.geometry import warps as w
from ernbench.support import DataNote
from tests.measures import relative_error

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("fault", [slice(40, 41), slice(0, 1), slice(40, 60)])
def test_a_wild_sample_moves_no_other_curve(fault):
    X, truth = warped(21, 100, 0, noise=0.02)
    before = align(X)
    X[7, fault] = -9999
    with pytest.warns(DataNote, match="Flagged 1 curve .*: 7"):
        result = align(X)
    now, then = (w.centre(np.delete(r.warps, 7, axis=0)) for r in (result, before))
    assert np.abs(now - then).mean() < 0.004
    assert np.flatnonzero(result.flagged).tolist() == [7] and result.template.min() > -0.1
    assert fault.stop - fault.start > 1 or relative_error(truth, result.warps) < 0.1


@pytest.mark.parametrize("reach", [0.1, 4])
def test_blank_runs_stay_still_and_move_no_other(reach):
    X = warped(20, 120, 0, noise=0.02)[0]
    blanks = gaussian_filter1d(np.random.default_rng(0).normal(size=(4, 120)), reach)
    with pytest.warns(DataNote, match="Flagged 4 curves"):
        result = align(np.vstack([X, 0.02 * blanks / blanks.std()]))
    assert result.flagged[20:].all() and (result.warps[20:] == result.grid).all()
    assert np.abs(result.warps[:20] - align(X).warps).max() < 0.002


def test_curves_that_are_only_small_or_large_are_not_flagged():
    X, truth = warped(20, 100, 0, noise=0.01)
    result = align(X * np.geomspace(0.02, 50, 20)[:, None])
    assert not result.flagged.any() and relative_error(truth, result.warps) < 0.08


def test_wild_samples_in_half_of_the_curves_are_all_found():
    X = warped(20, 100, 0, noise=0.02)[0]
    X[np.arange(10), 8 * np.arange(1, 11)] = -9999
    with pytest.warns(DataNote, match="Flagged 10 curves as holding a wild sample"):
        assert align(X).template.min() > -0.1


def test_a_saved_model_judges_one_new_curve_by_those_that_it_was_fitted_to(tmp_path):
    X = warped(21, 100, 0, noise=0.01)[0]
    make().fit(X[:20]).save(tmp_path / "model")
    model = load(tmp_path / "model")
    tables = [model.align(x[None]).table() for x in (X[20], X[20] / 10, X[20].clip(None, 0.25))]
    assert [table.outlier[0] for table in tables] == [False, True, True]
    assert [table.reason[0] for table in tables[:2]] == ["", "far from the rest in amplitude"]
