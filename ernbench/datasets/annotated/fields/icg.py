"""Impedance cardiograms of two people."""

from collections.abc import Iterator
from zipfile import ZipFile

from ernbench.datasets.annotated.cutting import (
    between,
    slack,
    the_file,
)
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Recorded, Source

PEPBENCH = Source.on_github(
    "icg",
    "empkins/pepbench",
    "baecd3d68b9f3d36967a170678bc45c4ef058b49",
    "The example data of pepbench, by Richer et al.",
    "MIT",
)
_RECORDINGS = {"VP_001": "vp_001_icg_data.csv", "VP_002": "vp_002_icg_data.csv.gz"}
_RATE = 500  # Hz
_WINDOW = 300  # samples: 600 ms
_SLACK = 30, 80  # samples before the Q onset
_LENGTH = 200


def recorded(files: Files, number: int) -> Recorded:
    """Beats that lack either mark are not listed."""
    import pandas as pd

    person, recording = list(_RECORDINGS.items())[number - 1]
    with ZipFile(the_file(files, "example_dataset.zip")) as archive:

        def table(name: str) -> pd.DataFrame:
            with archive.open(name) as file:
                return pd.read_csv(file, compression="gzip" if name.endswith(".gz") else None)

        signal = table(f"{person}/{recording}").icg_der.to_numpy()
        stem = f"{person}/reference_labels/{person}_reference_labels"
        labels = pd.concat([table(f"{stem}_ECG.csv"), table(f"{stem}_ICG.csv")])
    beats = labels.pivot_table("sample_relative", "heartbeat_id", "label")
    beats = beats[["Q-wave_onset", "B-point"]].dropna()
    marks = {"Q onset": beats["Q-wave_onset"], "B point": beats["B-point"]}
    return Recorded(_RATE, {"dZ/dt": signal}, marks)


def _beats(files: Files) -> Iterator[Cut]:
    for number, person in enumerate(_RECORDINGS, 1):
        _, channels, marks = recorded(files, number)
        (signal,) = channels.values()
        for beat, q_onset in marks["Q onset"].items():
            start, b_point = q_onset - slack(f"{person}/{beat}", *_SLACK), marks["B point"][beat]
            stop = start + _WINDOW
            if start >= 0 and q_onset < b_point < stop <= len(signal) - 1:
                yield between(number, signal, start, stop, [q_onset, b_point], _LENGTH)


SETS = [
    AnnotatedSet(
        name="icg",
        field="ICG",
        sources=(PEPBENCH,),
        cut=_beats,
        halves=(75, 64),
        curve="600 ms of the rate of change in the chest's impedance, round one heartbeat",
        marks="the Q onset of a simultaneous ECG, and the B point",
        marked_by="the data's annotators",
        split_by="person",
        caveat="There is slack: the window starts 60 to 160 ms before the Q onset. Each half is "
        "one person.",
    )
]
