import numpy as np
import pytest

import ernbench
from ernbench_baselines.peers import _Peer


def test_a_missing_peer_is_a_reason_to_skip(X, monkeypatch):
    monkeypatch.setitem(__import__("sys").modules, "fdars", None)
    with pytest.raises(ernbench.support.Unsuitable, match="pip install fdars"):
        ernbench.align(X, "fdars")


def test_a_peer_classifies_by_the_distance_that_it_minimises():
    class Still(_Peer):
        def find_warps(self, X):
            return np.tile(np.linspace(0, 1, X.shape[2]), (len(X), 1))

    wave = np.sin(np.linspace(0, 6, 40))
    lifted, flipped = Still(smoothing=0).fit([wave, wave]).distance([wave + 5, -wave])
    assert lifted < 1e-6 < 1 < flipped


def test_of_several_channels_a_peer_gets_the_first_principal_component(X):
    seen = []

    class Watched(_Peer):
        def find_warps(self, X):
            seen.append(X)
            return np.tile(np.linspace(0, 1, X.shape[2]), (len(X), 1))

    channels = np.stack([X, -2 * X, 3 * X], axis=1)
    Watched(smoothing=0).fit(channels).warps(channels)
    assert seen[-1].shape == (len(X), 1, X.shape[1])
    assert abs(np.corrcoef(seen[-1][0, 0], X[0])[0, 1]) == pytest.approx(1)


@pytest.mark.slow
def test_derivative_dtw_is_blind_to_a_curves_level(X):
    lifted = X + np.arange(len(X))[:, None]
    plain, raised = (ernbench.align(curves, "ddtw", smoothing=0) for curves in (X, lifted))
    assert raised.warps == pytest.approx(plain.warps, abs=1e-6)
    assert plain.scores()["variance"] < 0.2 * plain.scores()["variance_before"]


@pytest.mark.slow
def test_gdtw_aligns(X):
    pytest.importorskip("gdtw")
    scores = ernbench.align(X, "gdtw", max_iter=2).scores()
    assert scores["variance"] < 0.2 * scores["variance_before"]
