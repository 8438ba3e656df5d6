"""Principal components of amplitude, of phase, or of both.

Amplitude is taken in the space of aligned SRVFs. A warp is the point √γ′ on a sphere, so phase is
taken in the tangent space at their mean. A mode is mapped back from there, and is always a curve.

Curves are (n, channels, T) and aligned already. Their warps are (n, T), on the same even grid.
"""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline
from sklearn.decomposition import PCA

from ernbench.geometry import sphere
from ernbench.geometry.ends import Ends
from ernbench.support import InputError, unknown

Kind = Literal["amplitude", "phase", "joint"]
_TINY = 1e-12
_LARGEST_FULL_SVD = 500  # with more curves and more coordinates, a randomised one is far faster


@dataclass(frozen=True)
class TangentSpace:
    """Flat coordinates for curves that were aligned to one template."""

    kind: Kind
    ends: Ends
    mean_srvf: np.ndarray
    mean_level: np.ndarray  # (channels,)
    mean_root: np.ndarray  # of √γ′
    phase_weight: float = 1.0  # against amplitude

    @classmethod
    def of(cls, kind: Kind, aligned: np.ndarray, warps: np.ndarray, ends: Ends) -> "TangentSpace":
        """In the joint space, phase gets the share of the variance that it has among the curves."""
        if kind not in get_args(Kind):
            raise unknown("kind", str(kind), get_args(Kind))
        shape = ends.mean(aligned, warps)
        mean_srvf = ends.mean(_srvfs_at_samples(aligned), warps)
        space = cls(kind, ends, mean_srvf, shape.mean(axis=1), sphere.mean(sphere.roots_of(warps)))
        if kind != "joint":
            return space
        with_timing_alone = ends.warp(np.tile(shape, (len(warps), 1, 1)), ends.invert(warps))
        from_timing = with_timing_alone.var(axis=0).mean()
        from_size = np.square(aligned - shape).mean(where=ends.observed(warps)[:, None])
        ratio = (from_timing + _TINY) / (from_size + _TINY)
        of_amplitude = space._amplitude(aligned, warps).var(axis=0).sum()
        of_phase = space._phase(warps).var(axis=0).sum()
        weight = np.sqrt(ratio * (of_amplitude + _TINY) / (of_phase + _TINY))
        return replace(space, phase_weight=float(weight))

    def coordinates(self, aligned: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """A row for each curve: first its amplitude, and then its phase."""
        parts = []
        if self.kind != "phase":
            parts.append(self._amplitude(aligned, warps))
        if self.kind != "amplitude":
            parts.append(self.phase_weight * self._phase(warps))
        return np.hstack(parts)

    def curves(self, points: np.ndarray) -> np.ndarray:
        """The curves that have these coordinates."""
        channels, length = self.mean_srvf.shape
        q = np.tile(self.mean_srvf, (len(points), 1, 1))
        levels = np.tile(self.mean_level, (len(points), 1))
        if self.kind != "phase":
            amplitude = points[:, : channels * (length + 1)] * np.sqrt(length)
            q, levels = amplitude[:, :-channels].reshape(q.shape), amplitude[:, -channels:]
        aligned = _curves_of(q, levels)
        if self.kind == "amplitude":
            return aligned
        phase = points[:, -length - 2 :] / self.phase_weight
        tangents, middles, half_log_rises = np.split(phase, [length, length + 1], axis=1)
        pinned = sphere.warps_of(sphere.exp(self.mean_root, tangents * np.sqrt(length)))
        warps = middles + np.exp(2 * half_log_rises) * (pinned - 0.5)
        ends = self.ends.continued  # rounding may move an end a little
        return ends.warp(aligned, ends.invert(warps))

    def _amplitude(self, aligned: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """The SRVF, with the mean where nothing was observed; and each channel's level."""
        observed = self.ends.observed(warps)[:, None]
        q = np.where(observed, _srvfs_at_samples(aligned), self.mean_srvf)
        above_mean = (aligned - _curves_of(q, self.mean_level)).mean(axis=2, where=observed)
        return np.c_[q.reshape(len(q), -1), self.mean_level + above_mean] / np.sqrt(q.shape[2])

    def _phase(self, warps: np.ndarray) -> np.ndarray:
        """The tangent vector; and for ends that are not pinned, the warp's middle and its rise."""
        tangents = sphere.log(self.mean_root, sphere.roots_of(warps)) / np.sqrt(len(self.mean_root))
        first, last = warps[:, 0], warps[:, -1]
        return np.c_[tangents, (first + last) / 2, np.log(last - first) / 2]


def fitted_pca(coordinates: np.ndarray, kind: Kind, n_components: int) -> PCA:
    most = min(len(coordinates) - 1, coordinates.shape[1])
    if not (isinstance(n_components, int | np.integer) and 1 <= n_components <= most):
        raise InputError(f"These curves allow 1 to {most} components, not {n_components!r}.")
    if coordinates.std(axis=0).max() < 1e-12:
        raise InputError(f"These curves do not vary in {'any way' if kind == 'joint' else kind}.")
    solver = "full" if min(coordinates.shape) <= _LARGEST_FULL_SVD else "randomized"
    return PCA(n_components, svd_solver=solver, random_state=0).fit(coordinates)


def _srvfs_at_samples(curves: np.ndarray) -> np.ndarray:
    """From the slopes of the curves' splines."""
    grid = np.linspace(0, 1, curves.shape[2])
    slopes = CubicSpline(grid, curves, axis=2)(grid, 1)
    return slopes / np.sqrt(np.linalg.norm(slopes, axis=1, keepdims=True) + 1e-300)


def _curves_of(q: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The curves that have these SRVFs at their samples, and these means."""
    slopes = q * np.linalg.norm(q, axis=1, keepdims=True)
    curves = cumulative_trapezoid(slopes, dx=1 / (q.shape[2] - 1), initial=0)
    return curves - curves.mean(axis=2, keepdims=True) + levels[..., None]
