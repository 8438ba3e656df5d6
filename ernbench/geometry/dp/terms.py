"""Writes the gain of each move as a short sum of products, for the vector kernel.

The gain of a move (a, b) is linear in the curve's SRVF, and so in the partial sums S_1..S_b of its
b cells. A term is one partial sum times a coefficient that depends on the template alone. In this
basis most coefficients of a steep move vanish, which saves a fifth of the multiply-adds.
"""

from functools import cache
from math import sqrt
from typing import NamedTuple

import numpy as np

from ernbench.geometry.dp.problem import moves


class Terms(NamedTuple):
    """Move m is (a[m], b[m]), and owns the terms `start[m]:start[m + 1]`."""

    a: np.ndarray
    b: np.ndarray
    start: np.ndarray
    partial: np.ndarray  # by term: v - 1, for the partial sum S_v that it multiplies
    weights: np.ndarray  # (max_step, terms): from a window of the template to the coefficients


@cache
def terms_of(max_step: int) -> Terms:
    start, partial, weights = [0], [], []
    for a, b in moves(max_step):
        u, v = np.arange(a), np.arange(b + 1)[:, None]
        overlap = np.maximum(np.minimum((u + 1) * b, (v + 1) * a) - np.maximum(u * b, v * a), 0)
        for index, change in enumerate(overlap[:-1] - overlap[1:]):
            if change.any():
                partial.append(index)
                weights.append(np.pad(change / sqrt(a * b), (max_step - a, 0)))
        start.append(len(partial))
    all_a, all_b = moves(max_step).T.copy()
    matrix = np.array(weights, np.float32).T.copy()
    return Terms(all_a, all_b, np.array(start), np.array(partial), matrix)
