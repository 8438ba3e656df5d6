import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.datasets.simulation import warped
from ernbench.geometry.dp import kernel
from ernbench.geometry.dp.search import Search
from ernbench.geometry.ends import OPEN
from ernbench.geometry.srvf import srvf
from ernbench.geometry.warps import identity
from tests.geometry.dp.checks import assert_best, penalties, seeds
from tests.processes import ROOT, python


@given(st.integers(1, 70), st.integers(0, 999), st.sampled_from([7, 10]), st.booleans())
def test_exact_search_matches_the_reference(cells, seed, max_step, smooth):
    q = np.random.default_rng(seed).normal(size=(3, 1, cells))
    q = q.cumsum(axis=2) if smooth else q
    search = Search(max_step)
    assert_best(search, q[0], q[1:], search.exact(q[0], q[1:]))


@given(st.integers(2, 70), st.integers(1, 3), st.sampled_from([0, 0.3, 5]), st.floats(0, 1))
def test_channels_penalty_and_shift_match_the_reference(cells, channels, penalty, shift):
    q = np.random.default_rng(cells).normal(size=(2, channels, cells))
    search = Search(10, penalty, shift)
    assert_best(search, q[0], q[1:], search.exact(q[0], q[1:]))


@pytest.mark.slow
@pytest.mark.parametrize("noise", [0.002, 0.1])
@pytest.mark.parametrize("search", [Search(), Search(penalty=2, shift=0.1)])
def test_long_searches_match_the_reference(noise, search):
    """Long enough for a guide, for skipped cells and for the table to be rebased."""
    q = srvf(warped(3, 330, 0, "chirp", noise=noise)[0][:, None])
    assert_best(search, q[0], q[1:], search.exact(q[0], q[1:]))


@pytest.mark.parametrize("radius", [3, 40])
def test_a_band_matches_the_reference(radius):
    q, search = np.random.default_rng(0).normal(size=(2, 1, 600)), Search()
    guide, band = warped(1, 601, 0)[1], np.empty((601, 2), np.int64)
    kernel.band_round(guide[0], radius, search.limits(600), band)
    assert (band[100:-100] @ [-1, 1] >= 2 * radius).all() and (band @ [-1, 1] < 6 * radius).all()
    assert_best(search, q[0], q[1:], search.near(q[0], q[1:], guide, radius), band)


def test_a_new_cost_for_moves_needs_one_formula():
    class Absolute(Search):
        def move_cost(self, a, b):
            return self.penalty * np.abs(a - b)

    q, search = srvf(warped(3, 50, 0)[0][:, None]), Absolute(penalty=0.5)
    warps = search.exact(q[0], q[1:])
    assert_best(search, q[0], q[1:], warps)
    assert np.abs(warps - Search(penalty=0.5).exact(q[0], q[1:])).max() > 0.01


@pytest.mark.parametrize("noise", [0, 0.002, 0.1])
@pytest.mark.parametrize("penalty", [0, 2])
def test_skipping_cells_by_the_bound_loses_nothing(noise, penalty):
    q, search = srvf(warped(7, 700, 0, "chirp", noise=noise)[0][:, None]), Search(penalty=penalty)
    every_cell = search.near(q[0], q[1:], identity(6, 700), radius=700)
    best = search.value(q[0], q[1:], every_cell)
    for known in (None, every_cell):
        found = search.value(q[0], q[1:], search.exact(q[0], q[1:], known))
        assert found == pytest.approx(best, rel=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("features", ["", "+avx"])
def test_other_vector_widths_are_right(features, tmp_path):
    from numba.core.codegen import get_host_cpu_features

    if features not in get_host_cpu_features():
        pytest.skip("this CPU has no AVX")
    code = """
import tests.conftest
from tests.geometry.dp import test_kernel, test_matrix
from ernbench.geometry.dp import kernel
from ernbench.geometry.dp.search import Search
test_kernel.test_a_band_matches_the_reference(3)
test_kernel.test_long_searches_match_the_reference(0.002, Search())
test_matrix.test_the_values_are_those_of_the_reference()
print(kernel.LANES)
"""
    lanes = python(
        code, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES=features, NUMBA_CACHE_DIR=str(tmp_path),
        PYTHONPATH=str(ROOT),
    )  # fmt: skip
    assert int(lanes) == (8 if features else 4)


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


@pytest.mark.slow
def test_long_open_searches_match_the_reference():
    """Long enough for a guide and for the table to be rebased."""
    X = warped(4, 500, 0, "chirp", noise=0.001)[0]
    q = srvf(np.stack([X[0, 60:390], X[1, 170:], X[2, :330], X[3, 100:430]])[:, None])
    search = Search(penalty=0.2, ends=OPEN)
    assert_best(search, q[0], q[1:], search.exact(q[0], q[1:]))
    assert_best(search, q[0], q[1:], search.multiscale(q[0], q[1:]), rel=0.01)
