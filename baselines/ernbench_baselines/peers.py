"""Other people's SRVF aligners at their own defaults. They need the extra `peers`."""

from importlib import import_module
from typing import Any

import numpy as np

from ernbench.curves.preparation import Batch
from ernbench.methods import fitting
from ernbench.methods.aligner import Aligner
from ernbench.methods.options import Count, NonNegative
from ernbench.support import Unsuitable


def import_peer(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        package = name.partition(".")[0]
        raise Unsuitable(f"{package} is not installed. Run: pip install {package}") from None


def _first_component(X: np.ndarray) -> np.ndarray:
    """The mix of channels that varies most within curves, scaled to unit variance."""
    centred = X - X.mean(axis=2, keepdims=True)
    variances, vectors = np.linalg.eigh(np.einsum("nat,nbt->ab", centred, centred) / X[:, 0].size)
    loadings = vectors[:, -1] / np.sqrt(variances[-1] or 1.0)
    return loadings if loadings[np.abs(loadings).argmax()] > 0 else -loadings


class _Peer(Aligner):
    """The libraries take one channel, so of several they get the first principal component.

    Options: `penalty` and `max_iter` are passed on, and mean what the library says.
    """

    penalty: NonNegative = 0.0
    max_iter: Count = 20

    min_length = 5
    relative_cost = 500.0
    max_length = 8_192
    usual_budget = 1

    def learn_batch(self, batch: Batch, y: np.ndarray | None) -> None:
        if batch.curves.channels > 1:
            self.loadings_ = _first_component(batch.values)
        self.learn(self._one_channel(batch.values), y)

    def find_batch_warps(self, batch: Batch) -> np.ndarray:
        return self.find_warps(self._one_channel(batch.values))

    def _one_channel(self, X: np.ndarray) -> np.ndarray:
        return X if X.shape[1] == 1 else (self.loadings_ @ X)[:, None]

    def candidates(self) -> dict[str, list[Any]]:
        return {"penalty": [0.01, 0.001, 0.1, 1.0]}

    def distance(self, X: Any, t: Any = None) -> np.ndarray:
        """The amplitude distance, which both libraries minimise. It classifies far better than the
        Euclidean distance of the aligned curves does."""
        return fitting.align(self, X, t).amplitude_distances


class Fdasrsf(_Peer):
    """fdasrsf's Karcher mean and dynamic programming, on one core."""

    min_curves = 2

    def learn(self, X: np.ndarray, y: np.ndarray | None) -> None:
        model = import_peer("fdasrsf").fdawarp(X[:, 0].T.copy(), np.linspace(0, 1, X.shape[2]))
        model.srsf_align(MaxItr=self.max_iter, lam=self.penalty, cores=1, verbose=False)
        self.srvf_ = np.ascontiguousarray(model.mqn)

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        peer = import_peer("fdasrsf")
        grid = np.linspace(0, 1, X.shape[2])
        srvfs = (peer.f_to_srsf(curve, grid) for curve in X[:, 0])
        return np.array(
            [peer.optimum_reparam(self.srvf_, grid, q, lam=self.penalty) for q in srvfs]
        )


class Fdars(_Peer):
    """fdars's Karcher mean and dynamic programming. RAYON_NUM_THREADS sets its threads."""

    def learn(self, X: np.ndarray, y: np.ndarray | None) -> None:
        peer = import_peer("fdars").alignment
        grid = np.linspace(0, 1, X.shape[2])
        self.mean_ = peer.karcher_mean(X[:, 0].copy(), grid, self.penalty, self.max_iter)["mean"]

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        peer = import_peer("fdars").alignment
        grid = np.linspace(0, 1, X.shape[2])
        return peer.align_to_target(X[:, 0].copy(), self.mean_, grid, self.penalty)["gammas"]
