"""The whole model: the hidden Markov model finds the matches, and the mixed model refines them.

Whether the curves differ in timing at all is weighed by the mixed model's marginal likelihood.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ernbench.geometry.warps import resample
from ernbench.methods.elastic import markov
from ernbench.methods.elastic.levels import Level
from ernbench.methods.elastic.limits import Limits
from ernbench.methods.elastic.mixed import Mixed, Regression
from ernbench.methods.elastic.outliers import Usual
from ernbench.methods.elastic.samples import UNLIMITED, Samples

_MOST_ROWS = 4_096  # of the finest level; the mixed model uses every sample
_FEW = 0.05  # outliers below this share hardly move the paths, so those are not found again
_MARGIN = 5.0  # the log-evidence, for each curve, that warps gain by fitting smooth noise
_ALONE = 30.0  # what one curve must gain, to be warped where the rest are not
# Neither part's own variance allows for the model being wrong, which matters the more the more it
# leaves unexplained. These factors make nine in ten planted warps lie within 1.64 deviations.
_OF_MIXED, _OF_PATH = 37.0, 6.0


class Estimate(NamedTuple):
    warps: np.ndarray  # (n, points)
    variances: np.ndarray  # (n, points)
    evidence: np.ndarray  # (n,): the marginal log-likelihood of a sample, on average
    flag_reasons: np.ndarray


@dataclass(frozen=True)
class Model:
    levels: list[Level]
    moved: Mixed  # of the curves under their warps
    still: Mixed | None  # of the curves as they lie; None where that is ruled out
    chance: float  # that the set differs in timing
    usual: Usual
    places: np.ndarray | None  # of the landmarks
    raw: Mixed | None  # of the unsmoothed curves, which are the ones that are scored

    @property
    def length(self) -> int:
        return self.moved.template.shape[1]


def learn(
    samples: Samples,
    given: Samples | None,
    length: int,
    limits: Limits,
    raw: Samples | None = None,
    may_refit: bool = True,
) -> tuple[Model, list[float]]:
    """The model, and the history of its rounds. `given` is a template, and `raw` are the same
    curves unsmoothed, if they were smoothed."""
    levels, paths, history = markov.learn(samples, given, min(length, _MOST_ROWS), limits)
    limits = limits.placing_marks(samples, paths.warps)
    template = None if given is None else given.on_grid(length)
    warped = Regression(samples, length, limits, paths)
    first = warped.begin(template)
    agreement = warped.agreement(first.template, first.relevance)
    kept = Usual.of(agreement, samples.sizes).reasons(agreement, samples.sizes) == ""
    if may_refit and not kept.all():
        samples, raw = samples.where(kept), raw and raw.where(kept)
        if (~kept).mean() >= _FEW:
            return learn(samples, given, length, limits, raw, False)
        warped = Regression(samples, length, limits, markov.Paths(*(x[kept] for x in paths)))
        first = warped.begin(template)
    moved = warped.learn(template, first)
    usual = Usual.of(warped.agreement(moved.template, moved.relevance), samples.sizes)
    unwarped = Regression(samples, length, limits, None)
    still = unwarped.learn(template)
    log_odds = moved.trust * (warped.logs - unwarped.logs) - warped.laplace(moved)[0]
    chance = _chance_of_timing(samples, log_odds, moved, still)
    if chance < 0.5 and samples.reach.min() < 1:  # the timing may lie beyond `max_shift`
        unlimited = replace(samples, reach=samples.reach + UNLIMITED)
        return learn(unlimited, given, length, limits, raw, False)
    if chance < 0.5:  # these curves say nothing about the warps of later ones
        moved = replace(moved, prior=still.prior)
    of_raw = None
    if raw:
        of_raw = Regression(raw, length, limits, None, warped.posterior.warps).learn(None)
    parts = levels, moved, still if chance < 1 else None
    return Model(*parts, chance, usual, limits.places, of_raw), history


def _chance_of_timing(samples: Samples, log_odds: np.ndarray, moved: Mixed, still: Mixed) -> float:
    """Two measures count: the log-evidence, and the fall in the noise's logarithm with every octave
    counted alike, which still sees the peaks under loud hum. Warps gain some of both by fitting
    smooth noise, and more so in few curves with many samples."""
    n, count = len(samples), samples.counts().mean()
    evidence = max(log_odds.mean(), 0) * 50 / min(count, 100)
    falls = np.log(still.noise.mean(axis=2) / moved.noise.mean(axis=2)).mean(axis=1)
    fall = np.average(falls, weights=moved.relevance)
    margin = _MARGIN * (1 + 12 / (n + 4)) * min(count / 32, 1)
    return float(expit((evidence + 20 * fall - margin) * np.sqrt(n)).round(3))


def align(model: Model, samples: Samples, limits: Limits, raw: Samples | None = None) -> Estimate:
    """Where the set may have no timing, a warp is the average of the best one and of none. A curve
    that is far out of step gets its warp even so."""
    limits = replace(limits, places=model.places)
    paths = markov.align(model.levels, samples, limits)
    warped = Regression(samples, model.length, limits, paths).improve(model.moved)
    complexity, variances = warped.laplace(model.moved)
    warps, evidence = warped.posterior.warps, warped.logs - complexity / model.moved.trust
    if raw and model.raw:
        scored = Regression(raw, model.length, limits, None, warps).improve(model.raw)
        evidence += scored.logs - warped.logs
    agreement = warped.agreement(model.moved.template, model.moved.relevance)
    noise, misfit = model.moved.unexplained, 1 - agreement[0][:, None] ** 2
    variances *= _OF_MIXED * np.sqrt(noise / (1 + 8 * noise))
    variances += _OF_PATH * misfit.clip(0) * resample(paths.variances, warps.shape[1])
    if model.still:
        unwarped = Regression(samples, model.length, limits, None).improve(model.still)
        log_odds = model.moved.trust * (warped.logs - unwarped.logs) - complexity
        alone = expit(log_odds - _ALONE).round(3)
        share = model.chance + (1 - model.chance) * alone
        moves = warps - unwarped.still
        warps = unwarped.still + share[:, None] * moves
        variances = variances + (share * (1 - share))[:, None] * moves**2
        evidence = evidence if raw else share * evidence + (1 - share) * unwarped.logs
    reasons = model.usual.reasons(agreement, samples.sizes)
    is_blank = (reasons == "blank")[:, None]
    variances += is_blank * (warps - warped.still) ** 2
    warps = samples.unless_lost(np.where(is_blank, warped.still, warps))
    warps, variances = (resample(part, model.length) for part in (warps, variances))
    still = resample(warped.still, model.length)
    warps = warps.clip(still - samples.reach, still + samples.reach)
    return Estimate(warps, variances, evidence / samples.counts(), reasons)
