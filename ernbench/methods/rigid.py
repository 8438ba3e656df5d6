"""`shift` and `affine`: each curve is moved, or moved and stretched, as a whole."""

from typing import ClassVar, Literal

import numpy as np

from ernbench.curves.preparation import Batch
from ernbench.geometry import lines as straight
from ernbench.geometry.ends.open import about_means
from ernbench.geometry.splines import cubic_warp
from ernbench.methods.base import Learnt
from ernbench.methods.with_ends import WithEnds
from ernbench.support import chunks

_MOST_CURVES = 100  # from which the template is learnt
_JUDGES = 20  # curves by which the first template is chosen
_CANDIDATES = np.array([0, 0.1, 0.25, 0.5])  # for it, as quantiles from the longest curve down
_MOST_ROUNDS = 8  # of aligning and averaging
_SEARCHING_ROUNDS = 2  # after these, a step from the last warps will do
_SETTLED = 0.01  # samples: learning stops once no warp moves further in a round
_STEPS_TO_LEARN = 2  # of Gauss-Newton, in each round
_STEPS_TO_ALIGN = 12
_CONVERGED = 1e-5  # samples: a curve stops stepping once it moves less
_LEAST_PASSED_THROUGH = 0.1  # of a curve: no step may leave a warp with less of it
_STRETCHES = 2.0 ** (np.array(sorted(range(-12, 13), key=abs)) / 12)  # from a half to twice
_STRETCH_SAMPLES = 128  # on which the stretches are compared
# Of two like peaks the nearer is taken: a move of _FAR must divide the misfit by 1 + _RELUCTANCE.
_FAR = 0.25  # of the span
_RELUCTANCE = 1.0
_LEAST_MISFIT = 0.01  # of the variance: fits that are better than this count as about equal


class Shift(WithEnds):
    """Delays each curve, by the least-squares fit to the template with a free gain and level.

    The delay falls between samples, and a peak keeps its shape.
    """

    ends: Literal["auto", "pinned", "open", "periodic"] = "open"

    possible_ends = ("open", "periodic")
    robust = True
    stretches: ClassVar[bool] = False

    def learn_batch(self, batch: Batch, y: np.ndarray | None) -> Learnt:
        ends, given = batch.preparation.ends, self.given_template(batch.preparation)
        if given is None:
            self._learn_shape(batch.drawn(_MOST_CURVES))
        else:
            self.shape_ = batch.preparation(given)[0]
        if self.stretches and ends.wraps_round:
            return Learnt(None, given, "A period fills the template, so curves were only turned.")
        return Learnt(None, given)

    def find_batch_warps(self, batch: Batch) -> np.ndarray:
        lines = self._search(batch, self.shape_, self._stretches(batch))[0]
        warps = straight.warps(self._improved(batch, lines, _STEPS_TO_ALIGN), batch.values.shape[2])
        return batch.preparation.ends.snapped(warps, _SETTLED)

    @property
    def n_iter_(self) -> int:
        """The rounds that it took to find the template."""
        return len(self.history_)

    def _stretches(self, batch: Batch) -> bool:
        return self.stretches and not batch.preparation.ends.wraps_round

    def _learn_shape(self, batch: Batch) -> None:
        """Align and average in turn."""
        ends, length = batch.preparation.ends, batch.values.shape[2]
        self.shape_ = self._first_shape(batch)
        lines = np.zeros((len(batch.values), 2))
        for done in range(_MOST_ROUNDS):
            before = lines
            if done < _SEARCHING_ROUNDS:
                lines = self._search(batch, self.shape_, self._stretches(batch))[0]
            lines = ends.centre_lines(self._improved(batch, lines, _STEPS_TO_LEARN), self.stretches)
            warps = straight.warps(lines, length)
            aligned, observed = cubic_warp(batch.values, ends.inside(warps)), ends.observed(warps)
            self.shape_ = ends.level_mean(aligned, warps)
            squares = np.square(about_means(aligned - self.shape_, observed))
            self.history_.append(float(squares.mean(axis=1).sum() / max(observed.sum(), 1)))
            if np.abs(lines - before).max() * length < _SETTLED:
                break

    def _first_shape(self, batch: Batch) -> np.ndarray:
        """Of a few long and varied curves, the one that explains the others best."""
        values = batch.values
        shares = np.ones((len(values), 1)) * batch.shares
        variances = values.var(axis=2).sum(axis=1)
        ranked = np.lexsort([-variances.round(9), -shares[:, 0].round(2)])
        tried = ranked[np.unique((_CANDIDATES * len(values)).astype(int))]
        at_unchanged_speed = np.linspace(0, 1, values.shape[2]) / shares[tried]
        shapes = batch.preparation.ends.warp(values[tried], at_unchanged_speed)
        judges = batch.drawn(_JUDGES)
        merits = [np.log1p(self._search(judges, shape, False)[1]).sum() for shape in shapes]
        return shapes[np.argmax(np.round(merits, 6))]

    def _search(
        self, batch: Batch, shape: np.ndarray, stretches: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The two ends of each curve's best warp, to a sample, and its merit."""
        values, ends = batch.values, batch.preparation.ends
        if stretches:
            values = ends.shortened(values, _STRETCH_SAMPLES)
            shape = ends.shortened(shape, _STRETCH_SAMPLES)
        usual_slopes = np.ones((len(values), 1)) / batch.shares
        usual_starts = np.where(batch.preparation.starts_late(batch.curves), 1 - usual_slopes, 0.0)
        least, most = self.shift_bounds(batch, 2)
        lines = np.c_[usual_starts, usual_starts + usual_slopes]
        best = np.zeros(len(values))
        for stretch in _STRETCHES if stretches else [1.0]:
            for rows in chunks(len(values), values[0].size):
                slopes = stretch * usual_slopes[rows]
                starts, explained = straight.fits(values[rows], shape, slopes, ends)
                remoteness = np.minimum(np.abs(starts - usual_starts[rows]) / _FAR, 1)
                remoteness = remoteness + abs(np.log2(stretch))
                misfit = (1 - explained + _LEAST_MISFIT) * (1 + _RELUCTANCE * remoteness)
                merits = explained / misfit
                if self.max_shift is not None:
                    rise, sample = slopes * [0, 1], slopes / values.shape[2]
                    earliest = (least[rows] - rise).max(axis=1, keepdims=True)
                    latest = (most[rows] - rise).min(axis=1, keepdims=True)
                    is_allowed = (starts + sample >= earliest) & (starts - sample <= latest)
                    merits = np.where(is_allowed, merits, 0.0)
                chosen = np.take_along_axis(starts, merits.argmax(axis=1)[:, None], axis=1)
                better = merits.max(axis=1) > best[rows] * (1 + 1e-9) + 1e-9
                lines[rows][better] = np.c_[chosen, chosen + slopes][better]
                best[rows][better] = merits.max(axis=1)[better]
        return lines, best

    def _improved(self, batch: Batch, lines: np.ndarray, steps: int) -> np.ndarray:
        """Each curve takes steps until it has converged."""
        ends, stretches = batch.preparation.ends, self._stretches(batch)
        lines = lines.copy()
        rows = np.arange(len(lines))
        least, most = self.shift_bounds(batch, 2)
        for _ in range(steps):
            before = lines[rows]
            moved = before + straight.step(batch.values[rows], self.shape_, before, ends, stretches)
            if self.max_shift is not None:
                moved = moved.clip(least[rows], most[rows])
            is_sound = ends.passed_through(moved) > _LEAST_PASSED_THROUGH
            lines[rows[is_sound]] = moved[is_sound]
            goes_on = np.abs(moved - before).max(axis=1) * batch.values.shape[2] > _CONVERGED
            rows = rows[is_sound & goes_on]
            if not rows.size:
                break
        return lines


class Affine(Shift):
    """Delays each curve and stretches it evenly, to between about a half and twice its duration."""

    stretches = True
