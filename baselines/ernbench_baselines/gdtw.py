"""General dynamic time warping, by Deriso and Boyd, through their package gdtw."""

from typing import Any

import numpy as np

from ernbench.geometry.warps import centre, checked, warp
from ernbench.methods.aligner import Aligner
from ernbench.methods.options import Count, NonNegative
from ernbench_baselines.peers import import_peer


class GDTW(Aligner):
    """The package aligns a pair of curves. The template comes from aligning and averaging in turn.

    Options:
        lambda_cum, lambda_inst: the package's penalties on how far a warp strays from the
            identity, and on how far its slope does.
        max_iter: the rounds of aligning and averaging.
    """

    lambda_cum: NonNegative = 1.0
    lambda_inst: NonNegative = 0.1
    max_iter: Count = 5

    min_length = 8
    max_length = 8_192
    relative_cost = 200.0
    usual_budget = 1

    def learn(self, X: np.ndarray, y: np.ndarray | None) -> None:
        self.mean_ = X.mean(axis=0)
        for _ in range(self.max_iter):
            self.mean_ = warp(X, centre(self.find_warps(X))).mean(axis=0)

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        return checked([self._warp(curve) for curve in X], (len(X), X.shape[2]))

    def candidates(self) -> dict[str, list[Any]]:
        """Its authors choose both penalties by cross-validation."""
        return {"lambda_inst": [0.01, 1.0, 0.001], "lambda_cum": [0.1, 10.0, 0.01]}

    def _warp(self, curve: np.ndarray) -> np.ndarray:
        """The package scales each channel by its range, so it cannot take a constant one."""
        varies = (np.ptp(curve, axis=1) > 0) & (np.ptp(self.mean_, axis=1) > 0)
        if not varies.any():
            return np.linspace(0, 1, curve.shape[1])
        penalties = {"lambda_cum": self.lambda_cum, "lambda_inst": self.lambda_inst}
        *_, solver = import_peer("gdtw").warp(
            curve[varies].T, self.mean_[varies].T, params=penalties
        )
        return solver.tau
