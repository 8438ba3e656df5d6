import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.geometry.dp import periodic
from ernbench.geometry.dp.search import Search
from ernbench.geometry.ends import PERIODIC
from ernbench.geometry.srvf import srvf
from tests.geometry.dp.checks import assert_best, penalties, seeds


def laps(n, cells, seed, noise=0.0):
    """The SRVFs of a closed curve, warped and turned."""
    rng, t = np.random.default_rng(seed), np.linspace(0, 1, cells + 1)
    time = t + rng.uniform(size=(n, 1)) + rng.normal(0, 0.04, (n, 1)) * np.sin(2 * np.pi * t)
    waves = [rng.normal() * np.sin(2 * np.pi * (k * time + rng.uniform())) for k in range(1, 7)]
    return srvf((sum(waves) + rng.normal(0, noise, time.shape))[:, None])


@given(st.integers(1, 30), seeds, st.integers(1, 2), penalties)
def test_the_periodic_kernel_matches_the_reference(cells, seed, channels, penalty):
    q = np.random.default_rng(seed).normal(size=(3, channels, cells))
    search = Search(10, penalty, ends=PERIODIC)
    assert_best(search, q[0], q[1:], periodic.exact(search, q[0], q[1:]))


@pytest.mark.slow
@pytest.mark.parametrize("cells", [16, 100, 251, 450])
@pytest.mark.parametrize("noise", [0, 0.02])
def test_the_fast_periodic_search_is_nearly_exact(cells, noise):
    q, search = laps(7, cells, cells, noise), Search(ends=PERIODIC)
    fast, exact = (
        search.value(q[0], q[1:], solve(search, q[0], q[1:]))
        for solve in (periodic.fast, periodic.exact)
    )
    assert (fast >= 0.97 * exact).all() and fast.sum() >= 0.995 * exact.sum()


@pytest.mark.parametrize("cells", [12, 99, 640])
def test_a_turn_is_found_exactly(cells):
    q, turns = laps(1, cells, 0, noise=0.05)[0], np.array([0, 1, cells // 3, cells - 2])
    turned = np.array([np.roll(q, k, axis=1) for k in turns])
    warps = periodic.fast(Search(ends=PERIODIC), q, turned)
    truth = np.linspace(0, 1, cells + 1) + turns[:, None] / cells
    assert np.abs(PERIODIC.gaps(warps, truth)).max() < 1e-9
