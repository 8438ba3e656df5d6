import pytest

from ernbench.datasets.simulation import warped
from ernbench.geometry import warps as w
from ernbench.geometry.srvf import srvf
from ernbench.scores import label_free


def test_scores_at_the_identity(X):
    scores, q = label_free.scores(X[:, None], w.identity(*X.shape)), srvf(X[:, None])
    assert scores["variance"] == pytest.approx(X.var(axis=0).mean())
    assert scores["elastic_variance"] == pytest.approx(q.var(axis=0).mean())
    assert max(scores["warp_size"], scores["drift"], scores["roughness"]) < 1e-9


def test_one_warp_common_to_all_curves_wins_nothing():
    curves = warped(20, 200, 0, "peak")[0][:, None]
    scores = label_free.scores(curves, w.identity(20, 200) ** 4)
    assert scores["variance"] < 0.6 * scores["variance_before"]  # the paper's score is fooled
    assert scores["centred_variance"] == pytest.approx(scores["variance_before"], rel=1e-3)
    assert scores["elastic_variance"] >= scores["elastic_variance_before"]
    assert scores["drift"] == pytest.approx(scores["warp_size"])
