import numpy as np
import pytest

import ernbench
from ernbench.support import DataNote, InputError
from tests.samples import HALVES, T, three_peaks, two_peaks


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
    with pytest.warns(DataNote, match="Left out 1 curve"):
        assert "11 subjects" in ernbench.compare(X[1:], groups[1:], subjects[1:]).methods()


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
        (HALVES, [*range(29), 0], "A few subjects are in several groups"),
        ("sex", None, "Unknown groups column"),
    ]:
        with pytest.raises(InputError, match=message):
            ernbench.compare(X, groups, subjects)
