"""Elastic alignment of time series. Names load on first use, so importing this is instant."""

import os
from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Torch's threads otherwise spin while they wait, and with one core busy a small network trains 5 to
# 30 times slower. OpenMP reads this when torch loads.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

_HOMES = {
    "align": "methods.registry",
    "read": "io.files",
    "segment": "recordings.segmentation",
    "make": "methods.registry",
    "load": "methods.registry",
    "distances": "analysis.distances",
    "compare": "analysis.comparing",
    "cluster": "analysis.clustering",
    "ElasticClustering": "analysis.clustering",
    "score": "analysis.scoring",
    "Aligner": "methods.aligner",
    "Alignment": "curves.alignment",
    "NearestTemplate": "analysis.classifier",
    "ElasticRegNet": "nn.ern",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ernbench' has no attribute {name!r}")
    return getattr(import_module(f"ernbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
