"""The regression with ends that can move.

A warp is then a straight frame, u₀ + (u₁ − u₀)·s, round a pinned warp s = t + δ. A step changes the
frame by e: each end on its own where they are open, and both together where they are periodic.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ernbench.geometry.dp.problem import Problem
from ernbench.geometry.ends import OPEN, Ends
from ernbench.geometry.splines import cubic_warp
from ernbench.geometry.srvf import integral
from ernbench.geometry.warps import framed, invert, unframed
from ernbench.methods.elastic.prior import Prior
from ernbench.methods.elastic.regression import Regression
from ernbench.methods.elastic.sample import filled

_EXACTLY, _FIRST_SPREAD = 5e-4, 0.2  # of the span: how well a rule holds if it does, and if not
_LONGEST_STEP, _STRETCHES = 0.05, (0.2, 10.0)
_PSEUDO_COUNT = 0.3


class _Rules(NamedTuple):
    """What may hold for a frame, and the combinations of those that a curve may have."""

    effects: np.ndarray  # (rules, changes): what e does to each rule's error
    cases: np.ndarray  # (cases, rules)


# A curve starts with the template, stops with it, or runs at its speed. Any two imply the third.
_OPEN = _Rules(
    np.array([[1.0, 0], [0, 1], [-1, 1]]),
    np.array([[1, 1, 0], [1, 0, 1], [0, 1, 1], [1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]], bool),
)
_PERIODIC = _Rules(np.ones((1, 1)), np.array([[True], [False]]))  # a curve is not turned


@dataclass(frozen=True)
class FramePrior:
    """Most cut curves keep one end, or their speed. The set shows how often each case occurs."""

    chances: np.ndarray  # of each case
    spreads: np.ndarray  # of each rule's error, where it does not hold

    @classmethod
    def first(cls, ends: Ends) -> "FramePrior":
        cases, rules = (_OPEN if ends is OPEN else _PERIODIC).cases.shape
        return cls(np.full(cases, 1 / cases), np.full(rules, _FIRST_SPREAD))

    def posterior(
        self, errors: np.ndarray, information: np.ndarray, pull: np.ndarray
    ) -> tuple[np.ndarray, "FramePrior"]:
        """The mean change e under the log-likelihood pull·e − e·information·e/2, and the prior
        that fits these curves better. `errors` is (n, rules): how far each rule is from holding."""
        effects, cases = _OPEN if len(self.spreads) > 1 else _PERIODIC
        weights = np.where(cases, _EXACTLY, self.spreads) ** -2.0
        precision = np.einsum("hk,ki,kj->hij", weights, effects, effects)
        toward = -np.einsum("hk,nk,ki->nhi", weights, errors, effects)
        both, total = precision + information[:, None], toward + pull[:, None]
        covariance = np.linalg.inv(both)
        changes = np.einsum("nhij,nhj->nhi", covariance, total)
        logs = (changes * total).sum(axis=2) - np.linalg.slogdet(both)[1]
        logs -= np.einsum("nhi,hij,nhj->nh", toward, np.linalg.inv(precision), toward)
        shares = softmax(
            (logs + np.linalg.slogdet(precision)[1]) / 2 + np.log(self.chances), axis=1
        )
        squares = np.square(errors[:, None] + changes @ effects.T)
        squares += np.einsum("ki,nhij,kj->nhk", effects, covariance, effects)
        broken = shares[..., None] * ~cases
        variances = ((broken * squares).sum(axis=(0, 1)) + _PSEUDO_COUNT * _FIRST_SPREAD**2) / (
            broken.sum(axis=(0, 1)) + _PSEUDO_COUNT
        )
        counts = shares.sum(axis=0) + _PSEUDO_COUNT
        learnt = FramePrior(counts / counts.sum(), np.sqrt(variances))
        return np.einsum("nh,nhi->ni", shares, changes), learnt


class Loosened(Regression):
    """`warps` are the pinned ones inside the frames, and `whole` are those of the curves."""

    trusts_the_path = False

    def __init__(
        self,
        curves: np.ndarray,
        whole: np.ndarray,
        limits: Problem,
        frame_prior: FramePrior,
        shape: np.ndarray | None,
    ) -> None:
        """Without a `shape`, the curves are filled in from their own mean."""
        self.frames = whole[:, [0, -1]]
        super().__init__(curves, unframed(whole), limits)
        self.frame_prior, self.given = frame_prior, shape

    @property
    def whole(self) -> np.ndarray:
        return framed(self.frames, self.warps)

    def shape(self) -> np.ndarray:
        if self.given is not None:
            return self.given
        whole, ends = self.whole, self.limits.ends
        return ends.level_mean(cubic_warp(self.curves, ends.inside(whole)), whole)

    def observed(self) -> np.ndarray | None:
        return OPEN.observed(self.whole) if self.limits.ends is OPEN else None

    def aligned(self) -> np.ndarray:
        values, seen = cubic_warp(self.curves, self.limits.ends.inside(self.whole)), self.observed()
        return values if seen is None else filled(values, seen, self._changes())

    def expected(self, warps: np.ndarray) -> np.ndarray | None:
        """With open ends, the changes by sample of curves that these pinned warps would align."""
        if self.limits.ends is not OPEN:
            return None
        return np.diff(cubic_warp(integral(self._changes()) * (self.length - 1), invert(warps)))

    def _changes(self) -> np.ndarray:
        return self.gain[..., 1:] * np.diff(self.shape())

    def at_inner_knots(
        self, information: np.ndarray, pull: np.ndarray, prior: Prior, learns: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Move the frames, allowing for all that δ could do in their place, and return what is left
        for δ."""
        places = np.linspace(0, 1, self.pieces + 1) + np.pad(self.shifts, ((0, 0), (1, 1)))
        is_open, slopes = self.limits.ends is OPEN, np.diff(self.frames)
        modes = np.stack([1 - places, places] if is_open else [np.ones(places.shape)], axis=1)
        weighted = modes * information[:, None]
        inner = weighted[..., 1:-1]
        absorbed = prior.solve(information[:, 1:-1], inner)
        own = np.einsum("nik,njk->nij", weighted, modes) - np.einsum(
            "nik,njk->nij", absorbed, inner
        )
        toward = np.einsum("nik,nk->ni", modes, pull) - np.einsum(
            "nik,nk->ni", absorbed, pull[:, 1:-1]
        )
        errors = self.limits.ends.gaps(self.frames[:, :1], np.zeros(1))
        if is_open:
            errors = np.c_[self.frames - [0, 1], slopes - 1 / self.limits.shares] / slopes
        change, learnt = self.frame_prior.posterior(errors, own, toward)
        change /= np.maximum(np.abs(change).max(axis=1, keepdims=True) / _LONGEST_STEP, 1)
        moved = self.frames + slopes * change
        is_sound = np.diff(moved) == np.diff(moved).clip(*_STRETCHES)
        is_sound &= np.diff(self.limits.ends.inside(moved)) > 0.1 if is_open else True
        self.frames, change = np.where(is_sound, moved, self.frames), change * is_sound
        self.frame_prior = learnt if learns else self.frame_prior
        return information[:, 1:-1].copy(), pull[:, 1:-1] - np.einsum("ni,nik->nk", change, inner)
