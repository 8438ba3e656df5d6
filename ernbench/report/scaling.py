"""The section on how time and memory grow with the size of the data."""

from typing import Any

from ernbench.report import figures
from ernbench.report.blocks import Section, Table, figure
from ernbench.report.figures import picture
from ernbench.report.results import Results
from ernbench.report.statistics import exponent

_COSTS = {"fit_seconds": "Fit (s)", "align_seconds": "Align (s)", "memory": "Added memory (MB)"}


def scaling(results: Results) -> Section:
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
        section.blocks.append(Table(f"scaling-{k}", caption, header, rows, 3, terminal=True))
        options: dict[str, Any] = {"costs": _COSTS, "methods": results.palette}
        section.blocks.append(
            picture(f"scaling-{k}", f"Cost on {machine}.", figures.scaling, own, **options)
        )
    return section
