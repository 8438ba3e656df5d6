"""One Bengalese finch's motif, from ten recordings."""

import re
from collections.abc import Iterator

import numpy as np

from ernbench.datasets.annotated.cutting import (
    between,
    ending_in,
    log_powers,
)
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Source

EVFUNCS = Source.on_github(
    "birdsong",
    "NickleDave/evfuncs",
    "568d2cd26d7c663e517e4ab7e570b6c248be9ed4",
    "The Bengalese finch song repository of Nicholson, Queen and Sober, 2017; from evfuncs",
    "BSD-3-Clause, as the repository has it",
)
_MOTIF = "abcdeefghjk"  # a letter a syllable
_CHANNELS = 2  # interleaved in a .cbin file, with the song first
_BANDS = (1000, 3000), (3000, 5000), (5000, 8000)  # Hz
_SMOOTHING = 0.002  # seconds
_LENGTH = 500


def _motifs(files: Files) -> Iterator[Cut]:
    from scipy.io import loadmat

    for number, (name, path) in enumerate(ending_in(files, ".cbin").items(), 1):
        notes = loadmat(files[f"{name}.not.mat"], simplify_cells=True)
        sound = np.fromfile(path, ">i2")[::_CHANNELS]
        powers = log_powers(sound, notes["Fs"], _BANDS, _SMOOTHING)
        edges = np.c_[notes["onsets"], notes["offsets"]] * notes["Fs"] / 1000
        for motif in re.finditer(_MOTIF, notes["labels"]):
            start, *events, stop = edges[motif.start() : motif.end()].ravel()
            yield between(number, powers, start, stop, events, _LENGTH)


SETS = [
    AnnotatedSet(
        name="birdsong",
        field="birdsong",
        sources=(EVFUNCS,),
        cut=_motifs,
        halves=(21, 17),
        curve="a motif of eleven syllables: the log power from 1 to 3, 3 to 5 and 5 to 8 kHz",
        marks="the twenty edges between syllables and silence",
        marked_by="a threshold on the sound",
        split_by="recording",
        caveat="The marks come from the same sound as the curves. All motifs are one bird's.",
    )
]
