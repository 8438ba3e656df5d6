import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.methods.elastic import lattice
from tests import oracles


@given(st.integers(0, 999), st.integers(2, 14), st.sampled_from([4, 7, 32]))
def test_the_band_gives_the_posterior_of_dense_products(seed, rows, width):
    rng, points = np.random.default_rng(seed), rows + width
    values, weights = rng.uniform(size=(2, 1, 3, rows)).astype(np.float32)
    mean, precision = rng.uniform(size=(2, 3, points)).astype(np.float32) * [[[1]], [[40]]]
    cost, caps = rng.uniform(size=points), np.array([2.0, 9.0, 1e9])
    start = np.cumsum(rng.integers(2, size=rows))
    band = np.array([start, start + 1, start + width - 1, start])[:, None]
    steps, at_ends = np.array([0.3, 0.45, 0.2, 0.05]), rng.uniform(0.1, 1, (1, 2, width))

    gaps = np.minimum(
        precision[:, None] * (values[0, ..., None] - mean[:, None]) ** 2, caps[:, None, None]
    )
    misfit = weights[0, -1, :, None] * cost + (weights[0, ..., None] * gaps).sum(axis=0)
    offsets = np.arange(points) - start[:, None]
    likelihood = (1 + misfit / 4) ** -2 * ((offsets >= 1) & (offsets < width))
    likelihood[0, start[0] :][:width] *= at_ends[0, 0]
    likelihood[-1, start[-1] :][:width] *= at_ends[0, 1]
    chances, evidence = oracles.hidden_markov(likelihood, steps)
    places = chances @ np.arange(points)

    tables = (part.astype(np.float32) for part in (mean[None], precision, cost, caps))
    found = lattice.posterior(
        values, weights, np.array([rows - 1]), *tables, band, width, steps, at_ends, False, False
    )
    assert found[0][0] == pytest.approx(places, abs=1e-4)
    assert found[1][0] == pytest.approx(chances @ np.arange(points) ** 2 - places**2, abs=1e-3)
    assert found[2][0] == pytest.approx(evidence, abs=1e-3)
