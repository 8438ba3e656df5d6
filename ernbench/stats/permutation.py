"""A permutation test for a difference between groups anywhere along a curve.

Its statistic is the largest variance between the groups at any point, over the variance there, so
one p-value covers the whole curve. Each permutation is a row of a matrix product.
`scipy.stats.permutation_test` would copy all the curves for each.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ernbench.support import InputError, chunks

# This many times a channel's mean variance is added to that at each point, so that a trifling
# difference cannot stand out where the curves hardly vary.
_FLOOR = 1.5
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Design:
    """The units that may change groups: curves, subjects, or the conditions within each subject."""

    unit_of: np.ndarray  # for each curve; −1 for one that is left out
    groups: np.ndarray  # of each unit
    blocks: np.ndarray | None  # the subject of each unit, where labels move only within subjects

    @classmethod
    def of(cls, groups: np.ndarray, subjects: np.ndarray | None) -> "Design":
        """A subject's trials in one group are averaged, since they are not independent."""
        if subjects is None:
            return cls(np.arange(len(groups)), groups, None)
        cells, unit_of = np.unique(np.c_[subjects, groups], axis=0, return_inverse=True)
        is_paired = np.bincount(cells[:, 0])[cells[:, 0]] > 1
        if not is_paired.any():
            return cls(unit_of.ravel(), cells[:, 1], None)
        if is_paired.mean() < 0.5:
            raise InputError(
                "A few subjects are in several groups, and most are in one. If different people "
                "share a subject's name, give them different ones; or else leave those few out."
            )
        number = np.where(is_paired, np.cumsum(is_paired) - 1, -1)
        return cls(number[unit_of.ravel()], cells[is_paired, 1], cells[is_paired, 0])

    def means(self, values: np.ndarray) -> np.ndarray:
        """Each unit's mean of (n, points) values, where NaN is not observed."""
        return _means(values, self.unit_of, len(self.groups))

    def shuffles(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """(1 + count, units): the true groups, and then random ones."""
        small = self.groups.astype(np.min_scalar_type(self.groups.max()))
        every = np.tile(small, (1 + count, 1))
        blocks = np.zeros(1) if self.blocks is None else self.blocks
        for block in np.split(every[1:], np.flatnonzero(np.diff(blocks)) + 1, axis=1):
            rng.permuted(block, axis=1, out=block)
        return every


class Test(NamedTuple):
    p: np.ndarray  # at each point, corrected for all of them
    statistics: np.ndarray


def test(design: Design, values: np.ndarray, shuffles: np.ndarray) -> Test:
    """`values` is (n, channels, T), with NaN where nothing was observed."""
    standardised, observed = _standardised(design, values)
    largest = np.empty(len(shuffles))
    statistics = np.empty(0)
    for rows in chunks(len(shuffles), standardised.shape[1], values=1 << 18):
        between = _between_groups(standardised, observed, shuffles[rows], design.groups.max() + 1)
        largest[rows] = between.max(axis=1)
        if rows.start == 0:  # the first shuffle has the true groups
            statistics = between[0]
    smaller = np.searchsorted(np.sort(largest), statistics * (1 - _ROUNDING) - _ROUNDING)
    return Test(1 - smaller / len(largest), statistics)


def _standardised(design: Design, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(units, points) values about their block's mean and over their spread, with 0 where they
    were not observed; and where they were."""
    units = design.means(values.reshape(len(values), -1))
    blocks = np.zeros(len(units), int) if design.blocks is None else design.blocks
    centred = units - _means(units, blocks, blocks.max() + 1)[blocks]
    observed = ~np.isnan(centred)
    centred = np.where(observed, centred, 0.0)
    variances = np.square(centred).sum(axis=0) / np.maximum(observed.sum(axis=0), 1)
    variances = variances.reshape(values.shape[1:])
    magnitudes = np.abs(np.nan_to_num(units)).reshape(-1, *values.shape[1:]).max(axis=(0, 2))
    floors = _FLOOR * variances.mean(axis=1) + np.square(_ROUNDING * magnitudes) + 1e-300
    return centred / np.sqrt(variances + floors[:, None]).ravel(), observed


def _between_groups(
    centred: np.ndarray, observed: np.ndarray, shuffles: np.ndarray, groups: int
) -> np.ndarray:
    """The sum of squares between groups, by shuffle and point.

    Group 0 needs no product of its own, since the sums of all groups add up to zero.
    """
    is_complete = observed.all()
    squares = first_sums = np.zeros(())
    first_sizes = observed.sum(axis=0)
    for group in range(1, groups):
        members = (shuffles == group).astype(float)
        sums = members @ centred
        sizes = members[0].sum() if is_complete else members @ observed
        squares = squares + np.square(sums) / np.maximum(sizes, 1)
        first_sums, first_sizes = first_sums - sums, first_sizes - sizes
    return squares + np.square(first_sums) / np.maximum(first_sizes, 1)


def group_means(design: Design, values: np.ndarray) -> np.ndarray:
    """(groups, points). Subjects weigh equally, and paired ones are compared with themselves."""
    units = design.means(values.reshape(len(values), -1))
    if design.blocks is not None:
        level = _means(units, np.zeros(len(units), int), 1)
        units = units - _means(units, design.blocks, design.blocks.max() + 1)[design.blocks] + level
    return _means(units, design.groups, design.groups.max() + 1)


def _means(values: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    members, seen = (labels == np.arange(count)[:, None]).astype(float), ~np.isnan(values)
    sizes = members @ seen
    return members @ np.where(seen, values, 0.0) / np.where(sizes > 0, sizes, np.nan)
