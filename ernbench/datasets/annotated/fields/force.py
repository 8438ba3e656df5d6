"""The ground's reaction in eight running steps."""

from collections.abc import Iterator

import numpy as np

from ernbench.datasets.annotated.cutting import (
    between,
    the_file,
)
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Source

MWARP1D = Source.on_github(
    "force",
    "0todd0000/mwarp1d",
    "7b40a47e6c112a8da5a1b67aff890fc77fe83d71",
    "Measured by Dorn, Schache and Pandy, 2012; from Todd Pataky's mwarp1d",
    "MIT",
)
_PUBLISHED_MARKS = [  # in samples, as the example of mwarp1d gives them for each trial
    (8, 14, 24, 70),
    (8, 13, 23, 70),
    (8, 14, 25, 70),
    (8, 14, 25, 70),
    (10, 17, 27, 72),
    (9, 16, 26, 71),
    (10, 21, 32, 72),
    (11, 22, 33, 73),
]


def _trials(files: Files) -> Iterator[Cut]:
    curves = np.loadtxt(the_file(files, "Dorn2012.csv"), delimiter=",")
    for trial, (curve, events) in enumerate(zip(curves, _PUBLISHED_MARKS, strict=True)):
        yield between(trial, curve, 0, len(curve) - 1, events, len(curve))


SETS = [
    AnnotatedSet(
        name="force",
        field="force",
        sources=(MWARP1D,),
        cut=_trials,
        halves=(4, 4),
        curve="the fore-and-aft force on the ground during one running step",
        marks="four turning points",
        marked_by="the author of mwarp1d",
        split_by="trial",
        caveat="Four curves in a half are very few.",
    )
]
