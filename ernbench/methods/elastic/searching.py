"""Runs the global search over a set of curves, at a stiffness that follows from their noise."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ernbench.geometry import warps as w
from ernbench.geometry.dp.search import Search
from ernbench.geometry.dp.solve import best_warps
from ernbench.geometry.karcher import warn_unconverged
from ernbench.geometry.srvf import inner
from ernbench.methods.elastic.evidence import EXPLAINED, left_over, unexplained
from ernbench.methods.elastic.matching import Target
from ernbench.methods.elastic.sample import Sample
from ernbench.support import chunks, spread

# The price of a move in the search, over the noise, for each amount of warping that is tried
STIFFNESS = {"slight": 150.0, "free": 6.0, "loose": 0.2}
_USUAL_VARIATION = 10.0  # ‖q‖² of a standardised curve: makes `penalty` act about as in DPA
_WORTH_LOOSENING = 0.7  # the share of the unexplained variance that a loose search must get below
_WORTH_THREADS = 4_000  # values
_CLEAN, _FAR = 0.15, 0.13  # a misfit, and a phase distance in radians
_FAR_WORSE, _LEAST_MISFIT = 3.0, 0.02


class Match(NamedTuple):
    freedom: str  # a key of STIFFNESS
    warps: np.ndarray
    target: Target  # of the curves under these warps
    history: list[float]  # the misfit after each round


@dataclass(frozen=True)
class Searcher:
    """The user's options, and a template if they gave one."""

    search: Search
    max_iter: int
    tol: float
    given: Sample | None = None
    threads: int = 1

    @property
    def shape(self) -> np.ndarray | None:
        return None if self.given is None else self.given.curves[0]

    def without_max_shift(self) -> "Searcher":
        return replace(self, search=replace(self.search, shift=1.0))

    def target(self, sample: Sample, warps: np.ndarray) -> Target:
        given = None if self.given is None else self.given.views.values[0]
        return sample.views.target(warps, given)

    def stiffly(self, sample: Sample) -> Match:
        return self._round(sample, self.target(sample, sample.still()), "slight")

    def freely(self, sample: Sample) -> Match:
        """From whichever start does best.

        The mean of curves that are far out of step has no shape, so the most central curve is tried
        too. A wrong match of peaks passes for large noise, which makes the search too stiff to
        leave it, so that curve is also tried with hardly any resistance.
        """
        views, starts = sample.views, [self.target(sample, sample.still())]
        if self.given is None:
            central = views.values[inner(views.values, starts[0].template).round(9).argmax()]
            starts.append(replace(starts[0], template=central / len(views.members)))
        cost = self._penalised(starts[0], "free").cost

        def merit(match: Match) -> float:
            return np.sqrt(1 - match.target.misfit) - np.mean(cost(match.warps))

        def left_by(match: Match) -> float:
            return float(unexplained(left_over(sample.curves, match.warps, self.shape)).mean())

        first = max((self._round(sample, start, "free") for start in starts), key=merit)
        free = self._converged(sample, first)
        if (left := left_by(free)) > EXPLAINED:
            loose = self._round(sample, starts[-1], "loose")
            if left_by(loose) < _WORTH_LOOSENING * left:
                return self._converged(sample, loose)
        return free

    def paths(self, sample: Sample, target: Target, freedom: str) -> np.ndarray:
        """Each curve's warp to a settled target.

        A curve that fits far worse than usual is noisier, so it is searched again, more stiffly.
        The view of speed holds a large warp back a little. On clean curves that is the main error,
        so they are searched again from where they got to.
        """
        views, warps = sample.views, self._search(sample, target, freedom)
        excess = views.misfits(target, warps) / (_FAR_WORSE * max(target.misfit, _LEAST_MISFIT))
        if (noisy := excess > 1).any():
            fainter = replace(views, values=views.values[noisy] / excess[noisy, None, None])
            warps[noisy] = self._search(
                sample.where(noisy)._replace(views=fainter), target, freedom
            )
        if (
            target.misfit < _CLEAN
            and not sample.pins
            and (far := w.phase_distance(warps) > _FAR).any()
        ):
            nearer = sample.where(far)._replace(views=views[far].under(warps[far]))
            further = self._search(nearer, target, freedom)
            warps[far] = w.compose(warps[far], further)
        return warps

    def _penalised(self, target: Target, freedom: str) -> Search:
        added = self.search.penalty / _USUAL_VARIATION
        return replace(self.search, penalty=STIFFNESS[freedom] / target.precision + added)

    def _search(self, sample: Sample, target: Target, freedom: str) -> np.ndarray:
        search, q, pins = self._penalised(target, freedom), sample.views.values, sample.pins

        def warps_of(rows: slice) -> np.ndarray:
            if pins:
                return pins[rows].best_warps(search, target.template, q[rows])
            return best_warps(search, target.template, q[rows])

        threads = self.threads if q.size > _WORTH_THREADS else 1
        parts = chunks(len(q), q[0].size, threads, q.size)
        return np.concatenate(list(spread(warps_of, parts, threads)))

    def _round(self, sample: Sample, target: Target, freedom: str) -> Match:
        warps = self._search(sample, target, freedom)
        warps = warps if self.given or sample.pins else w.centre(warps)
        target = self.target(sample, warps)
        return Match(freedom, warps, target, [target.misfit])

    def _converged(self, sample: Sample, match: Match) -> Match:
        """Match and average in turn, as for a Karcher mean."""
        history = list(match.history)
        while len(history) < self.max_iter:
            match = self._round(sample, match.target, match.freedom)
            history += match.history
            if history[-2] - history[-1] <= self.tol * history[-2]:
                break
        else:
            warn_unconverged(self.max_iter)
        return match._replace(history=history)
