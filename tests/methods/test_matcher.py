import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.datasets.simulation import warped
from ernbench.geometry.dp.search import Search
from ernbench.geometry.srvf import srvf
from ernbench.methods.landmarks import Pins
from ernbench.methods.matcher import Matcher
from tests.oracles import best_value


@given(st.integers(4, 20), st.integers(0, 99), st.data())
def test_the_search_between_pins_matches_the_oracle(cells, seed, data):
    q, search = np.random.default_rng(seed).normal(size=(2, 1, cells)), Search(penalty=0.3)
    pin = data.draw(st.integers(1, cells - 1))
    pins = Pins(np.linspace(0, 1, cells + 1)[None], np.arange(cells + 1)[None] == pin)
    warps = Matcher(search, "exact").warps(q[0], q[1:], pins=pins)
    parts = (q[..., :pin], q[..., pin:])
    best = sum(best_value(*part, 10, 0.3) * part.shape[2] for part in parts)
    assert warps[0, pin] == pytest.approx(pin / cells)
    assert search.value(q[0], q[1:], warps) == pytest.approx(best, abs=1e-4)


@given(st.sampled_from([3, 40, 100, 300]), st.sampled_from([0, 2]), st.integers(0, 99))
def test_distances_without_warps_equal_those_with_them(length, penalty, seed):
    q = srvf(warped(4, length, seed, "chirp", noise=0.02)[0][:, None])
    q[1] = 1.001 * q[0]  # so near that float32 would lose its distance
    search = Search(penalty=penalty)
    along_warps = search.distance(q[0], q, search.exact(q[0], q))
    assert Matcher(search, "exact").quick_distances(q[0], q) == pytest.approx(along_warps, rel=1e-4)
