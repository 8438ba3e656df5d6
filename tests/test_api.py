import json
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from conftest import python
from safetensors.numpy import save_file
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import ernbench
from ernbench.contract import check_method
from ernbench.datasets.simulation import warped
from ernbench.methods.registry import methods

ROOT = Path(__file__).parents[1]


def two_classes(seed):
    curves = [warped(8, 48, seed, shape, noise=0.02)[0] for shape in ("twin", "wave")]
    return np.vstack(curves), np.repeat(["twin", "wave"], 8)


@pytest.mark.parametrize("method", list(methods()))
def test_every_method_keeps_the_contract(method):
    if method.startswith("fda"):
        pytest.importorskip(method)
    if method in ("msm", "shapedba"):  # aeon's kernels would take over a minute to compile
        options = "max_iter=1, window=0.2" + ", reach=1" * (method == "shapedba")
        code = (
            f"from ernbench.contract import *; check_method({method!r}, {options}); print('kept')"
        )
        assert python(code, NUMBA_DISABLE_JIT="1").strip() == "kept"
        return
    options = ernbench.make(method).get_params()
    check_method(
        method, **{key: 3 for key in ("epochs", "max_iter") if key in options and method != "dpa"}
    )


def test_refinement_and_the_example_keep_the_contract(monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    check_method("landmark:Landmark")
    check_method("landmark:Landmark", refine=4)


def test_the_contract_catches_a_method_that_looks_at_its_batch(monkeypatch):
    monkeypatch.chdir(ROOT / "tests")
    with pytest.raises(AssertionError, match="its batch"):
        check_method("faulty:Peeking")


def test_a_missing_peer_is_a_reason_to_skip(X, monkeypatch):
    monkeypatch.setitem(__import__("sys").modules, "fdars", None)
    with pytest.raises(ernbench.support.Unsuitable, match="pip install fdars"):
        ernbench.align(X, "fdars")


@pytest.mark.parametrize("method", ["dpa", "softdtw", "dba"])
def test_template_methods_align(X, method):
    scores = ernbench.align(X, method).scores()
    assert scores["centred_variance"] < 0.15 * scores["variance_before"]


def test_aligned_is_the_curve_after_its_warp(X):
    result, t = ernbench.align(X), np.linspace(0, 1, 64)
    expected = [np.interp(warp, t, curve) for warp, curve in zip(result.warps, X, strict=True)]
    assert result.aligned == pytest.approx(np.array(expected))
    assert result.apply(2 * X) == pytest.approx(2 * result.aligned)
    assert np.all(np.diff(result.history) <= 1e-6)
    with pytest.raises(ValueError, match="sampled as the curves"):
        result.apply(X[:3])


def test_a_given_template_is_kept_and_nothing_is_centred():
    t = np.linspace(0, 1, 200)
    result = ernbench.align([np.sin(9 * t)] * 2, template=np.sin(9 * t**1.3))
    assert np.abs(result.warps - t**1.3).max() < 0.01
    assert result.template == pytest.approx(np.sin(9 * t**1.3))
    assert np.abs(result.inverse_warps - t ** (1 / 1.3)).max() < 0.02
    assert result.amplitude_distances.max() < 0.2 and result.phase_distances.min() > 0.1


@pytest.mark.parametrize("t", [np.linspace(0, 1, 64), np.linspace(0, 1, 64) ** 1.5])
def test_areas_can_be_preserved(X, t):
    areas = np.trapezoid(ernbench.align(X, t=t).apply(X, preserve_area=True), t)
    assert areas == pytest.approx(np.trapezoid(X, t))
    assert ernbench.align(X, "none", t=t).apply(X, preserve_area=True) == pytest.approx(X)


def test_a_frame_keeps_its_labels(X):
    frame = pd.DataFrame(X, [f"c{k}" for k in range(12)], [f"{k / 2}" for k in range(64)])
    result = ernbench.align(frame)
    assert result.to_frame().index.equals(frame.index) and result.t[-1] == 31.5
    assert result.to_frame("warps").columns.equals(frame.columns)
    assert len(result.plot().axes) == 5
    assert set(ernbench.align(frame.assign(sex="F")).table().sex) == {"F"}
    with pytest.raises(ValueError, match="Row 0, column '1.0': 'lost'"):
        ernbench.align(frame.assign(**{"1.0": "lost"}))


def test_distances(X):
    matrix = ernbench.distances(X)
    assert matrix == pytest.approx(
        ernbench.distances(X, X), rel=1e-4
    )  # so swapping changes nothing
    assert matrix[0] == pytest.approx(
        ernbench.align(X, "dpa", template=X[0]).amplitude_distances, 1e-4
    )
    assert ernbench.distances(4 * X) == pytest.approx(2 * matrix)
    noisy = warped(8, 64, 0, noise=0.1)[0]
    assert ernbench.distances(noisy[:1], noisy) == pytest.approx(
        ernbench.distances(noisy)[:1], 1e-4
    )


def test_the_distance_to_a_flat_curve_is_the_norm(X):
    norms = np.sqrt(np.abs(np.diff(X)).sum(axis=1))  # ‖q‖² is the curve's total variation
    for level in (0.0, 3e6):
        flat = np.full((1, 64), level)
        assert ernbench.distances(X, flat)[:, 0] == pytest.approx(norms, rel=1e-6)
        assert ernbench.make("dpa").fit(flat).distance(X) == pytest.approx(norms, rel=1e-6)


def test_amplitude_distances_are_to_the_mean_that_was_optimised():
    X, new = (warped(12, 80, seed, noise=0.05)[0] for seed in (0, 1))
    model = ernbench.make("dpa").fit(X)
    assert model.align(new).amplitude_distances == pytest.approx(model.distance(new))
    for method, options in (("dpa", {}), ("ern", {"epochs": 2}), ("none", {"refine": 9})):
        result = ernbench.align(X, method, **options)
        assert result.srvfs.shape == (12, 1, 79)
        assert np.abs(result.aligned_srvfs.mean(axis=0) - result.mean_srvf).mean() < 0.15


def test_scikit_learn_takes_the_estimators_and_the_distances():
    (X, y), (new, truth) = two_classes(0), two_classes(1)
    neighbours = KNeighborsClassifier(1, metric="precomputed").fit(ernbench.distances(X), y)
    assert neighbours.score(ernbench.distances(new, X), truth) == 1
    pipeline = make_pipeline(ernbench.make("dpa"), KNeighborsClassifier(1))
    search = GridSearchCV(pipeline, {"dpa__penalty": np.array([0, 1.0])}, cv=2, error_score="raise")
    assert search.fit(X, y).score(new, truth) == 1


@pytest.mark.parametrize("method", ["none", "dpa", "dba", "ern"])
def test_the_classifier(method):
    assert ernbench.NearestTemplate(method).fit(*two_classes(0)).score(*two_classes(1)) > 0.9


def test_the_classifier_tunes_what_was_not_set_and_what_it_can():
    X, y = two_classes(0)
    tuned = ernbench.NearestTemplate(ernbench.make("dpa", smoothing=0)).fit(X, y)
    assert set(tuned.best_params_) == {"penalty"}
    assert ernbench.NearestTemplate().fit(X[7:], y[7:]).best_params_ == {}


def test_saved_models_give_the_same_warps_in_a_new_process(X, tmp_path):
    models = [ernbench.make("dpa", template=X[0]).fit(X), ernbench.make("ern", epochs=2).fit(X)]
    np.save(tmp_path / "X.npy", X)
    for k, model in enumerate(models):
        model.save(tmp_path / str(k))
    printed = python(f"""
import ernbench, numpy, os
os.chdir({str(tmp_path)!r})
print([ernbench.load(k).warps(numpy.load("X.npy")).tolist() for k in "01"])
""")
    assert np.array(json.loads(printed)) == pytest.approx(np.array([m.warps(X) for m in models]))


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ({"format": 99}, "Upgrade"),
        ({"format": 1, "method": "ernbench_baselines.dpa:DPA"}, "damaged"),
        ({"format": 2, "method": "this:s"}, "Install or import"),
        ({"format": 2, "method": "os:getcwd"}, "not an aligner"),
    ],
)
def test_a_model_file_runs_no_code(tmp_path, header, message):
    save_file({}, tmp_path / "model", {"ernbench": json.dumps(header)})
    with pytest.raises(ValueError, match=message):
        ernbench.load(tmp_path / "model")


def test_imports_are_lazy():
    printed = python("""
import sys, ernbench, ernbench.cli
print("numpy" in sys.modules, "numba" in sys.modules)
ernbench.align([[0, 1, 0, 0], [0, 0, 1, 0]]).scores()
print("torch" in sys.modules)
""")
    assert printed.split() == ["False"] * 3


def test_a_fault_in_the_code_is_not_called_wrong_usage(cli, X, monkeypatch):
    np.save("in.npy", X)
    for fault in (ValueError, TypeError):
        monkeypatch.setattr(ernbench.Alignment, "scores", Mock(side_effect=fault("a bug")))
        with pytest.raises(fault, match="a bug"):
            cli("align", "in.npy")
    assert cli("align", "in.npy", "penalty=-1")[0] == cli("align", "in.npy", "penalty")[0] == 2


@pytest.mark.parametrize("option", ["groups", "lam"])
def test_an_option_that_resembles_none_gets_the_list(option):
    with pytest.raises(ValueError, match="The choices are .*max_shift, .*penalty"):
        ernbench.make(**{option: 1})


def test_a_peer_classifies_by_the_distance_that_it_minimises():
    from ernbench_baselines.peers import _Peer

    class Still(_Peer):
        def find_warps(self, X):
            return np.tile(np.linspace(0, 1, X.shape[2]), (len(X), 1))

    wave = np.sin(np.linspace(0, 6, 40))
    lifted, flipped = Still(smoothing=0).fit([wave, wave]).distance([wave + 5, -wave])
    assert lifted < 1e-6 < 1 < flipped
