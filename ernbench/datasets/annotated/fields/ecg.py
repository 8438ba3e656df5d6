"""Heartbeats of 200 people, from the Lobachevsky University Electrocardiography Database."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ernbench.datasets.annotated.cutting import (
    band_passed,
    between,
)
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Recorded, Source

LUDB = Source(
    "ludb",
    "https://physionet.org/files/ludb/1.0.1/",
    "Lobachevsky University Electrocardiography Database 1.0.1: Kalyakulina et al., IEEE Access 8, "
    "2020",
    "ODC-By 1.0",
)
_PEOPLE = range(1, 201)
_RATE = 500  # Hz
_LENGTH = 221
_BEAT = "(p)(N)(t)"  # the onset, peak and end of the P wave, the QRS complex and the T wave
_CYCLE = "N)(t)(p)(N"  # from one QRS peak to the next
_QT = "(N)(t)"
_WINDOW = 440  # samples: 880 ms
_BEFORE_PEAK = 170  # samples from the start of a window to its QRS peak, give or take the next
_JITTER = 20
_BEFORE_R = 125  # samples: 250 ms
_AFTER_R = 275  # samples: 550 ms
_USUAL_BAND = 0.5, 40  # Hz


def _beats(files: Files, person: int, lead: str, waves: str) -> tuple[np.ndarray, list[np.ndarray]]:
    """One lead's signal, and the times of these marks wherever they follow each other."""
    import wfdb

    record = str(files[f"data/{person}.hea"].with_suffix(""))
    signal = wfdb.read_record(record, layout="uniform", channel_names=[lead]).signals.values[:, 0]
    notes = wfdb.read_annotations(record, annotator=lead)
    symbols = "".join(notes.symbols)
    firsts = [k for k in range(len(symbols)) if symbols.startswith(waves, k)]
    return signal, [notes.sample_indices[k : k + len(waves)] for k in firsts]


def recorded(files: Files, number: int) -> Recorded:
    """Lead II of one person."""
    signal, peaks = _beats(files, number, "ii", "N")
    whole = {beat[1]: beat[[0, -1]] for beat in _beats(files, number, "ii", _QT)[1]}
    onsets, ends = np.reshape([whole.get(peak, [np.nan] * 2) for (peak,) in peaks], (-1, 2)).T
    marks = {"QRS onset": onsets, "QRS peak": np.ravel(peaks), "T end": ends}
    return Recorded(_RATE, {"lead II": signal}, marks)


def _windows(files: Files, lead: str) -> Iterator[Cut]:
    """Each person's first fully marked beat that fits in its window."""
    for person in _PEOPLE:
        signal, beats = _beats(files, person, lead, _BEAT)
        jitter = np.random.RandomState(person).randint(-_JITTER, _JITTER + 1)
        for events in beats:
            start = events[_BEAT.index("N")] - _BEFORE_PEAK + jitter
            stop = start + _WINDOW
            if 0 <= start < events[0] and events[-1] < stop < len(signal):
                yield between(person, signal, start, stop, events, _LENGTH)
                break


def _cycles(files: Files, lead: str, every: bool = False) -> Iterator[Cut]:
    """Each person's first fully marked cycle; or `every` one, filtered."""
    for person in _PEOPLE:
        signal, cycles = _beats(files, person, lead, _CYCLE)
        signal = band_passed(signal, _RATE, _USUAL_BAND) if every else signal
        in_order = [events for events in cycles if (np.diff(events) > 0).all()]
        for start, *events, stop in in_order if every else in_order[:1]:
            yield between(person, signal, start, stop, events, _LENGTH)


def _at_the_r_peak(files: Files) -> Iterator[Cut]:
    for person in _PEOPLE:
        signal, beats = _beats(files, person, "ii", _QT)
        signal = band_passed(signal, _RATE, _USUAL_BAND)
        for onset, peak, *_, end in beats:
            start, stop = peak - _BEFORE_R, peak + _AFTER_R
            if 0 <= start < onset and end < stop < len(signal):
                yield between(person, signal, start, stop, [onset, end], stop - start + 1)


_set = partial(
    AnnotatedSet, field="ECG", sources=(LUDB,), marked_by="cardiologists", split_by="person"
)
_OF_A_CYCLE = (
    "the onset, peak and end of the P and T waves, and the onset and end of the QRS complex"
)
SETS = [
    *(
        _set(
            name=f"ecg-{lead}-window",
            cut=partial(_windows, lead=lead),
            halves=halves,
            curve=f"880 ms of lead {lead.upper()} round one beat of each person",
            marks="the onset, peak and end of the P wave, the QRS complex and the T wave",
            caveat="There is slack: the window starts 300 to 380 ms before the QRS peak.",
        )
        for lead, halves in {"ii": (88, 88), "v2": (88, 87), "v5": (88, 88)}.items()
    ),
    *(
        _set(
            name=f"ecg-{lead}-cycle",
            cut=partial(_cycles, lead=lead),
            halves=halves,
            curve=f"lead {lead.upper()} from one QRS peak to the next, once for each person",
            marks=_OF_A_CYCLE,
        )
        for lead, halves in {"i": (88, 88), "ii": (88, 88), "v2": (87, 88)}.items()
    ),
    _set(
        name="ecg-many-cycles",
        cut=partial(_cycles, lead="ii", every=True),
        halves=(682, 705),
        curve="every marked cycle of lead II, band-passed from 0.5 to 40 Hz",
        marks=_OF_A_CYCLE,
    ),
    _set(
        name="ecg-at-r",
        cut=_at_the_r_peak,
        halves=(809, 819),
        curve="every marked beat of lead II as users cut it: from 250 ms before its QRS peak to "
        "550 ms after, band-passed from 0.5 to 40 Hz",
        marks="the onset of the QRS complex and the end of the T wave, which give the QT interval",
    ),
]
