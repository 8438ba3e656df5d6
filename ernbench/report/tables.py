"""The tables that list results data set by data set."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from ernbench.datasets.archive import ucr_sizes
from ernbench.report.blocks import ABOUT_PINCHING, GAP, PINCHED, Table, best_in_bold, figure
from ernbench.report.published import SOURCES, Figure, shipped_figures
from ernbench.report.results import Results, geometric_mean, looks_pinched
from ernbench.report.statistics import RANKED, slug
from ernbench.support import counted

_ABOUT_MARKS = (
    "† marks one that is no whole count of our test curves, and ‡ one from another split."
)
_MANY_GAPS = 10
_METHODS_A_TABLE = 10  # more would not fit across a page


def _by_dataset(results: Results, cells: pd.DataFrame) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each data set's cells by method, in the report's order."""
    lookup, methods = {cell.Index: cell for cell in cells.itertuples()}, results.methods
    for dataset in results.datasets:
        if own := {m: lookup[dataset, m] for m in methods if (dataset, m) in lookup}:
            yield dataset, own


def _value(cell: Any, column: str, digits: int = 4) -> str:
    if cell.status != "ok":
        return cell.status
    return figure(getattr(cell, column), getattr(cell, f"{column}_sd"), digits)


def _method(name: str, cell: Any) -> str:
    traits = [cell.search] * isinstance(cell.search, str) + ["joint"] * (cell.protocol == "joint")
    return f"{name} ({', '.join(traits)})" if traits else name


def quality(results: Results, terms: str) -> Table:
    """The paper's table 1, with the scores that keep its variance honest."""
    rows = []
    for dataset, cells in _by_dataset(results, results.cells):
        for method, cell in cells.items():
            scores = [
                _value(cell, score) + PINCHED * looks_pinched(ratio, cell.elastic_ratio)
                for score, ratio in (
                    ("variance", cell.variance_ratio),
                    ("centred_variance", cell.centred_ratio),
                )
            ]
            if cell.status != "ok":
                rows.append([dataset, _method(method, cell), *[""] * 3, cell.status, *[""] * 5])
                continue
            rows.append(
                [
                    dataset,
                    _method(method, cell),
                    cell.label if cell.classes == 1 else f"all {cell.classes:.0f}",
                    f"{cell.n_train:.0f}/{cell.n_test:.0f}×{cell.length:.0f}",
                    figure(cell.variance_before),
                    *scores,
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
    return Table("alignment", caption, header, rows, labels=3, terminal=True)


def timing(results: Results, terms: str) -> list[Table]:
    """A table for each machine, so that no speed is taken across two."""
    tables, idle = [], results.in_role("control")
    references = sorted(results.in_role("reference"), key=lambda name: name != "dpa")
    references = results.references or references
    for k, machine in enumerate(results.times.index.unique("machine"), 1):
        rows = []
        for dataset, cells in _by_dataset(results, results.times.loc[machine]):
            dpa = cells.get(references[0]) if references else None
            for method, cell in cells.items():
                if method in idle or (cell.status == "ok" and np.isnan(cell.align_seconds)):
                    continue
                speeds = [
                    getattr(dpa, time, np.nan) / getattr(cell, time)
                    for time in ("align_seconds", "total_seconds")
                ]
                rows.append(
                    [
                        dataset,
                        _method(method, cell),
                        _value(cell, "fit_seconds", 3),
                        _value(cell, "align_seconds", 3),
                        *(GAP if np.isnan(x) else f"{figure(x, digits=3)}×" for x in speeds),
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
            tables.append(Table(f"time-{k}", caption, header, rows, labels=2, terminal=True))
    return tables


def matrix(
    results: Results,
    score: str,
    caption: str,
    published: dict[str, dict[str, Figure]] | None = None,
) -> list[Table]:
    """Data sets by methods, with the spread over seeds. The best is bold if the score is ranked."""
    if results.cells[score].isna().all():
        return []
    if published:
        caption += f" Published figures were supplied by the user and enter no test. {_ABOUT_MARKS}"
    return _across(_matrix(results, score, slug(score), caption, published or {}))


def beside_published(results: Results) -> list[Table]:
    """Accuracy on data sets of the UCR archive, beside the figures that ship with ernbench."""
    sizes, theirs = ucr_sizes(), shipped_figures()
    whole = {
        r.dataset
        for r in results.records
        if r.test_curves == sizes.get(r.dataset, {}).get("test", -1)
    }
    names = [
        d for d in results.datasets if d in whole and any(d.lower() in x for x in theirs.values())
    ]
    if not names:
        return []
    ours = results.matrix("accuracy").loc[names]
    same = {
        m: {d: f.accuracy for d in names if (f := own.get(d.lower())) and f.same_split}
        for m, own in theirs.items()
    }
    both = pd.concat([ours, pd.DataFrame(same, names)], axis=1)
    both = both[both.dropna(axis=1, how="all").notna().all(axis=1)]
    caption = f"Accuracy beside published figures, which enter no test. {SOURCES} {_ABOUT_MARKS}"
    if any(record.resample for record in results.records):
        caption += " Ours are means over resamples, and theirs are of the archive's split alone."
    table = _matrix(results, "accuracy", "published", caption, theirs)
    means = [f"Mean of the {len(both)} that all share", *(figure(x, digits=3) for x in both.mean())]
    rows = [row for row in table.rows if row[0] in names] + [means] * (len(both) > 1)
    return _across(replace(table, rows=rows, terminal=False))


def _matrix(
    results: Results, score: str, name: str, caption: str, published: dict[str, dict[str, Figure]]
) -> Table:
    methods, rows = results.methods, []
    counts = {r.dataset: r.test_curves for r in results.records if r.test_curves}
    for dataset, cells in _by_dataset(results, results.cells):
        texts = [_value(cells[m], score, 3) if m in cells else "not run" for m in methods]
        values = [getattr(cells.get(m), score, np.nan) for m in methods]
        theirs = [
            _published(figures.get(dataset.lower()), counts.get(dataset))
            for figures in published.values()
        ]
        if score in RANKED:
            texts = best_in_bold(texts, values, score == "accuracy")
        elif score == "centred_ratio":
            elastic = [getattr(cells.get(m), "elastic_ratio", np.nan) for m in methods]
            texts = [
                t + PINCHED * looks_pinched(*r)
                for t, *r in zip(texts, values, elastic, strict=True)
            ]
        rows.append([dataset, *texts, *theirs])
    if score == "accuracy" and (marked := [*map(results.as_classifier, methods)]) != methods:
        methods = marked
        caption += (
            " A method marked 'own distance' classifies by a distance that its author wrote, which "
            "need not be to a template: it could be to the nearest training curve."
        )
    header = ["Data set", *methods, *(f"{theirs} (published)" for theirs in published)]
    return Table(name, caption, header, rows, terminal=score in RANKED)


def _across(table: Table) -> list[Table]:
    """As many tables as it takes to fit across a page, which share the methods evenly."""
    count = len(table.header) - 1
    wide = ceil(count / ceil(count / _METHODS_A_TABLE))
    return [
        replace(
            table,
            name=table.name + f"-{k // wide + 1}" * (k > 1),
            header=[table.header[0], *table.header[k : k + wide]],
            rows=[[row[0], *row[k : k + wide]] for row in table.rows],
        )
        for k in range(1, count + 1, wide)
    ]


def by_mix(results: Results, terms: str) -> list[Table]:
    """Which planted warps and nuisances each method copes with."""
    rows = results.rows[results.rows.mix.fillna("") != ""]
    if rows.mix.nunique() < 2:
        return []
    ratios = rows.assign(ratio=rows.warp_error / rows.warp_error_before)
    wide = ratios.pivot_table("ratio", ["mix", "dataset", "label"], "method", sort=False).dropna()
    means = geometric_mean(wide, pd.Series(wide.index.get_level_values("mix"), wide.index))
    means = means.loc[[mix for mix in rows.mix.unique() if mix in means.index]]
    columns = [best_in_bold([figure(v, digits=3) for v in own], own) for own in means.to_numpy()]
    caption = (
        "Warp error over the unaligned, by mix: geometric means over the "
        f"{counted(len(wide.index.unique('dataset')), 'data set')} that all these methods "
        f"finished. {terms}"
    )
    body = [list(row) for row in zip(means.columns, *columns, strict=True)]
    return [Table("mixes", caption, ["Method", *means.index], body, terminal=True)]


def _published(theirs: Figure | None, curves: int | None) -> str:
    if theirs is None:
        return GAP
    doubtful = bool(curves and not theirs.is_whole_count(curves))
    return f"{theirs.accuracy:.3f}" + "†" * doubtful + "‡" * (not theirs.same_split)


def gaps(results: Results) -> list[Table]:
    """Everything that has no result, and why."""
    failed = results.rows[results.rows.status != "ok"].fillna({"reason": "", "label": ""})
    failed["job"] = failed.method + (" class " + failed.label).where(failed.label != "", "")
    grouped = failed.groupby(["dataset", "status", "reason"], sort=False).job.unique()
    rows = [
        [dataset, ", ".join(jobs), status, reason or "The job has not finished."]
        for (dataset, status, reason), jobs in grouped.items()
    ]
    header, widths = ["Data set", "Methods", "Status", "Reason"], {0: 0.3, 1: 0.15, 3: 0.35}
    rows = _alike_together(rows) if len(rows) > _MANY_GAPS else rows
    return [Table("gaps", "Jobs with no result.", header, rows, 4, True, widths)] if rows else []


def _alike_together(rows: list[list[str]]) -> list[list[str]]:
    """One row for the data sets whose rows differ only in their names."""
    alike = defaultdict(list)
    for row in rows:
        alike[
            *row[1:3], row[3].replace(row[0], "NAME") if row[2] == "unavailable" else row[3]
        ].append(row)
    return [
        own[0] if len(own) == 1 else [", ".join(row[0] for row in own), *shared]
        for shared, own in alike.items()
    ]
