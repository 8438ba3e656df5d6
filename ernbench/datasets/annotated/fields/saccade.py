"""Jumps of the eye while people look at pictures and films, each marked by up to two coders."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ernbench.datasets.annotated.cutting import (
    between,
    ending_in,
    numbered,
    slack,
)
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Source

ANDERSSON = Source.on_github(
    "saccade",
    "richardandersson/EyeMovementDetectorEvaluation",
    "3e12416ab3fd6254c81811cf03f8e5d67c5d7129",
    "Andersson, Larsson, Holmqvist, Stridh and Nyström, 2017",
    "GPL-3.0",
)
_RATE = 500  # Hz
# The coders' labels
_SACCADE = 2
_OSCILLATION = 3
_BLINK = 5  # and anything higher, which is undefined
_WINDOW = 70  # samples: 140 ms
_SLACK = 6, 21  # samples before the onset
_LEAST_AMPLITUDE = 2.0  # degrees


def _recording(path: Path) -> dict[str, Any]:
    from scipy.io import loadmat

    return loadmat(path, simplify_cells=True)["ETdata"]


def _events(recording: dict[str, Any]) -> np.ndarray:
    """(saccades, 3): the onset, the offset and the end of the oscillation, of those with one."""
    labels = recording["pos"][:, 5]
    starts = np.flatnonzero(np.diff(labels)) + 1
    runs = np.flatnonzero(
        (labels[starts[:-2]] == _SACCADE) & (labels[starts[1:-1]] == _OSCILLATION)
    )
    return starts[runs[:, None] + np.arange(3)]


def _gaze(recording: dict[str, Any]) -> np.ndarray:
    """(samples, 2), in degrees from the middle of the screen."""
    metres = (recording["pos"][:, 3:5] / recording["screenRes"] - 0.5) * recording["screenDim"]
    return np.degrees(np.arctan(metres / recording["viewDist"]))


def _saccades(files: Files) -> Iterator[Cut]:
    of_first_coder = ending_in(files, "_RA.mat")
    people = {name: Path(name).name.partition("_")[0] for name in of_first_coder}
    numbers = numbered(sorted(people.values()))
    for name, path in of_first_coder.items():
        recording = _recording(path)
        second_path = files.get(name.replace("_RA.mat", "_MN.mat"))
        second_events = _events(_recording(second_path)) if second_path else np.empty((0, 3))
        gaze, labels = _gaze(recording), recording["pos"][:, 5]
        speed = np.linalg.norm(np.gradient(gaze, axis=0), axis=1) * _RATE
        for onset, offset, end in _events(recording):
            start = onset - int(slack(f"{path.name}/{onset}", *_SLACK))
            stop = start + _WINDOW
            fits = (
                start >= 0 and end < stop < len(speed) and labels[start : stop + 1].max() < _BLINK
            )
            if not fits or np.linalg.norm(gaze[offset] - gaze[onset]) < _LEAST_AMPLITUDE:
                continue
            cut = between(
                numbers[people[name]], speed, start, stop, [onset, offset, end], _WINDOW + 1
            )
            same = second_events[(second_events[:, 0] < offset) & (second_events[:, 1] > onset)]
            yield cut._replace(second_marks=(same[0] - start) / _WINDOW) if len(same) == 1 else cut


SETS = [
    AnnotatedSet(
        name="saccade",
        field="saccades",
        sources=(ANDERSSON,),
        cut=_saccades,
        halves=(358, 282),
        curve="140 ms of the eye's speed, round a saccade of 2° or more that ends in an "
        "oscillation",
        marks="the saccade's onset and offset, and the end of the oscillation",
        marked_by="the coder RA, and on over a third of the curves also by the coder MN",
        split_by="person",
        caveat="There is slack: the window starts 12 to 40 ms before the onset. Recordings whose "
        "clocks show 200 Hz, and not the stated 500 Hz, are left out.",
    )
]
