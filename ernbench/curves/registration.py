"""One alignment as ernbench holds it. `Alignment` is the part of this that users see."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Preparation
from ernbench.curves.validation import as_curves
from ernbench.geometry.ends import Ends
from ernbench.geometry.ends.open import observed_mean, whole_cells
from ernbench.geometry.srvf import integral, srvf
from ernbench.scores import label_free
from ernbench.tables.axes import Axis


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Registration:
    """Curves, their warps, and what they were aligned to. `Alignment` describes the rest.

    Attributes:
        even_warps: from the template's window to each curve's, on the even grid where methods
            work and scores are taken. `timeline` says what a window is.
        node_warps: the same at `preparation.nodes`, where results lie.
        warp_sd: (n, T), the standard deviation of the warps, in fractions of each window. It is
            None where the method gave none.
        in_gaps: (n, channels, T), true where `aligned` was bridged across a gap; None if nowhere.
        outlier_limits: on the two distances, from the training curves; None to judge by these.
        choices: what the method decided, in plain sentences.
    """

    curves: Curves
    preparation: Preparation
    even_warps: np.ndarray
    node_warps: np.ndarray
    warp_sd: np.ndarray | None
    observed: np.ndarray
    in_gaps: np.ndarray | None
    outlier_limits: list[float] | None
    flag_reasons: np.ndarray
    aligned: np.ndarray
    template: np.ndarray
    mean_srvf: np.ndarray
    history: list[float]
    choices: str
    notes: list[str]

    def with_own_input(self) -> "Registration":
        """Safe from later changes to the caller's array."""
        return replace(self, curves=replace(self.curves, values=self.curves.values.copy()))

    @property
    def ends(self) -> Ends:
        return self.preparation.ends

    @property
    def flagged(self) -> np.ndarray:
        return self.flag_reasons != ""

    # The axis on which results lie

    @property
    def has_one_clock(self) -> bool:
        """Whether `t` is in the user's time units, and not in fractions of the span."""
        has_times = self.curves.times is not None or bool(self.preparation.given_extent)
        return has_times or self.curves.shares_grid

    @property
    def axis(self) -> Axis:
        """What `t` stands for."""
        return self.curves.axis if self.has_one_clock else Axis(name="fraction of the span")

    @property
    def axis_values(self) -> np.ndarray:
        """`t` as the rising numbers that are used inside."""
        if self.has_one_clock:
            return self.preparation.times(self.curves)
        return self.preparation.grid.copy()

    @property
    def t(self) -> np.ndarray:
        return self.axis.outward(self.axis_values)

    @property
    def unit(self) -> tuple[float, str]:
        """The unit in which shifts are told: its size in the numbers inside, and its name."""
        if self.curves.times is None:
            return 1.0, "samples"
        return self.curves.axis.unit(self.curves.spans.max() / 10)

    # Timing

    @property
    def grid_warps(self) -> np.ndarray:
        """`node_warps` at the T points of the grid."""
        return self.preparation.on_grid(self.node_warps)

    @cached_property
    def warps(self) -> np.ndarray:
        """`grid_warps`, in fractions of each curve's span."""
        return self.preparation.in_spans(self.curves, self.grid_warps)

    @property
    def warp_times(self) -> np.ndarray:
        """`warps`, as the rising times that are used inside."""
        start, span = self.curves.extent()
        return start + span * self.warps

    @property
    def elapsed(self) -> np.ndarray:
        """How long after the template's start each curve reaches each point of the grid."""
        return self.preparation.lags(self.curves) + self.warps * self.curves.spans

    @property
    def largest_shifts(self) -> np.ndarray:
        """How far each curve moved at most, in time units; with dates, in seconds."""
        spans = self.curves.spans
        of_template = self.ends.template_duration(spans, self.preparation.span)
        shifts = self.elapsed - self.preparation.grid * of_template
        return np.abs(shifts).max(axis=1, where=self.observed, initial=0.0)

    def typical_sd(self) -> float:
        """The root mean square of `warp_sd` in time units, over the curves that are not flagged."""
        squares = np.square(self.warp_sd * self.preparation.durations(self.curves))
        counts = self.observed & (~self.flagged | self.flagged.all())[:, None]
        return float(np.sqrt(squares.sum(where=counts) / max(counts.sum(), 1)))

    @property
    def phase_distances(self) -> np.ndarray:
        return self.ends.phase_distance(self.even_warps)

    # Amplitude

    def masked(self, aligned: np.ndarray) -> np.ndarray:
        """Values like `aligned`, with NaN where they were not observed."""
        observed = self.observed[:, None] if aligned.ndim == 3 else self.observed
        if self.in_gaps is not None and aligned.shape == self.in_gaps.shape:
            observed = observed & ~self.in_gaps
        return np.where(observed, aligned, np.nan)

    def prepared_and_aligned(self) -> np.ndarray:
        """The curves as the method saw them, under their warps, on the even grid. In its gaps, a
        curve has the mean of the others."""
        aligned = self.ends.warp(self.preparation(self.curves), self.even_warps)
        in_gaps = self.preparation.in_gaps(self.curves, self.even_warps)
        if in_gaps is None:
            return aligned
        return np.where(in_gaps, observed_mean(aligned, ~in_gaps), aligned)

    @cached_property
    def srvfs(self) -> np.ndarray:
        return srvf(self.preparation(self.curves))

    @property
    def aligned_srvfs(self) -> np.ndarray:
        return self.ends.act(integral(self.srvfs), self.even_warps)

    @property
    def amplitude_distances(self) -> np.ndarray:
        distances = self.ends.distance(self.mean_srvf, self.srvfs, self.even_warps)
        if (in_gaps := self.preparation.in_gaps(self.curves, self.even_warps)) is not None:
            seen = whole_cells(~in_gaps & self.ends.observed(self.even_warps)[:, None])
            squares = (np.square(self.aligned_srvfs - self.mean_srvf) * seen).sum(axis=2)
            squares /= np.maximum(seen.sum(axis=2), 1)
            distances = np.where(in_gaps.any(axis=(1, 2)), np.sqrt(squares.sum(axis=1)), distances)
        return distances * self.preparation.srvf_unit

    @property
    def aligned_derivative(self) -> np.ndarray:
        return self.curves.shaped(self.derivative_curves().at(self.ends.inside(self.grid_warps)))

    def derivative_curves(self) -> Curves:
        """The derivative on which the warps were found, with each curve's window as its span."""
        nodes = self.preparation.nodes
        return as_curves(self.preparation.derivative_at(self.curves, nodes), nodes)

    def scores(self) -> dict[str, float]:
        preparation = self.preparation
        if preparation.derivative:
            values = preparation.derivative_at(self.curves, np.linspace(0, 1, preparation.length))
        else:
            values = preparation.even(self.curves)
        in_gaps = preparation.in_gaps(self.curves, np.linspace(0, 1, preparation.length)[None])
        return label_free.scores(values, self.even_warps, self.ends, in_gaps)
