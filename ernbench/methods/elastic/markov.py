"""The hidden Markov model, which decides what is matched with what.

Each row of a curve is explained by one point of a template of features. The model is learnt and
applied on grids that double in length, each in a band round the warps of the one before.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ernbench.geometry.karcher import warn_unconverged
from ernbench.geometry.warps import identity, resample, unframed
from ernbench.methods.elastic import lattice
from ernbench.methods.elastic.features import Features, features
from ernbench.methods.elastic.filters import compiled, inverses, invert
from ernbench.methods.elastic.lattice import BAND
from ernbench.methods.elastic.levels import Level, estimate
from ernbench.methods.elastic.limits import Limits
from ernbench.methods.elastic.samples import Samples

_STEP_VARIANCE = 0.7  # on a grid of 128 cells; it grows with the square root of their number
_TAIL = 0.25  # each step past two points is this much less likely than the one before
_ROUNDS = 6  # on the coarsest grid, where they cost little. Half of them place the curves
_SPEEDS = 1.0, 0.7, 1.4  # over the template's, at which a new curve with open ends is placed
USUAL_SHIFT = 0.035  # of the window: what is expected of warps where the curves cannot tell
_CUT = 0.03  # the prior odds that an open end is not where it is expected
_ROUNDING = 0.15  # the variance, in points, that the lattice adds to a path


class Paths(NamedTuple):
    """The posterior of each curve's warp."""

    warps: np.ndarray  # (n, points): the means
    variances: np.ndarray  # (n, points), in fractions of the window
    information: np.ndarray  # (n, points): what each point's features add to the precision
    evidence: np.ndarray  # (n,): the log-likelihood of a row, on average


def learn(
    samples: Samples, given: Samples | None, length: int, limits: Limits
) -> tuple[list[Level], Paths, list[float]]:
    """The levels, the curves' paths, and the least misfit so far after each round on the first."""
    ends, n, grids = samples.ends, len(samples), [length - 1]
    while grids[0] > 1.4 * BAND * (1 + ends.may_move):  # placing a curve takes more detail
        grids.insert(0, grids[0] // 2)
    warps, slopes, levels = samples.home, np.diff(samples.home)[:, 0], []
    history: list[float] = []
    for depth, cells in enumerate(grids):
        warps = resample(warps, cells + 1)
        fixed = _of_template(given, cells)
        for turn in range(1 + (cells == length - 1) if depth else min(_ROUNDS, limits.max_iter)):
            is_placing = ends.may_move and not depth and turn < _ROUNDS // 2
            if not turn or ends.may_cut:
                seen = _features(samples, slopes, cells)
            level, others = estimate(seen, warps, ends, fixed, is_placing and not turn)
            level = replace(level, looseness=_looseness(warps, cells) if depth else 1.0)
            pinned = limits.placing_marks(samples, warps) if depth or turn > 1 else limits
            if is_placing:
                paths = place(level, others, samples, pinned)
            else:
                paths = _paths(level, others, seen, samples, warps, pinned, False)
            found = paths.warps
            if given is None:  # each curve has moved toward the others, which have moved too
                found = found if is_placing else found + (warps - found) / n
                found = samples.unless_lost(ends.centred_on(found, samples.home))
            moved = np.abs(found - warps).mean() * cells
            history += [] if depth else [min([*history, -float(paths.evidence.mean())])]
            warps, paths = found, paths._replace(warps=found)
            slopes = _slopes(paths) if ends.may_cut else slopes
            if moved < limits.tol and not is_placing:
                break
        if not depth and limits.max_iter < _ROUNDS and moved >= limits.tol:
            warn_unconverged(limits.max_iter)
        levels.append(level)
    return levels, paths, history


def align(levels: list[Level], samples: Samples, limits: Limits) -> Paths:
    ends, warps, slopes = samples.ends, samples.home, np.ones(len(samples))
    if ends.may_move:
        paths = place(levels[0], levels[0].mean[None], samples, limits)
    for depth, level in enumerate(levels):
        warps = paths.warps if depth or ends.may_move else warps
        seen = _features(samples, _slopes(paths) if ends.may_cut else slopes, level.cells)
        paths = _paths(level, level.mean[None], seen, samples, warps, limits, False)
    return paths


def glance(samples: Samples, given: Samples | None, cells: int, limits: Limits) -> Paths:
    """One round on one grid, from a first guess at the template."""
    seen = _features(samples, np.diff(samples.home)[:, 0], cells)
    fixed = _of_template(given, cells)
    level, means = estimate(seen, resample(samples.home, cells + 1), samples.ends, fixed, True)
    return place(level, means, samples, limits, _SPEEDS[:2])


def place(
    level: Level,
    means: np.ndarray,
    samples: Samples,
    limits: Limits,
    speeds: tuple[float, ...] = _SPEEDS,
) -> Paths:
    """The paths of curves of which nothing is known yet. A cut curve may have been stretched."""
    ends, tries = samples.ends, []
    for speed in speeds if ends.may_cut and not samples.are_visits else speeds[:1]:
        seen = _features(samples, np.diff(samples.home)[:, 0] / speed, level.cells)
        tries.append(_paths(level, means, seen, samples, samples.home, limits, ends.may_move))
    if len(tries) == 1:
        return tries[0]
    best = np.argmax([paths.evidence for paths in tries], axis=0), np.arange(len(samples))
    return Paths(*(np.array(part)[best] for part in zip(*tries, strict=True)))


def _looseness(warps: np.ndarray, cells: int) -> float:
    """The variance of a step. It is less than usual where the warps stray less than a random walk
    with two thirds of that variance would. A few curves may be that near each other by chance."""
    squares = np.square(unframed(warps) - identity(1, warps.shape[1])).mean(axis=1)
    spread = np.median(squares) + (USUAL_SHIFT / len(warps)) ** 2
    usual = min(_STEP_VARIANCE * (cells / 128) ** 0.5, 1.0)
    return float(np.clip(9 * cells * spread, usual / 10, usual))


def _features(samples: Samples, slopes: np.ndarray, cells: int) -> Features:
    """On so many rows that a warp of this slope moves on by one point of the template in each."""
    return features(samples, np.maximum(cells / slopes, 1).round().astype(int))


def _of_template(given: Samples | None, cells: int) -> np.ndarray | None:
    return None if given is None else features(given, np.array([cells])).values[0]


def _slopes(paths: Paths) -> np.ndarray:
    """Of the straight lines that fit the warps where the curves have features."""
    weights = paths.information + 1e-9
    along = np.linspace(0, 1, weights.shape[1])
    along = along - (weights @ along / weights.sum(axis=1))[:, None]
    return ((weights * along * paths.warps).sum(axis=1) + 1e-9) / (
        (weights * along**2).sum(axis=1) + 1e-9
    )


def _paths(
    level: Level,
    means: np.ndarray,
    seen: Features,
    samples: Samples,
    guides: np.ndarray,
    limits: Limits,
    is_placing: bool,
) -> Paths:
    """In a band round the guides. Curves that are being placed may lie anywhere."""
    ends, cells, (n, _, rows) = samples.ends, level.cells, seen.values.shape
    wraps, last = ends.wraps_round, (np.arange(n), seen.cells)

    def points(warps: np.ndarray) -> np.ndarray:
        return cells * inverses(warps, seen.cells, rows, wraps)

    home = np.arange(rows) / seen.cells[:, None] - samples.home[:, :1]
    home, width = home * (cells / np.diff(samples.home)), BAND
    if is_placing or limits.is_exact:
        width += cells * (1 + ends.may_cut)
    start = home if is_placing else points(limits.through(samples, guides))
    guide = np.rint(start)
    start = guide - width // 2
    if not ends.may_move:
        start.clip(0, max(cells + 1 - width, 0), out=start)
    least = int(start.min())
    low, high = limits.bounds(samples, cells, home, points)
    if wraps and not is_placing:  # the band must not hold the same path twice
        low, high = np.maximum(low, guide - cells // 3), np.minimum(high, guide + cells // 3)
    band, stop = np.empty((4, n, rows), np.int32), start + (width - 1)
    for out, part in zip(band, (start, np.minimum(low, high), high, guide), strict=True):
        out[:] = np.minimum(np.maximum(part, start), stop) - least
    columns = np.arange(least, int(start.max()) + lattice.in_strips(width))
    columns = columns % cells if wraps else columns.clip(0, cells)
    means, precision, cost = (x.take(columns, -1) for x in (means, level.precision, level.cost))

    # A curve tends to start where its clock says, and to stop there or with the template.
    firsts, stops = start[:, :1] + np.arange(width), start[last][:, None] + np.arange(width)
    off_stop = np.abs(stops - home[last][:, None])
    if not samples.are_visits:
        off_stop = np.minimum(off_stop, np.abs(stops - cells))
    at_start, at_stop = 1 / (1 + (firsts - home[:, :1]) ** 2), 1 / (1 + off_stop**2)
    if wraps:  # of turns that fit alike, the least
        at_start, at_stop = np.sqrt(at_start), np.ones(at_stop.shape)
    else:  # an early stop is the likelier cut
        at_start = at_start * (at_start**2 + _CUT)
        at_stop = at_stop * at_stop**2 + _CUT * np.sqrt(at_stop)
    at_ends = np.stack([at_start, at_stop], axis=1)

    variance = level.looseness / (1 + limits.penalty / 16)
    steps = _steps(variance, limits.max_step)
    has_guide = cells > 2 * BAND * (1 + ends.may_move)
    places, variances, evidence = lattice.posterior(
        *seen,
        means,
        precision,
        cost,
        level.caps,
        band,
        width,
        steps,
        at_ends,
        is_placing,
        has_guide,
    )
    warps, spread = both = np.empty((2, n, cells + 1))
    _as_warps((places + least) / cells, variances, seen.cells, wraps, both)
    warps = samples.unless_lost(warps)
    if not ends.may_move:
        warps[:, 0], warps[:, -1] = 0.0, 1.0
    # A random walk that is measured with information I at each point is left with √(variance/4I).
    information = variance / (2 * (spread + _ROUNDING)) ** 2 * ends.observed(warps)
    unit = ((warps[:, -1:] - warps[:, :1]) / cells) ** 2
    return Paths(warps, spread * unit, information / unit, evidence / (seen.cells + 1))


def _steps(variance: float, most: int) -> np.ndarray:
    """The chances of moving on by 0 to `most` points, with a mean of 1 and this variance."""
    beyond = np.arange(1, min(most, lattice.MOST_STEPS - 1))
    tail = _TAIL**beyond
    tail *= variance / max(float(tail @ (beyond + beyond**2)), 1e-9)
    return np.array([tail @ beyond, 1 - tail @ (1 + beyond), *tail])


@compiled
def _as_warps(
    places: np.ndarray, variances: np.ndarray, cells: np.ndarray, wraps: bool, out: np.ndarray
) -> None:
    """From each row's place, which is overwritten, to `out`: the time of each point of the
    template, and its row's variance."""
    length = out.shape[2]
    for i in range(len(places)):
        own, warp, spread = places[i, : cells[i] + 1], out[0, i], out[1, i]
        excess = own[-1] - own[0] - 1 if wraps else 0.0
        for j in range(len(own)):
            own[j] -= excess * (j / cells[i] - 0.5)
            own[j] = max(own[j], own[j - 1] + 1e-3 / length) if j else own[j]
        for s in range(length):
            warp[s] = s / (length - 1)
        invert(own, warp, warp, wraps)
        for s in range(length):
            warp[s] /= cells[i]
            time = warp[s] - np.floor(warp[s]) if wraps else min(max(warp[s], 0.0), 1.0)
            spread[s] = variances[i, np.uint64(time * cells[i] + 0.5)]
