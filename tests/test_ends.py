"""Curves that are cut short, delayed or cyclic, through the interfaces that users call."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from conftest import write_dataset
from hypothesis import given
from hypothesis import strategies as st

import ernbench
from ernbench.contract import check_method
from ernbench.curves.validation import as_curves
from ernbench.datasets import planted
from ernbench.datasets.simulation import warped
from ernbench.geometry.ends import ENDS, OPEN, PERIODIC
from ernbench.geometry.smoothing import smooth_round
from ernbench.geometry.warps import identity, resample
from ernbench.scores.truth import warp_error
from ernbench.support import DataNote

pytestmark = pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")
CAPABLE = [(m, e) for m in ("elastic", "dpa", "shift", "affine") for e in ("open", "periodic")]


def three_peaks(seed=0, n=20, cut=6, heights=(1, 0.8, 1.1), noise=0.02):
    """The first records stop before the third peak. Returns them, and their first two peaks."""
    rng, t = np.random.default_rng(seed), np.arange(150)
    peaks = [30, 75, 120] + rng.normal(0, 2, (n, 3))
    sizes = heights * np.exp(rng.normal(0, 0.1, (n, 3)))
    X = (sizes[..., None] * np.exp(-0.5 * ((t - peaks[..., None]) / 6) ** 2)).sum(axis=1)
    X += rng.normal(0, noise, X.shape)
    return [x[: rng.integers(93, 105)] if k < cut else x for k, x in enumerate(X)], peaks[:, :2]


def seasons(length, seed=0, n=20, centre=0.0, noise=0.02):
    """A peak that lies about the turn of the year, and its time in samples."""
    rng = np.random.default_rng(seed)
    peaks = (centre + rng.normal(0, 0.07, (n, 1))) % 1
    gaps = (np.arange(length) / length - peaks + 0.5) % 1 - 0.5
    X = rng.uniform(0.8, 1.2, (n, 1)) * np.exp(-0.5 * (gaps / 0.08) ** 2)
    return X + rng.normal(0, noise, X.shape), peaks[:, 0] * length


@given(st.sampled_from(list(ENDS.values())), st.integers(0, 999))
def test_carrying_there_and_back_changes_nothing(ends, seed):
    rng, warps = np.random.default_rng(seed), warped(4, 40, seed)[1]
    if ends is OPEN:
        warps = rng.uniform(-0.3, 0.3, (4, 1)) + rng.uniform(0.7, 1.5, (4, 1)) * warps
    warps = warps + rng.uniform(size=(4, 1)) * (ends is PERIODIC)
    points = rng.uniform(*(0, 1) if ends.name == "pinned" else (-1, 2), size=(4, 9))
    assert ends.compose(warps, ends.to_template(warps, points)) == pytest.approx(points)
    assert pickle.loads(pickle.dumps(ends)) is ends


def test_periodic_smoothing_is_the_penalised_fit_on_a_circle():
    values, bandwidth = np.random.default_rng(0).normal(size=12), 0.05
    second = np.roll(np.eye(12), 1, 0) - 2 * np.eye(12) + np.roll(np.eye(12), -1, 0)
    expected = np.linalg.solve(np.eye(12) + (12 * bandwidth) ** 4 * second.T @ second, values)
    found = smooth_round(np.r_[values, values[0]], bandwidth)
    assert found == pytest.approx(np.r_[expected, expected[0]])


@pytest.mark.parametrize("form", ["shorter", "padded", "stretched", "missing"])
@pytest.mark.parametrize("heights", [(1, 0.8, 1.1), (1, 1, 1), (1, 0.7, 2)])
def test_records_that_stop_early_match_their_own_part(form, heights):
    X, peaks = three_peaks(heights=heights)
    lengths = np.array([[len(x)] for x in X])
    if form == "stretched":
        X, peaks = [resample(x, 150) for x in X], peaks * 149 / (lengths - 1)
    elif form != "shorter":
        X = np.array([np.r_[x, np.full(150 - len(x), np.nan)] for x in X])
    options = {"ends": "open", "trailing_nan": "missing"} if form == "missing" else {}
    result = ernbench.align(X, **options)
    assert result.ends == "open" and "curves lacked a part" in result.summary()
    assert np.ptp(result.to_template(peaks), axis=0).max() < 0.01 * np.ptp(result.t)
    assert result.observed[:, 8:88].all() and result.observed[6:].mean() > 0.99
    assert not result.observed[:6, 112:].any()
    assert result.template[110:130].max() == pytest.approx(heights[2], rel=0.12)


def test_a_record_that_starts_late_by_its_clock_is_read_so():
    X, peaks = three_peaks(cut=0, heights=(1, 1, 1))
    X = np.array(X)
    X[:5, :52] = np.nan
    result = ernbench.align(X, ends="open")
    assert np.ptp(result.to_template(peaks[:, 1])) < 1.5
    assert not result.observed[:5, :45].any() and result.observed[:, 60:].all()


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
    drawn = result.sketch()
    assert np.array_equal(np.isnan(drawn["after"][:, 0]), ~seen)
    assert drawn["after_band"].max() < 0.05 and np.isnan(drawn["before"][5:, 0, 85:]).all()


@pytest.mark.parametrize("length", [12, 52, 365])
def test_a_peak_across_the_years_end_stays_one_peak(length):
    X, peaks = seasons(length)
    result = ernbench.align(X)
    assert result.ends == "periodic" and f"period of {length}" in result.summary()
    assert result.aligned.shape == X.shape and result.template.max() > 0.85
    carried = result.to_template(peaks) / length
    assert PERIODIC.gaps(carried, carried[0]).std() < 0.02
    assert result.from_template(result.to_template(peaks)) == pytest.approx(peaks)
    assert result.scores()["variance_before"] == pytest.approx(X.var(axis=0).mean())


@pytest.mark.parametrize("method", ["elastic", "dpa", "shift", "affine"])
def test_twelve_months_turn_by_whole_months(method):
    year = np.array([9.0, 7, 4, 2, 1, 0, 0, 1, 1, 2, 5, 8])
    X = np.array([np.roll(year, k) for k in (0, 1, -2, 5, 11)])
    result = ernbench.align(X, method, ends="periodic", smoothing=0, template=year)
    assert result.aligned == pytest.approx(np.tile(year, (5, 1)), abs=0.01)
    assert result.warp_times - np.arange(12) == pytest.approx(
        np.repeat([[0], [1], [-2], [5], [-1]], 12, axis=1), abs=0.01
    )
    assert result.apply(X, preserve_area=True).sum(axis=1) == pytest.approx(year.sum())


def test_the_period_is_the_span_where_the_last_sample_repeats_the_first():
    t = np.linspace(0, 24, 49)
    X = np.exp(np.cos(2 * np.pi * (t - np.array([[0], [5], [17.3]])) / 24))
    assert "period of 24." in ernbench.align(X, "shift", t, ends="periodic").summary()
    assert "period of 24." in ernbench.align(X[:, :-1], "shift", t[:-1], ends="periodic").summary()
    given = ernbench.align(X[:, :-3], "shift", t[:-3], ends="periodic", period=24)
    assert np.ptp(given.aligned, axis=0).max() < 0.1
    for period in (20, 100):
        with pytest.raises(ValueError, match="spans 24, but period"):
            ernbench.align(X, t=t, period=period)
    with pytest.raises(ValueError, match="period needs"):
        ernbench.align(X, ends="open", period=24)


@pytest.mark.parametrize("closed", [False, True])
def test_laps_from_different_starts_give_a_template_on_the_track(closed):
    rng, t = np.random.default_rng(0), np.linspace(0, 1, 120, endpoint=closed)
    angle = 2 * np.pi * (t + rng.uniform(size=(12, 1)) + 0.02 * np.sin(2 * np.pi * t))
    X = np.stack([1.5 * np.cos(angle), np.sin(angle)], axis=1)
    x, y = ernbench.align(X).template
    assert np.hypot(x / 1.5, y) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("method", ["shift", "affine"])
@pytest.mark.parametrize("width", [5, 15])
def test_delays_are_found_between_samples(method, width):
    t, delays = np.arange(100.0), np.array([[-10], [0], [10], [3.3]])
    result = ernbench.align(2 + np.tanh((t - 50 - delays) / width) * [[1], [2], [1], [3]], method)
    assert result.warp_times - result.warp_times[1] == pytest.approx(delays + 0 * t, abs=0.05)
    assert result.phase_distances.max() < 1e-6


def test_affine_finds_a_stretch_and_shift_keeps_each_width():
    t, centres, widths = np.linspace(0, 10, 200), np.c_[[4, 5, 6.1]], np.c_[[0.7, 1, 1.3]]
    X, template = np.exp(-(((t - centres) / widths) ** 2)), np.exp(-((t - 5) ** 2))
    stretched = ernbench.align(X, "affine", t, template=template)
    assert stretched.warp_times == pytest.approx(centres + widths * (t - 5), abs=0.01)
    shifted = ernbench.align(X, "shift", t, template=template)
    assert shifted.aligned == pytest.approx(np.exp(-(((t - 5) / widths) ** 2)), abs=0.01)


@pytest.mark.parametrize("method", ["elastic", "dpa", "shift"])
def test_a_fragment_is_found_in_a_longer_template(method):
    rng = np.random.default_rng(0)
    reference = np.convolve(rng.normal(size=330), np.hanning(31), "valid")
    starts = np.array([0, 37, 110, 180])
    fragments = [reference[k : k + 120] for k in starts]
    result = ernbench.align(fragments, method, ends="open", template=reference)
    assert result.to_template(60) == pytest.approx(starts + 60, abs=1)
    assert result.template == pytest.approx(reference)


@pytest.mark.parametrize(("method", "ends"), CAPABLE)
def test_max_shift_holds(method, ends):
    result = ernbench.align(seasons(52, centre=0.5)[0], method, ends=ends, max_shift=2)
    assert 1.9 < np.abs(result.warp_times - result.t).max() <= 2 + 1e-9


@pytest.mark.parametrize(("method", "ends"), CAPABLE)
def test_the_contract_is_kept(method, ends):
    check_method(method, ends=ends)


@pytest.mark.parametrize(("method", "ends"), CAPABLE)
@pytest.mark.parametrize("kind", ["one", "two samples", "three", "flat", "same", "noise", "uneven"])
def test_awkward_curves_give_finite_results(method, ends, kind):
    rng, t = np.random.default_rng(0), None
    X = {
        "one": rng.normal(size=(1, 30)),
        "two samples": rng.normal(size=(4, 2)),
        "three": rng.normal(size=(4, 3)),
        "flat": np.r_[np.ones((3, 30)), warped(4, 30, 0)[0]],
        "same": np.tile(np.sin(np.arange(30)), (4, 1)),
        "noise": [rng.normal(size=(2, k)) for k in (5, 40, 17, 40)],
        "uneven": warped(6, 30, 0)[0],
    }[kind]
    t = np.cumsum(rng.uniform(0.2, 1, 30)) if kind == "uneven" else None
    result = ernbench.align(X, method, t, ends=ends, derivative=int(kind == "uneven"))
    parts = [result.aligned, result.template, result.inverse_warps, result.amplitude_distances]
    parts += [result.phase_distances, result.aligned_derivative, list(result.scores().values())]
    assert all(np.isfinite(part).all() for part in parts) and result.observed.any(axis=1).all()
    assert (np.diff(result.warps) >= 0).all() and result.sketch()["after"].size
    if kind == "same":
        assert result.warps == pytest.approx(identity(4, 30))


@pytest.mark.parametrize("family", ["cut", "rotated"])
def test_planted_warps_are_recovered(family):
    t = np.linspace(0, 1, 150)
    shape = np.sin(2 * np.pi * t) + np.sin(6 * np.pi * t + 1) + 0.5 * np.sin(16 * np.pi * t)
    X, truth, ends = planted.plant(as_curves(shape[None]), f"{family}-white", "test")
    result = ernbench.align(X, ends=ends.name)
    scores = ernbench.score(X, result.warps, true_warps=truth, ends=ends.name)
    assert scores["warp_error"] < 0.005 < 0.05 < scores["warp_error_before"]
    assert 0.3 < result.check() / (149 * scores["warp_error"]) < 3


def test_leaving_a_part_out_does_not_lower_the_warp_error():
    truth = warped(10, 60, 0)[1]
    still, narrow = identity(10, 60), 0.4 + 0.01 * identity(10, 60)
    errors = [warp_error(truth, warps, OPEN) for warps in (still, narrow, 9 * still - 4)]
    assert errors == pytest.approx([warp_error(truth, still)] * 3, rel=0.1)


@pytest.mark.parametrize("ends", ["open", "periodic"])
def test_a_results_warps_score_as_the_result_does(ends):
    X = seasons(40)[0] if ends == "periodic" else [resample(x, 150) for x in three_peaks()[0]]
    result = ernbench.align(X)
    with pytest.warns(DataNote, match=f"ends='{ends}'"):
        assert ernbench.score(X, result.warps) == pytest.approx(result.scores())
    inverted = ernbench.score(X, result.inverse_warps, inverse=True, ends=ends)
    assert inverted["variance"] == pytest.approx(result.scores()["variance"], rel=0.1)


def test_ordinary_curves_keep_pinned_ends():
    """Among them, a record that goes on flat where others have a third peak."""
    lacking = np.array(three_peaks(cut=0)[0])
    lacking[:4, 100:] = np.random.default_rng(0).normal(0, 0.02, (4, 50))
    sets = [warped(20, 100, k, shape, noise=0.03)[0] for k, shape in enumerate(["peak", "twin"])]
    ragged = [resample(x, 60 + 3 * k) for k, x in enumerate(sets[1])]
    noise = np.random.default_rng(0).normal(size=(20, 60))
    for X in (*sets, ragged, lacking, seasons(52, centre=0.5)[0], noise):
        result = ernbench.align(X)
        assert "kept pinned" in result.summary() and result.observed.all()
        assert np.array_equal(result.warps, ernbench.align(X, ends="pinned").warps)


def test_a_saved_model_keeps_the_ends_that_were_chosen(tmp_path):
    X, peaks = three_peaks()
    t = [np.arange(len(x)) / 2 for x in X]
    ernbench.make().fit(X, t=t).save(tmp_path / "model")
    result = ernbench.load(tmp_path / "model").align(X[1], t=t[1])
    assert result.t[-1] == 74.5 and not result.observed[0, 112:].any()
    assert result.to_template(peaks[1:2] / 2) == pytest.approx(np.array([[15, 37.5]]), abs=1)


@pytest.mark.parametrize("ends", ["open", "periodic"])
@pytest.mark.parametrize("method", ["dpa", "elastic", "shift"])
def test_distances_see_through_a_cut_or_a_turn(method, ends):
    t = np.arange(100) / 100
    own = np.sin(2 * np.pi * t) + np.sin(6 * np.pi * t + 1) + 0.6 * np.sin(10 * np.pi * t)
    other = 3 * np.exp(-(((t - 0.5) / 0.1) ** 2))
    varied = [own[:70], own[25:]] if ends == "open" else [np.roll(own, k) for k in (31, 60)]
    X = [own, *varied, own + 0.01 * t * (1 - t), other]
    found = ernbench.distances(X, method=method, ends=ends)
    assert found == pytest.approx(found.T) and not found.diagonal().any()
    assert found[0, 1:3].max() < 0.4 * found[:3, 4].min()
    if method == "dpa":
        assert ernbench.distances(X[1:], X, ends=ends) == pytest.approx(
            found[1:], rel=0.03, abs=0.05
        )


def test_a_short_overlap_does_not_win():
    """Both curves begin and end flat, so the end of one matches the start of the other exactly."""
    t = np.linspace(0, 1, 100)
    peak = np.exp(-(((t - 0.5) / 0.08) ** 2))
    X = [peak, -peak, peak * np.cos(40 * t)]
    pinned, opened = (ernbench.distances(X, ends=ends)[0, 1:] for ends in ("pinned", "open"))
    assert (opened > 0.5 * pinned).all()
    for method in ("dpa", "shift", "elastic"):
        result = ernbench.align([0.6 * peak, 1.5 * peak], method, ends="open", template=peak)
        assert result.observed.mean() > 0.8


@pytest.mark.parametrize(
    ("method", "ends"),
    [("ern", "open"), ("softdtw", "periodic"), ("dpa", "auto"), ("shift", "pinned")],
)
def test_a_method_refuses_by_name_the_ends_that_it_cannot_do(method, ends):
    name = type(ernbench.make(method)).__name__
    with pytest.raises(ValueError, match=f"{name} cannot do ends='{ends}'"):
        ernbench.make(method, ends=ends)


def test_times_are_carried_in_the_users_units():
    t = np.linspace(100, 130, 61)
    peaks = np.array([112.0, 115, 117.5])
    result = ernbench.align(pd.DataFrame(np.exp(-(((t - peaks[:, None]) / 3) ** 2)), columns=t))
    carried = result.to_template(peaks)
    assert carried.shape == (3,) and np.ptp(carried) < 0.1
    assert result.from_template(carried[0]) == pytest.approx(peaks, abs=0.1)
    assert result.from_template(t) == pytest.approx(result.warp_times)
    assert np.isnan(result.to_template([[110, np.nan]])).tolist() == [[False, True]] * 3
    with pytest.raises(ValueError, match="time 0.5 lies outside"):
        result.to_template(0.5)


def test_the_command_leaves_unobserved_cells_empty_and_takes_landmarks(cli):
    X, peaks = three_peaks()
    ids = pd.Index([f"run{k}" for k in range(20)], name="id")
    pd.DataFrame(X, ids).to_csv("curves.csv")
    status, output = cli("align", "curves.csv")
    assert status == 0 and "left open" in output
    written = pd.read_csv("aligned/aligned.csv", index_col=0, keep_default_na=False)
    assert np.array_equal(written != "", ernbench.align(X).observed)
    pd.DataFrame(peaks, ids, ["first", "second"])[::-1].to_csv("marks.csv")
    assert cli("align", "curves.csv", "--ends", "open", "--landmarks", "marks.csv")[0] == 0
    warps = pd.read_csv("aligned/warps.csv", index_col=0).to_numpy()
    assert (np.abs(warps[:, :, None] - peaks[:, None]).max(axis=0) < 1e-9).sum() == 2
    scored = "score", "curves.csv", "aligned/warps.csv", "--units", "time"
    assert "landmark_error" in cli(*scored, "--landmarks", "marks.csv")[1]


def test_the_command_takes_a_period(cli):
    pd.DataFrame(seasons(12)[0], columns=range(1, 13)).rename_axis("id").to_csv("months.csv")
    status, output = cli(
        "align", "months.csv", "--period", 12, "--method", "shift", "--ends", "periodic"
    )
    assert status == 0 and "period of 12." in output
    assert pd.read_csv("aligned/template.csv", index_col=0).to_numpy().max() > 0.85
    assert cli("align", "months.csv", "--method", "dba", "--ends", "open")[0] == 2


def test_cut_and_rotated_tasks_stay_out_of_a_suites_ranking(cli, tmp_path):
    write_dataset(tmp_path, "A")
    settings = "run", "suite=planted", f"data={tmp_path}", "datasets=A", "methods=none,dpa"
    assert cli(*settings, "out=all", "planted=smooth-clean,cut-clean,rotated-clean")[0] == 0
    assert cli(*settings, "out=one", "planted=smooth-clean")[0] == 0
    rows = pd.read_csv("all/report/results.csv").set_index(["method", "mix"])
    assert (rows.warp_error / rows.warp_error_before)["dpa"].max() < 0.25
    summaries = [(tmp_path / f"{out}/report/report.md").read_text() for out in ("all", "one")]
    assert len({re.search(r"^\| dpa .*", text, re.M)[0] for text in summaries}) == 1
    assert "rotated-clean" in summaries[0]
