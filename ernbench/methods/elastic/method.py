"""`elastic` as an `Aligner`."""

from dataclasses import asdict, replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from sklearn.base import clone

from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Batch, Preparation
from ernbench.geometry.dp.search import Search, choose
from ernbench.geometry.ends import OPEN, PINNED, Ends
from ernbench.geometry.srvf import srvf
from ernbench.geometry.warps import compose, framed, identity, resample, unframed
from ernbench.methods import fitting, landmarks
from ernbench.methods.base import Learnt, Warps
from ernbench.methods.elastic import choosing, estimator, placing
from ernbench.methods.elastic.choosing import EndsFit
from ernbench.methods.elastic.estimator import Estimate
from ernbench.methods.elastic.loosening import Loosened
from ernbench.methods.elastic.placing import Placer
from ernbench.methods.elastic.sample import Sample, Shown
from ernbench.methods.elastic.searching import Searcher
from ernbench.methods.options import NonNegative
from ernbench.methods.pins import Pins
from ernbench.methods.saving import from_dict
from ernbench.methods.srvf_search import SearchOptions
from ernbench.support import thread_count

_WORKING_LENGTHS, _CELLS_A_BANDWIDTH = (256, 32_768), 2.0
_MOST_CURVES, _FEWEST_CURVES, _MOST_VALUES = 150, 12, 1 << 17  # from which the model is learnt
_TO_CHOOSE_ENDS = 40  # curves
_EXACT_UP_TO = 400  # samples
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
    ends: Literal["auto", "pinned", "open", "periodic"] = "auto"

    possible_ends = ("auto", "pinned", "open", "periodic")
    robust = True
    chunk_values = 1 << 13

    def training_batch(self, curves: Curves) -> Batch:
        if self.ends != "auto" or self.period:
            return super().training_batch(curves)
        pinned = self.batch_with_ends(curves, PINNED)
        if pinned.curves.landmarks is not None:
            return pinned
        batches, given = {PINNED: pinned}, self.given_template(pinned.preparation)

        def read(ends: Ends) -> EndsFit:
            batch = batches[ends] = batches.get(ends) or self.batch_with_ends(curves, ends)
            return clone(self)._reading(batch.drawn(_TO_CHOOSE_ENDS))

        return batches[choosing.choose(pinned, pinned.preparation(given) if given else None, read)]

    def learn_batch(self, batch: Batch, y: np.ndarray | None) -> Learnt:
        preparation, some = batch.preparation, _some_of(batch)
        searcher = replace(self._searcher(preparation), threads=thread_count(self.n_jobs))
        template, given = None, None
        if (curve := self.given_template(preparation)) is not None:
            template, given = srvf(preparation(curve))[0], self._shown(preparation.batch(curve))
            searcher = replace(searcher, given=given.sample())
        self.estimate_: Estimate | None = None
        self.placer_: Placer | None = None
        shown, placed = self._shown(some), None
        if preparation.ends is not PINNED and preparation.length > 2:
            self.placer_, placed = placing.learn(self._coarse_search(some), shown, given)
        if batch.marks is not None and placed:
            self.places_ = landmarks.places(some.marks, placed.whole, shown.ends, placed.grid)
        elif batch.marks is not None:
            self.places_ = self.landmark_places(batch, template)
        if preparation.length > 2:  # two samples have no warp but one
            sample = self._framed(some, shown, placed)[0]
            self.estimate_, self.history_ = estimator.learn(searcher, sample)
        return Learnt(template, curve, _CHOICES[self._freedom])

    def find_batch_warps(self, batch: Batch) -> Warps:
        n, _, length = batch.values.shape
        if self.estimate_ is None:
            return Warps(identity(n, length))
        shown, placer, search = self._shown(batch), self.placer_, self._coarse_search(batch)
        placed = placer.roughly(search, shown) if placer else None
        sample, frames = self._framed(batch, shown, placed)
        warps, odd = estimator.align(self._searcher(batch.preparation), self.estimate_, sample)
        if frames is not None:
            warps = compose(frames, warps)
        if placer and batch.marks is None:
            warps = placer.loosened(search, shown, warps, self.estimate_)
            warps[odd] = (identity(*warps.shape) / batch.shares)[odd]
        reasons = np.where(odd, "blank or unlike the rest", "")
        return Warps(self.limited(batch, resample(warps, length)), flag_reasons=reasons)

    def distance(self, X: Any, t: Any = None) -> np.ndarray:
        """The amplitude distance to the template."""
        return fitting.align(self, X, t).amplitude_distances

    def details(self) -> dict[str, Any]:
        return {**super().details(), "warping": self._freedom, "iterations": self.n_iter_}

    def state(self) -> dict[str, Any]:
        parts = {"estimate_": self.estimate_, "placer_": self.placer_}
        return super().state() | {name: part and asdict(part) for name, part in parts.items()}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self.estimate_ = state["estimate_"] and from_dict(Estimate, state["estimate_"])
        self.placer_ = state["placer_"] and from_dict(Placer, state["placer_"])

    @property
    def _freedom(self) -> str:
        return self.estimate_.freedom if self.estimate_ else "none"

    def _reading(self, batch: Batch) -> EndsFit:
        """Learn from the curves, and say how well that explains them."""
        ends, given = batch.preparation.ends, self.learn_batch(batch, None).given_template
        warps = ends.checked(self.find_batch_warps(batch).values, batch.values.shape[::2])
        shape = ends.level_mean(ends.warp(batch.values, warps), warps)
        shape = batch.preparation(given)[0] if given else shape
        return EndsFit.of(batch.values, warps, ends, shape, np.ravel(batch.shares))

    def _searcher(self, preparation: Preparation) -> Searcher:
        is_long = self.search == "auto" and _working_length(preparation) > _EXACT_UP_TO
        kind = choose("multiscale" if is_long else self.search, _working_length(preparation))
        return Searcher(
            replace(self.search_for(preparation, kind), ends=PINNED), self.max_iter, self.tol
        )

    def _coarse_search(self, batch: Batch) -> Search:
        return self.batch_search(batch, "multiscale")

    def _shown(self, batch: Batch) -> Shown:
        preparation, length = batch.preparation, _working_length(batch.preparation)
        smoothed = curves = preparation.ends.shortened(batch.values, length)
        if preparation.bandwidth and self.smoothing == "auto":
            unsmoothed = replace(preparation, bandwidth=0.0)(batch.curves)
            curves = preparation.ends.shortened(unsmoothed, length)
        return Shown(curves, smoothed, preparation.bandwidth, preparation.ends)

    def _framed(
        self, batch: Batch, shown: Shown, placed: Loosened | None
    ) -> tuple[Sample, np.ndarray | None]:
        """The curves with pinned ends, and the frames that gave them those if they had others."""
        marks, ends, length = batch.marks, shown.ends, shown.curves.shape[2]
        if placed is None:
            pins = None if marks is None else Pins.straight(marks, self.places_, length)
            return shown.sample()._replace(pins=pins), None
        whole = placed.whole if marks is None else ends.through(placed.whole, self.places_, marks)
        frames, inside = framed(whole, identity(1, length)), unframed(whole)
        pins = None if marks is None else Pins.of(inside, marks, self.places_, ends)
        sample = shown.framed(frames, placed.expected(inside)).sample()
        extents = OPEN.extents(frames) if ends is OPEN else None
        return sample._replace(extents=extents, pins=pins), frames


def _some_of(batch: Batch) -> Batch:
    """Enough curves to learn the model from."""
    width = batch.curves.channels * _working_length(batch.preparation)
    return batch.drawn(int(np.clip(_MOST_VALUES // width, _FEWEST_CURVES, _MOST_CURVES)))


def _working_length(preparation: Preparation) -> int:
    """Detail far finer than the smoothing is noise, which a search could only be misled by."""
    needed = _CELLS_A_BANDWIDTH / preparation.bandwidth if preparation.bandwidth else np.inf
    needed = int(np.clip(needed, *_WORKING_LENGTHS))
    return needed if 1.5 * needed <= preparation.length else preparation.length
