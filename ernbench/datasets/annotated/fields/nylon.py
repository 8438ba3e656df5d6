"""Batches of nylon in an industrial reactor."""

from collections.abc import Iterator

import numpy as np

from ernbench.datasets.annotated.cutting import (
    between,
    the_file,
)
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Source

DUPONT = Source.on_github(
    "nylon",
    "kgdunn/process-improve",
    "21898be3618a3736cd6c29b414cc9a40cbb03ff8",
    "DuPont, in Kassidas, MacGregor and Taylor, 1998; from Kevin Dunn's process-improve",
    "MIT, as the repository has it",
)
_STAGE = "Tag01"
_LENGTH = 128


def _batches(files: Files) -> Iterator[Cut]:
    import pandas as pd

    for number, batch in pd.read_csv(the_file(files, "nylon.csv")).groupby("batch_id"):
        sensors = batch.drop(columns=["batch_id", _STAGE]).to_numpy(float).T
        changes = np.flatnonzero(np.diff(batch[_STAGE])) + 1
        yield between(number, sensors, 0, len(batch) - 1, changes, _LENGTH)


SETS = [
    AnnotatedSet(
        name="nylon",
        field="batch process",
        sources=(DUPONT,),
        cut=_batches,
        halves=(29, 28),
        curve="nine sensors over one whole batch",
        marks="the four changes of the column Tag01, which is left out of the curves",
        marked_by="the plant's own log",
        split_by="batch",
        caveat="Tag01 seems to count the stages of the process, but the source does not say so.",
    )
]
