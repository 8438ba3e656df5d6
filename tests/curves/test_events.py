import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench.support import DataNote, InputError
from tests.recordings.made_up import rhythm
from tests.samples import bump

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
RNG, T = np.random.default_rng(0), np.linspace(0, 800, 100)
PEAKS = [250, 550] + RNG.normal(0, 25, (60, 2))
CURVES = bump(T, PEAKS[..., None], 30).sum(axis=1) + RNG.normal(0, 0.02, (60, 100))
TRUTH = PEAKS + RNG.standard_t(3, PEAKS.shape)
IDS = [f"p{k}" for k in range(60)]


@pytest.fixture(scope="module")
def result():
    return ernbench.align(pd.DataFrame(CURVES, pd.Index(IDS, name="id"), T))


def some(count, seed=0):
    return np.where(np.random.default_rng(seed).permutation(60)[:, None] < count, TRUTH, np.nan)


def test_marks_come_back_and_the_rest_are_near(result):
    events = result.events(some(10))
    assert np.array_equal(events.times[events.marked], TRUTH[events.marked])
    assert np.array_equal(events.low[events.marked], events.high[events.marked])
    assert np.abs(events.times - TRUTH).mean() < 3
    assert (events.error < 0.2 * events.unaligned_error).all() and "no better" not in repr(events)
    assert list(events.to_frame())[:3] == ["event 1", "event 1 low", "event 1 high"]
    assert len(events.plot().axes) == 3


def test_the_errors_are_those_of_leaving_each_curve_out(result):
    marks = some(5)
    misses, unaligned = [], []
    for row in np.flatnonzero(np.isfinite(marks[:, 0])):
        others = np.where(np.arange(60)[:, None] == row, np.nan, marks)
        misses.append(result.events(others).times[row] - marks[row])
        unaligned.append(np.nanmedian(others, axis=0) - marks[row])
    events = result.events(marks)
    assert events.error == pytest.approx(np.abs(misses).mean(axis=0))
    assert events.unaligned_error == pytest.approx(np.abs(unaligned).mean(axis=0))


@pytest.mark.parametrize("method", ["elastic", "dpa", "shift"])
def test_nine_in_ten_lie_in_their_intervals(method):
    aligned, covered = ernbench.align(CURVES, method, t=T), []
    for seed in range(60):
        events = aligned.events(some(10, seed))
        both = (events, TRUTH), (events.between(*events.names), np.diff(TRUTH))
        covered.append([((e.low <= x) & (x <= e.high))[~e.marked].mean() for e, x in both])
    assert np.mean(covered, axis=0) == pytest.approx([0.9, 0.9], abs=0.05)


def test_too_few_marks_say_how_many_it_takes(result):
    one, six = result.events(some(1)), result.events(some(6))
    assert np.isfinite(one.times).all() and np.isnan(one.error).all()
    assert np.isnan(six.low[~six.marked]).all() and "needs 9 marks, so 3 more" in repr(six)


def test_it_says_where_alignment_is_no_better(result):
    assert "no better" in repr(result.events(np.where(np.isnan(some(10)), np.nan, [250, 550])))


def test_a_frame_is_matched_by_id(result):
    frame = pd.DataFrame(some(10), IDS, ["a", "b"]).dropna()[::-1]
    expected = result.events(some(10)).times
    for marks in (frame, frame.rename_axis("id").reset_index(), frame.astype("Float64")):
        assert np.array_equal(result.events(marks).times, expected)
    assert result.events(frame["b"]).names == ["b"]


def test_periodic_events_go_round_the_period():
    t, peaks = np.arange(48.0), np.random.default_rng(0).normal(0, 2, 20) % 48
    X = np.exp(3 * np.cos(2 * np.pi * (t - peaks[:, None]) / 48))
    events = ernbench.align(X, ends="periodic").events(np.where(np.arange(20) < 10, peaks, np.nan))
    assert np.abs((events.times[:, 0] - peaks + 24) % 48 - 24).max() < 0.5
    assert events.error < 0.5 < events.unaligned_error < 4


def test_marks_of_a_recording_find_their_cycles():
    values, edges = rhythm(n=12)
    aligned = ernbench.align(ernbench.segment(np.r_[values, np.full(400, 2.0)], example=edges[1:3]))
    with pytest.warns(DataNote, match="in no cycle"):
        events = aligned.events({"peak": [edges[7] + 30, edges[2] + 30, len(values) + 200]})
    assert np.flatnonzero(events.marked).tolist() == [2, 7]
    with pytest.raises(InputError, match="twice"):
        aligned.events({"peak": [edges[2] + 30, edges[2] + 60]})


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        (TRUTH[:5], "a row for each of the 60"),
        (TRUTH + 700, "but runs from 0 to 800"),
        (TRUTH * [1, np.nan], "No curve has a mark for 'event 2'"),
        (pd.DataFrame({"a": [250.0]}, ["p99"]), "No curve has the id p99"),
        (pd.DataFrame({"a": [250.0, 260]}, ["p1", "p1"]), "twice"),
        ({"a": [250.0]}, "only for cycles"),
    ],
)
def test_bad_marks_are_refused(result, marks, message):
    with pytest.raises(InputError, match=message):
        result.events(marks)
