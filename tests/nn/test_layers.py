import pytest
import torch
from torch.testing import assert_close

from ernbench.nn import layers
from ernbench.nn.ern import ErnModule
from ernbench.nn.losses import elastic_loss
from tests.oracles import PlainErn


@pytest.mark.parametrize(("tile", "width"), [(1, 7), (2000, 1), (1 << 18, 41)])
def test_the_fused_network_equals_the_plain_one(tile, width, monkeypatch):
    monkeypatch.setattr(layers, "_TILE", tile)
    torch.manual_seed(0)
    fused, curves = ErnModule(2, 21, width).double(), torch.randn(5, 2, 21).double()
    plain = PlainErn(fused)
    for _ in range(2):
        warps = fused(curves), plain(curves)
        assert_close(*warps)
        for found in warps:
            elastic_loss(curves, found, None).backward()
    assert_close([p.grad for p in fused.parameters()], [p.grad for p in plain.parameters()])
    assert_close(list(fused.buffers()), list(plain.buffers()))
    assert_close(fused.eval()(curves), plain.eval()(curves))
