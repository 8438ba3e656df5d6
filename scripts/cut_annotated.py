"""Cuts the annotated curves that ernbench ships: `python scripts/cut_annotated.py FOLDER`.

It needs `pip install wfdb`, and in FOLDER the recordings that ernbench/datasets/annotated/NOTICE
credits:

    ludb/    records 1 to 60, with the annotations of leads i, ii, v2 and v5
    gait/    imu_sample.csv and stride_events_sample.csv
    force/   Dorn2012.csv and Dorn2012-landmarks.csv

People, strides and trials go to the development part and the reported part in turn.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import wfdb
from scipy.interpolate import make_interp_spline

from ernbench.datasets.annotated import FIELDS, path_of

SAMPLES = 221
WAVES = "(p)(N)(t)"  # the onset, peak and end of the P wave, the QRS complex and the T wave
QRS_PEAK = WAVES.index("N")
WINDOW = 440  # samples at 500 Hz: 880 ms
BEFORE_QRS = 170  # 340 ms
JITTER = 20  # 40 ms
LONGEST_STRIDE = 400  # samples; anything longer is two strides that were counted as one
AXES = ["acc_x", "acc_y", "acc_z", "gyr_x", "gyr_y", "gyr_z"]
MIRRORED = np.array([1, -1, 1, -1, 1, -1])[:, None]  # makes a right foot look like a left one
GAIT_CHANNELS = {"acc": ["acc_x"], "gyr": ["gyr_y"], "six": AXES}

# The number of the person, stride or trial; its (channels, samples); its landmarks as fractions
Cut = tuple[int, np.ndarray, np.ndarray]


def cut(number: int, signal: np.ndarray, start: int, end: int, events: np.ndarray) -> Cut:
    line = make_interp_spline(np.arange(signal.shape[1]), signal, k=1, axis=1)
    return number, line(np.linspace(start, end, SAMPLES)), (events - start) / (end - start)


def ecg(folder: Path, lead: str, form: str) -> Iterator[Cut]:
    """The first fully annotated beat of each person that fits: in a window that is placed at
    random near its QRS peak, or as the cycle from that peak to the next."""
    wanted = WAVES if form == "window" else WAVES[QRS_PEAK:] + WAVES[: QRS_PEAK + 1]
    for person in range(1, 61):
        record = str(folder / "ludb" / str(person))
        signal = wfdb.rdsamp(record, channel_names=[lead])[0].T
        notes = wfdb.rdann(record, lead)
        symbols = "".join(notes.symbol)
        jitter = np.random.RandomState(person).randint(-JITTER, JITTER + 1)
        for first in (k for k in range(len(symbols)) if symbols.startswith(wanted, k)):
            events = notes.sample[first : first + len(wanted)]
            if form == "window":
                start = events[QRS_PEAK] - BEFORE_QRS + jitter
                end = start + WINDOW
            else:
                start, events, end = events[0], events[1:-1], events[-1]
            if 0 <= start < events[0] and events[-1] < end < signal.shape[1]:
                yield cut(person, signal, start, end, events)
                break


def gait(folder: Path, channels: str) -> Iterator[Cut]:
    """Strides from one moment of rest to the next, with toe-off and heel strike."""
    sensors = pd.read_csv(folder / "gait/imu_sample.csv", header=[0, 1], index_col=0)
    rows = [AXES.index(axis) for axis in GAIT_CHANNELS[channels]]
    for stride in pd.read_csv(folder / "gait/stride_events_sample.csv").itertuples():
        signal = sensors[f"{stride.foot}_sensor"][AXES].to_numpy().T
        signal = signal * MIRRORED if stride.foot == "right" else signal
        if stride.end - stride.start <= LONGEST_STRIDE:
            events = np.array([stride.tc, stride.ic])
            yield cut(stride.s_id, signal[rows], stride.start, stride.end, events)


def force(folder: Path) -> Iterator[Cut]:
    curves = np.loadtxt(folder / "force/Dorn2012.csv", delimiter=",")
    events = np.loadtxt(folder / "force/Dorn2012-landmarks.csv", delimiter=",")
    for trial, curve in enumerate(curves):
        yield trial, curve[None], events[trial] / (len(curve) - 1)


if __name__ == "__main__":
    for name in FIELDS:
        field, *details = name.split("-")
        cuts = {"ecg": ecg, "gait": gait, "force": force}[field](Path(sys.argv[1]), *details)
        numbers, curves, landmarks = map(np.array, zip(*cuts, strict=True))
        np.savez_compressed(
            path_of(name),
            curves=curves.astype(np.float32),
            landmarks=landmarks,
            source=numbers,
            development=numbers % 2 == 1,
        )
        print(name, curves.shape, landmarks.shape)
