import pickle
import re

import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench.curves import figures
from ernbench.curves.alignment import registration_of
from ernbench.datasets.simulation import warped
from tests.processes import ROOT


def test_aligned_is_the_curve_after_its_warp(X):
    result, t = ernbench.align(X), np.linspace(0, 1, 64)
    expected = [np.interp(warp, t, curve) for warp, curve in zip(result.warps, X, strict=True)]
    assert result.aligned == pytest.approx(np.array(expected))
    assert result.apply(2 * X) == pytest.approx(2 * result.aligned)
    assert np.all(np.diff(result.history) <= 1e-6)
    with pytest.raises(ValueError, match="sampled as the curves"):
        result.apply(X[:3])


def test_a_frame_keeps_its_labels(X):
    frame = pd.DataFrame(X, [f"c{k}" for k in range(12)], [f"{k / 2}" for k in range(64)])
    result = ernbench.align(frame)
    assert result.to_frame().index.equals(frame.index) and result.t[-1] == 31.5
    assert result.to_frame("warps").columns.equals(frame.columns)
    assert len(result.plot().axes) == 5
    assert set(ernbench.align(frame.assign(sex="F")).table().sex) == {"F"}
    with pytest.raises(ValueError, match="Row 0, column '1.0': 'lost'"):
        ernbench.align(frame.assign(**{"1.0": "lost"}))


def test_amplitude_distances_are_to_the_mean_that_was_optimised():
    X, new = (warped(12, 80, seed, noise=0.05)[0] for seed in (0, 1))
    model = ernbench.make("dpa").fit(X)
    assert model.align(new).amplitude_distances == pytest.approx(model.distance(new))
    for method, options in (("dpa", {}), ("ern", {"epochs": 2}), ("none", {"refine": 9})):
        result = ernbench.align(X, method, **options)
        assert result.srvfs.shape == (12, 1, 79)
        assert np.abs(result.aligned_srvfs.mean(axis=0) - result.mean_srvf).mean() < 0.15


@pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")
@pytest.mark.parametrize("method", ["elastic", "dpa", "shift", "affine"])
def test_nothing_unobserved_reaches_a_mean_a_score_a_table_or_a_figure(method):
    """The cut records stop on the way up, so the value that they hold is far from the others'."""
    t = np.arange(120.0)
    whole = np.sin(t / 7) + np.exp(-(((t - 30) / 5) ** 2)) + t / 60
    result = ernbench.align([whole] * 5 + [whole[:82]] * 3, method, ends="open")
    seen = result.observed
    assert seen[:5].all() and seen[5:, :80].all() and not seen[5:, 85:].any()
    assert result.aligned[5:, 90:] == pytest.approx(whole[81])
    assert result.template == pytest.approx(whole, abs=0.05)
    scores = result.scores()
    assert max(scores["variance"], scores["centred_variance"]) < 1e-3 * scores["variance_before"]
    assert scores["elastic_variance"] < 0.05 * scores["elastic_variance_before"]
    assert result.amplitude_distances.max() < 0.5 and result.phase_distances.max() < 0.2
    assert np.array_equal(result.to_frame().isna(), ~seen)
    drawn = figures.sketch(registration_of(result))
    assert np.array_equal(np.isnan(drawn["after"][:, 0]), ~seen)
    assert drawn["after_band"].max() < 0.05 and np.isnan(drawn["before"][5:, 0, 85:]).all()


@pytest.mark.slow
def test_a_large_result_does_not_follow_the_callers_array():
    X = np.resize(warped(7, 1000, 0)[0], (7000, 1000))  # 56 MB
    result = ernbench.align(X, "none", smoothing=0)
    before = result.scores()
    X[:] = 0
    assert result.scores() == before


def test_every_public_member_of_a_result_is_in_the_manual(X):
    manual = (ROOT / "docs/aligning.md").read_text("utf-8")
    public = [name for name in dir(ernbench.align(X, "none")) if not name.startswith("_")]
    assert [name for name in public if not re.search(rf"`{name}[`(]", manual)] == []


def test_a_result_and_its_components_can_be_sent_to_another_process(X):
    components = ernbench.align(X).pca("phase")
    again = pickle.loads(pickle.dumps(components))
    assert again.transform(X) == pytest.approx(components.scores)


def test_apply_follows_curves_that_run_the_other_way_than_the_fitted_ones(X):
    t = np.arange(64.0)
    result = ernbench.make("dpa").fit(X, t=t).align(X[:, ::-1], t=t[::-1])
    assert result.apply(X[:, ::-1]) == pytest.approx(result.aligned)


def test_curves_with_times_of_their_own_keep_those_units(X):
    t = [30 + 0.01 * k + np.arange(64.0) / 2 for k in range(12)]
    assert ernbench.align(X, "dpa", t).t[[0, -1]] == pytest.approx([30, 61.5], abs=0.2)
