"""Divides items into clusters by their distances, and finds how many clusters there are."""

from itertools import combinations

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans

_SHARPNESS = 2.0  # how fast the affinity of two items falls with their distance
_BACKGROUND = 1e-3  # of the mean affinity, added to all so that the graph stays connected
# Cutting one cluster in two leaves halves that are 2.7 of their own standard deviations apart if it
# is normal, and 3.5 if it is uniform. Few items can do better by chance.
_APART, _BY_CHANCE = 4.5, 25.0
_FEWEST = 3  # items whose spread can be told; a smaller cluster joins the nearest
_RARE = 5  # the most items in a rare kind
_FAR = 2.0  # times the usual distance within a cluster: what lies further off is not in it


def spectral(distances: np.ndarray, counts: list[int], seed: int | None) -> dict[int, np.ndarray]:
    """The labels for each of these numbers of clusters."""
    n, rank = len(distances), min(max(int(np.sqrt(len(distances))), 2), len(distances) - 1)
    # An item's scale is the way to its √n-th neighbour, so tight and loose clusters count alike.
    scales = np.sort(distances, axis=1)[:, rank] + 1e-6 * distances.mean() + 1e-100
    affinities = np.exp(-_SHARPNESS * distances**2 / np.outer(scales, scales))
    np.fill_diagonal(affinities, 0.0)
    affinities += _BACKGROUND * affinities.mean() + 1e-100
    scale = affinities.sum(axis=1) ** -0.5
    vectors = eigh(affinities * np.outer(scale, scale), subset_by_index=(n - max(counts), n - 1))[1]

    def labels(k: int) -> np.ndarray:
        points = vectors[:, -k:] / (np.linalg.norm(vectors[:, -k:], axis=1, keepdims=True) + 1e-300)
        return by_size(KMeans(k, n_init=5, random_state=seed).fit_predict(points))

    return {k: labels(k) for k in counts}


def by_size(labels: np.ndarray) -> np.ndarray:
    """Numbered from 0, with the largest cluster first."""
    _, firsts, numbers, sizes = np.unique_all(labels)
    return np.argsort(np.lexsort((firsts, -sizes)))[numbers]


def well_separated(distances: np.ndarray, partitions: list[np.ndarray], least: float) -> np.ndarray:
    """Of these partitions, the one with most clusters that all stand apart; or else one cluster.

    `least` is the squared distance between two centres below which they count as one.
    """
    squares, best = np.square(distances), np.zeros(len(distances), int)
    for labels in partitions:
        members = [np.flatnonzero(labels == k) for k in range(labels.max() + 1)]
        members = [own for own in members if len(own) >= _FEWEST]
        are_apart = (_stand_apart(squares, *pair, least) for pair in combinations(members, 2))
        if len(members) > best.max() + 1 and all(are_apart):
            best = np.argmin([squares[:, own].mean(axis=1) for own in members], axis=0)
            for k, own in enumerate(members):
                best[own] = k
    return best


def _stand_apart(squares: np.ndarray, first: np.ndarray, second: np.ndarray, least: float) -> bool:
    """Each item is placed on the line between the centres, by its distances to the others."""

    def places(own: np.ndarray, other: np.ndarray) -> np.ndarray:
        within = squares[np.ix_(own, own)].sum(axis=1) / (len(own) - 1)
        return squares[np.ix_(own, other)].mean(axis=1) - within

    sides = places(first, second), places(second, first)
    gap = np.median(sides[0]) + np.median(sides[1])
    deviations = np.abs(np.concatenate([side - np.median(side) for side in sides]))
    spread = np.quantile(deviations, 0.8) / 1.28  # a standard deviation, but for a few strays
    return bool(gap > max((_APART + _BY_CHANCE / len(deviations)) * spread, 2 * least))


def reaches(distances: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each cluster, how far from its nearest members an item may lie and still be one."""
    usual = [
        np.median(distances[np.ix_(labels == k, labels == k)]) for k in range(labels.max() + 1)
    ]
    return _FAR * np.array(usual) + 1e-6 * distances.max()


def strays(distances: np.ndarray, labels: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Which rows lie beyond the reach of every cluster, but for a few members that are rare too.
    `distances` are to the members, which have these labels."""
    nearest = []
    for k in range(len(reach)):
        rank = min(_RARE, (labels == k).sum() // 4 + 1, (labels == k).sum() - 1)
        nearest.append(np.partition(distances[:, labels == k], rank)[:, rank])
    return (np.transpose(nearest) > reach).all(axis=1)


def linked(distances: np.ndarray, reach: float) -> np.ndarray:
    """A label for each chain of items that are within reach of each other."""
    return connected_components(distances <= reach, directed=False)[1]
