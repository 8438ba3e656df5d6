"""Reduces the classes, seeds and resamples of records to one figure a data set."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ernbench.datasets.planted import ENDS_OF
from ernbench.records import Budget, Record, Role
from ernbench.report import merging
from ernbench.report.blocks import PINCHED
from ernbench.report.merging import machine
from ernbench.support import options_text, unknown

SCORES = [
    "variance_before",
    "variance",
    "centred_variance",
    "elastic_variance_before",
    "elastic_variance",
    "warp_size",
    "drift",
    "roughness",
    "warp_error",
    "warp_error_before",
    "landmark_error",
    "uncentred_warp_error",
    "disguised_landmark_error",
    "annotator_error",
]
TIMES = ["fit_seconds", "align_seconds", "fit_cpu_seconds", "align_cpu_seconds"]
RATIOS = {
    "variance_ratio": ("variance", "variance_before"),
    "centred_ratio": ("centred_variance", "variance_before"),
    "elastic_ratio": ("elastic_variance", "elastic_variance_before"),
    "warp_ratio": ("warp_error", "warp_error_before"),
    "landmark_ratio": ("landmark_error", None),  # which is a ratio already
    "disguised_ratio": ("disguised_landmark_error", None),
}
HARM = 1.1  # a landmark error above this is harm, and not chance
_COLUMNS = [
    "dataset",
    "label",
    "method",
    "seed",
    "status",
    "n_train",
    "n_test",
    "length",
    "channels",
    *SCORES,
    "accuracy",
    *TIMES,
    "warmup_seconds",
    "peak_memory_mb",
    "base_memory_mb",
    "protocol",
    "smoothing",
    "search",
    "parameters",
    "machine",
    "reason",
    "mix",
    "field",
    "classifier",
    "resample",
    "budget",
    "tries",
    "tuning_seconds",
    "size",
]
_TEXT = {"dataset", "label", "method", "status", "protocol", "search", "machine", "reason"}
_TEXT |= {"mix", "field", "classifier", "budget", "size"}
_SMALLEST_RATIO = 1e-6  # a perfect alignment must not take a geometric mean to zero
_PLACE = ["dataset", "method"]  # the columns that name a cell of the results
_REPEAT = ["resample", "seed"]  # those that tell a cell's jobs apart


@dataclass(frozen=True)
class Results:
    records: list[Record]  # named as the report names them
    rows: pd.DataFrame  # by data set, class, method, seed and machine: results.csv
    cells: pd.DataFrame  # by data set and method; no figures unless every class and seed is ok
    times: pd.DataFrame  # by machine, data set and method, summed over classes
    superseded: int
    references: list[str]  # at each budget, the method to which verdicts, speeds and plots turn
    unshared: list[str]  # data sets on which some methods have resamples that others lack
    palette: list[str]  # a method's place here gives its colour, at every budget
    by_budget: dict[Budget, "Results"]  # empty where there is only one
    parts: list["Results"]  # what is ranked apart: by budget, size and number of draws

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(record.dataset for record in self.records))

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(record.method for record in self.records))

    def matrix(self, column: str) -> pd.DataFrame:
        """Data sets by methods."""
        return self.cells[column].unstack().reindex(index=self.datasets, columns=self.methods)

    @property
    def fields(self) -> pd.Series:
        """Each data set's field. A data set that names no field counts as its own field."""
        return pd.Series({r.dataset: r.field or r.dataset for r in self.records})

    def as_classifier(self, method: str) -> str:
        """The method's name, marked where its accuracy may not be that of a nearest template."""
        has_own_distance = any(
            r.method == method and r.classifier == "own distance" for r in self.records
        )
        return f"{method} (own distance)" if has_own_distance else method

    def changes(self) -> dict[str, str]:
        """For each method that did not run at its defaults, the options that were changed."""
        changed = {}
        for record in self.records:
            if record.changed:
                changed[record.method] = {name: record.params[name] for name in record.changed}
        return {method: options_text(options) for method, options in changed.items()}

    def tries(self) -> dict[str, str]:
        """The most tries that each tunable method had on any data set."""
        tries = defaultdict(set)
        for record in self.records:
            if record.status == "ok" and merging.is_tunable(record):
                tries[record.method].add(record.tries or 0)
        return {m: "several" if 0 in counts else str(max(counts)) for m, counts in tries.items()}

    @property
    def apart(self) -> list["Results"]:
        """The `parts`, under the methods' plain names. Those that have the reference come first."""
        return sorted(self.parts, key=lambda part: not part.references) or [self]

    def in_role(self, *roles: Role) -> list[str]:
        return list(dict.fromkeys(r.method for r in self.records if r.role in roles))


def geometric_mean(values: pd.DataFrame, by: pd.Series | None = None) -> Any:
    """Of each column, without its gaps; within groups, where `by` names them."""
    logarithms = np.log(values)
    return np.exp((logarithms if by is None else logarithms.groupby(by)).mean())


def looks_pinched(variance_ratio: float, elastic_ratio: float) -> bool:
    """Whether a fall in variance has no fall in the elastic variance to match it."""
    return bool(variance_ratio < 0.9 and elastic_ratio > np.clip(2 * variance_ratio, 0.5, 1 + 1e-6))


def pinch_mark(variance_ratio: float, elastic_ratio: float) -> str:
    return PINCHED if looks_pinched(variance_ratio, elastic_ratio) else ""


def gather(records: list[Record], reference: str | None = None) -> Results:
    whole = _reduced(records, reference)
    if reference and not whole.references:
        raise unknown("reference", reference, whole.methods)
    budgets = merging.budgets(records)
    at_budgets = {
        budget: [r for r in records if r.budget == budget or not merging.is_tunable(r)]
        for budget in budgets
    }
    by_budget = {}
    if len(budgets) > 1:
        by_budget = {budget: _reduced(some, reference) for budget, some in at_budgets.items()}
    parts = list(by_budget.values())
    if any(record.size for record in records):
        alike = (some for at_budget in at_budgets.values() for some in merging.by_draws(at_budget))
        parts = [_reduced(some, reference) for some in alike]
    methods = [method for part in parts for method in part.methods]
    palette = list(dict.fromkeys(methods + whole.methods))
    parts = [replace(part, palette=palette) for part in parts]
    return replace(whole, palette=palette, by_budget=by_budget, parts=parts)


def _reduced(records: list[Record], reference: str | None) -> Results:
    records, superseded = merging.merge(records)
    references = merging.references(reference, records) if reference else []
    rows = pd.DataFrame([row for k, r in enumerate(records) for row in _rows(r, k)])
    rows = rows.reindex(columns=[*_COLUMNS, "record"])
    rows = rows.astype({c: object if c in _TEXT else float for c in _COLUMNS if c not in _REPEAT})
    for name, (after, before) in RATIOS.items():
        ratio = rows[after]
        if before:
            ratio = ratio / rows[before].where(rows[before] > 0)
        rows[name] = ratio.clip(lower=_SMALLEST_RATIO)
    rows["harm"] = (rows.landmark_error > HARM).astype(float).where(rows.landmark_error.notna())
    rows["failed"] = rows.status != "ok"
    everything = rows
    rows = _headline(rows)
    jobs = rows.groupby("record").agg(
        **{c: (c, "first") for c in (*_PLACE, *_REPEAT, "machine", "protocol", "search", "label")},
        **{c: (c, "mean") for c in (*SCORES, "harm", "accuracy", "smoothing", "length")},
        **{c: (c, "sum") for c in ("n_train", "n_test")},
        **{c: (c, "max") for c in ("peak_memory_mb", "base_memory_mb", "failed")},
        classes=("label", "nunique"),
        tasks=("label", "size"),
        defined=("centred_ratio", "count"),
    )
    jobs[list(RATIOS)] = geometric_mean(rows[list(RATIOS)], by=rows.record)
    jobs[TIMES] = rows.groupby("record")[TIMES].sum(min_count=1)
    jobs["status"] = rows[rows.failed].groupby("record").status.first()
    # A joint fit has aligned its curves already. A job with no time to align has no total.
    is_in_fit = (jobs.protocol == "joint") & jobs.align_seconds.notna()
    jobs["total_seconds"] = jobs.fit_seconds + jobs.align_seconds.mask(is_in_fit, 0.0)
    methods = jobs.groupby("dataset").method.transform("nunique")
    is_shared = jobs.groupby(["dataset", "resample"]).method.transform("nunique") == methods
    unshared = list(jobs.dataset[~is_shared].unique())
    jobs = jobs[is_shared]
    once = jobs.sort_values(["failed", "machine"], kind="stable").drop_duplicates(_PLACE + _REPEAT)
    times = _over_seeds(jobs[jobs.machine != ""], ["machine", *_PLACE])
    cells = _over_seeds(once, _PLACE)
    return Results(
        records=records,
        rows=everything[_COLUMNS],
        cells=cells,
        times=times,
        superseded=superseded,
        references=references,
        unshared=unshared,
        palette=list(dict.fromkeys(record.method for record in records)),
        by_budget={},
        parts=[],
    )


def _headline(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows without those of cut or rotated curves, unless a job has no others.

    Few methods can align such curves, so they then count only in the table by mix.
    """
    family = rows.mix.fillna("").str.partition("-")[0]
    apart = family.isin(list(ENDS_OF))
    return rows[~apart | apart.groupby(rows.record).transform("all")]


def _over_seeds(jobs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    figures = [*SCORES, *RATIOS, "harm", "accuracy", *TIMES, "total_seconds"]
    figures += ["peak_memory_mb", "base_memory_mb"]
    groups = jobs.sort_values("failed", kind="stable").groupby(keys)
    facts = ["status", "label", "classes", "defined", "n_train", "n_test", "length", "protocol"]
    cells = groups[[*facts, "tasks", "search", "smoothing"]].first()
    cells["seeds"] = groups.size()
    cells["status"] = cells.status.fillna("ok")
    spread = groups[figures].mean().join(groups[figures].std().add_suffix("_sd"))
    return cells.join(spread[cells.status == "ok"])


def _rows(record: Record, index: int) -> list[dict[str, Any]]:
    shared = record.model_dump(include=set(_COLUMNS)) | {"record": index}
    shared |= {"protocol": record.scored_on or record.protocol, "machine": machine(record)}
    rows = [
        {k: row.details.get(k) for k in ("smoothing", "search", "parameters")}
        | row.model_dump(include=set(_COLUMNS))
        | row.measures
        for row in record.rows
    ]
    return [shared | row for row in rows or [{"label": ""}]]
