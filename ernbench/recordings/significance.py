"""Tells occurrences from chance, by a mixture of two groups.

A match has a score, as Fisher's z, and a size and a duration, as logarithms. Those that chance
gives are known from noise, and those of the occurrences are learnt.
"""

import numpy as np
from scipy.special import gammaln

from ernbench.recordings.matches import Matches

_MARGIN = 5.0  # the log-evidence that it takes to find anything
_OF_EACH = 1.0  # and for each occurrence, since noise is not exactly like the recording
_WIDER = 1.15  # than their deviation: the tail of chance scores is heavier than a normal one
_BY_SIZE = 2.5  # times the deviation in shape
_FREEDOM = 4.0  # of each Student's t
_LEAST_SPREAD = 0.3  # of the occurrences' scores and sizes; a few may be alike by chance
_ANY_SIZE = 5.0  # the range of the sizes that any match could have
_OTHER_SHAPES = (
    0.5  # the share of the rest that is no noise, such as turns, and has any lower score
)
_ROUNDS = 5


def are_occurrences(matches: Matches, by_chance: Matches) -> np.ndarray:
    """Which matches are likelier to be occurrences than not."""
    z, sizes, durations = matches.z, matches.sizes, np.log(matches.stops - matches.starts)
    chance, spread = by_chance.z.mean(), _WIDER * by_chance.z.std() + 0.01
    in_shape = ((z - chance) / spread).clip(0)
    # An artefact is large too, so size can add only so much to what the shape says.
    in_size = (matches.gains - by_chance.gains.max()) / (by_chance.gains.std() + 1e-12)
    found = _worth_naming((in_shape**2 + in_size.clip(0, _BY_SIZE * in_shape) ** 2) / 2)
    for _ in range(_ROUNDS):
        if not found.any():
            break
        (usual, own_spread), (usual_size, size_spread) = _summary(z[found]), _summary(sizes[found])
        log_odds = np.log((found.sum() + 1) / ((~found).sum() + 1))
        log_odds += _log_density(sizes - usual_size, size_spread)
        log_odds -= np.log(_density_of_the_rest(sizes, ~found))
        duration, spread_of_durations = _summary(durations[found], _LEAST_SPREAD / 2)
        log_odds += _log_tail(durations - duration, spread_of_durations)
        # A better fit than usual is no less likely, nor is one that is worse than chance.
        log_odds += _log_density((z - usual).clip(None, 0), own_spread)
        by_noise = np.exp(_log_density((z - chance).clip(0), spread))
        found = log_odds > np.log(
            (1 - _OTHER_SHAPES) * by_noise + _OTHER_SHAPES * (z < usual) / usual
        )
        found &= z > chance - spread
    return found


def _worth_naming(log_ratios: np.ndarray) -> np.ndarray:
    """The best matches, where their log-likelihood ratios pay for saying which they are. That is
    the principle of minimum description length."""
    order, n = np.argsort(-log_ratios), len(log_ratios)
    k = np.arange(1, n + 1)
    naming = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
    gains = (log_ratios[order] - _OF_EACH).cumsum() - naming - _MARGIN
    return order.argsort() < np.argmax(np.r_[0.0, gains])


def _density_of_the_rest(sizes: np.ndarray, is_rest: np.ndarray) -> np.ndarray:
    """At each size, from the others nearby, and from one more that could have any size."""
    rest = np.sort(sizes[is_rest])
    nearby = np.diff(np.searchsorted(rest, [sizes - _LEAST_SPREAD, sizes + _LEAST_SPREAD]), axis=0)
    counts = (nearby[0] - is_rest) / (2 * _LEAST_SPREAD) + 1 / _ANY_SIZE
    return counts / (len(rest) - is_rest + 1)


def _summary(values: np.ndarray, least: float = _LEAST_SPREAD) -> tuple[float, float]:
    """A centre and a standard deviation that a few outliers do not move."""
    centre = np.median(values)
    return centre, max(1.48 * np.median(np.abs(values - centre)), least)


def _log_density(misses: np.ndarray, spread: float) -> np.ndarray:
    at_the_peak = gammaln((_FREEDOM + 1) / 2) - gammaln(_FREEDOM / 2) - np.log(np.pi * _FREEDOM) / 2
    return at_the_peak - np.log(spread) + _log_tail(misses, spread)


def _log_tail(misses: np.ndarray, spread: float) -> np.ndarray:
    return -(_FREEDOM + 1) / 2 * np.log1p((misses / spread) ** 2 / _FREEDOM)
