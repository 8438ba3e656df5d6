"""The mixed model's sums over samples. Each sample meets the template at its own time."""

import numpy as np

from ernbench.methods.elastic.filters import FREEDOM, compiled, invert, local_mean, split

_GAIN_RADIUS = 0.04  # of a series: the gain is smooth over this much


@compiled
def template_sums(
    times: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    warps: np.ndarray,
    wraps: bool,
    template: np.ndarray,
    signs: np.ndarray,
) -> np.ndarray:
    """(3, channels, points): the weights, the residuals, and the residuals times each curve's sign.

    The second over the first is a step toward the least-squares template, and the third over the
    first is noise like that template's own.
    """
    channels, length = template.shape
    sums, work = np.zeros((3, channels, length)), np.empty((3, np.diff(starts).max()))
    for series in range(len(starts) - 1):
        i, c = divmod(series, channels)
        part = slice(starts[series], starts[series + 1])
        y = values[part]
        places, expected, slopes = work[0, : len(y)], work[1, : len(y)], work[2, : len(y)]
        _predict(template[c], warps[i], times[part], wraps, places, expected, slopes)
        level, expected_level = _mean(y), _mean(expected)
        for j in range(len(y)):
            if 0 <= places[j] <= 1:
                left = y[j] - level - (expected[j] - expected_level)
                point = min(int(places[j] * (length - 1)), length - 2)
                after = places[j] * (length - 1) - point
                for at, share in ((point, 1 - after), (point + 1, after)):
                    sums[0, c, at] += share
                    sums[1, c, at] += share * left
                    sums[2, c, at] += share * left * signs[i]
    return sums


@compiled
def products(
    times: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    warps: np.ndarray,
    wraps: bool,
    template: np.ndarray,
) -> np.ndarray:
    """(3, n, channels): the sums of y², ym and m² about their means, for curves y and template m.

    A warp can hurry past a misfit in the curve's time or in the template's, so each sample counts
    for its share of both.
    """
    sums, work = np.zeros((3, len(warps), len(template))), np.empty((3, np.diff(starts).max()))
    for series in range(len(starts) - 1):
        i, c = divmod(series, len(template))
        part = slice(starts[series], starts[series + 1])
        _predict(template[c], warps[i], times[part], wraps, work[0], work[1], work[2])
        y, m, pieces = values[part], work[1, : part.stop - part.start], warps.shape[1] - 1
        level, expected_level = _mean(y), _mean(m)
        for j in range(len(y)):
            piece = min(max(int(work[0, j] * pieces), 0), pieces - 1)
            weight = 1 + (warps[i, -1] - warps[i, 0]) / (
                pieces * (warps[i, piece + 1] - warps[i, piece])
            )
            sums[0, i, c] += weight * (y[j] - level) ** 2
            sums[1, i, c] += weight * (y[j] - level) * (m[j] - expected_level)
            sums[2, i, c] += weight * (m[j] - expected_level) ** 2
    return sums


@compiled
def likelihood(
    times: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    warps: np.ndarray,
    wraps: bool,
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
    channels, bands, length = precision.shape
    n, knots = warps.shape
    information, gradient, logs = np.zeros((n, knots + 1)), np.zeros((n, knots + 1)), np.zeros(n)
    most = np.diff(starts).max()
    seen, shape, slope = np.empty((bands, most)), np.empty((bands, most)), np.empty((bands, most))
    work, sums, points = np.empty((5, most + 1)), np.empty((6, most)), np.empty(most, np.uint64)
    weight, expected, found = np.empty((bands, most)), 1e-300, 1e-300
    for series in range(len(starts) - 1):
        i, c = divmod(series, channels)
        y, gain = values[starts[series] : starts[series + 1]], gains[starts[series] :]
        count = len(y)
        places, trust, inside = work[2, :count], work[3, :count], work[4, :count]
        _predict(
            template[c],
            warps[i],
            times[starts[series] :][:count],
            wraps,
            places,
            shape[-1],
            slope[-1],
        )
        for j in range(count):
            inside[j] = abs(places[j] - 0.5) < 0.5 + 1 / length
            seen[-1, j], places[j] = y[j], min(max(places[j], 0.0), 1.0)
            points[j] = places[j] * (length - 1) + 0.5
        for signal in (seen, shape, slope):
            level = _mean(signal[-1, :count])
            for j in range(count):
                signal[-1, j] -= level
            split(signal, count, work)

        # Sums over bands of y, the template m and its slope s, from which any gain's step follows
        yy, ym, mm, ss, ys, ms = sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]
        sums[:, :count] = 0.0
        for b in range(bands):
            for j in range(count):
                weight[b, j] = precision[c, b, points[j]]
            _add(yy, weight[b], seen[b], seen[b], count)
            _add(ym, weight[b], seen[b], shape[b], count)
            _add(mm, weight[b], shape[b], shape[b], count)
            _add(ss, weight[b], slope[b], slope[b], count)
            _add(ys, weight[b], seen[b], slope[b], count)
            _add(ms, weight[b], shape[b], slope[b], count)

        radius = max(int(_GAIN_RADIUS * count), 4)
        for j in range(count):
            trust[j] = max(yy[j] + gain[j] * (gain[j] * mm[j] - 2 * ym[j]), 0.0)
        local_mean(trust, radius // 3, work[0])
        for j in range(count):
            logs[i] -= (
                log_variance[c, points[j]] + (FREEDOM + 1) * np.log(1 + trust[j] / FREEDOM)
            ) / 2
            trust[j] = (FREEDOM + 1) / (FREEDOM + trust[j])
            ym[j] *= trust[j]
            mm[j] *= trust[j]
        local_mean(ym[:count], radius, work[0])
        local_mean(mm[:count], radius, work[0])
        for j in range(count):  # the gain's prior counts as one sample in the window
            logs[i] -= (gain[j] - 1) ** 2 / (2 * radius)
            gain[j] = max((radius * ym[j] + 1) / (radius * mm[j] + 1), 0.0)
            knot = int(places[j] * (knots - 1))
            after = places[j] * (knots - 1) - knot
            for at, share in ((knot, 1 - after), (knot + 1, after)):
                information[i, at] += share * trust[j] * gain[j] ** 2 * ss[j]
                gradient[i, at] += share * trust[j] * gain[j] * (ys[j] - gain[j] * ms[j])
            mm[j] = doubt[i, knot]
        if squares.size:
            for b in range(bands):
                for j in range(count):
                    seen[b, j] -= gain[j] * shape[b, j]
                    slope[b, j] *= gain[j]
                    weight[b, j] = np.sqrt(weight[b, j] * trust[j])
                for j in range(count):
                    squares[c, b, points[j]] += inside[j] * (
                        seen[b, j] ** 2 + mm[j] * slope[b, j] ** 2
                    )
            for j in range(count):
                squares[c, bands, points[j]] += inside[j]
            if_independent, in_blocks = _gradient_variances(seen, slope, weight, yy[:count])
            expected, found = expected + if_independent, found + in_blocks
    return information[:, :knots], gradient[:, :knots], logs, min(expected / found, 1.0)


@compiled
def _gradient_variances(
    left: np.ndarray, slope: np.ndarray, root: np.ndarray, terms: np.ndarray
) -> tuple[float, float]:
    """The variance of the gradient as the model has it, and as it is. Fitted warps leave no
    gradient, so each slope is paired with the residual a third of the series later."""
    count, bands, expected, found = len(terms), len(left), 0.0, 0.0
    terms[:], lag = 0.0, count // 3
    for b in range(bands):
        for first, stop, by in ((0, count - lag, lag), (count - lag, count, lag - count)):
            here, weight, out = slope[b, first:stop], root[b, first:], terms[first:]
            later, its_weight = left[b, first + by :], root[b, first + by :]
            for j in range(len(here)):
                term = here[j] * weight[j] * later[j] * its_weight[j]
                out[j] += term
                expected += term * term * (1 << min(b + 1, bands - 1))
    block = int(2 * np.sqrt(count)) + 1
    for j in range(0, count, block):
        found += terms[j : j + block].sum() ** 2
    return expected, found


@compiled
def _predict(
    template: np.ndarray,
    warp: np.ndarray,
    times: np.ndarray,
    wraps: bool,
    places: np.ndarray,
    values: np.ndarray,
    slopes: np.ndarray,
) -> None:
    """Each time's place in the template, and there its Catmull-Rom spline and that spline's slope
    by the curve's own time. Past an open end, the template is flat."""
    cells, pieces = len(template) - 1, len(warp) - 1
    invert(warp, times, places, wraps)
    for j in range(len(times)):
        place = places[j] / pieces
        place = places[j] = place - np.floor(place) if wraps else place
        within = min(max(place, 0.0), 1.0)
        k, piece = min(int(within * cells), cells - 1), min(int(within * pieces), pieces - 1)
        u, b, c = within * cells - k, template[k], template[k + 1]
        a = template[k - 1] if k > 0 else 2 * b - c
        d = template[k + 2] if k < cells - 1 else 2 * c - b
        second, third = 2 * a - 5 * b + 4 * c - d, 3 * (b - c) + d - a
        values[j] = b + u * (c - a + u * (second + u * third)) / 2
        speed = cells / (pieces * (warp[piece + 1] - warp[piece]))
        slopes[j] = (
            (c - a + u * (2 * second + 3 * u * third)) / 2 * speed * (abs(place - within) < 1e-9)
        )


@compiled
def _mean(values: np.ndarray) -> float:
    return values.sum() / max(len(values), 1)


@compiled
def _add(
    total: np.ndarray, weight: np.ndarray, first: np.ndarray, second: np.ndarray, count: int
) -> None:
    for j in range(count):
        total[j] += weight[j] * first[j] * second[j]
