"""The result of aligning a set of curves."""

from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ernbench.curves import events
from ernbench.curves.areas import warp_areas
from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Preparation
from ernbench.curves.validation import as_curves
from ernbench.geometry.srvf import integral, srvf
from ernbench.plots import panels
from ernbench.scores import label_free
from ernbench.support import InputError, counted, unknown
from ernbench.tables.axes import Axis

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from ernbench.analysis.components import Components, Kind


@dataclass(frozen=True, repr=False, eq=False)
class Alignment:
    """Aligned curves and their warps: `aligned[i] = X[i] ∘ warps[i]`.

    Attributes:
        aligned: (n, T) or (n, channels, T), as the input was.
        even_warps: the warps between windows, on the even grid of `preparation`, where scores are
            taken. See `timeline`; with pinned ends a window is the span.
        node_warps: the same at `preparation.nodes`, where results lie.
        template: the curve that was given, or else the mean of the aligned training curves.
        mean_srvf: (channels, N), what the method aligned `srvfs` to. For a method that has no such
            template, it is the mean of the training curves' aligned SRVFs.
        flagged: (n,), true for a curve that is blank, unlike the rest or holds a wild sample.
        choices: what the method decided, in plain sentences.
        model: the fitted aligner, as it was when it gave this result.
        history: the objective after each iteration or epoch of fitting.
        notes: how gaps and padding were read, and hints.
    """

    aligned: np.ndarray
    even_warps: np.ndarray
    node_warps: np.ndarray
    template: np.ndarray
    mean_srvf: np.ndarray
    flagged: np.ndarray
    history: list[float]
    choices: str
    notes: list[str]
    curves: Curves
    preparation: Preparation
    model: Any

    def __repr__(self) -> str:
        return " ".join([self.summary(), *self.notes])

    def summary(self) -> str:
        """What was chosen and what was found, in plain words."""
        from ernbench.analysis.describing import summary

        return summary(self)

    def methods(self) -> str:
        """A sentence for a paper's methods section."""
        return f"The {counted(len(self.curves), 'curve')} were aligned {self.how()}."

    def how(self) -> str:
        from ernbench.analysis.describing import how

        return how(self)

    @property
    def unit(self) -> tuple[float, str]:
        """The unit in which shifts are told: its size in the numbers inside, and its name."""
        own = self.curves
        return (1.0, "samples") if own.times is None else own.axis.unit(own.extent()[1].max() / 10)

    @property
    def largest_shifts(self) -> np.ndarray:
        """How far each curve moved at most, in time units; with dates, in seconds."""
        return np.abs(self.shifts).max(axis=1, where=self.observed, initial=0.0)

    @property
    def shifts(self) -> np.ndarray:
        """(n, T): how much later each curve reaches each point than the template does."""
        span = self.curves.extent()[1]
        own = self.preparation.ends.template_duration(span, self.preparation.span)
        return self.warps * span - self.grid * own

    def check(self) -> Any:
        """The timing error to expect, as a root mean square, in your time units or else in samples.

        With dates it is a timedelta. It makes curves from this template, with noise like these
        curves' own and with their warps shuffled, aligns them by the same method, and compares.
        That takes three more alignments of at most 40 curves. It cannot see a peak that every curve
        has matched wrongly.
        """
        from ernbench.analysis.checking import expected_error

        error = expected_error(self) * float(np.median(self.curves.extent()[1]))
        return timedelta(seconds=error) if self.curves.axis.kind == "date" else error

    def detached(self) -> "Alignment":
        """Safe from later changes to the caller's array."""
        return replace(self, curves=replace(self.curves, values=self.curves.values.copy()))

    @cached_property
    def warps(self) -> np.ndarray:
        """(n, T), in fractions of each curve's time span. With pinned ends, each rises from 0 to 1.

        With open ends they may pass 0 and 1, or stay short of them. With periodic ends they keep
        rising past 0 and 1, and the curve is read round and round.
        """
        return self.preparation.in_spans(self.curves, self._on_grid)

    @property
    def ends(self) -> str:
        """Whether the ends were "pinned", "open" or "periodic"."""
        return self.preparation.ends_name

    @property
    def observed(self) -> np.ndarray:
        """(n, T): false where a curve with open ends has no data. `aligned` holds its end value."""
        return self.preparation.ends.observed(self._on_grid)

    @property
    def _on_grid(self) -> np.ndarray:
        return self.preparation.on_grid(self.node_warps)

    def to_template(self, times: Any) -> np.ndarray:
        """When events of the curves happen in the template, on the axis `t`.

        `times` are in your time units, or else in samples. Give (n, m) of them, or n for one a
        curve, or any other number for the same ones in every curve. NaN stays NaN.
        """
        return events.to_template(self, times)

    def from_template(self, times: Any) -> np.ndarray:
        """When each curve reaches these times of the template: the reverse of `to_template`.

        Past an open end it is a forecast, at the curve's mean speed.
        """
        return events.from_template(self, times)

    @property
    def grid(self) -> np.ndarray:
        """The T fractions of the span at which the results lie."""
        return self.preparation.grid.copy()

    @property
    def smoothing(self) -> float:
        """The bandwidth of the curves on which the warps were found."""
        return self.preparation.bandwidth

    @property
    def derivative(self) -> int:
        return self.preparation.derivative

    @property
    def t(self) -> np.ndarray:
        """The grid in the user's time units; as fractions where the curves' spans differ."""
        return self.axis.outward(self.axis_values)

    @property
    def axis(self) -> Axis:
        """What `t` stands for."""
        return self.curves.axis if self.has_one_clock else Axis(name="fraction of the span")

    @property
    def axis_values(self) -> np.ndarray:
        """`t` as the rising numbers that are used inside."""
        return self.preparation.times(self.curves) if self.has_one_clock else self.grid

    @property
    def has_one_clock(self) -> bool:
        """Whether `t` is in the user's time units."""
        return self.curves.shares_grid or bool(self.preparation.given_extent)

    @property
    def warp_times(self) -> np.ndarray:
        """The warps in the user's time units: when each curve reaches each point of the grid."""
        start, span = self.curves.extent()
        return self.curves.axis.outward(start + span * self.warps)

    @property
    def inverse_warps(self) -> np.ndarray:
        """γ⁻¹, which carries the template's time to each curve's own."""
        own = self.preparation
        points = own.in_windows(self.curves, self.grid[None])
        return own.ends.invert_at(self.node_warps, own.nodes, points) * own.reach

    @property
    def phase_distances(self) -> np.ndarray:
        """How far each curve was warped: arccos ∫√γ′, in radians."""
        return self.preparation.ends.phase_distance(self.even_warps)

    @cached_property
    def srvfs(self) -> np.ndarray:
        """The (n, channels, N) SRVFs of the curves as the method saw them: smoothed and scaled."""
        return srvf(self.preparation(self.curves))

    @property
    def aligned_srvfs(self) -> np.ndarray:
        """`srvfs` under the warps."""
        return self.preparation.ends.act(integral(self.srvfs), self.even_warps)

    @property
    def amplitude_distances(self) -> np.ndarray:
        """What warping left: ‖mean_srvf − q⋆γ‖, in the data's own units for one channel."""
        own = self.preparation
        return own.ends.distance(self.mean_srvf, self.srvfs, self.even_warps) * own.srvf_unit

    @property
    def aligned_derivative(self) -> np.ndarray:
        """The derivative on which the warps were found, by your time units, under the warps."""
        nodes, ends = self.preparation.nodes, self.preparation.ends
        rates = as_curves(self.derivative_at(nodes), nodes)
        return self.curves.shaped(rates.at(ends.inside(self._on_grid)))

    def scores(self) -> dict[str, float]:
        """Variance before and after, centred and elastic variance, warp size, drift, roughness.

        With `derivative`, they are of that derivative, since it is what was aligned.
        """
        own = self.preparation
        even = np.linspace(0, 1, own.length)
        values = self.derivative_at(even) if self.derivative else own.even(self.curves)
        return label_free.scores(values, self.even_warps, own.ends)

    def derivative_at(self, points: np.ndarray) -> np.ndarray:
        """At points that run from one end of each window to the other."""
        own = self.preparation
        duration = (self.curves.extent()[1] * own.windows(self.curves)[1])[:, None]
        points, asked = own.ends.with_margin(points, self.derivative)
        values = own.at(self.curves, points[None])
        for _ in range(self.derivative):
            values = np.gradient(values, points, axis=-1) / duration
        return values[..., asked]

    def apply(self, Y: Any, preserve_area: bool = False) -> np.ndarray:
        """Warp a companion signal that was sampled as the curves were.

        With `preserve_area` the result is (Y∘γ)·γ′, whose trapezoidal area is that of Y: the
        form for densities, rates and chromatograms.
        """
        other, own = as_curves(Y, trailing_nan="missing"), self.curves
        padded = (other.lengths == own.values.shape[2]).all()
        if len(other) != len(own) or not (padded or (other.lengths == own.lengths).all()):
            raise InputError(
                f"Y must be sampled as the curves were: {len(own)} series of the same lengths."
            )
        times = None if own.times is None else own.times[..., : other.values.shape[2]]
        other = replace(other, lengths=own.lengths, times=times, known=own.known)
        if preserve_area:
            return other.shaped(warp_areas(self.preparation, other, self.node_warps))
        return other.shaped(self.preparation.at(other, self._on_grid))

    def table(self) -> "pd.DataFrame":
        """A row for each curve: its covariates, start, duration, distances and largest shift.

        With dates, the duration and the shift are in days. `outlier` marks a curve that is flagged,
        or far from the rest in amplitude or in phase; about 1% of ordinary curves are.
        """
        from ernbench.analysis.tabulating import table

        return table(self)

    def masked(self, aligned: np.ndarray) -> np.ndarray:
        """Values like `aligned`, with NaN where they were not observed."""
        seen = self.observed
        return np.where(seen[:, None] if aligned.ndim == 3 else seen, aligned, np.nan)

    def to_frame(self, what: str = "aligned") -> "pd.DataFrame":
        """One of the results as a table with a curve a row, under the input's labels.

        Aligned values that were not observed are NaN.
        """
        import pandas as pd

        tables = ("aligned", "aligned_derivative", "warps", "warp_times", "inverse_warps")
        if what not in tables:
            raise unknown("table", what, tables)
        values, own = getattr(self, what), self.curves
        values = self.masked(values) if what.startswith("aligned") else values
        index = pd.RangeIndex(len(own)) if own.ids is None else own.ids
        if values.ndim == 3:
            channels = own.channel_names or range(values.shape[1])
            levels = index.repeat(len(channels)).to_frame(index=False)
            levels = levels.assign(channel=np.tile(channels, len(own)))
            index = pd.MultiIndex.from_frame(levels, names=[*index.names, "channel"])
        labelled = own.columns is not None and own.shares_grid
        fits = labelled and own.longest == len(self.grid) and not self.preparation.given_extent
        fits = fits and np.allclose(own.fractions(0), self.grid, atol=0.01 / len(self.grid))
        columns = own.columns[: len(self.grid)] if fits else self.t
        return pd.DataFrame(values.reshape(len(index), -1), index, columns)

    def median(self) -> np.ndarray:
        """The geometric median of the aligned curves: a template that outliers cannot pull far."""
        from ernbench.analysis.tabulating import median

        return median(self)

    def pca(self, kind: "Kind" = "amplitude", n_components: int = 3) -> "Components":
        """Principal components of "amplitude", of "phase", or of both as "joint".

        Flagged curves get scores, but have no say in the components.
        """
        from ernbench.analysis.components import pca

        return pca(self, kind, n_components)

    def sketch(self) -> panels.Sketch:
        """The arrays behind `plot`."""
        from ernbench.analysis.drawing import sketch

        return sketch(self)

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
        from ernbench.analysis.drawing import plot

        return plot(self, title, group, panel, channel, ax, width)
