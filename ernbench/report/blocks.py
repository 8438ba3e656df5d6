"""The parts of a report, in plain text. Each format escapes and lays them out in its own way."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

GAP = "n/a"
PINCHED = "†"
LOWER = " ↓"  # ends the heading of a column in which lower is better
HIGHER = " ↑"
ABOUT_PINCHING = (
    f"{PINCHED} marks a variance that fell while the elastic variance rose, or kept over half of "
    "its size and twice the variance's ratio. That is the sign of pinching, though smooth warps of "
    "noisy curves can show it too."
)


class Bold(str):
    """The best figure among its rivals."""


@dataclass(frozen=True)
class ReportTable:
    name: str  # of its LaTeX file
    caption: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1  # leading columns of text
    terminal: bool = False
    wrapped: dict[int, float] = field(default_factory=dict)  # columns of prose: shares of the width

    @property
    def rows_a_page(self) -> int:
        """For LaTeX, whose floats cannot break across pages."""
        return 7 if self.wrapped else 32


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    draw: Callable[[], Any] | None  # None where only an earlier drawing can be shown
    source: str  # a digest of what it shows, so that it is not drawn twice
    narrow: bool = False  # it is drawn for one column of an article
    folded: str = ""  # on the page it is hidden behind this title
    linked: bool = False  # the page loads it from its file, and does not hold it


Block = str | ReportTable | Picture


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block] = field(default_factory=list)  # text is a paragraph
    logs: dict[str, str] = field(default_factory=dict)
    folded: bool = False
    terminal: bool = False  # its text is printed there too

    @property
    def tables(self) -> list[ReportTable]:
        return [block for block in self.blocks if isinstance(block, ReportTable)]

    @property
    def pictures(self) -> list[Picture]:
        return [block for block in self.blocks if isinstance(block, Picture)]


def figure(value: float, sd: float = np.nan, digits: int = 4) -> str:
    """A number, with its standard deviation over seeds where it has one."""
    if np.isnan(value):
        return GAP
    text = f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e7 else f"{value:#.{digits}g}"
    if np.isnan(sd):
        return text
    sd = 0.0 if sd < 1e-12 * abs(value) else sd  # which is only rounding
    return f"{text} ± {sd:,.0f}" if 10 <= sd < 1e7 else f"{text} ± {sd:.2g}"


def best_in_bold(texts: list[str], values: Any, highest: bool = False) -> list[str]:
    values = np.asarray(values, float)
    losses = -values if highest else values
    if np.isfinite(losses).sum() < 2:
        return texts
    best = np.isclose(losses, np.nanmin(losses), rtol=1e-9, atol=0)
    return [Bold(text) if is_best else text for text, is_best in zip(texts, best, strict=True)]
