"""The base of methods that can take a template, a limit on shifts, and ends that are not pinned."""

from dataclasses import replace
from datetime import timedelta
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from sklearn.base import clone

from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Batch, Preparation
from ernbench.curves.registration import Registration
from ernbench.geometry.ends import ENDS, PERIODIC, Ends
from ernbench.geometry.warps import identity
from ernbench.methods.aligner import Aligner
from ernbench.methods.fitting import fit_of
from ernbench.methods.options import Positive
from ernbench.methods.timing_error import simulated_error
from ernbench.support import InputError
from ernbench.tables.axes import duration
from ernbench.tables.table import Table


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

    def training_batch(self, curves: Curves) -> Batch:
        return self.batch_with_ends(curves, PERIODIC if self.period else ENDS[self.ends])

    def batch_with_ends(self, curves: Curves, ends: Ends) -> Batch:
        preparation = Preparation.fit(
            curves, self.smoothing, self.derivative, self.robust, ends, self.period
        )
        return self.for_the_template(preparation, curves).batch(curves)

    def for_the_template(self, preparation: Preparation, curves: Curves) -> Preparation:
        """A template with times of its own keeps them. With open ends it also keeps its duration,
        and results lie on its grid."""
        given = self.given_template(preparation)
        if given is None:
            return preparation
        start, span = (column.item() for column in given.extent())
        if getattr(self.template, "times", None) is not None and curves.times is not None:
            if (given.axis.kind == "date") != (preparation.axis.kind == "date"):
                raise InputError("The template and the curves must both have dates, or neither.")
            differences = [start - preparation.origin, span - preparation.span]
            if not np.allclose(differences, 0, atol=1e-9 * span):
                preparation = replace(preparation, given_extent=[start, span])
        is_like_the_curves = given.longest == len(preparation.grid) and np.isclose(
            span, preparation.span
        )
        if preparation.ends.may_cut and not is_like_the_curves:
            preparation = replace(preparation, grid=given.grid(), length=given.longest, span=span)
        return preparation

    def expected_timing_error(self, registration: Registration) -> float:
        """The simulated curves are aligned to each other, and their times count samples."""
        if registration.warp_sd is not None:
            return super().expected_timing_error(registration)
        preparation = registration.preparation
        cells = preparation.length - 1
        options = {
            "template": None,
            "ends": preparation.ends_name,
            "period": cells if preparation.ends.wraps_round else None,
            "max_shift": None if self.max_shift is None else self.shift_limit(preparation) * cells,
        }
        return simulated_error(registration, clone(self).set_params(**options))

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
        timeline, curves = batch.preparation, batch.curves
        grid, limit = identity(len(curves), length), self.shift_limit(timeline)
        stretch = timeline.span / curves.spans
        if not timeline.ends.may_cut:
            return grid - limit * stretch, grid + limit * stretch
        # A shift counts from where a curve lies by its own clock.
        grid = grid - timeline.lags(curves) / timeline.span
        least, most = (grid - limit) * stretch, (grid + limit) * stretch
        return timeline.in_windows(curves, least), timeline.in_windows(curves, most)

    def limited(self, batch: Batch, warps: np.ndarray) -> np.ndarray:
        """The warps within `max_shift`. A search with pinned ends has seen to that."""
        ends = batch.preparation.ends
        if self.max_shift is None or not ends.may_move:
            return warps
        return ends.checked(warps, warps.shape).clip(*self.shift_bounds(batch, warps.shape[1]))
