"""Periodic ends: a warp starts anywhere, rises by one period, and reads its curve in a circle."""

from typing import Any

import numpy as np

from ernbench.geometry import srvf
from ernbench.geometry import warps as w
from ernbench.geometry.ends.base import Ends
from ernbench.geometry.smoothing import smooth_round

_STEEPEST_LAST_STEP = 16  # grid steps that a warp may have left to rise after its last sample
_LARGEST_SEAM = 3.0  # usual steps between the last sample and the first of a curve that closes


class Periodic(Ends):
    name = "periodic"
    rule = "by one period"
    wraps_round = True

    def inside(self, points: np.ndarray) -> np.ndarray:
        return points - np.floor(points)

    def laps(self, points: np.ndarray) -> np.ndarray:
        return points - self.inside(points)

    def canonical(self, points: np.ndarray) -> np.ndarray:
        """Rounding keeps a point at the start of the period from coming out at its end."""
        return self.inside(points.round(12))

    def unwrapped(self, points: np.ndarray) -> np.ndarray:
        return self.inside(points[:1]) + self.inside(points - points[:1])

    def gaps(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The shorter way round."""
        return self.inside(first - second + 0.5) - 0.5

    def middle(self, points: np.ndarray) -> np.ndarray:
        circular_mean = np.angle(np.nansum(np.exp(2j * np.pi * points), axis=0)) / (2 * np.pi)
        return self.inside(circular_mean + np.nanmedian(self.gaps(points, circular_mean), axis=0))

    def distinct(self, values: np.ndarray) -> np.ndarray:
        return values[..., :-1]

    def folded(self, cells: np.ndarray) -> np.ndarray:
        folded = cells.copy()
        folded[..., 0] = folded[..., -1] = cells[..., 0] + cells[..., -1]
        return folded

    def with_margin(self, points: np.ndarray, count: int) -> tuple[np.ndarray, slice]:
        before, after = points[-1 - count : -1] - 1, points[1 : 1 + count] + 1
        return np.r_[before, points, after], slice(len(before), len(before) + len(points))

    def smooth(self, curves: np.ndarray, bandwidth: float) -> np.ndarray:
        return smooth_round(curves, bandwidth)

    def gradient(self, curves: np.ndarray) -> np.ndarray:
        longer = np.concatenate([curves[..., -2:-1], curves, curves[..., 1:2]], axis=-1)
        return (longer[..., 2:] - longer[..., :-2]) / 2

    def checked(self, warps: Any, shape: tuple[int, int]) -> np.ndarray:
        """Whole laps are taken off, so that a warp moves its curve by at most half a period."""
        warps = w.rising(warps, shape)
        start = warps[:, :1] - np.round(warps.mean(axis=1, keepdims=True) - 0.5)
        return start + w.checked(warps - warps[:, :1], shape)

    def admits(self, first: np.ndarray, last: np.ndarray, step: float, slack: float) -> np.ndarray:
        rise = last - first
        return (rise <= 1 + step + slack) & (rise >= 1 - _STEEPEST_LAST_STEP * step)

    def completed(self, warps: np.ndarray, length: int) -> np.ndarray:
        first = warps[:, :1]
        return np.c_[first, warps[:, 1 : length - 1].clip(first, first + 1), first + 1]

    def value_range(self, warps: np.ndarray) -> tuple[float, float]:
        return 0.0, 1.0

    def centring(self, warps: np.ndarray) -> np.ndarray:
        """Also rotates the template to where the curves are on average."""
        grid = np.linspace(0, 1, warps.shape[1])
        rotations = (warps - grid).mean(axis=1, keepdims=True)
        usual_rotation = self.gaps(self.middle(rotations), np.zeros(1))
        return self.invert((warps - rotations).mean(axis=0, keepdims=True) + usual_rotation)

    def act(self, integrals: np.ndarray, warps: np.ndarray) -> np.ndarray:
        of_whole_laps = np.floor(warps)[:, None] * integrals[..., -1:]
        return srvf.between(self.warp(integrals, warps) + of_whole_laps, warps)

    def latest_landmark(self, step: float) -> float:
        """One may lie between the last sample and the first."""
        return 1 + 1.1 * step

    def landmark_order(self, marks: np.ndarray) -> np.ndarray:
        """As in a curve that has them all, or else as they were given."""
        fullest = marks[np.isnan(marks).sum(axis=1).argmin()]
        return np.arange(marks.shape[1]) if np.isnan(fullest).any() else np.argsort(fullest)

    def landmark_room(self, places: np.ndarray, first: float, last: int) -> tuple[float, float]:
        """The last landmark must come before the first one comes round again."""
        return -np.inf, first + last - 1

    def _stretched(self, warp: np.ndarray, reached: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        moves = wanted[0] + self.inside(wanted - wanted[0]) - reached
        return warp + np.interp(warp, reached, moves - np.round(moves.mean()), period=1.0)


def closes(curves: np.ndarray) -> bool:
    """Whether going from the last sample to the first looks like any other step."""
    squared_steps = np.square(np.diff(curves)).sum(axis=(0, 1))
    usual = max(squared_steps[[0, -1]].mean(), squared_steps.mean())
    squared_seam = np.square(curves[..., -1] - curves[..., 0]).sum()
    return bool(squared_seam <= _LARGEST_SEAM**2 * usual)


PERIODIC = Periodic()
