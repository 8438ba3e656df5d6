"""The mixed model: a warped curve is a smooth gain times the template, plus noise whose variance
depends on the frequency and on the place. Gauss-Newton steps find the most likely warp."""

from dataclasses import dataclass, replace

import numpy as np

from ernbench.geometry.dp.problem import Problem
from ernbench.geometry.splines import cubic_warp
from ernbench.geometry.warps import resample
from ernbench.methods.elastic import bands, knots, residuals
from ernbench.methods.elastic.prior import Prior
from ernbench.methods.elastic.sample import Sample
from ernbench.methods.pins import Pins

_TRUST = 0.7  # the share of the likelihood that is believed, since no noise model is exact
_POOLED = 0.05  # the share of a band's noise that is taken to be the same all along the curve
_CLEAR = 3.0  # a template counts where its power is this many times that of its own noise
_FREEDOM = 3.0  # of the Student's t that discounts a stretch where one curve fits badly
_GAIN_VARIANCE = 0.4
_GAIN_RADIUS, _MISFIT_RADIUS = 0.04, 0.015  # of the span
# The search's path is taken to be known to this many samples at every third one, and on a long
# curve no better than on one of this many cells.
_PATH_ERROR, _PATH_CELLS = 0.5, 256
_USUAL_CURVATURE = 8e3  # makes the option `penalty` resist about as much as it does in DPA


@dataclass(frozen=True)
class Model:
    """What is learnt from a set of curves. The arrays are (channels, bands, T)."""

    template: np.ndarray
    precision: np.ndarray  # one over the noise's variance
    clarity: np.ndarray  # the share of the template that is not itself noise
    prior: Prior


class Regression:
    """The warps of some curves, as they are improved step by step within the user's limits."""

    trusts_the_path = True

    def __init__(
        self,
        curves: np.ndarray,
        warps: np.ndarray,
        limits: Problem,
        extents: np.ndarray | None = None,
        pins: Pins | None = None,
    ) -> None:
        """`extents` and `pins` are those of a `Sample`."""
        self.curves, self.warps, self.limits = curves, warps, limits
        self.extents, self.pins = extents, pins
        self.length = length = curves.shape[2]
        self.grid, self.shares = np.linspace(0, 1, length), bands.shares(length)
        self.pieces = knots.count_pieces(length - 1)
        self.start = self.shifts = resample(warps - self.grid, self.pieces + 1)[:, 1:-1].copy()
        self.straight = knots.between(self.shifts, length)  # the warps' δ, as the knots have it
        self.gain = np.ones(curves.shape)
        self.doubt = np.zeros(warps.shape)  # the variance of each warp
        self.complexity = 0.0

    @classmethod
    def of(cls, sample: Sample, warps: np.ndarray, limits: Problem) -> "Regression":
        return cls(sample.curves, warps, limits, sample.extents, sample.pins)

    def learn(self, prior: Prior, shape: np.ndarray | None) -> Model:
        """Estimate the model from the present warps, and take a step under it.

        Without a given `shape`, each curve is compared with the mean of the others, so that it
        cannot agree with its own noise.
        """
        seen, scale = self._seen()
        if shape is None:
            template, others = residuals.templates(seen, self.gain)
        else:
            others = bands.split(shape[None])
            template = others[0]
        observed = self.observed()
        doubt = self.doubt if observed is None else self.doubt * observed
        noise = bands.local_means(residuals.mean_squares(seen, others, self.gain, scale, doubt))
        if observed is not None:  # what is filled in has no noise
            share = np.broadcast_to(observed.mean(axis=0), noise.shape[1:])
            noise /= np.maximum(bands.local_means(share), 1 / len(seen))
        noise += _POOLED * (noise.mean(axis=-1, keepdims=True) - noise)
        noise += bands.NOISE_FLOOR * self.shares
        own_noise = noise * (_CLEAR / len(seen) if shape is None else 0.5)
        clarity = 1 - own_noise / np.maximum(bands.local_means(template**2), own_noise)
        model = Model(template, 1 / noise, clarity, prior)
        likelihood = self._likelihood(model, seen, others, scale)
        posterior, prior = prior.learn(*self.at_inner_knots(*likelihood, prior, True))
        shifts = posterior.shifts
        if shape is None:  # the template takes what the gains and the warps have in common
            self.gain /= np.maximum(self.gain.mean(axis=0), 0.1)
            shifts = shifts if self.pins else shifts - shifts.mean(axis=0)
        self._move_to(shifts)
        self.doubt = knots.between(posterior.variances, self.length)
        self.complexity = posterior.complexity
        return replace(model, prior=prior)

    def improve(self, model: Model) -> None:
        """Take a step under a fixed model. The warps that it began from count as a measurement."""
        seen, scale = self._seen()
        likelihood = self._likelihood(model, seen, model.template[None], scale)
        information, pull = self.at_inner_knots(*likelihood, model.prior, False)
        cells = min(self.length - 1, _PATH_CELLS)
        of_path = self.trusts_the_path * cells**3 / (3 * self.pieces * _PATH_ERROR**2)
        information, pull = information + of_path, pull + of_path * self.start
        resistance = self.limits.penalty * self.pieces**2 / _USUAL_CURVATURE
        self._move_to(model.prior.most_likely(information, pull, resistance))

    def aligned(self) -> np.ndarray:
        return cubic_warp(self.curves, self.warps)

    def observed(self) -> np.ndarray | None:
        """Which samples of the aligned curves are data; None if all are."""
        if self.extents is None:
            return None
        return (self.warps >= self.extents[:, :1]) & (self.warps <= self.extents[:, 1:])

    def at_inner_knots(
        self, information: np.ndarray, pull: np.ndarray, prior: Prior, learns: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """What `Prior` takes, from the likelihood at all knots. Pinned ends have no say."""
        return information[:, 1:-1].copy(), pull[:, 1:-1].copy()

    def _seen(self) -> tuple[np.ndarray, np.ndarray]:
        """The warped curves in bands, and the samples of the template that a unit of δ spans."""
        cells = self.length - 1
        stretch = 1 + np.gradient(self.straight, axis=1) * cells
        return bands.split(self.aligned()), cells / np.maximum(stretch, 0.2)

    def _likelihood(
        self, model: Model, seen: np.ndarray, template: np.ndarray, scale: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Update the gains, and return the information and the pull at each knot and both ends."""
        weight = model.precision * self.shares
        weights = np.array([weight, weight * model.clarity])
        sums = residuals.over_bands(seen, template, model.precision, weights)
        misfit = (sums[0] + self.gain * (self.gain * sums[2] - 2 * sums[1])) / seen.shape[2]
        trust = (_FREEDOM + 1) / (_FREEDOM + bands.blur(misfit, int(_MISFIT_RADIUS * self.length)))
        if (observed := self.observed()) is not None:
            trust *= observed[:, None]
        radius = _GAIN_RADIUS * self.length
        shared, own = bands.blur(trust * sums[3:5], int(radius)) * 2 * radius + 1 / _GAIN_VARIANCE
        self.gain = gain = np.maximum(shared / own, 0.0)
        trust *= _TRUST * gain
        information = (trust * gain * sums[5]).sum(axis=1) * scale**2
        gradient = (trust * (sums[6] - gain * sums[7])).sum(axis=1) * scale
        if self.pins is not None:
            firmness = self.pins.held * (information.sum(axis=1)[:, None] + self.length**2)
            information += firmness
            gradient += firmness * (self.warps - self.pins.warps)
        off_the_knots = self.warps - self.grid - self.straight
        at_knots = knots.onto(information, self.pieces - 1)
        pull = knots.onto(information * off_the_knots - gradient, self.pieces - 1)
        pull[:, 1:-1] += at_knots[:, 1:-1] * self.shifts
        return at_knots, pull

    def _move_to(self, shifts: np.ndarray) -> None:
        self.shifts = knots.limited(shifts, float(self.limits.max_step), float(self.limits.shift))
        self.straight = knots.between(self.shifts, self.length)
        self.warps = self.grid + self.straight
