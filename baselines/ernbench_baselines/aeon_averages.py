"""The MSM barycentre and ShapeDBA, through aeon."""

import warnings
from math import ceil
from typing import Annotated, Any, ClassVar

import numpy as np
from aeon.clustering.averaging import elastic_barycenter_average
from aeon.distances import alignment_path, distance
from numba.core.errors import NumbaTypeSafetyWarning
from pydantic import Field

from ernbench.methods.options import Count, NonNegative
from ernbench_baselines.barycentre import WINDOWS, Barycentre, Window, path_matrix

warnings.filterwarnings("ignore", category=NumbaTypeSafetyWarning, module=".*aeon")

_MOST_FOR_A_MEDOID = 100  # curves; every pair of them is compared


class _FromAeon(Barycentre):
    """Petitjean's averaging, under another distance than DTW, from the medoid."""

    max_iter: Count = 30
    window: Window = 1.0

    preload = ("aeon.clustering.averaging",)
    measure: ClassVar[str]

    def settings(self, channels: int) -> dict[str, Any]:
        """Each is always passed, and with one type, since any other call compiles again."""
        return {"window": float(self.window)}

    def average(self, series: np.ndarray) -> np.ndarray:
        settings = self.settings(series.shape[1])
        candidates = series[:: ceil(len(series) / _MOST_FOR_A_MEDOID)].copy()
        medoid = min(
            candidates,
            key=lambda a: sum(distance(a, b, self.measure, **settings) for b in candidates),
        )
        return elastic_barycenter_average(
            series, self.measure, self.max_iter, init_barycenter=medoid, **settings
        )

    def matrix(self, curve: np.ndarray) -> np.ndarray:
        path, _ = self._compared(alignment_path, curve)
        return path_matrix(path)

    def gap(self, curve: np.ndarray) -> float:
        return self._compared(distance, curve)

    def _compared(self, compare: Any, curve: np.ndarray) -> Any:
        settings = self.settings(len(curve))
        return compare(np.array(self.barycentre_), curve, self.measure, **settings)


class MSM(_FromAeon):
    """The move-split-merge barycentre (Holder et al., 2023) and the optimal path to it.

    Options:
        cost: of a split or a merge, for curves scaled to unit variance.
    """

    cost: NonNegative = 1.0

    measure = "msm"

    def settings(self, channels: int) -> dict[str, Any]:
        return super().settings(channels) | {"c": float(self.cost), "independent": channels == 1}

    def candidates(self) -> dict[str, list[Any]]:
        return {"cost": [3.0, 0.3, 10.0, 0.1, 0.01]}


class ShapeDBA(_FromAeon):
    """ShapeDBA (Ismail-Fawaz et al., 2023): DBA on the neighbourhoods of the samples.

    Options:
        reach: the samples on each side that a neighbourhood takes in.
    """

    reach: Annotated[int, Field(ge=0, le=1000)] = 15

    measure = "shape_dtw"
    relative_cost = 300.0

    def settings(self, channels: int) -> dict[str, Any]:
        return super().settings(channels) | {"reach": int(self.reach)}

    def candidates(self) -> dict[str, list[Any]]:
        return {"reach": [30, 5, 15], "window": WINDOWS}
