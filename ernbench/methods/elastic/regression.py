"""The mixed model: a warped curve is a smooth gain times the template, plus noise whose variance
depends on the frequency and on the place. Gauss-Newton steps find the most likely warp."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.fft import dct, idct
from scipy.sparse import csr_array

from ernbench.geometry import warps as w
from ernbench.geometry.splines import cubic_warp
from ernbench.methods.elastic import bands
from ernbench.methods.elastic.prior import Prior

_TRUST = 0.7  # the share of the likelihood that is believed, since no noise model is exact
_NOISE_FLOOR = 1e-4  # of the curves' variance
_POOLED = 0.05  # the share of a band's noise that is taken to be the same all along the curve
_FREEDOM = 3.0  # of the Student's t that discounts a stretch where one curve fits badly
_GAIN_VARIANCE, _GAIN_RADIUS, _ROBUST_RADIUS = 0.4, 0.04, 0.015
_PATH_ERROR = 0.7  # samples: how well the search's path is known, every third sample
_CLEAR = 3.0  # a template counts where its power is this many times that of its own noise
_BEYOND_NOISE = 0.57  # warps that only fit noise leave at least 60% of the variance
_USUAL_CURVATURE = 8e3  # makes the option `penalty` resist about as much as it does in DPA


@dataclass(frozen=True)
class Limits:
    """What the user's options allow."""

    max_step: int
    shift: float
    penalty: float

    def imposed(self, shifts: np.ndarray) -> np.ndarray:
        """The nearest displacements whose warp has no slope beyond `max_step` or its inverse."""
        pieces = shifts.shape[1] + 1
        knots = np.arange(1, pieces) / pieces
        slopes = 1 + np.diff(shifts, prepend=0.0, append=0.0) * pieces
        reached = np.cumsum(slopes.clip(1 / self.max_step, self.max_step), axis=1)
        return (reached[:, :-1] / reached[:, -1:] - knots).clip(-self.shift, self.shift)


@dataclass(frozen=True)
class Model:
    """What is learnt from a set of curves. The arrays are (channels, bands, T)."""

    template: np.ndarray
    precision: np.ndarray  # one over the noise's variance
    clarity: np.ndarray  # the share of the template that is not itself noise
    prior: Prior


@dataclass(frozen=True)
class Evidence:
    """How well some warps account for an average curve."""

    likelihoods: np.ndarray  # logarithms, under two kinds of noise, up to a constant
    complexity: float
    unexplained: float  # the variance that is left

    def beats(self, other: "Evidence", margin: float) -> bool:
        """Whether the gain in likelihood pays for the added complexity, with a margin.

        Warps that explain more of the variance than fitting noise ever does need only some gain.
        """
        gain = (self.likelihoods - other.likelihoods).max()
        if self.unexplained < _BEYOND_NOISE * other.unexplained:
            return bool(gain > 0)
        return bool(gain > self.complexity - other.complexity + margin)


class Regression:
    """The warps of some curves, as they are improved step by step."""

    def __init__(self, curves: np.ndarray, warps: np.ndarray, limits: Limits) -> None:
        self.curves, self.warps, self.limits = curves, warps, limits
        self.length = length = curves.shape[2]
        self.grid, self.shares = np.linspace(0, 1, length), bands.shares(length)
        self.pieces = _pieces(length - 1)
        self.start = self.shifts = w.resample(warps - self.grid, self.pieces + 1)[:, 1:-1]
        self.gain = np.ones((*curves.shape[:2], 1, length))
        self.doubt = np.zeros((len(curves), 1, 1, length))  # the variance of each warp
        self.complexity = 0.0

    def first_prior(self) -> Prior:
        return Prior.of_size(float(np.mean((self.warps - self.grid) ** 2)), self.pieces)

    def learn(self, prior: Prior, shape: np.ndarray | None) -> Model:
        """Estimate the model from the present warps, and take a step under it.

        Without a given `shape`, each curve is compared with the mean of the others, so that it
        cannot agree with its own noise.
        """
        seen = bands.split(cubic_warp(self.curves, self.warps))
        if shape is None:
            parts, weights = self.gain * seen, self.gain**2
            total, weight = parts.sum(axis=0), weights.sum(axis=0) + 1e-9
            template, others = total / weight, (total - parts) / (weight - weights)
        else:
            template = others = bands.split(shape)
        slopes = self._slopes(others)
        squares = (seen - self.gain * others) ** 2 + (self.gain * slopes) ** 2 * self.doubt
        noise = bands.local_means(squares.mean(axis=0))
        noise += _POOLED * (noise.mean(axis=-1, keepdims=True) - noise) + _NOISE_FLOOR * self.shares
        own_noise = _CLEAR * noise / (len(seen) if shape is None else 2 * _CLEAR)
        clarity = 1 - own_noise / np.maximum(bands.local_means(template**2), own_noise)
        model = Model(template, 1 / noise, clarity, prior)
        information, pull = self._evidence_at_knots(model, seen, others, slopes)
        if shape is None:  # the template takes what the gains have in common
            self.gain /= np.maximum(self.gain.mean(axis=0), 0.1)
        posterior, prior = prior.posterior(information, pull, learn=True)
        self._move_to(posterior.shifts - (posterior.shifts.mean(axis=0) if shape is None else 0))
        self.doubt = self._between_knots(posterior.variances)[:, None, None]
        self.complexity = posterior.complexity
        return replace(model, prior=prior)

    def improve(self, model: Model) -> None:
        """Take a step under a fixed model. The warps that it began from count as a measurement."""
        seen = bands.split(cubic_warp(self.curves, self.warps))
        slopes = self._slopes(model.template)
        information, pull = self._evidence_at_knots(model, seen, model.template, slopes)
        of_path = (self.length - 1) ** 3 / (3 * self.pieces * _PATH_ERROR**2)
        information, pull = information + of_path, pull + of_path * self.start
        resistance = self.limits.penalty * self.pieces**2 / _USUAL_CURVATURE
        resisted = resistance * information.mean(axis=1)
        self._move_to(model.prior.posterior(information, pull, resisted=resisted)[0].shifts)

    def evidence(self, shape: np.ndarray | None) -> Evidence:
        """The likelihood is taken under stationary noise and under noise that varies along the
        curve, in each curve's own time, where no warp can hurry past what it fails to explain.
        """
        left = _left_over(self.curves, self.warps, shape)
        squares = np.square(bands.split(left)).mean(axis=0) / self.shares + _NOISE_FLOOR
        stationary = np.broadcast_to(squares.mean(axis=-1, keepdims=True), squares.shape)
        logs = np.log([stationary, bands.local_means(squares)])
        likelihoods = -(logs * self.shares).sum(axis=(1, 2, 3)) / 2
        return Evidence(likelihoods, self.complexity, float(np.square(left).mean()))

    def _evidence_at_knots(
        self, model: Model, seen: np.ndarray, template: np.ndarray, slopes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Update the gains, and return the information and the pull that `Prior` takes."""
        misfit = (np.square(seen - self.gain * template) * model.precision).mean(axis=2)
        trust = (_FREEDOM + 1) / (_FREEDOM + bands.blur(misfit, int(_ROBUST_RADIUS * self.length)))
        precision = model.precision * self.shares
        weighted = precision * template
        window, radius = 2 * _GAIN_RADIUS * self.length, int(_GAIN_RADIUS * self.length)
        shared, own = (
            bands.blur(trust * (weighted * values).sum(axis=-2), radius) * window
            + 1 / _GAIN_VARIANCE
            for values in (seen, template)
        )
        gain = np.maximum(shared / own, 0.0)
        self.gain = gain[:, :, None]
        weighted, trust = precision * model.clarity * slopes, _TRUST * trust * gain
        information = (trust * gain * (weighted * slopes).sum(axis=2)).sum(axis=1)
        gradient = (trust * (weighted * (seen - self.gain * template)).sum(axis=2)).sum(axis=1)
        off_the_knots = self.warps - self.grid - self._between_knots(self.shifts)
        at_knots = self._onto_knots(information)
        return at_knots, at_knots * self.shifts + self._onto_knots(
            information * off_the_knots - gradient
        )

    def _slopes(self, template: np.ndarray) -> np.ndarray:
        """How a warped curve changes with its displacement, judged from the template."""
        stretch = 1 + np.gradient(self._between_knots(self.shifts), axis=1) * (self.length - 1)
        scale = (self.length - 1) / np.maximum(stretch, 0.2)
        return np.gradient(template, axis=-1) * scale[:, None, None]

    def _move_to(self, shifts: np.ndarray) -> None:
        self.shifts = self.limits.imposed(shifts)
        self.warps = self.grid + self._between_knots(self.shifts)

    def _between_knots(self, values: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray((_hats(self.length, self.pieces)[0] @ values.T).T)

    def _onto_knots(self, values: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray((_hats(self.length, self.pieces)[1] @ values.T).T)


def unexplained(curves: np.ndarray, warps: np.ndarray, shape: np.ndarray | None) -> float:
    return float(np.square(_left_over(curves, warps, shape)).mean())


def _left_over(curves: np.ndarray, warps: np.ndarray, shape: np.ndarray | None) -> np.ndarray:
    """Each curve less the template, in the curve's own time."""
    if shape is None:
        expected = _means_of_the_others(cubic_warp(curves, warps))
    else:
        expected = np.broadcast_to(shape, curves.shape)
    return curves - cubic_warp(expected, w.invert(warps))


def _means_of_the_others(aligned: np.ndarray) -> np.ndarray:
    """Without the frequencies at which such a mean is mostly noise. Interpolation weakens those,
    which would otherwise count in favour of any warp at all."""
    terms, others = dct(aligned), len(aligned) - 1
    noise = bands.blur(terms.var(axis=0, ddof=1), 2) / len(aligned)
    kept = 1 - noise / np.maximum(bands.blur(np.square(terms.mean(axis=0)), 2), noise + 1e-300)
    return idct(kept * (terms.sum(axis=0) - terms) / others)


def _pieces(cells: int) -> int:
    """A knot every third sample on short curves, and then 64, and then one every sixteenth."""
    return min(max(min(cells // 3, 64), min(cells, 16), cells // 16), 1024)


@lru_cache(maxsize=4)
def _hats(length: int, pieces: int) -> tuple[Any, Any]:
    """The matrix that interpolates from the inner knots to the samples, and its transpose."""
    place = np.linspace(0, pieces, length)
    left = np.minimum(place.astype(int), pieces - 1)
    rows, columns = np.tile(np.arange(length), 2), np.concatenate([left, left + 1])
    hats = csr_array((np.concatenate([left + 1 - place, place - left]), (rows, columns)))[:, 1:-1]
    return hats, hats.T.tocsr()
