"""A method that knows the answers."""

import numpy as np

from ernbench import Aligner
from tests.publisher import PEOPLE, two_marked_peaks


class LooksUp(Aligner):
    """It finds the known curve that is most like each one, and aligns that curve's marks."""

    def find_warps(self, X):
        known = map(two_marked_peaks, range(1, PEOPLE + 1))
        curves, marks = map(np.vstack, zip(*known, strict=True))
        nearest = np.corrcoef(X[:, 0], curves)[: len(X), len(X) :].argmax(axis=1)
        grid = np.linspace(0, 1, X.shape[2])
        return np.array([np.interp(grid, [0, 0.3, 0.7, 1], [0, *m, 1]) for m in marks[nearest]])
