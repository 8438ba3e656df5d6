"""ElasticRegNet from pretrained weights, at any length."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ernbench.geometry.warps import resample
from ernbench.methods.registry import load
from ernbench.nn.ern import ElasticRegNet, ErnModule
from ernbench.nn.losses import elastic_loss
from ernbench.support import InputError

WEIGHTS = Path(__file__).with_name("pretrained.safetensors")


def adapt(source: ErnModule, target: ErnModule) -> None:
    """Copy weights across lengths and numbers of channels.

    The last layer's filters index time, so they are resampled to the new length, and the early
    kernels to the new widths at an unchanged sum.
    """
    weights = target.state_dict()
    for name, old in source.state_dict().items():
        new = weights[name]
        value = old
        if name.startswith("head") and old.ndim:
            value = resample(old.movedim(0, -1), len(new)).movedim(-1, 0)
        elif old.ndim == 3:
            value = resample(old, new.shape[2]) * old.shape[2] / new.shape[2]
            if old.shape[1] != new.shape[1]:
                value = value.sum(dim=1, keepdim=True) / new.shape[1]
        new.copy_(value)


class TransferAll(ElasticRegNet):
    """The paper's TL_All: start from pretrained weights and retrain every layer.

    Options:
        pretrained: a saved ElasticRegNet to start from, in place of the one that is shipped.
    """

    pretrained: str | Path | None = None

    def input_files(self) -> list[Path]:
        return [Path(self.pretrained or WEIGHTS)]

    def train(self, curves: Tensor, labels: Tensor | None) -> None:
        _start_from_pretrained(self)
        super().train(curves, labels)


def _start_from_pretrained(model: TransferAll) -> Any:
    source: Any = load(model.pretrained or WEIGHTS)
    if not isinstance(source, ElasticRegNet):
        raise InputError(f"{model.pretrained} holds a {type(source).__name__}, not an ern.")
    modules: Any = source.module_, model.module_
    adapt(*modules)
    return model.module_


class TransferLast(TransferAll):
    """The paper's TL: retrain the last layer. The others keep their batch-norm statistics."""

    def train(self, curves: Tensor, labels: Tensor | None) -> None:
        module = _start_from_pretrained(self).eval()
        with torch.no_grad():
            features = torch.cat([module.features(batch) for batch in curves.split(256)])
        self.descend(
            module.head,
            features,
            labels,
            lambda rows, y: elastic_loss(curves[rows], module.warps_from(features[rows]), y),
        )
