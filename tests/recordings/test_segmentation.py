import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d

from ernbench import align, segment
from ernbench.datasets import annotated
from ernbench.support import InputError
from tests.recordings.made_up import PHASES, beat, held, middles, rhythm, wave

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("shape", [beat, wave])
@pytest.mark.parametrize("given_as", ["example", "pattern"])
def test_every_cycle_is_found_and_cut_at_one_phase(shape, given_as):
    values, edges = rhythm(shape=shape)
    cycles = segment(values, **{given_as: edges[4:6] if given_as == "example" else shape(PHASES)})
    assert len(cycles) == 30 and (held(cycles, middles(edges)) == 1).all()
    assert np.median(np.abs(cycles.starts - edges[:-1])) < 6
    assert (cycles.scores > 0.8).all() and cycles.left_out.empty


@settings(max_examples=10)
@given(st.floats(-9, 9), st.floats(-1e3, 1e3))
def test_gain_and_level_do_not_matter(exponent, level):
    values, _ = rhythm(n=12)
    usual = segment(values, pattern=beat(PHASES))
    found = segment(10**exponent * (values + level), pattern=beat(PHASES))
    assert found.starts == pytest.approx(usual.starts, abs=2)


def test_an_example_with_generous_ends_loses_no_cycle():
    values, edges = rhythm()
    cycles = segment(values, example=(edges[4] - 15, edges[5] + 15))
    assert len(cycles) == 30 and held(cycles, middles(edges)).all()


def test_a_gain_that_grows_tenfold_loses_no_cycle():
    values, edges = rhythm()
    values *= np.geomspace(1, 10, len(values))
    assert (held(segment(values, example=edges[2:4]), middles(edges)) == 1).all()


@pytest.mark.parametrize("length", [700, 30_000])
def test_a_few_occurrences_are_found_in_a_long_recording(length):
    rng = np.random.default_rng(3)
    values = gaussian_filter1d(rng.normal(0, 0.2, length), 3)
    starts = (np.array([0.1, 0.45, 0.8]) * length).astype(int)
    for start, size in zip(starts, (88, 100, 115), strict=True):
        values[start : start + size] += beat(np.linspace(0, 1, size))
    assert segment(values, pattern=beat(PHASES)).starts == pytest.approx(starts, abs=10)


@pytest.mark.parametrize("kind", ["white", "smooth", "walk", "flat", "another rhythm", "short"])
def test_no_occurrence_gives_none(kind):
    noise = np.random.default_rng(0).normal(size=4000)
    values = {
        "white": noise,
        "smooth": gaussian_filter1d(noise, 6),
        "walk": noise.cumsum(),
        "flat": np.ones(4000),
        "another rhythm": np.sin(np.arange(4000) / 2.5) + 0.05 * noise,
        "short": noise[:30],
    }[kind]
    assert not len(segment(values, pattern=beat(PHASES)))
    assert kind == "another rhythm" or not len(segment(values))


def test_an_example_that_never_comes_again_is_found_alone():
    values = np.random.default_rng(0).normal(size=3000)
    assert segment(values, example=(500, 600)).starts == pytest.approx([500], abs=3)


def test_rests_gaps_artefacts_and_other_shapes_are_left_out_and_listed():
    values, edges = rhythm(n=50)
    rng, level = np.random.default_rng(1), np.linspace(0, 2, len(values))
    rest, gap, turn = (slice(edges[k], edges[k + 3]) for k in (8, 20, 32))
    values[rest] = level[rest] + rng.normal(0, 0.02, rest.stop - rest.start)
    values[gap] = np.nan
    values[turn] = level[turn] + 0.5 * np.sin(np.arange(turn.stop - turn.start) / 3)
    values[edges[42] + 50], values[edges[2] + 10] = -9999, np.nan
    cycles = segment(values, example=edges[4:6])
    is_spoilt = np.isin(np.arange(50), np.r_[8:11, 20:23, 32:35, 42])
    assert held(cycles, middles(edges)).tolist() == (~is_spoilt).tolist()
    unlike = ["unlike the cycles"] * 2
    assert cycles.left_out.reason.tolist() == ["rest", "gap", *unlike]
    assert cycles.left_out.start.to_numpy() == pytest.approx(edges[[8, 20, 32, 42]], abs=20)
    assert np.isnan(cycles.X[2]).sum() == 1


@pytest.mark.parametrize("given_as", ["example", "pattern", "nothing"])
def test_idle_channels_hide_nothing(given_as):
    values, edges = rhythm()
    idle = 1e3 * gaussian_filter1d(np.random.default_rng(1).normal(size=(4, len(values))), 3)
    pattern = np.r_[np.zeros((5, 100)), [beat(PHASES)]]
    options = {"example": {"example": edges[4:6]}, "pattern": {"pattern": pattern}, "nothing": {}}
    cycles = segment(np.r_[idle, [0 * values, values]], **options[given_as])
    assert (held(cycles, middles(edges)) == 1).sum() >= 29 and cycles.X[0].shape[0] == 6


@pytest.mark.slow
def test_a_long_recording_loses_no_cycle_at_the_seams_and_takes_little_memory():
    cycle = beat(np.linspace(0, 1, 1000, endpoint=False))
    values = np.tile(cycle, 1500) + np.random.default_rng(0).normal(0, 0.05, 1_500_000)
    tracemalloc.start()
    cycles = segment(values, pattern=cycle)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert cycles.starts == pytest.approx(1000 * np.arange(1500), abs=50)
    assert peak - kept < values.nbytes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"example": (0, 100), "pattern": PHASES}, "not both"),
        ({"example": (100, 1e6)}, "but the recording from 0 to"),
        ({"example": (1.2, 2.1)}, "needs at least 8"),
        ({"example": PHASES}, "the start and the stop"),
        ({"pattern": np.ones(50)}, "is flat"),
        ({"pattern": np.c_[PHASES, PHASES]}, "has 2 channels"),
        ({"pattern": np.ones((2, 2, 50))}, "must be one curve"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        segment(rhythm()[0], **options)


@pytest.mark.usefixtures("recordings")
def test_one_marked_stride_gives_every_event_of_a_real_walk():
    walk, marks = annotated.recording("gait", 2)
    strides = segment(walk, example=marks.loc[9, ["start", "stop"]])
    events = align(strides).events(dict(marks.loc[9, ["toe-off", "heel strike"]]))
    misses = np.abs(events.times - marks[events.names].to_numpy()[:, None]).min(axis=1)
    assert misses.mean() < 7
