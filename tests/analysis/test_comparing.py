import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench.support import InputError
from tests.samples import HALVES, T, bump, three_peaks, two_peaks


def test_a_timing_effect_is_found_as_timing_in_the_users_units():
    found = ernbench.compare(two_peaks(later=3), HALVES, t=T)
    assert found.timing_p < 0.001 and found.amplitude_p > 0.05
    assert set(found.intervals.kind) == {"timing"} and "'b' is" in repr(found)
    row = found.intervals.iloc[0]
    assert row.start < 18 < 34 < row.end and (row.higher, row.lower) == ("b", "a")
    assert row.effect == pytest.approx(3, abs=0.8)


def test_an_amplitude_effect_is_found_where_it_is():
    found = ernbench.compare(two_peaks(taller=0.3), HALVES, t=T)
    assert found.amplitude_p < 0.001 and found.timing_p > 0.05
    (row,) = found.intervals.itertuples()
    assert 10 < row.start < 18 < row.end < 26 and row.effect == pytest.approx(0.3, abs=0.08)
    assert found.templates["b"].max() - found.templates["a"].max() == pytest.approx(0.3, abs=0.08)
    assert [len(axes.patches) for axes in found.plot().axes] == [1, 0]  # the shaded stretches


@pytest.mark.slow
def test_timing_does_not_pass_for_amplitude_in_large_groups():
    groups = np.repeat([0, 1], 100)
    found = [
        ernbench.compare(two_peaks(k, 200, 3, noise=0.08), groups, permutations=199)
        for k in range(15)
    ]
    assert sum(comparison.amplitude_p <= 0.05 for comparison in found) <= 3


@pytest.mark.slow
@pytest.mark.parametrize("design", ["curves", "subjects", "paired", "ignored"])
def test_false_alarms_keep_to_their_level_unless_subjects_are_ignored(design):
    rng, people = np.random.default_rng(0), two_peaks(n=12, noise=0)
    subjects = np.repeat(range(12), 4)
    result = ernbench.align(people[subjects] + rng.normal(0, 0.03, (48, 101)))
    alarms = []
    for seed in range(300):
        groups = {
            "curves": rng.permutation(48) % 3,
            "paired": rng.permuted(np.tile([0, 0, 1, 1], (12, 1)), axis=1).ravel(),
        }.get(design, (rng.permutation(12) % 2)[subjects])
        given = subjects if design in ("subjects", "paired") else None
        found = ernbench.compare(result, groups, given, permutations=99, random_state=seed)
        alarms.append([found.amplitude_p <= 0.05, found.timing_p <= 0.05])
    rates = np.mean(alarms, axis=0)
    assert rates.min() > 0.2 if design == "ignored" else 0.015 < rates.min() <= rates.max() < 0.09


def test_pairing_finds_what_the_spread_of_subjects_hides():
    people, rng = two_peaks(n=12, noise=0), np.random.default_rng(0)
    X = np.vstack([people, 1.04 * people]) + rng.normal(0, 0.005, (24, 101))
    groups, subjects = np.repeat(["before", "after"], 12), np.tile(range(12), 2)
    assert ernbench.compare(X, groups).amplitude_p > 0.2
    assert ernbench.compare(X, groups, subjects).amplitude_p < 0.005
    lacking_one = ernbench.compare(X[1:], groups[1:], subjects[1:])
    assert lacking_one.amplitude_p < 0.005 and "12 subjects" in lacking_one.methods()


def test_a_longer_duration_is_a_difference_in_timing_and_cut_parts_count_for_nothing():
    X = [
        np.interp(np.linspace(0, 50, 90 + 20 * (k >= 15)), T, x) for k, x in enumerate(two_peaks())
    ]
    found = ernbench.compare(X, HALVES)
    assert found.timing_p < 0.001 < 0.05 < found.amplitude_p
    records = three_peaks(n=20, cut=10)[0]
    cut = ernbench.compare(records, np.repeat([0, 1], 10), ends="open")
    assert min(cut.amplitude_p, cut.timing_p) > 0.05 and np.isnan(cut.templates[0][-20:]).all()


def test_bad_groups_are_refused_with_the_cause():
    X = two_peaks()
    for groups, subjects, message in [
        (HALVES[1:], None, "one label for each of the 30"),
        (["a"] * 30, None, "one group"),
        (["a"] * 29 + ["b"], None, "'b' has 1 curve"),
        ([None, *HALVES[1:]], None, "Curve 0 has no group"),
        (HALVES, HALVES, "'a' has 1 subject"),
        ("sex", None, "Unknown groups column"),
    ]:
        with pytest.raises(InputError, match=message):
            ernbench.compare(X, groups, subjects)


def study(seed=0, later=0.0):
    """Patients are 50% higher, a second visit adds 0.2 in them alone, and age adds 0.01 a year."""
    rng, subject = np.random.default_rng(seed), np.arange(24).repeat(2)
    data = pd.DataFrame({"subject": subject, "arm": np.where(subject < 12, "control", "patient")})
    data = data.assign(visit=["first", "second"] * 24, age=rng.uniform(20, 70, 24)[subject])
    is_patient, is_second = (data.arm == "patient").to_numpy(), np.arange(48) % 2
    heights = (
        1 + 0.5 * is_patient + 0.2 * is_patient * is_second + 0.01 * (data.age.to_numpy() - 45)
    )
    heights += rng.normal(0, 0.05, 24)[subject] + rng.normal(0, 0.02, 48)
    peaks = 25 + later * is_second + rng.normal(0, 1, 24)[subject] + rng.normal(0, 0.3, 48)
    return heights[:, None] * bump(T, peaks[:, None], 5) + rng.normal(0, 0.005, (48, 101)), data


def test_each_term_of_a_formula_gets_its_test_its_effect_and_its_sentence():
    X, data = study(later=2)
    found = ernbench.compare(X, formula="arm * visit + age", data=data, t=T)
    assert list(found.terms.index) == ["arm", "visit", "age", "arm:visit"]
    assert (found.terms.amplitude_p < 0.01).all()
    assert (found.terms.timing_p < 0.01).tolist() == [False, True, False, False]
    at_the_peak = found.bands.query("kind == 'amplitude' and at == 26").set_index("term")
    truth = np.array([0.6, 0.1, 0.01, 0.2])
    assert at_the_peak.effect.to_numpy() == pytest.approx(truth, rel=0.15)
    assert (at_the_peak.low < truth).all() and (truth < at_the_peak.high).all()
    for words in ("higher for each unit of age", "'patient' − 'control' is 0.", "same 'subject'"):
        assert words in repr(found)
    assert len(found.plot().axes) == 8 and len(found.plot(term="age").axes) == 2
    assert found.templates["arm", "patient"].max() == pytest.approx(1.6, abs=0.1)
    with pytest.raises(InputError, match="terms"):
        _ = found.amplitude_p


def test_effects_are_those_of_statsmodels_at_every_point():
    from statsmodels.formula.api import ols

    X, data = study()
    X, data = X[5:], data[5:].drop(columns="subject").reset_index(drop=True)
    found = ernbench.compare(X, formula="arm + visit + log(age)", data=data, permutations=99)
    effects = found.bands.query("kind == 'amplitude'").pivot(index="at", columns="term").effect
    for point in (20, 50, 61):
        fit = ols("y ~ arm + visit + np.log(age)", data.assign(y=found.alignment.aligned[:, point]))
        expected = fit.fit().params.to_numpy()[1:]
        assert effects.loc[point, ["arm", "visit", "log(age)"]].to_numpy() == pytest.approx(
            expected
        )


def test_groups_and_a_formula_are_one_model():
    result = ernbench.align(two_peaks(taller=0.1))
    by_formula = ernbench.compare(result, formula="g", data={"g": HALVES})
    assert by_formula.amplitude_p == ernbench.compare(result, HALVES).amplitude_p
    coded = ernbench.compare(result, formula="C(g)", data={"g": np.arange(30) // 15})
    assert coded.amplitude_p == by_formula.amplitude_p


def test_missing_visits_leave_an_effect_at_its_size():
    rng, visits = np.random.default_rng(0), np.array([0, 1, 1, 2, 0, 2] * 8)
    heights = 1 + 0.2 * visits + rng.normal(0, 0.2, 24).repeat(2)
    X = heights[:, None] * bump(T, rng.normal(25, 1, (48, 1)), 5)
    means = ernbench.compare(X, visits, np.arange(24).repeat(2)).templates
    assert means[2].max() - means[0].max() == pytest.approx(0.4, abs=0.02)


def test_a_measured_number_gets_a_slope():
    speed = np.random.default_rng(0).uniform(2, 5, 30)
    found = ernbench.compare(speed[:, None] * two_peaks() / 10, speed)
    assert found.amplitude_p < 0.001 and "for each unit" in repr(found) and not found.templates


def test_a_region_limits_the_test():
    result = ernbench.align(two_peaks(taller=0.3), t=T)
    inside, outside = (ernbench.compare(result, HALVES, region=r) for r in [(15, 20), (30, 50)])
    assert inside.amplitude_p < 0.001 and outside.amplitude_p > 0.05
    assert inside.intervals.start.min() == 15 and inside.bands["at"].max() == 20
    with pytest.raises(InputError, match="holds no point"):
        ernbench.compare(result, HALVES, region=(70, 80))


def test_labels_follow_their_rows_and_a_subject_column_is_used():
    frame = pd.DataFrame(two_peaks(later=3), columns=T)
    frame.insert(0, "id", np.random.default_rng(0).permutation(30))
    frame.insert(1, "arm", HALVES)
    for labels in (frame.arm, frame.set_index("id").arm.sort_index()):
        assert ernbench.compare(frame, labels, permutations=19).groups.tolist() == list(HALVES)
    frame.insert(1, "Subject", np.arange(30) // 3)
    assert "10 subjects" in ernbench.compare(frame, "arm").methods()
    assert "subjects" not in ernbench.compare(frame, "arm", False).methods()


def test_it_gives_the_result_without_outliers_too():
    X = two_peaks(taller=0.15)
    X[0] *= 6
    found = ernbench.compare(X, HALVES)
    assert found.without_outliers.amplitude_p < 0.05 < found.amplitude_p
    assert "Without 1 outlier (0), p is" in repr(found)


def test_the_figure_shows_the_channel_that_differs():
    X = np.stack([two_peaks(k, taller=0.4 * (k == 4), noise=0.03) for k in range(5)], axis=1)
    found = ernbench.compare(X, HALVES, method="none")
    assert found.plot().axes[0].get_ylabel() == "4" and found.timing_p == 1
    assert found.plot(channel=1).axes[0].get_ylabel() == "1"


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("arm + twin", "cannot tell 'twin'"),
        ("arm * site", "cannot tell 'arm:site'"),
        ("arm + arm:visit", "needs visit"),
        ("arm + sex", "Unknown column 'sex'"),
        ("arm + (1|subject)", "subjects="),
        ("arm +* visit", "fails"),
        ("log(age - 50)", "not a finite number"),
        ("weight", "Curve 3 has no weight"),
    ],
)
def test_a_design_that_cannot_answer_a_term_is_refused_by_name(formula, message):
    X, data = study()
    data = data.assign(twin=data.arm, site=np.where(data.subject < 6, "a", "b"), weight=data.age)
    data.loc[3, "weight"] = np.nan
    with pytest.raises(InputError, match=message):
        ernbench.compare(X, formula=formula, data=data)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_identical_curves_do_not_differ():
    found = ernbench.compare(np.tile(two_peaks()[0], (30, 1)), HALVES)
    assert found.amplitude_p == found.timing_p == 1


def test_timing_is_told_in_the_unit_that_was_asked_for():
    frame = pd.DataFrame(two_peaks(later=3), columns=pd.date_range("2024", periods=len(T)))
    days, hours = (ernbench.compare(ernbench.read(frame, unit=x), HALVES) for x in (None, "h"))
    assert hours.effects.effect.iloc[-1] == pytest.approx(24 * days.effects.effect.iloc[-1])
    assert " days " in days.summary() and " h " in hours.summary()
