"""Barycentres under soft-DTW, DTW and derivative DTW, through tslearn."""

from math import ceil
from typing import Any

import numpy as np
from tslearn.barycenters import dtw_barycenter_averaging, softdtw_barycenter
from tslearn.metrics import dtw, dtw_path, soft_dtw, soft_dtw_alignment

from ernbench.methods.options import Count, Positive
from ernbench_baselines.barycentre import WINDOWS, Barycentre, Window, path_matrix

_NUMPY = "numpy"  # unless it is told, tslearn turns each array into text to find its backend


class _FromTslearn(Barycentre):
    preload = ("tslearn.barycenters",)

    def laid_out(self, X: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(X.transpose(0, 2, 1))


class SoftDTW(_FromTslearn):
    """The soft-DTW barycentre (Cuturi and Blondel, 2017) and the expected alignment to it.

    Options:
        gamma: the temperature, for curves scaled to unit variance.
        max_iter: of L-BFGS.
    """

    gamma: Positive = 1.0
    max_iter: Count = 50

    def average(self, series: np.ndarray) -> np.ndarray:
        return softdtw_barycenter(series, gamma=self.gamma, max_iter=self.max_iter)

    def matrix(self, curve: np.ndarray) -> np.ndarray:
        alignment, _ = soft_dtw_alignment(self.barycentre_, curve, gamma=self.gamma, be=_NUMPY)
        return alignment

    def gap(self, curve: np.ndarray) -> float:
        return soft_dtw(self.barycentre_, curve, gamma=self.gamma, be=_NUMPY)

    def candidates(self) -> dict[str, list[Any]]:
        """Its authors choose the temperature on held-out curves."""
        return {"gamma": [0.1, 10.0, 0.01, 1.0]}

    def screening(self) -> dict[str, Any]:
        return {"max_iter": min(self.max_iter, 10)}


class DBA(_FromTslearn):
    """DTW barycentre averaging (Petitjean et al., 2011) and the optimal path to it.

    Options:
        window: the radius of a Sakoe-Chiba band, as a share of the length.
    """

    max_iter: Count = 30
    window: Window = 1.0

    def average(self, series: np.ndarray) -> np.ndarray:
        band = self._band(series[0])
        return dtw_barycenter_averaging(series, max_iter=self.max_iter, metric_params=band)

    def matrix(self, curve: np.ndarray) -> np.ndarray:
        path, _ = dtw_path(self.barycentre_, curve, be=_NUMPY, **self._band(curve))
        return path_matrix(path)

    def gap(self, curve: np.ndarray) -> float:
        return dtw(self.barycentre_, curve, be=_NUMPY, **self._band(curve))

    def _band(self, curve: np.ndarray) -> dict[str, Any]:
        band = {
            "global_constraint": "sakoe_chiba",
            "sakoe_chiba_radius": ceil(self.window * len(curve)),
        }
        return band if self.window < 1 else {}

    def candidates(self) -> dict[str, list[Any]]:
        return {"window": WINDOWS}


class DerivativeDTW(DBA):
    """DBA under derivative DTW (Keogh and Pazzani, 2001), which compares slopes and not values."""

    min_length = 3

    def laid_out(self, X: np.ndarray) -> np.ndarray:
        """Their slope is the mean of the backward difference and the central one."""
        slopes = (X[..., 1:-1] - X[..., :-2] + (X[..., 2:] - X[..., :-2]) / 2) / 2
        return super().laid_out(np.pad(slopes, ((0, 0), (0, 0), (1, 1)), "edge"))
