"""What `fit` fixes in front of every method: the grid, the smoothing and the scale."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ernbench.curves import spikes
from ernbench.curves.curves import Curves
from ernbench.curves.timeline import Timeline
from ernbench.curves.validation import as_curves
from ernbench.geometry.ends import PINNED, Ends
from ernbench.geometry.smoothing import choose_bandwidth, smooth
from ernbench.support import InputError, chunks, listing

_SAMPLE_VALUES = 1 << 20  # more than this says nothing new about noise or scale


@dataclass(frozen=True, kw_only=True)
class Preparation(Timeline):
    """Maps any curves to smoothed, standardised ones on one even grid."""

    trailing_nan: str
    bandwidth: float
    derivative: int
    offset: np.ndarray  # (channels, 1)
    weight: np.ndarray  # (channels, 1); 0 for a constant channel beside others that vary
    spike_limit: np.ndarray | None = None  # by channel, for a method that wants spikes removed
    channel_names: list[str] | None = None
    level_ends: bool = False  # the smoother of models that ernbench 0.1.0 saved

    @classmethod
    def fit(
        cls,
        curves: Curves,
        smoothing: float | str,
        derivative: int,
        robust: bool = False,
        ends: Ends = PINNED,
        period: Any = None,
    ) -> "Preparation":
        """If `robust`, no bad sample or odd curve has a say in the smoothing or the scale."""
        sample = curves[:: max(curves.values.size // _SAMPLE_VALUES, 1)]
        is_partial = len(sample) < len(curves)
        limit = spikes.spike_limit(sample) if robust else None

        def trusted(some: Curves) -> Curves:
            if limit is None:
                return some
            return spikes.ordinary(spikes.without_spikes(some, limit)[0])

        sample = trusted(sample)
        if smoothing == "auto" and robust and curves.are_sparse_visits():
            smoothing = 0  # such a method uses each visit as it is
        bandwidth = _bandwidth(sample) if smoothing == "auto" else float(smoothing)
        plain = cls(
            **vars(Timeline.of(curves, ends, period, bandwidth)),
            trailing_nan=curves.trailing_nan,
            bandwidth=bandwidth,
            derivative=derivative,
            channel_names=curves.channel_names,
            offset=np.zeros((curves.channels, 1)),
            weight=np.ones((curves.channels, 1)),
        )
        features = plain(sample)
        if is_partial and not _weights(features).all():
            features = plain(trusted(curves))  # a channel may vary only where the sample missed
        offset, weight = features.mean(axis=(0, 2))[:, None], _weights(features)
        if not weight.any():  # flat curves have no scale, but later ones must still be seen
            weight = 1 / np.maximum(np.abs(offset), 1.0)
        return replace(plain, offset=offset, weight=weight, spike_limit=limit)

    @property
    def srvf_unit(self) -> float:
        """Turns a distance between prepared SRVFs into the data's own units, for one channel."""
        if self.weight.size > 1:
            return 1.0
        return float(self.weight.item() or 1.0) ** -0.5

    def in_users_units(self, prepared: np.ndarray) -> np.ndarray:
        """Undo the standardising. A derivative comes back by the user's time units."""
        scaled = np.divide(
            prepared, self.weight, out=np.zeros_like(prepared), where=self.weight > 0
        )
        samples_a_unit = (self.length - 1) / (self.span * self.reach)
        return (self.offset + scaled) * samples_a_unit**self.derivative

    def derivative_at(self, curves: Curves, points: np.ndarray) -> np.ndarray:
        """The unsmoothed `derivative` by time units, at points that run across each window."""
        points, asked = self.ends.with_margin(points, self.derivative)
        values = self.at(curves, points[None])
        for _ in range(self.derivative):
            values = np.gradient(values, points, axis=-1) / self.durations(curves)[:, None]
        return values[..., asked]

    def has_spikes(self, curves: Curves) -> np.ndarray:
        if self.spike_limit is None:
            return np.zeros(len(curves), bool)
        return spikes.without_spikes(curves, self.spike_limit)[1]

    def batch(self, curves: Curves) -> "Batch":
        return Batch(self(curves), curves, self)

    def read(self, X: Any, t: Any = None) -> Curves:
        """New curves. With no times of their own and the fitted length, they lie on its grid."""
        curves = as_curves(X, t, self.trailing_nan)
        if curves.channels != len(self.weight):
            raise InputError(
                f"These curves have {curves.channels} channel(s), but the fitted ones had "
                f"{len(self.weight)}."
            )
        curves = self._by_name(curves)
        if curves.times is not None:
            return curves.reversed() if curves.axis.falls != self.axis.falls else curves
        width, step = curves.values.shape[2], self.span / (len(self.grid) - 1)
        needs_units = self.ends.may_move and step != 1  # how long a curve lasts then matters
        if width == len(self.grid) and (self.uneven or needs_units):
            return replace(curves, times=self.grid * self.span)
        return replace(curves, times=step * np.arange(width)) if needs_units else curves

    def _by_name(self, curves: Curves) -> Curves:
        """With the channels in the fitted order, where both have names."""
        if not (self.channel_names and curves.channel_names):
            return curves
        given = [name.casefold() for name in curves.channel_names]
        wanted = [name.casefold() for name in self.channel_names]
        if given == wanted:
            return curves
        if sorted(given) != sorted(wanted) or len(set(given)) < len(given):
            raise InputError(
                f"These curves have the channels {listing(curves.channel_names)}, but the fitted "
                f"ones had {listing(self.channel_names)}."
            )
        order = [given.index(name) for name in wanted]
        names = [curves.channel_names[k] for k in order]
        return replace(curves.rearranged(lambda values: values[:, order]), channel_names=names)

    def __call__(self, curves: Curves) -> np.ndarray:
        """The (n, channels, length) curves that a method sees."""
        if self.spike_limit is not None:
            curves = spikes.without_spikes(curves, self.spike_limit)[0]
        smoother = partial(smooth, level_ends=True) if self.level_ends else self.ends.smooth
        prepared = np.empty((len(curves), curves.channels, self.length))
        for rows in chunks(len(curves), prepared[0].size):
            values = smoother(self.even(curves[rows]), self.bandwidth)
            for _ in range(self.derivative):
                values = self.ends.gradient(values)
            np.multiply(values - self.offset, self.weight, out=prepared[rows])
        return prepared


@dataclass(frozen=True)
class Batch:
    """Curves as a method gets them, with all that is known about them."""

    values: np.ndarray  # (n, channels, T): smoothed and standardised, on an even grid
    curves: Curves  # as the user sampled them, with their times, lengths and ids
    preparation: Preparation

    def __getitem__(self, rows: Any) -> "Batch":
        return Batch(self.values[rows], self.curves[rows], self.preparation)

    def drawn(self, most: int) -> "Batch":
        """At most this many of the curves. They are drawn, as their order may have a pattern."""
        if len(self.values) <= most:
            return self
        return self[np.sort(np.random.RandomState(0).permutation(len(self.values))[:most])]

    @property
    def shares(self) -> np.ndarray | float:
        """See `Timeline.shares`."""
        return self.preparation.shares(self.curves)

    @property
    def observed(self) -> np.ndarray:
        """Like `values`: false where a value rests on one that was missing, and was bridged."""
        if self.curves.bridged is None:
            return np.ones(self.values.shape, bool)
        missing = replace(self.curves, values=self.curves.bridged.astype(float))
        return self.preparation.even(missing) < 1e-9

    @property
    def marks(self) -> np.ndarray | None:
        """The (n, m) landmarks in order, from 0 at the first of `values` to 1 at the last."""
        if self.curves.landmarks is None:
            return None
        return self.preparation.in_windows(self.curves, self.curves.landmarks)


def _weights(values: np.ndarray, inside: Any = True) -> np.ndarray:
    """One over each channel's standard deviation within curves; 0 where that is only rounding."""
    centred = values - np.mean(values, axis=2, keepdims=True, where=inside)
    if inside is not True:
        centred *= inside
    spread = np.sqrt(np.einsum("nct,nct->c", centred, centred) / centred[:, 0].size)[:, None]
    if not np.isfinite(spread).all():
        raise InputError("The values are too large to square. Rescale them.")
    varies = spread > 1e-13 * np.abs(values[..., 0]).max(axis=0)[:, None]
    return np.divide(1.0, spread, out=np.zeros_like(spread), where=varies)


def _bandwidth(curves: Curves) -> float:
    values = np.asarray(curves.values, float)
    values = values * _weights(values, curves.unpadded())
    lengths = np.unique(curves.lengths)
    return choose_bandwidth([values[curves.lengths == n, :, :n] for n in lengths])
