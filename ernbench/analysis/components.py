"""Principal components of amplitude, of phase, or of both.

Amplitude is taken in the space of aligned SRVFs. A warp is the point √γ′ on a sphere, so phase is
taken in the tangent space at their mean. A mode is mapped back from there, and is always a curve.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline
from sklearn.decomposition import PCA

from ernbench.analysis import drawing
from ernbench.curves.alignment import Alignment
from ernbench.geometry import sphere
from ernbench.geometry.ends import PINNED
from ernbench.plots import findings
from ernbench.support import InputError, unknown

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Kind = Literal["amplitude", "phase", "joint"]
_TINY = 1e-12


@dataclass(frozen=True)
class _Space:
    """Flat coordinates for curves that were aligned to one template."""

    kind: Kind
    srvf: np.ndarray  # the mean aligned SRVF
    level: np.ndarray  # (channels,): the mean of the aligned curves
    root: np.ndarray  # the mean of √γ′
    weight: float  # of phase, against amplitude

    @classmethod
    def of(cls, result: Alignment, kind: Kind) -> "_Space":
        """In the joint space, phase gets the share of the variance that it has among the curves."""
        ends, warps, (aligned, q) = result.preparation.ends, result.even_warps, _aligned(result)
        shape, root = ends.mean(aligned, warps), sphere.mean(sphere.roots_of(warps))
        space = cls(kind, ends.mean(q, warps), shape.mean(axis=1), root, 1.0)
        if kind != "joint":
            return space
        unwarped = ends.warp(np.tile(shape, (len(warps), 1, 1)), ends.invert(warps))
        of_size = np.square(aligned - shape).mean(where=ends.observed(warps)[:, None])
        wanted = (unwarped.var(axis=0).mean() + _TINY) / (of_size + _TINY)
        amplitude, phase = (x(result).var(axis=0).sum() for x in (space.amplitude, space.phase))
        return replace(space, weight=float(np.sqrt(wanted * (amplitude + _TINY) / (phase + _TINY))))

    def amplitude(self, result: Alignment) -> np.ndarray:
        """The SRVF, with the mean where nothing was observed; and each channel's level."""
        seen, (aligned, q) = (
            result.preparation.ends.observed(result.even_warps)[:, None],
            _aligned(result),
        )
        q = np.where(seen, q, self.srvf)
        levels = self.level + (aligned - _curves_of(q, self.level)).mean(axis=2, where=seen)
        return np.c_[q.reshape(len(q), -1), levels] / np.sqrt(q.shape[2])

    def phase(self, result: Alignment) -> np.ndarray:
        """The tangent vector; and for ends that are not pinned, the warp's middle and its rise."""
        warps = result.even_warps
        tangents = sphere.log(self.root, sphere.roots_of(warps)) / np.sqrt(len(self.root))
        return np.c_[
            tangents, (warps[:, 0] + warps[:, -1]) / 2, np.log(warps[:, -1] - warps[:, 0]) / 2
        ]

    def coordinates(self, result: Alignment) -> np.ndarray:
        parts = [self.amplitude(result)] if self.kind != "phase" else []
        return np.hstack(
            parts + ([self.weight * self.phase(result)] if self.kind != "amplitude" else [])
        )

    def curves(self, points: np.ndarray, result: Alignment) -> np.ndarray:
        """The prepared curves at some coordinates."""
        (channels, length), n = self.srvf.shape, len(points)
        q, levels = np.tile(self.srvf, (n, 1, 1)), np.tile(self.level, (n, 1))
        if self.kind != "phase":
            own = points[:, : channels * (length + 1)] * np.sqrt(length)
            q, levels = own[:, :-channels].reshape(q.shape), own[:, -channels:]
        values = _curves_of(q, levels)
        if self.kind == "amplitude":
            return values
        own, ends = points[:, -length - 2 :] / self.weight, result.preparation.ends
        inside = sphere.warps_of(sphere.exp(self.root, own[:, :-2] * np.sqrt(length)))
        warps = own[:, -2:-1] + np.exp(2 * own[:, -1:]) * (inside - 0.5)
        ends = ends.continued  # rounding may move an end a little
        return ends.warp(values, ends.invert(warps))


def _aligned(result: Alignment) -> tuple[np.ndarray, np.ndarray]:
    """The prepared curves under their warps, and the SRVFs of their splines at the samples."""
    own = result.preparation
    aligned, grid = (
        own.ends.warp(own(result.curves), result.even_warps),
        np.linspace(0, 1, own.length),
    )
    slopes = CubicSpline(grid, aligned, axis=2)(grid, 1)
    return aligned, slopes / np.sqrt(np.linalg.norm(slopes, axis=1, keepdims=True) + 1e-300)


def _curves_of(q: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The curves that have these SRVFs at their samples, and these means."""
    slopes = q * np.linalg.norm(q, axis=1, keepdims=True)
    curves = cumulative_trapezoid(slopes, dx=1 / (q.shape[2] - 1), initial=0)
    return curves - curves.mean(axis=2, keepdims=True) + levels[..., None]


@dataclass(frozen=True, repr=False, eq=False)
class Components:
    """What `Alignment.pca` found.

    Attributes:
        scores: (n, components), for the curves that were aligned.
        explained_variance_ratio: each component's share of all variance of its kind.
    """

    kind: Kind
    scores: np.ndarray
    explained_variance_ratio: np.ndarray
    alignment: Alignment
    _space: _Space
    _pca: PCA

    def __repr__(self) -> str:
        shares = ", ".join(f"{share:.0%}" for share in self.explained_variance_ratio)
        return f"The {self.kind} components explain {shares} of that variance."

    def modes(self, deviations: Any = (-1, 0, 1)) -> np.ndarray:
        """Curves that lie so many standard deviations along each component, on the axis `t`.

        The shape is (components, deviations, T), with channels before T if the curves had them.
        They are smooth, and of the derivative if that is what was aligned.
        """
        result, steps = self.alignment, np.atleast_1d(deviations)
        own, sizes = result.preparation, np.sqrt(self._pca.explained_variance_)
        moves = (self._pca.components_ * sizes[:, None])[:, None] * steps[:, None]
        prepared = self._space.curves((self._pca.mean_ + moves).reshape(-1, moves.shape[2]), result)
        values = own.offset + np.divide(
            prepared, own.weight, out=0 * prepared, where=own.weight > 0
        )
        values *= ((own.length - 1) / (own.span * own.reach)) ** own.derivative
        on_grid = PINNED.warp(values, own.on_grid(own.nodes[None]))
        return result.curves.shaped(on_grid.reshape(*moves.shape[:2], *on_grid.shape[1:]))

    def transform(self, X: Any, t: Any = None) -> np.ndarray:
        """The scores of new curves, which are first aligned to the same template."""
        result = X if isinstance(X, Alignment) else self.alignment.model.align(X, t)
        if not np.array_equal(result.mean_srvf, self.alignment.mean_srvf):
            raise InputError("These curves were aligned to another template. Pass the curves.")
        return self._pca.transform(self._space.coordinates(result))

    def plot(
        self,
        title: str = "",
        channel: int | str = 0,
        ax: Any = None,
        width: float | str | None = None,
    ) -> "Figure":
        """Each mode at −2 to 2 standard deviations. `ax` is an Axes for each component to draw."""
        result, names = self.alignment, drawing.names_of(self.alignment)
        names, k = drawing.one_channel(names, channel, result.curves.channels)
        modes = self.modes(findings.DEVIATIONS)
        modes = modes.reshape(*modes.shape[:2], -1, modes.shape[-1])[:, :, k]
        shares = self.explained_variance_ratio
        headings = [f"{self.kind.capitalize()} {j}: {x:.0%}" for j, x in enumerate(shares, 1)]
        return findings.modes(
            result.t, dict(zip(headings, modes, strict=True)), names, title, ax, width
        )


def pca(result: Alignment, kind: Kind, n_components: int) -> Components:
    """See `Alignment.pca`."""
    if kind not in get_args(Kind):
        raise unknown("kind", str(kind), get_args(Kind))
    space = _Space.of(result, kind)
    coordinates, usual = space.coordinates(result), ~result.flagged
    most = min(usual.sum() - 1, coordinates.shape[1])
    if not (isinstance(n_components, int | np.integer) and 1 <= n_components <= most):
        raise InputError(f"These curves allow 1 to {most} components, not {n_components!r}.")
    if coordinates[usual].std(axis=0).max() < 1e-12:
        raise InputError(f"These curves do not vary in {kind.replace('joint', 'any way')}.")
    solver = "full" if min(coordinates.shape) <= 500 else "randomized"
    fitted = PCA(n_components, svd_solver=solver, random_state=0).fit(coordinates[usual])
    scores, shares = fitted.transform(coordinates), fitted.explained_variance_ratio_
    return Components(kind, scores, shares, result, space, fitted)
