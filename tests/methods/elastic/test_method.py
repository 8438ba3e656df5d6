"""The default method, with no options, on curves that mislead other aligners."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d
from scipy.stats import gmean
from statsmodels.datasets import elnino

import ernbench
from ernbench import align
from ernbench.curves.validation import as_curves
from ernbench.datasets import annotated
from ernbench.datasets.planted import plant
from ernbench.datasets.simulation import warped
from ernbench.geometry import warps as w
from ernbench.scores.truth import landmark_error, warp_error
from tests.measures import relative_error
from tests.samples import bump

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


LANDMARK_BOUNDS = {  # about 15% above the errors, which are 1 for curves that are left alone
    "ecg-ii-window": 0.39,
    "ecg-v2-window": 0.66,
    "ecg-v5-window": 0.39,
    "ecg-i-cycle": 0.63,
    "ecg-ii-cycle": 0.49,
    "ecg-v2-cycle": 0.76,
    "gait-acc": 0.15,
    "gait-gyr": 0.15,
    "gait-six": 0.15,
    "force": 0.41,
    "ecg-many-cycles": 0.53,
    "ecg-at-r": 0.57,
    "icg": 0.64,
    "heartsound": 0.54,
    "saccade": 0.35,
    "vowel": 0.23,
    "consonant": 0.41,
    "birdsong": 0.43,
    "piano-chopin": 0.15,
    "piano-mozart": 0.17,
    "seismic": 0.38,
    "screw": 0.46,
    "nylon": 0.58,
    "rocket": 0.27,
    "coffee": 0.92,
}


@pytest.mark.parametrize("name", annotated.FIELDS)
def test_landmark_errors_do_not_grow(name, recordings):
    X, marks = (array[:27] for array in annotated.load(name, "development"))
    assert landmark_error(marks, align(X).warps, 1 / (X.shape[2] - 1)) < LANDMARK_BOUNDS[name]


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
    assert 0.5 < slopes.min() < 0.8 < 1.2 < slopes.max() < 1.55
    assert np.abs(np.diff(slopes)).max() < 0.08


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


def test_a_model_of_one_curve_aligns_later_ones():
    X, truth = warped(10, 80, 0, noise=0.02)
    assert relative_error(truth, ernbench.make().fit(X[:1]).warps(X)) < 0.13


def test_many_curves_and_very_long_ones():
    for n, length in ((400, 40), (3, 40_000)):
        X, truth = warped(n, length, 0, "chirp", noise=0.02)
        assert relative_error(truth, align(X).warps) < 0.09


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


def test_plateaus_of_very_different_widths_meet():
    """Each curve has mean 0, so a wide plateau lies lower than a narrow one."""
    rng, t = np.random.default_rng(0), np.arange(150)
    rises = np.repeat([25, 55], 12)[:, None] + rng.normal(0, 3, (24, 1))
    falls = rng.normal(105, 8, (24, 1))
    X = np.tanh((t - rises) / 4) - np.tanh((t - falls) / 5) + rng.normal(0, 0.02, (24, 150))
    result = align((X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True))
    assert np.ptp(result.to_template(np.c_[rises, falls]), axis=0).max() < 1


def test_curves_of_constant_speed_are_aligned():
    t = np.linspace(0, 1, 120)
    truth = t + np.random.default_rng(0).normal(0, 0.03, (12, 1)) * np.sin(np.pi * t)
    result = align(np.stack([np.cos(19 * truth), np.sin(19 * truth)], axis=1))
    assert warp_error(truth, result.warps) < 0.03 * warp_error(truth, np.tile(t, (12, 1)))
