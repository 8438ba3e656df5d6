import pytest
import torch
from torch.testing import assert_close

from ernbench_baselines.dtan.pooling import normalised_and_pooled


@pytest.mark.parametrize("length", [2, 9, 12])
def test_dtans_fused_pooling_equals_torchs_three_steps(length):
    torch.manual_seed(0)
    x, found = 3 + torch.randn(4, 19, 1, length).double(), []
    weights, gradient = torch.randn(2, 19), torch.randn(4, 19, 1, length // 2).double()

    def plain(x, norm):
        return torch.nn.functional.max_pool2d(norm(x).relu(), (1, 2))

    for step in (normalised_and_pooled, plain):
        norm, leaf = torch.nn.BatchNorm2d(19).double(), x.clone().requires_grad_()
        norm.weight.data, norm.bias.data = weights.double()
        (out := step(leaf, norm)).backward(gradient)
        found.append([out, leaf.grad, norm.weight.grad, norm.bias.grad, *[*norm.buffers()][:2]])
    assert_close(*found)
