"""From aligned curves to a finding: comparisons, components, clusters, outliers and their pages."""

import re
import runpy
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from test_ends import seasons, three_peaks

import ernbench
from ernbench.analysis import permuting
from ernbench.datasets.simulation import warped
from ernbench.geometry import sphere
from ernbench.geometry.warps import phase_distance
from ernbench.support import DataNote, InputError

T = np.linspace(0, 50, 101)
HALVES = np.repeat(["a", "b"], 15)


def two_peaks(seed=0, n=30, later=0.0, taller=0.0, noise=0.02):
    """In the second half of the curves, the middle comes `later` and the first peak is `taller`."""
    rng, second = np.random.default_rng(seed), (np.arange(n) >= n // 2)[:, None]
    u = T - (rng.normal(0, 1, (n, 1)) + later * second) * np.sin(np.pi * T / 50)
    X = (rng.normal(1, 0.1, (n, 1)) + taller * second) * np.exp(-(((u - 18) / 4) ** 2))
    X += rng.normal(0.7, 0.1, (n, 1)) * np.exp(-(((u - 34) / 5) ** 2))
    return X + rng.normal(0, noise, X.shape)


def kinds(seed=0, n=8):
    shapes = [
        warped(n + k, 80, seed, shape, noise=0.02)[0]
        for k, shape in enumerate(["peak", "twin", "wave"])
    ]
    return np.vstack(shapes), np.repeat([2, 1, 0], [n, n + 1, n + 2])


def test_p_values_match_the_enumeration_of_all_labellings():
    values, groups = (
        np.random.default_rng(0).normal(size=(7, 1, 9)),
        np.array([0, 0, 0, 1, 1, 1, 1]),
    )
    values[3:, 0, 4] += 2
    every = np.array(
        [[k not in first for k in range(7)] for first in combinations(range(7), 3)], int
    )
    variance = values[:, 0].var(axis=0)
    gaps = [values[own == 1, 0].mean(axis=0) - values[own == 0, 0].mean(axis=0) for own in every]
    statistics = np.square(gaps) / (variance + 1.5 * variance.mean())
    expected = (statistics.max(axis=1)[:, None] >= statistics[0] - 1e-12).mean(axis=0)
    assert permuting.test(permuting.Design.of(groups, None), values, every).p == pytest.approx(
        expected
    )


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


def test_timing_does_not_pass_for_amplitude_in_large_groups():
    groups = np.repeat([0, 1], 100)
    found = [
        ernbench.compare(two_peaks(k, 200, 3, noise=0.08), groups, permutations=199)
        for k in range(15)
    ]
    assert sum(own.amplitude_p <= 0.05 for own in found) <= 3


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


def test_the_sphere_gives_back_its_warps_and_measures_their_phase_distance():
    warps = warped(9, 200, 0)[1]
    roots = sphere.roots_of(warps)
    base = sphere.mean(roots)
    assert np.abs(sphere.log(base, roots).mean(axis=0)).max() < 1e-9
    assert sphere.warps_of(sphere.exp(base, sphere.log(base, roots))) == pytest.approx(
        warps, abs=1e-3
    )
    arcs = np.sqrt(np.square(sphere.log(np.ones(200), roots)).mean(axis=1))
    assert arcs == pytest.approx(phase_distance(warps), rel=0.02)


def test_components_tell_height_from_timing_and_draw_modes_as_curves():
    rng = np.random.default_rng(0)
    heights, delays = rng.normal(2, 0.3, (60, 1)), rng.normal(0, 2, (60, 1))
    X = 5 + heights * np.exp(-(((T - delays * np.sin(np.pi * T / 50) - 25) / 6) ** 2))
    result = ernbench.align(X[:40], t=T)
    found = {kind: result.pca(kind, 2) for kind in ("amplitude", "phase", "joint")}
    for kind, truth in (("amplitude", heights), ("phase", delays)):
        scores = np.r_[found[kind].scores, found[kind].transform(X[40:], t=T)]
        assert abs(np.corrcoef(scores[:, 0], truth[:, 0])[0, 1]) > 0.98
        assert found[kind].explained_variance_ratio[0] > 0.8
        assert found[kind].transform(X[:40], t=T) == pytest.approx(found[kind].scores, abs=1e-6)
    assert (
        found["joint"].explained_variance_ratio.sum()
        > 0.9
        > found["joint"].explained_variance_ratio[0]
    )
    taller, later = (found[kind].modes()[0] for kind in ("amplitude", "phase"))
    assert (
        taller[1] == pytest.approx(result.template, abs=0.05) and np.ptp(taller.argmax(axis=1)) == 0
    )
    assert np.ptp(np.ptp(taller, axis=1)) == pytest.approx(2 * heights[:40].std(), rel=0.1)
    assert np.ptp(T[later.argmax(axis=1)]) == pytest.approx(2 * delays[:40].std(), abs=1)
    assert np.ptp(later.max(axis=1)) < 0.02 and len(found["joint"].plot().axes) == 2
    with pytest.raises(InputError, match="1 to 39 components"):
        result.pca("phase", 40)


@pytest.mark.parametrize("kind", ["amplitude", "phase", "joint"])
def test_components_take_channels_and_any_ends(kind):
    X, peaks = seasons(52)
    turned = ernbench.align(np.stack([X, X**2], axis=1), ends="periodic").pca(kind)
    cut = ernbench.align(three_peaks()[0], ends="open").pca(kind)
    assert turned.modes().shape == (3, 3, 2, 52) and np.isfinite(cut.modes()).all()
    if kind == "phase":
        assert abs(np.corrcoef(turned.scores[:, 0], (peaks + 26) % 52)[0, 1]) > 0.95


def test_a_later_fit_leaves_a_results_components_as_they_were():
    model = ernbench.make()
    found = model.fit_align(two_peaks()).pca("joint")
    model.fit(kinds()[0])
    assert found.transform(two_peaks()) == pytest.approx(found.scores, abs=1e-6)


def test_clusters_are_found_counted_and_predicted():
    (X, labels), (new, new_labels) = kinds(), kinds(1)
    found = ernbench.cluster(X)
    assert found.labels.tolist() == labels.tolist() and found.templates.shape == (3, 80)
    assert max(found.silhouettes, key=found.silhouettes.get) == 3 and "k = 3" in repr(found)
    assert found.predict(new).tolist() == new_labels.tolist()
    assert found.table().cluster.tolist() == labels.tolist()
    assert found.table().phase_distance[:8].tolist() == pytest.approx(
        found.alignments[2].phase_distances
    )
    assert found.templates[2].max() > 0.95 * np.median(X[:8].max(axis=1)) > X[:8].mean(axis=0).max()
    assert ernbench.cluster(X, 4).labels.tolist() == ernbench.cluster(X, 4).labels.tolist()
    assert not ernbench.cluster(X, 1).labels.any() and len(found.plot().axes) == 3
    with pytest.raises(InputError, match="1 to 27 clusters"):
        ernbench.cluster(X, 28)


def test_the_clusterer_is_scikit_learns_and_takes_more_curves_than_it_compares(monkeypatch):
    monkeypatch.setattr("ernbench.analysis.clustering._MOST_CURVES", 30)
    X, labels = kinds(n=20)
    model = clone(ernbench.ElasticClustering().set_params(n_clusters=3))
    assert (
        adjusted_rand_score(labels, model.fit_predict(X)) == 1 and len(model.member_labels_) == 30
    )


def test_outliers_are_flagged_and_do_not_move_the_median():
    X = two_peaks()
    clean = ernbench.align(X, t=T)
    X[3] += 0.8 * np.exp(-(((T - 45) / 2) ** 2))
    X[7, 50], X[9] = -9999, 30 * X[9]
    X[11] = np.interp(T - 9 * np.sin(np.pi * T / 50), T, X[11])
    result = ernbench.align(X, t=T)
    table = result.table()
    assert np.flatnonzero(table.outlier).tolist() == [3, 7, 9, 11]
    assert table.largest_shift[11] == pytest.approx(9, abs=2.5)
    assert (
        np.abs(result.median() - clean.template).max()
        < 0.08
        < np.abs(result.template - clean.template).max()
    )


def test_few_ordinary_curves_are_flagged():
    rates = [ernbench.align(two_peaks(seed)).table().outlier.mean() for seed in range(30)]
    assert np.mean(rates) < 0.025


def texts(figure):
    return {text.get_text() for text in figure.findobj(lambda x: hasattr(x, "get_text"))}


def test_figures_name_things_and_say_when_some_curves_are_left_out():
    frame = pd.DataFrame({"id": np.repeat(range(60), 101), "age": np.tile(T, 60)})
    X = two_peaks(n=60)
    frame = frame.assign(sex=np.repeat(["_f", "$m$"], 30 * 101), hip=X.ravel(), knee=X.ravel() ** 2)
    result = ernbench.align(frame)
    assert {"age", "hip", "knee", " _f", " $m$", "50 of 60 curves"} <= texts(
        result.plot(group="sex")
    )
    assert result.plot(width="column").get_figwidth() == 3.4
    axes = Figure().subplots()
    assert result.plot(group="sex", panel="warps", ax=axes) is axes.figure
    assert len({line.get_color() for line in axes.lines[1:]}) == 2
    assert axes.lines[1].get_ydata() == pytest.approx(result.warp_times[0] - T)
    assert "knee" in texts(result.plot(panel="aligned", channel="knee"))
    assert "Close-up" in {
        x.get_title("left") for x in ernbench.align(warped(3, 3000, 0)[0], "shift").plot().axes
    }


@pytest.mark.parametrize(
    ("command", "page", "said"),
    [
        (["align", "--group", "group"], "alignment", "Aligned 30 curves"),
        (["compare", "--group", "group", "--subject", "id"], "comparison", "differ in timing"),
        (["cluster", "-k", 2], "clusters", "Found 2 clusters"),
    ],
)
def test_a_command_writes_one_page_in_which_text_stays_text(cli, command, page, said):
    frame = pd.DataFrame(two_peaks(later=3), pd.RangeIndex(30, name="id"), T)
    frame.assign(group=np.repeat(["<script>", "=1+1"], 15)).to_csv("in.csv")
    status, output = cli(command[0], "in.csv", *command[1:], "-o", "out")
    html = Path(f"out/{page}.html").read_text("utf-8")
    assert status == 0 and said in output and said in html and ernbench.__version__ in html
    assert "<script>" not in html and "&lt;script&gt;" in html
    assert {source[:10] for source in re.findall(r'(?:src|href)="([^"]*)', html)} == {"data:image"}
    summary = pd.read_csv("out/summary.csv")
    assert (
        len(summary) == 30 and set(summary.group) == {"<script>", "'=1+1"} and "outlier" in summary
    )


def run_example(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = runpy.run_path(str(Path(__file__).parents[1] / f"examples/{name}.py"))
    assert list(tmp_path.glob(f"{name}*.png"))
    return names


def test_the_ecg_example(tmp_path, monkeypatch):
    names = run_example("ecg", tmp_path, monkeypatch)
    assert names["spread_after"] < 0.5 * names["spread_before"] and len(names["beats"]) == 52


def test_the_gait_example(tmp_path, monkeypatch):
    assert run_example("gait", tmp_path, monkeypatch)["feet"].amplitude_p < 0.05


def test_the_force_example(tmp_path, monkeypatch):
    assert 0.02 < run_example("force", tmp_path, monkeypatch)["found"].amplitude_p < 0.05


def test_the_summary_and_the_methods_give_one_plain_bandwidth():
    result = ernbench.align(two_peaks()[:4], t=T * 300, smoothing=0.01)
    assert all("smoothed over 150 time units" in x for x in (result.summary(), result.methods()))
