"""The sections that sum up across data sets: means, ranks, tests, and scaling."""

from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ernbench.records import digest
from ernbench.report import figures
from ernbench.report.blocks import Picture, Section, Table, best_in_bold, figure
from ernbench.report.results import RATIOS, Results, geometric_mean
from ernbench.report.statistics import ALPHA, RANKED, Group, Ranking, exponent, rank
from ernbench.support import counted, listing

_FEWEST_FOR_PICTURES = 3
_COSTS = {"fit_seconds": "Fit (s)", "align_seconds": "Align (s)", "memory": "Added memory (MB)"}


def picture(name: str, caption: str, draw: Any, content: Any, shown: pd.DataFrame) -> Picture:
    return Picture(name, caption, partial(draw, content), digest(shown.to_csv()))


def compare(results: Results, group: Group, suffix: str, terms: str) -> Section:
    title = f"{counted(len(group.methods), 'method')} on {counted(len(group.datasets), 'data set')}"
    section = Section(title, tables=[_summary(results, group, suffix, terms)])
    if group.absent:
        section.text.append(f"No result at all, and so not compared: {listing(group.absent)}.")
    for ranking in group.rankings.values():
        name, slug = RANKED[ranking.score], RANKED[ranking.score].replace(" ", "-") + suffix
        section.text.append(_findings(results, ranking))
        if len(ranking.values) < 2 or len(group.methods) < 2:
            continue
        section.tables.append(_tests(ranking, f"tests-{slug}"))
        if len(ranking.values) >= _FEWEST_FOR_PICTURES:
            bar = f"A bar joins methods that Wilcoxon with Holm cannot tell apart at {ALPHA}."
            scatter = f"Pairs of methods on {name}, with a point for each data set."
            section.pictures.extend(
                [
                    picture(
                        f"ranks-{slug}", bar, figures.critical_difference, ranking, ranking.values
                    ),
                    picture(f"pairs-{slug}", scatter, figures.pairwise, ranking, ranking.values),
                ]
            )
    for k, (machine, times) in enumerate(results.times.groupby("machine"), 1):
        section.pictures.extend(_pareto(results, group, machine, times, f"pareto-{k}{suffix}"))
    return section


def _summary(results: Results, group: Group, suffix: str, terms: str) -> Table:
    done = (results.matrix("status").loc[group.datasets, group.methods] == "ok").sum()
    header = ["Method", "Finished"]
    columns = [group.methods, [f"{done[m]} of {len(group.datasets)}" for m in group.methods]]

    def add(heading: str, values: pd.Series, highest: bool = False) -> None:
        header.append(heading)
        columns.append(best_in_bold([figure(v, digits=3) for v in values], values, highest))

    for score, ranking in group.rankings.items():
        if score == "centred_ratio":
            for ratio in RATIOS:
                values = results.matrix(ratio).loc[ranking.values.index, group.methods]
                add(ratio.removesuffix("_ratio").capitalize(), geometric_mean(values))
        else:
            add(RANKED[score].capitalize(), ranking.values.mean(), score == "accuracy")
        add(f"Rank on {RANKED[score]}", ranking.ranks)
    counts = "; ".join(f"{RANKED[s]}, {len(r.values)}" for s, r in group.rankings.items())
    caption = (
        "Variances are geometric means of ratios to the unaligned, and the rest are means, over "
        f"the data sets on which every method has a figure ({counts}). {terms}"
    )
    rows = [list(row) for row in zip(*columns, strict=True)]
    return Table(f"summary{suffix}", caption, header, rows, terminal=not suffix)


def _findings(results: Results, ranking: Ranking) -> str:
    name, count = RANKED[ranking.score], len(ranking.values)
    text = f"Tests on {name} cover {counted(count, 'data set')}."
    if ranking.left_out:
        text += (
            " Left out for all methods, because a job has no result or a ratio is undefined: "
            f"{listing(ranking.left_out)}."
        )
    if not np.isnan(ranking.friedman):
        text += f" Friedman's test gives p = {ranking.friedman:.3g}."
    networks = [m for m in results.in_role("subject") if m in ranking.ranks]
    ours = results.in_role("subject", "variant")
    rivals = [m for m in ranking.ranks.index if m not in ours]
    if networks and rivals and count:
        text += _verdict(ranking, name, networks[0], rivals)
        if ranking.score == "centred_ratio":
            values = results.matrix("elastic_ratio").loc[ranking.values.index, ranking.ranks.index]
            text += _verdict(rank("elastic_ratio", values), "elastic variance", networks[0], rivals)
    return text


def _verdict(ranking: Ranking, name: str, ern: str, rivals: list[str]) -> str:
    """Names every baseline that beats the paper's network, on average or on most data sets."""
    values, wins = ranking.values, ranking.wins
    means = geometric_mean(values) if ranking.score in RATIOS else values.mean()
    losses = -means if ranking.score == "accuracy" else means
    better = [
        f"{m} (on {wins.loc[m, ern]} of {len(values)})"
        for m in rivals
        if losses[m] < losses[ern] or wins.loc[m, ern] > wins.loc[ern, m]
    ]
    if not better:
        return f" No baseline beats {ern} on {name}, either on average or on most data sets."
    return (
        f" The paper's network, {ern}, is beaten on {name}, on average or on most data sets, by "
        f"{', '.join(better)}."
    )


def _tests(ranking: Ranking, name: str) -> Table:
    wins, count = ranking.wins, len(ranking.values)
    order = sorted(ranking.ranks.index, key=lambda method: (ranking.ranks[method], method))
    rows = [
        [a, b, str(wins.loc[a, b]), str(count - wins.loc[a, b] - wins.loc[b, a])]
        + [str(wins.loc[b, a]), f"{ranking.holm.loc[a, b]:.3g}"]
        for a, b in combinations(order, 2)
    ]
    caption = (
        f"Two-sided Wilcoxon signed-rank tests on {RANKED[ranking.score]} over {count} data sets, "
        "with Holm's correction."
    )
    return Table(name, caption, ["Method", "Against", "Wins", "Ties", "Losses", "p"], rows, 2)


def _pareto(
    results: Results, group: Group, machine: Any, times: pd.DataFrame, name: str
) -> list[Picture]:
    methods = [m for m in group.methods if m not in results.in_role("control")]
    cells = times.droplevel("machine")[["centred_ratio", "align_seconds", "total_seconds"]]
    wide = cells.dropna().unstack().reindex(group.datasets)
    wide = wide.loc[:, wide.columns.isin(methods, "method")].dropna(axis=1, how="all").dropna()
    if wide.empty or len(wide.columns.unique("method")) < 2:
        return []
    points = geometric_mean(wide).unstack(0)
    caption = (
        f"Quality against time: geometric means over {counted(len(wide), 'data set')} on {machine}."
    )
    return [picture(name, caption, figures.pareto, points, points)]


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
        draw = partial(figures.scaling, costs=_COSTS)
        section.pictures.append(picture(f"scaling-{k}", f"Cost on {machine}.", draw, own, own))
    return [section] if section.tables else []
