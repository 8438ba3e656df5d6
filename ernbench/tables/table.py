"""Curves that were read from a table, with all that is needed to write results in its shape."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ernbench.support import InputError, counted, listing, warn
from ernbench.tables.axes import Axis
from ernbench.tables.reading import LAYOUTS, Layout

if TYPE_CHECKING:
    import pandas as pd

_LOPSIDED, _SMALL = 50, 200_000  # see `Table.__post_init__`


@dataclass(frozen=True, repr=False, eq=False)
class Table:
    """What `ernbench.read` gives. It goes wherever X does.

    Attributes:
        X: (n, T) or (n, channels, T), or a list of series where their lengths differ.
        times: as numbers, shared or one array for each curve; None where the table has none.
        labels: the columns that name each curve, and then its covariates.
        keys: how many of those are ids.
        headings: of the samples of the longest curve, as the table spelt them.
        roles: the columns that had each role.
        notes: what was left out or reordered.
    """

    X: Any
    layout: Layout
    labels: dict[Any, Any]
    keys: int = 1
    times: Any = None
    axis: Axis = Axis()
    headings: Any = None
    channels: list[str] | None = None
    roles: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    given_index: Any = None  # of a DataFrame with a curve a row and no other ids
    row_index: Any = None  # of any DataFrame with a curve a row

    def __post_init__(self) -> None:
        """Results lie on the longest curve's grid, so one stray curve must not make them huge."""
        size = len(self) * int(self.lengths.max())
        if size > max(_LOPSIDED * int(self.lengths.sum()), _SMALL):
            raise InputError(
                f"Curve {self.ids[self.lengths.argmax()]!r} has {self.lengths.max():,} samples and "
                f"a typical one {np.median(self.lengths):.0f}, so the results would be over "
                f"{_LOPSIDED} times the size of the table. Check the ids, or downsample that curve."
            )

    def __len__(self) -> int:
        return len(self.X)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.array(self.X, dtype, copy=copy)

    def __repr__(self) -> str:
        return self.describe(self.lengths)

    def announced(self) -> "Table":
        for note in self.notes:
            warn(note)
        return self

    def without(self, curves: Any) -> "Table":
        if not len(curves):
            return self
        if not len(kept := np.setdiff1d(np.arange(len(self)), curves)):
            raise InputError("Every curve was left out.")

        def part(own: Any) -> Any:
            if own is None:
                return None
            return [own[k] for k in kept] if isinstance(own, list) else own[kept]

        return replace(
            self,
            X=part(self.X),
            labels={name: part(own) for name, own in self.labels.items()},
            times=part(self.times) if isinstance(self.times, list) else self.times,
            given_index=part(self.given_index),
            row_index=part(self.row_index),
        )

    def in_unit(self, unit: str | None) -> "Table":
        """With the user's word for the unit of its times. For dates it is that of durations."""
        if unit is None:
            return self
        if self.times is None:
            raise InputError(f"The table has no times, so they cannot be in {unit}.")
        axis = replace(self.axis, unit_name=unit)
        axis.unit(1.0)  # which refuses what is no unit of time
        return replace(self, axis=axis)

    def describe(self, lengths: np.ndarray) -> str:
        """How the table was read. `lengths` leave out any padding."""
        shortest, longest = lengths.min(), lengths.max()
        samples = f"{longest}" if shortest == longest else f"{shortest} to {longest}"
        several = np.ndim(self.X[0]) > 1 and len(self.X[0]) > 1
        channels = f" in {len(self.X[0])} channels" * several
        span = ""
        if self.times is not None:
            every = np.concatenate(self.times) if isinstance(self.times, list) else self.times
            ends = self.axis.texts(np.array([np.nanmin(every), np.nanmax(every)]))
            span = ", at times {} to {}".format(*ends)
            span += " seconds" * (self.axis.kind == "clock")
        roles = "".join(f" {role}: {listing(own)}." for role, own in self.roles.items() if own)
        count = counted(len(self), "curve")
        shape = f"{count} of {samples} samples{channels}: {LAYOUTS[self.layout]}{span}.{roles}"
        return " ".join([shape, *self.notes])

    @cached_property
    def lengths(self) -> np.ndarray:
        if isinstance(self.X, np.ndarray):
            return np.full(len(self), self.X.shape[-1])
        return np.array([curve.shape[-1] for curve in self.X])

    @cached_property
    def ids(self) -> list[str]:
        """Each curve's name. One that is made of several columns has slashes between them."""
        parts = zip(*list(self.labels.values())[: self.keys], strict=True)
        return ["/".join(map(str, own)) for own in parts]

    @cached_property
    def covariates(self) -> "pd.DataFrame":
        """A row for each curve, under its ids."""
        import pandas as pd

        frame = pd.DataFrame(self.labels).set_index(list(self.labels)[: self.keys])
        return frame if self.given_index is None else frame.set_axis(self.given_index)


def id_text(label: Any) -> str:
    return "/".join(map(str, label)) if isinstance(label, tuple) else str(label)


def numbered(n: int) -> list[str]:
    """Ids for curves that have none."""
    return [str(k) for k in range(n)]
