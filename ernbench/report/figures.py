"""The figures that compare methods."""

from math import comb
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ernbench.plots.style import colour
from ernbench.report.statistics import RANKED, Ranking, undivided

_MOST_PAIRS = 15


def _look(method: str, methods: list[str]) -> dict[str, Any]:
    """A method's colour and marker, the same in every figure of a report."""
    k = methods.index(method)
    return {"color": colour(k), "marker": "osD^v"[k % 5]}


def critical_difference(ranking: Ranking) -> Figure:
    """Each method at its mean rank, and a bar beside each run of them that no test parts."""
    ranks, runs = ranking.ranks.sort_values(kind="stable"), undivided(ranking)
    figure = Figure(figsize=(6, 0.9 + 0.2 * len(ranks)), layout="constrained")
    axes, beside = figure.subplots(
        1, 2, sharey=True, width_ratios=[24, len(runs) + 1], gridspec_kw={"wspace": 0}
    )
    rows = np.arange(len(ranks))
    axes.grid(axis="y", color="0.85")
    axes.plot(ranks, rows, "o", color="0.1", ms=4, clip_on=False)
    axes.set_yticks(rows, [f"{name}  {rank:.2f}" for name, rank in ranks.items()], size=9)
    axes.set(xlim=(1, max(len(ranks), 2)), ylim=(len(ranks) - 0.5, -0.5))
    axes.set_xlabel(
        f"Mean rank on {RANKED[ranking.score]}, {len(ranking.values)} {ranking.unit}s (1 is best)"
    )
    axes.spines[["top", "right"]].set_visible(False)
    for k, (first, last) in enumerate(runs):
        beside.plot([k, k], [first, last], color="0.1", lw=2.5)
    beside.set_xlim(-1, len(runs))
    beside.set_axis_off()
    return figure


def pairwise(ranking: Ranking) -> Figure:
    """Every pair of methods or, where they are many or there is a reference, one against each."""
    pairs = ranking.pairs(not ranking.reference and comb(len(ranking.ranks), 2) <= _MOST_PAIRS)
    tall = -(-len(pairs) // 5)
    wide = -(-len(pairs) // tall)
    figure = Figure(figsize=(2.6 * wide + 0.4, 2.7 * tall), layout="constrained")
    for k, (a, b) in enumerate(pairs, 1):
        axes, values = figure.add_subplot(tall, wide, k), ranking.values[[a, b]]
        ends = [values.min(axis=None), values.max(axis=None)]
        axes.plot(ends, ends, color="0.6", lw=0.8)
        axes.scatter(values[a], values[b], s=12)
        axes.set(xlabel=a, ylabel=b)
        axes.set_title(f"{a} wins {ranking.wins.loc[a, b]}, loses {ranking.wins.loc[b, a]}", size=9)
    return figure


def pareto(points: pd.DataFrame, score: str, methods: list[str]) -> Figure:
    """Methods by their mean error against each of their two times."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    labels = {"align_seconds": "Seconds to align", "total_seconds": "Seconds to fit and align"}
    for axes, (time, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
        ordered = points.sort_values(time)
        front = ordered[ordered[score] <= ordered[score].cummin()]
        axes.step(front[time], front[score], where="post", color="0.5", label="Pareto front")
        for name, point in points.iterrows():
            look = _look(name, methods)
            axes.scatter(point[time], point[score], label=f" {name}", zorder=3, **look)
        span = points[time].min() / 4, points[time].max() * 4  # over a decade, for its labels
        axes.set(
            xscale="log",
            xlim=span,
            xlabel=label,
            ylabel=f"{RANKED[score].capitalize()} over unaligned\n(lower is better)",
        )
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


def bars(ratios: pd.DataFrame, methods: list[str]) -> Figure:
    """The paper's figure 6: the variance that each method leaves, by data set."""
    import seaborn as sns

    figure = Figure(figsize=(11, 4.2), layout="constrained")
    axes = figure.subplots()
    long = ratios.rename_axis(index="dataset", columns="method").stack().dropna()
    sns.barplot(
        long.rename("ratio").reset_index(),
        x="dataset",
        y="ratio",
        hue="method",
        hue_order=list(ratios.columns),
        palette={name: _look(name, methods)["color"] for name in ratios.columns},
        saturation=1,
        errorbar=None,
        ax=axes,
    )
    axes.set(xlabel="", ylabel="Variance over unaligned")
    axes.tick_params(axis="x", labelrotation=15, labelsize=8)
    if axes.get_legend():
        style = {"frameon": False, "title": None, "ncols": 1 + ratios.shape[1] // 14}
        sns.move_legend(axes, "upper left", bbox_to_anchor=(1, 1), **style)
    return figure


def scaling(points: pd.DataFrame, costs: dict[str, str], methods: list[str]) -> Figure:
    sweeps = points.groupby("sweep")
    figure = Figure(figsize=(12, 3.2 * len(sweeps)), layout="constrained")
    grid = figure.subplots(len(sweeps), len(costs), squeeze=False)
    for row, (sweep, own) in zip(grid, sweeps, strict=True):
        for axes, (cost, label) in zip(row, costs.items(), strict=True):
            for method, line in own.sort_values("size").groupby("method"):
                positive = np.where(line[cost] > 0, line[cost], np.nan)
                axes.loglog(line["size"], positive, label=f" {method}", **_look(method, methods))
            sizes = sorted(set(own["size"]))
            axes.set(xlabel=sweep, ylabel=label)
            axes.set_xticks([], minor=True)
            axes.set_xticks(sizes, [f"{size:,.0f}" for size in sizes])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure
