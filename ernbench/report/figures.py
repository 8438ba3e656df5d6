"""The figures that compare methods."""

import sys
from functools import partial
from inspect import getsource
from math import ceil, comb
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from ernbench.plots.style import colour
from ernbench.records import digest
from ernbench.report.blocks import Picture
from ernbench.report.results import RATIOS
from ernbench.report.statistics import RANKED, Ranking, undivided

_MOST_PAIRS = 15
_PAIRS_ACROSS = 5
_TICKS = {300: (1,), 30: (1, 3), 8: (1, 2, 5), 0: (1, 1.5, 2, 3, 5, 7)}  # by the span's ratio
_NARROW = 4.2  # inches; its text can still be read at the width of one column


def picture(
    name: str, caption: str, draw: Any, content: Any, narrow: bool = False, **options: Any
) -> Picture:
    """`content` is a table or a ranking. A picture is drawn again if it, or the code, changes."""
    is_table = isinstance(content, pd.DataFrame)
    data = content.to_csv() if is_table else [content.values.to_csv(), content.reference]
    source = digest([data, options, getsource(sys.modules[__name__])])
    return Picture(name, caption, partial(draw, content, **options), source, narrow)


def _look(method: str, methods: list[str]) -> dict[str, Any]:
    """A method's colour and marker, the same in every figure of a report."""
    k = methods.index(method)
    return {"color": colour(k), "marker": "osD^vPX"[k % 7]}


def _axis_label(score: str) -> str:
    if score in RATIOS:
        return f"{RANKED[score].capitalize()} over unaligned (lower is better)"
    return f"{RANKED[score].capitalize()} (higher is better)"


def means(ranking: Ranking, methods: list[str]) -> Figure:
    """The methods from best to worst, each with the interval of its gap to the anchor."""
    order = ranking.order
    anchor_mean = ranking.means[ranking.anchor]
    is_ratio = ranking.score in RATIOS
    figure = Figure(figsize=(_NARROW, 0.6 + 0.2 * len(order)), layout="constrained")
    axes = figure.subplots()
    axes.axvline(anchor_mean, color="0.6", lw=0.8)
    for row, method in enumerate(order):
        effect = ranking.effect(method, ranking.anchor)
        look = _look(method, methods)
        mean, low, high = anchor_mean * effect if is_ratio else anchor_mean + effect
        axes.plot([low, high], [row, row], color=look["color"], lw=1.2)
        axes.plot(mean, row, ms=5, **look)
    if is_ratio:  # few data sets give intervals so wide that the means would lie together
        least, most = ranking.means.min() / 4, ranking.means.max() * 4
        axes.set_xscale("log")
        axes.set_xlim(*np.clip(axes.get_xlim(), least, most))
        _plain_ticks(axes.xaxis)
    else:
        axes.set_xlim(*np.clip(axes.get_xlim(), 0, 1.01))
    axes.set_yticks(range(len(order)), order)
    axes.set_ylim(len(order) - 0.5, -0.5)
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel(_axis_label(ranking.score), size=8)
    return figure


def _plain_ticks(axis: Any) -> None:
    """A logarithmic axis with ticks such as 0.2 and 0.5."""
    low, high = axis.get_view_interval()
    subs = next(multiples for span, multiples in _TICKS.items() if high > span * low)
    axis.set_major_locator(LogLocator(subs=subs))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(NullLocator())


def critical_difference(ranking: Ranking) -> Figure:
    """Each method at its mean rank. A bar joins methods that do not differ significantly."""
    ranks = ranking.ranks.sort_values(kind="stable")
    runs = undivided(ranking)
    figure = Figure(figsize=(_NARROW, 0.6 + 0.2 * len(ranks)), layout="constrained")
    axes, beside = figure.subplots(
        1, 2, sharey=True, width_ratios=[24, len(runs) + 1], gridspec_kw={"wspace": 0}
    )
    rows = np.arange(len(ranks))
    axes.grid(axis="y", color="0.85")
    axes.plot(ranks, rows, "o", color="0.1", ms=4, clip_on=False)
    axes.set_yticks(rows, [f"{name}  {rank:.2f}" for name, rank in ranks.items()])
    axes.tick_params(labelsize=8)
    axes.set(xlim=(1, max(len(ranks), 2)), ylim=(len(ranks) - 0.5, -0.5))
    covered = f"{len(ranking.values)} {ranking.unit}s"
    figure.supxlabel(f"Mean rank on {RANKED[ranking.score]}, {covered} (1 is best)", size=8)
    axes.spines[["top", "right"]].set_visible(False)
    for k, (first, last) in enumerate(runs):
        beside.plot([k, k], [first, last], color="0.1", lw=2.5)
    beside.set_xlim(-1, len(runs))
    beside.set_axis_off()
    return figure


def pairwise(ranking: Ranking) -> Figure:
    """Every pair of methods or, where they are many or there is a reference, one against each."""
    are_few = comb(len(ranking.ranks), 2) <= _MOST_PAIRS
    pairs = ranking.pairs(every=are_few and not ranking.reference)
    n_rows = ceil(len(pairs) / _PAIRS_ACROSS)
    n_columns = ceil(len(pairs) / n_rows)
    figure = Figure(figsize=(2.6 * n_columns + 0.4, 2.7 * n_rows), layout="constrained")
    for k, (a, b) in enumerate(pairs, 1):
        axes = figure.add_subplot(n_rows, n_columns, k)
        values = ranking.values[[a, b]]
        ends = [values.min(axis=None), values.max(axis=None)]
        axes.plot(ends, ends, color="0.6", lw=0.8)
        axes.scatter(values[a], values[b], s=12)
        axes.set(xlabel=a, ylabel=b)
        axes.set_title(f"{a} wins {ranking.wins.loc[a, b]}, loses {ranking.wins.loc[b, a]}", size=9)
    return figure


def pareto(points: pd.DataFrame, score: str, methods: list[str]) -> Figure:
    """Methods by their mean score against each of their two times."""
    figure = Figure(figsize=(10, max(4, 0.25 * len(points) + 0.5)), layout="constrained")
    labels = {"align_seconds": "Seconds to align", "total_seconds": "Seconds to fit and align"}
    for axes, (time, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
        ordered = points.sort_values(time)
        losses = ordered[score] if score in RATIOS else -ordered[score]
        front = ordered[losses <= losses.cummin()]
        axes.step(front[time], front[score], where="post", color="0.5", label="Pareto front")
        for name, point in points.iterrows():
            look = _look(name, methods)
            axes.scatter(point[time], point[score], label=f" {name}", zorder=3, **look)
        span = points[time].min() / 4, points[time].max() * 4
        axes.set(
            xscale="log",
            xlim=span,
            xlabel=label,
            ylabel=_axis_label(score).replace(" (", "\n("),
        )
        _plain_ticks(axes.xaxis)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


def bars(cells: pd.DataFrame, methods: list[str]) -> Figure:
    """The paper's figure 6: the variance that each method leaves, by data set, lowest first."""
    ratios, spread = (cells[name].unstack(sort=False) for name in cells.columns)
    order = np.log(ratios).mean().sort_values(kind="stable").index
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    axes = figure.subplots()
    width = 0.8 / len(order)
    for k, method in enumerate(order):
        places = np.arange(len(ratios)) + (k + 0.5) * width - 0.4
        style = {"color": _look(method, methods)["color"], "error_kw": {"lw": 0.8}}
        axes.bar(places, ratios[method], width, yerr=spread[method], label=f" {method}", **style)
    axes.set_xticks(range(len(ratios)), ratios.index, rotation=15, size=8)
    axes.set_ylabel("Variance over unaligned")
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def scaling(points: pd.DataFrame, costs: dict[str, str], methods: list[str]) -> Figure:
    sweeps = points.groupby("sweep")
    figure = Figure(figsize=(12, 3.2 * len(sweeps)), layout="constrained")
    grid = figure.subplots(len(sweeps), len(costs), squeeze=False)
    for row, (sweep, sweep_points) in zip(grid, sweeps, strict=True):
        for axes, (cost, label) in zip(row, costs.items(), strict=True):
            for method, line in sweep_points.sort_values("size").groupby("method"):
                positive = np.where(line[cost] > 0, line[cost], np.nan)
                axes.loglog(line["size"], positive, label=f" {method}", **_look(method, methods))
            sizes = sorted(set(sweep_points["size"]))
            axes.set(xlabel=sweep, ylabel=label)
            axes.set_xticks([], minor=True)
            axes.set_xticks(sizes, [f"{size:,.0f}" for size in sizes])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure
