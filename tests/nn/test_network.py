import numpy as np
import pytest
import torch
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from torch.testing import assert_close

import ernbench
from ernbench import align
from ernbench.datasets.simulation import warped

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_a_network_ignores_y_unless_it_is_asked_not_to(X):
    def warps(y, **options):
        return (
            make_pipeline(ernbench.make("ern", epochs=5, **options), Ridge()).fit(X, y)[0].warps(X)
        )

    alone, classes = ernbench.align(X, "ern", epochs=5).warps, np.arange(12) % 2
    assert (warps(X[:, 20]) == alone).all() and (warps(classes) == alone).all()
    assert np.abs(warps(classes, within_classes=True) - alone).max() > 1e-4
    with pytest.raises(ValueError, match="y is continuous"):
        warps(X[:, 20], within_classes=True)


def test_a_network_says_what_it_needs(X):
    with pytest.raises(ValueError, match="at least 2 curves"):
        align(X[:1], "ern")
    with pytest.raises(ValueError, match="at least 46 samples"):
        align(X[:, :24], "srvfregnet")


@pytest.mark.slow
@pytest.mark.parametrize(("method", "epochs", "bound"), [
    ("ern", 120, 0.75), ("ern-tl", 100, 0.45), ("ern-tl-all", 60, 0.4), ("ern-cascade", 10, 0.06),
    ("srvfregnet", 100, 0.55), ("dtan", 40, 0.1), ("dtan-smooth", 60, 0.1), ("rf-dtan", 30, 0.1),
])  # fmt: skip
def test_a_network_aligns_new_curves(method, epochs, bound):
    model = ernbench.make(method, epochs=epochs).fit(warped(24, 48, 0)[0])
    scores = model.align(warped(24, 48, 1)[0]).scores()
    assert scores["centred_variance"] < bound * scores["variance_before"]
    assert len(model.history_) == epochs and model.history_[-1] < model.history_[0]


def test_no_batch_has_one_curve():
    for size in (2, 3, 32):
        for n in range(2, 70):
            batches = ernbench.make("ern", batch_size=size).batches(n)
            assert min(map(len, batches)) > 1 and sorted(torch.cat(batches).tolist()) == [*range(n)]


def test_batch_norm_ends_with_the_statistics_of_the_training_set(X):
    model = ernbench.make("ern", epochs=3, batch_size=4).fit(X)
    prepared = torch.tensor(model.preparation_(model.preparation_.read(X)), dtype=torch.float32)
    expected = model.module_.features[:2](prepared).mean(dim=(0, 2))
    assert_close(model.module_.features[2].running_mean, expected)
