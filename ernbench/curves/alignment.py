"""The result of aligning a set of curves."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Preparation
from ernbench.curves.validation import as_curves
from ernbench.geometry import warps as w
from ernbench.geometry.srvf import act, distance, integral, srvf
from ernbench.plots import panels
from ernbench.scores import label_free
from ernbench.support import InputError, counted, unknown

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_MOST_BYTES_COPIED = 50_000_000


@dataclass(frozen=True, repr=False, eq=False)
class Alignment:
    """Aligned curves and their warps: `aligned[i] = X[i] ∘ warps[i]`.

    Attributes:
        aligned: (n, T) or (n, channels, T), as the input was.
        even_warps: the warps on the even grid of `preparation`, where scores are taken.
        template: the curve that was given, or else the mean of the aligned training curves.
        mean_srvf: (channels, N), what the method aligned `srvfs` to. For a method that has no such
            template, it is the mean of the training curves' aligned SRVFs.
        flagged: (n,), true for a curve that is blank, unlike the rest or holds a wild sample.
        choices: what the method decided, in plain sentences.
        method, options: the class of the aligner, and its options.
        history: the objective after each iteration or epoch of fitting.
        notes: how gaps and padding were read, and hints.
    """

    aligned: np.ndarray
    even_warps: np.ndarray
    template: np.ndarray
    mean_srvf: np.ndarray
    flagged: np.ndarray
    history: list[float]
    choices: str
    notes: list[str]
    curves: Curves
    preparation: Preparation
    method: type
    options: dict[str, Any]

    def __repr__(self) -> str:
        return " ".join([self.summary(), *self.notes])

    def summary(self) -> str:
        """What was chosen and what was found, in plain words."""
        curves, span = self.curves, self.curves.extent()[1]
        unit = "samples" if curves.times is None else "time units"
        smoothed = f"Noise was smoothed over {self.smoothing * span.max():.2g} {unit}."
        moves = (np.abs(self.warps - self.grid) * span).max(axis=1)
        name = str(moves.argmax() if curves.ids is None else curves.ids[moves.argmax()])
        moved = (
            f"A typical curve moved by up to {np.median(moves):.3g} {unit}, and curve {name} moved "
            f"furthest, by {moves.max():.3g}."
        )
        sentences = [
            f"Aligned {counted(len(curves), 'curve')} of {len(self.grid)} samples.",
            smoothed if self.smoothing else "Nothing was smoothed.",
            self.choices,
            moved if moves.max() > 1e-9 * span.max() else "There was no timing to remove.",
        ]
        return " ".join(filter(None, sentences))

    def check(self) -> float:
        """The timing error to expect, as a root mean square, in your time units or else in samples.

        It makes curves from this template, with noise like these curves' own and with their warps
        shuffled, aligns them by the same method, and compares. That takes three more alignments of
        at most 40 curves. It cannot see a peak that every curve has matched wrongly.
        """
        from ernbench.analysis.checking import expected_error

        return expected_error(self) * float(np.median(self.curves.extent()[1]))

    def detached(self) -> "Alignment":
        """Safe from later changes to the caller's array, unless that is too large to copy."""
        if self.curves.values.nbytes > _MOST_BYTES_COPIED:
            return self
        return replace(self, curves=replace(self.curves, values=self.curves.values.copy()))

    @cached_property
    def warps(self) -> np.ndarray:
        """(n, T); each row rises from 0 to 1, in fractions of that curve's time span."""
        return self.preparation.on_grid(self.even_warps)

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
        if not self.curves.shares_grid:
            return self.grid
        start, span = self.curves[:1].extent()
        return start[0] + span[0] * self.grid

    @property
    def warp_times(self) -> np.ndarray:
        """The warps in the user's time units: when each curve reaches each point of the grid."""
        start, span = self.curves.extent()
        return start + span * self.warps

    @property
    def inverse_warps(self) -> np.ndarray:
        """γ⁻¹, which carries the template's time to each curve's own."""
        return w.invert(self.warps, self.grid)

    @property
    def phase_distances(self) -> np.ndarray:
        """How far each curve was warped: arccos ∫√γ′, in radians."""
        return w.phase_distance(self.even_warps)

    @cached_property
    def srvfs(self) -> np.ndarray:
        """The (n, channels, N) SRVFs of the curves as the method saw them: smoothed and scaled."""
        return srvf(self.preparation(self.curves))

    @property
    def aligned_srvfs(self) -> np.ndarray:
        """`srvfs` under the warps."""
        return act(integral(self.srvfs), self.even_warps)

    @property
    def amplitude_distances(self) -> np.ndarray:
        """What warping left: ‖mean_srvf − q⋆γ‖, in the data's own units for one channel."""
        return distance(self.mean_srvf, self.srvfs, self.even_warps) * self.preparation.srvf_unit

    @property
    def aligned_derivative(self) -> np.ndarray:
        """The derivative on which the warps were found, by your time units, under the warps."""
        return self.curves.shaped(as_curves(self._derivative(self.grid), self.grid).at(self.warps))

    def scores(self) -> dict[str, float]:
        """Variance before and after, centred and elastic variance, warp size, drift, roughness.

        With `derivative`, they are of that derivative, since it is what was aligned.
        """
        length = self.even_warps.shape[1]
        if self.derivative:
            return label_free.scores(self._derivative(np.linspace(0, 1, length)), self.even_warps)
        return label_free.scores(self.curves.even(length), self.even_warps)

    def _derivative(self, grid: np.ndarray) -> np.ndarray:
        values, span = self.curves.at(grid[None]), self.curves.extent()[1][:, None]
        for _ in range(self.derivative):
            values = np.gradient(values, grid, axis=-1) / span
        return values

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
        other = replace(other, lengths=own.lengths, times=times)
        if not preserve_area:
            return other.shaped(other.at(self.warps))
        edges = _cell_edges(self.grid)
        mass = other.at(self.grid[None]) * np.diff(edges)
        total = np.cumulative_sum(mass, axis=-1, include_initial=True)
        reached = w.sample(total, np.interp(_cell_edges(self.warps), edges, np.arange(len(edges))))
        return other.shaped(np.diff(reached) / np.diff(edges))

    def to_frame(self, what: str = "aligned") -> "pd.DataFrame":
        """One of the results as a table with a curve a row, under the input's labels."""
        import pandas as pd

        tables = ("aligned", "aligned_derivative", "warps", "warp_times", "inverse_warps")
        if what not in tables:
            raise unknown("table", what, tables)
        values, own = getattr(self, what), self.curves
        index = pd.RangeIndex(len(own)) if own.ids is None else own.ids
        if values.ndim == 3:
            index = pd.MultiIndex.from_product(
                [index, range(values.shape[1])], names=[index.name, "channel"]
            )
        labelled = own.columns is not None and own.shares_grid
        fits = labelled and own.longest == len(self.grid)
        fits = fits and np.allclose(own.fractions(0), self.grid, atol=0.01 / len(self.grid))
        columns = own.columns[: len(self.grid)] if fits else self.t
        return pd.DataFrame(values.reshape(len(index), -1), index, columns)

    def sketch(self) -> panels.Sketch:
        """The arrays behind `plot`."""
        before = self.curves.at(self.grid[None])
        return panels.sketch(self.t, before, self.aligned.reshape(before.shape), self.warps)

    def plot(self, title: str = "") -> "Figure":
        """The five panels: curves, mean and band, the same aligned, and the warps."""
        xlabel = "time" if self.curves.shares_grid else "fraction of each curve's span"
        rows = {"": self.sketch()}
        if self.derivative:
            rates = self._derivative(self.grid)
            moved = self.aligned_derivative.reshape(rates.shape)
            rows[f"derivative {self.derivative}"] = panels.sketch(self.t, rates, moved, self.warps)
        return panels.five_panels(rows, title, xlabel)


def _cell_edges(points: np.ndarray) -> np.ndarray:
    """The two ends and the midpoints between them: the cells of the trapezoidal rule."""
    middles = (points[..., 1:] + points[..., :-1]) / 2
    return np.concatenate([points[..., :1], middles, points[..., -1:]], axis=-1)
