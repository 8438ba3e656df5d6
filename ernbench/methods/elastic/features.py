"""What the hidden Markov model compares: the value, slope, contrast and speed of a curve, each a
local average of the samples that were observed."""

from typing import NamedTuple

import numpy as np

from ernbench.methods.elastic.filters import binomial, compiled, inner
from ernbench.methods.elastic.samples import Samples

_SCALES = 2  # slopes and contrasts are taken as they are, and after smoothing
_EACH = 2 + 2 * _SCALES  # features of a channel


class Features(NamedTuple):
    """Curve i has `cells[i] + 1` even rows across its window, and then padding."""

    values: np.ndarray  # (n, features, rows)
    weights: np.ndarray  # likewise: 1 where a row has its share of samples, and 0 where it has none
    cells: np.ndarray


def features(samples: Samples, cells: np.ndarray) -> Features:
    series = samples.times, samples.values, samples.starts
    rows = cells.max() + 1
    values, weights = np.zeros(
        (2, len(cells), samples.channels * _EACH + _SCALES, rows), np.float32
    )
    _features(
        *series, cells, samples.ends.wraps_round, np.empty((3, _SCALES + 2, rows)), values, weights
    )
    return Features(values, weights, cells)


@compiled
def _features(
    times: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    cells: np.ndarray,
    wraps: bool,
    work: np.ndarray,
    out: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Each channel has its value, the same more smoothed, and a slope and a contrast at each scale.
    Last come the speeds over all channels, which still match where a wave is inverted.

    Square roots keep one tall feature from outweighing the rest, as they do in an SRVF. All but the
    plain value are standardised within each curve, so its level and its size do not matter to them.
    """
    channels, smooth = out.shape[1] // _EACH, work[0]
    for i in range(len(cells)):
        rows = cells[i] + 1
        seen, speed = work[2, 0, :rows], work[2, 1, :rows]
        for c in range(channels):
            part = slice(starts[i * channels + c], starts[i * channels + c + 1])
            _smoothed(times[part], values[part], smooth, work[1], seen, wraps)
            mine = out[i, c * _EACH :]
            for j in range(rows):
                mine[0, j], mine[1, j] = smooth[1, j], smooth[-1, j]
            for k in range(_EACH):
                for j in range(rows):
                    weights[i, c * _EACH + k, j] = seen[j]
            for k in range(_SCALES):
                level, later, slopes = smooth[k], smooth[k, 2:rows], mine[2 + 2 * k]
                for j in range(len(later)):
                    slopes[np.uint64(j + 1)] = later[j] - level[j]
                slopes[0] = level[1] - level[rows - 2 if wraps else 0]
                slopes[rows - 1] = level[1 if wraps else rows - 1] - level[rows - 2]
                squares, shares = out[i, k - _SCALES], weights[i, k - _SCALES]
                for j in range(rows):
                    squares[j] += slopes[j] * slopes[j]
                    shares[j] += seen[j] / channels
                    slopes[j] = _signed_root(slopes[j])
                contrasts, wider = mine[3 + 2 * k], smooth[k + 2]
                for j in range(rows):
                    contrasts[j] = _signed_root(np.float32(level[j] - wider[j]))
        for k in range(_SCALES):
            squares = out[i, k - _SCALES]
            for j in range(rows):
                seen[j] = speed[j] = np.sqrt(np.sqrt(squares[j]))
            if k:
                binomial(speed, seen, 1 << (k - 1), wraps)
            for j in range(rows):
                squares[j] = seen[j]
        for k in range(out.shape[1]):
            if k % _EACH or k >= channels * _EACH:
                _standardise(out[i, k, :rows], weights[i, k, :rows])


@inner
def _signed_root(value: float) -> float:
    return np.copysign(np.sqrt(abs(value)), value)


@inner
def _standardise(values: np.ndarray, weights: np.ndarray) -> None:
    count, total, squares = 1e-9, 0.0, 0.0
    for j in range(len(values)):
        count += weights[j]
        total += weights[j] * values[j]
    mean = total / count
    for j in range(len(values)):
        values[j] -= mean
        squares += weights[j] * values[j] * values[j]
    scale = np.float32(1 / np.sqrt(squares / count + 1e-8))
    for j in range(len(values)):
        values[j] *= scale


@inner
def _smoothed(
    times: np.ndarray,
    values: np.ndarray,
    smooth: np.ndarray,
    totals: np.ndarray,
    seen: np.ndarray,
    wraps: bool,
) -> None:
    """Normalised convolution: each row of `smooth` is a weighted mean of the samples nearby, over
    twice the width of the row before. `seen` gets each point's share of samples, up to 1."""
    rows, one = len(seen), np.uint64(1)
    sums, counts, in_all, count = smooth[0, :rows], totals[0, :rows], 0.0, 1e-18
    for j in range(rows):
        sums[j] = counts[j] = 0.0
    for j in range(len(times)):
        place = times[j] * (rows - 1)
        row = np.uint64(min(max(int(place), 0), rows - 2))
        share = place - np.int64(row)
        sums[row] += (1 - share) * values[j]
        counts[row] += 1 - share
        sums[row + one] += share * values[j]
        counts[row + one] += share
    if wraps:
        sums[0] = sums[-1] = sums[0] + sums[-1]
        counts[0] = counts[-1] = counts[0] + counts[-1]
    for j in range(rows):
        seen[j], in_all, count = min(max(counts[j], 0.0), 1.0), in_all + sums[j], count + counts[j]
    for octave in range(1, len(smooth)):
        binomial(smooth[octave - 1, :rows], smooth[octave], 1 << (octave - 1), wraps)
        binomial(totals[octave - 1, :rows], totals[octave], 1 << (octave - 1), wraps)
    for j in range(rows):  # with no sample nearby, a wider mean stands
        smooth[-1, j] = (smooth[-1, j] + 1e-6 * in_all / count) / (totals[-1, j] + 1e-6)
    for octave in range(len(smooth) - 2, -1, -1):
        own, wider, weight = smooth[octave], smooth[octave + 1], totals[octave]
        for j in range(rows):
            own[j] = (own[j] + 1e-6 * wider[j]) / (weight[j] + 1e-6)
