"""The scores with a ground truth, the data that carries one, and the controls that test both."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import gmean

import ernbench
from ernbench.curves.validation import as_curves
from ernbench.datasets import annotated
from ernbench.datasets.planted import FAMILIES, NUISANCES, plant
from ernbench.datasets.simulation import warped
from ernbench.geometry import warps as w
from ernbench.harness.datasets import load_splits
from ernbench.harness.locating import data_specs
from ernbench.harness.suite import load_suite
from ernbench.harness.tasks import tasks
from ernbench.methods.registry import methods
from ernbench.scores import truth

CONTROLS = ["none", *(name for name in methods() if name.startswith("control-"))]
GRID = np.linspace(0, 1, 101)


def landmarks_of(true_warps, places=(0.3, 0.7)):
    return np.array([np.interp(places, warp, GRID) for warp in true_warps])


def test_landmark_error_by_hand():
    """Three marks at 0.4, 0.5 and 0.7 lie 0.1 from their median on average. A warp that brings
    the last one in leaves a third of that."""
    marks, warps = np.array([[0.4], [0.5], [0.7], [np.nan]]), w.identity(4, 3)
    warps[2, 1] = 0.7
    assert truth.landmark_gaps(marks, w.identity(4, 3)) == pytest.approx(0.1)
    assert truth.landmark_error(marks, warps, 0.04) == pytest.approx((0.1 / 3 + 0.01) / 0.11)


@given(st.integers(0, 999), st.sampled_from([0.3, 2, 4]))
def test_a_common_warp_scores_as_no_warp_does(seed, power):
    true = warped(8, 101, seed)[1]
    marks, still = landmarks_of(true), w.identity(8, 101)
    constant = np.where((still > 0) & (still < 1), 0.5, still)
    expected = truth.scores(still, marks, true, 0.01)
    assert expected["landmark_error"] == pytest.approx(1)
    for common in (still**power, constant):
        assert truth.scores(common, marks, true, 0.01) == pytest.approx(expected)


def test_the_true_warps_score_best():
    true = warped(9, 101, 0)[1]
    scores = truth.scores(w.invert(true), landmarks_of(true), true, 0.01)
    assert scores["warp_error"] < 1e-3 and scores["landmark_error"] < 0.1


def suite_error(suite, method, *settings):
    """What the report would give, without the processes of a run."""
    by_field = {}
    for data in data_specs(load_suite([f"suite={suite}", *settings]), download=False):
        for task in tasks(data, "joint", *load_splits(data)):
            own = task.scored()
            warps = ernbench.align(own.curves, method).warps
            found = truth.scores(warps, own.landmarks, own.true_warps, own.curves.step)
            error = found.get("landmark_error") or found["warp_error"] / found["warp_error_before"]
            by_field.setdefault(data.field or data.name, []).append(error)
    return gmean([gmean(errors) for errors in by_field.values()])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "suite", [["landmarks"], ["simulated"], ["planted", "datasets=GunPoint,ArrowHead,BasicMotions"]]
)
def test_no_control_beats_dpa(suite):
    errors = {name: suite_error(suite[0], name, *suite[1:]) for name in ("dpa", *CONTROLS)}
    assert len(errors) == 7 and errors.pop("dpa") < min(errors.values())
    assert [errors[name] for name in CONTROLS if name[8:] in ("", "steep", "constant")] == (
        pytest.approx([1, 1, 1])
    )


def test_no_control_classifies_better_than_dpa():
    (data,) = data_specs(load_suite(["datasets=GunPoint"]), download=False)
    train, test = load_splits(data)
    accuracy = {
        name: ernbench.NearestTemplate(name)
        .fit(train.curves, train.labels)
        .score(test.curves, test.labels)
        for name in ("dpa", *CONTROLS)
    }
    assert accuracy.pop("dpa") > max(accuracy.values())


def test_the_controls_do_win_the_variances():
    X = annotated.load("ecg-ii-cycle", "development")[0]
    names = "dpa", "control-flat", "control-pinch"
    dpa, flat, pinch = (ernbench.align(X, name).scores() for name in names)
    assert flat["variance"] < dpa["variance"]
    assert pinch["centred_variance"] < dpa["centred_variance"]


@pytest.mark.parametrize("name", annotated.FIELDS)
def test_the_two_parts_share_nobody(name):
    with np.load(annotated.path_of(name)) as arrays:
        assert (arrays["development"] == arrays["source"] % 2).all()
        count = len(arrays["source"])
    parts = [annotated.load(name, part) for part in ("development", "reported")]
    assert sum(len(curves) for curves, _ in parts) == count
    for curves, marks in parts:
        assert len(curves) >= 4 and np.isfinite(curves).all()
        assert (np.diff(marks, prepend=0, append=1) > 0).all()


def members(length=80):
    return as_curves(warped(9, length, 0, "chirp", noise=0.03)[0])


@pytest.mark.parametrize("family", FAMILIES[:3])
def test_undoing_planted_warps_gives_one_shape(family):
    curves, true, _ = plant(as_curves(warped(3, 600, 0)[0]), f"{family}-clean", "a")
    assert curves.shape == (24, 1, 256)
    w.checked(true, (24, 256))
    assert w.warp(curves, w.invert(true)).std(axis=0).max() < 0.01 < curves.std(axis=0).mean()


@pytest.mark.parametrize("family", ["cut", "rotated"])
def test_undoing_a_cut_or_a_turn_gives_one_shape(family):
    curves, true, ends = plant(as_curves(warped(3, 600, 0)[0]), f"{family}-clean", "a")
    warps = ends.invert(true)
    aligned = np.where(ends.observed(warps), ends.warp(curves, warps)[:, 0], np.nan)
    assert np.nanstd(aligned, axis=0).max() < 0.01 < curves.std(axis=0).mean()
    assert np.ptp(true[:, 0]) > 0.25 and (true[:, -1] - true[:, 0] >= 0.5).all()


def test_each_data_set_has_its_own_stream():
    one, again, other = (plant(members(), "rough-all", name).true_warps for name in "aab")
    assert (one == again).all() and np.abs(one - other).mean() > 0.01


def test_the_generator_is_frozen():
    """Changing these figures makes every stored warp error incomparable with new ones."""
    t = np.linspace(0, 1, 80)
    curves = as_curves([np.sin(20 * t**p) + 0.2 * np.cos(90 * p * t) for p in (0.9, 1, 1.05, 1.2)])
    mixes = [f"{f}-{n}" for f, n in zip(FAMILIES[:3] * 2, NUISANCES, strict=True)]
    mixes += ["cut-white", "rotated-white"]
    found = [np.abs(np.diff(plant(curves, mix, "frozen").curves, axis=0)).mean() for mix in mixes]
    frozen = [0.48786364, 0.59248774, 0.50960928, 0.59129107, 0.57078541, 0.74544718]
    frozen += [0.81570240, 0.92972573]
    assert found == pytest.approx(frozen, rel=1e-6)


def test_planting_takes_channels_and_unequal_lengths_but_not_a_flat_class():
    ragged = [np.stack([np.zeros(n), np.sin(np.linspace(0, 20, n))]) for n in (40, 50, 60)]
    curves = plant(as_curves(ragged), "rough-all", "a").curves
    assert curves.shape == (24, 2, 50) and not curves[:, 0].any() and np.isfinite(curves).all()
    with pytest.raises(ernbench.support.Unsuitable, match="varies"):
        plant(as_curves(np.ones((3, 20))), "rough-all", "a")
