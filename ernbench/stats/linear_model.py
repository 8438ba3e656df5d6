"""A linear model at every point of a curve, and a test of a term anywhere along it.

Effects are generalised least squares, with a random level for each subject. A term's statistic at a
point is its sum of squares over a partly cluster-robust variance, for unequal spreads. The
largest along the curve is judged by the wild cluster bootstrap: each subject's residuals under the
null are multiplied by a random sign, and the model is fitted again.

A refit is linear in the signs, so all of them together are one matrix product.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ernbench.support import chunks

# This many times the mean variance along the curve is added to that at each point, so that a
# trifling difference cannot stand out where the curves hardly vary.
_FLOOR = 0.4
# So much of the ordinary variance is added to the robust one. Alone, that is often too small in a
# small group of skewed values.
_POOLED = 1.0
_ROUNDING = 1e-5  # of float32, over a sum
_MOST_CORRELATION = 0.999  # within a subject
_ALONE = 0.99  # a subject with this leverage decides an effect by itself


class Test(NamedTuple):
    statistics: np.ndarray  # (points,); 0 where the term cannot be estimated
    largest: np.ndarray  # (resamples,): along the curve. The first is that of the data
    variances: np.ndarray  # (points,): what the statistics were divided by


class _Scores(NamedTuple):
    """Under signs s, the variance is squares + Σ c·(weights·c − 2·s·crossed), with c = s·fits."""

    effects: np.ndarray  # (subjects, the term's columns, points)
    fits: np.ndarray  # (subjects, all columns, points)
    crossed: np.ndarray  # likewise
    weights: np.ndarray  # (all columns, points)
    squares: np.ndarray  # (points,)


@dataclass(frozen=True, eq=False)
class LinearModel:
    """Of one channel. At each point it uses the rows that were observed there."""

    design: np.ndarray  # (rows, columns)
    subjects: np.ndarray  # (rows,), numbered from 0 and in order
    values: np.ndarray  # (rows, points), with NaN where nothing was observed

    @cached_property
    def coefficients(self) -> np.ndarray:
        """(columns, points); NaN for one that the observed rows do not determine."""
        found = np.full((self.design.shape[1], self.values.shape[1]), np.nan)
        for points, design, values in self._whitened:
            inverse = np.linalg.pinv(design, 1e-9)
            is_known = np.diag(inverse @ design)[:, None] > 1 - 1e-6
            found[:, points] = np.where(is_known, inverse @ values, np.nan)
        return found

    def test(
        self,
        columns: np.ndarray,
        signs: np.ndarray,
        bias: np.ndarray | None = None,
        under_null: bool = True,
    ) -> Test:
        """Of the term with these columns.

        Args:
            signs: (resamples, subjects). Its first row is all 1.
            bias: (columns, points). Only what passes effects of this size counts as evidence.
            under_null: or else the residuals are those of the whole model, as a band needs.
        """
        scores = self._scores(columns, under_null)
        count, width, points = scores.fits.shape
        scale = np.sqrt(scores.squares.mean()) or 1.0
        table = np.concatenate(scores[:3], axis=1).reshape(count, -1) / scale
        table, weights = table.astype(np.float32), scores.weights.astype(np.float32)
        squares = (scores.squares / scale**2).astype(np.float32)
        share = _FLOOR / max(int(np.count_nonzero(squares)), 1)
        largest = np.empty(len(signs))
        for rows in reversed(chunks(len(signs), table.shape[1], values=1 << 18)):
            sums = (signs[rows].astype(np.float32) @ table).reshape(
                rows.stop - rows.start, -1, points
            )
            effects, fits, crossed = np.split(sums, [-2 * width, -width], axis=1)
            variances = squares + np.einsum("bkp,bkp->bp", fits, weights * fits - 2 * crossed)
            variances += share * np.abs(variances.sum(axis=1, keepdims=True)) + _ROUNDING
            statistics = np.einsum("bkp,bkp->bp", effects, effects) / variances
            largest[rows] = statistics.max(axis=1)
        found, variances = np.sqrt(statistics[0], dtype=float), variances[0] * scale**2
        if bias is not None:
            found -= self._sizes(columns, np.nan_to_num(bias)) / np.sqrt(variances + 1e-300)
        largest[0] = found.max(initial=0.0) ** 2
        return Test(found.clip(0) ** 2, largest, variances)

    def margins(self, column: int, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For a band round one coefficient: its floored standard error at each point, and the
        largest of its errors over those, in each resample."""
        test = self.test(np.array([column]), signs, under_null=False)
        errors = np.full(self.values.shape[1], np.nan)
        for points, design, _ in self._whitened:
            size = np.linalg.norm(np.linalg.pinv(design, 1e-9)[column])
            errors[points] = size * np.sqrt(test.variances[points])
        return errors, np.sqrt(test.largest[1:])

    def can_test(self, columns: np.ndarray) -> bool:
        """Whether at least two subjects bear on every part of a term, if all rows are observed."""
        return self._parts(self.design, columns) is not None

    def _sizes(self, columns: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        """At each point, the root of the sum of squares that a term with these would have."""
        sizes = np.empty(self.values.shape[1])
        for points, design, _ in self._whitened:
            others, own = _basis(np.delete(design, columns, axis=1)), design[:, columns]
            own = own - others @ (others.T @ own)
            sizes[points] = np.linalg.norm(own @ coefficients[:, points], axis=0)
        return sizes

    def _by_subject(self, rows: np.ndarray) -> np.ndarray:
        if len(self._firsts) == len(rows):
            return rows
        return np.add.reduceat(rows, self._firsts)

    @cached_property
    def _firsts(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.subjects, prepend=-1))

    def _patterns(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """The points at which the same rows are observed, and the design and the values there, with
        0 in the other rows."""
        is_seen, by_pattern = ~np.isnan(self.values), dict[bytes, list[int]]()
        for point, seen in enumerate(is_seen.T):
            by_pattern.setdefault(seen.tobytes(), []).append(point)
        for points in map(np.array, by_pattern.values()):
            design = self.design * is_seen[:, points[:1]]
            yield points, design, np.nan_to_num(self.values[:, points])

    @cached_property
    def _whitened(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """`_patterns`, less so much of each subject's mean that its rows become uncorrelated."""
        if len(self._firsts) == len(self.subjects):
            return list(self._patterns())
        correlation, whitened = self._correlation(), []
        for points, *parts in self._patterns():
            seen = parts[0][:, :1]  # the intercept
            counts = self._by_subject(seen).clip(1)
            share = 1 - np.sqrt((1 - correlation) / (1 - correlation + counts * correlation))
            design, values = (
                part - seen * (share * self._by_subject(part) / counts)[self.subjects]
                for part in parts
            )
            whitened.append((points, design, values))
        return whitened

    def _correlation(self) -> float:
        """Of two rows of one subject, from the ordinary residuals at all points."""
        squares = products = rows = pairs = 1e-300
        for points, design, values in self._patterns():
            basis = _basis(design)
            residuals = values - basis @ (basis.T @ values)
            counts, own = self._by_subject(design[:, 0]), np.square(residuals).sum()
            squares, rows = squares + own, rows + counts.sum() * len(points)
            products += np.square(self._by_subject(residuals)).sum() - own
            pairs += counts @ (counts - 1) * len(points)
        return float(np.clip(products / max(pairs, 1) / (squares / rows), 0, _MOST_CORRELATION))

    def _parts(self, design: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, ...] | None:
        """Orthonormal bases of the other columns and of what the term adds, and each subject's
        weight in the variance, which makes up for its leverage as HC2 does."""
        others = _basis(np.delete(design, columns, axis=1))
        own = design[:, columns] / (np.linalg.norm(design[:, columns], axis=0) + 1e-300)
        term = _basis(own - others @ (others.T @ own), normalise=False)
        if not term.size:
            return None
        overlaps = self._by_subject(term[:, :, None] * np.c_[others, term][:, None])
        sizes = self._by_subject(np.square(term)).sum(axis=1)
        leverages = np.square(overlaps).sum(axis=(1, 2)) / (sizes + 1e-12)
        if leverages.max() > _ALONE:
            return None
        return others, term, overlaps, 1 / (1 - leverages)

    def _scores(self, columns: np.ndarray, under_null: bool) -> _Scores:
        count, width, length = len(self._firsts), self.design.shape[1], self.values.shape[1]
        fits, crossed = np.zeros((2, count, width, length))
        scores = _Scores(
            np.zeros((count, len(columns), length)),
            *(fits, crossed, np.zeros((width, length)), np.zeros(length)),
        )
        for points, design, values in self._whitened:
            if not (parts := self._parts(design, columns)):
                continue
            others, term, overlaps, weights = parts
            basis = np.c_[others, term]
            fitted = others if under_null else basis
            residuals = values - fitted @ (fitted.T @ values)
            residuals *= np.abs(residuals).max(axis=0) > 1e-10 * np.abs(values).max()
            # In this basis, a refit's share of the variance is a plain sum of squares.
            sizes, turn = np.linalg.eigh(np.einsum("g,gqk,gql->kl", weights, overlaps, overlaps))
            effects = self._by_subject(term[:, :, None] * residuals[:, None])
            used = slice(basis.shape[1])
            scores.effects[:, : term.shape[1], points] = effects
            fits[:, used, points] = self._by_subject(
                (basis @ turn)[:, :, None] * residuals[:, None]
            )
            crossed[:, used, points] = weights[:, None, None] * (overlaps @ turn).mT @ effects
            pooled = _POOLED * term.shape[1] / max(np.count_nonzero(design[:, 0]) - len(turn), 1)
            scores.weights[used, points] = sizes[:, None] - pooled
            scores.squares[points] = weights @ np.square(effects).sum(axis=1)
            scores.squares[points] += pooled * np.square(residuals).sum(axis=0)
        return scores


def p_values(tests: list[Test]) -> np.ndarray:
    """(channels, points), each corrected for all of them."""
    largest = np.sort(np.max([test.largest for test in tests], axis=0))
    statistics = np.array([test.statistics for test in tests])
    return 1 - np.searchsorted(largest, statistics * (1 - 100 * _ROUNDING)) / len(largest)


def random_signs(count: int, subjects: int, seed: int) -> np.ndarray:
    """(1 + count, subjects). The first row leaves the data as it is."""
    signs = 2 * np.random.default_rng(seed).integers(0, 2, (1 + count, subjects), np.int8) - 1
    signs[0] = 1
    return signs


def _basis(columns: np.ndarray, normalise: bool = True) -> np.ndarray:
    if normalise:
        columns = columns / (np.linalg.norm(columns, axis=0) + 1e-300)
    vectors, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, sizes > 1e-7]
