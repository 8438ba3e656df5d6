"""The networks on a GPU. These tests are skipped where there is none."""

import numpy as np
import pytest
import torch

import ernbench
from ernbench.contract import check_method
from ernbench.datasets.simulation import warped

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU"),
    pytest.mark.filterwarnings("error:.*deterministic"),
]
EPOCHS = {"ern": 60, "ern-tl": 100, "ern-tl-all": 60, "ern-cascade": 10, "srvfregnet": 100}
EPOCHS |= {"dtan": 40, "dtan-smooth": 60, "rf-dtan": 30}


@pytest.mark.parametrize("method", EPOCHS)
def test_a_network_keeps_the_contract_on_a_gpu(method):
    check_method(method, device="cuda", epochs=10)


@pytest.mark.parametrize("method", EPOCHS)
def test_a_network_aligns_on_a_gpu_and_its_model_gives_the_same_on_a_cpu(method, tmp_path):
    X, new = warped(24, 48, 0)[0], warped(24, 48, 1)[0]
    model = ernbench.make(method, epochs=EPOCHS[method], device="cuda").fit(X)
    result = model.align(new)
    assert next(model.module_.parameters()).is_cuda
    assert result.scores()["centred_variance"] < 0.7 * result.scores()["variance_before"]
    model.set_params(device="cpu").save(tmp_path / "model")
    assert np.abs(ernbench.load(tmp_path / "model").warps(new) - result.warps).max() < 1e-4


@pytest.mark.parametrize("method", EPOCHS)
def test_seeded_training_repeats_on_a_gpu_and_leaves_torch_as_it_was(method):
    X, labels = warped(40, 300, 0, noise=0.05)[0], np.arange(40) % 2
    state = torch.cuda.get_rng_state()
    options = {"epochs": 5, "device": "cuda", "within_classes": True}
    first, second = (ernbench.make(method, **options).fit_align(X, labels).warps for _ in range(2))
    assert np.array_equal(first, second)
    assert torch.equal(state, torch.cuda.get_rng_state())
    assert not torch.are_deterministic_algorithms_enabled()
