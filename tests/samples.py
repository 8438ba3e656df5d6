"""Curves that many tests align."""

import numpy as np

from ernbench.datasets.simulation import warped

T = np.linspace(0, 50, 101)  # of two_peaks
HALVES = np.repeat(["a", "b"], 15)
GRID = np.linspace(0, 1, 64)  # of the fixture X


def two_peaks(seed=0, n=30, later=0.0, taller=0.0, noise=0.02):
    """In the second half of the curves, the middle comes `later` and the first peak is `taller`."""
    rng, second = np.random.default_rng(seed), (np.arange(n) >= n // 2)[:, None]
    u = T - (rng.normal(0, 1, (n, 1)) + later * second) * np.sin(np.pi * T / 50)
    X = (rng.normal(1, 0.1, (n, 1)) + taller * second) * np.exp(-(((u - 18) / 4) ** 2))
    X += rng.normal(0.7, 0.1, (n, 1)) * np.exp(-(((u - 34) / 5) ** 2))
    return X + rng.normal(0, noise, X.shape)


def kinds(seed=0, n=8):
    shapes = [
        warped(n + k, 80, seed, shape, noise=0.02)[0]
        for k, shape in enumerate(["peak", "twin", "wave"])
    ]
    return np.vstack(shapes), np.repeat([2, 1, 0], [n, n + 1, n + 2])


def three_peaks(seed=0, n=20, cut=6, heights=(1, 0.8, 1.1), noise=0.02):
    """The first records stop before the third peak. Returns them, and their first two peaks."""
    rng, t = np.random.default_rng(seed), np.arange(150)
    peaks = [30, 75, 120] + rng.normal(0, 2, (n, 3))
    sizes = heights * np.exp(rng.normal(0, 0.1, (n, 3)))
    X = (sizes[..., None] * np.exp(-0.5 * ((t - peaks[..., None]) / 6) ** 2)).sum(axis=1)
    X += rng.normal(0, noise, X.shape)
    return [x[: rng.integers(93, 105)] if k < cut else x for k, x in enumerate(X)], peaks[:, :2]


def seasons(length, seed=0, n=20, centre=0.0, noise=0.02):
    """A peak that lies about the turn of the year, and its time in samples."""
    rng = np.random.default_rng(seed)
    peaks = (centre + rng.normal(0, 0.07, (n, 1))) % 1
    gaps = (np.arange(length) / length - peaks + 0.5) % 1 - 0.5
    X = rng.uniform(0.8, 1.2, (n, 1)) * np.exp(-0.5 * (gaps / 0.08) ** 2)
    return X + rng.normal(0, noise, X.shape), peaks[:, 0] * length


def two_classes(seed):
    curves = [warped(8, 48, seed, shape, noise=0.02)[0] for shape in ("twin", "wave")]
    return np.vstack(curves), np.repeat(["twin", "wave"], 8)


def bump(t, centre, width):
    return np.exp(-0.5 * ((t - centre) / width) ** 2)


def write_dataset(root, name, seed=0, n=8, length=48):
    """A data set in the archive's layout, with two classes that are easy to tell apart."""
    (root / name).mkdir(parents=True, exist_ok=True)
    for k, split in enumerate(("TRAIN", "TEST")):
        curves = [warped(n, length, 2 * seed + k, shape)[0] for shape in ("twin", "wave")]
        table = np.column_stack([np.repeat([2, 10], n), np.vstack(curves)])
        np.savetxt(root / name / f"{name}_{split}.tsv", table, delimiter="\t", fmt="%.6g")
