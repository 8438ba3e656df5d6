"""A coarse-to-fine cascade: dense stages find the large shifts, and local ones the detail."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional as F

from ernbench.curves.preparation import Batch
from ernbench.geometry.srvf import act, coarsen, elastic_variance, inner, integral, srvf
from ernbench.geometry.warps import compose, identity, resample, warp
from ernbench.methods.elastic.method import Elastic
from ernbench.methods.options import NonNegative, Positive
from ernbench.nn.losses import class_means
from ernbench.nn.network import Network, cumulative_softmax, normalised_sum
from ernbench.nn.teacher import lessons

_COARSE_CELLS = 64
_DENSE_SLOPES = (8, 16, 32)
_DENSE_HIDDEN = 64
_FEATURES = 4  # that a local stage computes for each cell
_PATCH = 4  # cells in the middle of a window, which it shifts and stretches
_WINDOW = 12  # cells that a local stage sees at once
_LOCAL_HIDDEN = 24
_REACH = 3.0  # cells that one local stage may move a point
_BATCHES_AN_EPOCH = 10
_MOST_CURVES = 4_096  # that it is trained on
_HOLD = 100.0  # the weight that keeps the mean warp at the identity


def _zeroed(layer: nn.Linear) -> nn.Linear:
    """A stage starts as the identity."""
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class DenseStage(nn.Module):
    """Sees the whole curve and its Q under the warp so far, and emits a few bounded log-slopes."""

    def __init__(self, channels: int, cells: int, slopes: int) -> None:
        super().__init__()
        hidden = _DENSE_HIDDEN
        self.layers = nn.Sequential(
            nn.Linear(channels * (2 * cells + 1), hidden),
            nn.LayerNorm(hidden),
            nn.SiLU(),
            nn.Linear(hidden, hidden),
            nn.LayerNorm(hidden),
            nn.SiLU(),
            _zeroed(nn.Linear(hidden, slopes)),
            nn.Tanh(),
        )

    def forward(self, curves: Tensor, moved: Tensor) -> Tensor:
        log_slopes = self.layers(torch.cat([curves, moved], dim=2).flatten(1))
        return cumulative_softmax(resample(log_slopes, moved.shape[2]))


class LocalStage(nn.Module):
    """Compares Q with the template in a sliding window, and shifts and stretches the cells in its
    middle. Its layers are applied as convolutions over patches of cells, the fastest way."""

    def __init__(self, cells: int) -> None:
        super().__init__()
        self.cells = cells
        self.layers = nn.Sequential(
            nn.Linear(_FEATURES * _WINDOW, _LOCAL_HIDDEN),
            nn.ReLU(inplace=True),
            _zeroed(nn.Linear(_LOCAL_HIDDEN, 2 * _PATCH)),
            nn.Hardtanh(),
        )

    def features(self, moved: Tensor, template: Tensor) -> Tensor:
        """By cell: how well Q matches, whether it would match better one or two cells along, and
        which of the two is larger. None depends on the curve's sign, level or channels."""
        wide = F.pad(template, (2, 2))
        one_cell_along = wide[..., 3:-1] - wide[..., 1:-3]
        two_cells_along = wide[..., 4:] - wide[..., :-4]
        moved_energy = _dot(moved, moved)
        template_energy = _dot(template, template)
        scale = 2 / (moved_energy + (template_energy + 0.2))
        features = [
            _dot(moved, template),
            _dot(moved, one_cell_along),
            _dot(moved, two_cells_along),
            moved_energy - template_energy,
        ]
        return torch.stack([feature * scale for feature in features], dim=2)

    def forward(self, moved: Tensor, template: Tensor) -> Tensor:
        n = len(moved)
        margin = (_WINDOW - _PATCH) // 2
        to_whole_patch = -self.cells % _PATCH
        padding = 0, 0, margin, margin + to_whole_patch
        patches = F.pad(self.features(moved, template), padding).view(n, 1, -1, _PATCH * _FEATURES)
        first: Any
        last: Any
        first, _, last, bounded = self.layers
        weight = first.weight.view(_LOCAL_HIDDEN, _FEATURES, -1, _PATCH).permute(0, 3, 1, 2)
        weight = weight.reshape(_LOCAL_HIDDEN, _PATCH * _FEATURES, 1, -1)
        hidden = F.conv2d(patches.permute(0, 3, 1, 2), weight, first.bias).relu_()
        out = bounded(F.conv2d(hidden, last.weight[..., None, None], last.bias))
        shift, growth = out.permute(0, 2, 3, 1).reshape(n, -1, 2)[:, : self.cells].unbind(2)
        change = torch.diff(F.pad(_REACH * shift[:, 1:], (1, 1)))
        return normalised_sum(F.softplus(1 + change + 0.5 * growth, beta=4) + 0.03)


def _dot(first: Tensor, second: Tensor) -> Tensor:
    product = first * second
    return product.sum(dim=1) if product.shape[1] > 1 else product[:, 0]


class CascadeModule(nn.Module):
    template: Tensor  # the running mean of Q in training
    scale: Tensor  # brings the training SRVFs to unit size

    def __init__(self, channels: int, length: int, resolution: int) -> None:
        super().__init__()
        self.cells = min(_COARSE_CELLS, length - 1)
        self.dense = nn.ModuleList(DenseStage(channels, self.cells, m) for m in _DENSE_SLOPES)
        sizes = (resolution // 2, resolution // 2, resolution) if resolution else ()
        local_cells = [min(max(size, self.cells), length - 1) for size in sizes]
        self.local = nn.ModuleList(LocalStage(cells) for cells in local_cells)
        self.register_buffer("template", torch.zeros(1, channels, length - 1))
        self.register_buffer("scale", torch.ones(()))

    def stages(self, curves: Tensor, integrals: Tensor, warps: Tensor) -> tuple[Tensor, Tensor]:
        """The warps after the dense stages, and after all.

        No gradient passes from the local stages to the dense ones, or through what a local stage
        sees: at fine scales it is mostly noise, and training diverges.
        """
        for dense in self.dense:
            warps = compose(warps, dense(warp(curves, warps), act(integrals, warps)))
        coarse = warps
        warps = warps.detach()
        local: Any
        for local in self.local:
            warps = resample(warps, local.cells + 1)
            template = coarsen(self.template, local.cells)
            warps = compose(warps, local(act(integrals, warps.detach()), template))
        return coarse, warps

    def forward(self, curves: Tensor) -> Tensor:
        start = torch.linspace(0, 1, self.cells + 1, device=curves.device).repeat(len(curves), 1)
        _, warps = self.stages(curves, integral(srvf(curves)) * self.scale, start)
        return resample(warps, curves.shape[2])


def _harms(q: Tensor, warps: Tensor) -> bool:
    """Whether warps raise the elastic variance by more than the factor n/(n − 1), which any warp
    can cost by averaging noise."""
    after = elastic_variance(q, act(integral(q), warps))
    return bool(after * (len(q) - 1) > elastic_variance(q, q) * len(q))


class Cascade(Network):
    """Trained on `elastic`'s warps and on the elastic variance of randomly varied training curves,
    so that eight of them are enough. An epoch is ten batches, whatever the number of curves. Where
    its warps would harm the training curves, which are then aligned already, it warps nothing.

    Options:
        resolution: the cells of the finest stage, if the curves have that many. More is slower
            and follows finer detail; 0 leaves the dense stages alone.
        teaching: the weight of the gap to `elastic`'s warps. With 0 it learns by itself, and often
            matches the wrong peaks.
    """

    lr: Positive = 4e-3
    resolution: Annotated[int, Field(ge=0)] = 128
    teaching: NonNegative = 100.0

    max_gradient = 1.0
    max_length = None
    chunk_values = 1 << 18

    def build(self, channels: int, length: int) -> nn.Module:
        return CascadeModule(channels, length, self.resolution)

    def optimiser(self, parameters: Any) -> torch.optim.Optimizer:
        return torch.optim.AdamW(parameters, lr=self.lr, weight_decay=0.3, fused=True)

    def rate(self, progress: float) -> float:
        return min(0.05 + 10 * progress, 0.5 * (1 + math.cos(math.pi * progress)))

    def batches(self, n: int) -> Sequence[Tensor]:
        return torch.randint(n, (_BATCHES_AN_EPOCH, self.batch_size)).unbind()

    def learn_batch(self, batch: Batch, y: np.ndarray | None) -> None:
        rows = np.sort(np.random.RandomState(0).permutation(len(batch.values))[:_MOST_CURVES])
        batch = batch[rows]
        y = None if y is None else y[rows]
        teacher = Elastic(ends="pinned", smoothing=self.smoothing, n_jobs=self.n_jobs)
        still = identity(len(rows), batch.preparation.length)
        self._lessons = lessons(batch, y, teacher) if self.teaching else still
        self.learn(batch.values, y)
        del self._lessons

    def train(self, curves: Tensor, labels: Tensor | None) -> None:
        q = srvf(curves)
        taught = torch.from_numpy(self._lessons).to(curves)
        self.module_.scale = torch.rsqrt(inner(q, q).mean() + 1e-12)
        self.descend(
            self.module_, curves, labels, lambda rows, y: self.misfit(curves[rows], y, taught[rows])
        )
        module: Any = self.module_
        with torch.no_grad():
            warps = torch.cat([module(batch) for batch in curves.split(1024)])
        self.idle_ = labels is None and _harms(q, warps)

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        return identity(len(X), X.shape[2]) if self.idle_ else super().find_warps(X)

    def misfit(self, curves: Tensor, labels: Tensor | None, taught: Tensor) -> Tensor:
        """The loss on curves whose height, baseline and timing are varied at random.

        Timing is varied by starting from a random warp, since resampling the curves would blur
        the detail that the local stages have to learn.
        """
        module: Any = self.module_
        n, _, length = curves.shape

        def wave(size: Any, knots: int, points: int) -> Tensor:
            return resample((size * torch.randn(n, knots)).to(curves), points)

        gain = wave(0.2, 4, length).exp()
        baseline = wave(0.05, 12, length)
        curves = curves * gain[:, None] + baseline[:, None]
        start = cumulative_softmax(wave(0.3 * torch.rand(n, 1), 6, module.cells))
        q = srvf(curves) * module.scale
        integrals = integral(q)
        total = curves.new_zeros(())
        for warps in module.stages(curves, integrals, start):
            moved = act(integrals, resample(warps, length))
            drift = warps.mean(dim=0) - torch.linspace(0, 1, warps.shape[1], device=warps.device)
            total = total + elastic_variance(q, moved, class_means(moved, labels))
            gap = (warps - resample(taught, warps.shape[1])).abs().mean()
            total = total + _HOLD * drift.square().mean() + self.teaching * gap
        module.template = module.template.lerp(moved.detach().mean(dim=0, keepdim=True), 0.05)
        return total
