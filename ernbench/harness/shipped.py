"""Each method's best settings on one small development set, which `ernbench tune` finds."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from ernbench.analysis import tuning
from ernbench.datasets import archive
from ernbench.harness.data_specs import data_specs
from ernbench.harness.datasets import Split, load_splits
from ernbench.harness.suite import Suite
from ernbench.harness.tuning import validated, validation_sets
from ernbench.methods.registry import make

STORED = Path(__file__).with_suffix(".json")
DEVELOPMENT = {  # one annotated set of each field, and planted warps on three training splits
    "ecg-ii-cycle": "",
    "gait-gyr": "",
    "force": "",
    "GunPoint": "rough-all",
    "ArrowHead": "kinked-heights",
    "PickupGestureWiimoteZ": "smooth-correlated",
}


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
    sets, shared = [], {"name": "", "methods": {"none": {}}, "data": archive.bundled_folder()}
    for name, mix in DEVELOPMENT.items():
        suite = Suite.model_validate(shared | {"datasets": {name: {}}, "planted": mix or []})
        (data,) = data_specs(suite, download=False)
        sets += validation_sets(data, load_splits(data)[0])
    return sets
