"""Recordings whose cycles are known."""

import numpy as np

from tests.samples import bump

PHASES = np.linspace(0, 1, 100)


def beat(u):
    return bump(u, 0.3, 0.04) - 0.5 * bump(u, 0.42, 0.05) + 0.6 * bump(u, 0.7, 0.07)


def wave(u):
    return np.sin(2 * np.pi * u)


def rhythm(seed=0, n=30, shape=beat, noise=0.02):
    """Warped cycles of changing gain on a rising level, and their edges."""
    rng = np.random.default_rng(seed)
    lengths = rng.integers(85, 120, n)
    parts = [
        rng.lognormal(0, 0.2) * shape((np.arange(length) / length) ** rng.uniform(0.9, 1.1))
        for length in lengths
    ]
    values = np.concatenate(parts)
    values += np.linspace(0, 2, len(values)) + rng.normal(0, noise, len(values))
    return values, np.r_[0, lengths.cumsum()]


def held(cycles, times):
    """How many cycles hold each of these times."""
    return ((cycles.starts[:, None] <= times) & (times <= cycles.stops[:, None])).sum(axis=0)


def middles(edges):
    return (edges[1:] + edges[:-1]) / 2
