"""Methods that do not align, which every other has to beat."""

import numpy as np

from ernbench.geometry.warps import identity
from ernbench.methods.aligner import Aligner


class Identity(Aligner):
    """Leaves the curves as they are."""

    thread_safe = True
    benchmark_role = "control"
    relative_cost = 0.001

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        return identity(len(X), X.shape[2])
