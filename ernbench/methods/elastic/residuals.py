"""The regression's sums over curves and bands, without the large temporaries that NumPy makes.

`seen` is (n, channels, bands, T) and `gain` is (n, channels, T). `template` is shaped as `seen` is,
or has one row for all curves. `scale` turns the template's change by sample into its change by δ.
"""

import numpy as np

from ernbench.geometry.compiling import compiler

_compiled = compiler()


@_compiled
def templates(seen: np.ndarray, gain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least-squares template of all curves, and for each curve that of the others."""
    n, channels, bands, length = seen.shape
    total, others = np.zeros((channels, bands, length)), np.empty(seen.shape)
    for c in range(channels):
        weight = np.zeros(length) + 1e-9
        for i in range(n):
            for j in range(length):
                weight[j] += gain[i, c, j] ** 2
        for b in range(bands):
            for i in range(n):
                for j in range(length):
                    total[c, b, j] += gain[i, c, j] * seen[i, c, b, j]
            for i in range(n):
                for j in range(length):
                    own = gain[i, c, j]
                    others[i, c, b, j] = (total[c, b, j] - own * seen[i, c, b, j]) / (
                        weight[j] - own**2
                    )
            for j in range(length):
                total[c, b, j] /= weight[j]
    return total, others


@_compiled
def mean_squares(
    seen: np.ndarray, template: np.ndarray, gain: np.ndarray, scale: np.ndarray, doubt: np.ndarray
) -> np.ndarray:
    """The mean over curves of the squared residual, and of what the doubt in each warp hides."""
    n, channels, bands, length = seen.shape
    out, change = np.zeros((channels, bands, length)), np.empty(length)
    for i in range(n):
        for c in range(channels):
            for b in range(bands):
                shape = template[i % len(template), c, b]
                _gradient(shape, change)
                for j in range(length):
                    left = seen[i, c, b, j] - gain[i, c, j] * shape[j]
                    slope = gain[i, c, j] * change[j] * scale[i, j]
                    out[c, b, j] += (left * left + slope * slope * doubt[i, j]) / n
    return out


@_compiled
def over_bands(
    seen: np.ndarray, template: np.ndarray, precision: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """Eight (n, channels, T) sums over bands, from which a step under any gain follows.

    With y seen, μ the template and μ′ its change by sample, they are y², yμ and μ² under
    `precision`; yμ and μ² under `weight[0]`; and μ′², yμ′ and μμ′ under `weight[1]`.
    """
    n, channels, bands, length = seen.shape
    out, change = np.zeros((8, n, channels, length)), np.empty(length)
    for i in range(n):
        for c in range(channels):
            for b in range(bands):
                y, shape = seen[i, c, b], template[i % len(template), c, b]
                _gradient(shape, change)
                _add(out[0, i, c], precision[c, b], y, y)
                _add(out[1, i, c], precision[c, b], y, shape)
                _add(out[2, i, c], precision[c, b], shape, shape)
                _add(out[3, i, c], weight[0, c, b], y, shape)
                _add(out[4, i, c], weight[0, c, b], shape, shape)
                _add(out[5, i, c], weight[1, c, b], change, change)
                _add(out[6, i, c], weight[1, c, b], y, change)
                _add(out[7, i, c], weight[1, c, b], shape, change)
    return out


@_compiled
def _add(total: np.ndarray, weight: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    for j in range(len(total)):
        total[j] += weight[j] * first[j] * second[j]


@_compiled
def _gradient(values: np.ndarray, out: np.ndarray) -> None:
    for j in range(len(values) - 2):
        out[j + 1] = (values[j + 2] - values[j]) / 2
    out[0], out[-1] = values[1] - values[0], values[-1] - values[-2]
