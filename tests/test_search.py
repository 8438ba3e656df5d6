from pathlib import Path

import numpy as np
import pytest
from conftest import python
from hypothesis import given
from hypothesis import strategies as st
from oracles import best_value

from ernbench import make
from ernbench.datasets.simulation import warped
from ernbench.geometry.dp import kernel, reference
from ernbench.geometry.dp.problem import Problem, moves
from ernbench.geometry.dp.search import Search, choose
from ernbench.geometry.srvf import srvf
from ernbench.geometry.warps import checked, identity
from ernbench.methods.matcher import Matcher


def assert_best(search, template, q, warps, band=None):
    checked(warps, (len(q), q.shape[2] + 1))
    best = [reference.solve(search, template, one, band)[1] for one in q]
    assert search.value(template, q, warps) == pytest.approx(best, 1e-5, 1e-5 * q.shape[2])


def test_the_number_of_moves():
    assert [len(moves(step)) for step in (1, 7, 10)] == [1, 35, 63]


@given(st.integers(1, 24), st.integers(1, 3), st.sampled_from([0, 0.3, 5]), st.floats(0, 1))
def test_the_reference_matches_the_oracle(cells, channels, penalty, shift):
    q = np.random.default_rng(cells).normal(size=(2, channels, cells))
    problem = Problem(10, penalty, shift)
    best = best_value(q[0], q[1], 10, penalty, lambda i, j: abs(i - j) <= shift * cells + 1e-9)
    warp, value = reference.solve(problem, q[0], q[1])
    assert value == pytest.approx(best * cells)
    assert problem.value(q[0], q[1:], warp[None]) == pytest.approx(value)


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


@given(st.sampled_from([3, 40, 100, 300]), st.sampled_from([0, 2]), st.integers(0, 99))
def test_distances_without_warps_equal_those_with_them(length, penalty, seed):
    q = srvf(warped(4, length, seed, "chirp", noise=0.02)[0][:, None])
    q[1] = 1.001 * q[0]  # so near that float32 would lose its distance
    search = Search(penalty=penalty)
    along_warps = search.distance(q[0], q, search.exact(q[0], q))
    assert Matcher(search, "exact").quick_distances(q[0], q) == pytest.approx(along_warps, rel=1e-4)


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


def test_a_guide_steeper_than_any_move_still_gives_a_warp():
    q = srvf(warped(2, 200, 0)[0][:, None])
    step = (np.arange(200) >= 100).astype(float)[None]
    slopes = np.diff(checked(Search().near(q[0], q[1:], step, radius=2), (1, 200))) * 199
    assert 0.099 < slopes.min() <= slopes.max() < 10.01


def test_multiscale_is_near_exact():
    q, search = srvf(warped(6, 1500, 0, "chirp", noise=0.001)[0][:, None]), Search()
    exact, coarse = (
        search.distance(q[0], q[1:], f(q[0], q[1:])) for f in (search.exact, search.multiscale)
    )
    assert exact.mean() <= coarse.mean() * (1 + 1e-5) <= 1.02 * exact.mean()


def test_a_very_long_pair_recovers_its_warp():
    t = np.linspace(0, 1, 50_000)
    truth = t + 0.1 * np.sin(np.pi * t)
    q = srvf(np.sin(40 * np.stack([truth, t]))[:, None])
    assert np.abs(Search().multiscale(q[0], q[1:]) - truth).max() < 1e-3


def test_auto_is_multiscale_only_where_that_is_as_good():
    smooth, noise = warped(13, 1200, 0)[0], np.random.default_rng(0).normal(size=(13, 3000))
    models = [make("dpa", smoothing=0, template=X[0]).fit(X) for X in (smooth, noise)]
    assert [model.details()["search"] for model in models] == ["multiscale", "exact"]


def test_auto_and_the_limit_of_exact():
    assert (choose("auto", 1024), choose("auto", 50_000)) == ("exact", "multiscale")
    with pytest.raises(ValueError, match="multiscale"):
        choose("exact", 50_000)


@pytest.mark.parametrize("features", ["", "+avx"])
def test_other_vector_widths_are_right(features, tmp_path):
    from numba.core.codegen import get_host_cpu_features

    if features not in get_host_cpu_features():
        pytest.skip("this CPU has no AVX")
    code = """
import test_search
from ernbench.geometry.dp import kernel
from ernbench.geometry.dp.search import Search
test_search.test_a_band_matches_the_reference(3)
test_search.test_long_searches_match_the_reference(0.002, Search())
print(kernel.LANES)
"""
    lanes = python(
        code, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES=features, NUMBA_CACHE_DIR=str(tmp_path),
        PYTHONPATH=str(Path(__file__).parent),
    )  # fmt: skip
    assert int(lanes) == (8 if features else 4)


def test_a_kernel_runs_where_nothing_can_be_written():
    code = """
import tempfile, numpy
def read_only(*_, **__):
    raise PermissionError
tempfile.TemporaryFile = read_only  # how Numba tries each folder; root could write to any
from ernbench.geometry.dp import problem, reference
print(reference.solve(problem.Problem(), numpy.ones((1, 4)), numpy.ones((1, 4)))[1])
print(reference._fill.stats.cache_path)
"""
    assert python(code).split() == ["4.0", "None"]


def test_an_edit_to_another_source_compiles_a_kernel_again(tmp_path):
    (tmp_path / "outer.py").write_text("""
from pathlib import Path
from inner import ANSWER
from ernbench.geometry.compiling import compiler
@compiler([Path(__file__).with_name("inner.py")])
def answer():
    return ANSWER
""")
    for value in ("1", "22"):
        (tmp_path / "inner.py").write_text(f"ANSWER = {value}")
        assert (
            python("import outer; print(outer.answer())", PYTHONPATH=str(tmp_path)) == value + "\n"
        )
