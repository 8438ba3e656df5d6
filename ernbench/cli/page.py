"""One self-contained page with a command's findings, figures, numbers and methods."""

import base64
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment

from ernbench.analysis.tabulating import FALSE_ALARMS
from ernbench.curves.curves import Curves

_MOST_ROWS = 200
_PIXELS = 96  # to an inch, on the page


class Shown(NamedTuple):
    title: str
    frame: pd.DataFrame
    note: str = ""


class Page(NamedTuple):
    title: str
    findings: list[str]
    figures: dict[str, Any]  # by the name of the file to which each is also saved
    tables: list[Shown]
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


def of_curves(table: pd.DataFrame) -> Shown:
    """`Alignment.table`, with the outliers first."""
    note = (
        f"Outliers come first. About {FALSE_ALARMS:.0%} of ordinary curves are flagged by chance. "
        "summary.csv has every curve."
    )
    flat = table.sort_values("outlier", ascending=False, kind="stable")
    return Shown("Curves", flat.reset_index(allow_duplicates=True), note)


def _cells(shown: Shown) -> dict[str, Any]:
    def text(cell: Any) -> str:
        return "" if pd.isna(cell) else f"{cell:.4g}" if isinstance(cell, float) else str(cell)

    rows = [[*map(text, row)] for row in shown.frame.head(_MOST_ROWS).itertuples(index=False)]
    cut = f" The first {_MOST_ROWS} of {len(shown.frame):,} rows are shown." * (
        len(shown.frame) > _MOST_ROWS
    )
    return {"title": shown.title, "note": shown.note + cut, "header": [*shown.frame], "rows": rows}
