"""The base of methods that can take a template, a limit on shifts, and ends that are not pinned."""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Batch, Preparation
from ernbench.geometry.ends import ENDS, PERIODIC, Ends
from ernbench.methods.aligner import Aligner
from ernbench.methods.fitting import fit_of
from ernbench.methods.options import Positive
from ernbench.support import InputError
from ernbench.tables.axes import duration
from ernbench.tables.table import Table

Prepare = Callable[[Ends, Any], Batch]  # the training curves, under some ends and a period


class WithEnds(Aligner):
    """A subclass lists its `possible_ends`, and finds them in `batch.preparation.ends`.

    Options:
        template: a curve to align to, in place of one that is learnt. Nothing is then centred.
        max_shift: the furthest a point may move, in the units of `t`, or else in samples. With
            dates it is a Timedelta, or text such as "21d".
        period: of periodic curves, in the same units. It is the span and one step unless given, or
            the span itself where the last sample repeats the first.
    """

    template: Any = None
    max_shift: Annotated[float, Field(ge=0)] | str | timedelta | None = None
    period: Positive | str | timedelta | None = None

    thread_safe = True

    def check_options(self) -> None:
        super().check_options()
        if self.period is not None and self.ends not in ("periodic", "auto"):
            raise InputError(f"period needs ends='periodic', not {self.ends!r}.")
        for option in ("max_shift", "period"):
            if isinstance(value := getattr(self, option), str):
                duration(option, value)
        if self.refine:
            raise InputError(
                f"{type(self).__name__} takes no refine, which polishes a network's warps by the "
                "elastic search."
            )

    def prepared(self, prepare: Prepare) -> Batch:
        """The training curves under the ends that will be used."""
        return self.under(prepare, PERIODIC if self.period else ENDS[self.ends])

    def under(self, prepare: Prepare, ends: Ends) -> Batch:
        """A template with times of its own keeps them. With open ends it also keeps its duration,
        and results lie on its grid."""
        batch = prepare(ends, self.period)
        own, curves = batch.preparation, batch.curves
        if (given := self.given_template(own)) is None:
            return batch
        start, span = (float(x[0, 0]) for x in given.extent())
        if getattr(self.template, "times", None) is not None and curves.times is not None:
            if (given.axis.kind == "date") != (own.axis.kind == "date"):
                raise InputError("The template and the curves must both have dates, or neither.")
            if not np.allclose([start - own.origin, span - own.span], 0, atol=1e-9 * span):
                own = replace(own, given_extent=[start, span])
        if ends.may_cut and (given.longest != len(own.grid) or not np.isclose(span, own.span)):
            return replace(own, grid=given.grid(), length=given.longest, span=span).batch(curves)
        return replace(batch, preparation=own)

    def details(self) -> dict[str, Any]:
        return {**super().details(), "ends": fit_of(self).preparation.ends_name}

    def given_template(self, preparation: Preparation) -> Curves | None:
        """The option `template` as a curve."""
        if self.template is None:
            return None
        try:
            is_read = isinstance(self.template, Table) or np.ndim(self.template) == 3
            curves = preparation.read(self.template if is_read else np.asarray(self.template)[None])
        except ValueError as error:  # NumPy's too, for a ragged list
            raise InputError(f"template must be one curve like those of X. {error}") from None
        if len(curves) != 1:
            raise InputError(f"The template holds {len(curves)} curves, and must be one.")
        return curves

    def shift_limit(self, preparation: Preparation) -> float:
        """`max_shift` as a fraction of the template."""
        if self.max_shift is None:
            return 1.0
        shift = preparation.axis.length_of("max_shift", self.max_shift)
        return shift / (preparation.span * preparation.reach)

    def shift_bounds(self, batch: Batch, length: int) -> tuple[np.ndarray, np.ndarray]:
        """The least and the greatest (n, length) warps that `max_shift` allows."""
        own, grid = batch.preparation, np.tile(np.linspace(0, 1, length), (len(batch.values), 1))
        least, most = grid - self.shift_limit(own), grid + self.shift_limit(own)
        if not own.ends.may_cut:
            return least, most
        stretch = own.span / batch.curves.extent()[1]
        return own.in_windows(batch.curves, least * stretch), own.in_windows(
            batch.curves, most * stretch
        )

    def limited(self, batch: Batch, warps: np.ndarray) -> np.ndarray:
        """The warps within `max_shift`. A search with pinned ends has seen to that."""
        ends = batch.preparation.ends
        if self.max_shift is None or not ends.may_move:
            return warps
        return ends.checked(warps, warps.shape).clip(*self.shift_bounds(batch, warps.shape[1]))
