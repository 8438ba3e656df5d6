"""The result of aligning a set of curves, as users see it."""

from copy import copy
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ernbench.curves import event_times, figures, frames, wording
from ernbench.curves.areas import warp_areas
from ernbench.curves.events import Events
from ernbench.curves.registration import Registration
from ernbench.curves.validation import as_curves
from ernbench.stats.median import geometric_median
from ernbench.support import InputError, counted, unknown

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from ernbench.curves.components import Components
    from ernbench.stats.components import Kind

_TABLES = "aligned", "aligned_derivative", "warps", "warp_times", "inverse_warps"


class FittedMethod(Protocol):
    """What a result asks of the `Aligner` that gave it."""

    ends: Any

    def align(self, X: Any, t: Any = None) -> "Alignment": ...

    def expected_timing_error(self, registration: Registration) -> float: ...

    def methods_phrase(self) -> str: ...

    def sees_smoothed_curves(self) -> bool: ...


class Alignment:
    """Aligned curves and their warps: `aligned[i] = X[i] ∘ warps[i]`.

    Attributes:
        aligned: (n, T) or (n, channels, T), as the input was.
        template: the curve that was given, or else the mean of the aligned training curves.
        mean_srvf: (channels, N), what the method aligned `srvfs` to. For a method that has no such
            template, it is the mean of the training curves' aligned SRVFs.
        observed: (n, T), false where a curve has no data. There `aligned` holds a straight line
            across a gap, and the curve's end value past an open end.
        flagged: (n,), true for a curve that is blank, is unlike the rest, or holds a wild sample.
        flag_reasons: (n,), why each curve was flagged; empty for one that was not.
        ends: whether the ends were "pinned", "open" or "periodic".
        smoothing: the bandwidth of the curves whose SRVFs give the distances. Most methods also
            find their warps on those.
        history: the objective after each iteration or epoch of fitting.
        notes: how gaps and padding were read, and hints.
        model: the fitted aligner, as it was when it gave this result.
    """

    def __init__(self, registration: Registration, model: FittedMethod) -> None:
        self._registration = registration
        self.aligned = registration.aligned
        self.template = registration.template
        self.mean_srvf = registration.mean_srvf
        self.observed = registration.observed
        self.flagged = registration.flagged
        self.flag_reasons = registration.flag_reasons
        self.ends = registration.ends.name
        self.smoothing = registration.preparation.bandwidth
        self.history = registration.history
        self.notes = registration.notes
        self.model = copy(model)  # a later fit replaces its attributes, and changes none

    def __repr__(self) -> str:
        return " ".join([self.summary(), *self.notes])

    def summary(self) -> str:
        """What was chosen and what was found, in plain words."""
        were_chosen, was_smoothed = self.model.ends == "auto", self.model.sees_smoothed_curves()
        return wording.summary(self._registration, were_chosen, was_smoothed)

    def methods(self) -> str:
        """A sentence for a paper's methods section."""
        how = wording.how(
            self._registration, self.model.methods_phrase(), self.model.sees_smoothed_curves()
        )
        return f"The {counted(len(self.aligned), 'curve')} were aligned {how}."

    def check(self) -> Any:
        """The timing error to expect, as a root mean square, in your time units or else in samples.

        With dates it is a timedelta. It is that of `timing_sd`, where the method gives one. Any
        other method aligns three sets of at most 40 simulated curves: this template, with noise
        like these curves' own and with their warps shuffled.
        """
        error = self.model.expected_timing_error(self._registration)
        return timedelta(seconds=error) if self._registration.curves.axis.kind == "date" else error

    @property
    def t(self) -> np.ndarray:
        """The grid in the user's time units; as fractions for unequal curves that have no times."""
        return self._registration.t

    @property
    def grid(self) -> np.ndarray:
        """The T fractions of the span at which the results lie."""
        return self._registration.preparation.grid.copy()

    @property
    def warps(self) -> np.ndarray:
        """(n, T), in fractions of each curve's time span. With pinned ends, each rises from 0 to 1.

        With open ends they may pass 0 and 1, or stay short of them. With periodic ends they keep
        rising past 0 and 1, and the curve is read round and round.
        """
        return self._registration.warps

    @property
    def warp_times(self) -> np.ndarray:
        """The warps in the user's time units: when each curve reaches each point of the grid."""
        return self._registration.curves.axis.outward(self._registration.warp_times)

    @property
    def inverse_warps(self) -> np.ndarray:
        """γ⁻¹, which carries the template's time to each curve's own."""
        timeline, curves = self._registration.preparation, self._registration.curves
        samples = timeline.in_windows(curves, timeline.grid[None])
        inverses = timeline.ends.invert_at(self._registration.node_warps, timeline.nodes, samples)
        return inverses * timeline.reach

    @property
    def timing_sd(self) -> np.ndarray | None:
        """(n, T): the standard deviation of `warp_times`, or None if the method gives none."""
        registration, curves = self._registration, self._registration.curves
        if registration.warp_sd is None:
            return None
        return curves.axis.durations(
            registration.warp_sd * registration.preparation.durations(curves)
        )

    def to_template(self, times: Any) -> np.ndarray:
        """When events of the curves happen in the template, on the axis `t`.

        `times` are in your time units, or else in samples. Give (n, m) of them, or n for one a
        curve, or any other number for the same ones in every curve. NaN stays NaN.
        """
        return event_times.to_template(self._registration, times)

    def from_template(self, times: Any) -> np.ndarray:
        """When each curve reaches these times of the template: the reverse of `to_template`.

        Past an open end it is a forecast, at the curve's mean speed.
        """
        return event_times.from_template(self._registration, times)

    def events(self, marks: Any) -> Events:
        """Carry marks from some curves to all the rest, with 90% intervals.

        `marks` are in your time units, or else in samples. Give an (n, m) array with NaN where
        there is no mark, or a DataFrame with a column for each event and the marked curves' ids.
        For the cycles of one recording, `{"heel strike": [2.41, 7.93]}` will do.
        """
        return Events.of(self._registration, marks)

    @property
    def phase_distances(self) -> np.ndarray:
        """How far each curve was warped: arccos ∫√γ′, in radians."""
        return self._registration.phase_distances

    @property
    def amplitude_distances(self) -> np.ndarray:
        """What warping left: ‖mean_srvf − q⋆γ‖, in the data's own units for one channel."""
        return self._registration.amplitude_distances

    @property
    def srvfs(self) -> np.ndarray:
        """The (n, channels, N) SRVFs of the curves as the method saw them: smoothed and scaled."""
        return self._registration.srvfs

    @property
    def aligned_srvfs(self) -> np.ndarray:
        """`srvfs` under the warps."""
        return self._registration.aligned_srvfs

    @property
    def aligned_derivative(self) -> np.ndarray:
        """The derivative on which the warps were found, by your time units, under the warps."""
        return self._registration.aligned_derivative

    def scores(self) -> dict[str, float]:
        """Variance before and after, centred and elastic variance, warp size, drift, roughness.

        With `derivative`, they are of that derivative, since it is what was aligned.
        """
        return self._registration.scores()

    def apply(self, Y: Any, preserve_area: bool = False) -> np.ndarray:
        """Warp a companion signal that was sampled as the curves were.

        With `preserve_area` the result is (Y∘γ)·γ′, whose trapezoidal area is that of Y: the
        form for densities, rates and chromatograms.
        """
        registration, curves = self._registration, self._registration.curves
        other = as_curves(Y, trailing_nan="missing")
        is_padded = (other.lengths == curves.values.shape[2]).all()
        if len(other) != len(curves) or not (is_padded or (other.lengths == curves.lengths).all()):
            raise InputError(
                f"Y must be sampled as the curves were: {len(curves)} series of the same lengths."
            )
        if curves.is_reversed:
            other = replace(other, lengths=curves.lengths).reversed()
        times = None if curves.times is None else curves.times[..., : other.values.shape[2]]
        other = replace(other, lengths=curves.lengths, times=times, known=curves.known)
        if preserve_area:
            warped = warp_areas(registration.preparation, other, registration.node_warps)
        else:
            warped = registration.preparation.at(other, registration.grid_warps)
        return other.shaped(warped)

    def table(self) -> "pd.DataFrame":
        """A row for each curve: its covariates, start, duration, distances and largest shift.

        With dates, the duration and the shift are in days. `outlier` marks a curve that is flagged,
        or far from the rest in amplitude or in phase; about 1% of ordinary curves are.
        `reason` says why. New curves are judged against those that `elastic` was fitted to.
        """
        return frames.summary(self._registration)

    def to_frame(self, what: str = "aligned") -> "pd.DataFrame":
        """One of the results as a table with a curve a row, under the input's labels.

        Aligned values that were not observed are NaN.
        """
        if what not in _TABLES:
            raise unknown("table", what, _TABLES)
        values = getattr(self, what)
        if what.startswith("aligned"):
            values = self._registration.masked(values)
        return frames.on_grid(self._registration, values)

    def median(self) -> np.ndarray:
        """The geometric median of the aligned curves: a template that outliers cannot pull far."""
        registration, curves = self._registration, self._registration.curves
        values = self.aligned.reshape(len(curves), curves.channels, -1)
        scales = registration.preparation.weight
        return curves.shaped(geometric_median(values, registration.observed, scales))

    def pca(self, kind: "Kind" = "amplitude", n_components: int = 3) -> "Components":
        """Principal components of "amplitude", of "phase", or of both as "joint".

        Flagged curves get scores, but have no say in the components.
        """
        from ernbench.curves.components import Components  # its libraries are slow to import

        return Components(self._registration, kind, n_components, self._register)

    def plot(
        self,
        title: str = "",
        *,
        group: Any = None,
        panel: str | None = None,
        channel: int | str | None = None,
        ax: Any = None,
        width: float | str | None = None,
    ) -> "Figure":
        """The curves and their mean, before and after, and each warp minus the identity.

        Args:
            group: colour by these labels, or by the column of this name.
            panel: draw only "curves", "mean", "aligned", "aligned_mean" or "warps".
            channel: draw only this one; otherwise the first three.
            ax: draw one panel, "aligned" unless another is named, on these matplotlib Axes.
            width: in inches, or "column" for one column of a journal's page.
        """
        return figures.plot(self._registration, title, group, panel, channel, ax, width)

    def _register(self, X: Any, t: Any) -> Registration:
        """New curves under the same model, unless they are aligned already."""
        return registration_of(X if isinstance(X, Alignment) else self.model.align(X, t))


def registration_of(result: Alignment) -> Registration:
    """All that lies behind a result, for ernbench's own analyses."""
    return result._registration
