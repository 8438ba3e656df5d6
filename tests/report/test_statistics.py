from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from ernbench.report.results import gather
from ernbench.report.statistics import exponent, groups, rank, undivided
from tests.report.stored import record, report


def test_the_tests_match_a_count_by_hand():
    """Six data sets in one order: Friedman's statistic is 12 on 2 degrees of freedom, each exact
    Wilcoxon p is 2/2⁶, and Holm multiplies the smallest of three by 3."""
    base = np.arange(1.0, 7.0)
    ranking = rank("score", pd.DataFrame({"a": base, "b": 2 * base, "c": 3 * base}))
    assert ranking.ranks.tolist() == [1, 2, 3]
    assert ranking.friedman == pytest.approx(np.exp(-6))
    assert ranking.holm.loc["a", "c"] == pytest.approx(3 * 2 / 64)


def test_the_tests_match_an_enumeration_of_every_sign():
    values = pd.DataFrame(np.random.default_rng(0).random((11, 4)) + [0, 0.1, 0.4, 0.8])
    signs, exact = np.array(list(product([-1, 1], repeat=11))), {}
    for a, b in combinations(values, 2):
        gaps = values[a] - values[b]
        ranks = gaps.abs().rank().to_numpy()
        exact[a, b] = np.mean(np.abs(signs @ ranks) >= abs(np.sign(gaps) @ ranks))
    found, adjusted = rank("score", values).holm, 0.0
    for smaller, pair in enumerate(sorted(exact, key=exact.get)):
        adjusted = max(adjusted, min((len(exact) - smaller) * exact[pair], 1))  # Holm's rule
        assert found.loc[pair] == pytest.approx(adjusted)


@pytest.mark.slow
def test_ties_and_the_order_of_methods_change_no_p_value():
    values = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (9, 3)) / 10, columns=[*"abc"])
    values["d"] = values["a"]
    one, other = rank("score", values), rank("score", values[[*"dcab"]])
    assert one.holm.equals(other.holm.loc[[*"abcd"], [*"abcd"]]) and one.holm.loc["a", "d"] == 1
    assert one.friedman == pytest.approx(other.friedman)
    assert rank("score", values * 0).friedman == 1


@pytest.mark.slow
def test_a_gap_is_announced_and_left_out_for_every_method(tmp_path):
    stored = [record(d, m, v) for d in "AB" for m, v in (("dpa", 0.2), ("ern", 0.5))]
    stored += [record("B", "ern", seed=1, status="timeout"), record("C", "dpa", 0.0, before=0.0)]
    stored += [record("C", "ern", 0.0, before=0.0)]
    ranking = groups(gather(stored))[0].rankings["warp_ratio"]
    assert ranking.values.index.tolist() == ["A"] and ranking.left_out == ["B", "C"]
    text = report(tmp_path, stored)
    assert (
        "| B | **" not in text and "| B | 0.200 | timeout |" in text and "| C | n/a | n/a |" in text
    )
    assert (
        "ern, is beaten on warp error" in text
        and "by dpa (on 1 of 1)" in text
        and "**0.200**" in text
    )


def test_fields_weigh_equally():
    errors = {"a": (0.1, 0.2), "b": (0.1, 0.2), "c": (0.1, 0.2), "d": (0.8, 0.2)}
    stored = [
        record(name, method, error, field="" if name == "d" else "ECG")
        for name, pair in errors.items()
        for method, error in zip("xy", pair, strict=True)
    ]
    ranking = groups(gather(stored))[0].rankings["warp_ratio"]
    assert ranking.means.tolist() == pytest.approx([0.08**0.5, 0.2])
    assert ranking.unit == "field" and ranking.ranks.tolist() == [1.5, 1.5]


def test_exponent():
    sizes = pd.Series([10.0, 100, 1000])
    assert exponent(sizes, 3 * sizes**2) == pytest.approx(2)


def test_a_bar_of_the_diagram_never_spans_a_pair_that_differs():
    ranking, rng = (
        rank("score", pd.DataFrame([range(7)], columns=[*"abcdefg"])),
        np.random.default_rng(0),
    )
    for _ in range(100):
        differs = np.triu(rng.random((7, 7)) < 0.2, 1)
        holm = pd.DataFrame(1.0 - (differs | differs.T), [*"abcdefg"], [*"abcdefg"])
        runs = [
            (a, b) for a, b in combinations(range(7), 2) if not differs[a : b + 1, a : b + 1].any()
        ]
        longest = [x for x in runs if sum(a <= x[0] and x[1] <= b for a, b in runs) == 1]
        assert undivided(replace(ranking, holm=holm)) == longest


@pytest.mark.slow
def test_too_few_data_sets_give_effects_and_no_p(tmp_path):
    from scipy.stats import ttest_rel

    values = pd.DataFrame(np.random.default_rng(0).uniform(1, 1.5, (7, 7)) * 2.0 ** np.arange(7))
    ranking = rank("warp_ratio", values)
    assert ranking.least_p == pytest.approx(ranking.holm.min(axis=None)) == 21 / 64
    interval = ttest_rel(np.log(values[0]), np.log(values[1])).confidence_interval()
    assert ranking.effect(0, 1)[1:] == pytest.approx(np.exp(interval))
    text = report(tmp_path, [record(f"D{d}", f"m{m}", x) for (d, m), x in values.stack().items()])
    assert (
        "corrected p below 0.33" in text
        and "| m0 | m6 | 7 |" in text
        and "| m1 | m2 | 7" not in text
    )


@pytest.mark.slow
def test_one_methods_gaps_do_not_hide_the_others():
    def covered(gaps):
        stored = [
            record(f"D{d}", m, 0.5) if d >= lacks else record(f"D{d}", m, status="timeout")
            for d in range(20)
            for m, lacks in zip("abcd", gaps, strict=True)
        ]
        found = groups(gather(stored))
        return {"".join(g.methods): len(g.rankings["warp_ratio"].values) for g in found}

    assert covered([0, 0, 1, 12]) == {"abc": 19, "abcd": 8}
    assert covered([0, 0, 0, 1]) == {"abcd": 19} and covered([0, 0, 0, 20]) == {"abc": 20}
