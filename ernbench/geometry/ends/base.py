"""What can be asked of any kind of ends. The answers here hold unless a kind gives its own."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from ernbench.geometry import srvf
from ernbench.geometry import warps as w
from ernbench.geometry.smoothing import smooth

ROUNDING = 1e-9
_ANTI_ALIAS = 0.4  # the bandwidth before shortening a curve, in samples of the shorter one


class Ends(ABC):
    """Warps are (n, T) on an even grid, curves (n, channels, T), and SRVFs (n, channels, T − 1)."""

    name: ClassVar[str]
    rule: ClassVar[str]  # how a warp must rise, in words
    # What an algorithm must allow for
    may_move: ClassVar[bool] = True  # a warp need not start at 0 and stop at 1
    may_cut: ClassVar[bool] = False  # a curve and the template may each have a part to itself
    wraps_round: ClassVar[bool] = False  # after its last sample, a curve starts again

    def __reduce__(self) -> str:
        """There is one object of each kind, also after copying or pickling."""
        return self.name.upper()

    # Points in time

    @abstractmethod
    def inside(self, points: np.ndarray) -> np.ndarray:
        """The place in [0, 1] from which a value at each point is taken."""

    def laps(self, points: np.ndarray) -> np.ndarray | float:
        """How many times each point has gone round the curve."""
        return 0.0

    def is_out_of_reach(self, points: np.ndarray) -> np.ndarray:
        """Whether no warp can say anything about a point. NaN is not."""
        return np.isinf(points)

    def canonical(self, points: np.ndarray) -> np.ndarray:
        """Of all the points that mean the same time, the one to tell the user."""
        return points

    def unwrapped(self, points: np.ndarray) -> np.ndarray:
        """Points that follow each other in time, as numbers that rise."""
        return points

    def gaps(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """How much later the first points are than the second."""
        return first - second

    def middle(self, points: np.ndarray) -> np.ndarray:
        """The median of each column of points, some of which may be NaN."""
        return np.nanmedian(points, axis=0)

    def average(self, points: np.ndarray) -> np.ndarray:
        """The mean of each column, taken about its `middle` so that it holds round a period too."""
        middle = self.middle(points)
        return middle + np.nanmean(self.gaps(points, middle), axis=0)

    def template_duration(self, of_curves: Any, of_template: float) -> Any:
        """How long the template is taken to last, beside curves of these durations."""
        return of_curves

    # Curves

    def distinct(self, values: np.ndarray) -> np.ndarray:
        """The samples along the last axis, without one that only repeats another."""
        return values

    def folded(self, cells: np.ndarray) -> np.ndarray:
        """Amounts in the cells round the samples, where two samples that are one share theirs."""
        return cells

    def with_margin(self, points: np.ndarray, count: int) -> tuple[np.ndarray, slice]:
        """Points from 0 to 1 and, where a curve goes on, `count` more on each side. The slice
        takes the given ones back out."""
        return points, slice(None)

    def smooth(self, curves: np.ndarray, bandwidth: float) -> np.ndarray:
        return smooth(curves, bandwidth)

    def shortened(self, curves: np.ndarray, length: int) -> np.ndarray:
        """On fewer samples, and smoothed first so that no peak is stepped over."""
        if curves.shape[-1] <= length:
            return curves
        return w.resample(self.smooth(curves, _ANTI_ALIAS / length), length)

    def gradient(self, curves: np.ndarray) -> np.ndarray:
        """The change by sample."""
        return np.gradient(curves, axis=-1)

    # Warps

    @abstractmethod
    def checked(self, warps: Any, shape: tuple[int, int]) -> np.ndarray:
        """A method's output as exact float64 warps. Anything worse than rounding is an error."""

    @abstractmethod
    def admits(self, first: np.ndarray, last: np.ndarray, step: float, slack: float) -> np.ndarray:
        """Whether a user's warps may have these first and last values. `step` is that of their
        grid, and `slack` is what rounding in a file may have done to them."""

    def completed(self, warps: np.ndarray, length: int) -> np.ndarray:
        """A user's warps that this kind `admits`, with exact ends, on `length` points."""
        return warps

    def snapped(self, warps: np.ndarray, samples: float) -> np.ndarray:
        """Warps that cut nothing off, where they cut off less than so many samples."""
        return warps

    def observed(self, warps: np.ndarray) -> np.ndarray:
        """Whether the curve has data where the warp points."""
        return np.ones(warps.shape, bool)

    def coverage(self, warps: np.ndarray) -> np.ndarray:
        """The share of each cell of the template that is observed."""
        return np.ones((len(warps), warps.shape[1] - 1))

    def passed_through(self, warps: np.ndarray) -> np.ndarray:
        """The share of each curve that its warp passes through."""
        return np.ones(len(warps))

    def value_range(self, warps: np.ndarray) -> tuple[float, float]:
        """The stretch of time that these warps lead into."""
        return warps.min(), warps.max()

    @property
    def continued(self) -> "Ends":
        """The ends under which these warps can also be read outside [0, 1]."""
        return self

    def compose(self, outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
        """outer∘inner. Past its own ends, a warp goes on at its mean slope."""
        inside = self.inside(inner)
        return w.compose(outer, inside) + (inner - inside) * (outer[:, -1:] - outer[:, :1])

    def carry(self, xs: np.ndarray, ys: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Points through the rising functions that take `xs` to `ys`, continued as in `compose`.

        Each argument has a row for every curve, or one for all.
        """
        xs, ys, points = np.atleast_2d(xs, ys, points)
        n = max(len(xs), len(ys), len(points))
        first, extent = xs[:, :1], xs[:, -1:] - xs[:, :1]
        along = (points - first) / extent
        inside = self.inside(along)
        arguments = (np.broadcast_to(x, (n, x.shape[1])) for x in (first + extent * inside, xs, ys))
        carried = np.array([np.interp(*row) for row in zip(*arguments, strict=True)])
        return carried + (along - inside) * (ys[:, -1:] - ys[:, :1])

    def to_template(self, warps: np.ndarray, points: Any) -> np.ndarray:
        """γ⁻¹ at some points of each curve."""
        return self.carry(warps, np.linspace(0, 1, warps.shape[1]), points)

    def invert(self, warps: np.ndarray) -> np.ndarray:
        grid = np.linspace(0, 1, warps.shape[1])
        return self.invert_at(warps, grid, grid)

    def invert_at(self, warps: np.ndarray, grid: np.ndarray, samples: np.ndarray) -> np.ndarray:
        """γ⁻¹ of warps on any grid. `samples` are that grid's points as they lie in each curve."""
        return self.carry(warps, grid, samples)

    @abstractmethod
    def centring(self, warps: np.ndarray) -> np.ndarray:
        """The (1, T) change of the template's time that takes out what the warps have in common."""

    def centre(self, warps: np.ndarray) -> np.ndarray:
        return self.compose(warps, self.centring(warps))

    def centred_on(self, warps: np.ndarray, home: np.ndarray) -> np.ndarray:
        """`centre`, for curves that lie on the straight warps with the (n, 2) ends `home` by their
        own clocks. A part that only one of them has stays in the template."""
        return self.centre(warps)

    def centre_lines(self, lines: np.ndarray, may_stretch: bool) -> np.ndarray:
        """`centre`, for straight warps that are given by their (n, 2) ends."""
        return self.centre(lines)

    def phase_distance(self, warps: np.ndarray) -> np.ndarray:
        """arccos ∫√γ′, in radians. It counts changes of speed, and so no delay or cut."""
        return w.phase_distance(warps)

    # Curves under warps

    def warp(self, curves: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """f∘γ. Past an open end, it is the curve's end value."""
        return w.warp(curves, self.inside(warps))

    @abstractmethod
    def act(self, integrals: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """`srvf.act`. Past an open end, it is 0."""

    def mean(self, aligned: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """The mean of the aligned curves, from what was observed."""
        return aligned.mean(axis=0)

    def level_mean(self, aligned: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """`mean`, without a step where a curve of another level starts or stops."""
        return aligned.mean(axis=0)

    def mean_srvf(self, moved: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """The mean of the SRVFs that `act` gave, from what was observed."""
        return moved.sum(axis=0) / np.maximum(self.coverage(warps).sum(axis=0), ROUNDING)

    def variance(self, aligned: np.ndarray, warps: np.ndarray) -> float:
        """The mean square of the aligned curves about their `mean`, over what was observed."""
        return variance(self.distinct(aligned))

    def elastic_variance(self, q: np.ndarray, warps: np.ndarray) -> float:
        """The mean squared `distance` of the warped SRVFs to their mean."""
        return srvf.elastic_variance(q, self.act(srvf.integral(q), warps))

    def distance(self, template: np.ndarray, q: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """‖template − q⋆γ‖ for each curve, exactly, in float64.

        With open ends it is taken where the two overlap, and scaled up to all of both, so that a
        short overlap is not near for being short.
        """
        norms = srvf.inner(template, template) + srvf.inner(q, q)
        shared = self._overlapping(template, q, warps, norms)
        squared = shared - 2 * srvf.inner(self.act(srvf.integral(q), warps), template)
        return scaled_up(squared, shared, norms)

    def pairwise(
        self, rows: np.ndarray, columns: np.ndarray, row_warps: np.ndarray, column_warps: np.ndarray
    ) -> np.ndarray:
        """Euclidean distances between two sets of SRVFs that were aligned to one template."""
        from scipy.spatial.distance import cdist  # slow to import, and seldom needed

        return cdist(rows.reshape(len(rows), -1), columns.reshape(len(columns), -1))

    def _overlapping(
        self, template: np.ndarray, q: np.ndarray, warps: np.ndarray, norms: np.ndarray
    ) -> np.ndarray:
        """The part of `norms`, ‖template‖² + ‖q‖², that lies where the two overlap."""
        return norms

    # Landmarks, which are (n, m) points with NaN where one is missing

    def latest_landmark(self, step: float) -> float:
        """The latest fraction of its span at which a curve with this step may have one."""
        return 1.0

    def landmark_order(self, marks: np.ndarray) -> np.ndarray:
        """The columns in the order in which their events happen."""
        by_mean = np.argsort(np.nanmean(marks, axis=0), kind="stable")
        falls = np.fmax.accumulate(marks[:, by_mean], axis=1) > marks[:, by_mean]
        return np.arange(marks.shape[1]) if falls.any() else by_mean  # missing marks mislead means

    def landmark_room(self, places: np.ndarray, first: float, last: int) -> tuple[float, float]:
        """The lowest and the highest of the nodes 0 to `last` that landmarks may lie on. They would
        like to lie at `places`, of which the first is nearest the node `first`."""
        return -np.inf, np.inf

    def through(
        self, warps: np.ndarray, places: np.ndarray, marks: np.ndarray, grid: Any = None
    ) -> np.ndarray:
        """The warps, stretched evenly between the template's `places` to meet the marks."""
        grid = np.linspace(0, 1, warps.shape[1]) if grid is None else grid
        stretched = warps.copy()
        for warp, reached, wanted in zip(
            stretched, self.carry(grid, warps, places), marks, strict=True
        ):
            is_marked = ~np.isnan(wanted)
            if is_marked.any():
                warp[:] = self._stretched(warp, reached[is_marked], wanted[is_marked])
        return stretched

    @abstractmethod
    def _stretched(self, warp: np.ndarray, reached: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """One warp, changed so that it has the `wanted` values where it had the `reached` ones."""


def variance(curves: np.ndarray) -> float:
    """The mean over curves and samples of (f − mean)². It is exactly 0 for equal curves."""
    return float(np.var(curves - curves[:1], axis=0).mean())


def scaled_up(squared: np.ndarray, shared: np.ndarray, norms: np.ndarray) -> np.ndarray:
    """A distance, from its square over an overlap that holds `shared` of both SRVFs' `norms`."""
    squared = np.divide(squared * norms, shared, out=norms.copy(), where=shared > 0)
    return np.sqrt(np.where(squared > 1e-12 * norms, squared, 0.0))
