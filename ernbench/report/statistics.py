"""Ranks and tests across data sets, after Demšar (2006) and Benavoli et al. (2016)."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests

from ernbench.report.results import RATIOS, Results, geometric_mean

ALPHA = 0.05
# Only a score with a ground truth is ranked on.
RANKED = {"landmark_ratio": "landmark error", "warp_ratio": "warp error", "accuracy": "accuracy"}


@dataclass(frozen=True)
class Ranking:
    """Methods compared on one score, over the data sets on which they all have it."""

    score: str
    values: pd.DataFrame  # data sets by methods, complete; a field's data sets are one row
    unit: str  # what a row is: "data set" or "field"
    left_out: list[str]
    ranks: pd.Series  # mean rank; 1 is best
    friedman: float  # p; NaN for fewer than three methods
    holm: pd.DataFrame  # adjusted p of each pair
    wins: pd.DataFrame  # data sets on which the row beats the column
    reference: str | None = None  # the method that the reader cares about

    def pairs(self, every: bool) -> list[tuple[str, str]]:
        """Pairs in rank order, the anchor's first. Without `every`, only the anchor's pairs."""
        order = sorted(self.ranks.index, key=lambda m: (m != self.anchor, self.ranks[m], m))
        return [(a, b) for a, b in combinations(order, 2) if every or a == order[0]]

    @cached_property
    def means(self) -> pd.Series:
        return mean_of(self.score, self.values)

    @property
    def order(self) -> list[str]:
        """From the best mean to the worst."""
        return list(self.means.sort_values(ascending=self.score != "accuracy", kind="stable").index)

    @property
    def anchor(self) -> str:
        """The method that the others are set against: the reference, or else the best."""
        return self.reference or self.order[0]

    @property
    def least_p(self) -> float:
        """The lowest Holm p that the exact test can give, as when one method wins every row."""
        rows, methods = self.values.shape
        return min(1.0, comb(methods, 2) * 2.0 ** (1 - rows))

    def effect(self, a: str, b: str) -> np.ndarray:
        """a over b for ratios, and else a minus b: the mean, and Student's 95% interval.

        One row has no interval, which is then NaN.
        """
        values = np.log(self.values) if self.score in RATIOS else self.values
        effect = _with_interval(values[a] - values[b])
        return np.exp(effect) if self.score in RATIOS else effect

    def over_unaligned(self, method: str) -> np.ndarray:
        """`effect` against no alignment, for a score that is a ratio to that."""
        return np.exp(_with_interval(np.log(self.values[method])))


@dataclass(frozen=True)
class Group:
    """Methods that were all set to run on the same data sets."""

    datasets: list[str]
    methods: list[str]
    finished: list[str]  # the data sets on which all of them have a result
    absent: list[str]  # no result on any data set
    with_gaps: list[str]  # compared in another group, on fewer data sets
    rankings: dict[str, Ranking]
    reference: str | None
    is_main: bool  # no method was set to run on more data sets


def _with_interval(gaps: pd.Series) -> np.ndarray:
    quantile = stats.t.isf(0.025, len(gaps) - 1)
    return gaps.mean() + np.array([0, -1, 1]) * gaps.sem() * quantile


def slug(score: str) -> str:
    """A score's part in the name of a file."""
    return RANKED.get(score, score).replace("_", "-").replace(" ", "-")


def mean_of(score: str, values: pd.DataFrame, by: pd.Series | None = None) -> Any:
    """The geometric mean of ratios, and the plain mean of other scores."""
    if score in RATIOS:
        return geometric_mean(values, by)
    return (values if by is None else values.groupby(by)).mean()


def mean_of_fields(score: str, values: pd.DataFrame, fields: pd.Series) -> Any:
    """Each column's mean over data sets, in which every field weighs the same."""
    return mean_of(score, mean_of(score, values, fields[values.index]))


def rank(score: str, values: pd.DataFrame, fields: pd.Series | None = None) -> Ranking:
    """Data sets of one field are not independent, so they are reduced to one figure first."""
    complete = values.dropna()
    left_out = list(values.index.difference(complete.index, sort=False))
    unit = "data set"
    if fields is not None and fields[complete.index].duplicated().any():
        complete = mean_of(score, complete, fields[complete.index])
        unit = "field"
    losses = _losses(score, complete).round(9)
    names = list(values.columns)
    return Ranking(
        score=score,
        values=complete,
        unit=unit,
        left_out=left_out,
        ranks=losses.rank(axis=1).mean(),
        friedman=_friedman(losses),
        holm=_holm(losses, names),
        wins=pd.DataFrame({b: losses.lt(losses[b], axis=0).sum() for b in names}),
    )


def _losses(score: str, values: pd.DataFrame) -> pd.DataFrame:
    """The values on the scale that is tested, on which lower is better."""
    if score in RATIOS:
        return np.log(values)
    return -values if score == "accuracy" else values


def _friedman(losses: pd.DataFrame) -> float:
    n_rows, n_methods = losses.shape
    if n_methods < 3 or n_rows < 2:
        return np.nan
    all_tied = (losses.nunique(axis=1) == 1).all()
    return 1.0 if all_tied else stats.friedmanchisquare(*losses.to_numpy().T).pvalue


def _holm(losses: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Wilcoxon's p for each pair of methods, with Holm's correction."""
    holm = pd.DataFrame(1.0, names, names)
    pairs = list(combinations(sorted(names), 2))
    if pairs:
        raw = [_wilcoxon(losses[a] - losses[b]) for a, b in pairs]
        _, adjusted, *_ = multipletests(raw, method="holm")
        for (a, b), p in zip(pairs, adjusted, strict=True):
            holm.loc[a, b] = holm.loc[b, a] = p
    return holm


def undivided(ranking: Ranking) -> list[tuple[int, int]]:
    """The longest runs of methods, by their places in rank order, in which no pair differs."""
    order = ranking.ranks.sort_values(kind="stable").index
    differs = ranking.holm.loc[order, order].to_numpy() < ALPHA
    runs = []
    last = 0
    for first in range(len(order)):
        reach = last = max(last, first)
        while last + 1 < len(order) and not differs[first : last + 1, last + 1].any():
            last += 1
        if last > reach:
            runs.append((first, last))
    return runs


def _wilcoxon(differences: pd.Series) -> float:
    """Two-sided, without the zeros. Differences that only rounding tells apart are ties."""
    values = np.array([float(f"{difference:.7g}") for difference in differences if difference])
    return float(stats.wilcoxon(values).pvalue) if len(values) > 1 else 1.0


def groups(results: Results) -> list[Group]:
    """A comparison for each set of data sets on which some method was run, and more where gaps
    would hide results. The largest come first, after any with the reference."""
    status = results.matrix("status")
    planned = {m: frozenset(status.index[status[m].notna()]) for m in status.columns}
    largest_first = sorted(set(planned.values()), key=lambda names: (-len(names), sorted(names)))
    comparisons = []
    for k, covered in enumerate(largest_first):
        members = [method for method in planned if planned[method] >= covered]
        done = status.loc[status.index.isin(covered), members] == "ok"
        comparisons += [_group(results, done, part, is_main=k == 0) for part in _despite_gaps(done)]
    return sorted(
        comparisons,
        key=lambda group: (not group.reference, -len(group.methods) * len(group.finished)),
    )


def _despite_gaps(done: pd.DataFrame) -> list[list[str]]:
    """All methods with any result; then fewer, wherever that gains a tenth more data sets."""
    n_finished = done.sum().sort_values(ascending=False, kind="stable")
    order = n_finished.index[n_finished > 0]
    parts = []
    covered = 0
    for count in range(len(order), 0, -1):
        shared = done[order[:count]].all(axis=1).sum()
        if count == len(order) or (count > 1 and shared > 1.1 * covered):
            parts.append([method for method in done.columns if method in order[:count]])
            covered = shared
    return parts


def _group(results: Results, done: pd.DataFrame, methods: list[str], is_main: bool) -> Group:
    reference = next((method for method in results.references if method in methods), None)
    scores = {score: results.matrix(score).loc[done.index, methods] for score in RANKED}
    if scores["landmark_ratio"].notna().any(axis=None):  # real timing outranks planted timing
        del scores["warp_ratio"]
    others = done.drop(columns=methods).any()
    return Group(
        datasets=list(done.index),
        methods=methods,
        finished=list(done.index[done[methods].all(axis=1)]),
        absent=list(others.index[~others]),
        with_gaps=list(others.index[others]),
        rankings={
            score: replace(rank(score, values, results.fields), reference=reference)
            for score, values in scores.items()
            if values.notna().any(axis=None)
        },
        reference=reference,
        is_main=is_main,
    )


def exponent(sizes: pd.Series, costs: pd.Series) -> float:
    """The k of cost ∝ sizeᵏ, by least squares on logarithms."""
    known = (costs > 0) & (sizes > 0)
    if sizes[known].nunique() < 2:
        return np.nan
    return float(np.polyfit(np.log(sizes[known]), np.log(costs[known]), 1)[0])
