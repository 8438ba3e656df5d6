"""What describes an annotated set: its sources, how its curves are cut, and who marked them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

Files = dict[str, Path]  # where each file is on disk, by its path at the publisher, in that order


@dataclass(frozen=True)
class Source:
    """One publisher's files at one version. `checksums/NAME.sha256` lists them."""

    name: str  # of its folder in the data folder's annotated/
    url: str  # to which a file's path is added
    credit: str
    licence: str

    @classmethod
    def on_github(
        cls, name: str, repository: str, commit: str, credit: str, licence: str
    ) -> "Source":
        return cls(
            name, f"https://raw.githubusercontent.com/{repository}/{commit}/", credit, licence
        )

    def checksums(self) -> dict[str, str]:
        """Each file's SHA-256, by its path."""
        listing = Path(__file__).with_name("checksums") / f"{self.name}.sha256"
        lines = (line.split(maxsplit=1) for line in listing.read_text("utf-8").splitlines())
        return {path: checksum for checksum, path in lines}


class Cut(NamedTuple):
    """One curve, as it was cut from a recording."""

    group: int  # numbers its person, animal or recording. Odd ones are the development half.
    curve: np.ndarray  # (channels, T)
    marks: np.ndarray  # in fractions of its span; NaN where one is missing
    second_marks: np.ndarray | None = None  # the same by another annotator, if there is one


class Recorded(NamedTuple):
    """One whole recording."""

    rate: float  # Hz
    channels: dict[str, np.ndarray]
    marks: dict[str, Any]  # in samples: a time for each marked cycle, or NaN


@dataclass(frozen=True, kw_only=True)
class AnnotatedSet:
    name: str
    field: str  # the sets of one field weigh as much as one set
    sources: tuple[Source, ...]
    cut: Callable[[Files], Iterable[Cut]]
    halves: tuple[int, int]  # how many curves the development half and the reported half have
    # In words, for the manual:
    curve: str
    marks: str
    marked_by: str
    split_by: str
    caveat: str = ""  # any slack in the cut, or doubt about the marks
