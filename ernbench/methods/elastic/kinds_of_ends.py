"""`ends="auto"`: keeps the ends pinned, unless other ones explain the curves far better."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ernbench.geometry.ends import OPEN, PERIODIC, PINNED, Ends
from ernbench.methods.elastic import markov
from ernbench.methods.elastic.limits import Limits
from ernbench.methods.elastic.mixed import Regression
from ernbench.methods.elastic.samples import Samples

POINTS = 49  # of the template on which the kinds are compared
_UNMODELLED = 0.03  # the share of a curve's variance that so quick a fit may leave in any case
# What other ends must gain in the log-likelihood of a sample: on average, or else in one curve.
# Periodic ends leave nothing out, so they need less.
_MARGINS, _IN_ONE = {OPEN: 0.45, PERIODIC: 0.3}, 2.5


def choose(
    read: Callable[[Ends], tuple[Samples, Samples | None]],
    closes: bool,
    shares: np.ndarray,
    limits: Limits,
) -> Ends:
    """`read` gives the curves, and any template of the user's, under a kind of ends. Only curves
    that close can be periodic. `shares` are their durations over the longest: a short record
    that fits as a part is likelier to be one."""
    limits = replace(limits, max_step=5, penalty=0.0, is_exact=False)  # the same for any options

    def log_likelihoods(ends: Ends, in_full: bool = False) -> np.ndarray:
        """Of a sample of each curve, under white noise. A faint curve has less say."""
        samples, given = read(ends)
        if in_full:
            paths = markov.learn(samples, given, POINTS, limits)[1]
        else:
            paths = markov.glance(samples, given, POINTS - 1, limits)
        fit = Regression(samples, POINTS, limits, paths)
        correlations = fit.agreement(given.on_grid(POINTS) if given else fit.mean())[0]
        say = np.minimum(samples.sizes / np.median(samples.sizes), 1)
        return -say * np.log1p((1 - correlations.clip(0) ** 2) / _UNMODELLED)

    def wins(ends: Ends, gains: np.ndarray) -> bool:
        in_one = (gains / shares**1.5 if ends.may_cut else gains).max() > _IN_ONE
        return bool(gains.mean() > _MARGINS[ends] or (gains.mean() > 0 and in_one))

    pinned = log_likelihoods(PINNED)
    # A kind is not tried where even a perfect fit would not win.
    kinds = [ends for ends in (OPEN, PERIODIC)[: 1 + closes] if wins(ends, -pinned)]
    others: dict[Ends, np.ndarray] = {ends: log_likelihoods(ends) for ends in kinds}
    best = max(others, key=lambda ends: others[ends].mean(), default=PINNED)
    if best is PINNED or not wins(best, others[best] - pinned):
        return PINNED
    # Large warps may be all that one round has missed.
    pinned = max(pinned, log_likelihoods(PINNED, True), key=np.mean)
    other = max(others[best], log_likelihoods(best, True), key=np.mean)
    return best if wins(best, other - pinned) else PINNED
