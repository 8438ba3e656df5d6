from pathlib import Path

import numpy as np
import pytest
from conftest import python
from hypothesis import given
from hypothesis import strategies as st
from oracles import best_value

from ernbench import make
from ernbench.datasets.simulation import warped
from ernbench.geometry.dp.moves import moves
from ernbench.geometry.dp.search import Search, choose
from ernbench.geometry.srvf import act, distance, inner, integral, srvf
from ernbench.geometry.warps import checked, identity


def value(search, template, q, warps):
    checked(warps, (len(q), q.shape[2] + 1))
    return inner(act(integral(q), warps), template) - search.cost(warps)


def test_the_number_of_moves():
    assert [len(moves(step).a) for step in (1, 7, 10)] == [1, 35, 63]


@given(st.integers(1, 36), st.integers(0, 999), st.sampled_from([7, 10]), st.booleans())
def test_exact_search_matches_the_oracle(cells, seed, max_step, smooth):
    q = np.random.default_rng(seed).normal(size=(3, 1, cells))
    q = q.cumsum(axis=2) if smooth else q
    search = Search(max_step)
    found = value(search, q[0], q[1:], search.exact(q[0], q[1:]))
    assert found == pytest.approx([best_value(q[0], x, max_step) for x in q[1:]], 1e-5, 1e-5)


@given(st.integers(2, 30), st.integers(1, 3), st.sampled_from([0, 0.3, 5]), st.floats(0, 1))
def test_channels_penalty_and_shift_match_the_oracle(cells, channels, penalty, shift):
    q = np.random.default_rng(cells).normal(size=(2, channels, cells))
    search = Search(10, penalty, shift)
    best = best_value(q[0], q[1], 10, penalty, lambda i, j: abs(i - j) <= shift * cells + 1e-9)
    assert value(search, q[0], q[1:], search.exact(q[0], q[1:])) == pytest.approx(best, 1e-5, 1e-5)


def test_a_band_matches_the_oracle():
    q, search = np.random.default_rng(0).normal(size=(2, 1, 40)), Search()
    found = value(search, q[0], q[1:], search.near(q[0], q[1:], identity(1, 41), radius=3))
    assert found == pytest.approx(best_value(q[0], q[1], 10, 0, lambda i, j: abs(i - j) <= 3), 1e-5)


@pytest.mark.parametrize("noise", [0, 0.002, 0.1])
@pytest.mark.parametrize("penalty", [0, 2])
def test_skipping_cells_by_the_bound_loses_nothing(noise, penalty):
    q, search = srvf(warped(7, 700, 0, "chirp", noise=noise)[0][:, None]), Search(penalty=penalty)
    every_cell = search.near(q[0], q[1:], identity(6, 700), radius=700)
    best = value(search, q[0], q[1:], every_cell)
    for known in (None, every_cell):
        found = value(search, q[0], q[1:], search.exact(q[0], q[1:], known))
        assert found == pytest.approx(best, rel=1e-5)


def test_a_guide_steeper_than_any_move_still_gives_a_warp():
    q = srvf(warped(2, 200, 0)[0][:, None])
    step = (np.arange(200) >= 100).astype(float)[None]
    slopes = np.diff(checked(Search().near(q[0], q[1:], step, radius=2), (1, 200))) * 199
    assert 0.099 < slopes.min() <= slopes.max() < 10.01


def test_multiscale_is_near_exact():
    q, search = srvf(warped(6, 1500, 0, "chirp", noise=0.001)[0][:, None]), Search()
    exact, coarse = (
        distance(q[0], q[1:], f(q[0], q[1:])) for f in (search.exact, search.multiscale)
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
test_search.test_a_band_matches_the_oracle()
test_search.test_skipping_cells_by_the_bound_loses_nothing(0.002, 0)
print(kernel.LANES)
"""
    lanes = python(
        code, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES=features, NUMBA_CACHE_DIR=str(tmp_path),
        PYTHONPATH=str(Path(__file__).parent),
    )  # fmt: skip
    assert int(lanes) == (8 if features else 4)
