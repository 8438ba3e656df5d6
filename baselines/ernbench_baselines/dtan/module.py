"""The network that DTAN and RF-DTAN share."""

from typing import Any

import torch
from torch import Tensor, nn

from ernbench.geometry.warps import compose, warp
from ernbench_baselines.dtan.cpab import flow
from ernbench_baselines.dtan.pooling import normalised_and_pooled

_LAYERS = ((128, 8), (64, 5), (64, 3))  # filters and width


class DtanModule(nn.Module):
    """The localisation network, applied again and again to its own output.

    The recurrences share all weights. Each keeps its own batch-norm statistics, because each sees
    differently aligned curves, and pooled statistics would change the warps after training.
    Curves are images of height 1 with channels last, the only layout that torch pools quickly.
    """

    def __init__(
        self, channels: int, length: int, cells: int, recurrences: int, tanh: bool, dropout: float
    ) -> None:
        super().__init__()
        self.convs, self.norms = nn.ModuleList(), nn.ModuleList()
        for filters, width in _LAYERS:
            self.convs.append(
                nn.Conv2d(channels, filters, (1, width), padding=(0, (width - 1) // 2))
            )
            self.convs[-1].get_parameter("bias").requires_grad_(False)  # batch norm removes it
            norms = [nn.BatchNorm2d(filters) for _ in range(recurrences)]
            for norm in norms:
                norm.weight, norm.bias = norms[0].weight, norms[0].bias
            self.norms.append(nn.ModuleList(norms))
            channels = filters
        self.dense = nn.Linear(channels * (length // 8), cells - 1)
        nn.init.normal_(self.dense.weight, std=1e-5)
        nn.init.normal_(self.dense.bias, std=1e-5)
        self.recurrences = recurrences
        self.tanh = tanh
        self.dropout = nn.Dropout(dropout)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def unroll(self, curves: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The composed warps, and the θ of each recurrence."""
        warps = None
        thetas = []
        layers: Any = list(zip(self.convs, self.norms, strict=True))
        for k in range(self.recurrences):
            hidden = curves if warps is None else warp(curves, warps)
            hidden = nn.functional.pad(hidden[:, :, None], (0, 1))  # the first width is even
            for conv, norms in layers:
                hidden = normalised_and_pooled(conv(hidden), norms[k])
            dropout_mask = self.dropout(
                torch.ones(hidden.flatten(1).shape)
            )  # the seed is the CPU's
            theta = self.dense(hidden.flatten(1) * dropout_mask.to(hidden))
            thetas.append(theta.tanh() if self.tanh else theta)
            step = flow(thetas[-1], curves.shape[2])
            warps = step if warps is None else compose(warps, step)
        assert warps is not None
        return warps, thetas

    def forward(self, curves: Tensor) -> Tensor:
        warps, _ = self.unroll(curves)
        return warps
