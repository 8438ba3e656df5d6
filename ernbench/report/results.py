"""Merges records, and reduces their classes and seeds to one figure a data set."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ernbench.datasets.planted import ENDS_OF
from ernbench.records import Record, Role
from ernbench.support import counted, unknown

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
]
TIMES = ["fit_seconds", "align_seconds", "fit_cpu_seconds", "align_cpu_seconds"]
RATIOS = {
    "variance_ratio": ("variance", "variance_before"),
    "centred_ratio": ("centred_variance", "variance_before"),
    "elastic_ratio": ("elastic_variance", "elastic_variance_before"),
    "warp_ratio": ("warp_error", "warp_error_before"),
    "landmark_ratio": ("landmark_error", None),  # which is a ratio already
}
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
]
_TEXT = {"dataset", "label", "method", "status", "protocol", "search", "machine", "reason"}
_TEXT |= {"mix", "field", "classifier"}
_SMALLEST_RATIO = 1e-6  # a perfect alignment must not take a geometric mean to zero
_PLACE = ["dataset", "method"]


@dataclass(frozen=True)
class Results:
    records: list[Record]  # named as the report names them
    rows: pd.DataFrame  # by data set, class, method, seed and machine: results.csv
    cells: pd.DataFrame  # by data set and method; no figures unless every class and seed is ok
    times: pd.DataFrame  # by machine, data set and method, summed over classes
    superseded: int
    reference: str | None  # the method to which verdicts, speeds and scatter plots turn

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
        """Each data set's field. One that names none is a field of its own."""
        return pd.Series({r.dataset: r.field or r.dataset for r in self.records})

    def as_classifier(self, method: str) -> str:
        """The method's name, marked where its accuracy may not be that of a nearest template."""
        own = any(r.method == method and r.classifier == "own distance" for r in self.records)
        return f"{method} (own distance)" if own else method

    def changes(self) -> dict[str, str]:
        """For each method that did not run at its defaults, the options that were changed."""
        return {r.method: options_text(r, r.changed) for r in self.records if r.changed}

    def in_role(self, *roles: Role) -> list[str]:
        return list(dict.fromkeys(r.method for r in self.records if r.role in roles))


def options_text(record: Record, names: Iterable[str]) -> str:
    return ", ".join(f"{name}={record.params[name]}" for name in names)


def geometric_mean(values: pd.DataFrame, by: pd.Series | None = None) -> Any:
    """Of each column, without its gaps; within groups, where `by` names them."""
    logarithms = np.log(values)
    return np.exp((logarithms if by is None else logarithms.groupby(by)).mean())


def looks_pinched(variance_ratio: float, elastic_ratio: float) -> bool:
    """Whether a fall in variance has no fall in the elastic variance to match it."""
    return bool(variance_ratio < 0.9 and elastic_ratio > np.clip(2 * variance_ratio, 0.5, 1 + 1e-6))


def machine(record: Record) -> str:
    """Times are comparable only within one of these."""
    if not record.cpu:
        return ""
    device = f", {record.device}" * (record.device != "cpu")
    return f"{record.cpu}, {counted(record.threads, 'thread')}{device}"


def gather(records: list[Record], reference: str | None = None) -> Results:
    records, superseded = _current(_named(records))
    by_code = _distinguish(records, "method", lambda r: {"code": r.code[:6]} if r.code else {})
    records = [r.model_copy(update={"method": by_code[id(r)]}) for r in records]
    if reference:
        reference = _latest_named(reference, records)
    rows = pd.DataFrame([row for k, r in enumerate(records) for row in _rows(r, k)])
    rows = rows.reindex(columns=[*_COLUMNS, "record"])
    rows = rows.astype({c: object if c in _TEXT else float for c in _COLUMNS if c != "seed"})
    for name, (after, before) in RATIOS.items():
        ratio = rows[after] / (rows[before].where(rows[before] > 0) if before else 1)
        rows[name] = ratio.clip(lower=_SMALLEST_RATIO)
    rows["failed"] = rows.status != "ok"
    everything, rows = rows, _headline(rows)
    jobs = rows.groupby("record").agg(
        **{c: (c, "first") for c in (*_PLACE, "seed", "machine", "protocol", "search", "label")},
        **{c: (c, "mean") for c in (*SCORES, "accuracy", "smoothing", "length")},
        **{c: (c, "sum") for c in ("n_train", "n_test")},
        **{c: (c, "max") for c in ("peak_memory_mb", "base_memory_mb", "failed")},
        classes=("label", "nunique"),
        tasks=("label", "size"),
        defined=("centred_ratio", "count"),
    )
    jobs[list(RATIOS)] = geometric_mean(rows[list(RATIOS)], by=rows.record)
    jobs[TIMES] = rows.groupby("record")[TIMES].sum(min_count=1)
    jobs["status"] = rows[rows.failed].groupby("record").status.first()
    jobs["total_seconds"] = jobs.fit_seconds + jobs.align_seconds * (jobs.protocol != "joint")
    once = jobs.sort_values(["failed", "machine"], kind="stable").drop_duplicates([*_PLACE, "seed"])
    times = _over_seeds(jobs[jobs.machine != ""], ["machine", *_PLACE])
    return Results(
        records, everything[_COLUMNS], _over_seeds(once, _PLACE), times, superseded, reference
    )


def _latest_named(name: str, records: list[Record]) -> str:
    """Where a method was split by its settings or code, its name means the one that ran last."""
    if not (own := [r for r in records if r.method == name or r.method.startswith(f"{name} (")]):
        raise unknown("reference", name, {record.method for record in records})
    return max(own, key=lambda record: (record.method == name, record.finished)).method


def _headline(rows: pd.DataFrame) -> pd.DataFrame:
    """Few methods can do cut or rotated curves, so beside other mixes they count only by mix."""
    apart = rows.mix.fillna("").str.partition("-")[0].isin(list(ENDS_OF))
    return rows[~apart | apart.groupby(rows.record).transform("all")]


def _over_seeds(jobs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    figures = [*SCORES, *RATIOS, "accuracy", *TIMES, "total_seconds"]
    figures += ["peak_memory_mb", "base_memory_mb"]
    groups = jobs.sort_values("failed", kind="stable").groupby(keys)
    facts = ["status", "label", "classes", "defined", "n_train", "n_test", "length", "protocol"]
    cells = groups[[*facts, "tasks", "search", "smoothing"]].first()
    cells["seeds"], cells["status"] = groups.size(), cells.status.fillna("ok")
    spread = groups[figures].mean().join(groups[figures].std(), rsuffix="_sd")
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


def _named(records: list[Record]) -> list[Record]:
    """Give one name to one thing: where settings or data differ under a name, say how."""

    def settings(record: Record) -> dict[str, Any]:
        options = {k: v for k, v in record.params.items() if k not in ("device", "n_jobs")}
        return {**options, "protocol": record.protocol, "class": record.implementation}

    methods = _distinguish(records, "method", settings)
    with_data = [record for record in records if record.data_digest]
    datasets = _distinguish(
        with_data,
        "dataset",
        lambda r: {"classes": r.classes, "part": r.part, "data": r.data_digest[:6]},
    )
    return [
        r.model_copy(
            update={
                "method": methods[id(r)],
                "dataset": datasets.get(id(r), r.dataset),
            }
        )
        for r in records
    ]


def _distinguish(
    records: list[Record], field: str, traits: Callable[[Record], dict[str, Any]]
) -> dict[int, str]:
    groups, names = defaultdict(list), {}
    for record in records:
        groups[getattr(record, field)].append((record, traits(record)))
    for name, members in groups.items():
        keys = sorted({key for _, own in members for key in own})
        varied = [k for k in keys if len({json.dumps(own.get(k)) for _, own in members}) > 1]
        for record, own in members:
            suffix = ", ".join(f"{key}={own[key]}" for key in varied if key in own)
            names[id(record)] = f"{name} ({suffix})" if suffix else name
    return names


def _current(records: list[Record]) -> tuple[list[Record], int]:
    """One record for each job and machine. Results of older code are never pooled with newer."""
    latest: dict[tuple[str, str, str], str] = {}
    best: dict[tuple[str, str, int, str], Record] = {}
    ran = sorted((r for r in records if r.finished), key=lambda r: (r.status == "ok", r.finished))
    for record in ran:
        latest[record.dataset, record.method, machine(record)] = record.recipe
    current = [r for r in ran if latest[r.dataset, r.method, machine(r)] == r.recipe]
    for record in current:
        best[record.dataset, record.method, record.seed, machine(record)] = record
    covered = {key[:3] for key in best}
    for record in records:
        if not record.finished and (record.dataset, record.method, record.seed) not in covered:
            best.setdefault((record.dataset, record.method, record.seed, ""), record)
    kept = set(map(id, best.values()))
    return [record for record in records if id(record) in kept], len(ran) - len(current)
