"""The sections that sum up across data sets: means, ranks, tests, and scaling."""

from functools import partial
from inspect import getsource
from typing import Any

import numpy as np
import pandas as pd

from ernbench.records import Role, digest
from ernbench.report import figures
from ernbench.report.blocks import (
    ABOUT_PINCHING,
    PINCHED,
    Picture,
    Section,
    Table,
    best_in_bold,
    figure,
)
from ernbench.report.results import RATIOS, Results, geometric_mean, looks_pinched
from ernbench.report.statistics import ALPHA, RANKED, Group, Ranking, exponent
from ernbench.support import counted, listing

_FEWEST_FOR_PICTURES = 3
_COSTS = {"fit_seconds": "Fit (s)", "align_seconds": "Align (s)", "memory": "Added memory (MB)"}


def picture(name: str, caption: str, draw: Any, content: Any, **options: Any) -> Picture:
    """`content` is a table or a ranking. A picture is drawn again if it, or the code, changes."""
    is_table = isinstance(content, pd.DataFrame)
    shown = content.to_csv() if is_table else [content.values.to_csv(), content.reference]
    source = digest([shown, options, getsource(figures)])
    return Picture(name, caption, partial(draw, content, **options), source)


def compare(results: Results, group: Group, suffix: str, terms: str) -> Section:
    title = f"{counted(len(group.methods), 'method')} on {counted(len(group.datasets), 'data set')}"
    section = Section(title, tables=[_summary(results, group, suffix, terms)])
    if group.absent:
        section.text.append(f"No result at all, and so not compared: {listing(group.absent)}.")
    if not group.rankings:
        section.text.append(
            "Nothing is ranked, because these results have no ground truth. In a suite, "
            "also_planted=rough-all adds one to any data set."
        )
    for ranking in group.rankings.values():
        name, slug = RANKED[ranking.score], RANKED[ranking.score].replace(" ", "-") + suffix
        section.text.append(_findings(results, ranking))
        if len(ranking.values) < 2 or len(group.methods) < 2:
            continue
        section.tables.append(_tests(ranking, f"tests-{slug}"))
        if len(ranking.values) >= _FEWEST_FOR_PICTURES:
            bar = f"A bar joins methods that Wilcoxon with Holm cannot tell apart at {ALPHA}."
            scatter = f"Pairs of methods on {name}, with a point for each {ranking.unit}."
            section.pictures.extend(
                [
                    picture(f"ranks-{slug}", bar, figures.critical_difference, ranking),
                    picture(f"pairs-{slug}", scatter, figures.pairwise, ranking),
                ]
            )
    for k, (machine, times) in enumerate(results.times.groupby("machine"), 1):
        section.pictures.extend(_pareto(results, group, machine, times, f"pareto-{k}{suffix}"))
    return section


def _summary(results: Results, group: Group, suffix: str, terms: str) -> Table:
    """The best method on the first score that is ranked comes first."""
    first = next(iter(group.rankings.values()), None)
    methods = (
        list(first.means.sort_values(ascending=first.score != "accuracy", kind="stable").index)
        if first
        else group.methods
    )
    done = (results.matrix("status").loc[group.datasets, methods] == "ok").sum()
    columns = {
        "Method": [results.as_classifier(method) for method in methods],
        "Finished": [f"{done[method]} of {len(group.datasets)}" for method in methods],
    }
    for score, ranking in group.rankings.items():
        name = RANKED[score]
        for heading, values, highest in (
            (name.capitalize(), ranking.means[methods], score == "accuracy"),
            (f"Rank on {name}", ranking.ranks[methods], False),
        ):
            columns[heading] = best_in_bold([figure(v, digits=3) for v in values], values, highest)
    defined = results.matrix("centred_ratio").loc[group.datasets, methods].dropna().index
    ratios = {
        name: geometric_mean(
            geometric_mean(results.matrix(name).loc[defined, methods], results.fields[defined])
        )
        for name in ("variance_ratio", "centred_ratio", "elastic_ratio")
    }
    for name, values in ratios.items():
        columns[name.removesuffix("_ratio").capitalize()] = [
            figure(value, digits=3) + PINCHED * looks_pinched(value, elastic)
            for value, elastic in zip(values, ratios["elastic_ratio"], strict=True)
        ]
    counts = [f"{RANKED[s]}, {counted(len(r.values), r.unit)}" for s, r in group.rankings.items()]
    counts.append(f"variances, {counted(len(defined), 'data set')}")
    caption = (
        "Errors and variances are geometric means of ratios to the unaligned, in which fields "
        f"weigh equally. Each covers what all methods have a figure for ({'; '.join(counts)}). No "
        f"winner is declared on a variance. {ABOUT_PINCHING} {terms}"
    )
    if changed := [f"{m} ({own})" for m, own in results.changes().items() if m in methods]:
        caption += f" Not at their defaults: {'; '.join(changed)}."
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return Table(f"summary{suffix}", caption, list(columns), rows, terminal=not suffix)


def _findings(results: Results, ranking: Ranking) -> str:
    name, count = RANKED[ranking.score], len(ranking.values)
    text = f"Tests on {name} cover {counted(count, ranking.unit)}."
    if ranking.left_out:
        text += (
            " Left out for all methods, because a job has no result or the score is undefined: "
            f"{listing(ranking.left_out)}."
        )
    if not np.isnan(ranking.friedman):
        text += f" Friedman's test gives p = {ranking.friedman:.3g}."
    if count and len(ranking.ranks) > 1 and ranking.least_p > ALPHA:
        text += (
            f" With so few {ranking.unit}s, no pair of these methods can have a corrected p below "
            f"{ranking.least_p:.2g}, so judge by the effects and their intervals."
        )
    judged: list[tuple[Role, str, list[str]]] = [
        ("default", "ernbench's own aligner", []),
        ("subject", "The paper's network", results.in_role("variant")),
    ]
    if ranking.reference and count and len(ranking.ranks) > 1:
        rivals = list(ranking.ranks.index.drop(ranking.reference))
        text += _verdict(ranking, "The reference", ranking.reference, rivals)
    for role, title, kin in judged:
        own = [m for m in results.in_role(role) if m in ranking.ranks and m != ranking.reference]
        rivals = [m for m in ranking.ranks.index if m not in own + kin]
        if own and rivals and count:
            text += _verdict(ranking, title, own[0], rivals)
    return text


def _verdict(ranking: Ranking, title: str, method: str, rivals: list[str]) -> str:
    """Names every rival that beats the method, on average or on most data sets."""
    name, wins, count = RANKED[ranking.score], ranking.wins, len(ranking.values)
    losses = -ranking.means if ranking.score == "accuracy" else ranking.means
    better = [
        f"{m} (on {wins.loc[m, method]} of {count})"
        for m in rivals
        if losses[m] < losses[method] - 1e-9 or wins.loc[m, method] > wins.loc[method, m]
    ]
    how = f"on average or on most {ranking.unit}s"
    if not better:
        return f" No rival beats {method} on {name}, either {how}."
    return f" {title}, {method}, is beaten on {name}, {how}, by {', '.join(better)}."


def _tests(ranking: Ranking, name: str) -> Table:
    """Every pair or, where no test could tell, one method against each of the others."""
    wins, count, can_tell = ranking.wins, len(ranking.values), ranking.least_p <= ALPHA
    rows = [
        [a, b, str(wins.loc[a, b]), str(count - wins.loc[a, b] - wins.loc[b, a])]
        + [str(wins.loc[b, a]), "{:.3g} ({:.3g} to {:.3g})".format(*ranking.effect(a, b))]
        + [f"{ranking.holm.loc[a, b]:.3g}"] * can_tell
        for a, b in ranking.pairs(every=can_tell)
    ]
    effect = "Ratio" if ranking.score in RATIOS else "Difference"
    caption = (
        f"Pairs of methods on {RANKED[ranking.score]} over {count} {ranking.unit}s. The mean "
        f"{effect.lower()} has a 95% interval, which is not corrected for the number of pairs."
    ) + " p is of a two-sided Wilcoxon signed-rank test, with Holm's correction." * can_tell
    header = ["Method", "Against", "Wins", "Ties", "Losses", effect] + ["p"] * can_tell
    return Table(name, caption, header, rows, 2)


def _pareto(
    results: Results, group: Group, machine: Any, times: pd.DataFrame, name: str
) -> list[Picture]:
    score = next((score for score in group.rankings if score in RATIOS), None)
    if score is None:
        return []
    methods = [m for m in group.methods if m not in results.in_role("control")]
    cells = times.droplevel("machine")[[score, "align_seconds", "total_seconds"]]
    wide = cells.dropna().unstack().reindex(group.datasets)
    wide = wide.loc[:, wide.columns.isin(methods, "method")].dropna(axis=1, how="all").dropna()
    if wide.empty or len(wide.columns.unique("method")) < 2:
        return []
    points = geometric_mean(geometric_mean(wide, results.fields[wide.index])).unstack(0)
    caption = (
        f"Quality against time: geometric means over {counted(len(wide), 'data set')} on {machine}."
    )
    return [picture(name, caption, figures.pareto, points, score=score, methods=results.methods)]


def scaling(results: Results) -> list[Section]:
    sweeps = {record.dataset: record.sweep for record in results.records if record.sweep}
    points = results.times.reset_index()
    points["sweep"] = points.dataset.map(sweeps)
    points["size"] = points.n_test.where(points.sweep == "n", points.length)
    points["memory"] = points.peak_memory_mb - points.base_memory_mb
    points = points[points.sweep.notna() & (points.status == "ok")]
    section = Section("Scaling")
    for k, (machine, own) in enumerate(points.groupby("machine"), 1):
        rows = [
            [method, sweep, f"{line['size'].min():,.0f} to {line['size'].max():,.0f}"]
            + [figure(exponent(line["size"], line[cost]), digits=3) for cost in _COSTS]
            for (method, sweep), line in own.groupby(["method", "sweep"])
        ]
        caption = f"Fitted exponents k of cost = c × size^k, on {machine}."
        header = ["Method", "Against", "Range", "Fit", "Align", "Added memory"]
        section.tables.append(Table(f"scaling-{k}", caption, header, rows, 3, terminal=True))
        options = {"costs": _COSTS, "methods": results.methods}
        section.pictures.append(
            picture(f"scaling-{k}", f"Cost on {machine}.", figures.scaling, own, **options)
        )
    return [section] if section.tables else []
