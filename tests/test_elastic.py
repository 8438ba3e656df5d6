"""The default method, with no options, on curves that mislead other aligners."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.stats import gmean
from statsmodels.datasets import elnino

import ernbench
from ernbench import align
from ernbench.curves.validation import as_curves
from ernbench.datasets import annotated
from ernbench.datasets.planted import plant
from ernbench.datasets.simulation import warped
from ernbench.geometry import warps as w
from ernbench.geometry.splines import cubic_warp
from ernbench.methods.elastic import bands, prior
from ernbench.scores.truth import landmark_error, warp_error
from ernbench.support import DataNote

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def bump(t, centre, width):
    return np.exp(-0.5 * ((t - centre) / width) ** 2)


def relative_error(truth, warps):
    return warp_error(truth, warps) / warp_error(truth, w.identity(*truth.shape))


@given(st.integers(1, 12), st.integers(0, 99))
def test_the_banded_posterior_matches_dense_algebra(knots, seed):
    rng = np.random.default_rng(seed)
    information, pull, weights = (
        rng.random((2, knots)),
        rng.normal(size=(2, knots)),
        rng.random((2, 2)),
    )
    padded = np.eye(knots + 2)[:, 1:-1]
    forms = [d.T @ d for d in (np.diff(padded, axis=0), np.diff(padded, 2, axis=0))]
    covariance = np.linalg.inv(np.diag(information[1]) + np.tensordot(weights[1], forms, 1))
    mean = covariance @ pull[1]
    expected = (
        mean,
        np.diag(covariance),
        [mean @ f @ mean for f in forms],
        [np.sum(f * covariance) for f in forms],
    )
    *solved, log_determinant = prior._solve(information[1:], pull[1:], weights[1:])
    assert log_determinant == pytest.approx(-np.linalg.slogdet(covariance)[1])
    for found, right in zip(solved, expected, strict=True):
        assert found[0] == pytest.approx(right)


@given(st.integers(3, 60), st.integers(0, 70))
def test_the_blur_matches_scipy(length, radius):
    values, size = (
        np.random.default_rng(radius).normal(size=(2, length)),
        2 * min(radius, length - 1) + 1,
    )
    expected = uniform_filter1d(uniform_filter1d(values, size), size)
    assert bands.blur(values, radius) == pytest.approx(expected)


def test_the_bands_share_out_white_noise():
    split = bands.split(np.random.default_rng(0).normal(size=(400, 128)))
    assert np.square(split).mean(axis=(0, 2)) == pytest.approx(bands.shares(128)[:, 0], rel=0.1)


def test_cubic_interpolation_is_exact_for_a_parabola():
    t, places = np.linspace(0, 1, 20), np.random.default_rng(0).uniform(0.1, 0.9, (1, 30))
    assert cubic_warp((t**2)[None, None], places)[0] == pytest.approx(places**2)


@pytest.mark.parametrize("name", annotated.FIELDS)
def test_landmarks_come_closer(name):
    X, marks = annotated.load(name, "development")
    assert landmark_error(marks, align(X).warps, 1 / (X.shape[2] - 1)) < 0.95


@pytest.mark.parametrize("mix", ["smooth-clean", "kinked-heights", "rough-white", "rough-all"])
def test_it_beats_dpa_on_planted_warps_and_knows_its_error(mix):
    errors = []
    for shape in ("twin", "wave", "chirp"):
        X, truth, _ = plant(as_curves(warped(1, 96, 0, shape)[0]), mix, f"test/{shape}")
        result = align(X, t=np.linspace(0, 10, 96))
        error = warp_error(truth, result.warps)
        errors.append(
            [error / warp_error(truth, align(X, "dpa").warps), result.check() / 10 / error]
        )
    over_dpa, expected_over_real = gmean(errors)
    assert over_dpa < 0.9 and 0.5 < expected_over_real < 2


@pytest.mark.parametrize(
    ("length", "reach", "width"), [(100, 3, 0.1), (200, 4, 0.06), (150, 2, 0.12)]
)
def test_it_invents_no_peak_in_noise(length, reach, width):
    shape = bump(np.linspace(0, 1, length), 0.5, width)
    noise = gaussian_filter1d(np.random.default_rng(9).normal(size=(40, length + 40)), reach)[
        :, 20:-20
    ]
    X = shape + 0.1 * noise / noise.std()
    result = align(X)
    assert np.std(result.template - shape) <= 1.5 * np.std(X.mean(axis=0) - shape)


def test_it_says_when_there_is_no_timing():
    X = bump(np.linspace(0, 1, 80), 0.5, 0.1) + np.random.default_rng(0).normal(0, 0.1, (30, 80))
    result = align(X)
    assert np.abs(result.warps - result.grid).max() == 0
    assert "no timing to remove" in str(result) and result.check() > 0
    moved = align(warped(9, 80, 0)[0], t=np.arange(80) * 10)
    furthest = np.abs(moved.warp_times - moved.t).max()
    assert f"moved furthest, by {furthest:.3g}" in str(moved) and "free warps" in str(moved)


def chromatograms(drift, seed=0):
    """26 compounds, a fifth of which are absent from each run. Also returns where each peak is."""
    rng, t = np.random.default_rng(seed), np.linspace(0, 1, 1000)
    usual = np.linspace(0.06, 0.94, 26) + rng.uniform(-0.008, 0.008, 26)
    places = (
        usual + drift * rng.uniform(-1, 1, (25, 2)) @ np.sin(np.pi * np.outer([1, 2], usual)) / 2
    )
    heights = (
        rng.uniform(0.3, 1, 26) * rng.lognormal(0, 0.3, (25, 26)) * (rng.random((25, 26)) > 0.2)
    )
    X = (heights[..., None] * bump(t, places[..., None], 0.003)).sum(axis=1)
    return X + rng.normal(0, 0.005, X.shape), np.where(heights > 0, places, np.nan)


@pytest.mark.parametrize("drift", [0.004, 0.015])
def test_absent_peaks_leave_the_others_in_their_places_and_areas_are_kept(drift):
    X, places = chromatograms(drift)
    result = align(X)
    moved = np.array(
        [np.interp(*pair, result.grid) for pair in zip(places, result.warps, strict=True)]
    )
    gaps = np.abs(moved - np.nanmedian(moved, axis=0))[np.isfinite(moved)]
    assert np.mean(gaps > 0.012) < 0.02 and np.median(gaps) < 0.0003
    assert np.median(np.abs(np.diff(result.warps) * 999 - 1)) < 0.03


@pytest.mark.parametrize("fault", [slice(40, 41), slice(0, 1), slice(40, 60)])
def test_a_wild_sample_moves_no_other_curve(fault):
    X, truth = warped(21, 100, 0, noise=0.02)
    before = align(X)
    X[7, fault] = -9999
    with pytest.warns(DataNote, match="Flagged 1 curve .*: 7"):
        result = align(X)
    now, then = (w.centre(np.delete(r.warps, 7, axis=0)) for r in (result, before))
    assert np.abs(now - then).mean() < 0.003
    assert np.flatnonzero(result.flagged).tolist() == [7] and result.template.min() > -0.1
    assert fault.stop - fault.start > 1 or relative_error(truth, result.warps) < 0.25


@pytest.mark.parametrize("reach", [0.1, 4])
def test_blank_runs_stay_still_and_move_no_other(reach):
    X = warped(20, 120, 0, noise=0.02)[0]
    blanks = gaussian_filter1d(np.random.default_rng(0).normal(size=(4, 120)), reach)
    with pytest.warns(DataNote, match="Flagged 4 curves"):
        result = align(np.vstack([X, 0.02 * blanks / blanks.std()]))
    assert result.flagged[20:].all() and (result.warps[20:] == result.grid).all()
    assert np.abs(result.warps[:20] - align(X).warps).max() < 0.002


def test_curves_that_are_only_small_or_large_are_not_flagged():
    X, truth = warped(20, 100, 0, noise=0.01)
    result = align(X * np.geomspace(0.02, 50, 20)[:, None])
    assert not result.flagged.any() and relative_error(truth, result.warps) < 0.2


def test_timing_falls_between_samples():
    weeks, peaks = np.arange(52.0), np.random.default_rng(0).uniform(22, 30, (15, 1))
    result = align(bump(weeks, peaks, 3.0))
    moved = [
        np.interp(peak, times, weeks) for peak, times in zip(peaks, result.warp_times, strict=True)
    ]
    assert np.abs(moved - np.mean(moved)).max() < 0.1


def test_peaks_of_varying_height_get_smooth_warps():
    rng = np.random.default_rng(0)
    X = rng.uniform(0.5, 2, (20, 1)) * bump(
        np.linspace(0, 1, 150), rng.uniform(0.4, 0.6, (20, 1)), 0.07
    )
    slopes = np.diff(align(X).warps) * 149
    assert 0.4 < slopes.min() < slopes.max() < 2 and np.abs(np.diff(slopes)).max() < 0.3


def test_roughness_that_all_curves_share_is_not_taken_for_noise():
    months = elnino.load().data.to_numpy()[:, 1:].T
    assert np.corrcoef(align(months).aligned).mean() >= np.corrcoef(months).mean()


@pytest.mark.parametrize(("channels", "rate"), [(1, 2.0), (30, 0.2)])
def test_sparse_counts_that_share_a_large_shift(channels, rate):
    rng, t = np.random.default_rng(5), np.linspace(0, 1, 150)
    shifts = rng.uniform(-0.15, 0.15, 30)
    truth = np.array([np.interp(t, [0, 0.3 + s, 0.7 + s, 1], [0, 0.3, 0.7, 1]) for s in shifts])
    rates = rate * (0.1 + 2 * bump(truth[:, None], rng.uniform(0.35, 0.65, (channels, 1)), 0.04))
    assert relative_error(truth, align(rng.poisson(rates)).warps) < 0.4


def test_what_was_aligned_is_what_is_scored_and_written(cli):
    rates = warped(10, 100, 0, "peak")[0] + 0.1
    heights = pd.DataFrame(rates.cumsum(axis=1) / 2, columns=np.arange(100) / 2).rename_axis("id")
    scores = align(heights, derivative=1).scores()
    assert scores["variance_before"] == pytest.approx(rates.var(axis=0).mean(), rel=0.02)
    assert scores["variance"] < 0.3 * scores["variance_before"]
    heights.to_csv("heights.csv")
    printed = cli("align", "heights.csv", "--derivative", "1", "--check")[1]
    assert "Of the derivative" in printed and "Expect a timing error" in printed
    written = pd.read_csv("aligned/aligned-derivative.csv", index_col=0).to_numpy()
    assert np.ptp(written.argmax(axis=1)) <= 2
    assert written.max(axis=1) == pytest.approx(rates.max(axis=1), rel=0.02)


def test_a_model_of_one_curve_aligns_later_ones():
    X, truth = warped(10, 80, 0, noise=0.02)
    assert relative_error(truth, ernbench.make().fit(X[:1]).warps(X)) < 0.3


def test_many_curves_and_very_long_ones():
    for n, length in ((400, 40), (3, 40_000)):
        X, truth = warped(n, length, 0, "chirp", noise=0.02)
        assert relative_error(truth, align(X).warps) < 0.2


def test_the_score_of_a_search_does_not_reward_pinching():
    X = annotated.load("ecg-ii-cycle", "development")[0]
    scores = {m: ernbench.make(m).fit(X).score(X) for m in ("elastic", "none", "control-pinch")}
    assert scores["control-pinch"] < scores["none"] < scores["elastic"]


def test_distances_and_the_classifier_take_it():
    X = np.vstack([warped(8, 60, 0, shape, noise=0.02)[0] for shape in ("twin", "peak")])
    labels, matrix = np.repeat([0, 1], 8), ernbench.distances(X, method="elastic")
    assert matrix[:2] == pytest.approx(ernbench.distances(X[:2], X, method="elastic"))
    assert (labels[matrix.argsort(axis=1)[:, 1]] == labels).all()
    assert ernbench.NearestTemplate("elastic").fit(X, labels).score(X, labels) == 1


@given(
    st.integers(1, 7),
    st.sampled_from([2, 3, 4, 5, 7, 12, 33]),
    st.sampled_from(["noise", "counts", "steps", "spikes"]),
    st.sampled_from([{}, {"max_step": 1}, {"max_shift": 0}, {"derivative": 2}, {"smoothing": 0.3}]),
    st.booleans(),
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_any_small_input_gives_warps(n, length, kind, options, has_template):
    noise = np.random.default_rng(n * length).normal(size=(n, 2, length))
    X = {
        "noise": noise,
        "counts": noise > 1,
        "steps": np.cumsum(noise > 1, 2),
        "spikes": noise**15,
    }[kind]
    result = align(X, template=X[0] if has_template else None, **options)
    assert np.isfinite([*result.scores().values(), *result.amplitude_distances]).all()
    if "max_step" in options or "max_shift" in options:
        assert result.warps == pytest.approx(w.identity(n, length))


def test_a_large_penalty_holds_the_curves_still(X):
    moves = [
        np.abs(align(X, penalty=p).warps - align(X, "none").warps).mean() for p in (0, 100, 1e6)
    ]
    assert moves[0] > moves[1] > moves[2] < 1e-3


def test_one_curve_that_is_out_of_step_is_aligned_although_the_rest_are_not():
    t, noise = np.linspace(0, 1, 100), np.random.default_rng(1).normal(0, 0.03, (31, 100))
    X = bump(t, np.r_[[0.5] * 30, 0.6][:, None], 0.07) + noise
    model = ernbench.make().fit(X[:30])
    assert model.details()["warping"] == "none"
    for result in (model.align(X), align(X)):
        assert np.interp(0.6, result.warps[30], t) == pytest.approx(0.5, abs=0.01)
        assert np.abs(result.warps[:30] - t).mean() < 0.005 and not result.flagged.any()


def test_a_constant_channel_gives_a_wild_curve_no_say_in_the_scale():
    X = np.stack([warped(21, 100, 0, noise=0.02)[0], np.zeros((21, 100))], axis=1)
    before = align(X).preparation.weight
    X[7, 0, 40:60] = -9999
    with pytest.warns(DataNote, match="Flagged 1 curve"):
        assert align(X).preparation.weight == pytest.approx(before, rel=0.05)


def test_plateaus_of_very_different_widths_meet():
    """Each curve has mean 0, so a wide plateau lies lower than a narrow one."""
    rng, t = np.random.default_rng(0), np.arange(150)
    rises = np.repeat([25, 55], 12)[:, None] + rng.normal(0, 3, (24, 1))
    falls = rng.normal(105, 8, (24, 1))
    X = np.tanh((t - rises) / 4) - np.tanh((t - falls) / 5) + rng.normal(0, 0.02, (24, 150))
    result = align((X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True))
    assert np.ptp(result.to_template(np.c_[rises, falls]), axis=0).max() < 3


def test_curves_of_constant_speed_are_aligned():
    t = np.linspace(0, 1, 120)
    truth = t + np.random.default_rng(0).normal(0, 0.03, (12, 1)) * np.sin(np.pi * t)
    result = align(np.stack([np.cos(19 * truth), np.sin(19 * truth)], axis=1))
    assert warp_error(truth, result.warps) < 0.1 * warp_error(truth, np.tile(t, (12, 1)))
