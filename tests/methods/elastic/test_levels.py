"""The set shows what each feature and channel is worth."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

import ernbench
from ernbench import align
from ernbench.geometry.warps import resample
from ernbench.scores.truth import warp_error
from tests.measures import relative_error
from tests.samples import bump

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def disturbed(nuisance, seed):
    rng, t = np.random.default_rng(seed), np.linspace(0, 1, 110)
    truth = t + rng.uniform(-0.08, 0.08, (18, 1)) * np.sin(np.pi * t)
    X = bump(truth, 0.35, 0.05) + 0.6 * bump(truth, 0.7, 0.06) + rng.normal(0, 0.02, truth.shape)
    if nuisance == "hum":
        X += 0.25 * np.sin(2 * np.pi * (17 * t + rng.uniform(size=(18, 1))))
    if nuisance == "interpolation":
        X, truth = resample(X + rng.normal(0, 0.12, X.shape), 219), resample(truth, 219)
    if nuisance == "idle channels":
        idle = gaussian_filter1d(rng.normal(size=(18, 8, 110)), 5)
        X = np.concatenate([X[:, None], idle], axis=1)
    if nuisance == "inverted":
        X[::2] *= -1
    return X, truth


@pytest.mark.parametrize("nuisance", ["hum", "interpolation", "idle channels", "inverted"])
@pytest.mark.parametrize("seed", [0, 1])
def test_a_nuisance_does_not_switch_alignment_off(nuisance, seed):
    X, truth = disturbed(nuisance, seed)
    result = align(X)
    assert relative_error(truth, result.warps) < 0.35
    assert 0.5 < result.check() / (warp_error(truth, result.warps) * result.t[-1]) < 4


def test_a_missing_peak_or_a_rising_baseline_leaves_the_other_peaks_in_place():
    rng, t = np.random.default_rng(4), np.arange(2000.0)
    usual, heights = np.array([300, 700, 790, 1100, 1500, 1750]), np.array([3, 20, 6, 2, 5, 1.5])
    places = usual + rng.normal(0, 8, (14, 1)) * np.sin(np.pi * usual / 2000)
    peaks = bump(t, places[..., None], 4) * (heights * rng.lognormal(0, 0.1, (14, 6)))[..., None]
    X = peaks.sum(axis=1) + rng.normal(0, 0.02, (14, 2000))
    model = ernbench.make().fit(X[:10])
    wanted = model.align(X[:10]).to_template(places[:10]).mean(axis=0)
    for new in (X - peaks[:, 1], X + 5 * (t / 2000) ** 2):
        found = model.align(new[10:]).to_template(places[10:])
        assert np.abs(np.delete(found - wanted, 1, axis=1)).max() < 2


def test_pauses_may_be_ten_times_as_long():
    rng = np.random.default_rng(1)
    phrases = 1 + 3 * gaussian_filter1d(rng.normal(size=(3, 8, 300)), 4)
    takes, marks = [], []
    for first, second in ((30, 35), (320, 25)):
        pauses = np.zeros((8, first)), np.zeros((8, second))
        take = np.hstack([phrases[0], pauses[0], phrases[1], pauses[1], phrases[2]])
        takes.append(take + rng.normal(0, 0.02, take.shape))
        marks.append(np.add.outer([0, 300 + first, 600 + first + second], np.r_[15:300:15]).ravel())
    result = align(takes, t=[np.arange(take.shape[1]) for take in takes])
    assert np.mean(np.abs(np.diff(result.to_template(np.array(marks)), axis=0)) > 2) < 0.05
