"""The search on a GPU. Without one, Triton's interpreter runs a small case."""

from importlib.util import find_spec

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import ernbench
from ernbench.datasets.simulation import warped
from ernbench.geometry.dp import reference
from ernbench.geometry.dp.problem import Problem
from ernbench.support import InputError
from tests.geometry.dp.checks import penalties
from tests.processes import python

on_a_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def assert_matches_the_reference(problem, channels, cells, device):
    from ernbench.geometry.dp import gpu

    q = np.random.default_rng(cells).normal(size=(7, channels, cells))
    best = [[reference.solve(problem, template, one)[1] for one in q[2:]] for template in q[:2]]
    found = gpu.values(problem, q[:2], q[2:], torch.device(device))
    assert found == pytest.approx(np.array(best), 1e-5, 1e-5)


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("triton"), reason="this build of torch has no Triton")
def test_the_interpreted_kernel_matches_the_reference(monkeypatch):
    monkeypatch.setenv("TRITON_INTERPRET", "1")
    python(
        "from tests.geometry.dp.test_gpu import *\n"
        "assert_matches_the_reference(Problem(2, 0.3, 0.1), 2, 34, 'cpu')"
    )


@on_a_gpu
@pytest.mark.parametrize("max_step", [1, 2, 3, 10, 16])
@given(st.integers(1, 140), st.integers(1, 3), penalties, st.sampled_from([0, 0.1, 1]))
def test_the_kernel_matches_the_reference(max_step, cells, channels, penalty, shift):
    assert_matches_the_reference(Problem(max_step, penalty, shift), channels, cells, "cuda")


@on_a_gpu
@pytest.mark.parametrize("length", [33, 3000])
def test_distances_are_those_of_the_cpu(length):
    X = warped(12, length, 0, noise=0.02)[0]
    X[3] = X[9]
    found = ernbench.distances(X, device="cuda")
    assert found == pytest.approx(ernbench.distances(X), 1e-3)
    assert found[3, 9] == 0 and np.array_equal(found, found.T)
    assert ernbench.distances(X[:5], X, device="cuda") == pytest.approx(found[:5], 1e-3)


@on_a_gpu
def test_a_matrix_in_many_launches_is_the_same(monkeypatch):
    X = warped(45, 40, 0, noise=0.02)[0]
    whole = ernbench.distances(X, device="cuda")
    monkeypatch.setattr("ernbench.geometry.dp.gpu._SCRATCH", 200_000)
    assert np.array_equal(ernbench.distances(X, device="cuda"), whole)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"device": "gpu"}, "must be 'cpu', 'cuda'"),
        ({"device": "cuda:99"}, "no such CUDA device"),
        ({"device": "cuda", "ends": "open"}, "only with pinned ends"),
        ({"device": "cuda", "method": "elastic"}, "device"),
    ],
)
def test_what_a_gpu_cannot_do_is_refused(X, options, message):
    with pytest.raises(InputError, match=message):
        ernbench.distances(X, **options)
