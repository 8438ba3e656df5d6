"""One self-contained page with a command's findings, figures, numbers and methods."""

import base64
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment

from ernbench.curves.curves import Curves
from ernbench.curves.events import Events
from ernbench.stats.outliers import FALSE_ALARMS

EVENTS_METHOD = (
    "Each event was placed at the median of its marks in the template, and carried to every curve "
    "by that curve's warp. The 90% intervals were calibrated on the marked curves, each left out "
    "in turn."
)
_MOST_ROWS = 200
_PIXELS = 96  # to an inch, on the page


class PageTable(NamedTuple):
    title: str
    frame: pd.DataFrame
    note: str = ""


class Page(NamedTuple):
    title: str
    findings: list[str]
    figures: dict[str, Any]  # by the name of the file to which each is also saved
    tables: list[PageTable]
    methods: str
    reading: str  # how the file was read

    def write(self, path: Path) -> None:
        pictures = []
        for name, figure in self.figures.items():
            figure.savefig(path.with_name(name), dpi=110 if figure.get_figwidth() > 10 else 200)
            data = base64.b64encode(path.with_name(name).read_bytes()).decode()
            width = round(_PIXELS * figure.get_figwidth())
            pictures.append({"data": data, "alt": Path(name).stem, "width": width})
        source = Path(__file__).with_name("page.html.j2").read_text("utf-8")
        text = (
            Environment(autoescape=True)
            .from_string(source)
            .render(
                self._asdict(),
                pictures=pictures,
                tables=[*map(_cells, self.tables)],
            )
        )
        path.write_text(text, "utf-8")


def of_curves(table: pd.DataFrame) -> PageTable:
    """`Alignment.table`, with the outliers first."""
    note = (
        f"Outliers come first. About {FALSE_ALARMS:.0%} of ordinary curves are flagged by chance. "
        "summary.csv has every curve."
    )
    flat = table.sort_values("outlier", ascending=False, kind="stable")
    return PageTable("Curves", flat.reset_index(allow_duplicates=True), note)


def of_events(events: Events) -> PageTable:
    note = "Low and high are the ends of a 90% interval. events.csv has every curve."
    return PageTable("Events", events.to_frame().reset_index(allow_duplicates=True), note)


def reading_of(curves: Curves) -> str:
    assert curves.table is not None
    return curves.table.describe(curves.lengths)


def _cells(table: PageTable) -> dict[str, Any]:
    frame, note = table.frame, table.note
    if len(frame) > _MOST_ROWS:
        note += f" The first {_MOST_ROWS} of {len(frame):,} rows are shown."
    rows = [[*map(_text, row)] for row in frame.head(_MOST_ROWS).itertuples(index=False)]
    return {"title": table.title, "note": note, "header": [*frame], "rows": rows}


def _text(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:.4g}" if abs(cell) < 10 else f"{cell:.3f}".rstrip("0").rstrip(".")
