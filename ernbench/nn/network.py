"""The base class of the networks, with the one training loop."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Annotated, Any, ClassVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from ernbench.methods.aligner import Aligner
from ernbench.methods.fitting import fit_of
from ernbench.methods.options import Count, Positive
from ernbench.nn import runtime
from ernbench.nn.losses import elastic_loss
from ernbench.nn.stopping import EarlyStopping
from ernbench.support import InputError, chunks, track

_STATISTICS_VALUES = 1 << 18  # values in a batch when batch-norm statistics are recomputed


def cumulative_softmax(logits: Tensor) -> Tensor:
    """The (n, N + 1) warps whose N log-slopes are `logits`, up to a constant."""
    return normalised_sum(torch.softmax(logits, dim=1))


def normalised_sum(rises: Tensor) -> Tensor:
    """The running sum from 0, scaled to end at exactly 1."""
    total = nn.functional.pad(rises.cumsum(dim=1), (1, 0))
    return total / total[:, -1:]


class Network(Aligner):
    """An aligner whose warps come from a torch module, trained without target warps.

    Options:
        epochs, lr, batch_size: of Adam. `history_` holds the mean loss of each epoch.
        device: "cpu", "cuda", "cuda:1" and so on.
        random_state: seeds the initial weights and the order of the batches.
        within_classes: take the y of `fit` as class labels, and align each class to its own mean.
            Otherwise y is ignored.
    """

    epochs: Count = 100
    lr: Positive = 1e-3
    batch_size: Annotated[int, Field(ge=2)] = 32
    device: str = "cpu"
    random_state: Annotated[int, Field(ge=0, lt=2**63)] = 0
    within_classes: bool = False

    uses_labels = True
    min_curves = 2
    max_length: ClassVar[int | None] = 16_384
    max_gradient: ClassVar[float | None] = None

    def build(self, channels: int, length: int) -> nn.Module:
        """A new module that maps (n, channels, length) curves to (n, length) warps."""
        raise NotImplementedError(f"{type(self).__name__} must implement build.")

    def loss(self, curves: Tensor, labels: Tensor | None) -> Tensor:
        return elastic_loss(curves, self.module_(curves), labels)

    def optimiser(self, parameters: Any) -> torch.optim.Optimizer:
        return torch.optim.Adam(parameters, lr=self.lr, fused=True)

    def rate(self, progress: float) -> float:
        """The share of `lr` to use when this share of the epochs is done."""
        return 1.0

    def batches(self, n: int) -> Sequence[Tensor]:
        """One epoch's rows, in even batches. Batch norm cannot learn from a single curve."""
        count = min(ceil(n / self.batch_size), n // 2)
        return torch.randperm(n).tensor_split(count)

    def learns_within_classes(self) -> bool:
        return self.uses_labels and self.within_classes

    def check_options(self) -> None:
        super().check_options()
        runtime.parse_device(self.device)

    def learn(self, X: np.ndarray, y: np.ndarray | None) -> None:
        if not runtime.is_present(self.device):
            raise InputError(f"device={self.device!r}, but torch finds no such CUDA device.")
        with runtime.seeded(self.random_state, self.n_jobs, self.device):
            curves = torch.tensor(X, dtype=torch.float32, device=self.device)
            labels = None if y is None else torch.tensor(y, device=self.device)
            self.module_ = self.build(*X.shape[1:]).to(self.device)
            self.train(curves, labels)
        self.module_.eval()

    def train(self, curves: Tensor, labels: Tensor | None) -> None:
        self.descend(self.module_, curves, labels, lambda rows, y: self.loss(curves[rows], y))

    def descend(
        self,
        module: nn.Module,
        inputs: Tensor,
        labels: Tensor | None,
        loss_of: Callable[[Tensor, Tensor | None], Tensor],
        stopping: EarlyStopping | None = None,
    ) -> None:
        """Train `module`, then recompute its batch-norm statistics on all of `inputs`."""
        module.train()
        optimiser = self.optimiser(module.parameters())
        for epoch in track(range(self.epochs), f"Training {type(self).__name__}", self.epochs):
            optimiser.param_groups[0]["lr"] = self.lr * self.rate(epoch / self.epochs)
            losses = []
            for rows in self.batches(len(inputs)):
                loss = loss_of(rows, None if labels is None else labels[rows])
                optimiser.zero_grad()
                loss.backward()
                if self.max_gradient:
                    nn.utils.clip_grad_norm_(module.parameters(), self.max_gradient, foreach=True)
                optimiser.step()
                losses.append(loss.detach())
            self.history_.append(float(torch.stack(losses).mean()))
            if not np.isfinite(self.history_[-1]):
                raise InputError(f"Training diverged in epoch {epoch + 1}. Lower lr.")
            if stopping and stopping.is_time_to_stop(module, epoch + 1, self.epochs):
                break
        if stopping:
            stopping.restore_best(module)
        order = torch.randperm(len(inputs))
        parts = chunks(len(inputs), inputs.shape[-1], values=_STATISTICS_VALUES)
        torch.optim.swa_utils.update_bn((inputs[order[rows]] for rows in parts), module)

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        device = next(self.module_.parameters()).device
        with runtime.standard(self.n_jobs, device.type), torch.inference_mode():
            return self.module_(torch.from_numpy(X).to(device, torch.float32)).cpu().numpy()

    def details(self) -> dict[str, Any]:
        count = sum(parameter.numel() for parameter in self.module_.parameters())
        return {**super().details(), "parameters": count}

    def state(self) -> dict[str, Any]:
        weights = {name: value.cpu().numpy() for name, value in self.module_.state_dict().items()}
        return {**super().state(), "module_": weights}

    def restore(self, state: dict[str, Any]) -> None:
        """A model loads onto the CPU where the machine lacks the GPU that trained it."""
        super().restore(state)
        preparation = fit_of(self).preparation
        with runtime.seeded(self.random_state, self.n_jobs):
            self.module_ = self.build(len(preparation.weight), preparation.length)
            self.module_.load_state_dict({k: torch.tensor(v) for k, v in state["module_"].items()})
            self.module_.to(self.device if runtime.is_present(self.device) else "cpu").eval()
