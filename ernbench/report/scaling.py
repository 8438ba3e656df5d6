"""The section on how time and memory grow with the size of the data."""

from typing import Any

from ernbench.report import figures
from ernbench.report.blocks import ReportTable, Section, figure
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
    for k, (machine, measured) in enumerate(points.groupby("machine"), 1):
        rows = []
        for (method, sweep), line in measured.groupby(["method", "sweep"]):
            sizes = line["size"]
            exponents = [figure(exponent(sizes, line[cost]), digits=3) for cost in _COSTS]
            rows.append([method, sweep, f"{sizes.min():,.0f} to {sizes.max():,.0f}", *exponents])
        caption = f"Fitted exponents k of cost = c × size^k, on {machine}."
        header = ["Method", "Against", "Range", "Fit", "Align", "Added memory"]
        section.blocks.append(
            ReportTable(f"scaling-{k}", caption, header, rows, labels=3, terminal=True)
        )
        options: dict[str, Any] = {"costs": _COSTS, "methods": results.palette}
        section.blocks.append(
            picture(f"scaling-{k}", f"Cost on {machine}.", figures.scaling, measured, **options)
        )
    return section
