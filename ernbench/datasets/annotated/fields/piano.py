"""The openings of two pieces, each played by 22 pianists."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Source

VIENNA = Source.on_github(
    "piano",
    "CPJKU/vienna4x22",
    "decce458a2ae1fa41395fc71117180f91cff4aa4",
    "The Vienna 4x22 Piano Corpus, by Werner Goebl, doi:10.21939/4X22",
    "The repository has no licence file. Others report CC BY 4.0",
)
# In a match file: a played note's pitch, onset and velocity; and a written note's place in the
# score with the onset at which it was played.
_PLAYED = re.compile(r"-note\([^,]*,(\d+),(\d+),\d+,(\d+),")
_MATCHED = re.compile(r",(-?[\d.]+),-?[\d.]+,\[[^\]]*\]\)-note\([^,]*,\d+,(\d+),")
_BEATS = 16  # eight bars of two
_MIDDLE_C = 60
_LOUDEST = 127
_DECAY = 480  # ticks: half a second
_LENGTH = 500


def _openings(files: Files, piece: str, steps_a_beat: int) -> Iterator[Cut]:
    """The score counts its places in steps, of which a beat may have several."""
    performances = [path for path in files.values() if path.name.startswith(piece)]
    for pianist, path in enumerate(performances, 1):
        text = path.read_text("utf-8")
        places, played_at = np.array(_MATCHED.findall(text), float).T
        beats = np.array(
            [np.median(played_at[places == k * steps_a_beat]) for k in range(_BEATS + 1)]
        )
        pitches, onsets, velocities = np.array(_PLAYED.findall(text), float).T
        since = np.linspace(beats[0], beats[-1], _LENGTH) - onsets[:, None]
        pulses = np.where(since >= 0, np.exp(-np.abs(since) / _DECAY), 0.0)
        pulses *= velocities[:, None] / _LOUDEST
        is_treble = pitches >= _MIDDLE_C
        curve = np.array([pulses[is_treble].sum(axis=0), pulses[~is_treble].sum(axis=0)])
        yield Cut(pianist, curve, (beats[1:-1] - beats[0]) / (beats[-1] - beats[0]))


SETS = [
    AnnotatedSet(
        name=f"piano-{piece.lower()}",
        field="piano",
        sources=(VIENNA,),
        cut=partial(_openings, piece=piece, steps_a_beat=steps),
        halves=(11, 11),
        curve=f"eight bars of {title}, in which each key adds a decaying pulse to the treble or "
        "the bass",
        marks="fifteen beats",
        marked_by="a checked matching of the played notes with the score",
        split_by="pianist",
        caveat="The curves are made from the same key presses as the marks, and are not sound.",
    )
    for piece, title, steps in [
        ("Chopin", "Chopin's Étude op. 10 no. 3", 1),
        ("Mozart", "Mozart's Sonata K. 331", 3),
    ]
]
