"""The mixed model: a warped curve is a smooth gain times the template, plus noise whose variance
depends on the frequency and on the place. Gauss-Newton steps find the most likely warp."""

from dataclasses import dataclass, replace

import numpy as np

from ernbench.geometry.dp.problem import Problem
from ernbench.geometry.splines import cubic_warp
from ernbench.geometry.warps import resample
from ernbench.methods.elastic import bands, knots, residuals
from ernbench.methods.elastic.prior import Prior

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

    def __init__(self, curves: np.ndarray, warps: np.ndarray, limits: Problem) -> None:
        self.curves, self.warps, self.limits = curves, warps, limits
        self.length = length = curves.shape[2]
        self.grid, self.shares = np.linspace(0, 1, length), bands.shares(length)
        self.pieces = knots.count_pieces(length - 1)
        self.start = self.shifts = resample(warps - self.grid, self.pieces + 1)[:, 1:-1].copy()
        self.straight = knots.between(self.shifts, length)  # the warps' δ, as the knots have it
        self.gain = np.ones(curves.shape)
        self.doubt = np.zeros(warps.shape)  # the variance of each warp
        self.complexity = 0.0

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
        noise = bands.local_means(
            residuals.mean_squares(seen, others, self.gain, scale, self.doubt)
        )
        noise += _POOLED * (noise.mean(axis=-1, keepdims=True) - noise)
        noise += bands.NOISE_FLOOR * self.shares
        own_noise = noise * (_CLEAR / len(seen) if shape is None else 0.5)
        clarity = 1 - own_noise / np.maximum(bands.local_means(template**2), own_noise)
        model = Model(template, 1 / noise, clarity, prior)
        posterior, prior = prior.learn(*self._likelihood(model, seen, others, scale))
        shifts = posterior.shifts
        if shape is None:  # the template takes what the gains and the warps have in common
            self.gain /= np.maximum(self.gain.mean(axis=0), 0.1)
            shifts = shifts - shifts.mean(axis=0)
        self._move_to(shifts)
        self.doubt = knots.between(posterior.variances, self.length)
        self.complexity = posterior.complexity
        return replace(model, prior=prior)

    def improve(self, model: Model) -> None:
        """Take a step under a fixed model. The warps that it began from count as a measurement."""
        seen, scale = self._seen()
        information, pull = self._likelihood(model, seen, model.template[None], scale)
        cells = min(self.length - 1, _PATH_CELLS)
        of_path = cells**3 / (3 * self.pieces * _PATH_ERROR**2)
        information, pull = information + of_path, pull + of_path * self.start
        resistance = self.limits.penalty * self.pieces**2 / _USUAL_CURVATURE
        self._move_to(model.prior.most_likely(information, pull, resistance))

    def _seen(self) -> tuple[np.ndarray, np.ndarray]:
        """The warped curves in bands, and the samples of the template that a unit of δ spans."""
        cells = self.length - 1
        stretch = 1 + np.gradient(self.straight, axis=1) * cells
        return bands.split(cubic_warp(self.curves, self.warps)), cells / np.maximum(stretch, 0.2)

    def _likelihood(
        self, model: Model, seen: np.ndarray, template: np.ndarray, scale: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Update the gains, and return the information and the pull that `Prior` takes."""
        weight = model.precision * self.shares
        weights = np.array([weight, weight * model.clarity])
        sums = residuals.over_bands(seen, template, model.precision, weights)
        misfit = (sums[0] + self.gain * (self.gain * sums[2] - 2 * sums[1])) / seen.shape[2]
        trust = (_FREEDOM + 1) / (_FREEDOM + bands.blur(misfit, int(_MISFIT_RADIUS * self.length)))
        radius = _GAIN_RADIUS * self.length
        shared, own = bands.blur(trust * sums[3:5], int(radius)) * 2 * radius + 1 / _GAIN_VARIANCE
        self.gain = gain = np.maximum(shared / own, 0.0)
        trust *= _TRUST * gain
        information = (trust * gain * sums[5]).sum(axis=1) * scale**2
        gradient = (trust * (sums[6] - gain * sums[7])).sum(axis=1) * scale
        off_the_knots = self.warps - self.grid - self.straight
        at_knots = knots.onto(information, self.pieces - 1)
        pull = knots.onto(information * off_the_knots - gradient, self.pieces - 1)
        return at_knots, at_knots * self.shifts + pull

    def _move_to(self, shifts: np.ndarray) -> None:
        self.shifts = knots.limited(shifts, float(self.limits.max_step), float(self.limits.shift))
        self.straight = knots.between(self.shifts, self.length)
        self.warps = self.grid + self.straight
