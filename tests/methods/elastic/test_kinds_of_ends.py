import numpy as np
import pytest

import ernbench
from ernbench.datasets.simulation import warped
from ernbench.geometry.ends import PERIODIC
from ernbench.geometry.warps import resample
from tests.samples import seasons, three_peaks

pytestmark = pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")


@pytest.mark.parametrize("form", ["shorter", "padded", "stretched", "missing"])
@pytest.mark.parametrize("heights", [(1, 0.8, 1.1), (1, 1, 1), (1, 0.7, 2)])
def test_records_that_stop_early_match_their_own_part(form, heights):
    X, peaks = three_peaks(heights=heights)
    lengths = np.array([[len(x)] for x in X])
    if form == "stretched":
        X, peaks = [resample(x, 150) for x in X], peaks * 149 / (lengths - 1)
    elif form != "shorter":
        X = np.array([np.r_[x, np.full(150 - len(x), np.nan)] for x in X])
    options = {"ends": "open", "trailing_nan": "missing"} if form == "missing" else {}
    result = ernbench.align(X, **options)
    assert result.ends == "open" and "curves lacked a part" in result.summary()
    assert np.ptp(result.to_template(peaks), axis=0).max() < 0.01 * np.ptp(result.t)
    assert result.observed[:, 8:88].all() and result.observed[6:].mean() > 0.99
    assert not result.observed[:6, 112:].any()
    assert result.template[110:130].max() == pytest.approx(heights[2], rel=0.12)


@pytest.mark.parametrize("length", [12, 52, 365])
def test_a_peak_across_the_years_end_stays_one_peak(length):
    X, peaks = seasons(length)
    result = ernbench.align(X)
    assert result.ends == "periodic" and f"period of {length}" in result.summary()
    assert result.aligned.shape == X.shape and result.template.max() > 0.85
    carried = result.to_template(peaks) / length
    assert PERIODIC.gaps(carried, carried[0]).std() < 0.02
    assert result.from_template(result.to_template(peaks)) == pytest.approx(peaks)
    assert result.scores()["variance_before"] == pytest.approx(X.var(axis=0).mean())


@pytest.mark.parametrize("closed", [False, True])
def test_laps_from_different_starts_give_a_template_on_the_track(closed):
    rng, t = np.random.default_rng(0), np.linspace(0, 1, 120, endpoint=closed)
    angle = 2 * np.pi * (t + rng.uniform(size=(12, 1)) + 0.02 * np.sin(2 * np.pi * t))
    X = np.stack([1.5 * np.cos(angle), np.sin(angle)], axis=1)
    x, y = ernbench.align(X).template
    assert np.hypot(x / 1.5, y) == pytest.approx(1, abs=0.01)


def test_ordinary_curves_keep_pinned_ends():
    """Among them, a record that goes on flat where others have a third peak."""
    lacking = np.array(three_peaks(cut=0)[0])
    lacking[:4, 100:] = np.random.default_rng(0).normal(0, 0.02, (4, 50))
    sets = [warped(20, 100, k, shape, noise=0.03)[0] for k, shape in enumerate(["peak", "twin"])]
    ragged = [resample(x, 60 + 3 * k) for k, x in enumerate(sets[1])]
    noise = np.random.default_rng(0).normal(size=(20, 60))
    for X in (*sets, ragged, lacking, seasons(52, centre=0.5)[0], noise):
        result = ernbench.align(X)
        assert "kept pinned" in result.summary() and result.observed.all()
        assert np.array_equal(result.warps, ernbench.align(X, ends="pinned").warps)


def test_one_record_that_stops_early_opens_the_ends():
    assert {ernbench.align(three_peaks(seed, cut=1)[0]).ends for seed in range(3)} == {"open"}


@pytest.mark.parametrize("ends", ["auto", "periodic"])
@pytest.mark.parametrize("seed", range(3))
def test_a_rhythm_is_not_turned_by_whole_cycles(ends, seed):
    rng, hours = np.random.default_rng(seed), np.arange(120.0)
    delays = rng.normal(0, 1.5, (16, 1))
    X = np.sin(2 * np.pi * (hours - delays) / 24) + rng.normal(0, 0.1, (16, 120))
    shifts = ernbench.align(X, ends=ends).warp_times - hours
    assert shifts[:, 60] == pytest.approx((delays - delays.mean()).ravel(), abs=0.7)
