"""What the methods share that average curves along paths, as DTW does."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ernbench.methods import fitting
from ernbench.methods.aligner import Aligner

Window = Annotated[float, Field(gt=0, le=1)]  # the widest shift, as a share of the length
WINDOWS = [0.1, 0.2, 0.05, 1.0]


class Barycentre(Aligner):
    """None of them gives a warp: γ(i) is the mean of j under the alignment matrix A(i, j)."""

    max_length = 8_192  # the libraries keep several T × T tables
    relative_cost = 100.0
    usual_budget = 4
    compiles = True

    def laid_out(self, X: np.ndarray) -> np.ndarray:
        """(n, channels, T) curves as the library takes them."""
        return np.array(X, order="C")

    def average(self, series: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def matrix(self, curve: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def gap(self, curve: np.ndarray) -> float:
        raise NotImplementedError

    def learn(self, X: np.ndarray, y: np.ndarray | None) -> None:
        self.barycentre_ = self.average(self.laid_out(X))

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        grid = np.linspace(0, 1, X.shape[2])
        matrices = map(self.matrix, self.laid_out(X))
        warps = np.array([matrix @ grid / matrix.sum(axis=1) for matrix in matrices])
        warps[:, 0], warps[:, -1] = 0.0, 1.0
        return np.maximum.accumulate(warps, axis=1)

    def distance(self, X: Any, t: Any = None) -> np.ndarray:
        """The method's own discrepancy to the barycentre. Soft-DTW's may be negative."""
        curves = fitting.read(self, X, t)
        return fitting.over_chunks(
            self, lambda batch: [self.gap(curve) for curve in self.laid_out(batch.values)], curves
        )


def path_matrix(path: list[tuple[int, int]]) -> np.ndarray:
    steps = np.transpose(path)
    matrix = np.zeros(steps.max(axis=1) + 1)
    matrix[tuple(steps)] = 1.0
    return matrix
