"""Small earthquakes in northern California."""

from collections.abc import Iterator

import numpy as np

from ernbench.datasets.annotated.cutting import (
    between,
    numbered,
    power,
    slack,
)
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Source

PHASENET = Source.on_github(
    "seismic",
    "AI4EPS/PhaseNet",
    "62005c6195638f88d077f8870ea895971062715a",
    "The example data of PhaseNet (Zhu and Beroza, 2019), from the Northern California Earthquake "
    "Data Center",
    "MIT",
)
_RATE = 100  # Hz
_BAND = 1, 40  # Hz
_SMOOTHING = 0.08  # seconds
_WINDOW = 1000  # samples: 10 s
_SLACK = 100, 300  # samples before the P wave
_LEAST_DELAY = 70  # samples from the P wave to the S wave
_MOST_DELAY = 500
_LENGTH = 250


def _earthquakes(files: Files) -> Iterator[Cut]:
    stations = {path: path.stem.rpartition("_")[0] for path in files.values()}
    numbers = numbered(stations.values())
    for path, station in stations.items():
        with np.load(path) as record:
            motion, p_wave, s_wave = record["data"].T, int(record["itp"]), int(record["its"])
        if not (motion.std(axis=1).all() and _LEAST_DELAY <= s_wave - p_wave <= _MOST_DELAY):
            continue
        east, north, vertical = power(motion, _RATE, _BAND, _SMOOTHING)
        envelopes = np.log10(np.array([vertical, east + north]) + 1e-12) / 2
        start = p_wave - slack(path.name, *_SLACK)
        cut = between(
            numbers[station], envelopes, start, start + _WINDOW, [p_wave, s_wave], _LENGTH
        )
        yield cut._replace(curve=cut.curve - cut.curve.mean())  # instruments differ in their gain


SETS = [
    AnnotatedSet(
        name="seismic",
        field="earthquakes",
        sources=(PHASENET,),
        cut=_earthquakes,
        halves=(42, 37),
        curve="10 s of the log envelopes of vertical and horizontal motion, where the S wave "
        "follows the P wave by 0.7 to 5 s",
        marks="the arrivals of the P wave and the S wave",
        marked_by="the data centre's analysts",
        split_by="station",
        caveat="There is slack: the window starts 1 to 3 s before the P wave.",
    )
]
