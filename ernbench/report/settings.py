"""The tables of each method's settings, so that a crippled or an untuned rival can be seen."""

from collections import Counter, defaultdict
from typing import Any

import pandas as pd

from ernbench.report.blocks import LOWER, Table, figure
from ernbench.report.results import Results, geometric_mean
from ernbench.support import options_text


def settings(results: Results) -> Table:
    rows, changes = [], results.changes()
    for method in results.methods:
        own = [record for record in results.records if record.method == method]
        aligning, classifying = [r.chosen for r in own], [r.tuned for r in own]
        settled = {*own[0].changed, *(name for chosen in aligning for name in chosen)}
        others = options_text({k: v for k, v in own[0].params.items() if k not in settled})
        changed = changes.get(method, "" if own[0].code else "not recorded")
        rows.append([method, changed, _choices(aligning), _choices(classifying), others])
    caption = (
        "Each method's settings. A value that was chosen on validation data is followed by the "
        "number of jobs that chose it, unless all did."
    )
    header = ["Method", "Changed", "Chosen for aligning", "Chosen for accuracy", "Other options"]
    return Table("settings", caption, header, rows, 5, wrapped={1: 0.12, 2: 0.17, 3: 0.17, 4: 0.35})


def _choices(jobs: list[dict[str, Any]]) -> str:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for chosen in jobs:
        for name, value in chosen.items():
            counts[name][str(value)] += 1
    texts = {
        name: " or ".join(value + f" ({n})" * (len(own) > 1) for value, n in own.most_common())
        for name, own in counts.items()
    }
    return options_text(texts)


def sweeps(results: Results) -> list[Table]:
    """The validation error of each setting that a method tried on all of its data sets."""
    rows = []
    for method in results.methods:
        own = [r for r in results.records if r.method == method and r.validation]
        errors = pd.DataFrame(
            [{options_text(x["options"]): x["error"] for x in r.validation} for r in own]
        )
        if own and errors.notna().all(axis=None):
            wins = Counter(errors.idxmin(axis=1))
            rows += [
                [method, options, figure(error, digits=3), f"{wins[options]} of {len(own)}"]
                for options, error in geometric_mean(errors).items()
            ]
    caption = (
        "Methods that tried the same settings on every data set: the geometric mean of each one's "
        "error on validation data, over the unaligned, and how many jobs chose it."
    )
    header = ["Method", "Settings", f"Validation error{LOWER}", "Chosen"]
    return [Table("sweeps", caption, header, rows, 2)] if rows else []
