"""`ends="auto"`: keeps the ends pinned, unless other ones explain the curves far better.

A quick look at a few coarse curves rules other ends out for most sets. What it does not rule out is
aligned in full, and must then win by a wide margin.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, rfft

from ernbench.curves.preparation import Batch
from ernbench.geometry.dp.problem import Prices
from ernbench.geometry.dp.search import Search
from ernbench.geometry.ends import OPEN, PERIODIC, PINNED, Ends
from ernbench.geometry.ends.open import about_means
from ernbench.geometry.ends.periodic import closes
from ernbench.geometry.smoothing import smooth
from ernbench.geometry.srvf import inner, srvf
from ernbench.geometry.warps import resample

_GLANCED_AT, _SAMPLES, _BANDWIDTH = 40, 49, 0.008
_PENALTY, _PRICES = 0.2, Prices(0.0, 0.9, 0.005)
_MOSTLY_NOISE = 0.5  # of the variance: where smoothing leaves less, any reading fits what is left
# Shares of a curve's variance: pinned ends are not doubted below the first, and other ends must
# leave less than the second of a typical curve.
_MISFIT, _WELL = 0.03, 0.11
_PROMISING, _PLAINLY, _OVERWHELMING = 3.0, 6.0, 4.0  # how many times less they leave of a curve
_IN_ALL = 0.7, 0.9  # of what pinned ends leave in the whole set; the second goes with a duration
_LEAST_COVERED = 0.6  # of a curve, by the template
_LACKING = 0.1  # of the template's variation: a curve that lacks less is not cut
_SHORT, _STEADY = 0.85, 0.12  # a duration, and how far a curve's place may differ from that
_TURNED = 0.02  # of the period: a curve that starts nearer to the template does not wrap round
_BENT = 0.1  # radians more than is usual: a warp that needs this is hiding a misfit
_SIMPLER = 1.5  # periodic ends leave nothing out, so they win unless they leave this much more


class EndsFit(NamedTuple):
    """How well some ends explain each curve."""

    misfits: np.ndarray  # the share of the variance that is left
    is_sound: np.ndarray | bool = True  # it hardly needs to bend, and it is cut or turned
    is_on_time: np.ndarray | bool = False  # and it is as much shorter as it is cut

    @classmethod
    def of(
        cls,
        values: np.ndarray,
        warps: np.ndarray,
        ends: Ends,
        shape: np.ndarray,
        shares: np.ndarray,
    ) -> "EndsFit":
        """A warp can hurry past a misfit in the curve's time or in the template's, so both count.

        `shares` are the curves' durations over that of the template.
        """
        inverse, seen = ends.invert(warps), ends.observed(warps)
        covered, shapes = ends.observed(inverse), np.broadcast_to(shape, values.shape).copy()
        misfits = _misfits(values, ends.warp(shapes, inverse), covered)
        misfits = (misfits + _misfits(ends.warp(values, warps), shapes, seen)) / 2
        if ends is PINNED:
            return cls(misfits)
        variation, bends = np.abs(np.diff(shape)).sum(axis=0), ends.phase_distance(warps)
        is_plain = bends < np.median(bends) + _BENT
        if ends is PERIODIC:
            return cls(misfits, is_plain & (np.abs(warps[:, 0]) > _TURNED))
        is_cut = (1 - ends.coverage(warps)) @ variation > _LACKING * variation.sum()
        is_cut |= is_cut.mean() > 0.5  # pinned ends then fail the few that are whole
        is_on_time = (shares < _SHORT) & (np.abs(seen.mean(axis=1) - shares) < _STEADY)
        misfits = np.where(covered.mean(axis=1) >= _LEAST_COVERED, misfits, 1.0)
        return cls(misfits, is_cut & is_plain, is_on_time)

    def beats(self, pinned: "EndsFit", times: float) -> bool:
        """Whether these ends fit the set well, and some curves this many times better than pinned
        ones do. One curve is enough where its duration bears that out."""
        helped = (
            (pinned.misfits > _MISFIT) & (times * self.misfits < pinned.misfits) & self.is_sound
        )
        in_all = self.misfits.mean() / (pinned.misfits.mean() + 1e-300)
        are_several = in_all < _IN_ALL[0] and helped.sum() >= min(2, len(helped) // 2 + 1)
        is_borne_out = in_all < _IN_ALL[1] and (helped & self.is_on_time).any()
        return bool(np.median(self.misfits) < _WELL and (are_several or is_borne_out))

    def promises(self, pinned: "EndsFit") -> bool:
        """`beats`, for a quick look, which finds a few poor fits in most sets."""
        plain = (pinned.misfits > _WELL) & (_PLAINLY * self.misfits < pinned.misfits)
        return bool(plain.any()) and self.beats(pinned, _PROMISING)


def choose(batch: Batch, template: np.ndarray | None, read: Callable[[Ends], EndsFit]) -> Ends:
    """`batch` and `template` are prepared with pinned ends. `read` aligns in full."""
    if not (candidates := _promising(batch, template)):
        return PINNED
    pinned = read(PINNED)
    left = {
        ends: reading.misfits.mean() / (_SIMPLER if ends is PERIODIC else 1)
        for ends in candidates
        if (reading := read(ends)).beats(pinned, _OVERWHELMING)
    }
    return min(left, key=left.__getitem__, default=PINNED)


def _promising(batch: Batch, template: np.ndarray | None) -> list[Ends]:
    """Each curve is compared with the template, or else with one that is long and varied."""
    n, _, length = batch.values.shape
    if length < 8 or (template is None and n < 3):
        return []
    some = batch.drawn(_GLANCED_AT)
    raw, own = some.curves.even(length), some.preparation
    if own.bandwidth and not own.derivative:
        kept = some.values.var(axis=2).sum(axis=1) / (
            (raw * own.weight).var(axis=2).sum(axis=1) + 1e-300
        )
        if np.median(kept) < _MOSTLY_NOISE:
            return []
    values = some.values if template is None else np.concatenate([some.values, template])
    if length > _SAMPLES:
        values = resample(smooth(values, _BANDWIDTH, True), _SAMPLES)
    values = values - values.mean(axis=2, keepdims=True)
    values /= np.ptp(values, axis=2).sum(axis=1)[:, None, None] + 1e-9
    q, shares, row = srvf(values), some.curves.extent()[1][:, 0] / own.span, -1
    if template is None:
        row = np.argsort((inner(q, q) * shares).round(9), kind="stable")[-1 - len(q) // 8]
    reference, shape, values, q = q[row], values[row], values[: len(shares)], q[: len(shares)]
    penalty = _PENALTY * float(inner(reference, reference)) + 1e-9

    def reading(ends: Ends) -> EndsFit:
        warps = Search(5, penalty, ends=ends, prices=_PRICES).valued(reference, q).warps
        return EndsFit.of(values, warps, ends, shape, shares)

    pinned = reading(PINNED)
    if pinned.misfits.max() <= _MISFIT:
        return []
    found: list[Ends] = [OPEN] if reading(OPEN).promises(pinned) else []
    if closes(raw * own.weight) and (found or _turned(values, shape).beats(pinned, _PROMISING)):
        found.append(PERIODIC)
    return found


def _turned(values: np.ndarray, shape: np.ndarray) -> EndsFit:
    """Under the best rigid turn, to half a sample."""
    length = shape.shape[1]
    products = 2 * irfft((rfft(values) * rfft(shape).conj()).sum(axis=1), 2 * length) / length
    sizes = inner(values, values) * inner(shape, shape) + 1e-300
    return EndsFit(1 - products.max(axis=1) ** 2 / sizes)


def _misfits(first: np.ndarray, second: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """What a free gain and level leave."""
    first, second = about_means(first, seen), about_means(second, seen)
    sizes = inner(first, first) * inner(second, second) + 1e-300
    return 1 - np.maximum(inner(first, second), 0.0) ** 2 / sizes
