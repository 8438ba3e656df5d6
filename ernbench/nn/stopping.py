"""Early stopping: keep the weights that did best on curves that were held out of training."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn

_EVERY = 10  # epochs between checks


def held_out(n: int, share: float) -> Tensor:
    """A random mask of about this share of n curves. At least two are left to train on."""
    return torch.randperm(n) < min(round(share * n), n - 2)


@dataclass
class EarlyStopping:
    loss: Callable[[], Tensor]  # on the held-out curves
    patience: int  # epochs without a better loss
    best_loss: float = float("inf")
    best_epoch: int = 0
    _weights: dict[str, Any] = field(default_factory=dict)

    def is_time_to_stop(self, module: nn.Module, epoch: int, epochs: int) -> bool:
        if epoch % _EVERY and epoch < epochs:
            return False
        module.eval()
        with torch.no_grad():
            loss = float(self.loss())
        module.train()
        if loss < self.best_loss or not self._weights:
            self.best_loss, self.best_epoch = loss, epoch
            self._weights = deepcopy(module.state_dict())
        return epoch - self.best_epoch >= self.patience

    def restore_best(self, module: nn.Module) -> None:
        module.load_state_dict(self._weights)
