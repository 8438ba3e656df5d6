"""`elastic` as an `Aligner`."""

from dataclasses import asdict, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ernbench.curves.preparation import Batch, Preparation
from ernbench.geometry.dp.search import choose
from ernbench.geometry.smoothing import smooth
from ernbench.geometry.srvf import srvf
from ernbench.geometry.warps import identity, resample
from ernbench.methods import fitting
from ernbench.methods.elastic import estimator, matching
from ernbench.methods.elastic.estimator import Estimate
from ernbench.methods.elastic.oddness import Usual
from ernbench.methods.elastic.prior import Prior
from ernbench.methods.elastic.regression import Model
from ernbench.methods.elastic.searching import Sample, Searcher
from ernbench.methods.fitting import Flagged, Target
from ernbench.methods.options import NonNegative
from ernbench.methods.srvf_search import SearchOptions, given_template
from ernbench.support import thread_count

_WORKING_LENGTHS, _CELLS_A_BANDWIDTH, _ANTI_ALIAS = (256, 32_768), 2.0, 0.4
_MOST_CURVES, _FEWEST_CURVES, _MOST_VALUES = 150, 12, 1 << 17  # from which the model is learnt
_EXACT_UP_TO = 400  # samples
_SIZES = 0.25, 2.0  # a curve outside this range of the usual size is scaled back into it
_CHOICES = {
    "none": "The set as a whole gave no evidence of differences in timing.",
    "slight": "The evidence favoured slight warps, which keep each feature near where it was.",
    "free": "The evidence favoured free warps.",
    "loose": "The evidence favoured free warps, and large ones.",
}


class Elastic(SearchOptions):
    """Decides from the curves how much smoothing and how much warping they support.

    It takes the options of `dpa`, and needs none. `penalty` adds to the resistance that it chooses,
    and a number for `smoothing` hides finer detail from it altogether.
    """

    max_step: Annotated[int, Field(ge=1, le=16)] = 5
    tol: NonNegative = 0.05

    robust = True
    chunk_values = 1 << 13

    def learn_batch(self, batch: Batch, y: np.ndarray | None) -> Target:
        searcher = replace(self._searcher(batch.preparation), threads=thread_count(self.n_jobs))
        template = None
        if (curve := given_template(self.template, batch.preparation)) is not None:
            shown = batch.preparation.batch(curve)
            searcher = replace(searcher, given=self._sample(shown))
            template = srvf(shown.values)[0]
        self.estimate_: Estimate | None = None
        if batch.preparation.length > 2:  # two samples have no warp but one
            self.estimate_, self.history_ = estimator.learn(searcher, self._sample(_some_of(batch)))
        return Target(template, curve, _CHOICES[self._freedom])

    def find_batch_warps(self, batch: Batch) -> np.ndarray | Flagged:
        n, _, length = batch.values.shape
        if self.estimate_ is None:
            return identity(n, length)
        searcher = self._searcher(batch.preparation)
        warps, odd = estimator.align(searcher, self.estimate_, self._sample(batch))
        return Flagged(resample(warps, length), odd)

    def distance(self, X: Any, t: Any = None) -> np.ndarray:
        """The amplitude distance to the template."""
        return fitting.align(self, X, t).amplitude_distances

    def details(self) -> dict[str, Any]:
        return {**super().details(), "warping": self._freedom, "iterations": self.n_iter_}

    def state(self) -> dict[str, Any]:
        return {**super().state(), "estimate_": self.estimate_ and asdict(self.estimate_)}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        if stored := state["estimate_"]:
            model = Model(**stored["model"] | {"prior": Prior(**stored["model"]["prior"])})
            target, usual = matching.Target(**stored["target"]), Usual(**stored["usual"])
            self.estimate_ = Estimate(stored["freedom"], target, model, usual, stored["left"])

    @property
    def _freedom(self) -> str:
        return self.estimate_.freedom if self.estimate_ else "none"

    def _searcher(self, preparation: Preparation) -> Searcher:
        is_long = self.search == "auto" and _working_length(preparation) > _EXACT_UP_TO
        kind = choose("multiscale" if is_long else self.search, _working_length(preparation))
        return Searcher(self.matcher(preparation, kind), self.max_iter, self.tol)

    def _sample(self, batch: Batch) -> Sample:
        length = _working_length(batch.preparation)
        smoothed = curves = _shortened(batch.values, length)
        bandwidth, finer = batch.preparation.bandwidth, None
        if bandwidth and self.smoothing == "auto":
            unsmoothed = replace(batch.preparation, bandwidth=0.0)(batch.curves)
            finer = curves = _shortened(unsmoothed, length)
        if bandwidth < (coarse := _coarse_bandwidth(length)):
            smoothed, finer = smooth(smoothed, coarse), smoothed
        curves = curves - curves.mean(axis=2, keepdims=True)
        size = np.sqrt(np.square(curves).mean(axis=(1, 2), keepdims=True)) + 1e-9
        return Sample(curves * (size.clip(*_SIZES) / size), matching.Views.of(smoothed, finer))


def _some_of(batch: Batch) -> Batch:
    """Enough curves to learn the model from. They are drawn, as their order may have a pattern."""
    width = batch.curves.channels * _working_length(batch.preparation)
    most = np.clip(_MOST_VALUES // width, _FEWEST_CURVES, _MOST_CURVES)
    if len(batch.values) <= most:
        return batch
    rows = np.sort(np.random.RandomState(0).permutation(len(batch.values))[:most])
    return Batch(batch.values[rows], batch.curves[rows], batch.preparation)


def _working_length(preparation: Preparation) -> int:
    """Detail far finer than the smoothing is noise, which a search could only be misled by."""
    needed = _CELLS_A_BANDWIDTH / preparation.bandwidth if preparation.bandwidth else np.inf
    needed = int(np.clip(needed, *_WORKING_LENGTHS))
    return needed if 1.5 * needed <= preparation.length else preparation.length


def _shortened(values: np.ndarray, length: int) -> np.ndarray:
    if values.shape[2] == length:
        return values
    return resample(smooth(values, _ANTI_ALIAS / length), length)


def _coarse_bandwidth(length: int) -> float:
    """Cross-validation takes noise that is correlated for signal, so a long curve always gets one
    view that is smoothed at least this much."""
    return 0.0 if length <= 200 else float(np.clip(length / 50_000, 0.005, 0.01))
