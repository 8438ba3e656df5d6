"""Each method's best settings on one small development set, which `ernbench tune` finds."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ernbench.analysis import tuning
from ernbench.datasets import archive
from ernbench.datasets.download import Unavailable
from ernbench.harness.data_specs import data_specs
from ernbench.harness.datasets import Split, load_splits
from ernbench.harness.suite import Suite
from ernbench.harness.tuning import validated, validation_sets
from ernbench.methods.registry import make

STORED = Path(__file__).with_suffix(".json")
DEVELOPMENT = {  # annotated sets of three fields, and planted warps on three training splits
    "ecg-ii-cycle": "",
    "gait-gyr": "",
    "force": "",
    "GunPoint": "rough-all",
    "ArrowHead": "kinked-heights",
    "PickupGestureWiimoteZ": "smooth-correlated",
}
_FIRST_CURVES = {"ecg-ii-cycle": 27}  # so that every set of it is small


@cache
def _stored() -> dict[str, list[dict[str, Any]]]:
    return json.loads(STORED.read_bytes())


def settings(method: str) -> dict[str, Any]:
    """Empty for a method that ernbench does not ship."""
    tries = _stored().get(method, [])
    return tuning.best([tuning.Try(tried["options"], tried["error"]) for tried in tries])


def find(method: str, budget: int) -> list[tuning.Try]:
    model = make(method)
    return validated(model, tuning.space_of(model), budget, _development_sets())


@cache
def _development_sets() -> list[Split]:
    sets = []
    for name, mix in DEVELOPMENT.items():
        entries = {"name": "", "methods": {"none": {}}, "datasets": {name: {}}}
        bundled = {"planted": mix, "data": archive.bundled_folder()} if mix else {}
        (data,) = data_specs(Suite.model_validate(entries | bundled), download=True)
        if data.problem:
            raise Unavailable(f"{name}: {data.problem}")
        for split in validation_sets(data, load_splits(data)[0]):
            sets.append(split.where(np.arange(len(split.labels))[: _FIRST_CURVES.get(name)]))
    return sets
