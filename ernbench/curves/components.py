"""An alignment's principal components, in the user's units."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ernbench.curves import figures
from ernbench.curves.registration import Registration
from ernbench.geometry.warps import warp
from ernbench.plots import findings
from ernbench.stats.components import Kind, TangentSpace, fitted_pca
from ernbench.support import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Components:
    """What `Alignment.pca` found.

    Attributes:
        scores: (n, components), for the curves that were aligned.
        explained_variance_ratio: each component's share of all variance of its kind.
    """

    def __init__(
        self,
        registration: Registration,
        kind: Kind,
        n_components: int,
        register: Callable[[Any, Any], Registration],
    ) -> None:
        """`register` aligns new curves, with their times, to the same template."""
        self.kind, self._registration, self._register = kind, registration, register
        aligned, warps = registration.prepared_and_aligned(), registration.even_warps
        self._space = TangentSpace.of(kind, aligned, warps, registration.ends)
        coordinates = self._space.coordinates(aligned, warps)
        self._pca = fitted_pca(coordinates[~registration.flagged], kind, n_components)
        self.scores = self._pca.transform(coordinates)
        self.explained_variance_ratio = self._pca.explained_variance_ratio_

    def __repr__(self) -> str:
        shares = ", ".join(f"{share:.0%}" for share in self.explained_variance_ratio)
        return f"The {self.kind} components explain {shares} of that variance."

    def modes(self, deviations: Any = (-1, 0, 1)) -> np.ndarray:
        """Curves that lie so many standard deviations along each component, on the axis `t`.

        The shape is (components, deviations, T), with channels before T if the curves had them.
        They are smooth, and of the derivative if that is what was aligned.
        """
        one_deviation = self._pca.components_ * np.sqrt(self._pca.explained_variance_)[:, None]
        points = self._pca.mean_ + one_deviation[:, None] * np.atleast_1d(deviations)[:, None]
        preparation = self._registration.preparation
        values = preparation.in_users_units(self._space.curves(np.vstack(points)))
        on_grid = warp(values, preparation.on_grid(preparation.nodes[None]))
        by_component = on_grid.reshape(*points.shape[:2], *on_grid.shape[1:])
        return self._registration.curves.shaped(by_component)

    def transform(self, X: Any, t: Any = None) -> np.ndarray:
        """The scores of new curves, which are first aligned to the same template."""
        new = self._register(X, t)
        if not np.array_equal(new.mean_srvf, self._registration.mean_srvf):
            raise InputError("These curves were aligned to another template. Pass the curves.")
        coordinates = self._space.coordinates(new.prepared_and_aligned(), new.even_warps)
        return self._pca.transform(coordinates)

    def plot(
        self,
        title: str = "",
        channel: int | str = 0,
        ax: Any = None,
        width: float | str | None = None,
    ) -> "Figure":
        """Each mode at −2 to 2 standard deviations. `ax` is an Axes for each component to draw."""
        registration = self._registration
        names = figures.names_of(registration)
        names, k = figures.one_channel(names, channel, registration.curves.channels)
        modes = self.modes(findings.DEVIATIONS)
        modes = modes.reshape(*modes.shape[:2], -1, modes.shape[-1])[:, :, k]
        headings = [
            f"{self.kind.capitalize()} {number}: {share:.0%}"
            for number, share in enumerate(self.explained_variance_ratio, 1)
        ]
        by_heading = dict(zip(headings, modes, strict=True))
        return findings.modes(registration.t, by_heading, names, title, ax, width)
