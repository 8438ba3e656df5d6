import pytest
from scipy.stats import gmean

import ernbench
from ernbench.datasets import annotated
from ernbench.harness.data_specs import data_specs
from ernbench.harness.datasets import load_splits
from ernbench.harness.suite import load_suite
from ernbench.harness.tasks import tasks
from ernbench.methods.registry import methods
from ernbench.scores import truth

CONTROLS = ["none", *(name for name in methods() if name.startswith("control-"))]


def suite_error(suite, method, *settings):
    """What the report would give, without the processes of a run."""
    by_field = {}
    for data in data_specs(load_suite([f"suite={suite}", *settings]), download=False):
        for task in tasks(data, "joint", *load_splits(data)):
            scored = task.scored()
            warps = ernbench.align(scored.curves, method).warps
            found = truth.scores(warps, scored.landmarks, scored.true_warps, scored.curves.step)
            error = found.get("landmark_error") or found["warp_error"] / found["warp_error_before"]
            by_field.setdefault(data.field or data.name, []).append(error)
    return gmean([gmean(errors) for errors in by_field.values()])


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "suite",
    [
        ["landmarks", "part=development", "sizes=small", "draws=1"],
        ["simulated"],
        ["planted", "datasets=GunPoint,ArrowHead,BasicMotions"],
    ],
)
def test_no_control_beats_dpa(suite, request):
    if suite[0] == "landmarks":
        request.getfixturevalue("recordings")
    errors = {name: suite_error(suite[0], name, *suite[1:]) for name in ("dpa", *CONTROLS)}
    assert len(errors) == 7 and errors.pop("dpa") < min(errors.values())
    assert [errors[name] for name in CONTROLS if name[8:] in ("", "steep", "constant")] == (
        pytest.approx([1, 1, 1])
    )


@pytest.mark.slow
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


def test_the_controls_do_win_the_variances(recordings):
    X = annotated.load("ecg-ii-cycle", "development")[0]
    names = "dpa", "control-flat", "control-pinch"
    dpa, flat, pinch = (ernbench.align(X, name).scores() for name in names)
    assert flat["variance"] < dpa["variance"]
    assert pinch["centred_variance"] < dpa["centred_variance"]
