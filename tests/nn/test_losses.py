import torch

from ernbench.datasets.simulation import warped
from ernbench.nn.losses import elastic_loss


def test_labels_keep_the_loss_within_classes():
    curves = torch.tensor(warped(2, 30, 0)[0])[[0, 0, 1, 1], None]
    warps = torch.linspace(0, 1, 30, dtype=torch.float64).repeat(4, 1)
    assert elastic_loss(curves, warps, torch.tensor([0, 0, 1, 1])) < 1e-9
    assert elastic_loss(curves, warps, None) > 0.01
