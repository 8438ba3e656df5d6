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
    origin = x[0, length // 2].copy()
    total, total_of_squares = np.zeros(channels), np.zeros(channels)
    for i in range(n):
        sums, squares = np.zeros(channels, x.dtype), np.zeros(channels, x.dtype)
        for t in range(length):
            for c in range(channels):
                gap = x[i, t, c] - origin[c]
                sums[c] += gap
                squares[c] += gap * gap
        total += sums
        total_of_squares += squares
    mean_gap = total / (n * length)
    mean_square = total_of_squares / (n * length)
    return origin + mean_gap, np.maximum(mean_square - mean_gap**2, 0)


@_compiled
def _pool(x: np.ndarray, scale: np.ndarray, shift: np.ndarray, out: np.ndarray) -> None:
    zero = x.dtype.type(0)
    for i in range(len(x)):
        for t in range(out.shape[1]):
            for c in range(x.shape[2]):
                larger = max(scale[c] * x[i, 2 * t, c], scale[c] * x[i, 2 * t + 1, c])
                out[i, t, c] = max(larger + shift[c], zero)


@_compiled
def _sums(x: np.ndarray, scale: np.ndarray, out: np.ndarray, grad_out: np.ndarray) -> np.ndarray:
    """The gradients of the scale and of the shift."""
    zero = x.dtype.type(0)
    channels = x.shape[2]
    totals = np.zeros((2, channels))
    for i in range(len(x)):
        grad_scale, grad_shift = np.zeros(channels, x.dtype), np.zeros(channels, x.dtype)
        for t in range(out.shape[1]):
            for c in range(channels):
                first, second = x[i, 2 * t, c], x[i, 2 * t + 1, c]
                grad_pooled = grad_out[i, t, c]
                gradient = grad_pooled if out[i, t, c] > 0 else zero
                winner = first if scale[c] * (first - second) >= 0 else second
                grad_scale[c] += gradient * winner
                grad_shift[c] += gradient
        totals[0] += grad_scale
        totals[1] += grad_shift
    return totals


@_compiled
def _unpool(
    x: np.ndarray, factors: np.ndarray, out: np.ndarray, grad_out: np.ndarray
) -> np.ndarray:
    """The gradient of x: a line in x, plus the scaled gradient where a sample won its pair."""
    grad_x = np.empty_like(x)
    zero = x.dtype.type(0)
    scale, slope, level = factors[0], factors[1], factors[2]
    for i in range(len(x)):
        for t in range(2 * out.shape[1]):
            pair = t // 2
            is_first = t % 2 == 0
            first, second = x[i, 2 * pair], x[i, 2 * pair + 1]
            sample = x[i, t]
            grad_sample = grad_x[i, t]
            pooled = out[i, pair]
            grad_pooled = grad_out[i, pair]
            for c in range(len(sample)):
                first_wins = scale[c] * (first[c] - second[c]) >= 0
                has_won = (first_wins == is_first) & (pooled[c] > 0)
                gradient = scale[c] * grad_pooled[c]
                grad_sample[c] = slope[c] * sample[c] + level[c] + (gradient if has_won else zero)
        if x.shape[1] % 2:
            grad_x[i, -1] = slope * x[i, -1] + level
    return grad_x


def _array(x: Tensor) -> np.ndarray:
    return x.detach()[:, :, 0].transpose(1, 2).contiguous().numpy()


def _tensor(x: np.ndarray) -> Tensor:
    return torch.from_numpy(x[:, None]).permute(0, 3, 1, 2)


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor, norm: Any) -> Tensor:
        x = _array(inputs)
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
        result = _tensor(out)
        ctx.save_for_backward(inputs, result)
        ctx.statistics = mean, deviation, scale
        return result

    @staticmethod
    def backward(ctx: Any, grad_result: Tensor) -> Any:  # type: ignore[override]
        x, out, grad_out = map(_array, (*ctx.saved_tensors, grad_result))
        mean, deviation, scale = ctx.statistics
        grad_scale, grad_bias = _sums(x, scale, out, grad_out)
        grad_weight = (grad_scale - mean * grad_bias) / deviation
        count = x.size // len(mean)
        slope = -scale * grad_weight / (deviation * count)  # through the variance and the mean
        level = -scale * grad_bias / count - slope * mean
        grad_x = _unpool(x, np.array([scale, slope, level], x.dtype), out, grad_out)
        grad_parameters = torch.from_numpy(np.array([grad_weight, grad_bias], x.dtype))
        return _tensor(grad_x), *grad_parameters, None
