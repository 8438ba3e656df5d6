"""Two speakers' sentences, each with one word that starts with b or p."""

import re
from collections.abc import Iterator

import numpy as np

from ernbench.datasets.annotated.cutting import (
    between,
    ending_in,
    log_powers,
    numbered,
)
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Source

AUTOVOT = Source.on_github(
    "consonant",
    "mlml/autovot",
    "7901092b870cde2d2e8a985deca9d01baffcecfc",
    "The tutorial data of AutoVOT, by Keshet, Sonderegger and Knowles",
    "LGPL-3.0",
)
_BANDS = (80, 500), (500, 2000), (2000, 7000)  # Hz
_SMOOTHING = 0.005  # seconds
_LENGTH = 300
_INTERVAL = re.compile(r'xmin = (\S+)\s+xmax = (\S+)\s+text = "(.*)"')  # of a Praat TextGrid


def _first_intervals(tier: str) -> dict[str, tuple[float, float]]:
    """When each label of a tier first starts and ends, in seconds."""
    return {
        label: (float(start), float(end)) for start, end, label in _INTERVAL.findall(tier)[::-1]
    }


def _phrases(files: Files) -> Iterator[Cut]:
    from scipy.io import wavfile

    grids = ending_in(files, ".TextGrid")
    speakers = {name: path.stem.split("_")[1] for name, path in grids.items()}
    numbers = numbered(sorted(speakers.values()))
    for name, path in grids.items():
        *_, word_tier, onset_tier = re.split(r"item \[\d+\]", path.read_text("utf-8"))
        words, onsets = _first_intervals(word_tier), _first_intervals(onset_tier)
        if not ({"MOVE", "ABOVE"} <= words.keys() and "vot" in onsets):
            continue
        rate, sound = wavfile.read(files[name.replace(".TextGrid", ".wav")])
        start, stop = words["MOVE"][0] * rate, words["ABOVE"][1] * rate
        events = np.array(onsets["vot"]) * rate
        powers = log_powers(sound, rate, _BANDS, _SMOOTHING)
        yield between(numbers[speakers[name]], powers, start, stop, events, _LENGTH)


SETS = [
    AnnotatedSet(
        name="consonant",
        field="consonants",
        sources=(AUTOVOT,),
        cut=_phrases,
        halves=(107, 101),
        curve='the words "move the … above": the log power from 80 to 500, 500 to 2,000 and 2,000 '
        "to 7,000 Hz",
        marks="the burst and the onset of voicing in the third word",
        marked_by="the tutorial's annotators",
        split_by="speaker",
        caveat="The third word differs between curves. Each half is one speaker.",
    )
]
