"""Gaps, sparse visits, uneven times and cut ends are all samples that were not observed."""

import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench import align
from tests.samples import bump, three_peaks

pytestmark = pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")


def with_gaps(seed=3):
    """Three peaks, of which a gap may hide one. Also returns the peaks that are seen."""
    rng, t = np.random.default_rng(seed), np.arange(180.0)
    peaks = [40, 90, 140] + rng.normal(0, 6, (18, 1)) * [0.7, 1, 0.7]
    X = bump(t[:, None], peaks[:, None], 5) @ [1.0, 0.7, 1.2] + rng.normal(0, 0.02, (18, 180))
    first = rng.integers(15, 125, (18, 1))
    X[(t >= first) & (t < first + 38)] = np.nan
    return X, np.where((peaks < first - 6) | (peaks > first + 44), peaks, np.nan)


def test_a_gap_that_hides_a_peak_moves_no_other_and_lowers_no_template():
    X, peaks = with_gaps()
    result = align(X)
    assert np.nanstd(result.to_template(peaks), axis=0).max() < 0.5
    assert result.template.reshape(3, -1).max(axis=1) == pytest.approx([1, 0.7, 1.2], abs=0.04)
    assert (~result.observed).sum() == pytest.approx(np.isnan(X).sum(), rel=0.1)
    assert result.scores()["variance"] < 1.5 * 0.02**2
    assert result.to_frame().isna().to_numpy().tolist() == (~result.observed).tolist()
    in_gaps, elsewhere = result.timing_sd[~result.observed], result.timing_sd[result.observed]
    assert in_gaps.mean() > elsewhere.mean()


def test_a_gap_in_one_channel_hides_nothing_of_another():
    X = with_gaps()[0]
    whole = np.nan_to_num(X)
    result = align(np.stack([X, whole], axis=1))
    missing = result.to_frame().isna().to_numpy().reshape(18, 2, -1).sum(axis=(0, 2))
    assert result.observed.all() and missing[0] > 600 and missing[1] == 0


def test_sparse_visits_find_each_peak_in_the_users_units():
    rng = np.random.default_rng(11)
    peaks = rng.normal(50, 4, 70)
    days = [np.sort(rng.uniform(25, 75, rng.integers(7, 13))) for _ in peaks]
    X = [
        bump(t, peak, 6) + rng.normal(0, 0.03, len(t)) for t, peak in zip(days, peaks, strict=True)
    ]
    result = align(X, t=days)
    assert len(result.t) > 50 and result.t[[0, -1]] == pytest.approx([25, 75], abs=0.3)
    found = result.from_template(result.t[result.template.argmax()])
    assert np.std(found - peaks) < 0.4 * peaks.std()
    last = np.array([t[-1] for t in days])
    assert (result.to_template(last) - last)[last < 65].max() < 10  # not stretched to the end


def test_visits_give_one_answer_as_a_long_table_and_as_a_wide_one():
    rng, weeks, group = np.random.default_rng(2), np.arange(24.0), np.repeat([0, 1], 25)
    X = bump(weeks, rng.normal(11 + 2 * group, 1)[:, None], 3) + rng.normal(0, 0.02, (50, 24))
    X[rng.permuted(np.tile(weeks, (50, 1)), axis=1) >= 8] = np.nan
    long = pd.DataFrame(X).stack().dropna().rename_axis(["id", "time"]).reset_index(name="y")
    results = align(X, t=weeks), align(long)
    assert results[0].t == pytest.approx(results[1].t)
    assert results[0].warp_times == pytest.approx(results[1].warp_times, abs=0.01)
    assert results[0].template == pytest.approx(results[1].template, abs=0.01)
    for result in results:
        found = ernbench.compare(result, group, permutations=199)
        assert found.timing_p < 0.05
        assert (found.timings[1] - found.timings[0])[12] == pytest.approx(2, abs=0.8)


def test_a_record_that_outlasts_the_rest_moves_none_of_them_and_loses_nothing():
    X = three_peaks()[0]
    before = align(X, ends="open").table().largest_shift
    X[-1] = np.r_[X[-1], bump(np.arange(55), 28, 5)]
    result = align(X, ends="open")
    assert result.table().largest_shift.median() < before.median() + 1.5
    assert len(result.t) == 205 and result.aligned[-1, 160:].max() > 0.95


@pytest.mark.parametrize("method", ["elastic", "dpa"])
def test_max_shift_is_the_same_time_in_a_short_curve_as_in_a_long_one(method):
    t = [np.arange(length, dtype=float) for length in (50, 100) * 4]
    places = np.repeat([0.35, 0.45, 0.55, 0.65], 2)
    X = [bump(own / own[-1], place, 0.08) for own, place in zip(t, places, strict=True)]
    shifts = align(X, method, t, ends="pinned", max_shift=3).table().largest_shift
    assert shifts[[0, 1, 6, 7]].to_numpy() == pytest.approx(2.75, abs=0.2501)
