"""Curves read from a file, with all that is needed to write results in the same shape."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.validation import as_curves
from ernbench.io.spelling import Times
from ernbench.support import counted

Layout = Literal["rows", "columns", "long", "labelled"]
_READINGS = {
    "rows": "a curve a row",
    "columns": "a curve a column",
    "long": "a sample a row",
    "labelled": "a curve a row after its class label",
}


@dataclass(frozen=True)
class Reading:
    """What the user has settled about a file; None leaves it to be worked out."""

    layout: Layout | None = None
    header: bool | None = None
    id: str | None = None
    time: str | None = None
    values: tuple[str, ...] = ()
    decimal: str | None = None
    day_first: bool | None = None
    sheet: str | None = None
    encoding: str = "utf-8-sig"


@dataclass(frozen=True)
class Table:
    X: Any  # as `ernbench.align` takes it
    layout: Layout
    labels: dict[str, list[str]]  # a column of text for each name; the first holds the ids
    t: Any = None
    axis: Times | None = None
    time_name: str = "time"
    time_labels: list[str] | None = None  # as the file spells them, where they are not numbers
    channels: list[str] | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def ids(self) -> list[str]:
        return next(iter(self.labels.values()))

    def curves(self, trailing_nan: str = "auto") -> Curves:
        return as_curves(self.X, self.t, trailing_nan, np.array(self.ids, object))

    def noting(self, notes: list[str]) -> "Table":
        return replace(self, notes=notes + self.notes)

    def describe(self, curves: Curves) -> str:
        """How the file was read, in a sentence."""
        shortest, longest = curves.lengths.min(), curves.longest
        samples = f"{longest}" if shortest == longest else f"{shortest} to {longest}"
        channels = f" in {curves.channels} channels" * (curves.channels > 1)
        span = ""
        if self.axis is not None:
            ends = self.axis.spell(np.array([self.axis.values.min(), self.axis.values.max()]))
            span = ", at times {} to {}".format(
                *(x if isinstance(x, str) else f"{x:g}" for x in ends)
            )
            span += {"date": " (in days)", "clock": " seconds"}.get(self.axis.kind, "")
        count = counted(len(curves), "curve")
        return f"{count} of {samples} samples{channels}: {_READINGS[self.layout]}{span}."


def numbered(n: int) -> list[str]:
    """Ids for curves that have none."""
    return [str(k) for k in range(n)]
