import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.geometry.dp.search import Search
from ernbench.methods.pins import Pins
from tests.oracles import best_value


@given(st.integers(4, 20), st.integers(0, 99), st.data())
def test_the_search_between_pins_matches_the_oracle(cells, seed, data):
    q, search = np.random.default_rng(seed).normal(size=(2, 1, cells)), Search(penalty=0.3)
    pin = data.draw(st.integers(1, cells - 1))
    pins = Pins(np.linspace(0, 1, cells + 1)[None], np.arange(cells + 1)[None] == pin)
    warps = pins.best_warps(search, q[0], q[1:])
    parts = (q[..., :pin], q[..., pin:])
    best = sum(best_value(*part, 10, 0.3) * part.shape[2] for part in parts)
    assert warps[0, pin] == pytest.approx(pin / cells)
    assert search.value(q[0], q[1:], warps) == pytest.approx(best, abs=1e-4)
