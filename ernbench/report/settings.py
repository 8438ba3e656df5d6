"""The tables of each method's settings, so that a crippled or an untuned rival can be seen."""

from collections import Counter, defaultdict
from typing import Any

import pandas as pd

from ernbench.report.blocks import LOWER, ReportTable, figure
from ernbench.report.results import Results, geometric_mean
from ernbench.support import options_text


def settings(results: Results) -> ReportTable:
    changes = results.changes()
    rows = []
    for method in results.methods:
        records = [record for record in results.records if record.method == method]
        first = records[0]
        aligning = [record.chosen for record in records]
        classifying = [record.tuned for record in records]
        settled = set(first.changed).union(*aligning)
        others = options_text({k: v for k, v in first.params.items() if k not in settled})
        changed = changes.get(method, "" if first.code else "not recorded")
        rows.append([method, changed, _choices(aligning), _choices(classifying), others])
    caption = (
        "Each method's settings. A value that was chosen on validation data is followed by the "
        "number of jobs that chose it, unless all did."
    )
    header = ["Method", "Changed", "Chosen for aligning", "Chosen for accuracy", "Other options"]
    widths = {1: 0.12, 2: 0.17, 3: 0.17, 4: 0.35}
    return ReportTable("settings", caption, header, rows, labels=5, wrapped=widths)


def _choices(jobs: list[dict[str, Any]]) -> str:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for chosen in jobs:
        for name, value in chosen.items():
            counts[name][str(value)] += 1
    return options_text({name: _tally(votes) for name, votes in counts.items()})


def _tally(votes: Counter[str]) -> str:
    if len(votes) == 1:
        return next(iter(votes))
    return " or ".join(f"{value} ({count})" for value, count in votes.most_common())


def sweeps(results: Results) -> list[ReportTable]:
    """The validation error of each setting that a method tried on all of its data sets."""
    rows = []
    for method in results.methods:
        records = [r for r in results.records if r.method == method and r.validation]
        errors = pd.DataFrame([_errors_by_setting(record.validation) for record in records])
        if records and errors.notna().all(axis=None):
            wins = Counter(errors.idxmin(axis=1))
            rows += [
                [method, options, figure(error, digits=3), f"{wins[options]} of {len(records)}"]
                for options, error in geometric_mean(errors).items()
            ]
    caption = (
        "Methods that tried the same settings on every data set: the geometric mean of each one's "
        "error on validation data, over the unaligned, and how many jobs chose it."
    )
    header = ["Method", "Settings", f"Validation error{LOWER}", "Chosen"]
    return [ReportTable("sweeps", caption, header, rows, labels=2)] if rows else []


def _errors_by_setting(trials: list[dict[str, Any]]) -> dict[str, float]:
    return {options_text(trial["options"]): trial["error"] for trial in trials}
