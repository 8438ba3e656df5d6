"""The torque of an industrial screwdriver, as it drives screws into 30 workpieces."""

import json
from collections.abc import Iterator

import numpy as np

from ernbench.datasets.annotated.cutting import between, numbered
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Source

WEST = Source.on_github(
    "screw",
    "nikolaiwest/2023-anomaly-detection-hicss",
    "fa470b04ebac2c86a1a1cc23e66432856f69f1ea",
    "Nikolai West and Jochen Deuse; the first 1,500 of their 5,000 runs",
    "MIT",
)
_STEPS = 4  # finding the thread, forming it, pre-tightening and tightening
_LENGTH = 200


def _runs(files: Files) -> Iterator[Cut]:
    runs = [json.loads(path.read_bytes()) for path in files.values()]
    workpieces = numbered(run["id code"] for run in runs)
    for run in runs:
        steps = [step["graph"] for step in run["tightening steps"]]
        if len(steps) < _STEPS:
            continue
        times = np.concatenate([step["time values"] for step in steps])
        torque = np.concatenate([step["torque values"] for step in steps])
        starts = [step["time values"][0] for step in steps[1:3]]
        yield between(workpieces[run["id code"]], torque, 0, times[-1], starts, _LENGTH, times)


SETS = [
    AnnotatedSet(
        name="screw",
        field="screw driving",
        sources=(WEST,),
        cut=_runs,
        halves=(604, 629),
        curve="the torque over time, in a run that did all four steps",
        marks="the starts of the second step and the third",
        marked_by="the screwdriver's angle encoder",
        split_by="workpiece",
    )
]
