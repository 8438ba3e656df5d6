"""Puts records of any runs together, so that one name stands for one thing."""

import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from ernbench.records import MADE_ELSEWHERE, Budget, Record
from ernbench.support import counted


def merge(records: list[Record]) -> tuple[list[Record], int]:
    """The records as the report names them, and how many gave way to later ones of changed code."""
    if len(budgets(records)) > 1:
        records = [r.model_copy(update={"method": r.method + _mark(r.budget)}) for r in records]
    records, superseded = _current(_named(records))
    by_code = _distinguish(records, "method", lambda r: {"code": r.code[:6]} if r.code else {})
    return [r.model_copy(update={"method": by_code[id(r)]}) for r in records], superseded


def is_tunable(record: Record) -> bool:
    """The others run once, and join the comparison at every budget."""
    return record.role != "control" and record.implementation != MADE_ELSEWHERE


def budgets(records: list[Record]) -> list[Budget]:
    """From untuned, through the shipped settings, to the most tries."""
    levels = {record.budget for record in records if is_tunable(record)}
    return sorted(levels or {1}, key=lambda budget: 1.5 if budget == "shipped" else budget)


def by_draws(records: list[Record]) -> list[list[Record]]:
    """The records of each comparison, in which all methods had the same draws of one size.

    Those with the most draws come first, and have only the methods that ran so many. Data sets
    that have no size are compared with those of the first one.
    """
    sizes = [size for size in ("small", "large") if any(r.size == size for r in records)]
    comparisons = []
    for size in sizes:
        of_size = [r for r in records if (r.size or sizes[0]) == size]
        draws = {record.method: 1 for record in of_size}
        for record in filter(lambda record: record.size, of_size):
            draws[record.method] = max(draws[record.method], record.resample + 1)
        aligners = {r.method for r in of_size if r.role != "control"} or set(draws)
        for count in sorted({draws[method] for method in aligners}, reverse=True):
            ran = [r for r in of_size if draws[r.method] >= count]
            comparisons.append([r for r in ran if not r.size or r.resample < count])
    return comparisons or [records]


def budget_text(budget: Budget) -> str:
    return {1: "untuned", "shipped": "shipped settings"}.get(budget, f"{budget} tries")


def _mark(budget: Budget) -> str:
    """What a method's name gains in a report of several budgets."""
    return "" if budget == 1 else f" ({budget_text(budget)})"


def references(name: str, records: list[Record]) -> list[str]:
    """The method of this name at each budget. Where it was split by its settings or code, the name
    means the one that ran last."""
    matches = [r for r in records if r.method == name or r.method.startswith(f"{name} (")]
    matches.sort(key=lambda record: (record.method == name + _mark(record.budget), record.finished))
    latest = {record.budget: record.method for record in matches}
    return [latest[budget] for budget in sorted(latest, key=lambda budget: budget != 1)]


def machine(record: Record) -> str:
    """The CPU, threads and device. Times are comparable only where all three are the same."""
    if not record.cpu:
        return ""
    device = "" if record.device == "cpu" else f", {record.device}"
    return f"{record.cpu}, {counted(record.threads, 'thread')}{device}"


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
    records: list[Record], field: str, traits_of: Callable[[Record], dict[str, Any]]
) -> dict[int, str]:
    """By each record's `id`, its `field` followed by the traits in which its namesakes differ."""
    namesakes = defaultdict(list)
    for record in records:
        namesakes[getattr(record, field)].append(record)
    names = {}
    for name, members in namesakes.items():
        all_traits = [traits_of(record) for record in members]
        varied = _varied_keys(all_traits)
        for record, traits in zip(members, all_traits, strict=True):
            suffix = ", ".join(f"{key}={traits[key]}" for key in varied if key in traits)
            names[id(record)] = f"{name} ({suffix})" if suffix else name
    return names


def _varied_keys(all_traits: list[dict[str, Any]]) -> list[str]:
    varied = []
    for key in sorted(set().union(*all_traits)):
        values = {json.dumps(traits.get(key)) for traits in all_traits}
        if len(values) > 1:
            varied.append(key)
    return varied


def _current(records: list[Record]) -> tuple[list[Record], int]:
    """One record for each job and machine. Results of older code are never pooled with newer."""
    latest: dict[tuple[str, str, str], str] = {}
    best: dict[Any, Record] = {}
    ran = sorted((r for r in records if r.finished), key=lambda r: (r.status == "ok", r.finished))
    for record in ran:
        latest[record.dataset, record.method, machine(record)] = record.recipe
    current = [r for r in ran if latest[r.dataset, r.method, machine(r)] == r.recipe]
    for record in current:
        best[record.place, machine(record)] = record
    covered = {place for place, _ in best}
    for record in records:
        if not record.finished and record.place not in covered:
            best.setdefault((record.place, ""), record)
    kept = set(map(id, best.values()))
    return [record for record in records if id(record) in kept], len(ran) - len(current)
