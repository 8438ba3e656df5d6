"""A complete method for ernbench. From this folder:

python -m ernbench.contract landmark:Landmark
ernbench run suite=quick methods=dpa,landmark:Landmark
"""

import numpy as np

from ernbench import Aligner


class Landmark(Aligner):
    """Moves each curve's highest point toward where the training curves have theirs."""

    strength: float = 1.0  # an annotated class attribute is an option

    def candidates(self) -> dict[str, list[float]]:
        return {"strength": [0.5, 0.75]}

    def learn(self, X: np.ndarray, y: np.ndarray | None) -> None:
        self.target_ = float(np.median(self._peaks(X)))

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        grid = np.linspace(0, 1, X.shape[2])
        peaks = self.target_ + self.strength * (self._peaks(X) - self.target_)
        return np.array([np.interp(grid, [0, self.target_, 1], [0, peak, 1]) for peak in peaks])

    def _peaks(self, X: np.ndarray) -> np.ndarray:
        return np.clip(X[:, 0].argmax(axis=1) / (X.shape[2] - 1), 0.05, 0.95)
