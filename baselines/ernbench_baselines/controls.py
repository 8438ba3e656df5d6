"""Methods that do not align. A score is fit to rank on only if none of these can win it."""

import numpy as np

from ernbench.geometry import warps as w
from ernbench.methods.aligner import Aligner


class _Control(Aligner):
    thread_safe = True
    relative_cost = 0.001

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.benchmark_role = "control"  # type: ignore[attr-defined]


class Identity(_Control):
    """Leaves the curves as they are."""

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        return w.identity(len(X), X.shape[2])


class Steep(_Control):
    """One steep warp for all curves, t⁴, which spends most of its time on their first samples."""

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        return w.identity(len(X), X.shape[2]) ** 4


class Constant(_Control):
    """Stays in the middle of every curve."""

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        return _staying_at(np.full(len(X), 0.5), X.shape[2])


class FlatLine(_Control):
    """Stays where each curve first comes to one level, so that all become the same flat line."""

    def learn(self, X: np.ndarray, y: np.ndarray | None) -> None:
        self.level_ = float(np.median(X[:, 0]))

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        gaps = X[:, 0] - self.level_
        rows = np.arange(len(X))
        crosses = gaps[:, :-1] * gaps[:, 1:] < 0
        cell = crosses.argmax(axis=1)
        before, after = gaps[rows, cell], gaps[rows, cell + 1]
        position = np.abs(gaps).argmin(axis=1).astype(float)
        crossing = crosses.any(axis=1)
        position[crossing] = cell[crossing] + before[crossing] / (before - after)[crossing]
        return _staying_at(position / (X.shape[2] - 1), X.shape[2])


class Pinch(_Control):
    """Jumps and waits as it likes, to put each curve's values as near as can be to their mean's."""

    max_length = 8_192  # it keeps a T × T table

    def learn(self, X: np.ndarray, y: np.ndarray | None) -> None:
        self.mean_ = X.mean(axis=0)

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        return np.array([self._pinch(curve) for curve in X])

    def _pinch(self, curve: np.ndarray) -> np.ndarray:
        length = curve.shape[1]
        cost = np.zeros((length, length))  # of the best way to be at sample j at time i
        for i in range(1, length - 1):
            gaps = np.square(curve - self.mean_[:, i : i + 1]).sum(axis=0)
            cost[i] = np.minimum.accumulate(cost[i - 1]) + gaps
        path = np.full(length, length - 1)
        for i in range(length - 2, -1, -1):
            path[i] = cost[i, : path[i + 1] + 1].argmin()
        return path / (length - 1)


class ConstantSpeed(_Control):
    """Travels along each curve at a constant speed, without a look at any other."""

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        steps = np.linalg.norm(np.diff(X), axis=1) + 1e-9
        travelled = np.cumulative_sum(steps, axis=1, include_initial=True)
        return w.invert(travelled / travelled[:, -1:])


def _staying_at(places: np.ndarray, length: int) -> np.ndarray:
    warps = np.repeat(places[:, None], length, axis=1)
    warps[:, 0], warps[:, -1] = 0.0, 1.0
    return warps
