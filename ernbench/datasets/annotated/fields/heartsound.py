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
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Recorded, Source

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


def _envelopes(files: Files) -> Iterator[tuple[np.ndarray, ...]]:
    """Each recording's envelope, its R peaks and the ends of its T waves."""
    from scipy.io import loadmat

    data = loadmat(the_file(files, "example_data.mat"), simplify_cells=True)["example_data"]
    for sound, marks in zip(data["example_audio_data"], data["example_annotations"], strict=True):
        envelope = np.sqrt(power(sound, _RATE, _BAND, _SMOOTHING))
        envelope /= np.quantile(envelope, 0.99)
        yield envelope, *((steps.astype(int) - 1) * _SAMPLES_A_MARK for steps in marks)


def recorded(files: Files, number: int) -> Recorded:
    envelope, r_peaks, _ = list(_envelopes(files))[number - 1]
    return Recorded(_RATE, {"envelope": envelope}, {"R peak": r_peaks[r_peaks < len(envelope)]})


def _cycles(files: Files) -> Iterator[Cut]:
    for number, (envelope, r_peaks, t_ends) in enumerate(_envelopes(files), 1):
        for r_peak, next_peak in pairwise(r_peaks):
            cycle = next_peak - r_peak
            start = r_peak - cycle * slack(f"{number}/{r_peak}", *_SLACK)
            t_end = t_ends[(t_ends > r_peak) & (t_ends < start + cycle)]
            if start >= 0 and start + cycle <= len(envelope) - 1 and len(t_end) == 1:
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
