"""Pinned ends: each warp runs from 0 to 1, so every curve starts and stops with the template."""

from typing import Any

import numpy as np

from ernbench.geometry import srvf
from ernbench.geometry import warps as w
from ernbench.geometry.ends.base import ROUNDING, Ends
from ernbench.geometry.ends.open import OPEN


class Pinned(Ends):
    name = "pinned"
    rule = "from the start of each curve to its end"
    may_move = False

    def inside(self, points: np.ndarray) -> np.ndarray:
        return points

    def is_out_of_reach(self, points: np.ndarray) -> np.ndarray:
        return np.abs(points - 0.5) > 0.5 + ROUNDING

    def checked(self, warps: Any, shape: tuple[int, int]) -> np.ndarray:
        return w.checked(warps, shape)

    def admits(self, first: np.ndarray, last: np.ndarray, step: float, slack: float) -> np.ndarray:
        return np.maximum(np.abs(first), np.abs(last - 1)) <= slack

    def completed(self, warps: np.ndarray, length: int) -> np.ndarray:
        return np.c_[np.zeros(len(warps)), warps[:, 1:-1].clip(0, 1), np.ones(len(warps))]

    @property
    def continued(self) -> Ends:
        return OPEN

    def compose(self, outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
        return w.compose(outer, inner)

    def invert_at(self, warps: np.ndarray, grid: np.ndarray, samples: np.ndarray) -> np.ndarray:
        """The samples are the grid itself."""
        return w.invert(warps, grid)

    def centring(self, warps: np.ndarray) -> np.ndarray:
        return w.inverse_mean(warps)

    def act(self, integrals: np.ndarray, warps: np.ndarray) -> np.ndarray:
        return srvf.act(integrals, warps)

    def landmark_room(self, places: np.ndarray, first: float, last: int) -> tuple[float, float]:
        """Only a landmark that is at an end of every curve may lie on that end."""
        return (1 if places[0] > 0 else 0), (last - 1 if places[-1] < 1 else last)

    def _stretched(self, warp: np.ndarray, reached: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        return np.r_[0, np.interp(warp[1:-1], np.r_[0, reached, 1], np.r_[0, wanted, 1]), 1]


PINNED: Ends = Pinned()
