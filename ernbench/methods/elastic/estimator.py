"""Learns the model from a set of curves, and finds any curve's warp under it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ernbench.geometry import warps as w
from ernbench.geometry.karcher import warn_unconverged
from ernbench.geometry.srvf import inner
from ernbench.methods.elastic.evidence import Evidence, left_over, unexplained
from ernbench.methods.elastic.matching import Target, Views
from ernbench.methods.elastic.oddness import Usual
from ernbench.methods.elastic.prior import Prior
from ernbench.methods.elastic.regression import Model, Regression
from ernbench.methods.srvf_search import Matcher

# The price of a move in the search, over the noise, for each amount of warping that is tried
STIFFNESS = {"slight": 150.0, "free": 6.0, "loose": 0.2}
# More warping must win by this log-evidence for each curve, and by this over all of them.
_MARGIN, _DECISIVE = 0.15, 5.0
_STEPS_TO_CHOOSE, _STEPS_TO_ALIGN = 2, 3
_USUAL_SHIFT = 0.035  # of the span: what is expected of warps where the curves cannot tell
_USUAL_VARIATION = 10.0  # ‖q‖² of a standardised curve: makes `penalty` act about as in DPA
_START_BANDWIDTH = 0.015  # frees the search's warps from the noise that they have matched
_WORTH_LOOSENING = 0.7  # the share of the unexplained variance that a loose search must get below
# No other start is tried where this little is left, of the variance and of what no warps leave.
_EXPLAINED, _NEARLY_ALL = 0.04, 0.2
_FAR_WORSE = 3.0


class Sample(NamedTuple):
    """Curves as the estimator sees them."""

    curves: np.ndarray  # (n, channels, T), unsmoothed
    views: Views

    def where(self, rows: np.ndarray) -> "Sample":
        return Sample(self.curves[rows], self.views[rows])


@dataclass(frozen=True)
class Estimate:
    freedom: str  # a key of STIFFNESS, or "none"
    target: Target
    model: Model
    usual: Usual


class _Match(NamedTuple):
    freedom: str
    warps: np.ndarray
    target: Target  # of the curves under these warps
    history: list[float]


class _Candidate(NamedTuple):
    freedom: str
    regression: Regression
    model: Model
    evidence: Evidence


@dataclass(frozen=True)
class Estimator:
    """The user's options, and a template if they gave one."""

    matcher: Matcher
    max_iter: int
    tol: float
    given: Sample | None = None

    def learn(self, sample: Sample) -> tuple[Estimate, list[float]]:
        """The estimate, and the search's misfit after each round.

        The regression is started from a stiff search and from a free one. The evidence for each
        result, and for no warps at all, decides how freely curves are warped.
        """
        if self.given is None and np.ptp(sample.curves, axis=0).max() < 1e-9:
            return self._learn_from_one(sample.where(np.arange(1))), [0.0]
        match = self._match(sample)
        usual = Usual.of(sample.curves, match.warps, self._shape)
        if (odd := usual.is_odd(sample.curves, match.warps)).any() and (~odd).sum() > 1:
            sample = sample.where(~odd)
            match = self._match(sample)
        still = w.identity(*match.warps.shape)
        unwarped = Evidence.of(left_over(sample.curves, still, self._shape))
        margin = _MARGIN + _DECISIVE / len(still)
        best = self._try(sample, match.freedom, w.smoothed(match.warps, _START_BANDWIDTH))
        if best.evidence.unexplained > min(_EXPLAINED, _NEARLY_ALL * unwarped.unexplained):
            stiffly = self._round(sample, self._target(sample, still), "slight")
            slight = self._try(sample, "slight", stiffly.warps)
            best = best if best.evidence.beats(slight.evidence, margin) else slight
        model = best.regression.learn(best.model.prior, self._shape)
        freedom, warps = best.freedom, best.regression.warps
        if not best.evidence.beats(unwarped, margin):
            if (search := self.matcher.search).shift < 1:  # the timing may lie beyond the limit
                unlimited = replace(self.matcher, search=replace(search, shift=1.0))
                return replace(self, matcher=unlimited).learn(sample)
            freedom, warps = "none", still
        usual = Usual.of(sample.curves, warps, self._shape)
        return Estimate(freedom, self._target(sample, warps), model, usual), match.history

    def align(self, estimate: Estimate, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
        """Each curve's warp, and whether the curve is too odd to be given one."""
        still = warps = w.identity(len(sample.curves), sample.curves.shape[2])
        if estimate.freedom != "none":
            regression = Regression(
                sample.curves, self._path(estimate, sample.views), self.matcher.search
            )
            for _ in range(_STEPS_TO_ALIGN):
                regression.improve(estimate.model)
            warps = regression.warps
        odd = estimate.usual.is_odd(sample.curves, warps)
        return np.where(odd[:, None], still, warps), odd

    @property
    def _shape(self) -> np.ndarray | None:
        return None if self.given is None else self.given.curves[0]

    def _target(self, sample: Sample, warps: np.ndarray) -> Target:
        return sample.views.target(
            warps, None if self.given is None else self.given.views.values[0]
        )

    def _matcher(self, target: Target, freedom: str) -> Matcher:
        search = self.matcher.search
        penalty = STIFFNESS[freedom] / target.precision + search.penalty / _USUAL_VARIATION
        return replace(self.matcher, search=replace(search, penalty=penalty))

    def _search(self, target: Target, views: Views, freedom: str) -> np.ndarray:
        return self._matcher(target, freedom).warps(target.template, views.values)

    def _path(self, estimate: Estimate, views: Views) -> np.ndarray:
        """A curve that fits far worse than usual is noisier, so it is searched again, stiffly."""
        target = estimate.target
        warps = self._search(target, views, estimate.freedom)
        excess = views.misfits(target, warps) / (_FAR_WORSE * max(target.misfit, 0.02))
        if (noisy := excess > 1).any():
            fainter = replace(views, values=views.values[noisy] / excess[noisy, None, None])
            warps[noisy] = self._search(target, fainter, estimate.freedom)
        return warps

    def _match(self, sample: Sample) -> _Match:
        """The search's own alignment, from whichever start does best.

        The mean of curves that are far out of step has no shape, so the most central curve is tried
        too. A wrong match of peaks passes for large noise, which makes the search too stiff to
        leave it, so that curve is also tried with hardly any resistance.
        """
        views = sample.views
        mean = central = self._target(
            sample, w.identity(len(sample.curves), sample.curves.shape[2])
        )
        starts = [mean]
        if self.given is None:
            row = inner(views.values, mean.template).round(9).argmax()
            starts.append(central := replace(mean, template=views.values[row] / len(views.members)))
        cost = self._matcher(mean, "free").search.cost
        first = max(
            (self._round(sample, start, "free") for start in starts),
            key=lambda match: np.sqrt(1 - match.target.misfit) - np.mean(cost(match.warps)),
        )
        free = self._converged(sample, first)
        if (left := unexplained(left_over(sample.curves, free.warps, self._shape))) > _EXPLAINED:
            loose = self._round(sample, central, "loose")
            if (
                unexplained(left_over(sample.curves, loose.warps, self._shape))
                < _WORTH_LOOSENING * left
            ):
                return self._converged(sample, loose)
        return free

    def _round(self, sample: Sample, target: Target, freedom: str) -> _Match:
        warps = self._search(target, sample.views, freedom)
        warps = w.centre(warps) if self.given is None else warps
        target = self._target(sample, warps)
        return _Match(freedom, warps, target, [target.misfit])

    def _converged(self, sample: Sample, match: _Match) -> _Match:
        """Match and average in turn, as for a Karcher mean."""
        history = list(match.history)
        while len(history) < self.max_iter:
            match = self._round(sample, match.target, match.freedom)
            history += match.history
            if history[-2] - history[-1] <= self.tol * history[-2]:
                break
        else:
            warn_unconverged(self.max_iter)
        return match._replace(history=history)

    def _try(self, sample: Sample, freedom: str, warps: np.ndarray) -> _Candidate:
        regression = Regression(sample.curves, warps, self.matcher.search)
        prior = regression.first_prior()
        for _ in range(_STEPS_TO_CHOOSE):
            model = regression.learn(prior, self._shape)
            prior = model.prior
        left = left_over(sample.curves, regression.warps, self._shape)
        return _Candidate(freedom, regression, model, Evidence.of(left, regression.complexity))

    def _learn_from_one(self, sample: Sample) -> Estimate:
        """One shape says nothing about warps, so later curves are aligned to it as is usual."""
        still, shape = w.identity(1, sample.curves.shape[2]), sample.curves[0]
        regression = Regression(sample.curves, still, self.matcher.search)
        prior = Prior.of_size(_USUAL_SHIFT**2, regression.pieces)
        model = replace(regression.learn(prior, shape), prior=prior)
        return Estimate("free", sample.views.target(still), model, Usual(shape, 0.0, 0.0, 0.0))
