from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ernbench
from ernbench.analysis.tuning import best, combinations, search, space_of
from ernbench.methods.registry import methods

SPACE = {"a": [0, 1, 2], "b": [0, 1, 2, 3], "c": [0, 1]}


@given(st.integers(2, 30), st.integers(0, 99))
def test_a_search_spends_its_budget_on_different_tries(budget, seed):
    losses = np.random.default_rng(seed).random((3, 4, 2))
    tries = search(SPACE, budget, lambda options: losses[*options.values()])
    points = [tuple(attempt.options.values()) for attempt in tries]
    assert len(set(points)) == len(points) == min(budget, 24) and points[0] == (0, 0, 0)
    assert losses[*best(tries).values()] == min(losses[point] for point in points)
    assert budget < 24 or set(points) == set(product(*SPACE.values()))


def test_a_search_keeps_what_helps_and_goes_through_the_options():
    tries = search(SPACE, 5, lambda o: -o["a"] + o["b"] - o["c"])
    points = ["".join(map(str, attempt.options.values())) for attempt in tries]
    assert points == ["000", "100", "110", "101", "201"]
    assert search(SPACE, 1, float) == search({"a": [3]}, None, float) == []


@pytest.mark.parametrize("method", list(methods()))
def test_every_aligner_has_four_valid_settings_and_no_control_has_two(method):
    space = space_of(ernbench.make(method))
    if method == "none" or method.startswith("control"):
        assert not space
        return
    assert "smoothing" in space and combinations(space) >= 4
    for name, values in space.items():
        assert [getattr(ernbench.make(method, **{name: v}), name) for v in values] == values
