"""Learns the model from a set of curves, and finds any curve's warp under it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ernbench.geometry import warps as w
from ernbench.methods.elastic.evidence import (
    BEYOND_DOUBT,
    EXPLAINED,
    Evidence,
    left_over,
    unexplained,
)
from ernbench.methods.elastic.matching import Target
from ernbench.methods.elastic.oddness import Usual
from ernbench.methods.elastic.prior import Prior
from ernbench.methods.elastic.regression import Model, Regression
from ernbench.methods.elastic.sample import Sample
from ernbench.methods.elastic.searching import Searcher

# More warping must win by this log-evidence for each curve, and by this over all of them.
_MARGIN, _DECISIVE = 0.15, 5.0
_STEPS_TO_CHOOSE, _STEPS_TO_ALIGN = 2, 3
_USUAL_SHIFT = 0.035  # of the span: what is expected of warps where the curves cannot tell
_START_BANDWIDTH = 0.015  # frees the search's warps from the noise that they have matched
_NEARLY_ALL = 0.2  # where free warps leave less of the variance than this, slight ones cannot win


@dataclass(frozen=True)
class Estimate:
    freedom: str  # "none", or a key of STIFFNESS
    target: Target
    model: Model
    usual: Usual
    left: float  # the variance that the warps leave in a usual curve


class _Candidate(NamedTuple):
    freedom: str
    regression: Regression
    model: Model
    evidence: Evidence


def learn(searcher: Searcher, sample: Sample) -> tuple[Estimate, list[float]]:
    """The estimate, and the search's misfit after each round.

    The regression is started from a free search and from a stiff one. The evidence for each
    result, and for no warps at all, decides how freely curves are warped.
    """
    shape = searcher.shape
    if shape is None and not sample.pins and np.ptp(sample.curves, axis=0).max() < 1e-9:
        return _learn_from_one(searcher, sample.where(np.arange(1))), [0.0]
    match = searcher.freely(sample)
    odd = Usual.of(sample.curves, match.warps, shape).is_odd(sample.curves, match.warps)
    if odd.any() and (~odd).sum() > 1:
        sample = sample.where(~odd)
        match = searcher.freely(sample)
    unwarped = Evidence.of(left_over(sample.curves, sample.still(), shape))
    margin = _MARGIN + _DECISIVE / len(sample.curves)
    best = _try(searcher, sample, match.freedom, w.smoothed(match.warps, _START_BANDWIDTH))
    if best.evidence.unexplained > min(EXPLAINED, _NEARLY_ALL * unwarped.unexplained):
        slight = _try(searcher, sample, "slight", searcher.stiffly(sample).warps)
        best = best if best.evidence.beats(slight.evidence, margin) else slight
    freedom, regression = best.freedom, best.regression
    if not best.evidence.beats(unwarped, margin):
        if searcher.search.shift < 1:  # the timing may lie beyond the user's limit
            return learn(searcher.without_max_shift(), sample)
        freedom, regression = "none", Regression.of(sample, sample.still(), regression.limits)
    model = regression.learn(best.model.prior, shape)
    warps = sample.still() if freedom == "none" else regression.warps
    usual = Usual.of(sample.curves, warps, shape)
    left = float(np.median(unexplained(left_over(sample.curves, warps, usual.shape))))
    return Estimate(freedom, searcher.target(sample, warps), model, usual, left), match.history


def align(searcher: Searcher, estimate: Estimate, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """Each curve's warp, and whether the curve is too odd to be given one."""
    is_still = estimate.freedom == "none"
    warps = sample.still() if is_still else _warps(searcher, estimate, sample)
    if estimate.freedom in ("none", "slight"):
        _free_the_stragglers(searcher, estimate, sample, warps)
    odd = estimate.usual.is_odd(sample.curves, warps)
    return np.where(odd[:, None], sample.still(), warps), odd


def _warps(searcher: Searcher, estimate: Estimate, sample: Sample) -> np.ndarray:
    paths = searcher.paths(sample, estimate.target, estimate.freedom)
    regression = Regression.of(sample, paths, searcher.search)
    for _ in range(_STEPS_TO_ALIGN):
        regression.improve(estimate.model)
    return regression.warps


def _free_the_stragglers(
    searcher: Searcher, estimate: Estimate, sample: Sample, warps: np.ndarray
) -> None:
    """One curve may be far out of step where the rest are not. It gets a free warp, in place, if
    that explains nearly all of its misfit."""
    left = unexplained(left_over(sample.curves, warps, estimate.usual.shape))
    if (rows := np.flatnonzero(BEYOND_DOUBT * left > estimate.left)).size:
        some, model = sample.where(rows), replace(estimate.model, prior=_usual_prior(sample))
        free = _warps(searcher, replace(estimate, freedom="free", model=model), some)
        after = unexplained(left_over(some.curves, free, estimate.usual.shape))
        better = after < BEYOND_DOUBT * left[rows]
        warps[rows[better]] = free[better]


def _try(searcher: Searcher, sample: Sample, freedom: str, warps: np.ndarray) -> _Candidate:
    regression = Regression.of(sample, warps, searcher.search)
    prior = Prior.of_size(float(np.mean((warps - regression.grid) ** 2)), regression.length)
    for _ in range(_STEPS_TO_CHOOSE):
        model = regression.learn(prior, searcher.shape)
        prior = model.prior
    left = left_over(sample.curves, regression.warps, searcher.shape)
    return _Candidate(freedom, regression, model, Evidence.of(left, regression.complexity))


def _learn_from_one(searcher: Searcher, sample: Sample) -> Estimate:
    """One shape says nothing about warps, so later curves are aligned to it as is usual."""
    shape, prior = sample.curves[0], _usual_prior(sample)
    model = Regression.of(sample, sample.still(), searcher.search).learn(prior, shape)
    target, nothing_is_odd = sample.views.target(sample.still()), Usual(shape, 0.0, 0.0, 0.0)
    return Estimate("free", target, replace(model, prior=prior), nothing_is_odd, 0.0)


def _usual_prior(sample: Sample) -> Prior:
    return Prior.of_size(_USUAL_SHIFT**2, sample.curves.shape[2])
