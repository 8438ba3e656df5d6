"""The mixed model, which finds each warp to a small part of a sample.

A sample is a smooth gain times the template at its place, plus noise whose variance depends on the
channel, the frequency and the place. Gauss-Newton steps find the most likely warp.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ernbench.geometry.warps import framed, identity, resample, unframed
from ernbench.methods.elastic import prior, residuals
from ernbench.methods.elastic.filters import in_bands, local_means
from ernbench.methods.elastic.limits import Limits
from ernbench.methods.elastic.markov import USUAL_SHIFT, Paths
from ernbench.methods.elastic.prior import Prior
from ernbench.methods.elastic.samples import UNLIMITED, Samples

_TRUST = 0.7  # the most of the likelihood that is believed, since no noise model is exact
_PATH = 2.0  # the weight of the hidden Markov model's path, as a measurement of the warp
NOISE_FLOOR = 1e-5  # of the curves' variance: no curve is trusted further than this
_NEXT_TO_NOTHING = 0.001  # of the variance: where the model leaves less, the path no longer counts
_STEPS = 3  # the fewest; up to three times as many are taken while the noise keeps falling
_USUAL_CURVATURE = 8e3  # makes the option `penalty` resist about as much as it does in DPA


@dataclass(frozen=True)
class Mixed:
    """What is learnt from a set of curves."""

    template: np.ndarray  # (channels, points)
    noise: np.ndarray  # (channels, bands, points): variances
    prior: Prior
    trust: float  # the share of the likelihood that is believed
    steps: int = _STEPS  # that it took for the noise to stop falling

    @cached_property
    def unexplained(self) -> float:
        """The noise's variance, but for its slowest part, over the template's."""
        by_band = self.relevance @ self.noise.mean(axis=2)
        signal = self.relevance @ self.template.var(axis=1) + 1e-12
        return by_band[: max(len(by_band) - 1, 1)].sum() / signal

    @cached_property
    def relevance(self) -> np.ndarray:
        """A weight for each channel in measures of fit. An idle one has next to none."""
        signal = self.template.var(axis=1) + 1e-12
        weights = (signal / (signal + self.noise.mean(axis=2).sum(axis=1))) ** 2
        return weights / weights.max()


class Regression:
    """The warps of some curves, as they are improved step by step from a start."""

    def __init__(
        self,
        samples: Samples,
        length: int,
        limits: Limits,
        paths: Paths | None,
        still: np.ndarray | None = None,
    ) -> None:
        """The `paths` are the start, and count as one more measurement. Without them, the curves
        stay where they are, or under the warps `still`."""
        self.samples, self.length, self.limits = samples, length, limits
        self.moves = paths is not None
        # A knot every third point, and then 128 of them, and then one every sixteenth
        knots = 1 + min(max(min(length // 3, 128), min(length - 1, 16), length // 16), 1024)
        self.still = (
            limits.through(samples, resample(samples.home, knots)) if still is None else still
        )
        self.measured, self.firmness = self.still, np.zeros(self.still.shape)
        if paths:
            self.measured = self._allowed(limits.through(samples, resample(paths.warps, knots)))
            points_a_knot = (paths.warps.shape[1] - 1) / (knots - 1)
            self.firmness = _PATH * points_a_knot * resample(paths.information, knots)
        self.posterior = prior.starting_at(self.measured, samples.wanted, samples.ends)
        self.gains, self.signs = np.ones(samples.values.shape), np.ones(len(samples))

    def begin(self, given: np.ndarray | None) -> Mixed:
        """A first model, of the curves under their present warps."""
        self._set_upright(given)
        samples, warps = self.samples, self.posterior.warps
        line = framed(warps, identity(1, warps.shape[1]))
        mean_square = float(np.mean((warps - line) ** 2)) if self.moves else USUAL_SHIFT**2
        noise = np.full(
            (samples.channels, _bands(np.median(np.diff(samples.starts))), self.length), 1e9
        )
        template = self.mean() if given is None else given
        model = Mixed(template, noise, Prior.of_size(mean_square, warps.shape[1]), _TRUST / 2)
        return self._with_noise(model, given is None)[0]

    def learn(self, given: np.ndarray | None, model: Mixed | None = None) -> Mixed:
        """Estimate the model from the present warps, and take a step under it, in turn."""
        model = model or self.begin(given)
        for step in range(1, 3 * _STEPS if self.moves else 2):
            left = model.unexplained
            if given is None and self.moves:
                model = replace(model, template=self._template(model.template))
            model, believed = self._with_noise(model, given is None)
            if self.moves:
                before = self.posterior.warps
                for _ in range(2):
                    self._step(model)
                    model = replace(model, prior=model.prior.updated(self.posterior))
                model = replace(model, trust=_TRUST * believed)
                if given is None:  # the template takes what the steps have in common
                    common = (unframed(self.posterior.warps) - unframed(before)).mean(axis=0)
                    warps = self.posterior.warps - common * (before[:, -1:] - before[:, :1])
                    self.posterior = self.posterior._replace(warps=self._allowed(warps))
            if step >= _STEPS and model.unexplained > 0.9 * left:
                break
        return replace(model, steps=max(step, _STEPS))

    def _with_noise(self, model: Mixed, is_own_template: bool) -> tuple[Mixed, float]:
        channels, bands, length = model.noise.shape
        squares = np.zeros((channels, bands + 1, length))
        believed = self._compare(model, squares)
        return replace(model, noise=self._noise(squares, is_own_template)), believed

    def mean(self) -> np.ndarray:
        """The template of the curves under their present warps."""
        return self._template(self._template(np.zeros((self.samples.channels, self.length))))

    def improve(self, model: Mixed) -> "Regression":
        self._set_upright(model.template)
        for _ in range(model.steps):
            self._compare(model, np.empty((0, 0, 0)))
            if self.moves:
                self._step(model)
        return self

    def laplace(self, model: Mixed) -> tuple[np.ndarray, np.ndarray]:
        """From the samples alone: what warping takes from each curve's log-evidence, and the
        variance of its warp at each knot."""
        samples, now = self.samples, self.posterior
        pull = self.information * now.warps
        alone = model.prior.posterior(
            self.information, pull, now, samples.wanted, samples.ends, 0.0
        )
        return alone.complexity, alone.variances

    def agreement(self, template: np.ndarray, relevance: Any = 1.0) -> np.ndarray:
        """(2, n): each curve's correlation with the template, and its slope on it."""
        products = residuals.products(self._series(), template) * relevance
        own, shared, other = products.sum(axis=2) + 1e-12
        slopes = shared / other / self.samples.scales
        return self.signs * np.array([shared / np.sqrt(own * other), slopes])

    def _set_upright(self, template: np.ndarray | None) -> None:
        """Turn over the curves that are upside down to the template. Without one, they are compared
        with a curve of the usual size, and the larger group counts as upright."""
        samples, seed = self.samples, template
        if seed is None:
            row = np.arange(len(samples)) == samples.sizes.argsort()[len(samples) // 2]
            one = samples.where(row).on_grid(self.length)
            seed = samples.ends.warp(one[None], resample(self.posterior.warps[row], self.length))[0]
        is_inverted = self.agreement(seed)[0] < -0.5
        if is_inverted.any():
            self.signs = 1 - 2.0 * (is_inverted ^ (template is None and is_inverted.mean() > 0.5))
            self.samples = samples.multiplied(self.signs)

    def _series(self) -> residuals.Warped:
        samples = self.samples
        warps = np.ascontiguousarray(self.posterior.warps)
        series = samples.times, samples.values, samples.starts
        return residuals.Warped(*series, warps, samples.ends.wraps_round)

    def _template(self, template: np.ndarray) -> np.ndarray:
        """A step toward the least-squares template, less what a Wiener filter takes for noise."""
        signs = 1 - 2.0 * (self.samples.sizes.argsort(kind="stable").argsort() % 2)
        sums = self.samples.ends.folded(residuals.template_sums(self._series(), template, signs))
        count = _bands(self.length)
        radii = 2 << np.arange(count)
        steps = np.zeros(1)
        for radius in radii[::-3]:  # where no sample lies near a point, wider means stand
            weight, *parts = local_means(sums, np.array([radius]))
            steps = (np.array(parts) + 1e-3 * steps) / (weight + 1e-3)
        steps = (sums[1:] + 0.1 * steps) / (sums[0] + 0.1)
        steps[0] += template
        bands = in_bands(steps, count)
        power, noise = local_means(bands**2, radii)
        kept = 1 - 2 * (len(signs) > 1) * noise / (power + 1e-300)
        kept[:, -1] = 1
        return (bands[0] * kept.clip(0)).sum(axis=1)

    def _noise(self, squares: np.ndarray, is_own_template: bool) -> np.ndarray:
        n, bands = len(self.samples), squares.shape[1] - 1
        counts, squares = squares[:, -1:], squares[:, :-1] * (n / max(n - is_own_template, 1))
        overall = squares.sum(axis=2, keepdims=True) / (counts.sum(axis=2, keepdims=True) + 1e-9)
        radii = ((2 << np.arange(bands)) * max(n / (counts.mean() + 1e-3), 1)).astype(int)
        local, counts = local_means(np.array([squares, counts + 0 * squares]), radii)
        # Curves with no timing are held to noise that is the same all along them.
        extra = (0.05 if self.moves else 1e3) * counts.mean(axis=2, keepdims=True) + 1e-9
        return (local + extra * overall) / (counts + extra) + NOISE_FLOOR

    def _compare(self, model: Mixed, squares: np.ndarray) -> float:
        """Sets each curve's log-likelihood, and the information and the pull at each knot. See
        `residuals.likelihood` for the rest."""
        shares, now = _shares(model.noise.shape[1]), self.posterior
        tables = model.template, shares / model.noise, (shares * np.log(model.noise)).sum(axis=1)
        information, gradient, self.logs, believed = residuals.likelihood(
            self._series(), self.gains, *tables, now.variances, squares
        )
        self.information = model.trust * information
        self.pull = model.trust * (information * now.warps - gradient)
        return believed

    def _step(self, model: Mixed) -> None:
        samples, learnt = self.samples, model.prior
        firmness = self.firmness / (1 + (_NEXT_TO_NOTHING / (model.unexplained + 1e-9)) ** 2)
        resistance = self.limits.penalty * self.still.shape[1] ** 2 / _USUAL_CURVATURE
        information, pull = self.information + firmness, self.pull + firmness * self.measured
        posterior = learnt.posterior(
            information, pull, self.posterior, samples.wanted, samples.ends, resistance
        )
        self.posterior = posterior._replace(warps=self._allowed(posterior.warps))

    def _allowed(self, warps: np.ndarray) -> np.ndarray:
        """Warps near these that rise, and keep to the user's limits."""
        ends, limits, pieces = self.samples.ends, self.limits, warps.shape[1] - 1
        warps = self.samples.unless_lost(warps)
        frames = warps[:, [0, -1]] if ends.may_move else self.samples.home
        usual = (frames[:, 1:] - frames[:, :1]) / pieces
        rises = np.clip(
            warps[:, 1:] - warps[:, :-1], usual / limits.max_step, usual * limits.max_step
        )
        warps = np.zeros(warps.shape)
        np.cumsum(rises, axis=1, out=warps[:, 1:])
        warps = framed(frames, warps / warps[:, -1:])
        if self.samples.reach.min() >= UNLIMITED:
            return warps
        reach = 1.05 * self.samples.reach  # so that the limit is also reached between two knots
        return warps.clip(self.still - reach, self.still + reach)


def _bands(length: float) -> int:
    """The octaves into which so many samples are split. The coarsest has about four waves."""
    return max(int(np.log2(max(length, 1))) - 1, 1)


def _shares(bands: int) -> np.ndarray:
    """(bands, 1): the share of a series' degrees of freedom that falls in each band."""
    return 0.5 ** np.minimum(np.arange(1, bands + 1), bands - 1)[:, None]
