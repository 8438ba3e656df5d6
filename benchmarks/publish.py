"""Copies a run into results/ without its curves: `python benchmarks/publish.py RUN [PATTERN]`.

The copy has the records, the report as Markdown, the tables and the figures as palette PNGs. Of
the figures of curves, which are large, it keeps those of the data sets that match the pattern.
"""

import shutil
import sys
from pathlib import Path

from PIL import Image

from ernbench.outputs import HIDDEN
from ernbench.records import SUPERSEDED
from ernbench.report.folder import write_report

RESULTS = Path(__file__).resolve().parents[1] / "results"


def publish(run: Path, pattern: str = "*") -> None:
    home = RESULTS / run.name
    if home.exists():
        sys.exit(f"{home} exists. Remove it first.")
    shutil.copytree(
        run, home, ignore=shutil.ignore_patterns("*.npz", "plan.json", HIDDEN, SUPERSEDED)
    )
    report = home / "report"
    for figure in set(report.glob("figures/curves*")) - set(
        report.glob(f"figures/curves-{pattern}.png")
    ):
        figure.unlink()
    write_report([home], report, None, reuse=False)
    for path in [*report.glob("figures/*.pdf"), *report.glob("report.[ht]*")]:
        path.unlink()
    shutil.rmtree(report / HIDDEN)  # its digests would not hold for the smaller figures
    for figure in report.glob("figures/*.png"):
        Image.open(figure).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(figure)


if __name__ == "__main__":
    publish(Path(sys.argv[1]), *sys.argv[2:])
