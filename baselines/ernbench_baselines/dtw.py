"""Soft-DTW and DBA barycentres, through tslearn."""

from typing import Any

import numpy as np
from tslearn.barycenters import dtw_barycenter_averaging, softdtw_barycenter
from tslearn.metrics import dtw, dtw_path, soft_dtw, soft_dtw_alignment

from ernbench.methods import fitting
from ernbench.methods.aligner import Aligner
from ernbench.methods.options import Count, Positive

_NUMPY = "numpy"  # unless it is told, tslearn turns each array into text to find its backend


class _Barycentre(Aligner):
    """Neither method gives a warp: γ(i) is the mean of j under the alignment matrix A(i, j)."""

    max_length = 8_192  # tslearn keeps several T × T tables
    relative_cost = 100.0
    preload = ("tslearn.barycenters",)
    compiles = True

    def average(self, series: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def matrix(self, curve: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def gap(self, curve: np.ndarray) -> float:
        raise NotImplementedError

    def learn(self, X: np.ndarray, y: np.ndarray | None) -> None:
        self.barycentre_ = self.average(_time_major(X))

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        grid = np.linspace(0, 1, X.shape[2])
        matrices = map(self.matrix, _time_major(X))
        warps = np.array([matrix @ grid / matrix.sum(axis=1) for matrix in matrices])
        warps[:, 0], warps[:, -1] = 0.0, 1.0
        return np.maximum.accumulate(warps, axis=1)

    def distance(self, X: Any, t: Any = None) -> np.ndarray:
        """The method's own discrepancy to the barycentre. Soft-DTW's may be negative."""
        curves = fitting.read(self, X, t)
        return fitting.over_chunks(self, lambda b: [*map(self.gap, _time_major(b.values))], curves)


def _time_major(X: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(X.transpose(0, 2, 1))


class SoftDTW(_Barycentre):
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
        return soft_dtw_alignment(self.barycentre_, curve, gamma=self.gamma, be=_NUMPY)[0]

    def gap(self, curve: np.ndarray) -> float:
        return soft_dtw(self.barycentre_, curve, gamma=self.gamma, be=_NUMPY)

    def candidates(self) -> dict[str, list[Any]]:
        """Its authors choose the temperature on held-out curves."""
        return {"gamma": [1.0, 0.1, 0.01, 10.0]}

    def screening(self) -> dict[str, Any]:
        return {"max_iter": min(self.max_iter, 10)}


class DBA(_Barycentre):
    """DTW barycentre averaging (Petitjean et al., 2011) and the optimal path to it."""

    max_iter: Count = 30

    def average(self, series: np.ndarray) -> np.ndarray:
        return dtw_barycenter_averaging(series, max_iter=self.max_iter)

    def matrix(self, curve: np.ndarray) -> np.ndarray:
        matrix = np.zeros((len(curve), len(curve)))
        matrix[tuple(np.transpose(dtw_path(self.barycentre_, curve, be=_NUMPY)[0]))] = 1.0
        return matrix

    def gap(self, curve: np.ndarray) -> float:
        return dtw(self.barycentre_, curve, be=_NUMPY)
