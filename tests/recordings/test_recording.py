import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench import segment
from ernbench.recordings.recording import MAX_SAMPLES, Recording
from ernbench.support import InputError
from tests.recordings.made_up import PHASES, beat, held, middles, rhythm

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
VALUES, EDGES = rhythm(n=12)
SECONDS = 50 + np.arange(len(VALUES)) / 100


def test_means_are_integrals():
    times = np.sort(np.random.default_rng(0).uniform(0, 10, 400))
    means = Recording.of(3 * times, times).means(np.arange(1.0, 9))[0]
    assert np.diff(means) == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize("form", ["t", "series", "frame", "read", "tall", "wide", "list"])
def test_every_form_gives_the_same_cycles_on_its_clock(form):
    frame = pd.DataFrame({"time": SECONDS, "a": VALUES, "b": -VALUES})
    arguments = {
        "t": (VALUES, SECONDS),
        "series": (pd.Series(VALUES, SECONDS),),
        "frame": (frame,),
        "read": (ernbench.read(frame),),
        "tall": (np.c_[VALUES, -VALUES], SECONDS),
        "wide": (np.array([VALUES, -VALUES]), SECONDS),
        "list": (VALUES.tolist(), SECONDS.tolist()),
    }[form]
    cycles = segment(*arguments, example=SECONDS[EDGES[2:4]])
    in_samples = segment(VALUES, example=EDGES[2:4])
    assert cycles.starts == pytest.approx(50 + in_samples.starts / 100, abs=0.02)
    assert np.atleast_2d(cycles.X[3])[0] == pytest.approx(
        np.interp(cycles.times[3], SECONDS, VALUES)
    )


def test_dates_and_a_falling_axis_are_kept():
    dates = pd.date_range("2024-03-01", periods=len(VALUES), freq="15min")
    for t in (dates.to_numpy(), 4000 - SECONDS):
        cycles = segment(VALUES, t, example=t[EDGES[2:4]])
        assert np.abs((cycles.starts - t[EDGES[:-1]]) / (t[1] - t[0])).max() < 12
        peaks = t[[start + VALUES[start:][:50].argmax() for start in EDGES[:-1]]]
        events = ernbench.align(cycles).events({"peak": peaks[:9]})
        assert np.array_equal(events.times[:9, 0], peaks[:9])
        assert (events.low[9:] < events.high[9:]).all() and len(cycles.plot().axes) == 3
        assert np.abs((events.times[9:, 0] - peaks[9:]) / (t[1] - t[0])).max() < 3
        assert len(events.plot().axes) == 2


def test_uneven_times_and_a_jump_of_the_clock():
    kept = np.random.default_rng(0).uniform(size=len(VALUES)) < 0.7
    t = np.arange(len(VALUES)) + 1e9 * (np.arange(len(VALUES)) >= EDGES[6])
    cycles = segment(VALUES[kept], t[kept], example=EDGES[2:4])
    assert (held(cycles, t[middles(EDGES).astype(int)]) == 1).all()
    assert cycles.left_out.reason.tolist() == ["gap"]


def test_a_pattern_with_times_may_have_another_rate_and_order_of_channels():
    fine = np.linspace(0, 1, 700)
    pattern = pd.DataFrame({"time": fine, "b": -beat(fine), "a": beat(fine)})
    assert (
        len(segment(pd.DataFrame({"time": SECONDS, "a": VALUES, "b": -VALUES}), pattern=pattern))
        == 12
    )
    assert len(segment(VALUES, SECONDS, pattern=beat(PHASES))) == 12


def test_what_is_no_recording_is_refused():
    with pytest.raises(InputError, match="100,000,000 samples"):
        segment(np.broadcast_to(0.0, MAX_SAMPLES + 1))
    with pytest.raises(InputError, match="one recording"):
        segment(np.ones((3, 2, 50)))
    with pytest.raises(InputError, match="infinite"):
        segment(np.r_[VALUES, np.inf])
