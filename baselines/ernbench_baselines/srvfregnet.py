"""SrvfRegNet (Chen and Srivastava, 2021), after a third party's reimplementation."""

from typing import Any

import torch
from torch import Tensor, nn

from ernbench.geometry.warps import compose
from ernbench.nn.network import Network, normalised_sum


def _inverse(warp: Tensor) -> Tensor:
    """The inverse of one strictly rising warp, differentiably."""
    grid = torch.linspace(0, 1, len(warp), device=warp.device)
    left = (torch.searchsorted(warp, grid) - 1).clamp(0, len(warp) - 2)
    past = (grid - warp[left]) / (warp[left + 1] - warp[left]).clamp_min(1e-20)
    return (left + past) / (len(warp) - 1)


class _Module(nn.Module):
    """Every double integral is convex, so each is composed with the inverse of their mean."""

    mean_warp: Tensor

    def __init__(self, channels: int, length: int) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        pools: Any = nn.MaxPool1d(2), nn.MaxPool1d(2), nn.AvgPool1d(8)
        for inputs, outputs, pool in zip((channels, 16, 32), (16, 32, 64), pools, strict=True):
            conv = nn.Conv1d(inputs, outputs, 3)
            self.layers.extend(nn.Sequential(conv, nn.ReLU(), nn.BatchNorm1d(outputs), pool))
        size = length
        for pool_width in (2, 2, 8):
            size = (size - 2) // pool_width  # a convolution of width 3 loses two samples
        self.layers.extend(nn.Sequential(nn.Flatten(), nn.Linear(64 * size, length)))
        self.register_buffer("mean_warp", torch.linspace(0, 1, length))

    def convex(self, curves: Tensor) -> Tensor:
        second_derivative = self.layers(curves).square() + 1e-12
        slopes = second_derivative.cumsum(dim=1)
        return normalised_sum(slopes[:, 1:])

    def forward(self, curves: Tensor) -> Tensor:
        warps = self.convex(curves)
        mean_warp = warps.mean(dim=0) if self.training else self.mean_warp
        return compose(warps, _inverse(mean_warp)[None])


class SrvfRegNet(Network):
    """Three narrow convolutions and a dense layer, whose squared output is integrated twice."""

    min_length = 46
    max_length = 8_192  # the dense layer has 2T² weights, which take 2 GB to train at this length

    def candidates(self) -> dict[str, list[Any]]:
        return {"lr": [3e-3, 1e-2, 3e-4], "epochs": [300, 30]}

    def build(self, channels: int, length: int) -> nn.Module:
        return _Module(channels, length)

    def train(self, curves: Tensor, labels: Tensor | None) -> None:
        super().train(curves, labels)
        module: Any = self.module_.eval()
        with torch.no_grad():
            warps = torch.cat([module.convex(batch) for batch in curves.split(256)])
        module.mean_warp = warps.mean(dim=0)
