"""Four words, each spoken once by 139 men, women and children."""

from collections.abc import Iterator

import numpy as np

from ernbench.datasets.annotated.cutting import (
    between,
    ending_in,
    log_powers,
    numbered,
    the_file,
)
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Source

_CREDIT = "Hillenbrand, Getty, Clark and Wheeler, JASA 97, 1995"
AUDIO = Source.on_github(
    "vowel-audio",
    "jstmn/vowel_classifier",
    "6cc20e797685d83d5d979653eea0c95860cec3d1",
    _CREDIT,
    "MIT",
)
TIMES = Source.on_github(
    "vowel-times",
    "kleinschmidt/hdp-bayes-vowels",
    "0787a1ab4007217f0ad2a756e0d1c4385f676fd2",
    _CREDIT,
    "MIT",
)
_BANDS = (80, 500), (500, 1500), (1500, 4000)  # Hz
_SMOOTHING = 0.01  # seconds: about one period of a low voice
_HEADER_LINES = 6
_LENGTH = 128


def _words(files: Files) -> Iterator[Cut]:
    from scipy.io import wavfile

    lines = the_file(files, "timedata.dat").read_text("ascii").splitlines()[_HEADER_LINES:]
    milliseconds = {word: (start, end) for word, start, end, *_ in map(str.split, lines)}
    recordings = ending_in(files, ".wav").values()
    speakers = numbered(path.stem[:3] for path in recordings)  # as in m01ae
    for path in recordings:
        rate, sound = wavfile.read(path)
        events = np.array(milliseconds[path.stem], float) * rate / 1000
        powers = log_powers(sound, rate, _BANDS, _SMOOTHING)
        yield between(speakers[path.stem[:3]], powers, 0, len(sound) - 1, events, _LENGTH)


SETS = [
    AnnotatedSet(
        name="vowel",
        field="vowels",
        sources=(AUDIO, TIMES),
        cut=_words,
        halves=(280, 276),
        curve="the whole recording of had, hod, heed or who'd: the log power from 80 to 500, 500 "
        "to 1,500 and 1,500 to 4,000 Hz",
        marks="the start and the end of the vowel",
        marked_by="the study's authors",
        split_by="speaker",
        caveat="Both sources are copies. The authorised one is the GitHub repository "
        "santiagobarreda/hillenbrand_et_al_1995.",
    )
]
