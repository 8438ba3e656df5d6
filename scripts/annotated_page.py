"""Writes the manual's list of annotated sets, and their figures.

Run `python scripts/annotated_page.py`. It needs the recordings. The figures show development
curves only.
"""

from itertools import groupby
from math import ceil
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from ernbench.datasets import annotated
from ernbench.datasets.annotated.definitions import AnnotatedSet
from ernbench.plots.style import colour

PAGE = Path(__file__).resolve().parents[1] / "docs" / "annotated.md"
HEADING = "## The sets\n"
_CURVES = 5  # in a panel
_MOST_ACROSS = 3  # panels
_PANEL_HEIGHT = 2.0  # inches
_WIDTH = 8.0


def fields() -> dict[str, list[AnnotatedSet]]:
    by_field = groupby(annotated.SETS.values(), lambda marked: marked.field)
    return {field: list(sets) for field, sets in by_field}


def picture_of(field: str) -> str:
    return f"annotated/{field.lower().replace(' ', '-')}.png"


def listing() -> str:
    """All that follows the heading."""
    return "".join(_section(field, sets) for field, sets in fields().items())


def _section(field: str, sets: list[AnnotatedSet]) -> str:
    first = sets[0]
    lines = [
        f"\n### {field[0].upper()}{field[1:]}\n",
        f"![Five curves of each set, with their marks]({picture_of(field)})\n",
        "| Set | Development, reported | A curve is | Its marks are |",
        "|---|--:|---|---|",
    ]
    for marked in sets:
        counts = ", ".join(map(str, marked.halves))
        lines.append(f"| `{marked.name}` | {counts} | {marked.curve} | {marked.marks} |")
    lines.append(
        f"\n- The marks are by {first.marked_by}. The halves are split by {first.split_by}."
    )
    for caveat in dict.fromkeys(marked.caveat for marked in sets if marked.caveat):
        names = [f"`{marked.name}`" for marked in sets if marked.caveat == caveat]
        lines.append(
            f"- {caveat}" if len(names) == len(sets) else f"- {', '.join(names)}: {caveat}"
        )
    for source in first.sources:
        lines.append(f"- Source: {source.credit.rstrip('.')}. Licence: {source.licence}.")
        lines.append(f"  Its files go from `{source.url}` to `annotated/{source.name}/`.")
    return "\n".join(lines) + "\n"


def draw(sets: list[AnnotatedSet], path: Path) -> None:
    across = min(len(sets), _MOST_ACROSS)
    down = ceil(len(sets) / across)
    figure = Figure(figsize=(_WIDTH, _PANEL_HEIGHT * down), layout="constrained")
    for place, marked in enumerate(sets, 1):
        axes = figure.add_subplot(down, across, place)
        X, marks = annotated.load(marked.name, "development")
        t = np.linspace(0, 1, X.shape[2])
        for k, row in enumerate(np.unique(np.linspace(0, len(X) - 1, _CURVES).astype(int))):
            axes.plot(t, X[row, 0], color=colour(k), lw=0.7)
            axes.plot(marks[row], np.interp(marks[row], t, X[row, 0]), "o", color=colour(k), ms=3.5)
        channel = f", channel 1 of {X.shape[1]}" if X.shape[1] > 1 else ""
        axes.set_title(marked.name + channel, fontsize=9, loc="left")
        axes.set_xlabel("fraction of the span", fontsize=8)
        axes.tick_params(labelsize=7)
        axes.spines[["top", "right"]].set_visible(False)
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=100)
    Image.open(path).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(path)


if __name__ == "__main__":
    for name, members in fields().items():
        draw(members, PAGE.parent / picture_of(name))
    introduction = PAGE.read_text("utf-8").partition(HEADING)[0]
    PAGE.write_text(introduction + HEADING + listing(), "utf-8")
