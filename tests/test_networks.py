from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from conftest import python
from hypothesis import given
from hypothesis import strategies as st
from oracles import PlainErn, ode_flow
from torch.testing import assert_close

import ernbench
from ernbench.datasets.simulation import warped
from ernbench.geometry.warps import compose
from ernbench.nn import layers
from ernbench.nn.ern import ErnModule
from ernbench.nn.losses import elastic_loss
from ernbench.nn.stopping import EarlyStopping
from ernbench.nn.transfer import WEIGHTS
from ernbench_baselines.dtan.cpab import basis, flow
from ernbench_baselines.dtan.pooling import normalised_and_pooled


@pytest.mark.parametrize(("tile", "width"), [(1, 7), (2000, 1), (1 << 18, 41)])
def test_the_fused_network_equals_the_plain_one(tile, width, monkeypatch):
    monkeypatch.setattr(layers, "_TILE", tile)
    torch.manual_seed(0)
    fused, curves = ErnModule(2, 21, width).double(), torch.randn(5, 2, 21).double()
    plain = PlainErn(fused)
    for _ in range(2):
        warps = fused(curves), plain(curves)
        assert_close(*warps)
        for own in warps:
            elastic_loss(curves, own, None).backward()
    assert_close([p.grad for p in fused.parameters()], [p.grad for p in plain.parameters()])
    assert_close(list(fused.buffers()), list(plain.buffers()))
    assert_close(fused.eval()(curves), plain.eval()(curves))


@pytest.mark.parametrize(("method", "epochs"), [
    ("ern", 120), ("ern-tl", 100), ("ern-tl-all", 60), ("ern-cascade", 10), ("srvfregnet", 100),
    ("dtan", 40), ("dtan-smooth", 60), ("rf-dtan", 30),
])  # fmt: skip
def test_a_network_aligns_new_curves(method, epochs):
    model = ernbench.make(method, epochs=epochs).fit(warped(24, 48, 0)[0])
    scores = model.align(warped(24, 48, 1)[0]).scores()
    assert scores["centred_variance"] < 0.7 * scores["variance_before"]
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


def test_labels_keep_the_loss_within_classes():
    curves = torch.tensor(warped(2, 30, 0)[0])[[0, 0, 1, 1], None]
    warps = torch.linspace(0, 1, 30, dtype=torch.float64).repeat(4, 1)
    assert elastic_loss(curves, warps, torch.tensor([0, 0, 1, 1])) < 1e-9
    assert elastic_loss(curves, warps, None) > 0.01


def test_transfer_freezes_the_early_layers_or_none():
    X, source = warped(8, 136, 0)[0], ernbench.load(WEIGHTS).module_.features.state_dict()
    last, every = (ernbench.make(m, epochs=2).fit(X).module_ for m in ("ern-tl", "ern-tl-all"))
    assert_close(last.features.state_dict(), source, atol=1e-4, rtol=1e-4)
    assert (every.features[0].weight - source["0.weight"]).abs().max() > 5e-4


def test_transfer_starts_from_a_users_model(X, tmp_path):
    own = ernbench.make("ern", epochs=2).fit(X)
    own.save(tmp_path / "own")
    model = ernbench.make("ern-tl", epochs=1, pretrained=tmp_path / "own").fit(X)
    assert_close(model.module_.features[0].weight, own.module_.features[0].weight)


def test_the_cascade_works_from_eight_curves_and_refinement_helps():
    train, new = warped(8, 100, 0, "chirp")[0], warped(30, 100, 1, "chirp")[0]
    plain, refined = (
        ernbench.make("ern-cascade", epochs=20, refine=r).fit(train).align(new).scores()
        for r in (0, 8)
    )
    assert plain["elastic_variance"] < 0.35 * plain["elastic_variance_before"]
    assert refined["elastic_variance"] < plain["elastic_variance"]


def test_the_cascade_does_no_harm_to_curves_that_are_already_aligned():
    rng = np.random.default_rng(0)
    X = rng.normal(size=400).cumsum() * rng.normal(1, 0.01, (10, 1))  # they differ in height alone
    scores = ernbench.align(X, "ern-cascade", epochs=5, smoothing=0).scores()
    assert scores["elastic_variance"] <= scores["elastic_variance_before"] * (1 + 1e-4)


def test_the_cascade_does_not_take_noisy_curves_for_aligned_ones():
    X = warped(8, 2000, 0, noise=0.05)[0]
    scores = ernbench.align(X, "ern-cascade", epochs=10, smoothing=0).scores()
    assert scores["elastic_variance"] > scores["elastic_variance_before"]  # any warp averages noise
    assert scores["warp_size"] > 0.01


def test_training_leaves_torchs_random_state_alone(X):
    before = torch.get_rng_state()
    ernbench.make("ern", epochs=1).fit(X)
    assert torch.equal(torch.get_rng_state(), before)


def theta(seed, scale):
    return torch.tensor(np.random.default_rng(seed).normal(0, scale, (1, 15)), requires_grad=True)


@given(st.integers(0, 999), st.sampled_from([0, 1e-7, 1e-3, 0.3, 2]))
def test_the_flow_matches_an_ode_solver(seed, scale):
    parameters = theta(seed, scale).detach()
    field = (basis(16) @ parameters[0].numpy()).reshape(16, 2)
    assert flow(parameters, 33)[0].numpy() == pytest.approx(
        ode_flow(field, np.linspace(0, 1, 33)), abs=1e-6
    )


@pytest.mark.parametrize("scale", [0, 1e-7, 1e-3, 0.3, 2])
@pytest.mark.parametrize("length", [17, 40])
def test_the_flows_gradient_matches_finite_differences(scale, length):
    assert torch.autograd.gradcheck(lambda x: flow(x, length), theta(0, scale), atol=1e-6)


def test_the_gradient_holds_where_points_cross_a_cell_of_constant_velocity():
    speeds = np.array([0, *[0.2] * 15, 0])
    slopes = np.diff(speeds) * 16
    field = np.column_stack([slopes, speeds[:-1] - slopes * np.arange(16) / 16])
    parameters = torch.tensor(field.reshape(1, -1) @ basis(16), requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: flow(x, 40), parameters, atol=1e-6)


def test_minus_theta_inverts_the_flow():
    there, back = flow(theta(0, 0.5), 2000), flow(-theta(0, 0.5), 2000)
    assert (compose(there, back) - torch.linspace(0, 1, 2000)).abs().max() < 1e-4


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


@pytest.mark.parametrize("length", [2, 9, 12])
def test_dtans_fused_pooling_equals_torchs_three_steps(length):
    torch.manual_seed(0)
    x, found = 3 + torch.randn(4, 19, 1, length).double(), []
    weights, gradient = torch.randn(2, 19), torch.randn(4, 19, 1, length // 2).double()

    def plain(x, norm):
        return torch.nn.functional.max_pool2d(norm(x).relu(), (1, 2))

    for step in (normalised_and_pooled, plain):
        norm, own = torch.nn.BatchNorm2d(19).double(), x.clone().requires_grad_()
        norm.weight.data, norm.bias.data = weights.double()
        (out := step(own, norm)).backward(gradient)
        found.append([out, own.grad, norm.weight.grad, norm.bias.grad, *[*norm.buffers()][:2]])
    assert_close(*found)


def test_training_stops_early_and_keeps_the_best_weights():
    losses, seen, module = iter([3, 1, 2, 2, 2]), [], torch.nn.Linear(1, 1)

    def held_out_loss():
        seen.append((module.weight.item(), module.training))
        return next(losses)

    model, inputs = ernbench.make("ern"), torch.ones(4, 1)
    model.history_, stopping = [], EarlyStopping(held_out_loss, patience=30)
    model.descend(module, inputs, None, lambda rows, _: module(inputs[rows]).sum(), stopping)
    assert len(model.history_) == 50 and stopping.best_epoch == 20
    assert (module.weight.item(), False) == seen[1] != seen[-1]


def test_dtan_holds_curves_out_but_never_a_whole_class(X):
    def details(y, **options):
        model = ernbench.make("dtan", epochs=12, recurrences=1, within_classes=True, **options)
        return model.fit(X, y).details()

    assert details(np.arange(12) % 2)["best_epoch"] == 12
    assert "best_epoch" not in details(np.arange(12)) | details(None, validation=0)
