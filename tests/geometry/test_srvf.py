import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ernbench.datasets.simulation import warped
from ernbench.geometry import warps as w
from ernbench.geometry.srvf import act, elastic_variance, inner, integral, srvf
from tests.oracles import cell_means


@given(st.integers(0, 10_000))
def test_the_action_matches_dense_sampling_and_adds_no_norm(seed):
    curves, warps = warped(1, 12, seed, noise=0.2, warping=1.0)
    q = srvf(curves[:, None])
    moved = act(integral(q), warps)
    assert moved[0, 0] == pytest.approx(cell_means(q[0, 0], warps[0]), abs=0.01)
    assert inner(moved, moved) <= inner(q, q) + 1e-12


@given(st.integers(0, 10_000))
def test_numpy_and_torch_agree(seed):
    curves, warps = warped(4, 20, seed)
    curves = np.stack([curves, curves**2], axis=1)

    def both(f, g):
        return float(elastic_variance(srvf(f), act(integral(srvf(f)), g)) + w.warp(f, g).sum())

    assert both(torch.tensor(curves), torch.tensor(warps)) == pytest.approx(both(curves, warps))


def test_a_flat_piece_of_a_warp_has_no_mass_and_a_finite_gradient():
    warp = torch.tensor([[0, 0.5, 0.5, 1.0]], requires_grad=True)
    moved = act(integral(torch.ones(1, 1, 3)), warp)
    moved.sum().backward()
    assert moved[0, 0, 1] == 0 and torch.isfinite(warp.grad).all()
