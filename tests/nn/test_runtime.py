from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import ernbench
from tests.processes import python


def test_training_leaves_torchs_random_state_alone(X):
    before = torch.get_rng_state()
    ernbench.make("ern", epochs=1).fit(X)
    assert torch.equal(torch.get_rng_state(), before)


def brief(X, method="ern", **options):
    return ernbench.align(X, method, epochs=3, **options).warps


def test_fits_on_several_threads_repeat_and_leave_the_generator_alone(X):
    alone, before = brief(X), torch.get_rng_state()
    with ThreadPoolExecutor(4) as pool:
        assert all((warps == alone).all() for warps in pool.map(brief, [X] * 8))
    assert torch.equal(torch.get_rng_state(), before)
    assert (brief(X, n_jobs=2) == brief(X, n_jobs=2)).all()


@pytest.mark.parametrize("method", ["ern", "ern-tl", "ern-cascade", "dtan"])
def test_torchs_global_settings_do_not_matter(X, method):
    usual = brief(X, method)
    torch.set_default_dtype(torch.float64)
    try:
        with torch.inference_mode(), torch.autocast("cpu"), torch.device("meta"):
            assert (brief(X, method) == usual).all()
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)


@pytest.mark.slow
def test_a_forked_child_can_train():
    code = """
import multiprocessing, ernbench
from ernbench.datasets.simulation import warped
def train():
    return len(ernbench.make("ern", epochs=1, n_jobs=2).fit(warped(32, 256, 0)[0]).history_)
train()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(train).get(timeout=100))
"""
    assert python(code, OMP_NUM_THREADS="2").strip() == "1"


def test_a_device_is_refused_by_name_and_a_model_loads_without_its_gpu(X, tmp_path):
    with pytest.raises(ValueError, match="not 'mps'"):
        ernbench.make("ern", device="mps")
    with pytest.raises(ValueError, match="no such CUDA device"):
        brief(X, device="cuda:99")
    model = ernbench.make("ern", epochs=1).fit(X)
    model.set_params(device="cuda:99").save(tmp_path / "model")
    assert (ernbench.load(tmp_path / "model").warps(X) == model.warps(X)).all()
