"""What the networks minimise. Labels are class numbers, or None for one class."""

import torch
from torch import Tensor

from ernbench.geometry.srvf import act, elastic_variance, integral, srvf


def class_means(values: Tensor, labels: Tensor | None) -> Tensor:
    """For each curve, the mean of its class within the batch."""
    if labels is None:
        return values.mean(dim=0, keepdim=True)
    same = (labels[:, None] == labels).to(values.dtype)
    return torch.tensordot(same / same.sum(dim=1, keepdim=True), values, dims=1)


def elastic_loss(curves: Tensor, warps: Tensor, labels: Tensor | None) -> Tensor:
    """The elastic variance within classes: the paper's equation 4, divided by n."""
    q = srvf(curves)
    moved = act(integral(q), warps)
    return elastic_variance(q, moved, class_means(moved, labels))
