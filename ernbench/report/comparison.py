"""The sections that sum up across data sets: rankings, and the tests behind them."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ernbench.report import figures, reliability, verdicts
from ernbench.report.blocks import (
    ABOUT_PINCHING,
    HIGHER,
    LOWER,
    Block,
    Picture,
    ReportTable,
    Section,
    best_in_bold,
    figure,
)
from ernbench.report.figures import picture
from ernbench.report.merging import budget_text, budgets
from ernbench.report.results import RATIOS, Results, geometric_mean, pinch_mark
from ernbench.report.statistics import ALPHA, RANKED, Group, Ranking, mean_of_fields, slug
from ernbench.support import counted

_FEWEST_FOR_PICTURES = 3  # data sets
_MOST_NAMED = 2  # data sets in a title; more are only counted


def title(results: Results, group: Group) -> str:
    where = counted(len(group.finished), "data set")
    if 0 < len(group.finished) <= min(_MOST_NAMED, len(results.datasets) - 1):
        where = " and ".join(group.finished)
    text = f"{counted(len(group.methods), 'method')} on {where}"
    if drawn := [record for record in results.records if record.size]:
        draws = counted(max(record.resample for record in drawn) + 1, "draw")
        text += f" ({drawn[0].size}, {draws})"
    return f"{text}, {budget_text(budgets(results.records)[0])}"


def answer(results: Results, group: Group, suffix: str, terms: str, folded: bool) -> Section:
    """The ranking with its intervals, and quality against time."""
    suspects = reliability.suspects(results, group)
    blocks: list[Block] = [*suspects.values()]
    blocks += [verdicts.answer(results, ranking) for ranking in group.rankings.values()]
    blocks += verdicts.caveats(results, group)
    for ranking in filter(_has_pairs, group.rankings.values()):
        caption = (
            f"Mean {RANKED[ranking.score]}. A bar is the 95% interval of the method's gap to "
            f"{ranking.anchor}; where it crosses the line, that gap could be chance."
        )
        name = f"ranking-{slug(ranking.score)}{suffix}"
        blocks.append(
            picture(name, caption, figures.means, ranking, narrow=True, methods=results.palette)
        )
    if group.rankings:
        summary = _summary(results, group, suspects, suffix, terms)
    else:
        summary = variances(results, group, suffix, terms)
    blocks.append(replace(summary, name=f"summary{suffix}", terminal=not folded))
    blocks += [
        replace(block, terminal=False) if folded and isinstance(block, ReportTable) else block
        for block in reliability.blocks(results, group, suspects, suffix)
    ]
    for k, (machine, times) in enumerate(results.times.groupby("machine"), 1):
        blocks += _pareto(results, group, machine, times, f"pareto-{k}{suffix}")
    return Section(title(results, group), blocks, folded=folded, terminal=not folded)


def evidence(results: Results, group: Group, suffix: str) -> list[Block]:
    """The tests of one comparison, pair by pair."""
    blocks: list[Block] = []
    for ranking in filter(_has_pairs, group.rankings.values()):
        name = RANKED[ranking.score]
        count = len(ranking.values)
        stem = slug(ranking.score) + suffix
        text = f"{title(results, group)}: tests on {name} cover {counted(count, ranking.unit)}."
        if not np.isnan(ranking.friedman):
            text += f" Friedman's test gives p = {ranking.friedman:.3g}."
        if ranking.least_p > ALPHA:
            text += (
                f" With so few {ranking.unit}s, no pair of these methods can have a corrected p "
                f"below {ranking.least_p:.2g}, so judge by the effects and their intervals."
            )
        blocks += [text, _tests(ranking, f"tests-{stem}")]
        if count >= _FEWEST_FOR_PICTURES:
            bar = f"A bar joins methods that Wilcoxon with Holm cannot tell apart at {ALPHA}."
            scatter = f"Pairs of methods on {name}, with a point for each {ranking.unit}."
            blocks += [
                picture(f"ranks-{stem}", bar, figures.critical_difference, ranking, narrow=True),
                picture(f"pairs-{stem}", scatter, figures.pairwise, ranking),
            ]
    return blocks


def _has_pairs(ranking: Ranking) -> bool:
    return min(ranking.values.shape) > 1


def _heading(score: str) -> str:
    return RANKED[score].capitalize() + (HIGHER if score == "accuracy" else LOWER)


def _effect(ranking: Ranking, a: str, b: str) -> str:
    form = "{:#.3g}" if ranking.score in RATIOS else "{:+.3f}"
    mean, low, high = (form.format(value).rstrip(".") for value in ranking.effect(a, b))
    return f"{mean} ({low} to {high})"


def _in_order(group: Group) -> list[str]:
    """The best method on the first score that is ranked comes first."""
    return next((ranking.order for ranking in group.rankings.values()), group.methods)


def _summary(
    results: Results, group: Group, suspects: Collection[str], suffix: str, terms: str
) -> ReportTable:
    methods = _in_order(group)
    tries = results.tries()
    done = (results.matrix("status").loc[group.datasets, methods] == "ok").sum()
    names = [
        results.as_classifier(m) + (reliability.SUSPECT if m in suspects else "") for m in methods
    ]
    columns = [
        ["Method", *names],
        ["Finished", *(f"{done[method]} of {len(group.datasets)}" for method in methods)],
        ["Tries", *(tries.get(method, "") for method in methods)],
    ]
    for score, ranking in group.rankings.items():
        columns.append([_heading(score), *_best_of(ranking.means[methods], score)])
        if _has_pairs(ranking):
            anchor = ranking.anchor
            heading = f"Over {anchor}" if score in RATIOS else f"Minus {anchor}"
            gaps = ["" if m == anchor else _effect(ranking, m, anchor) for m in methods]
            columns.append([heading, *gaps])
        columns.append([f"Rank{LOWER}", *_best_of(ranking.ranks[methods], "rank")])
    header, *rows = map(list, zip(*columns, strict=True))
    return ReportTable(f"summary{suffix}", _summary_caption(results, group, terms), header, rows)


def _summary_caption(results: Results, group: Group, terms: str) -> str:
    counts = [
        f"{RANKED[score]}, {counted(len(ranking.values), ranking.unit)}"
        for score, ranking in group.rankings.items()
    ]
    caption = f"Means and mean ranks over what all these methods finished ({'; '.join(counts)}). "
    if any(score in RATIOS for score in group.rankings):
        caption += "Errors are geometric means of ratios to the unaligned. "
    caption += (
        "Brackets hold 95% intervals. Tries are the number of settings that a method chose "
        f"among. {terms}"
    )
    changed = [
        f"{method} ({options})"
        for method, options in results.changes().items()
        if method in group.methods
    ]
    if changed:
        caption += f" Not at their defaults: {'; '.join(changed)}."
    return caption


def _best_of(values: pd.Series, score: str) -> list[str]:
    return best_in_bold([figure(v, digits=3) for v in values], values, score == "accuracy")


def variances(results: Results, group: Group, suffix: str, terms: str) -> ReportTable:
    methods = _in_order(group)
    defined = results.matrix("centred_ratio").loc[group.datasets, methods].dropna().index
    uncentred, centred, elastic = (
        mean_of_fields(name, results.matrix(name).loc[defined, methods], results.fields)
        for name in ("variance_ratio", "centred_ratio", "elastic_ratio")
    )
    rows = []
    for method in methods:
        ratios = [uncentred[method], centred[method], elastic[method]]
        texts = [figure(ratio, digits=3) + pinch_mark(ratio, elastic[method]) for ratio in ratios]
        rows.append([method, *texts])
    caption = (
        f"Variances over the unaligned: geometric means over {counted(len(defined), 'data set')}, "
        f"in which fields weigh equally. No winner is declared on them. {ABOUT_PINCHING} {terms}"
    )
    header = ["Method", "Variance", "Centred", "Elastic"]
    return ReportTable(f"variances{suffix}", caption, header, rows)


def by_budget(results: Results) -> Section:
    """What tuning is worth to each method."""
    section = Section("Untuned and tuned")
    if not results.by_budget:
        return section
    for score in RANKED:
        values = results.matrix(score).dropna(axis=1, how="all").dropna()
        if values.empty:
            continue
        means = []
        for at_budget in results.by_budget.values():
            shared = at_budget.matrix(score).reindex(values.index).dropna(axis=1)
            means.append(mean_of_fields(score, shared, results.fields))
        wide = pd.concat(means, axis=1)
        wide = wide.sort_values(wide.columns[-1], ascending=score != "accuracy", kind="stable")
        columns = [_best_of(column, score) for _, column in wide.items()]
        rows = [list(row) for row in zip(wide.index, *columns, strict=True)]
        caption = (
            f"Mean {RANKED[score]} at each budget, over the {counted(len(values), 'data set')} on "
            f"which all have a figure. {'Higher' if score == 'accuracy' else 'Lower'} is better."
        )
        header = ["Method", *(budget_text(budget).capitalize() for budget in results.by_budget)]
        name = f"tuning-{slug(score)}"
        section.blocks.append(ReportTable(name, caption, header, rows, terminal=True))
    return section


def _tests(ranking: Ranking, name: str) -> ReportTable:
    """Every pair. Where no test could be significant, one method against each of the others."""
    count = len(ranking.values)
    can_tell = ranking.least_p <= ALPHA
    rows = []
    for a, b in ranking.pairs(every=can_tell):
        wins, losses = ranking.wins.loc[a, b], ranking.wins.loc[b, a]
        ties = count - wins - losses
        row = [a, b, str(wins), str(ties), str(losses), _effect(ranking, a, b)]
        if can_tell:
            row.append(f"{ranking.holm.loc[a, b]:.3g}")
        rows.append(row)
    effect = "Ratio" if ranking.score in RATIOS else "Difference"
    caption = (
        f"Pairs of methods on {RANKED[ranking.score]} over {count} {ranking.unit}s. The mean "
        f"{effect.lower()} has a 95% interval, which is not corrected for the number of pairs."
    )
    header = ["Method", "Against", "Wins", "Ties", "Losses", effect]
    if can_tell:
        caption += " p is of a two-sided Wilcoxon signed-rank test, with Holm's correction."
        header.append("p")
    return ReportTable(name, caption, header, rows, labels=2)


def _pareto(
    results: Results, group: Group, machine: Any, times: pd.DataFrame, name: str
) -> list[Picture]:
    if not group.rankings:
        return []
    score = next(iter(group.rankings))
    methods = [m for m in group.methods if m not in results.in_role("control")]
    costs = ["align_seconds", "total_seconds"]
    wide = times.droplevel("machine")[[score, *costs]].dropna().unstack().reindex(group.datasets)
    wide = wide.loc[:, wide.columns.isin(methods, "method")].dropna(axis=1, how="all").dropna()
    if wide.empty or len(wide.columns.unique("method")) < 2:
        return []
    fields = results.fields[wide.index]
    points = geometric_mean(geometric_mean(wide[costs], fields)).unstack(0)
    points[score] = mean_of_fields(score, wide[score], fields)
    caption = (
        f"Quality against time, over {counted(len(wide), 'data set')} on {machine}. Times are "
        "geometric means, and leave out tuning. No method beats one on the line at both."
    )
    return [picture(name, caption, figures.pareto, points, score=score, methods=results.palette)]
