"""Runs the elastic search along a recording, a piece at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from ernbench.geometry.dp.search import Search
from ernbench.geometry.warps import sample
from ernbench.recordings.features import band_passed, features, local_mean, surrogate
from ernbench.recordings.matches import NONE, Matches
from ernbench.recordings.recording import Recording
from ernbench.support import spread, thread_count, track

SEARCH = Search(max_step=3, penalty=4.0)
_CYCLES_A_PIECE = 32
_MARGIN = 3  # cycles on either side of a piece: for the filters, and for a match that overhangs
_SOME_PIECES = 8  # from which to learn what the recording is like
_CYCLES_OF_NOISE = 200
_SHARED = 0.1, 0.25  # the least and the most of a cycle, at either end, that is outside its core
MOST_MEMBERS = 40  # of a template


class Piece(NamedTuple):
    """A stretch of a run, and its margins."""

    start: float  # the time at which its first cell begins
    waves: np.ndarray  # (channels, cells), band-passed
    own: tuple[float, float]  # it answers for the matches whose middle lies between these times


@dataclass(frozen=True, eq=False)
class Scanner:
    """A recording as the search sees it, for cycles of about one duration."""

    recording: Recording
    duration: float
    cells: int  # in a cycle
    weights: np.ndarray | float = 1.0  # of the channels, as a column
    tallest: np.ndarray | float = np.inf  # likewise: anything taller is an artefact

    @property
    def step(self) -> float:
        return self.duration / self.cells

    @cached_property
    def runs(self) -> np.ndarray:
        """Those that could hold a cycle."""
        runs = self.recording.runs(self.duration)
        return runs[np.diff(runs)[:, 0] > self.duration / 2 + self.step]

    @property
    def is_long(self) -> bool:
        """Whether `some_pieces` leaves any out."""
        return len(self.some_pieces) < len(self._limits_of_pieces)

    def by_channel(self) -> Iterator["Scanner"]:
        """This one, and then one for each channel alone, since idle ones can hide a cycle."""
        yield self
        if (channels := len(self.recording.values)) > 1:
            yield from (replace(self, weights=alone[:, None]) for alone in np.eye(channels))

    def matches(self, template: np.ndarray, pieces: list[Piece] | None = None) -> Matches:
        """The local best ones, which may overlap. They come from these pieces, or else from all."""

        def in_piece(piece: Piece) -> Matches:
            found = self._search(template, *self._seen(piece))[0]
            return found.where((found.middles >= piece.own[0]) & (found.middles < piece.own[1]))

        if pieces is not None:
            parts = [*map(in_piece, pieces)]
        else:
            threads, limits = thread_count(None), self._limits_of_pieces
            found = spread(lambda own: in_piece(self._piece(*own)), limits, threads)
            parts = [*track(found, "Searching", len(limits))]
        return Matches(*np.concatenate([NONE, *parts], axis=1))

    def tiles(self, template: np.ndarray, pieces: list[Piece] | None = None) -> Matches:
        """The best of the `matches` that hardly overlap."""
        return self.matches(template, pieces).tiled(_core(template))

    def by_chance(self, template: np.ndarray) -> Matches:
        """The matches that tile noise like this recording."""
        tiles = self._search(template, *self._noise)[0].tiled(_core(template))
        return tiles if len(tiles.starts) else Matches(*np.zeros((len(NONE), 1)))

    def features(self, waves: np.ndarray) -> np.ndarray:
        return features(waves * self._gains, self.cells)

    def cycle_at(self, start: float) -> np.ndarray:
        """The features of the cycle's worth of this recording that begins then."""
        return self._cycle(self.recording, start, self.step)

    def features_of(self, pattern: Recording) -> np.ndarray:
        """The same for a curve from elsewhere."""
        return self._cycle(pattern, pattern.extent[0], np.ptp(pattern.extent) / self.cells)

    def _cycle(self, recording: Recording, start: float, step: float) -> np.ndarray:
        margin = _MARGIN * self.cells
        edges = start + step * np.arange(-margin, self.cells + margin + 1)
        return self.features(band_passed(recording.means(edges), self.cells))[:, margin:-margin]

    def learnt(self, template: np.ndarray, members: Matches) -> tuple["Scanner", np.ndarray]:
        """The mean of some matches of a template, and the scanner for it. In that, a channel counts
        for the share of its variance that the matches have in common."""
        count, channels = len(members.starts), len(self.recording.values)
        scanner = replace(self, weights=1.0, tallest=2 * self.recording.largest_range(*members[:2]))
        members = members.where(np.unique(np.linspace(0, count - 1, MOST_MEMBERS).astype(int)))
        paths = [self._path(template, *match[:2]) for match in zip(*members, strict=True)]
        weights = members.fits.clip(0.01) ** 4

        def warped(scanner: Scanner) -> np.ndarray:
            return np.concatenate([sample(scanner.features(w)[None], at[None]) for w, at in paths])

        if channels > 1:
            values = warped(scanner)[:, :channels]
            shared = np.square(np.average(values, 0, weights)).sum(axis=1)
            shares = shared / (np.average(np.square(values).sum(axis=2), 0, weights) + 1e-300)
            scanner = replace(scanner, weights=(shares / (shares.max() + 1e-300))[:, None] ** 2)
        return scanner, np.average(warped(scanner), 0, weights)

    @cached_property
    def some_pieces(self) -> list[Piece]:
        """Evenly spread over the recording; all of a short one."""
        limits = self._limits_of_pieces
        ends = np.cumsum([stop - start for start, stop, _ in limits])
        wanted = np.arange(_SOME_PIECES * _CYCLES_A_PIECE) + 0.5
        wanted = wanted // _CYCLES_A_PIECE * (ends[-1] / _SOME_PIECES) + self.duration * (
            wanted % _CYCLES_A_PIECE
        )
        chosen = np.unique(np.searchsorted(ends, wanted).clip(0, len(limits) - 1))
        return [self._piece(*limits[k]) for k in chosen]

    @cached_property
    def _some_waves(self) -> np.ndarray:
        return np.concatenate([piece.waves for piece in self.some_pieces], axis=1)

    @cached_property
    def _gains(self) -> np.ndarray:
        """Channels may have any units. A quantile keeps an artefact from setting a scale."""
        squares = local_mean(np.square(self._some_waves), self.cells)
        usual = np.quantile(squares, 0.75, axis=1) + 1e-9 * squares.mean(axis=1)
        return self.weights / np.sqrt(np.where(usual > 0, usual, 1.0))[:, None]

    @cached_property
    def _noise(self) -> tuple[np.ndarray, np.ndarray, float]:
        """As `_seen` gives it. What stands out from the recording is first scaled down."""
        waves = self._some_waves * self._gains
        sizes = np.sqrt(local_mean(np.square(waves).sum(axis=0), self.cells).clip(0))
        tamed = waves / np.maximum(sizes / (np.quantile(sizes, 0.5) + 1e-300), 1)
        noise = surrogate(tamed, self.cells, _CYCLES_OF_NOISE * self.cells)
        return self._seen(Piece(0.0, noise / np.where(self._gains, self._gains, 1), (0.0, 0.0)))

    @cached_property
    def _limits_of_pieces(self) -> list[tuple[float, float, np.ndarray]]:
        """Where each starts and stops, and its run."""
        length = _CYCLES_A_PIECE * self.duration
        return [
            (start, min(start + length, run[1]), run)
            for run in self.runs
            for start in np.arange(run[0], run[1], length)
        ]

    def _piece(self, start: float, stop: float, run: np.ndarray) -> Piece:
        first = max(start - _MARGIN * self.duration, run[0])
        cells = round((min(stop + _MARGIN * self.duration, run[1]) - first) / self.step)
        means = self.recording.means(first + self.step * np.arange(cells + 1))
        if (np.ptp(means, axis=1, keepdims=True) > 2 * self.tallest).any():
            level = np.array([median_filter(row, 2 * self.cells, mode="reflect") for row in means])
            means = means.clip(level - self.tallest, level + self.tallest)
        return Piece(first, band_passed(means, self.cells), (start, stop))

    def _seen(self, piece: Piece) -> tuple[np.ndarray, np.ndarray, float]:
        """Its features, the running sum of its squares, and its start."""
        squares = np.square(piece.waves * self._gains).sum(axis=0)
        totals = np.cumulative_sum(squares, include_initial=True)
        return self.features(piece.waves), totals, piece.start

    def _search(
        self, template: np.ndarray, seen: np.ndarray, squares: np.ndarray, start: float
    ) -> tuple[Matches, np.ndarray]:
        """The matches in what `_seen` gives, and their paths."""
        size = np.sqrt(np.square(template).sum(axis=0).mean()) + 1e-300
        paths, fits = SEARCH.subsequences(template / size, seen)
        paths, fits = paths[fits > 0], fits[fits > 0]
        lengths = paths[:, -1] - paths[:, 0]
        for_duration = SEARCH.move_cost(self.cells, lengths) / np.sqrt(self.cells * lengths)
        starts, stops = start + self.step * paths[:, [0, -1]].T
        held = np.diff(squares[paths[:, [0, -1]].round().astype(int)])[:, 0]
        sizes = np.log(held / lengths + 1e-300) / 2
        return Matches(starts, stops, fits, np.minimum(fits + for_duration, 1), sizes), paths

    def _path(
        self, template: np.ndarray, start: float, stop: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The waves round a match, and where in them the middle of each of its cells lies. Paths
        are found again, since keeping all of them would take as much memory as the recording."""
        run = self.runs[np.searchsorted(self.runs[:, 0], (start + stop) / 2) - 1]
        piece = self._piece(start, stop, run)
        found, paths = self._search(template, *self._seen(piece))
        path = paths[np.argmin(np.abs(found.starts - start) + np.abs(found.stops - stop))]
        return piece.waves, ((path[1:] + path[:-1]) / 2 - 0.5).clip(0, piece.waves.shape[1] - 1)


def _core(template: np.ndarray) -> np.ndarray:
    """Where the part of a cycle that is its own starts and stops. Quiet ends may be shared, since
    an example is often drawn generously."""
    changes = np.square(np.diff(template[: len(template) // 2])).sum(axis=0).cumsum()
    start, stop = np.searchsorted(changes, changes[-1] * np.array([0.02, 0.98])) / len(changes)
    return np.array([np.clip(start, *_SHARED), 1 - np.clip(1 - stop, *_SHARED)])
