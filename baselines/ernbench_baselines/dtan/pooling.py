"""Batch norm, max-pooling by two and ReLU as one step, for training on a CPU.

As three steps they take as long as the convolutions. The kernels take
(curves, samples, channels), so that their inner loops run over channels.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ernbench.geometry.compiling import compiler

_compiled = compiler()


def normalised_and_pooled(x: Tensor, norm: nn.BatchNorm2d) -> Tensor:
    """x is (curves, channels, 1, samples)."""
    x = x.contiguous(memory_format=torch.channels_last)
    if norm.training and x.requires_grad and x.is_cpu:
        return _Fused.apply(x, norm.weight, norm.bias, norm)
    return nn.functional.max_pool2d(norm(x), (1, 2)).relu_()


@_compiled
def _moments(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each channel's mean and variance. Sums are taken about one sample, to keep their digits."""
    n, length, channels = x.shape
    origin, totals = x[0, length // 2].copy(), np.zeros((2, channels))
    for i in range(n):
        sums, squares = np.zeros(channels, x.dtype), np.zeros(channels, x.dtype)
        for t in range(length):
            for c in range(channels):
                gap = x[i, t, c] - origin[c]
                sums[c] += gap
                squares[c] += gap * gap
        totals[0] += sums
        totals[1] += squares
    totals /= n * length
    return origin + totals[0], np.maximum(totals[1] - totals[0] ** 2, 0)


@_compiled
def _pool(x: np.ndarray, scale: np.ndarray, shift: np.ndarray, out: np.ndarray) -> None:
    zero = x.dtype.type(0)
    for i in range(len(x)):
        for t in range(out.shape[1]):
            for c in range(x.shape[2]):
                larger = max(scale[c] * x[i, 2 * t, c], scale[c] * x[i, 2 * t + 1, c])
                out[i, t, c] = max(larger + shift[c], zero)


@_compiled
def _sums(x: np.ndarray, scale: np.ndarray, out: np.ndarray, of_out: np.ndarray) -> np.ndarray:
    """The gradients of the scale and of the shift."""
    zero, channels = x.dtype.type(0), x.shape[2]
    totals = np.zeros((2, channels))
    for i in range(len(x)):
        of_scale, of_shift = np.zeros(channels, x.dtype), np.zeros(channels, x.dtype)
        for t in range(out.shape[1]):
            for c in range(channels):
                first, second, given = x[i, 2 * t, c], x[i, 2 * t + 1, c], of_out[i, t, c]
                gradient = given if out[i, t, c] > 0 else zero
                of_scale[c] += gradient * (first if scale[c] * (first - second) >= 0 else second)
                of_shift[c] += gradient
        totals[0] += of_scale
        totals[1] += of_shift
    return totals


@_compiled
def _unpool(x: np.ndarray, factors: np.ndarray, out: np.ndarray, of_out: np.ndarray) -> np.ndarray:
    """The gradient of x: a line in x, plus the scaled gradient where a sample won its pair."""
    of_x, zero = np.empty_like(x), x.dtype.type(0)
    scale, slope, level = factors[0], factors[1], factors[2]
    for i in range(len(x)):
        for t in range(2 * out.shape[1]):
            pair, is_first = t // 2, t % 2 == 0
            first, second, own, result = x[i, 2 * pair], x[i, 2 * pair + 1], x[i, t], of_x[i, t]
            kept, given = out[i, pair], of_out[i, pair]
            for c in range(len(own)):
                has_won = ((scale[c] * (first[c] - second[c]) >= 0) == is_first) & (kept[c] > 0)
                gradient = scale[c] * given[c]
                result[c] = slope[c] * own[c] + level[c] + (gradient if has_won else zero)
        if x.shape[1] % 2:
            of_x[i, -1] = slope * x[i, -1] + level
    return of_x


def _array(x: Tensor) -> np.ndarray:
    return x.detach()[:, :, 0].transpose(1, 2).contiguous().numpy()


def _tensor(x: np.ndarray) -> Tensor:
    return torch.from_numpy(x[:, None]).permute(0, 3, 1, 2)


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, given: Tensor, weight: Tensor, bias: Tensor, norm: Any) -> Tensor:
        x = _array(given)
        mean, variance = _moments(x)
        count = x.size // len(mean)
        for running, new in (
            (norm.running_mean.numpy(), mean),
            (norm.running_var.numpy(), variance * count / (count - 1)),
        ):
            running[:] += norm.momentum * (new - running)
        deviation = np.sqrt(variance + norm.eps)
        scale = (weight.detach().numpy() / deviation).astype(x.dtype)
        shift = (bias.detach().numpy() - scale * mean).astype(x.dtype)
        out = np.empty((len(x), x.shape[1] // 2, x.shape[2]), x.dtype)
        _pool(x, scale, shift, out)
        ctx.save_for_backward(given, result := _tensor(out))
        ctx.facts = mean, deviation, scale
        return result

    @staticmethod
    def backward(ctx: Any, of_result: Tensor) -> Any:  # type: ignore[override]
        x, out, of_out = map(_array, (*ctx.saved_tensors, of_result))
        mean, deviation, scale = ctx.facts
        of_scale, of_bias = _sums(x, scale, out, of_out)
        of_weight, count = (of_scale - mean * of_bias) / deviation, x.size // len(mean)
        slope = -scale * of_weight / (deviation * count)  # through the variance and the mean
        level = -scale * of_bias / count - slope * mean
        of_x = _unpool(x, np.array([scale, slope, level], x.dtype), out, of_out)
        return _tensor(of_x), *torch.from_numpy(np.array([of_weight, of_bias], x.dtype)), None
