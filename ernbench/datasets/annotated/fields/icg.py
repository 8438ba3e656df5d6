"""Impedance cardiograms of two people."""

from collections.abc import Iterator
from zipfile import ZipFile

from ernbench.datasets.annotated.cutting import (
    between,
    slack,
    the_file,
)
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Source

PEPBENCH = Source.on_github(
    "icg",
    "empkins/pepbench",
    "baecd3d68b9f3d36967a170678bc45c4ef058b49",
    "The example data of pepbench, by Richer et al.",
    "MIT",
)
_RECORDINGS = {"VP_001": "vp_001_icg_data.csv", "VP_002": "vp_002_icg_data.csv.gz"}
_WINDOW = 300  # samples at 500 Hz: 600 ms
_SLACK = 30, 80  # samples before the Q onset
_LENGTH = 200


def _beats(files: Files) -> Iterator[Cut]:
    import pandas as pd

    with ZipFile(the_file(files, "example_dataset.zip")) as archive:

        def table(name: str) -> pd.DataFrame:
            with archive.open(name) as file:
                return pd.read_csv(file, compression="gzip" if name.endswith(".gz") else None)

        for number, (person, recording) in enumerate(_RECORDINGS.items(), 1):
            signal = table(f"{person}/{recording}").icg_der.to_numpy()
            stem = f"{person}/reference_labels/{person}_reference_labels"
            labels = pd.concat([table(f"{stem}_ECG.csv"), table(f"{stem}_ICG.csv")])
            beats = labels.pivot_table("sample_relative", "heartbeat_id", "label")
            for beat, q_onset, b_point in beats[["Q-wave_onset", "B-point"]].dropna().itertuples():
                start = q_onset - slack(f"{person}/{beat}", *_SLACK)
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
