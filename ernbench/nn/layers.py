"""Faster equivalents of ElasticRegNet's plain layers, with the same parameters and results."""

from collections.abc import Iterator
from typing import Any

import torch
from scipy.fft import next_fast_len
from torch import Tensor, nn

_TILE = 1 << 18  # activations of the last layer that exist at one time on a CPU


def _spectrum(x: Tensor, size: int) -> Tensor:
    """The FFT of (a, b, time), as one a × b matrix for each frequency."""
    return torch.fft.rfft(x, size).permute(2, 0, 1).contiguous()


def _signal(spectrum: Tensor, size: int) -> Tensor:
    return torch.fft.irfft(spectrum.permute(1, 2, 0).contiguous(), size)


class _Correlation(torch.autograd.Function):
    """Zero-padded cross-correlation by FFT. Autograd's own backward pass would take complex FFTs
    of twice the length."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        length, ctx.half = x.shape[-1], weight.shape[-1] // 2
        ctx.size = size = next_fast_len(length + ctx.half, real=True)
        signal, kernel = _spectrum(x, size), _spectrum(weight.flip(-1), size)
        ctx.save_for_backward(signal, kernel)
        return _signal(signal @ kernel.mT, size)[..., ctx.half : ctx.half + length]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:  # type: ignore[override]
        (signal, kernel), size = ctx.saved_tensors, ctx.size
        padded = nn.functional.pad(gradient, (ctx.half, size - ctx.half - gradient.shape[-1]))
        spectrum, of_x = _spectrum(padded, size), None
        if ctx.needs_input_grad[0]:
            of_x = _signal(spectrum @ kernel.conj_physical(), size)[..., : gradient.shape[-1]]
        of_weight = _signal(spectrum.mT @ signal.conj_physical(), size)
        return of_x, of_weight[..., : 2 * ctx.half + 1].flip(-1)


class WideConv(nn.Conv1d):
    """A length-preserving convolution of odd width, whose cost does not grow with that width."""

    def __init__(self, inputs: int, outputs: int, width: int) -> None:
        super().__init__(inputs, outputs, width, padding=width // 2)

    def forward(self, x: Tensor) -> Tensor:
        assert self.bias is not None
        return _Correlation.apply(x, self.weight) + self.bias[:, None]


def _tiles(features: Tensor, weight: Tensor) -> Iterator[tuple[slice, slice, Tensor]]:
    """relu(weight @ features), a few curves or a few filters at a time, in one reused buffer."""
    (n, _, length), filters = features.shape, len(weight)
    budget = _TILE * (256 if features.is_cuda else 1)
    wide, tall = max(budget // (filters * length), 1), min(max(budget // length, 16), filters)
    buffer = features.new_empty(wide * tall * length)
    for first in range(0, n, wide):
        rows = slice(first, first + wide)
        for top in range(0, filters, tall):
            some = slice(top, top + tall)
            h, w = features[rows], weight[some]
            out = buffer[: len(h) * len(w) * length].view(len(h), len(w), length)
            yield rows, some, torch.bmm(w.expand(len(h), -1, -1), h, out=out).relu_()


class _Moments(torch.autograd.Function):
    """The sums over time of z = relu(weight @ features), by curve and filter, and of z² by filter.

    The backward pass computes z again, so nothing of size n × T × T is ever kept.
    """

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, squared: bool) -> tuple[Tensor, Tensor]:
        ctx.save_for_backward(features, weight)
        sums, norms = features.new_zeros(2, len(features), len(weight))
        for rows, some, z in _tiles(features, weight):
            sums[rows, some] = z.sum(dim=2)
            if squared:
                norms[rows, some] = torch.linalg.vector_norm(z, dim=2)
        return sums, norms.square().sum(dim=0)

    @staticmethod
    def backward(ctx: Any, of_sums: Tensor, of_squares: Tensor) -> Any:  # type: ignore[override]
        features, weight = ctx.saved_tensors
        of_features = torch.zeros_like(features) if ctx.needs_input_grad[0] else None
        of_weight, doubled = torch.zeros_like(weight), 2 * of_squares[:, None]
        for rows, some, z in _tiles(features, weight):
            of_z = torch.sign(z).mul_(of_sums[rows, some, None]).addcmul_(z, doubled[some])
            of_weight[some] += torch.bmm(of_z, features[rows].mT).sum(dim=0)
            if of_features is not None:
                of_features[rows].baddbmm_(weight[some].T.expand(len(z), -1, -1), of_z)
        return of_features, of_weight, None


class PooledHead(nn.Module):
    """A width-1 convolution, ReLU, batch norm and the mean over time, in O(nT) memory.

    Batch norm is affine, so the mean over time needs only each filter's sums and sums of squares.
    """

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv, self.norm = nn.Conv1d(inputs, outputs, 1), nn.BatchNorm1d(outputs)

    def forward(self, features: Tensor) -> Tensor:
        conv: Any = self.conv
        norm: Any = self.norm
        n, _, length = features.shape
        weight = torch.cat([conv.weight[..., 0], conv.bias[:, None]], dim=1)
        features = nn.functional.pad(features, (0, 0, 0, 1), value=1.0)
        sums, squares = _Moments.apply(features, weight, self.training)
        mean, variance = norm.running_mean, norm.running_var
        if self.training:
            count = n * length
            mean = sums.sum(dim=0) / count
            variance = (squares / count - mean**2).clamp_min(0.0)
            with torch.no_grad():
                norm.num_batches_tracked += 1
                share = norm.momentum or 1 / float(norm.num_batches_tracked)
                norm.running_mean.lerp_(mean, share)
                norm.running_var.lerp_(variance * count / (count - 1), share)
        return (sums / length - mean) * torch.rsqrt(variance + norm.eps) * norm.weight + norm.bias
