import numpy as np

from ernbench import make
from ernbench.datasets.simulation import warped


def test_auto_is_multiscale_only_where_that_is_as_good():
    smooth, noise = warped(13, 1200, 0)[0], np.random.default_rng(0).normal(size=(13, 3000))
    models = [make("dpa", smoothing=0, template=X[0]).fit(X) for X in (smooth, noise)]
    assert [model.details()["search"] for model in models] == ["multiscale", "exact"]
