"""What the hidden Markov model compares: the value, slope, contrast and speed of a curve, each a
local average of the samples that were observed."""

from typing import NamedTuple

import numpy as np

from ernbench.methods.elastic.filters import binomial, compiled
from ernbench.methods.elastic.samples import Samples

_SCALES = 2  # slopes and contrasts are taken as they are, and after smoothing


class Features(NamedTuple):
    """Curve i has `cells[i] + 1` even rows across its window, and then padding."""

    values: np.ndarray  # (n, features, rows)
    weights: np.ndarray  # likewise: 1 where a row has its share of samples, and 0 where it has none
    cells: np.ndarray


def features(samples: Samples, cells: np.ndarray) -> Features:
    series = samples.times, samples.values, samples.starts
    values, weights = _features(*series, cells, samples.channels, samples.ends.wraps_round)
    return Features(values, weights, cells)


@compiled
def _features(
    times: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    cells: np.ndarray,
    channels: int,
    wraps: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Each channel has its value, the same more smoothed, and a slope and a contrast at each scale.
    Last come the speeds over all channels, which still match where a wave is inverted.

    Square roots keep one tall feature from outweighing the rest, as they do in an SRVF. All but the
    plain value are standardised within each curve, so its level and its size do not matter to them.
    """
    each = 2 + 2 * _SCALES
    shape = len(cells), channels * each + _SCALES, cells.max() + 1
    out, weights = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    for i in range(len(cells)):
        rows = cells[i] + 1
        speeds, smooth, seen = (
            np.zeros((_SCALES, rows)),
            np.empty((_SCALES + 2, rows)),
            np.empty(rows),
        )
        for c in range(channels):
            part = slice(starts[i * channels + c], starts[i * channels + c + 1])
            _smoothed(times[part], values[part], smooth, seen, wraps)
            mine = out[i, c * each :]
            for j in range(rows):
                mine[0, j], mine[1, j] = smooth[1, j], smooth[-1, j]
                for k in range(each):
                    weights[i, c * each + k, j] = seen[j]
                for k in range(_SCALES):
                    weights[i, -1 - k, j] += seen[j] / channels
                    before = j - 1 if j else (rows - 2 if wraps else 0)
                    after = j + 1 if j < rows - 1 else (1 if wraps else j)
                    slope, contrast = (
                        smooth[k, after] - smooth[k, before],
                        smooth[k, j] - smooth[k + 2, j],
                    )
                    mine[2 + 2 * k, j] = np.copysign(np.sqrt(abs(slope)), slope)
                    mine[3 + 2 * k, j] = np.copysign(np.sqrt(abs(contrast)), contrast)
                    speeds[k, j] += slope * slope
        for k in range(_SCALES):
            for j in range(rows):
                seen[j] = speeds[k, j] = np.sqrt(np.sqrt(speeds[k, j]))
            if k:
                binomial(speeds[k], seen, 1, wraps)
            for j in range(rows):
                out[i, channels * each + k, j] = seen[j]
        for k in range(shape[1]):
            if k % each or k >= channels * each:
                _standardise(out[i, k, :rows], weights[i, k, :rows])
    return out, weights


@compiled
def _standardise(values: np.ndarray, weights: np.ndarray) -> None:
    count, total, squares = 1e-9, 0.0, 0.0
    for j in range(len(values)):
        count += weights[j]
        total += weights[j] * values[j]
    for j in range(len(values)):
        values[j] -= total / count
        squares += weights[j] * values[j] ** 2
    values *= 1 / np.sqrt(squares / count + 1e-8)


@compiled
def _smoothed(
    times: np.ndarray, values: np.ndarray, smooth: np.ndarray, seen: np.ndarray, wraps: bool
) -> None:
    """Normalised convolution: each row of `smooth` is a weighted mean of the samples nearby, over
    twice the width of the row before. `seen` gets each point's share of samples, up to 1."""
    rows = len(seen)
    totals, sums = np.zeros(smooth.shape), smooth[0]
    counts = totals[0]
    sums[:] = 0.0
    for j in range(len(times)):
        place = times[j] * (rows - 1)
        row = min(int(place), rows - 2)
        for at, share in ((row, row + 1 - place), (row + 1, place - row)):
            sums[at] += share * values[j]
            counts[at] += share
    if wraps:
        sums[0] = sums[-1] = sums[0] + sums[-1]
        counts[0] = counts[-1] = counts[0] + counts[-1]
    for j in range(rows):
        seen[j] = min(max(counts[j], 0.0), 1.0)
    for octave in range(1, len(smooth)):
        binomial(smooth[octave - 1], smooth[octave], 1 << (octave - 1), wraps)
        binomial(totals[octave - 1], totals[octave], 1 << (octave - 1), wraps)
    wider = np.full(rows, sums.sum() / (counts.sum() + 1e-18))
    for octave in range(len(smooth) - 1, -1, -1):  # with no sample nearby, a wider mean stands
        for j in range(rows):
            wider[j] = (smooth[octave, j] + 1e-6 * wider[j]) / (totals[octave, j] + 1e-6)
            smooth[octave, j] = wider[j]
