import numpy as np
import pytest

import ernbench


def test_a_missing_peer_is_a_reason_to_skip(X, monkeypatch):
    monkeypatch.setitem(__import__("sys").modules, "fdars", None)
    with pytest.raises(ernbench.support.Unsuitable, match="pip install fdars"):
        ernbench.align(X, "fdars")


def test_a_peer_classifies_by_the_distance_that_it_minimises():
    from ernbench_baselines.peers import _Peer

    class Still(_Peer):
        def find_warps(self, X):
            return np.tile(np.linspace(0, 1, X.shape[2]), (len(X), 1))

    wave = np.sin(np.linspace(0, 6, 40))
    lifted, flipped = Still(smoothing=0).fit([wave, wave]).distance([wave + 5, -wave])
    assert lifted < 1e-6 < 1 < flipped
