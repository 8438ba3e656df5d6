"""DTAN (Shapira Weber et al., 2019), with and without its prior, and RF-DTAN (2023)."""

import math
from functools import reduce
from typing import Annotated, Any

import torch
from pydantic import Field
from torch import Tensor, nn

from ernbench.geometry.warps import compose, warp
from ernbench.methods.options import Count, Positive
from ernbench.nn.losses import class_means
from ernbench.nn.network import Network
from ernbench.nn.stopping import EarlyStopping, held_out
from ernbench_baselines.dtan.cpab import flow, prior_precision
from ernbench_baselines.dtan.module import DtanModule

_MOST_CHECKED = 256  # training curves whose class means the held-out ones are compared with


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
        validation: the share of the curves that is held out to choose the best epoch's weights.
            With 0, all curves train and the last weights stand.
        patience: stop after this many epochs without a better loss on those curves.
        tanh, dropout: after and before the last layer.
    """

    epochs: Count = 2000
    lr: Positive = 1e-4
    batch_size: Annotated[int, Field(ge=2)] = 64
    recurrences: Annotated[int, Field(ge=1, le=16)] = 4
    cells: Annotated[int, Field(ge=2, le=256)] = 32
    validation: Annotated[float, Field(ge=0, le=0.5)] = 0.1
    patience: Count = 200
    tanh: bool = True
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0

    min_length = 8
    relative_cost = 2000.0

    def build(self, channels: int, length: int) -> nn.Module:
        return DtanModule(channels, length, self.cells, self.recurrences, self.tanh, self.dropout)

    def train(self, curves: Tensor, labels: Tensor | None) -> None:
        classes = curves.new_zeros(len(curves)).long() if labels is None else labels
        held = held_out(len(curves), self.validation).to(curves.device)
        held &= torch.isin(classes, classes[~held])  # every class keeps a curve to train on
        self.stopped_: dict[str, float] = {}
        if not held.any():
            return super().train(curves, labels)
        train_curves, train_classes = curves[~held], classes[~held]
        sample = torch.randperm(len(train_curves))[:_MOST_CHECKED]
        checked_curves = torch.cat([curves[held], train_curves[sample]])
        checked_classes = torch.cat([classes[held], train_classes[sample]])
        n_held = int(held.sum())
        stopping = EarlyStopping(
            lambda: self._held_out_loss(checked_curves, checked_classes, n_held), self.patience
        )
        self.descend(
            self.module_,
            train_curves,
            train_classes,
            lambda rows, y: self.loss(train_curves[rows], y),
            stopping,
        )
        self.stopped_ = {"best_epoch": stopping.best_epoch, "held_out_loss": stopping.best_loss}

    def _held_out_loss(self, curves: Tensor, classes: Tensor, count: int) -> Tensor:
        """The loss of the first `count` curves, which are the held-out ones.

        Two or three curves have no variance within classes among themselves, so their class means
        take in the training curves that follow them.
        """
        errors, _ = self._errors_and_thetas(curves, classes)
        return _mean_over_classes(errors[:count], classes[:count])

    def _errors_and_thetas(
        self, curves: Tensor, labels: Tensor | None
    ) -> tuple[Tensor, list[Tensor]]:
        module: Any = self.module_
        warps, thetas = module.unroll(curves)
        aligned = warp(curves, warps)
        return self.errors(curves, aligned, class_means(aligned, labels), thetas), thetas

    def loss(self, curves: Tensor, labels: Tensor | None) -> Tensor:
        errors, thetas = self._errors_and_thetas(curves, labels)
        return _mean_over_classes(errors, labels) + self.prior(thetas)

    def errors(self, curves: Tensor, aligned: Tensor, means: Tensor, thetas: Any) -> Tensor:
        return aligned - means

    def prior(self, thetas: list[Tensor]) -> Tensor | float:
        return 0.0

    def details(self) -> dict[str, Any]:
        return super().details() | getattr(self, "stopped_", {})

    def candidates(self) -> dict[str, list[Any]]:
        return {"cells": [16, 32, 8], "recurrences": [1, 2, 4]}


class SmoothDTAN(DTAN):
    """DTAN with its authors' smoothness prior on the batch's mean θ.

    Options:
        lambda_smooth, lambda_var: the prior's correlation length and its deviation.
    """

    lambda_smooth: Positive = 1.0
    lambda_var: Positive = 0.01

    def prior(self, thetas: list[Tensor]) -> Tensor:
        precision = prior_precision(self.cells, self.lambda_smooth, self.lambda_var)
        mean = torch.stack(thetas).mean(dim=1)
        return 0.1 * ((mean @ mean.new_tensor(precision)) * mean).sum()

    def candidates(self) -> dict[str, list[Any]]:
        """With the priors that its authors choose among."""
        return super().candidates() | {"lambda_var": [0.01, 0.001], "lambda_smooth": [1.0, 0.5]}


class RFDTAN(DTAN):
    """DTAN on the inverse-consistency error, with no prior. Its authors' backbone is
    InceptionTime; this one keeps DTAN's."""

    epochs: Count = 1000
    lr: Positive = 5e-4
    cells: Annotated[int, Field(ge=2, le=256)] = 16
    validation: Annotated[float, Field(ge=0, le=0.5)] = 0.0  # its authors keep the last weights
    tanh: bool = False
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1

    relative_cost = 1000.0

    def optimiser(self, parameters: Any) -> torch.optim.Optimizer:
        return torch.optim.AdamW(parameters, self.lr, weight_decay=1e-4, amsgrad=True, fused=True)

    def rate(self, progress: float) -> float:
        return 0.5 * (1 + math.cos(math.pi * progress))

    def errors(self, curves: Tensor, aligned: Tensor, means: Tensor, thetas: Any) -> Tensor:
        inverse = reduce(compose, [flow(-theta, curves.shape[2]) for theta in reversed(thetas)])
        return warp(means, inverse) - curves
