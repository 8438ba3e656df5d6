import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from oracles import cell_means

from ernbench.datasets.simulation import equation5, warped
from ernbench.geometry import warps as w
from ernbench.geometry.smoothing import choose_bandwidth, smooth
from ernbench.geometry.srvf import act, elastic_variance, inner, integral, srvf
from ernbench.scores import label_free
from ernbench.scores.truth import warp_error

seeds = st.integers(0, 10_000)


@given(seeds)
def test_the_action_matches_dense_sampling_and_adds_no_norm(seed):
    curves, warps = warped(1, 12, seed, noise=0.2, warping=1.0)
    q = srvf(curves[:, None])
    moved = act(integral(q), warps)
    assert moved[0, 0] == pytest.approx(cell_means(q[0, 0], warps[0]), abs=0.01)
    assert inner(moved, moved) <= inner(q, q) + 1e-12


@given(seeds)
def test_numpy_and_torch_agree(seed):
    curves, warps = warped(4, 20, seed)
    curves = np.stack([curves, curves**2], axis=1)

    def both(f, g):
        return float(elastic_variance(srvf(f), act(integral(srvf(f)), g)) + w.warp(f, g).sum())

    assert both(torch.tensor(curves), torch.tensor(warps)) == pytest.approx(both(curves, warps))


@given(seeds)
def test_inverting_and_centring(seed):
    warps = warped(5, 200, seed)[1]
    assert np.abs(w.compose(warps, w.invert(warps)) - w.identity(5, 200)).max() < 1e-9
    assert np.abs(w.centre(warps).mean(axis=0) - w.identity(1, 200)).max() < 1e-9


def test_a_flat_piece_of_a_warp_has_no_mass_and_a_finite_gradient():
    warp = torch.tensor([[0, 0.5, 0.5, 1.0]], requires_grad=True)
    moved = act(integral(torch.ones(1, 1, 3)), warp)
    moved.sum().backward()
    assert moved[0, 0, 1] == 0 and torch.isfinite(warp.grad).all()


def test_scores_at_the_identity(X):
    scores, q = label_free.scores(X[:, None], w.identity(*X.shape)), srvf(X[:, None])
    assert scores["variance"] == pytest.approx(X.var(axis=0).mean())
    assert scores["elastic_variance"] == pytest.approx(q.var(axis=0).mean())
    assert max(scores["warp_size"], scores["drift"], scores["roughness"]) < 1e-9


def test_phase_distance_of_a_known_warp():
    assert w.phase_distance(w.identity(1, 5000) ** 2) == pytest.approx(np.arccos(8**0.5 / 3), 1e-4)


def test_one_warp_common_to_all_curves_wins_nothing():
    curves = warped(20, 200, 0, "peak")[0][:, None]
    scores = label_free.scores(curves, w.identity(20, 200) ** 4)
    assert scores["variance"] < 0.6 * scores["variance_before"]  # the paper's score is fooled
    assert scores["centred_variance"] == pytest.approx(scores["variance_before"], rel=1e-3)
    assert scores["elastic_variance"] >= scores["elastic_variance_before"]
    assert scores["drift"] == pytest.approx(scores["warp_size"])


def test_warp_error_is_zero_for_the_inverse_of_the_truth():
    truth = warped(6, 100, 0)[1]
    assert warp_error(truth, w.invert(truth)) < 1e-4
    assert warp_error(truth, w.identity(6, 100)) > 0.02


def test_smoothing_leaves_clean_curves_alone_and_removes_noise():
    clean, noisy = (warped(20, 150, 0, noise=noise)[0] for noise in (0, 0.1))
    assert choose_bandwidth([clean]) == 0
    assert np.std(smooth(noisy, choose_bandwidth([noisy])) - clean) < 0.045


def test_equation_5_has_the_papers_variance():
    assert label_free.variance(equation5(4000, 136, 1)) == pytest.approx(0.6845, rel=0.04)


@pytest.mark.parametrize("bad", [[0, 0.6, 0.4, 1], [0.1, 0.2, 0.3, 1], [0, np.nan, 0.5, 1], [0, 1]])
def test_invalid_warps_are_refused(bad):
    with pytest.raises(ValueError, match="Invalid warps"):
        w.checked([bad], (1, 4))


@given(st.integers(2, 30), st.integers(2, 30))
def test_resampling_matches_interpolation(before, after):
    values = np.random.default_rng(before).normal(size=(2, 3, before))
    expected = np.interp(np.linspace(0, 1, after), np.linspace(0, 1, before), values[1, 2])
    assert w.resample(values, after)[1, 2] == pytest.approx(expected)
    assert w.resample(torch.tensor(values), after)[1, 2].numpy() == pytest.approx(expected)


@given(st.integers(3, 40), st.floats(0.001, 0.5))
def test_the_smoother_is_the_documented_minimiser(length, bandwidth):
    curve, bends = np.random.default_rng(length).normal(size=length), np.diff(np.eye(length), 2, 0)
    system = np.eye(length) + (bandwidth * (length - 1)) ** 4 * bends.T @ bends
    assert smooth(curve, bandwidth) == pytest.approx(np.linalg.solve(system, curve), abs=1e-7)


def test_a_straight_line_is_not_smoothed():
    assert smooth(np.linspace(2, 5, 10_000), 0.1) == pytest.approx(np.linspace(2, 5, 10_000))
