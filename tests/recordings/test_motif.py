import numpy as np
import pytest

from ernbench import segment
from tests.recordings.made_up import PHASES, beat, held, middles, rhythm, wave
from tests.samples import bump

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def two_sounds(u):
    return bump(u, 0.3, 0.03) + 0.8 * bump(u, 0.62, 0.025)


@pytest.mark.parametrize("shape", [beat, two_sounds])
@pytest.mark.parametrize("seed", [0, 1])
def test_whole_cycles_are_found_and_cut_where_they_are_quiet(shape, seed):
    values, edges = rhythm(seed, shape=shape)
    cycles = segment(values)
    assert len(cycles) <= 30 and (held(cycles, middles(edges)) == 1).sum() >= 29
    assert np.median(np.abs(cycles.starts[:, None] - edges).min(axis=1)) < 15


@pytest.mark.parametrize("period", [20, 100, 700])
def test_an_exact_rhythm_gives_its_period_and_no_multiple(period):
    cycles = segment(wave(np.arange(30 * period) / period))
    assert np.diff(cycles.starts) == pytest.approx(period, rel=0.06) and len(cycles) >= 28


def test_what_repeats_at_odd_times_is_found():
    values = np.random.default_rng(0).normal(0, 0.03, 9000)
    starts = np.array([400, 1100, 3300, 4500, 7600, 8500])
    for start in starts:
        values[start : start + 100] += beat(PHASES)
    cycles = segment(values)
    assert len(cycles) == 6 and held(cycles, starts + 40).all()
