"""The global search, which decides what is matched with what.

It compares several views of each curve, each of unit norm, as the channels of one search.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.fft import dct

from ernbench.geometry.smoothing import smooth
from ernbench.geometry.srvf import act, inner, integral, srvf

_SPEED_BANDWIDTH, _VARIED = 0.005, 0.04  # the second is a share of ‖q‖²
_LEAST_MISFIT = 1e-3
_USUAL_REACH, _REACH_POWER = 0.02, 0.7
_TINY = 1e-12


@dataclass(frozen=True)
class Target:
    """What views are matched with, scaled so that the cost of a move is in units of the noise."""

    template: np.ndarray  # (channels of all views, N)
    misfit: float  # the share of a usual curve's views that the template leaves unexplained
    precision: float


@dataclass(frozen=True)
class Views:
    """The SRVF of the smoothed curves; their speed about its mean, which still matches where a
    feature is inverted; and the SRVF of the curves as they are, if they were smoothed."""

    values: np.ndarray  # (n, channels of all views, N)
    members: np.ndarray  # (views, channels of all views): 1 where a channel belongs to a view

    @classmethod
    def of(cls, smoothed: np.ndarray, raw: np.ndarray | None) -> "Views":
        return cls._of_srvfs(srvf(smoothed), [] if raw is None else [srvf(raw)])

    @classmethod
    def _of_srvfs(cls, q: np.ndarray, finer: list[np.ndarray]) -> "Views":
        q = _of_unit_norm(q)
        speed = smooth(np.sqrt(np.square(q).sum(axis=1, keepdims=True)), _SPEED_BANDWIDTH, True)
        # A speed that hardly varies shows only the warp, so less of its mean is taken off.
        varies = np.minimum(speed.var(axis=2, keepdims=True) / _VARIED, 1.0)
        speed = speed - varies * speed.mean(axis=2, keepdims=True)
        views = [q, *map(_of_unit_norm, [speed, *finer])]
        widths = [view.shape[1] for view in views]
        return cls(np.concatenate(views, axis=1), np.repeat(np.eye(len(views)), widths, axis=1))

    def under(self, warps: np.ndarray) -> "Views":
        """The views of the warped curves. A warp changes their mean speed, which is taken anew."""
        moved = act(self.integrals, warps)
        q, _, *finer = (moved[:, view == 1] for view in self.members)
        return self._of_srvfs(q, finer)

    @cached_property
    def integrals(self) -> np.ndarray:
        return integral(self.values)

    def __getitem__(self, rows: np.ndarray) -> "Views":
        return Views(self.values[rows], self.members)

    def target(self, warps: np.ndarray, shape: np.ndarray | None = None) -> Target:
        """The mean of the warped views, or the given `shape`, weighed by how well the curves fit.

        Noise counts for more the larger it is, and the further it reaches along the curve, since
        it then gives fewer independent samples.
        """
        moved, members = act(self.integrals, warps), self.members
        mean = moved.mean(axis=0)
        shape = self._unit(mean if shape is None else shape)
        agreement = (members @ (mean * shape).mean(axis=1)).clip(0, None)
        misfit = np.maximum(1 - agreement**2, _LEAST_MISFIT)
        fitted = shape * (agreement @ members)[:, None]
        noise = members @ np.square(dct(moved - fitted, norm="ortho")).mean(axis=0)
        signal = members @ np.square(dct(fitted, norm="ortho")) + noise / len(moved) + _TINY
        density = (noise * signal).sum(axis=1) / signal.sum(axis=1) / moved.shape[2]
        reach = np.maximum(density / misfit, 1e-4)
        precision = float(np.mean(1 / (misfit * (reach / _USUAL_REACH) ** _REACH_POWER)))
        return Target(shape / len(members), float(1 - agreement.mean() ** 2), precision)

    def misfits(self, target: Target, warps: np.ndarray) -> np.ndarray:
        """`Target.misfit`, for each curve."""
        return 1 - inner(act(self.integrals, warps), target.template).clip(0, None) ** 2

    def _unit(self, shape: np.ndarray) -> np.ndarray:
        norms = np.sqrt(self.members @ np.square(shape).mean(axis=1) + _TINY)
        return shape / (norms @ self.members)[:, None]


def _of_unit_norm(view: np.ndarray) -> np.ndarray:
    return view / np.sqrt(inner(view, view) + _TINY)[:, None, None]
