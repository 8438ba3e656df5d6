"""One Bengalese finch's motif, from ten recordings."""

import re
from collections.abc import Iterator

import numpy as np

from ernbench.datasets.annotated.cutting import (
    between,
    ending_in,
    log_powers,
)
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Recorded, Source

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
_THINNING = 32  # a whole recording keeps one sample in so many, which is one a millisecond
_LENGTH = 500


def _song(files: Files, name: str) -> tuple[float, np.ndarray, np.ndarray, str]:
    """Its rate, its log powers, the (syllables, 2) edges in samples, and their letters."""
    from scipy.io import loadmat

    notes = loadmat(files[f"{name}.not.mat"], simplify_cells=True)
    sound = np.fromfile(files[name], ">i2")[::_CHANNELS]
    edges = np.c_[notes["onsets"], notes["offsets"]] * notes["Fs"] / 1000
    return notes["Fs"], log_powers(sound, notes["Fs"], _BANDS, _SMOOTHING), edges, notes["labels"]


def recorded(files: Files, number: int) -> Recorded:
    """A motif that was broken off has no stop."""
    rate, powers, edges, letters = _song(files, list(ending_in(files, ".cbin"))[number - 1])
    firsts = np.array([begun.start() for begun in re.finditer(_MOTIF[:2], letters)])
    stops = [
        edges[k + len(_MOTIF) - 1, 1] if letters.startswith(_MOTIF, k) else np.nan for k in firsts
    ]
    channels = {
        f"{low} to {high} Hz": own[::_THINNING]
        for (low, high), own in zip(_BANDS, powers, strict=True)
    }
    marks = {"start": edges[firsts, 0] / _THINNING, "stop": np.array(stops) / _THINNING}
    return Recorded(rate / _THINNING, channels, marks)


def _motifs(files: Files) -> Iterator[Cut]:
    for number, name in enumerate(ending_in(files, ".cbin"), 1):
        _, powers, edges, letters = _song(files, name)
        for motif in re.finditer(_MOTIF, letters):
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
