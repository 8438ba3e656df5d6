"""One self-contained page with a command's findings, figures, numbers and methods."""

import base64
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment

from ernbench.curves.curves import Curves
from ernbench.stats.outliers import FALSE_ALARMS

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
    curves: Curves

    def write(self, path: Path) -> None:
        pictures = []
        for name, figure in self.figures.items():
            figure.savefig(path.with_name(name), dpi=110 if figure.get_figwidth() > 10 else 200)
            data = base64.b64encode(path.with_name(name).read_bytes()).decode()
            width = round(_PIXELS * figure.get_figwidth())
            pictures.append({"data": data, "alt": Path(name).stem, "width": width})
        source = Path(__file__).with_name("page.html.j2").read_text("utf-8")
        assert self.curves.table is not None
        text = (
            Environment(autoescape=True)
            .from_string(source)
            .render(
                self._asdict(),
                pictures=pictures,
                tables=[*map(_cells, self.tables)],
                reading=self.curves.table.describe(self.curves.lengths),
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


def _cells(table: PageTable) -> dict[str, Any]:
    frame, note = table.frame, table.note
    if len(frame) > _MOST_ROWS:
        note += f" The first {_MOST_ROWS} of {len(frame):,} rows are shown."
    rows = [[*map(_text, row)] for row in frame.head(_MOST_ROWS).itertuples(index=False)]
    return {"title": table.title, "note": note, "header": [*frame], "rows": rows}


def _text(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:.4g}" if isinstance(cell, float) else str(cell)
