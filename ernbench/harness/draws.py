"""Which of an annotated set's curves a job gets: their number, and the draw."""

from zlib import crc32

import numpy as np

from ernbench.datasets.annotated.definitions import AnnotatedSet
from ernbench.harness.suite import Suite
from ernbench.records import Size

SMALL = 30  # curves: as many as a usual study has
LARGE = 1000  # curves at most


def sizes_and_draws(suite: Suite, annotated: AnnotatedSet) -> list[tuple[Size, int]]:
    """A set is large only if each half has over twice the curves of a small one. It is drawn
    again only where a draw leaves curves out."""
    sizes: list[Size] = [*suite.sizes] or [""]
    pairs: list[tuple[Size, int]] = []
    for size in sizes:
        if size == "large" and min(annotated.halves) <= 2 * SMALL:
            continue
        is_a_sample = half(annotated, suite.part) > most_curves(size)
        pairs += [(size, draw) for draw in range(suite.draws if is_a_sample else 1)]
    return pairs


def half(annotated: AnnotatedSet, part: str) -> int:
    development, reported = annotated.halves
    return development if part == "development" else reported


def most_curves(size: str) -> int:
    return SMALL if size == "small" else LARGE


def drawn_rows(n: int, size: Size, stream: str) -> np.ndarray:
    """In their order. They are the same for every method, on every machine."""
    return np.sort(
        np.random.RandomState(crc32(stream.encode())).permutation(n)[: most_curves(size)]
    )
