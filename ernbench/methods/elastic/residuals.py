"""The mixed model's sums over samples. Each sample meets the template at its own time."""

from typing import Any, NamedTuple

import numpy as np

from ernbench.methods.elastic.filters import FREEDOM, compiled, inner, invert, local_mean, split

_GAIN_RADIUS = 0.04  # of a series: the gain is smooth over this much
_CATMULL_ROM = np.array([[0, -1, 2, -1], [2, 0, -5, 3], [0, 1, 4, -3], [0, 0, -1, 1]]) / 2


class Warped(NamedTuple):
    """The fields of `Samples`, and each curve's warp."""

    times: np.ndarray
    values: np.ndarray
    starts: np.ndarray
    warps: np.ndarray
    wraps: bool

    def work(self, *shape: int) -> np.ndarray:
        """Rows that are longer than any series."""
        return np.empty((*shape, (self.starts[1:] - self.starts[:-1]).max() + 1))


def template_sums(series: Warped, template: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """(3, channels, points): the weights, the residuals, and the residuals times each curve's sign.

    The second over the first is a step toward the least-squares template, and the third over the
    first is noise like that template's own.
    """
    sums = np.zeros((*template.shape, 3))
    _template_sums(tuple(series), _splines(template), signs, series.work(3), sums)
    return np.ascontiguousarray(sums.transpose(2, 0, 1))


@compiled
def _template_sums(
    series: Any, splines: np.ndarray, signs: np.ndarray, work: np.ndarray, sums: np.ndarray
) -> None:
    (times, values, starts, warps, wraps), (channels, length, _) = series, sums.shape
    for k in range(len(starts) - 1):
        i, c, part = k // channels, k % channels, slice(starts[k], starts[k + 1])
        y, places, expected = values[part], work[0], work[1, : part.stop - part.start]
        _predict(splines[c], warps[i], times[part], wraps, places, expected, work[2])
        level, own, sign = (_sum(y) - _sum(expected)) / max(len(y), 1), sums[c], signs[i]
        for j in range(len(y)):
            if 0 <= places[j] <= 1:
                left = y[j] - expected[j] - level
                point = min(int(places[j] * (length - 1)), length - 2)
                after = places[j] * (length - 1) - point
                for side in range(2):
                    at, share = np.uint64(point + side), after if side else 1 - after
                    own[at, 0] += share
                    own[at, 1] += share * left
                    own[at, 2] += share * left * sign


def products(series: Warped, template: np.ndarray) -> np.ndarray:
    """(3, n, channels): the sums of y², ym and m² about their means, for curves y and template m.

    A warp can hurry past a misfit in the curve's time or in the template's, so each sample counts
    for its share of both.
    """
    sums = np.zeros((3, len(series.warps), len(template)))
    _products(tuple(series), _splines(template), series.work(3), sums)
    return sums


@compiled
def _products(series: Any, splines: np.ndarray, work: np.ndarray, sums: np.ndarray) -> None:
    times, values, starts, warps, wraps = series
    for k in range(len(starts) - 1):
        i, c, part = k // len(splines), k % len(splines), slice(starts[k], starts[k + 1])
        y, m, warp = values[part], work[1, : part.stop - part.start], warps[i]
        _predict(splines[c], warp, times[part], wraps, work[0], m, work[2])
        level, expected_level = _sum(y) / max(len(y), 1), _sum(m) / max(len(y), 1)
        pieces, yy, ym, mm = len(warp) - 1, 0.0, 0.0, 0.0
        usual_rise = (warp[pieces] - warp[0]) / pieces
        for j in range(len(y)):
            piece = np.uint64(min(max(int(work[0, j] * pieces), 0), pieces - 1))
            weight = 1 + usual_rise / (warp[piece + np.uint64(1)] - warp[piece])
            yy += weight * (y[j] - level) ** 2
            ym += weight * (y[j] - level) * (m[j] - expected_level)
            mm += weight * (m[j] - expected_level) ** 2
        sums[0, i, c], sums[1, i, c], sums[2, i, c] = yy, ym, mm


def likelihood(
    series: Warped,
    gains: np.ndarray,
    template: np.ndarray,
    precision: np.ndarray,
    log_variance: np.ndarray,
    doubt: np.ndarray,
    squares: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """The information and the gradient at each knot of each warp, each curve's log-likelihood, and
    the share of all three that can be believed. The gains are updated in place.

    Unless `squares` is empty, each band's squared residuals are added to it, with what the `doubt`
    about the warps hides. Its last row counts the samples.
    """
    (n, knots), bands = series.warps.shape, precision.shape[1]
    by_knot, logs, rows = np.zeros((2, n, knots + 1)), np.zeros(n), series.work(11)
    work = series.work(4, bands), rows, np.empty(rows.shape[1], np.uint32)
    model = _splines(template), precision, log_variance
    believed = _likelihood(tuple(series), gains, model, doubt, work, squares, by_knot, logs)
    return by_knot[0, :, :knots], by_knot[1, :, :knots], logs, believed


@compiled
def _likelihood(
    series: Any,
    gains: np.ndarray,
    model: Any,
    doubt: np.ndarray,
    work: Any,
    squares: np.ndarray,
    by_knot: np.ndarray,
    logs: np.ndarray,
) -> float:
    (times, values, starts, warps, wraps), (splines, precision, log_variance) = series, model
    (channels, bands, length), knots, (by_band, rows, points) = (
        precision.shape,
        warps.shape[1],
        work,
    )
    seen, shape, slope, weight = by_band[0], by_band[1], by_band[2], by_band[3]
    # Sums over bands of y, the template m and its slope s, from which any gain's step follows
    yy, ym, mm, ss, ys, ms = rows[5], rows[6], rows[7], rows[8], rows[9], rows[10]
    expected = found = 1e-300
    for k in range(len(starts) - 1):
        i, c, part = k // channels, k % channels, slice(starts[k], starts[k + 1])
        y, gain, count = values[part], gains[part], part.stop - part.start
        places, trust, inside = rows[2, :count], rows[3, :count], rows[4, :count]
        _predict(splines[c], warps[i], times[part], wraps, places, shape[-1], slope[-1])
        for j in range(count):
            inside[j] = abs(places[j] - 0.5) < 0.5 + 1 / length
            seen[-1, j], places[j] = y[j], min(max(places[j], 0.0), 1.0)
            points[j] = np.int32(places[j] * (length - 1) + 0.5)
        for signal in range(3):
            whole = by_band[signal, -1, :count]
            level = _sum(whole) / max(count, 1)
            for j in range(count):
                whole[j] -= level
            split(by_band[signal], count, rows)
        for b in range(bands):
            for j in range(count):
                weight[b, j] = precision[c, b, points[j]]
        _sums_over_bands(by_band, count, rows[5:])

        radius = max(int(_GAIN_RADIUS * count), 4)
        for j in range(count):
            trust[j] = max(yy[j] + gain[j] * (gain[j] * mm[j] - 2 * ym[j]), 0.0)
        local_mean(trust, radius // 3, rows[0])
        logs[i] -= _misfit(trust, points, log_variance[c], gain, radius)
        for j in range(count):
            trust[j] = (FREEDOM + 1) / (FREEDOM + trust[j])
            ym[j] *= trust[j]
            mm[j] *= trust[j]
        local_mean(ym[:count], radius, rows[0])
        local_mean(mm[:count], radius, rows[0])
        for j in range(count):  # the gain's prior counts as one sample in the window
            gain[j] = max((radius * ym[j] + 1) / (radius * mm[j] + 1), 0.0)
        information, gradient = by_knot[0, i], by_knot[1, i]
        for j in range(count):
            knot = int(places[j] * (knots - 1))
            after, believed = places[j] * (knots - 1) - knot, trust[j] * gain[j]
            for side in range(2):
                at, share = np.uint64(knot + side), believed * (after if side else 1 - after)
                information[at] += share * gain[j] * ss[j]
                gradient[at] += share * (ys[j] - gain[j] * ms[j])
            mm[j] = doubt[i, np.uint64(knot)]
        for b in range(bands if squares.size else 0):
            left, rate, root, added = seen[b], slope[b], weight[b], squares[c, b]
            for j in range(count):
                left[j] -= gain[j] * shape[b, j]
            for j in range(count):
                rate[j] *= gain[j]
                root[j] = np.sqrt(np.float32(root[j] * trust[j]))
            for j in range(count):
                added[points[j]] += inside[j] * (left[j] ** 2 + mm[j] * rate[j] ** 2)
        if squares.size:
            for j in range(count):
                squares[c, bands, points[j]] += inside[j]
            if_independent, in_blocks = _gradient_variances(seen, slope, weight, yy[:count])
            expected, found = expected + if_independent, found + in_blocks
    return min(expected / found, 1.0)


@inner
def _sums_over_bands(by_band: np.ndarray, count: int, sums: np.ndarray) -> None:
    """Of yy, ym, mm, ss, ys and ms, each with its band's weight."""
    for row, (first, second) in enumerate(((0, 0), (0, 1), (1, 1), (2, 2), (0, 2), (1, 2))):
        out = sums[row]
        for j in range(count):
            out[j] = 0.0
        for b in range(by_band.shape[1]):
            weight, left, right = by_band[3, b], by_band[first, b], by_band[second, b]
            for j in range(count):
                out[j] += weight[j] * left[j] * right[j]


@inner
def _misfit(
    squares: np.ndarray, points: np.ndarray, log_variance: np.ndarray, gain: np.ndarray, radius: int
) -> float:
    """Less the log-likelihood of a series under Student's t, with the prior on its gain."""
    misfit, product = 0.0, 1.0
    for j in range(len(squares)):
        misfit += log_variance[points[j]] + (gain[j] - 1) ** 2 / radius
        product *= 1 + squares[j] / FREEDOM
        if product > 1e100:  # a logarithm for every sample would be slow
            misfit, product = misfit + (FREEDOM + 1) * np.log(product), 1.0
    return (misfit + (FREEDOM + 1) * np.log(product)) / 2


@inner
def _gradient_variances(
    left: np.ndarray, slope: np.ndarray, root: np.ndarray, terms: np.ndarray
) -> tuple[float, float]:
    """The variance of the gradient as the model has it, and as it is. Fitted warps leave no
    gradient, so each slope is paired with the residual a third of the series later."""
    count, bands, expected, found = len(terms), len(left), 0.0, 0.0
    lag = count // 3
    for j in range(count):
        terms[j] = 0.0
    for b in range(bands):
        for first, stop, by in ((0, count - lag, lag), (count - lag, count, lag - count)):
            here, weight, out = slope[b, first:stop], root[b, first:], terms[first:]
            later, its_weight = left[b, first + by :], root[b, first + by :]
            octave = float(1 << min(b + 1, bands - 1))
            for j in range(len(here)):
                term = here[j] * weight[j] * later[j] * its_weight[j]
                out[j] += term
                expected += term * term * octave
    block = int(2 * np.sqrt(count)) + 1
    for j in range(0, count, block):
        found += _sum(terms[j : j + block]) ** 2
    return expected, found


def _splines(template: np.ndarray) -> np.ndarray:
    """(channels, cells, 4): the coefficients of each cell's Catmull-Rom cubic."""
    near = np.empty((len(template), template.shape[1] - 1, 4))
    near[..., 1], near[..., 2] = template[:, :-1], template[:, 1:]
    near[:, 1:, 0], near[:, 0, 0] = template[:, :-2], 2 * template[:, 0] - template[:, 1]
    near[:, :-1, 3], near[:, -1, 3] = template[:, 2:], 2 * template[:, -1] - template[:, -2]
    return near @ _CATMULL_ROM


@inner
def _predict(
    spline: np.ndarray,
    warp: np.ndarray,
    times: np.ndarray,
    wraps: bool,
    places: np.ndarray,
    values: np.ndarray,
    slopes: np.ndarray,
) -> None:
    """Each time's place in the template, and there its spline and that spline's slope by the
    curve's own time. Past an open end, the template is flat."""
    cells, pieces = len(spline), len(warp) - 1
    invert(warp, times, places, wraps)
    for j in range(len(times)):
        place = places[j] / pieces
        place = places[j] = place - np.floor(place) if wraps else place
        within = min(max(place, 0.0), 1.0)
        cell, piece = (
            min(int(within * cells), cells - 1),
            np.uint64(min(int(within * pieces), pieces - 1)),
        )
        u, k = within * cells - cell, np.uint64(cell)
        values[j] = spline[k, 0] + u * (spline[k, 1] + u * (spline[k, 2] + u * spline[k, 3]))
        speed = cells / (pieces * (warp[piece + np.uint64(1)] - warp[piece]))
        slope = spline[k, 1] + u * (2 * spline[k, 2] + 3 * u * spline[k, 3])
        slopes[j] = slope * speed if abs(place - within) < 1e-9 else 0.0


@inner
def _sum(values: np.ndarray) -> float:
    total = 0.0
    for j in range(len(values)):
        total += values[j]
    return total
