"""`shift` and `affine`: each curve is moved, or moved and stretched, as a whole."""

from typing import ClassVar, Literal

import numpy as np

from ernbench.curves.preparation import Batch
from ernbench.geometry import lines as straight
from ernbench.geometry.ends import OPEN, PERIODIC, Ends, about_means
from ernbench.geometry.splines import cubic_warp
from ernbench.methods.fitting import Target
from ernbench.methods.with_ends import WithEnds
from ernbench.support import chunks

_MOST_CURVES, _JUDGES = 100, 20  # from which the template is learnt, and its start is chosen
_SEARCHES, _ROUNDS, _SETTLED = 2, 8, 0.01  # for learning; the last is in samples
_STEPS_TO_LEARN, _STEPS_TO_ALIGN, _CONVERGED = 2, 12, 1e-5  # the last is in samples
_STRETCHES = 2.0 ** (np.array(sorted(range(-12, 13), key=abs)) / 12)  # from a half to twice
_STRETCH_SAMPLES = 128  # on which the stretches are compared
# Of two like peaks the nearer is taken: a move of _FAR must divide the misfit by 1 + _RELUCTANCE.
_FAR, _RELUCTANCE, _LEAST_MISFIT = 0.25, 1.0, 0.01


class Shift(WithEnds):
    """Delays each curve, by the least-squares fit to the template with a free gain and level.

    The delay falls between samples, and a peak keeps its shape.
    """

    ends: Literal["auto", "pinned", "open", "periodic"] = "open"

    possible_ends = ("open", "periodic")
    robust = True
    stretches: ClassVar[bool] = False

    def learn_batch(self, batch: Batch, y: np.ndarray | None) -> Target:
        ends, given = batch.preparation.ends, self.given_template(batch.preparation)
        if given is None:
            self._learn_shape(batch.drawn(_MOST_CURVES))
        else:
            self.shape_ = batch.preparation(given)[0]
        only_turned = "A period fills the template, so curves were only turned."
        return Target(None, given, only_turned * (self.stretches and ends is PERIODIC))

    def find_batch_warps(self, batch: Batch) -> np.ndarray:
        lines = self._search(batch, self.shape_, self._stretches(batch))[0]
        warps = straight.warps(self._improved(batch, lines, _STEPS_TO_ALIGN), batch.values.shape[2])
        return OPEN.snapped(warps, _SETTLED) if batch.preparation.ends is OPEN else warps

    @property
    def n_iter_(self) -> int:
        """The rounds that it took to find the template."""
        return len(self.history_)

    def _stretches(self, batch: Batch) -> bool:
        return self.stretches and batch.preparation.ends is OPEN

    def _learn_shape(self, batch: Batch) -> None:
        """Align and average in turn. After the first rounds, a step from the last warps will do."""
        ends, length = batch.preparation.ends, batch.values.shape[2]
        self.shape_, lines = self._first_shape(batch), np.zeros((len(batch.values), 2))
        for done in range(_ROUNDS):
            start = lines
            if done < _SEARCHES:
                start = self._search(batch, self.shape_, self._stretches(batch))[0]
            before, lines = (
                lines,
                self._centred(self._improved(batch, start, _STEPS_TO_LEARN), ends),
            )
            warps = straight.warps(lines, length)
            aligned, seen = cubic_warp(batch.values, ends.inside(warps)), ends.observed(warps)
            self.shape_ = ends.level_mean(aligned, warps)
            left = np.square(about_means(aligned - self.shape_, seen))
            self.history_.append(float(left.mean(axis=1).sum() / max(seen.sum(), 1)))
            if np.abs(lines - before).max() * length < _SETTLED:
                break

    def _first_shape(self, batch: Batch) -> np.ndarray:
        """Of a few long and varied curves, the one that explains the others best."""
        values, shares = batch.values, np.ones((len(batch.values), 1)) * batch.shares
        ranked = np.lexsort([-values.var(axis=2).sum(axis=1).round(9), -shares[:, 0].round(2)])
        tried = ranked[np.unique((np.array([0, 0.1, 0.25, 0.5]) * len(values)).astype(int))]
        steady = np.linspace(0, 1, values.shape[2]) / shares[tried]
        shapes, judges = batch.preparation.ends.warp(values[tried], steady), batch.drawn(_JUDGES)
        merits = [np.log1p(self._search(judges, shape, False)[1]).sum() for shape in shapes]
        return shapes[np.argmax(np.round(merits, 6))]

    def _centred(self, lines: np.ndarray, ends: Ends) -> np.ndarray:
        if ends is PERIODIC:
            return ends.centre(lines)
        window = OPEN.window(OPEN.extents(lines), None if self.stretches else 1.0)
        return OPEN.compose(lines, window[None])

    def _search(
        self, batch: Batch, shape: np.ndarray, stretches: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The two ends of each curve's best warp, to a sample, and its merit."""
        values, ends = batch.values, batch.preparation.ends
        if stretches:
            values, shape = (ends.shortened(x, _STRETCH_SAMPLES) for x in (values, shape))
        steady = np.ones((len(values), 1)) / batch.shares
        usual = (1 - steady) * (ends is OPEN and batch.preparation.starts_late(batch.curves))
        least, most = self.shift_bounds(batch, 2)
        lines, best = np.c_[usual, usual + steady], np.zeros(len(values))
        for stretch in _STRETCHES if stretches else [1.0]:
            for rows in chunks(len(values), values[0].size):
                slopes = stretch * steady[rows]
                starts, fits = straight.fits(values[rows], shape, slopes, ends)
                far = np.minimum(np.abs(starts - usual[rows]) / _FAR, 1) + abs(np.log2(stretch))
                merits = fits / ((1 - fits + _LEAST_MISFIT) * (1 + _RELUCTANCE * far))
                if self.max_shift is not None:
                    rise, sample = slopes * [0, 1], slopes / values.shape[2]
                    merits *= starts + sample >= (least[rows] - rise).max(axis=1, keepdims=True)
                    merits *= starts - sample <= (most[rows] - rise).min(axis=1, keepdims=True)
                chosen = np.take_along_axis(starts, merits.argmax(axis=1)[:, None], axis=1)
                better = merits.max(axis=1) > best[rows] * (1 + 1e-9) + 1e-9
                lines[rows][better] = np.c_[chosen, chosen + slopes][better]
                best[rows][better] = merits.max(axis=1)[better]
        return lines, best

    def _improved(self, batch: Batch, lines: np.ndarray, steps: int) -> np.ndarray:
        """Each curve takes steps until it has converged."""
        ends, lines, rows = batch.preparation.ends, lines.copy(), np.arange(len(lines))
        bounds = None if self.max_shift is None else self.shift_bounds(batch, 2)
        for _ in range(steps):
            own = lines[rows]
            moved = own + straight.step(
                batch.values[rows], self.shape_, own, ends, self._stretches(batch)
            )
            if bounds is not None:
                moved = moved.clip(bounds[0][rows], bounds[1][rows])
            is_sound = (np.diff(OPEN.inside(moved))[:, 0] > 0.1) | (ends is PERIODIC)
            lines[rows[is_sound]] = moved[is_sound]
            goes_on = np.abs(moved - own).max(axis=1) * batch.values.shape[2] > _CONVERGED
            if not (rows := rows[is_sound & goes_on]).size:
                break
        return lines


class Affine(Shift):
    """Delays each curve and stretches it evenly, to between about a half and twice its duration."""

    stretches = True
