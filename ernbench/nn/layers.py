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
        length = x.shape[-1]
        ctx.half = weight.shape[-1] // 2
        ctx.size = size = next_fast_len(length + ctx.half, real=True)
        signal, kernel = _spectrum(x, size), _spectrum(weight.flip(-1), size)
        ctx.save_for_backward(signal, kernel)
        return _signal(signal @ kernel.mT, size)[..., ctx.half : ctx.half + length]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:  # type: ignore[override]
        signal, kernel = ctx.saved_tensors
        size = ctx.size
        padded = nn.functional.pad(gradient, (ctx.half, size - ctx.half - gradient.shape[-1]))
        spectrum = _spectrum(padded, size)
        grad_x = None
        if ctx.needs_input_grad[0]:
            grad_x = _signal(spectrum @ kernel.conj_physical(), size)[..., : gradient.shape[-1]]
        grad_weight = _signal(spectrum.mT @ signal.conj_physical(), size)
        return grad_x, grad_weight[..., : 2 * ctx.half + 1].flip(-1)


class WideConv(nn.Conv1d):
    """A length-preserving convolution of odd width, whose cost does not grow with that width."""

    def __init__(self, inputs: int, outputs: int, width: int) -> None:
        super().__init__(inputs, outputs, width, padding=width // 2)

    def forward(self, x: Tensor) -> Tensor:
        assert self.bias is not None
        return _Correlation.apply(x, self.weight) + self.bias[:, None]


def _tiles(features: Tensor, weight: Tensor) -> Iterator[tuple[slice, slice, Tensor]]:
    """relu(weight @ features), a few curves or a few filters at a time, in one reused buffer."""
    n, _, length = features.shape
    n_filters = len(weight)
    budget = _TILE * (256 if features.is_cuda else 1)
    curves_a_tile = max(budget // (n_filters * length), 1)
    filters_a_tile = min(max(budget // length, 16), n_filters)
    buffer = features.new_empty(curves_a_tile * filters_a_tile * length)
    for first_curve in range(0, n, curves_a_tile):
        rows = slice(first_curve, first_curve + curves_a_tile)
        for first_filter in range(0, n_filters, filters_a_tile):
            filters = slice(first_filter, first_filter + filters_a_tile)
            inputs, kernels = features[rows], weight[filters]
            out = buffer[: len(inputs) * len(kernels) * length]
            out = out.view(len(inputs), len(kernels), length)
            z = torch.bmm(kernels.expand(len(inputs), -1, -1), inputs, out=out).relu_()
            yield rows, filters, z


class _Moments(torch.autograd.Function):
    """The sums over time of z = relu(weight @ features), by curve and filter, and of z² by filter.

    The backward pass computes z again, so nothing of size n × T × T is ever kept.
    """

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, squared: bool) -> tuple[Tensor, Tensor]:
        ctx.save_for_backward(features, weight)
        sums, norms = features.new_zeros(2, len(features), len(weight))
        for rows, filters, z in _tiles(features, weight):
            sums[rows, filters] = z.sum(dim=2)
            if squared:
                norms[rows, filters] = torch.linalg.vector_norm(z, dim=2)
        return sums, norms.square().sum(dim=0)

    @staticmethod
    def backward(ctx: Any, grad_sums: Tensor, grad_squares: Tensor) -> Any:  # type: ignore[override]
        features, weight = ctx.saved_tensors
        grad_features = torch.zeros_like(features) if ctx.needs_input_grad[0] else None
        grad_weight = torch.zeros_like(weight)
        doubled = 2 * grad_squares[:, None]
        for rows, filters, z in _tiles(features, weight):
            grad_z = (
                torch.sign(z).mul_(grad_sums[rows, filters, None]).addcmul_(z, doubled[filters])
            )
            grad_weight[filters] += torch.bmm(grad_z, features[rows].mT).sum(dim=0)
            if grad_features is not None:
                grad_features[rows].baddbmm_(weight[filters].T.expand(len(z), -1, -1), grad_z)
        return grad_features, grad_weight, None


class PooledHead(nn.Module):
    """A width-1 convolution, ReLU, batch norm and the mean over time, in O(nT) memory.

    Batch norm is affine, so the mean over time needs only each filter's sums and sums of squares.
    """

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv = nn.Conv1d(inputs, outputs, 1)
        self.norm = nn.BatchNorm1d(outputs)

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
                momentum = norm.momentum or 1 / float(norm.num_batches_tracked)
                norm.running_mean.lerp_(mean, momentum)
                norm.running_var.lerp_(variance * count / (count - 1), momentum)
        return (sums / length - mean) * torch.rsqrt(variance + norm.eps) * norm.weight + norm.bias
