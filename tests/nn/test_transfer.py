from torch.testing import assert_close

import ernbench
from ernbench.datasets.simulation import warped
from ernbench.nn.transfer import WEIGHTS


def test_transfer_freezes_the_early_layers_or_none():
    X, source = warped(8, 136, 0)[0], ernbench.load(WEIGHTS).module_.features.state_dict()
    last, every = (ernbench.make(m, epochs=2).fit(X).module_ for m in ("ern-tl", "ern-tl-all"))
    assert_close(last.features.state_dict(), source, atol=1e-4, rtol=1e-4)
    assert (every.features[0].weight - source["0.weight"]).abs().max() > 5e-4


def test_transfer_starts_from_a_users_model(X, tmp_path):
    source = ernbench.make("ern", epochs=2).fit(X)
    source.save(tmp_path / "source")
    model = ernbench.make("ern-tl", epochs=1, pretrained=tmp_path / "source").fit(X)
    assert_close(model.module_.features[0].weight, source.module_.features[0].weight)
