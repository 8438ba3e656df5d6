"""Finds what repeats in a recording, and one typical cycle of it.

Stretches of many lengths are tried as examples. The one whose repeats explain most of the recording
may hold a part of a cycle, or several. So the period is taken from the spacing of its matches.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ernbench.recordings.features import CELLS
from ernbench.recordings.matches import Matches
from ernbench.recordings.recording import Recording
from ernbench.recordings.scanner import Scanner
from ernbench.recordings.significance import are_occurrences

_SHORTEST = 32  # samples; each stretch that is tried is twice as long as the last
_TRIES = 4  # at each length, from different parts of the recording
_FOR_LENGTH = 0.25  # a stretch is favoured by this power of its length: half a cycle repeats too
_HALVINGS = 3  # the most times that a shorter period is looked for
_REGULAR = 0.07  # the share by which a usual wait differs from the period, in a rhythm
_A_REST = 4  # times the stretch that repeats: with longer and irregular waits, it is the cycle
_FAINT = 0.3  # of a repeat's usual size
_QUIET_OVER = 0.25  # of a cycle
_MOST_CYCLES = 40  # among which a typical one is chosen


class _Motif(NamedTuple):
    explained: float  # the variance that its repeats explain beyond chance, in each cell
    scanner: Scanner
    template: np.ndarray
    members: Matches


def typical_cycle(recording: Recording) -> tuple[float, float] | None:
    """Its start and its duration, or None where nothing repeats. It starts at its quietest."""
    span, shortest = np.ptp(recording.extent), _SHORTEST * recording.step
    durations = shortest * 2 ** np.arange(np.log2(span / 3 / shortest))
    scanners = [Scanner(recording, duration, CELLS) for duration in durations]
    by_channel = zip(*(scanner.by_channel() for scanner in scanners), strict=True)
    tries = ([motif for scanner in ladder for motif in _motifs(scanner)] for ladder in by_channel)
    if not (motifs := next(filter(None, tries), None)):
        return None
    best = max(motifs, key=lambda motif: motif.explained * motif.scanner.duration**_FOR_LENGTH)
    scanner, template = best.scanner.learnt(best.template, best.members)
    middles = _repeats(scanner, template, len(best.members.z) + 2)
    for _ in range(_HALVINGS):  # a stretch of many cycles misses repeats, so one cycle is tried
        if len(middles) < 2 or (period := _period(middles)) > 1.5 * scanner.duration:
            break
        shorter = replace(scanner, duration=period)
        start = _most_typical(shorter, _some(middles) - period / 2)
        more = _repeats(shorter, shorter.cycle_at(start), len(middles))
        if len(more) < 2 or _period(more) > 0.75 * period:
            break
        scanner, middles = shorter, more
    if len(middles) < 2:
        return None
    period = _period(middles)
    is_a_rhythm = np.median(np.abs(np.diff(middles) / period - 1)) < _REGULAR
    if is_a_rhythm or period < _A_REST * scanner.duration:
        scanner = replace(scanner, duration=period)
    if not len(scanner.runs):
        return None
    starts = _some(middles) - scanner.duration / 2
    return _most_typical(scanner, starts + _to_the_quietest(scanner, starts)), scanner.duration


def _repeats(scanner: Scanner, template: np.ndarray, count: int) -> np.ndarray:
    """The middles of the matches that are more like the best `count` than like chance, though they
    may overlap."""
    matches = scanner.matches(template, scanner.some_pieces)
    best = matches.where(np.argsort(-matches.z)[:count])
    is_good = matches.z > (np.median(best.z) + scanner.by_chance(template).z.mean()) / 2
    is_good &= matches.sizes > np.median(best.sizes) + np.log(_FAINT)
    return np.sort(matches.middles[is_good])


def _period(middles: np.ndarray) -> float:
    """The usual wait, without those that a missed repeat has doubled."""
    waits = np.diff(middles)
    return float(np.median(waits[waits <= 1.7 * np.quantile(waits, 0.25)]))


def _some(middles: np.ndarray) -> np.ndarray:
    return middles[:: len(middles) // _MOST_CYCLES + 1]


def _motifs(scanner: Scanner) -> list[_Motif]:
    """Of the stretch that varies most in each part of the recording, where that repeats.

    Its neighbours do not count, since the filters spread an artefact to them.
    """
    if not len(scanner.runs):
        return []
    pieces, motifs = scanner.some_pieces, []
    scales = scanner.recording.scales
    times = np.concatenate([p.start + scanner.step * np.arange(p.waves.shape[1]) for p in pieces])
    squares = np.concatenate(
        [np.square(p.waves / scales * scanner.weights).sum(axis=0) for p in pieces]
    )
    is_own = np.concatenate([[True], times[1:] > np.maximum.accumulate(times)[:-1]])
    times, totals = times[is_own], squares[is_own].cumsum()

    def held(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        return np.interp(stops, times, totals) - np.interp(starts, times, totals)

    sizes = held(times, times + scanner.duration)
    for part in np.array_split(np.arange(len(times)), _TRIES):
        k = part[sizes[part].argmax()]
        template = scanner.cycle_at(times[k])
        tiles, by_chance = scanner.tiles(template, pieces), scanner.by_chance(template)
        repeats = tiles.where(np.abs(tiles.starts - times[k]) > 1.5 * scanner.duration)
        repeats = repeats.where(are_occurrences(repeats, by_chance))
        if len(repeats.starts):
            shares = repeats.scores**2 - np.tanh(by_chance.z.mean()) ** 2
            usual = np.quantile(np.r_[held(*repeats[:2]), sizes[k]], 0.25, method="lower")
            motifs.append(_Motif(usual * shares.sum() / len(times), scanner, template, repeats))
    return motifs


def _to_the_quietest(scanner: Scanner, starts: np.ndarray) -> float:
    """The shortest way from these starts to the phase round which the cycles change least."""
    channels = len(scanner.recording.values)
    values = np.array([scanner.cycle_at(start)[:channels] for start in starts])
    speeds = np.median(np.linalg.norm(np.gradient(values, axis=2), axis=1), axis=0)
    phase = gaussian_filter1d(speeds, _QUIET_OVER * CELLS, mode="wrap").argmin() / CELLS
    return float(phase - round(phase)) * scanner.duration


def _most_typical(scanner: Scanner, starts: np.ndarray) -> float:
    cycles = np.array([scanner.cycle_at(start).ravel() for start in starts])
    return float(starts[(cycles @ cycles.sum(axis=0)).argmax()])
