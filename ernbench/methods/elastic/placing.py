"""Open and periodic ends: finds the straight frame in which each curve has pinned ones.

A coarse search decides roughly where each curve lies. The estimator then aligns the curves inside
their frames, and the loosened regression lets the frames go again.
"""

from dataclasses import dataclass, replace

import numpy as np

from ernbench.geometry import warps as w
from ernbench.geometry.dp.problem import Prices
from ernbench.geometry.dp.search import Search
from ernbench.geometry.dp.solve import best_warps
from ernbench.geometry.ends import OPEN, Ends
from ernbench.geometry.karcher import first_template
from ernbench.geometry.srvf import inner, integral, srvf
from ernbench.methods.elastic.estimator import Estimate
from ernbench.methods.elastic.loosening import FramePrior, Loosened
from ernbench.methods.elastic.prior import Prior
from ernbench.methods.elastic.sample import Shown

_CELLS, _BANDWIDTH, _SPEED_WEIGHT = 256, 0.005, 1.5  # of the coarse search
_FIRST_MISFIT = 0.15
# In shares of the template's ‖·‖²: the least there is, and what each unit of misfit adds
_PENALTY, _TOLL, _DOUBT = (0.1, 3.0), (0.001, 0.1), (0.01, 0.5)
_LONG_CUT, _BARRED = 0.15, 100.0  # of the template; a lean that no cut can pay
_TEMPLATE_PRICE, _CURVE_PRICE = 0.05, 1.0
_ROUNDS, _STEPS_TO_LEARN, _STEPS_TO_LOOSEN = 3, 3, 4
_UNCUT = 0.5, 0.003  # samples, or a share of the span: an end this near the template's is at it
_START_BANDWIDTH = 0.008


@dataclass(frozen=True)
class Outline:
    """What the coarse search matches curves with."""

    template: np.ndarray  # of `_views`
    misfit: float  # the share of a usual curve that it leaves unexplained
    stopping: float = 1.0  # from 1 where the cut curves all stop early, to −1 where all start late

    def priced(self, search: Search) -> Search:
        """The more noise, the more it costs to warp or to cut."""
        penalty, toll = (least + more * self.misfit for least, more in (_PENALTY, _TOLL))
        prices = Prices(_TEMPLATE_PRICE, _CURVE_PRICE, toll, lean=0.0)
        size = float(inner(self.template, self.template))
        return replace(search, penalty=penalty * size + 1e-12, prices=prices)

    def warps(self, search: Search, q: np.ndarray) -> np.ndarray:
        if search.ends is not OPEN:
            return best_warps(self.priced(search), self.template, q)
        sides = np.where(np.less(search.prices.lean, 0), -1, self.stopping)
        search = self.priced(search)
        warps, values = self._at_any_speed(search, q)
        # Where peaks are alike, a record that stops early may fit nearly as well as one that starts
        # late. It is then read as its own clock, or else the rest of the set, suggests.
        late, early = _cuts(warps)
        sides = np.broadcast_to(sides, (len(q), 1))[:, 0]
        if (rows := np.flatnonzero(np.choose(sides > 0, (early, late)) > _LONG_CUT)).size:
            prices = search.prices._replace(lean=_BARRED * np.sign(sides[rows, None]))
            barred = replace(search.of(rows), prices=prices)
            other, worth = self._at_any_speed(barred, q[rows])
            doubt = (_DOUBT[0] + _DOUBT[1] * self.misfit) * np.square(self.template).sum() / 2
            is_cut = np.where(sides[rows] > 0, _cuts(other)[1], _cuts(other)[0]) > _LONG_CUT
            taken = is_cut & (values[rows] - worth < doubt * np.abs(sides[rows]))
            warps[rows[taken]] = other[taken]
        return warps

    def _at_any_speed(self, search: Search, q: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Open warps and their values. A curve may have been stretched, and the penalty would hold
        that back. So the search is run again, from the speed that it found where the template
        varies."""
        warps, values, _ = search.valued(self.template, q)
        if search.shift < 1:
            return warps, values
        weights = OPEN.coverage(warps) * (np.square(self.template).sum(axis=0) + 1e-9)
        grid = np.linspace(0, 1, warps.shape[1])[1:]
        along = grid - ((weights * grid).sum(axis=1) / weights.sum(axis=1))[:, None]
        spread = (weights * along**2).sum(axis=1) + 1e-18
        slopes = ((weights * along * warps[:, 1:]).sum(axis=1) + 1e-18) / spread
        search = replace(search, shares=1 / slopes[:, None].clip(0.2, 5))
        return search.valued(self.template, q)[:2]


@dataclass(frozen=True)
class Placer:
    outline: Outline
    shape: np.ndarray  # (channels, T)
    frame_prior: FramePrior

    def roughly(self, search: Search, shown: Shown) -> Loosened:
        rough = _freed(self.outline.warps(search, _views(shown)), shown)
        return Loosened(shown.standardised(), rough, search, self.frame_prior, self.shape)

    def loosened(
        self, search: Search, shown: Shown, warps: np.ndarray, estimate: Estimate
    ) -> np.ndarray:
        """The warps that the estimator found inside the frames, once those have moved too."""
        curves, limits = shown.standardised(), replace(search, shift=1.0)
        regression = Loosened(curves, warps, limits, self.frame_prior, estimate.usual.shape)
        for _ in range(_STEPS_TO_LOOSEN):
            regression.improve(estimate.model)
        if shown.ends is not OPEN:
            return regression.whole
        return OPEN.snapped(regression.whole, max(_UNCUT[0], _UNCUT[1] * regression.length))


def learn(search: Search, shown: Shown, given: Shown | None) -> tuple[Placer, Loosened]:
    """The placer, and where these curves lie. `given` is the user's template."""
    ends, q = shown.ends, _views(shown)
    outline = Outline(q[0] if given is None else _views(given)[0], _FIRST_MISFIT)
    if given is None:
        typical = Outline(np.sqrt(np.square(q).mean(axis=0)), _FIRST_MISFIT)
        outline = replace(outline, template=first_template(typical.priced(search), q))
    for _ in range(_ROUNDS):
        warps, template = outline.warps(search, q), outline.template
        if given is None:
            template = _mean(q, warps := ends.centre(warps), ends)
        left = float(np.median(ends.distance(template, q, warps) ** 2))
        misfit = left / (left + float(inner(template, template)) + 1e-12)
        outline = replace(outline, template=template, misfit=misfit)
        if ends is OPEN:
            late, early = (_cuts(warps) > _LONG_CUT).sum(axis=1).tolist()
            outline = replace(outline, stopping=(early + 2 - late) / (early + 2 + late))
    shape, limits = (
        None if given is None else given.standardised()[0],
        replace(search, shift=1.0),
    )
    placed = Loosened(
        shown.standardised(), _freed(warps, shown), limits, FramePrior.first(ends), shape
    )
    prior = Prior.of_size(float(np.mean((placed.warps - placed.grid) ** 2)), placed.length)
    for _ in range(_STEPS_TO_LEARN):
        prior = placed.learn(prior, shape).prior
    if given is None:
        outline = replace(
            outline, template=_mean(q, w.resample(placed.whole, q.shape[2] + 1), ends)
        )
    return Placer(outline, placed.shape(), placed.frame_prior), placed


def _views(shown: Shown) -> np.ndarray:
    """As `Views`, but each keeps its size, which tells how much of the template a curve has."""
    length = min(shown.curves.shape[2], _CELLS + 1)
    curves = shown.ends.smooth(shown.smoothed, _BANDWIDTH), shown.curves
    smooth, fine = (srvf(w.resample(values, length)) for values in curves)
    speed = np.sqrt(np.square(smooth).sum(axis=1, keepdims=True))
    speed = _SPEED_WEIGHT * (speed - speed.mean(axis=2, keepdims=True))
    return np.concatenate([smooth, fine, speed], axis=1)


def _cuts(warps: np.ndarray) -> np.ndarray:
    """How much of the template each curve lacks at the start and at the end, as (2, n)."""
    return (OPEN.extents(warps) * [1, -1] + [0, 1]).T


def _mean(q: np.ndarray, warps: np.ndarray, ends: Ends) -> np.ndarray:
    return ends.mean_srvf(ends.act(integral(q), warps), warps)


def _freed(rough: np.ndarray, shown: Shown) -> np.ndarray:
    """The search's warps at full length, without its steps and the noise that it has matched."""
    inside = w.resample(w.unframed(rough), shown.curves.shape[2])
    return w.framed(rough, w.smoothed(inside, _START_BANDWIDTH))
