import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ernbench.geometry.warps import compose
from ernbench_baselines.dtan.cpab import basis, flow
from tests.oracles import ode_flow


def theta(seed, scale):
    return torch.tensor(np.random.default_rng(seed).normal(0, scale, (1, 15)), requires_grad=True)


@given(st.integers(0, 999), st.sampled_from([0, 1e-7, 1e-3, 0.3, 2]))
def test_the_flow_matches_an_ode_solver(seed, scale):
    parameters = theta(seed, scale).detach()
    field = (basis(16) @ parameters[0].numpy()).reshape(16, 2)
    assert flow(parameters, 33)[0].numpy() == pytest.approx(
        ode_flow(field, np.linspace(0, 1, 33)), abs=1e-6
    )


@pytest.mark.parametrize("scale", [0, 1e-7, 1e-3, 0.3, 2])
@pytest.mark.parametrize("length", [17, 40])
def test_the_flows_gradient_matches_finite_differences(scale, length):
    assert torch.autograd.gradcheck(lambda x: flow(x, length), theta(0, scale), atol=1e-6)


def test_the_gradient_holds_where_points_cross_a_cell_of_constant_velocity():
    speeds = np.array([0, *[0.2] * 15, 0])
    slopes = np.diff(speeds) * 16
    field = np.column_stack([slopes, speeds[:-1] - slopes * np.arange(16) / 16])
    parameters = torch.tensor(field.reshape(1, -1) @ basis(16), requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: flow(x, 40), parameters, atol=1e-6)


def test_minus_theta_inverts_the_flow():
    there, back = flow(theta(0, 0.5), 2000), flow(-theta(0, 0.5), 2000)
    assert (compose(there, back) - torch.linspace(0, 1, 2000)).abs().max() < 1e-4
