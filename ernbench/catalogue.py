"""What benchmarks and tuning need to know about a method, kept apart from how it aligns.

ernbench's own methods are listed here. A plug-in gives the same facts as attributes of its class.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from ernbench.methods.aligner import Aligner
from ernbench.records import Role
from ernbench.support import class_path


@dataclass(frozen=True)
class Entry:
    benchmark_role: Role = "rival"  # the one fact that a subclass does not inherit
    relative_cost: float = 10.0  # against DPA, roughly: a suite runs cheap jobs first
    preload: tuple[str, ...] = ()  # slow imports that jobs may inherit by forking
    compiles: bool = False  # jobs may inherit its Numba kernels too, compiled once a run
    candidates: Callable[[], dict[str, list[Any]]] = dict  # option values to try, likeliest first
    screening: Callable[[], dict[str, Any]] = dict  # cheaper options to cross-validate them with
    usual_budget: int | None = None  # the tries of a classifier that is given none; None for all


# By path, so that looking a method up imports no other.
_BUILT_IN: dict[str, dict[str, Any]] = {
    "ernbench.methods.elastic.method:Elastic": {
        "benchmark_role": "default",
        "relative_cost": 1.0,
        "compiles": True,
        "candidates": lambda: {"penalty": [1.0, 4.0, 16.0, 64.0], "max_step": [5]},
        "usual_budget": 1,
    },
    "ernbench.methods.rigid:Shift": {"relative_cost": 0.5, "usual_budget": 1},
    "ernbench.nn.network:Network": {
        "preload": ("torch._dynamo",),  # an optimiser imports it
        "usual_budget": 1,
    },
    "ernbench.nn.ern:ElasticRegNet": {
        "benchmark_role": "subject",
        "candidates": lambda: {
            "lr": [3e-3, 1e-2, 3e-4],
            "epochs": [300, 30],
            "kernel": [0.5, 0.25],
        },
    },
    "ernbench.nn.transfer:TransferAll": {"benchmark_role": "variant"},
    "ernbench.nn.transfer:TransferLast": {"benchmark_role": "variant"},
    "ernbench.nn.cascade:Cascade": {
        "benchmark_role": "variant",
        "relative_cost": 100.0,
        "candidates": lambda: {"resolution": [256, 0], "epochs": [300, 30]},
    },
}


def entry(model: Aligner) -> Entry:
    facts: dict[str, Any] = {}
    for cls in reversed(type(model).__mro__):
        facts.pop("benchmark_role", None)
        facts |= _BUILT_IN.get(class_path(cls), {})
        facts |= {f.name: getattr(model, f.name) for f in fields(Entry) if f.name in vars(cls)}
    return Entry(**facts)
