"""DTAN (Shapira Weber et al., 2019), with and without its prior, and RF-DTAN (2023)."""

from functools import reduce
from typing import Annotated, Any

import torch
from pydantic import Field
from torch import Tensor, nn

from ernbench.geometry.warps import compose, warp
from ernbench.methods.options import Count, Positive
from ernbench.nn.losses import class_means
from ernbench.nn.network import Network
from ernbench_baselines.dtan.cpab import flow, prior_precision
from ernbench_baselines.dtan.pooling import normalised_and_pooled

_LAYERS = ((128, 8), (64, 5), (64, 3))  # filters and width


class _Module(nn.Module):
    """The localisation network, applied again and again to its own output.

    The recurrences share all weights. Each keeps its own batch-norm statistics, because each sees
    differently aligned curves, and pooled statistics would change the warps after training.
    Curves are images of height 1 with channels last, the only layout that torch pools quickly.
    """

    def __init__(self, channels: int, length: int, cells: int, recurrences: int) -> None:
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
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def unroll(self, curves: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The composed warps, and the θ of each recurrence."""
        warps, thetas = None, []
        layers: Any = list(zip(self.convs, self.norms, strict=True))
        for k in range(self.recurrences):
            x = curves if warps is None else warp(curves, warps)
            x = nn.functional.pad(x[:, :, None], (0, 1))  # the first width is even
            for conv, norms in layers:
                x = normalised_and_pooled(conv(x), norms[k])
            thetas.append(torch.tanh(self.dense(x.flatten(1))))
            step = flow(thetas[-1], curves.shape[2])
            warps = step if warps is None else compose(warps, step)
        assert warps is not None
        return warps, thetas

    def forward(self, curves: Tensor) -> Tensor:
        return self.unroll(curves)[0]


def _mean_over_classes(errors: Tensor, labels: Tensor | None) -> Tensor:
    """The mean squared error, with each class of the batch weighing the same."""
    squared = errors.square().mean(dim=(1, 2))
    if labels is None:
        return squared.mean()
    weights = 1 / (labels[:, None] == labels).sum(dim=1)
    return (squared * weights).sum() / weights.sum()


class DTAN(Network):
    """CPAB warps that minimise the variance of f∘γ within classes, with no prior.

    Options:
        recurrences: how often the network is applied.
        cells: the pieces of the velocity field.
    """

    epochs: Count = 500
    lr: Positive = 1e-4
    batch_size: Annotated[int, Field(ge=2)] = 64
    recurrences: Annotated[int, Field(ge=1, le=16)] = 4
    cells: Annotated[int, Field(ge=2, le=256)] = 16

    min_length = 8
    relative_cost = 500.0

    def build(self, channels: int, length: int) -> nn.Module:
        return _Module(channels, length, self.cells, self.recurrences)

    def loss(self, curves: Tensor, labels: Tensor | None) -> Tensor:
        module: Any = self.module_
        warps, thetas = module.unroll(curves)
        aligned = warp(curves, warps)
        means = class_means(aligned, labels)
        return self.objective(curves, aligned, means, thetas, labels)

    def objective(
        self, curves: Tensor, aligned: Tensor, means: Tensor, thetas: list[Tensor], labels: Any
    ) -> Tensor:
        return _mean_over_classes(aligned - means, labels)


class SmoothDTAN(DTAN):
    """DTAN with its authors' smoothness prior on the batch's mean θ.

    Options:
        lambda_smooth, lambda_var: the prior's correlation length and its deviation.
    """

    lambda_smooth: Positive = 1.0
    lambda_var: Positive = 0.01

    def objective(
        self, curves: Tensor, aligned: Tensor, means: Tensor, thetas: list[Tensor], labels: Any
    ) -> Tensor:
        precision = prior_precision(self.cells, self.lambda_smooth, self.lambda_var)
        mean = torch.stack(thetas).mean(dim=1)
        prior = ((mean @ mean.new_tensor(precision)) * mean).sum()
        return super().objective(curves, aligned, means, thetas, labels) + 0.1 * prior


class RFDTAN(DTAN):
    """DTAN on the inverse-consistency error, with no prior. Its authors' backbone is
    InceptionTime; this one keeps DTAN's."""

    lr: Positive = 5e-4

    def optimiser(self, parameters: Any) -> torch.optim.Optimizer:
        return torch.optim.AdamW(parameters, lr=self.lr, fused=True)

    def objective(
        self, curves: Tensor, aligned: Tensor, means: Tensor, thetas: list[Tensor], labels: Any
    ) -> Tensor:
        inverse = reduce(compose, [flow(-theta, curves.shape[2]) for theta in reversed(thetas)])
        return _mean_over_classes(warp(means, inverse) - curves, labels)
