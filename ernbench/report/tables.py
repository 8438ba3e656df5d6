"""The tables that list results data set by data set."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from ernbench.datasets.archive import ucr_sizes
from ernbench.report.blocks import ABOUT_PINCHING, GAP, ReportTable, best_in_bold, figure
from ernbench.report.published import SOURCES, PublishedAccuracy, shipped_figures
from ernbench.report.results import Results, geometric_mean, pinch_mark
from ernbench.report.statistics import RANKED, slug
from ernbench.support import counted

_ABOUT_MARKS = (
    "† marks one that is no whole count of our test curves, and ‡ one from another split."
)
_MANY_GAPS = 10
_METHODS_A_TABLE = 10  # more would not fit across a page


def _by_dataset(results: Results, cells: pd.DataFrame) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each data set's cells by method, in the report's order."""
    lookup = {cell.Index: cell for cell in cells.itertuples()}
    methods = results.methods
    for dataset in results.datasets:
        by_method = {m: lookup[dataset, m] for m in methods if (dataset, m) in lookup}
        if by_method:
            yield dataset, by_method


def _value(cell: Any, column: str, digits: int = 4) -> str:
    if cell.status != "ok":
        return cell.status
    return figure(getattr(cell, column), getattr(cell, f"{column}_sd"), digits)


def _method(name: str, cell: Any) -> str:
    traits = []
    if isinstance(cell.search, str):
        traits.append(cell.search)
    if cell.protocol == "joint":
        traits.append("joint")
    return f"{name} ({', '.join(traits)})" if traits else name


def quality(results: Results, terms: str) -> ReportTable:
    """The paper's table 1, with the scores that keep its variance honest."""
    rows = []
    for dataset, cells in _by_dataset(results, results.cells):
        for method, cell in cells.items():
            if cell.status != "ok":
                rows.append([dataset, _method(method, cell), *[""] * 3, cell.status, *[""] * 5])
                continue
            elastic = cell.elastic_ratio
            rows.append(
                [
                    dataset,
                    _method(method, cell),
                    cell.label if cell.classes == 1 else f"all {cell.classes:.0f}",
                    f"{cell.n_train:.0f}/{cell.n_test:.0f}×{cell.length:.0f}",
                    figure(cell.variance_before),
                    _value(cell, "variance") + pinch_mark(cell.variance_ratio, elastic),
                    _value(cell, "centred_variance") + pinch_mark(cell.centred_ratio, elastic),
                    figure(cell.elastic_variance_before),
                    _value(cell, "elastic_variance"),
                    f"{cell.warp_size:.3f}",
                    f"{cell.drift:.3f}",
                ]
            )
    header = ["Data set", "Method", "Class", "Fit/scored×T", "Before", "Variance", "Centred"]
    header += ["Elastic before", "Elastic", "Warp size", "Drift"]
    caption = (
        "Variance before and after alignment; several classes or mixes are averaged. No winner is "
        f"declared on a variance. {ABOUT_PINCHING} {terms}"
    )
    return ReportTable("alignment", caption, header, rows, labels=3, terminal=True)


def timing(results: Results, terms: str) -> list[ReportTable]:
    """A table for each machine, so that no speed is taken across two."""
    tables = []
    controls = results.in_role("control")
    references = sorted(results.in_role("reference"), key=lambda name: name != "dpa")
    references = results.references or references
    for k, machine in enumerate(results.times.index.unique("machine"), 1):
        rows = []
        for dataset, cells in _by_dataset(results, results.times.loc[machine]):
            reference = cells.get(references[0]) if references else None
            for method, cell in cells.items():
                if method in controls or (cell.status == "ok" and np.isnan(cell.align_seconds)):
                    continue
                rows.append(
                    [
                        dataset,
                        _method(method, cell),
                        _value(cell, "fit_seconds", 3),
                        _value(cell, "align_seconds", 3),
                        _speed(cell, reference, "align_seconds"),
                        _speed(cell, reference, "total_seconds"),
                        figure(cell.peak_memory_mb, digits=3),
                    ]
                )
        header = ["Data set", "Method", "Fit (s)", "Align (s)", "Speed aligning"]
        header += ["Speed with fitting", "Peak MB"]
        caption = (
            f"Wall time on {machine}, summed over classes and without compilation. Speed is "
            f"{references[0] if references else 'DPA'}'s time over the method's; the paper's "
            f"figure is the one with fitting. {terms}"
        )
        if rows:
            tables.append(ReportTable(f"time-{k}", caption, header, rows, labels=2, terminal=True))
    return tables


def _speed(cell: Any, reference: Any, time: str) -> str:
    """The reference's time over this cell's. `reference` is None where it did not run."""
    speed = getattr(reference, time, np.nan) / getattr(cell, time)
    return GAP if np.isnan(speed) else f"{figure(speed, digits=3)}×"


def matrix(
    results: Results,
    score: str,
    caption: str,
    published: dict[str, dict[str, PublishedAccuracy]] | None = None,
) -> list[ReportTable]:
    """Data sets by methods, with the spread over seeds. The best is bold if the score is ranked."""
    if results.cells[score].isna().all():
        return []
    if published:
        caption += f" Published figures were supplied by the user and enter no test. {_ABOUT_MARKS}"
    return across(_matrix(results, score, slug(score), caption, published or {}))


def beside_published(results: Results) -> list[ReportTable]:
    """Accuracy on data sets of the UCR archive, beside the figures that ship with ernbench."""
    sizes = ucr_sizes()
    published = shipped_figures()
    whole = {
        r.dataset
        for r in results.records
        if r.test_curves == sizes.get(r.dataset, {}).get("test", -1)
    }
    with_figures = set().union(*published.values())
    names = [name for name in results.datasets if name in whole and name.lower() in with_figures]
    if not names:
        return []
    ours = results.matrix("accuracy").loc[names]
    comparable = {method: _on_same_split(figures, names) for method, figures in published.items()}
    both = pd.concat([ours, pd.DataFrame(comparable, names)], axis=1)
    both = both[both.dropna(axis=1, how="all").notna().all(axis=1)]
    caption = f"Accuracy beside published figures, which enter no test. {SOURCES} {_ABOUT_MARKS}"
    if any(record.resample for record in results.records):
        caption += " Ours are means over resamples, and theirs are of the archive's split alone."
    table = _matrix(results, "accuracy", "published", caption, published)
    rows = [row for row in table.rows if row[0] in names]
    if len(both) > 1:
        means = [figure(mean, digits=3) for mean in both.mean()]
        rows.append([f"Mean of the {len(both)} that all share", *means])
    return across(replace(table, rows=rows, terminal=False))


def _on_same_split(figures: dict[str, PublishedAccuracy], datasets: list[str]) -> dict[str, float]:
    """One method's published accuracies on these data sets, where it used the archive's split."""
    accuracies = {}
    for dataset in datasets:
        published = figures.get(dataset.lower())
        if published and published.same_split:
            accuracies[dataset] = published.accuracy
    return accuracies


def _matrix(
    results: Results,
    score: str,
    name: str,
    caption: str,
    published: dict[str, dict[str, PublishedAccuracy]],
) -> ReportTable:
    methods = results.methods
    rows = []
    counts = {r.dataset: r.test_curves for r in results.records if r.test_curves}
    for dataset, cells in _by_dataset(results, results.cells):
        texts = [_value(cells[m], score, 3) if m in cells else "not run" for m in methods]
        values = [getattr(cells.get(m), score, np.nan) for m in methods]
        published_texts = [
            _published(figures.get(dataset.lower()), counts.get(dataset))
            for figures in published.values()
        ]
        if score in RANKED:
            texts = best_in_bold(texts, values, score == "accuracy")
        elif score == "centred_ratio":
            elastic = [getattr(cells.get(m), "elastic_ratio", np.nan) for m in methods]
            texts = [
                text + pinch_mark(ratio, elastic_ratio)
                for text, ratio, elastic_ratio in zip(texts, values, elastic, strict=True)
            ]
        rows.append([dataset, *texts, *published_texts])
    headings = [results.as_classifier(m) for m in methods] if score == "accuracy" else methods
    if headings != methods:
        caption += (
            " A method marked 'own distance' classifies by a distance that its author wrote, which "
            "need not be to a template: it could be to the nearest training curve."
        )
    header = ["Data set", *headings, *(f"{method} (published)" for method in published)]
    return ReportTable(name, caption, header, rows, terminal=score in RANKED)


def across(table: ReportTable) -> list[ReportTable]:
    """As many tables as it takes to fit across a page, which share the methods evenly."""
    count = len(table.header) - 1
    n_tables = ceil(count / _METHODS_A_TABLE)
    width = ceil(count / n_tables)
    parts = []
    for number, first in enumerate(range(1, count + 1, width), 1):
        columns = slice(first, first + width)
        name = table.name if number == 1 else f"{table.name}-{number}"
        header = [table.header[0], *table.header[columns]]
        rows = [[row[0], *row[columns]] for row in table.rows]
        parts.append(replace(table, name=name, header=header, rows=rows))
    return parts


def by_mix(results: Results, terms: str) -> list[ReportTable]:
    """Which planted warps and nuisances each method copes with."""
    rows = results.rows[results.rows.mix.fillna("") != ""]
    if rows.mix.nunique() < 2:
        return []
    ratios = rows.assign(ratio=rows.warp_error / rows.warp_error_before)
    wide = ratios.pivot_table("ratio", ["mix", "dataset", "label"], "method", sort=False).dropna()
    means = geometric_mean(wide, pd.Series(wide.index.get_level_values("mix"), wide.index))
    means = means.loc[[mix for mix in rows.mix.unique() if mix in means.index]]
    columns = []
    for mix_means in means.to_numpy():
        texts = [figure(mean, digits=3) for mean in mix_means]
        columns.append(best_in_bold(texts, mix_means))
    caption = (
        "Warp error over the unaligned, by mix: geometric means over the "
        f"{counted(len(wide.index.unique('dataset')), 'data set')} that all these methods "
        f"finished. {terms}"
    )
    body = [list(row) for row in zip(means.columns, *columns, strict=True)]
    return [ReportTable("mixes", caption, ["Method", *means.index], body, terminal=True)]


def _published(published: PublishedAccuracy | None, curves: int | None) -> str:
    if published is None:
        return GAP
    text = f"{published.accuracy:.3f}"
    if curves and not published.is_whole_count(curves):
        text += "†"
    if not published.same_split:
        text += "‡"
    return text


def gaps(results: Results) -> list[ReportTable]:
    """Everything that has no result, and why."""
    failed = results.rows[results.rows.status != "ok"].fillna({"reason": "", "label": ""})
    failed["job"] = failed.method + (" class " + failed.label).where(failed.label != "", "")
    grouped = failed.groupby(["dataset", "status", "reason"], sort=False).job.unique()
    rows = [
        [dataset, ", ".join(jobs), status, reason or "The job has not finished."]
        for (dataset, status, reason), jobs in grouped.items()
    ]
    if not rows:
        return []
    if len(rows) > _MANY_GAPS:
        rows = _alike_together(rows)
    caption = "Jobs with no result."
    header = ["Data set", "Methods", "Status", "Reason"]
    widths = {0: 0.3, 1: 0.15, 3: 0.35}
    return [ReportTable("gaps", caption, header, rows, labels=4, terminal=True, wrapped=widths)]


def _alike_together(rows: list[list[str]]) -> list[list[str]]:
    """One row for the data sets whose rows differ only in their names."""
    alike = defaultdict(list)
    for row in rows:
        dataset, methods, status, reason = row
        if status == "unavailable":
            reason = reason.replace(dataset, "NAME")
        alike[methods, status, reason].append(row)
    merged = []
    for shared, members in alike.items():
        if len(members) == 1:
            merged += members
        else:
            datasets = ", ".join(dataset for dataset, *_ in members)
            merged.append([datasets, *shared])
    return merged
