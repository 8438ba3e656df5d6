"""`elastic` as an `Aligner`."""

from dataclasses import asdict, replace
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from scipy.fft import dct

from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Batch, Preparation
from ernbench.curves.timeline import Timeline
from ernbench.geometry.ends import OPEN, PINNED, Ends
from ernbench.geometry.ends.periodic import closes
from ernbench.geometry.srvf import srvf
from ernbench.geometry.warps import identity, resample
from ernbench.methods import fitting
from ernbench.methods.base import Learnt, Warps
from ernbench.methods.elastic import fragments, kinds_of_ends, model
from ernbench.methods.elastic.lattice import BAND
from ernbench.methods.elastic.levels import Level
from ernbench.methods.elastic.limits import Limits
from ernbench.methods.elastic.mixed import NOISE_FLOOR
from ernbench.methods.elastic.model import Model
from ernbench.methods.elastic.samples import Samples
from ernbench.methods.options import NonNegative
from ernbench.methods.saving import from_dict
from ernbench.methods.srvf_search import SearchOptions

_WORKING_LENGTHS = 128, 32_768
_FEWEST_CURVES, _MOST_CURVES = 12, 100  # from which the model is learnt
_SOME_CURVES = 24  # enough to choose the ends and the working length
_MOST_VALUES = 1 << 16  # from which the model is learnt


class Elastic(SearchOptions):
    """Learns from the curves what their features are worth, and how much warping they support.

    It takes the options of `dpa`, and needs none. `penalty` adds to the resistance that it chooses,
    and a number for `smoothing` hides finer detail from it altogether.
    """

    tol: NonNegative = 0.05
    ends: Literal["auto", "pinned", "open", "periodic"] = "auto"

    possible_ends = ("auto", "pinned", "open", "periodic")
    robust = True
    chunk_values = 1 << 16

    if TYPE_CHECKING:  # and so not an option
        model_: Model | None = None

    def training_batch(self, curves: Curves) -> Batch:
        if self.ends != "auto" or self.period:
            return super().training_batch(curves)
        if curves.landmarks is None and curves.are_sparse_visits() and curves.overlap():
            return self.batch_with_ends(curves, OPEN)
        pinned = self.batch_with_ends(curves, PINNED)
        if self.template is not None or curves.times is not None:
            reference = self.given_template(pinned.preparation) or curves[[curves.spans.argmax()]]
            if curves.landmarks is None and fragments.are_parts_of(
                reference, curves[:_SOME_CURVES]
            ):
                return self.batch_with_ends(curves, OPEN)
        too_few = self.template is None and len(curves) < 3
        if too_few or curves.landmarks is not None or pinned.preparation.length < 8:
            return pinned
        order = np.random.RandomState(0).permutation(len(curves))[:_SOME_CURVES]
        some = curves[np.union1d(order, [curves.spans.argmin(), curves.spans.argmax()])]

        @cache
        def read(ends: Ends) -> tuple[Samples, Samples | None]:
            preparation = replace(pinned.preparation, **vars(Timeline.of(some, ends)))
            preparation = self.for_the_template(preparation, some)
            given, length = self.given_template(preparation), kinds_of_ends.POINTS
            samples = self._samples(some, preparation, length)
            return samples, None if given is None else self._samples(given, preparation, length)

        is_closed = closes(some.even(some.longest) * pinned.preparation.weight)
        shares = (some.spans / some.spans.max())[:, 0]
        ends = kinds_of_ends.choose(read, is_closed, shares, self._limits())
        return pinned if ends is PINNED else self.batch_with_ends(curves, ends)

    def learn_batch(self, batch: Batch, y: np.ndarray | None) -> Learnt:
        preparation = batch.preparation
        length = _working_length(batch.drawn(_SOME_CURVES).curves, preparation)
        count = np.clip(
            _MOST_VALUES // (batch.curves.channels * length), _FEWEST_CURVES, _MOST_CURVES
        )
        curves = batch.drawn(int(count)).curves
        given = self.given_template(preparation)
        self._learn(curves, preparation, length, given)
        choices = "The evidence favoured free warps."
        if not self._has_timing:
            choices = "The set as a whole gave no evidence of differences in timing."
        return Learnt(None if given is None else srvf(preparation(given))[0], given, choices)

    def find_batch_warps(self, batch: Batch) -> Warps:
        n, _, length = batch.values.shape
        if self.model_ is None:
            return Warps(identity(n, length), np.zeros((n, length)))
        found = self._estimate(batch.curves, batch.preparation)
        warps, variances = resample(found.warps, length), resample(found.variances, length)
        is_free = batch.marks is None and self.max_shift is None
        if is_free and batch.preparation.ends.may_cut and not batch.preparation.of_visits:
            warps = _uncut(warps, np.maximum(4 * np.sqrt(variances[:, [0, -1]]), 0.5 / length))
        is_still = np.abs(warps - identity(1, length)).max(axis=1) < 1e-12
        warps[is_still] = identity(1, length)
        return Warps(warps, np.sqrt(variances), flag_reasons=found.flag_reasons)

    def distance(self, X: Any, t: Any = None) -> np.ndarray:
        """The amplitude distance to the template."""
        return fitting.align(self, X, t).amplitude_distances

    def score(self, X: Any, y: Any = None) -> float:
        """The mean marginal log-likelihood of X's samples. Warps that match noise lower it."""

        def of_batch(batch: Batch) -> np.ndarray:
            if self.model_ is None:
                return np.zeros(len(batch.values))
            weight = batch.preparation.weight
            return (
                self._estimate(batch.curves, batch.preparation, True).evidence
                + np.log(weight[weight > 0]).mean()
            )

        return float(fitting.over_chunks(self, of_batch, fitting.read(self, X)).mean())

    def sees_smoothed_curves(self) -> bool:
        return self.smoothing not in ("auto", 0)

    def details(self) -> dict[str, Any]:
        warping = "free" if self._has_timing else "none"
        return {**super().details(), "warping": warping, "iterations": self.n_iter_}

    def state(self) -> dict[str, Any]:
        return super().state() | {"model_": self.model_ and asdict(self.model_)}

    def restore(self, state: dict[str, Any]) -> None:
        if "model_" not in state:
            return self._restore_format_2(state)
        super().restore(state)
        if stored := state["model_"]:
            levels = [Level(**level) for level in stored["levels"]]
            self.model_ = replace(from_dict(Model, stored | {"levels": []}), levels=levels)

    def _restore_format_2(self, state: dict[str, Any]) -> None:
        """That estimator is gone, so a model is learnt from copies of the stored template."""
        fitted = fitting.fit_of(self)
        preparation, template = fitted.preparation, fitted.preparation.read(fitted.template[None])
        copies = _copies(template, state["estimate_"]["left"] if state["estimate_"] else 0.0)
        self._learn(copies, preparation, _working_length(template, preparation), template)
        self.history_ = state["history_"]
        if self.model_ and fitted.marking:
            self.model_ = replace(self.model_, places=fitted.marking.places)

    @property
    def _has_timing(self) -> bool:
        return self.model_ is not None and self.model_.chance >= 0.5

    def _limits(self) -> Limits:
        return Limits(self.max_step, self.penalty, self.search == "exact", self.max_iter, self.tol)

    def _samples(self, curves: Curves, preparation: Preparation, length: int) -> Samples:
        max_shift = (
            np.inf
            if self.max_shift is None
            else self.shift_limit(preparation) * preparation.span * preparation.reach
        )
        samples = Samples.of(
            curves, preparation, length, not self.sees_smoothed_curves(), max_shift
        )
        if self.template is None or self.max_shift is not None or not preparation.ends.may_cut:
            return samples
        template = self.given_template(preparation)
        assert template
        return replace(samples, home=fragments.homes(curves, template, preparation).round(12))

    def _learn(
        self, curves: Curves, preparation: Preparation, length: int, template: Curves | None
    ) -> None:
        self.model_ = None
        if length > 2:  # two samples have no warp but one
            samples = self._samples(curves, preparation, length)
            given = None if template is None else self._samples(template, preparation, length)
            raw = Samples.of(curves, preparation, length) if self.sees_smoothed_curves() else None
            self.model_, self.history_ = model.learn(samples, given, length, self._limits(), raw)

    def _estimate(
        self, curves: Curves, preparation: Preparation, scores: bool = False
    ) -> model.Estimate:
        assert self.model_
        samples = self._samples(curves, preparation, self.model_.length)
        raw = (
            Samples.of(curves, preparation, self.model_.length)
            if scores and self.model_.raw
            else None
        )
        return model.align(self.model_, samples, self._limits(), raw)


def _working_length(curves: Curves, preparation: Preparation) -> int:
    """The points of the template: about as many as a usual curve has samples, and no more than the
    finest detail needs that smoothing leaves. Closer samples are averaged."""
    density = np.median(curves.counts()[:, None] / preparation.shares(curves))
    length = min(preparation.length, max(int(1.4 * density), BAND))
    if length < 1.5 * _WORKING_LENGTHS[0]:
        return length
    values = preparation(curves)
    power = np.square(dct(values - values[..., :1])[..., 1:]).sum(axis=(0, 1))
    half_waves = np.searchsorted(np.cumsum(power), (1 - NOISE_FLOOR) * power.sum())
    needed = int(
        np.clip(min(4 * half_waves, 2 / (preparation.bandwidth + 1e-9)), *_WORKING_LENGTHS)
    )
    return needed if 1.5 * needed <= length else length


def _uncut(warps: np.ndarray, doubts: np.ndarray) -> np.ndarray:
    """Open warps that meet an end of the template where they miss it by less than its (n, 2) doubt.
    Only the tenth of the warp next to that end changes."""
    misses = warps[:, [0, -1]] - [0, 1]
    misses *= np.abs(misses) < np.minimum(doubts, 0.03)
    near_start = np.maximum(1 - np.linspace(0, 10, warps.shape[1]), 0)
    return np.maximum.accumulate(warps - misses @ [near_start, near_start[::-1]], axis=1)


def _copies(template: Curves, noise: float) -> Curves:
    """Under smooth warps of the usual size, and with this share of its variance as noise."""
    rng, grid, orders = np.random.RandomState(0), template.grid(), np.arange(1, 4)[:, None]
    waves = np.sin(np.pi * orders * grid) / orders**2
    copies = template[np.zeros(_SOME_CURVES, int)]
    values = copies.at((grid + rng.normal(0, 0.03, (_SOME_CURVES, 3)) @ waves).clip(0, 1))
    sd = np.sqrt(noise) * template.values.std(axis=2, keepdims=True)
    return replace(copies, values=values + sd * rng.normal(size=values.shape))
