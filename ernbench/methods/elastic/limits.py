"""What the user allows a warp to do."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ernbench.geometry.warps import resample
from ernbench.methods.elastic.samples import Samples


@dataclass(frozen=True)
class Limits:
    max_step: int
    penalty: float
    is_exact: bool  # the whole lattice is used, and not a band
    max_iter: int
    tol: float
    places: np.ndarray | None = None  # of the landmarks in the template; NaN where none is known

    def placing_marks(self, samples: Samples, warps: np.ndarray) -> "Limits":
        """With each landmark where these warps put it on average."""
        if samples.marks is None:
            return self
        is_marked, places = (
            ~np.isnan(samples.marks).all(axis=0),
            np.full(samples.marks.shape[1], np.nan),
        )
        carried = samples.ends.to_template(warps, samples.marks[:, is_marked])
        places[is_marked] = np.maximum.accumulate(
            samples.ends.unwrapped(samples.ends.average(carried))
        )
        return replace(self, places=places)

    def through(self, samples: Samples, warps: np.ndarray) -> np.ndarray:
        """The warps, stretched evenly to meet the landmarks that have a place."""
        if samples.marks is None or self.places is None:
            return warps
        marks = np.where(np.isnan(self.places), np.nan, samples.marks)
        return samples.ends.through(warps, self.places, marks)

    def bounds(
        self,
        samples: Samples,
        cells: int,
        home: np.ndarray,
        points: Callable[[np.ndarray], np.ndarray],
    ) -> tuple[np.ndarray, np.ndarray]:
        """The first and the last point of the template at which each row may lie. `points` gives
        the rows' points under some warps, and `home` are those under none."""
        still = home
        if samples.marks is not None:
            still = points(self.through(samples, resample(samples.home, cells + 1)))
        reach = np.repeat(cells * samples.reach / np.diff(samples.home), still.shape[1], axis=1)
        if samples.marks is not None and self.places is not None:
            for marks, place in zip(samples.marks.T, self.places, strict=True):
                marked = np.flatnonzero(~np.isnan(marks + place))
                reach[marked, np.abs(samples.ends.gaps(still[marked] / cells, place)).argmin(1)] = 0
        if not samples.ends.may_move:
            reach[:, [0, -1]] = 0
        reach -= 1e-6
        low, high = np.floor(still - reach), np.ceil(still + reach)
        return low, high
