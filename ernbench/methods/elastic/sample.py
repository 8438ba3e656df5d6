"""Curves as the estimator sees them."""

from typing import NamedTuple

import numpy as np

from ernbench.geometry.ends import Ends
from ernbench.geometry.splines import cubic_warp
from ernbench.geometry.warps import identity
from ernbench.methods.elastic.matching import Views
from ernbench.methods.pins import Pins

_SIZES = 0.25, 2.0  # a curve outside this range of the usual size is scaled back into it


class Sample(NamedTuple):
    """Curves with pinned ends. Any that had other ones have been put in a frame."""

    curves: np.ndarray  # (n, channels, T), unsmoothed
    views: Views
    extents: np.ndarray | None = None  # (n, 2): outside them, a curve is filled in, not observed
    pins: Pins | None = None

    def where(self, rows: np.ndarray) -> "Sample":
        return Sample._make(None if part is None else part[rows] for part in self)

    def still(self) -> np.ndarray:
        """The warps that do no more than the landmarks ask for."""
        return self.pins.warps if self.pins else identity(len(self.curves), self.curves.shape[2])


class Shown(NamedTuple):
    """Curves at the length at which their warps are found."""

    curves: np.ndarray  # as fine as the method may see them
    smoothed: np.ndarray  # the same array, if they are not to be seen any finer
    bandwidth: float
    ends: Ends

    def standardised(self) -> np.ndarray:
        """About their means, and none so large or small that it would decide everything."""
        curves = self.curves - self.curves.mean(axis=2, keepdims=True)
        size = np.sqrt(np.square(curves).mean(axis=(1, 2), keepdims=True)) + 1e-9
        return curves * (size.clip(*_SIZES) / size)

    def framed(self, frames: np.ndarray, expected: np.ndarray | None) -> "Shown":
        """Under some warps. Where that shows more than was observed, they go on as `expected`."""
        curves = cubic_warp(self.standardised(), self.ends.inside(frames))
        if expected is not None:
            curves = filled(curves, self.ends.observed(frames), expected)
        is_finer = self.curves is not self.smoothed
        smoothed = self.ends.smooth(curves, self.bandwidth) if is_finer else curves
        return self._replace(curves=curves, smoothed=smoothed)

    def sample(self) -> Sample:
        """Cross-validation takes noise that is correlated for signal, so a long curve always gets
        one view that is smoothed at least a little."""
        smoothed, length = self.smoothed, self.curves.shape[2]
        finer = None if self.curves is smoothed else self.curves
        least = 0.0 if length <= 200 else float(np.clip(length / 50_000, 0.005, 0.01))
        if self.bandwidth < least:
            smoothed, finer = self.ends.smooth(smoothed, least), smoothed
        return Sample(self.standardised(), Views.of(smoothed, finer))


def filled(values: np.ndarray, seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The curves, continued where they were not seen by the `expected` changes from sample to
    sample."""
    steps = np.where((seen[:, 1:] & seen[:, :-1])[:, None], np.diff(values), expected)
    joined = np.cumulative_sum(steps, axis=-1, include_initial=True)
    return joined + np.take_along_axis(values - joined, seen.argmax(axis=1)[:, None, None], axis=2)
