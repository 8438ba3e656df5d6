"""Copies of one real curve under known warps, which give any data set a ground truth.

This generator is frozen: results are comparable only while it stays as it is, and it must never be
tuned toward a method. It uses no aligner, and `RandomState`, whose stream NumPy does not change.
"""

import hashlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.fft import dct, idct
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.signal import find_peaks
from scipy.spatial.distance import pdist, squareform

from ernbench.curves.curves import Curves
from ernbench.geometry.ends import OPEN, PERIODIC, PINNED, Ends
from ernbench.geometry.warps import compose, resample, warp
from ernbench.support import Unsuitable, unknown

Random = np.random.RandomState

COPIES = 24
MOST_SAMPLES = 256  # longer curves are shortened to this
FAMILIES = ("smooth", "kinked", "rough", "cut", "rotated")
ENDS_OF = {"cut": OPEN, "rotated": PERIODIC}  # these two have smooth warps, and then other ends
_MOST_CUT = 0.4
NUISANCES = ("clean", "heights", "white", "correlated", "features", "all")
_MEMBERS = 30  # curves of the class that are looked at
# The size of the differences within a class, over the size of its shape
_SMALLEST_DIFFERENCE = 0.15
_LARGEST_DIFFERENCE = 0.6
_DEFAULT_DIFFERENCE = 0.3  # where the class shows none
_WHEN_TOGETHER = 0.6  # the strength of each nuisance in "all"


class Planted(NamedTuple):
    curves: np.ndarray  # (COPIES, channels, T)
    true_warps: np.ndarray  # w, where curve i is its own version of the shape, composed with w[i]
    ends: Ends = PINNED


class _Differences(NamedTuple):
    """How the curves of a class differ from their nearest neighbours, by channel."""

    size: np.ndarray  # (channels, 1), over the standard deviation of the shape
    spectrum: np.ndarray  # (channels, T): the size of each cosine
    envelope: np.ndarray  # (channels, T): the size along the curve


def parse_mix(mix: str) -> tuple[str, str]:
    """A mix is a family of warps and a nuisance, as in "rough-all"."""
    family, _, nuisance = mix.partition("-")
    if family not in FAMILIES or nuisance not in NUISANCES:
        raise unknown("mix", mix, [f"{f}-{n}" for f in FAMILIES for n in NUISANCES])
    return family, nuisance


def plant(members: Curves, mix: str, stream: str) -> Planted:
    """Warp and disturb copies of a class's most central curve. `stream` names the random stream."""
    family, nuisance = parse_mix(mix)
    seed = hashlib.sha256(f"{stream}/{mix}".encode()).digest()
    rng = Random(np.frombuffer(seed, "<u4"))
    evenly_spaced = np.unique(np.linspace(0, len(members) - 1, _MEMBERS).astype(int))
    sample = _shortened(members[evenly_spaced])
    sample = sample[np.ptp(sample, axis=2).any(axis=1)]
    if not len(sample) or sample.shape[2] < 8:
        raise Unsuitable("Warps can be planted only on a curve that varies and has 8 samples.")
    spread = sample.std(axis=2).mean(axis=0)[:, None]
    standard = (sample - sample.mean(axis=2, keepdims=True)) / np.where(spread > 0, spread, 1)
    distances = squareform(pdist(standard.reshape(len(sample), -1)))
    shape = sample[distances.sum(axis=1).round(6).argmin()]
    differences = _differences(standard, distances)
    deviation = shape.std(axis=1, keepdims=True)
    size = differences.size * (_WHEN_TOGETHER if nuisance == "all" else 1.0)

    copies = np.repeat(shape[None], COPIES, axis=0)
    if nuisance in ("features", "all"):
        copies = _with_odd_features(copies, rng)
    if nuisance in ("heights", "all"):
        level = np.median(shape, axis=1, keepdims=True)
        gain = _waves(copies.shape, 8, rng)
        baseline = _waves(copies.shape, 3, rng)
        copies = level + (copies - level) * np.exp(0.7 * size * gain)
        copies += 0.7 * size * deviation * baseline
    if nuisance in ("correlated", "all"):
        noise = idct(rng.normal(size=copies.shape) * differences.spectrum, norm="ortho")
        copies += size * deviation * differences.envelope * noise
    warps = _WARPS.get(family, _WARPS["smooth"])(shape.shape[1], rng)
    grid = np.linspace(0, 1, shape.shape[1])
    with np.errstate(over="ignore", divide="ignore"):  # the interpolator inverts tiny slopes
        splines = [PchipInterpolator(grid, copy, axis=1) for copy in copies]
    curves = np.array([spline(true_warp) for spline, true_warp in zip(splines, warps, strict=True)])
    if nuisance in ("white", "all"):
        curves += 0.5 * size * deviation * rng.normal(size=curves.shape)
    whole = Planted(curves, warps)
    if family == "cut":
        return cut(whole, rng)
    if family == "rotated":
        return rotated(whole, rng)
    return whole


def cut(whole: Planted, rng: Random) -> Planted:
    """Two copies in three lose up to 40% at one end, and are stretched to their old length."""
    n, _, length = whole.curves.shape
    lost = rng.uniform(0, _MOST_CUT, n)
    side = rng.permutation(n) % 3
    starts = np.where(side == 1, lost, 0.0)
    stops = np.where(side == 2, 1 - lost, 1.0)
    kept = np.linspace(starts, stops, length, axis=1)
    return Planted(warp(whole.curves, kept), compose(whole.true_warps, kept), OPEN)


def closed(curves: np.ndarray) -> np.ndarray:
    """Subtract a straight line from each curve, so that it ends where it began."""
    return curves - (curves[..., -1:] - curves[..., :1]) * np.linspace(0, 1, curves.shape[-1])


def rotated(whole: Planted, rng: Random) -> Planted:
    """Each copy is closed, and starts at any of its samples."""
    n, _, length = whole.curves.shape
    turned = (rng.randint(length - 1, size=(n, 1)) + np.arange(length)) / (length - 1)
    curves = PERIODIC.warp(closed(whole.curves), turned)
    return Planted(curves, PERIODIC.compose(whole.true_warps, turned), PERIODIC)


def _shortened(curves: Curves) -> np.ndarray:
    """On an even grid of at most MOST_SAMPLES, averaged first so that no peak is stepped over."""
    values = curves.even(int(np.median(curves.lengths)))
    if values.shape[2] <= MOST_SAMPLES:
        return values
    averaged = uniform_filter1d(values, round(values.shape[2] / MOST_SAMPLES), mode="nearest")
    return resample(averaged, MOST_SAMPLES)


def _differences(standard: np.ndarray, distances: np.ndarray) -> _Differences:
    """Nearest neighbours differ little in timing, so what is left is mostly a difference in shape.

    A class of one curve gets the default size, and a spectrum that fades past a dozen cosines.
    """
    _, channels, length = standard.shape
    nearest = np.where(distances > 1e-6, distances, np.inf).argmin(axis=1)
    residuals = (standard - standard[nearest]) / np.sqrt(2)
    size = np.sqrt(np.mean(residuals**2, axis=(0, 2)))[:, None]
    power = gaussian_filter1d(np.mean(dct(residuals, norm="ortho") ** 2, axis=0), 1.0)
    local_power = gaussian_filter1d(np.mean(residuals**2, axis=0), length / 20)
    known = size > 1e-6
    power = np.where(known, power, 1 / (1 + (np.arange(length) / 12) ** 4))
    local_power = np.where(known, local_power, 1.0)
    clipped = size.clip(_SMALLEST_DIFFERENCE, _LARGEST_DIFFERENCE)
    return _Differences(
        size=np.where(known, clipped, _DEFAULT_DIFFERENCE),
        spectrum=np.sqrt(power / power.mean(axis=1, keepdims=True)),
        envelope=np.sqrt(local_power / local_power.mean(axis=1, keepdims=True)),
    )


def _with_odd_features(copies: np.ndarray, rng: Random) -> np.ndarray:
    """In each of a third of the copies, one of the four largest peaks or dips of the first channel
    that varies is missing or inverted. One that is wider than a quarter of the span is kept."""
    shape = copies[0].copy()
    features: list[tuple[float, float, float]] = []
    leading = shape[np.ptp(shape, axis=1).astype(bool).argmax()]
    widest = len(leading) / 4
    for sign in (1, -1):
        _, peaks = find_peaks(sign * leading, prominence=0, width=(0, widest), rel_height=0.8)
        features += zip(peaks["prominences"], peaks["left_ips"], peaks["right_ips"], strict=True)
    largest = sorted(features, reverse=True)[:4]
    n_changed = COPIES // 3 if largest else 0
    for copy in copies[:n_changed]:
        _, left, right = largest[rng.randint(len(largest))]
        stretch = slice(int(left), int(np.ceil(right)) + 1)
        part = shape[:, stretch]
        chord = np.linspace(part[:, 0], part[:, -1], part.shape[1], axis=1)
        copy[:, stretch] = chord + rng.choice([0.0, -0.5]) * (part - chord)
    return copies[rng.permutation(COPIES)]


def _waves(shape: tuple[int, ...], orders: int, rng: Random) -> np.ndarray:
    """Smooth random curves of unit variance: sums of the first few cosines."""
    cosines = np.cos(np.pi * np.outer(np.arange(orders), np.linspace(0, 1, shape[-1])))
    return rng.normal(size=(*shape[:-1], orders)) @ cosines / np.sqrt((orders + 1) / 2)


def _from_log_slopes(log_slopes: np.ndarray) -> np.ndarray:
    warps = np.cumulative_sum(np.exp(log_slopes), axis=1, include_initial=True)
    return warps / warps[:, -1:]


def _cosine_warps(length: int, deviations: np.ndarray, rng: Random) -> np.ndarray:
    orders = np.arange(1, len(deviations) + 1)
    middles = (np.arange(length - 1) + 0.5) / (length - 1)
    cosines = np.cos(np.pi * np.outer(orders, middles))
    return _from_log_slopes(rng.normal(0, deviations, (COPIES, len(orders))) @ cosines)


def _kinked_warps(length: int, rng: Random) -> np.ndarray:
    """Straight between four kinks, which lie elsewhere in each copy."""
    kinks = rng.uniform(size=(COPIES, 4, 1))
    middles = (np.arange(length - 1) + 0.5) / (length - 1)
    pieces = (kinks < middles).sum(axis=1)
    log_slopes = rng.normal(0, 0.25, (COPIES, 5))
    return _from_log_slopes(np.take_along_axis(log_slopes, pieces, axis=1))


# Each family moves a point by about 3.5% of the span, as a root mean square.
_WARPS: dict[str, Callable[[int, Random], np.ndarray]] = {
    "smooth": lambda length, rng: _cosine_warps(length, 0.15 / np.arange(1, 4), rng),
    "kinked": _kinked_warps,
    "rough": lambda length, rng: _cosine_warps(length, 0.14 / np.arange(1, 41) ** 0.6, rng),
}
