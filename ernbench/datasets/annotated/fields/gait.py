"""One person's strides, from a sensor on each shoe."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ernbench.datasets.annotated.cutting import (
    between,
    the_file,
)
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Recorded, Source

GAITMAP = Source.on_github(
    "gait",
    "mad-lab-fau/gaitmap",
    "05ad9716161cdfeb4ba9fcb28eb796df0420e48d",
    "The example recording of gaitmap, by the MaD Lab in Erlangen",
    "MIT",
)
_RATE = 204.8  # Hz
_LENGTH = 221
_LONGEST_STRIDE = 400  # samples; anything longer is two strides that were counted as one
_AXES = ["acc_x", "acc_y", "acc_z", "gyr_x", "gyr_y", "gyr_z"]
_MIRRORED = [1, -1, 1, -1, 1, -1]  # makes a right foot look like a left one


def _walk(files: Files) -> tuple[dict[str, Any], Any]:
    """Each foot's sensor, and the table of strides."""
    import pandas as pd

    sensors = pd.read_csv(the_file(files, "imu_sample.csv"), header=[0, 1], index_col=0)
    feet = {"left": sensors["left_sensor"], "right": sensors["right_sensor"][_AXES] * _MIRRORED}
    return feet, pd.read_csv(the_file(files, "stride_events_sample.csv"))


def recorded(files: Files, number: int) -> Recorded:
    """The left foot is 1, and the right 2."""
    (feet, strides), foot = _walk(files), ("left", "right")[number - 1]
    own = strides[strides.foot == foot]
    marks = {"start": own.start, "toe-off": own.tc, "heel strike": own.ic, "stop": own.end}
    return Recorded(_RATE, {axis: feet[foot][axis].to_numpy() for axis in _AXES}, marks)


def _strides(files: Files, axes: list[str]) -> Iterator[Cut]:
    feet, strides = _walk(files)
    for stride in strides.itertuples():
        if stride.end - stride.start <= _LONGEST_STRIDE:
            signal, events = feet[stride.foot][axes].to_numpy().T, [stride.tc, stride.ic]
            yield between(stride.s_id, signal, stride.start, stride.end, events, _LENGTH)


SETS = [
    AnnotatedSet(
        name=f"gait-{name}",
        field="gait",
        sources=(GAITMAP,),
        cut=partial(_strides, axes=axes),
        halves=(27, 29),
        curve=f"{what}, from one moment of rest to the next",
        marks="toe-off and heel strike",
        marked_by="motion capture",
        split_by="stride",
        caveat="All strides are one person's.",
    )
    for name, axes, what in [
        ("acc", ["acc_x"], "a foot's forward acceleration"),
        ("gyr", ["gyr_y"], "a foot's angular speed"),
        ("six", _AXES, "a foot's acceleration and angular speed on three axes"),
    ]
]
