"""The moves of the search, and the coefficients that price them against a template.

A move (a, b) matches a cells of the template with b cells of the curve. Its gain is linear in the
curve's SRVF, and so in the partial sums S_1..S_b of those b cells. In that basis most coefficients
of a steep move vanish, which saves a fifth of the multiply-adds.
"""

from functools import cache
from math import gcd, sqrt
from typing import NamedTuple

import numpy as np


class Moves(NamedTuple):
    """Every move, from the diagonal up by length. Move m owns terms `start[m]:start[m + 1]`."""

    a: np.ndarray
    b: np.ndarray
    start: np.ndarray
    partial: np.ndarray  # by term: v - 1, for the partial sum S_v that it multiplies
    weights: np.ndarray  # (max_step, terms): from a window of the template to the coefficients


@cache
def moves(max_step: int) -> Moves:
    """The coprime (a, b) with 1 <= a, b <= `max_step`."""
    steps = range(1, max_step + 1)
    pairs = [(a, b) for a in steps for b in steps if gcd(a, b) == 1]
    pairs.sort(key=sum)
    start, partial, weights = [0], [], []
    for a, b in pairs:
        u, v = np.arange(a), np.arange(b + 1)[:, None]
        overlap = np.maximum(np.minimum((u + 1) * b, (v + 1) * a) - np.maximum(u * b, v * a), 0)
        for index, change in enumerate(overlap[:-1] - overlap[1:]):
            if change.any():
                partial.append(index)
                weights.append(np.pad(change / sqrt(a * b), (max_step - a, 0)))
        start.append(len(partial))
    rises, runs = np.array(pairs).T.copy()
    matrix = np.array(weights, np.float32).T.copy()
    return Moves(rises, runs, np.array(start), np.array(partial), matrix)
