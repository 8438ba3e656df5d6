"""The base class of the networks, with the one training loop."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, ClassVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from ernbench.methods.aligner import Aligner, Count, Positive
from ernbench.nn.losses import elastic_loss
from ernbench.support import InputError, chunks, thread_count, track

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
    """

    epochs: Count = 100
    lr: Positive = 1e-3
    batch_size: Annotated[int, Field(ge=2)] = 32
    device: str = "cpu"
    random_state: Annotated[int, Field(ge=0, lt=2**63)] = 0

    uses_labels = True
    min_curves = 2
    max_length: ClassVar[int | None] = 16_384
    preload = ("torch._dynamo",)  # which an optimiser imports on first use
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
        return torch.randperm(n).tensor_split(min(-(-n // self.batch_size), n // 2))

    def check_options(self) -> None:
        super().check_options()
        try:
            torch.device(self.device)
        except RuntimeError:
            raise InputError(f"device must be 'cpu' or 'cuda', not {self.device!r}.") from None

    def learn(self, X: np.ndarray, y: np.ndarray | None) -> None:
        if self.device.startswith("cuda") and not torch.cuda.is_available():
            raise InputError(f"device={self.device!r}, but torch finds no CUDA device.")
        curves = torch.tensor(X, dtype=torch.float32, device=self.device)
        labels = None if y is None else torch.tensor(y, device=self.device)
        with self._threads(), torch.random.fork_rng(devices=[]), torch.enable_grad():
            torch.default_generator.manual_seed(int(self.random_state))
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
        order = torch.randperm(len(inputs))
        parts = chunks(len(inputs), inputs.shape[-1], values=_STATISTICS_VALUES)
        torch.optim.swa_utils.update_bn((inputs[order[rows]] for rows in parts), module)

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        device = next(self.module_.parameters()).device
        with self._threads(), torch.inference_mode():
            return self.module_(torch.from_numpy(X).to(device, torch.float32)).cpu().numpy()

    def details(self) -> dict[str, Any]:
        count = sum(parameter.numel() for parameter in self.module_.parameters())
        return {**super().details(), "parameters": count}

    def state(self) -> dict[str, Any]:
        weights = {name: value.cpu().numpy() for name, value in self.module_.state_dict().items()}
        return {**super().state(), "module_": weights}

    def restore(self, state: dict[str, Any]) -> None:
        """A model that was trained on a GPU loads onto the CPU where there is none."""
        super().restore(state)
        with torch.random.fork_rng(devices=[]):
            self.module_ = self.build(len(self.preparation_.weight), self.preparation_.length)
        self.module_.load_state_dict({k: torch.tensor(v) for k, v in state["module_"].items()})
        self.module_.to(self.device if torch.cuda.is_available() else "cpu").eval()

    @contextmanager
    def _threads(self) -> Iterator[None]:
        before = torch.get_num_threads()
        if self.n_jobs is not None:
            torch.set_num_threads(thread_count(self.n_jobs))
        try:
            yield
        finally:
            if self.n_jobs is not None:
                torch.set_num_threads(before)
