"""Elastic alignment of time series. Names load on first use, so importing this is instant."""

from importlib import import_module
from typing import Any

_HOMES = {
    "align": "registry",
    "make": "registry",
    "load": "registry",
    "distances": "pairwise",
    "Aligner": "aligner",
    "Alignment": "alignment",
    "NearestTemplate": "classifier",
    "ElasticRegNet": "nn.ern",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ernbench' has no attribute {name!r}")
    return getattr(import_module(f"ernbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
