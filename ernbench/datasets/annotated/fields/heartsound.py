"""Cycles of heart sounds, from six recordings."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ernbench.datasets.annotated.cutting import (
    between,
    power,
    slack,
    the_file,
)
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Source

SPRINGER = Source.on_github(
    "heartsound",
    "davidspringer/Springer-Segmentation-Code",
    "853cb535247dbea013798683ac343d9526aed973",
    "The example data of Springer, Tarassenko and Clifford, 2016",
    "GPL-3.0",
)
_RATE = 1000  # Hz
_SAMPLES_A_MARK = 20  # the marks count steps of 20 ms, from 1
_BAND = 25, 400  # Hz
_SMOOTHING = 0.02  # seconds
_SLACK = 0.1, 0.3  # of the cycle, before the R peak
_LENGTH = 150


def _cycles(files: Files) -> Iterator[Cut]:
    from scipy.io import loadmat

    data = loadmat(the_file(files, "example_data.mat"), simplify_cells=True)["example_data"]
    recordings = zip(data["example_audio_data"], data["example_annotations"], strict=True)
    for number, (sound, marks) in enumerate(recordings, 1):
        envelope = np.sqrt(power(sound, _RATE, _BAND, _SMOOTHING))
        envelope /= np.quantile(envelope, 0.99)
        r_peaks, t_ends = ((steps.astype(int) - 1) * _SAMPLES_A_MARK for steps in marks)
        for r_peak, next_peak in pairwise(r_peaks):
            cycle = next_peak - r_peak
            start = r_peak - cycle * slack(f"{number}/{r_peak}", *_SLACK)
            t_end = t_ends[(t_ends > r_peak) & (t_ends < start + cycle)]
            if start >= 0 and start + cycle <= len(sound) - 1 and len(t_end) == 1:
                yield between(number, envelope, start, start + cycle, [r_peak, *t_end], _LENGTH)


SETS = [
    AnnotatedSet(
        name="heartsound",
        field="heart sounds",
        sources=(SPRINGER,),
        cut=_cycles,
        halves=(73, 78),
        curve="one cycle of the sound's envelope, from 25 to 400 Hz",
        marks="the R peak and the end of the T wave",
        marked_by="detectors on a simultaneous ECG",
        split_by="recording",
        caveat="There is slack: a cycle starts 10% to 30% of its length before the R peak. The "
        "marks are given only to 20 ms.",
    )
]
