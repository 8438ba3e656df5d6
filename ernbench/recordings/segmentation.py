"""`segment`: every occurrence of an example, of a pattern, or of whatever repeats."""

from typing import Any

import numpy as np

from ernbench.curves.validation import as_numbers
from ernbench.recordings.cycles import Cycles
from ernbench.recordings.features import cells_for
from ernbench.recordings.matches import NONE, Matches
from ernbench.recordings.motif import typical_cycle
from ernbench.recordings.recording import Recording
from ernbench.recordings.scanner import MOST_MEMBERS, SEARCH, Piece, Scanner
from ernbench.recordings.significance import are_occurrences
from ernbench.support import InputError, counted

_FEWEST_SAMPLES = 8  # in an example or a pattern
_NEAREST = 5  # matches, with the example's own
_STILL_THE_PATTERN = 0.5**0.5  # as a cosine: the pattern explains half of what was learnt from it

type _Tiles = tuple[Matches, np.ndarray]


def segment(recording: Any, t: Any = None, *, example: Any = None, pattern: Any = None) -> Cycles:
    """Cut a long recording into its cycles, or find a pattern wherever it occurs.

    An occurrence may be warped, and may have any gain and level. Rests, gaps and whatever is unlike
    the cycles are left out. The result goes wherever X does, and keeps the recording's clock.

    Args:
        recording: (samples,) or (channels, samples); or a table with a sample a row.
        t: the time of each sample.
        example: the start and the stop of one cycle, in the units of `t` or else in samples.
        pattern: a curve from elsewhere, sampled at the same rate unless both have times.
            With neither, it finds what repeats.

    Examples:
        >>> import ernbench, numpy as np
        >>> beat = np.exp(-np.linspace(-6, 6, 100) ** 2)
        >>> cycles = ernbench.segment(np.tile(beat, 12), example=(200, 300))
        >>> len(cycles), len(ernbench.align(cycles).aligned)
        (12, 12)
    """
    if example is not None and pattern is not None:
        raise InputError("Give an example or a pattern, and not both.")
    whole = Recording.of(recording, t)
    if pattern is not None:
        found = _of_pattern(whole, _pattern(pattern, whole))
    elif example is not None:
        found = _of_example(whole, *_example(example, whole))
    else:
        cycle = typical_cycle(whole)
        found = _of_example(whole, *cycle) if cycle else NONE
        found = found if len(found.starts) > 1 else NONE
    return Cycles.of(whole, found.starts, found.stops, found.scores)


def best_match(whole: Recording, pattern: Recording) -> tuple[tuple[float, float] | None, bool]:
    """Where a pattern fits best, if it fits anywhere, and whether that is beyond chance."""
    scanner = _scanner_for(pattern, whole)
    if not len(scanner.runs):
        return None, False
    tiles, are_found = _tiles(scanner, scanner.features_of(pattern), np.empty(0))
    if not len(are_found):
        return None, False
    best = np.argmax(tiles.fits + are_found)
    return (tiles.starts[best], tiles.stops[best]), bool(are_found[best])


def _scanner_for(pattern: Recording, whole: Recording) -> Scanner:
    span = float(np.ptp(pattern.extent))
    duration = span if pattern.has_times and whole.has_times else span / pattern.step * whole.step
    return Scanner(whole, duration, cells_for(pattern.values))


def _of_pattern(whole: Recording, pattern: Recording) -> Matches:
    scanner = _scanner_for(pattern, whole)
    if not len(scanner.runs):
        return NONE
    for first in scanner.by_channel():
        tiles, are_found = _first_tiles(first, first.features_of(pattern), np.empty(0))
        if are_found.any():
            last, template = first.learnt(first.features_of(pattern), tiles.where(are_found))
            if _cosine(last.features_of(pattern), template) > _STILL_THE_PATTERN:
                best = tiles.middles[[np.argmax(tiles.fits * are_found)]]
                tiles, are_found = _tiles(last, template, best)
                return tiles.where(are_found)
    return NONE


def _of_example(whole: Recording, start: float, duration: float) -> Matches:
    samples = slice(*whole.nearest(np.array([start, start + duration])))
    scanner = Scanner(whole, duration, cells_for(whole.values[:, samples]))
    if not len(scanner.runs):
        return NONE
    middle, alone = np.array([start + duration / 2]), []
    for first in scanner.by_channel():
        template = first.cycle_at(start)
        tiles, are_found = _first_tiles(first, template, middle)
        alone.append(tiles.where(tiles.are_at(middle)))
        known = middle
        if are_found.sum() < 2:  # the example may be a poor one, so its nearest matches join it
            are_found[np.argsort(-tiles.fits)[: min(_NEAREST, len(are_found) // 3 + 1)]] = True
            known = tiles.middles[are_found]
        if are_found.any():
            tiles, are_found = _tiles(*first.learnt(template, tiles.where(are_found)), known)
            if (are_found & ~tiles.are_at(known)).any():
                return tiles.where(are_found)
    return alone[0]


def _first_tiles(scanner: Scanner, template: np.ndarray, known: np.ndarray) -> _Tiles:
    """`_tiles` to learn from. A part of a long recording will do, if it holds enough."""
    if scanner.is_long:
        tiles, are_found = _tiles(scanner, template, known, scanner.some_pieces)
        if are_found.sum() >= MOST_MEMBERS:
            return tiles, are_found
    return _tiles(scanner, template, known)


def _tiles(
    scanner: Scanner, template: np.ndarray, known: np.ndarray, pieces: list[Piece] | None = None
) -> _Tiles:
    """The matches that tile the recording, and which are occurrences. Those at the `known` times
    are. The template was made from them, so they do not show what others score."""
    tiles = scanner.tiles(template, pieces)
    are_found = tiles.are_at(known)
    are_found[~are_found] = are_occurrences(tiles.where(~are_found), scanner.by_chance(template))
    return tiles, are_found


def _cosine(first: np.ndarray, second: np.ndarray) -> float:
    """Of two templates, under the best warp."""
    first, second = (q / np.sqrt(np.square(q).sum(axis=0).mean() + 1e-300) for q in (first, second))
    return float(SEARCH.values(first, second[None])[0]) / first.shape[1]


def _example(example: Any, whole: Recording) -> tuple[float, float]:
    """Its start and its duration."""
    times = np.sort(as_numbers(example, "example", whole.axis).ravel())
    if times.shape != (2,) or np.isnan(times).any():
        raise InputError(
            "example must be the start and the stop of one cycle. A curve is a pattern."
        )
    if times[0] < whole.extent[0] - whole.step or times[1] > whole.extent[1] + whole.step:
        limits = whole.axis.texts(np.r_[times, whole.extent])
        raise InputError(
            "The example runs from {} to {}, but the recording from {} to {}. Give it in the "
            "recording's time units, or in samples where it has none.".format(*limits)
        )
    _check(whole.samples(*whole.nearest(times)), "example")
    return float(times[0]), float(times[1] - times[0])


def _pattern(pattern: Any, whole: Recording) -> Recording:
    try:
        curve = Recording.of(pattern)
    except InputError as error:
        raise InputError(f"pattern must be one curve. {error}") from None
    names, wanted = curve.curve.channel_names, whole.curve.channel_names
    if len(curve.values) != len(whole.values):
        raise InputError(
            f"The pattern has {counted(len(curve.values), 'channel')}, and the recording "
            f"{len(whole.values)}."
        )
    if names and wanted and names != wanted and sorted(names) == sorted(wanted):
        order = [names.index(name) for name in wanted]
        curve = Recording(curve.curve.rearranged(lambda values: values[:, order]))
    if curve.has_times and whole.has_times and curve.axis.falls != whole.axis.falls:
        curve = Recording(curve.curve.reversed())
    _check(curve.values, "pattern")
    return curve


def _check(values: np.ndarray, name: str) -> None:
    count = int(np.isfinite(values).any(axis=0).sum())
    if count < _FEWEST_SAMPLES:
        raise InputError(
            f"The {name} has {counted(count, 'sample')}, and needs at least {_FEWEST_SAMPLES}."
        )
    if not (np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)).any():
        raise InputError(f"The {name} is flat, so there is nothing to look for.")
