import shutil
import subprocess
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from ernbench import records
from ernbench.records import Record, Row
from ernbench.report.figures import pareto
from ernbench.report.folder import write_report
from ernbench.report.results import gather
from ernbench.report.statistics import exponent, groups, rank, undivided


def record(dataset, method, *variances, seed=0, before=1.0, **fields):
    rows = [
        Row(
            label=str(k),
            n_train=5,
            n_test=5,
            length=9,
            channels=1,
            measures={
                "variance_before": before,
                "elastic_variance_before": before,
                "variance": v,
                "centred_variance": v,
                "elastic_variance": v,
                "warp_error": v,
                "warp_error_before": before,
                "warp_size": 0.1,
                "drift": 0.0,
                "fit_seconds": 2.0,
                "align_seconds": 1.0,
            },
        )
        for k, v in enumerate(variances)
    ]
    role = {"dpa": "reference", "ern": "subject"}.get(method, "rival")
    usual = {"status": "ok", "cpu": "One", "threads": 1, "finished": "2027", "recipe": "r"}
    return Record(
        suite="s",
        dataset=dataset,
        method=method,
        seed=seed,
        implementation="M",
        role=role,
        rows=rows,
        protocol="inductive",
        classes="all",
        timeout=60,
        **usual | fields,
    )


def report(tmp_path, stored, published=None):
    for one in stored:
        records.save(one, tmp_path)
    write_report([tmp_path], tmp_path / "report", published, reuse=False)
    return (tmp_path / "report/report.md").read_text()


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


def test_ties_and_the_order_of_methods_change_no_p_value():
    values = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (9, 3)) / 10, columns=[*"abc"])
    values["d"] = values["a"]
    one, other = rank("score", values), rank("score", values[[*"dcab"]])
    assert one.holm.equals(other.holm.loc[[*"abcd"], [*"abcd"]]) and one.holm.loc["a", "d"] == 1
    assert one.friedman == pytest.approx(other.friedman)
    assert rank("score", values * 0).friedman == 1


def test_classes_and_seeds_become_one_figure():
    cell = gather([record("A", "m", 0.1, 0.4), record("A", "m", 0.4, 0.4, seed=1)]).cells.iloc[0]
    assert cell.centred_ratio == pytest.approx(0.3) and cell.fit_seconds == 4
    assert cell.centred_ratio_sd == pytest.approx(np.std([0.2, 0.4], ddof=1))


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


def test_no_variance_is_ranked_and_pinching_is_marked(tmp_path):
    stored = [record(d, m, v) for d in "AB" for m, v in (("dpa", 0.4), ("pinch", 0.1))]
    for one in stored:
        del one.rows[0].measures["warp_error"]
        one.rows[0].measures["elastic_variance"] = 1.1 if one.method == "pinch" else 0.2
    text = report(tmp_path, stored)
    assert "Nothing is ranked" in text and "**" not in text
    assert "| A | 0.400 | 0.100† |" in text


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


def test_an_uncentred_warp_error_is_never_mixed_with_a_centred_one(tmp_path):
    text = report(tmp_path, [record("A", "old", 0.1, format=1), record("A", "new", 0.5)])
    table = pd.read_csv(tmp_path / "report/results.csv").set_index("method")
    assert table.warp_error.dropna().to_dict() == {"new": 0.5}
    assert table.uncentred_warp_error.dropna().to_dict() == {"old": 0.1}
    assert "The ranking on warp error covers 0 data sets" in text


def test_machines_settings_and_code_versions_are_never_pooled():
    results = gather([record("A", "m", 0.5), record("A", "m", 0.5, threads=2)])
    assert len(results.times) == 2 and results.cells.seeds.tolist() == [1]
    results = gather([record("A", "m", 0.5, params={"epochs": k}) for k in (1, 2)])
    assert results.methods == ["m (epochs=1)", "m (epochs=2)"]
    results = gather(
        [record("A", "m", 0.5, seed=1), record("A", "m", 0.1, recipe="n", finished="2028")]
    )
    assert results.cells.variance.tolist() == [0.1] and results.superseded == 1


def test_published_accuracies_are_marked_and_checked(tmp_path):
    (tmp_path / "theirs.csv").write_text("name;their acc;lambda\na;0,667;0,5\nB;0,65;1\nWins;2;\n")
    stored = [record(d, "dpa", 0.5, accuracy=0.5, test_curves=30) for d in "AB"]
    text = report(tmp_path, stored, tmp_path / "theirs.csv")
    assert "their acc (published)" in text and "lambda" not in text
    assert "| A | 0.500 | 0.667 |" in text and "| B | 0.500 | 0.650† |" in text
    (tmp_path / "theirs.csv").write_text("same_split,their acc,name\nyes,0.667,A\nno,0.7,B\n")
    text = report(tmp_path, stored, tmp_path / "theirs.csv")
    assert "| A | 0.500 | 0.667 |" in text and "| B | 0.500 | 0.700‡ |" in text


def test_names_stay_text_everywhere(tmp_path):
    names = ["a_b & <c>", "=SUM(A1)", r"[$\x{$|../é~中"]
    stored = [record(d, m, 0.1 * (1 + k)) for d in names for k, m in enumerate(names)]
    assert r"a\_b &amp; &lt;c&gt;" in report(tmp_path, stored)
    folder = tmp_path / "report"
    assert len(list(tmp_path.glob("records/*/*.json"))) == 9
    assert "<c>" not in (folder / "report.html").read_text()
    assert "'=SUM(A1)" in set(pd.read_csv(folder / "results.csv").dataset)
    assert r"a\_b \& \textless{}c\textgreater{}" in (folder / "tables/summary.tex").read_text()
    if shutil.which("pdflatex"):
        (folder / "paper.tex").write_text(
            r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}Text"
            r"\input{tables/summary}\input{tables/settings}\end{document}"
        )
        for name in ("report", "paper"):
            command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", name]
            assert subprocess.run(command, cwd=folder, check=False).returncode == 0


def test_a_record_of_a_later_format_is_refused(tmp_path):
    with pytest.raises(ValueError, match="Upgrade"):
        report(tmp_path, [record("A", "m", 0.5, format=99)])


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


def test_figures_have_no_type_3_fonts(tmp_path):
    report(
        tmp_path, [record(name, method, k + 1.0) for name in "AB" for k, method in enumerate("xyz")]
    )
    figures = [path.read_bytes() for path in tmp_path.glob("report/figures/*.pdf")]
    assert figures and not any(b"/Type3" in content for content in figures)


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


def test_a_report_turns_to_its_reference(tmp_path):
    stored = [record(d, m, v) for d in "ABC" for m, v in (("dpa", 0.2), ("mine", 0.3), ("x", 0.6))]
    assert "The reference" not in report(tmp_path, stored)
    write_report([tmp_path], tmp_path / "report", None, reuse=True, reference="mine")
    text = (tmp_path / "report/report.md").read_text("utf-8")
    assert "The reference, mine, is beaten on warp error" in text and "by dpa (on 3 of 3)." in text
    assert "Speed is mine's time" in text and "| mine | x | 3 | 0 | 0 | 0.500 (" in text
    with pytest.raises(ValueError, match="Did you mean 'mine'"):
        gather(stored, "mien")


def test_the_page_opens_with_the_answer_and_folds_the_rest(tmp_path):
    errors = {"dpa": (0.2, 0.21, 0.22), "x": (0.6, 0.7, 0.8)}
    report(
        tmp_path, [record(d, m, v) for m in errors for d, v in zip("ABC", errors[m], strict=True)]
    )
    shown, _, folded = (tmp_path / "report/report.html").read_text("utf-8").partition("<details")
    marks = [
        "dpa (0.210) comes first",
        "is beyond chance",
        "95% interval",
        "against time",
        "Before",
    ]
    assert (places := [shown.index(mark) for mark in marks]) == sorted(places)
    assert all(words in folded and words not in shown for words in ("Wilcoxon", "benchmark covers"))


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


@pytest.mark.parametrize("slowest", [0.0011, 0.015, 300])
def test_the_times_of_a_figure_can_be_read(slowest):
    times = [0.001, slowest]
    points = pd.DataFrame({"align_seconds": times, "total_seconds": times, "accuracy": [0.5, 0.6]})
    figure = pareto(points.set_axis(["x", "y"]), "accuracy", ["x", "y"])
    figure.draw_without_rendering()
    axes, (low, high) = figure.axes[0], figure.axes[0].get_xlim()
    shown = [x for x in axes.get_xticklabels(which="both") if low <= x.get_position()[0] <= high]
    boxes = [label.get_window_extent() for label in shown if label.get_text()]
    assert len(boxes) > 1 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_a_comparison_on_few_of_the_data_sets_names_them(tmp_path):
    stored = [record(d, m, 0.5) for d in ("A", "B_") for m in "xy"] + [record("B_", "z", 0.4)]
    text = report(tmp_path, stored)
    assert "## 2 methods on 2 data sets," in text and r"## 3 methods on B\_," in text


def test_budgets_are_ranked_apart_and_unequal_tries_are_named(tmp_path):
    stored = [record("A", m, 0.5) for m in ("dpa", "mine")] + [record("A", "none", 1.0)]
    stored[1].tries, stored[2].role = 3, "control"
    stored += [record("A", m, v, budget=4, tries=4) for m, v in (("dpa", 0.2), ("mine", 0.3))]
    results = gather(stored, "mine")
    assert results.methods == ["dpa", "mine", "none", "dpa (4 tries)", "mine (4 tries)"]
    untuned, tuned = (groups(part)[0].rankings["warp_ratio"] for part in results.apart)
    assert untuned.means.to_dict() == pytest.approx({"dpa": 0.5, "mine": 0.5, "none": 1})
    assert tuned.order == ["dpa", "mine", "none"] and tuned.reference == "mine"
    text = report(tmp_path, stored)
    assert text.count("did not all have as many tries") == 1
    assert "| mine | **0.500** | 0.300 |" in text and "| dpa | **0.500** | **0.200** |" in text


def test_methods_are_compared_on_the_resamples_that_they_share(tmp_path):
    stored = [record("A", "x", v, resample=k) for k, v in enumerate((0.2, 0.4, 0.9))]
    stored += [record("A", "y", 0.5, resample=k) for k in range(2)]
    assert gather(stored).cells.variance.tolist() == pytest.approx([0.3, 0.5])
    assert "On A, only the splits that all methods ran" in report(tmp_path, stored)
    assert len(pd.read_csv(tmp_path / "report/results.csv")) == 5


def test_shipped_accuracies_stand_beside_the_archives_splits_alone(tmp_path):
    sizes = {"GunPoint": 150, "CBF": 900, "Coffee": 5}
    text = report(
        tmp_path, [record(d, "dpa", 0.5, accuracy=0.5, test_curves=n) for d, n in sizes.items()]
    )
    assert "| GunPoint | 0.500 | 0.847 | 0.880 |" in text and "BGU-CS-VIL" in text
    assert "all share | 0.500 | 0.914 | 0.897 |" in text and "| Coffee | 0.500 | 1" not in text


def test_many_absent_data_sets_share_a_row(tmp_path):
    absent = [
        record(f"D{k:02}", "x", status="unavailable", reason=f"Get D{k:02}.") for k in range(12)
    ]
    assert "D10, D11 | x | unavailable | Get NAME. |" in report(tmp_path, absent)


def test_many_methods_curves_are_drawn_a_few_at_a_time():
    from ernbench.report.contents import sections

    stored = [record("A", f"m{k}", 0.5, recipe=str(k)) for k in range(10)]
    files = {one.key: one.method for one in stored}
    (curves,) = (s for s in sections(gather(stored, "m9"), files, None) if s.title == "Curves")
    assert [list(picture.draw.args[1]) for picture in curves.pictures] == [
        ["m9", "m0", "m1", "m2", "m3"],
        ["m4", "m5", "m6", "m7", "m8"],
    ]
