"""The search with open and periodic ends, against the reference kernel and brute force."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import best_value, least_open_objective

from ernbench.datasets.simulation import warped
from ernbench.geometry.dp import problem, reference, turning
from ernbench.geometry.dp.search import Search
from ernbench.geometry.ends import OPEN, PERIODIC
from ernbench.geometry.srvf import srvf

PRICES = *problem.Prices(), problem.MOST_LEFT_OUT, problem.LONG_CUT
penalties, seeds = st.sampled_from([0, 0.3, 5]), st.integers(0, 999)


def assert_best(search, template, q, warps, rel=1e-5):
    search.ends.checked(warps, (len(q), q.shape[2] + 1))
    best = [reference.solve(search.of([k]), template, one)[1] for k, one in enumerate(q)]
    assert search.value(template, q, warps) == pytest.approx(best, rel, 1e-5 * q.shape[2])


def laps(n, cells, seed, noise=0.0):
    """The SRVFs of a closed curve, warped and turned."""
    rng, t = np.random.default_rng(seed), np.linspace(0, 1, cells + 1)
    time = t + rng.uniform(size=(n, 1)) + rng.normal(0, 0.04, (n, 1)) * np.sin(2 * np.pi * t)
    waves = [rng.normal() * np.sin(2 * np.pi * (k * time + rng.uniform())) for k in range(1, 7)]
    return srvf((sum(waves) + rng.normal(0, noise, time.shape))[:, None])


@given(st.integers(1, 7), seeds, st.integers(1, 2), penalties, st.sampled_from([1.0, 0.6, 1.3]))
def test_the_open_reference_matches_every_path(cells, seed, channels, penalty, share):
    q = np.random.default_rng(seed).normal(size=(2, channels, cells))
    search = Search(3, penalty, ends=OPEN, shares=share)
    warp, value = reference.solve(search, q[0], q[1])
    least = least_open_objective(q[0], q[1], 3, penalty, share, PRICES)
    assert np.sum(q**2) - 2 * value == pytest.approx(least)
    assert search.value(q[0], q[1:], warp[None]) == pytest.approx(value)


@given(st.integers(1, 70), seeds, st.integers(1, 2), penalties, st.booleans())
def test_the_open_kernel_matches_the_reference(cells, seed, channels, penalty, smooth):
    rng = np.random.default_rng(seed)
    q = rng.normal(size=(3, channels, cells))
    q = q.cumsum(axis=2) if smooth else q
    search = Search(10, penalty, ends=OPEN, shares=rng.uniform(0.5, 1.2, (2, 1)))
    assert_best(search, q[0], q[1:], search.exact(q[0], q[1:]))


@given(st.integers(2, 70), seeds, st.floats(0, 0.9))
def test_open_ends_keep_within_a_shift(cells, seed, shift):
    q = np.random.default_rng(seed).normal(size=(3, 1, cells)).cumsum(axis=2)
    search = Search(10, 0.3, shift, OPEN)
    warps = search.exact(q[0], q[1:])
    assert_best(search, q[0], q[1:], warps)
    assert np.abs(warps - np.linspace(0, 1, cells + 1))[OPEN.observed(warps)].max() <= shift + 1e-9


def test_long_open_searches_match_the_reference():
    """Long enough for a guide and for the table to be rebased."""
    X = warped(4, 500, 0, "chirp", noise=0.001)[0]
    q = srvf(np.stack([X[0, 60:390], X[1, 170:], X[2, :330], X[3, 100:430]])[:, None])
    search = Search(penalty=0.2, ends=OPEN)
    assert_best(search, q[0], q[1:], search.exact(q[0], q[1:]))
    assert_best(search, q[0], q[1:], search.multiscale(q[0], q[1:]), rel=0.01)


@given(st.integers(1, 10), seeds, penalties)
def test_the_periodic_reference_matches_every_turn(cells, seed, penalty):
    q = np.random.default_rng(seed).normal(size=(2, 2, cells))
    best = max(best_value(q[0], np.roll(q[1], k, axis=1), 4, penalty) for k in range(cells))
    search = Search(4, penalty, ends=PERIODIC)
    warp, value = reference.solve(search, q[0], q[1])
    assert value == pytest.approx(best * cells)
    assert search.value(q[0], q[1:], warp[None]) == pytest.approx(value)


@given(st.integers(1, 30), seeds, st.integers(1, 2), penalties)
def test_the_periodic_kernel_matches_the_reference(cells, seed, channels, penalty):
    q = np.random.default_rng(seed).normal(size=(3, channels, cells))
    search = Search(10, penalty, ends=PERIODIC)
    assert_best(search, q[0], q[1:], turning.exact(search, q[0], q[1:]))


@pytest.mark.parametrize("cells", [16, 100, 251, 450])
@pytest.mark.parametrize("noise", [0, 0.02])
def test_the_fast_periodic_search_is_nearly_exact(cells, noise):
    q, search = laps(7, cells, cells, noise), Search(ends=PERIODIC)
    fast, exact = (
        search.value(q[0], q[1:], solve(search, q[0], q[1:]))
        for solve in (turning.fast, turning.exact)
    )
    assert (fast >= 0.97 * exact).all() and fast.sum() >= 0.995 * exact.sum()


@pytest.mark.parametrize("cells", [12, 99, 640])
def test_a_turn_is_found_exactly(cells):
    q, turns = laps(1, cells, 0, noise=0.05)[0], np.array([0, 1, cells // 3, cells - 2])
    turned = np.array([np.roll(q, k, axis=1) for k in turns])
    warps = turning.fast(Search(ends=PERIODIC), q, turned)
    truth = np.linspace(0, 1, cells + 1) + turns[:, None] / cells
    assert np.abs(PERIODIC.gaps(warps, truth)).max() < 1e-9
