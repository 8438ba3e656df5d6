import numpy as np
import pytest

import ernbench
from ernbench.datasets.simulation import warped


@pytest.mark.slow
def test_the_cascade_works_from_eight_curves_and_refinement_helps():
    train, new = warped(8, 100, 0, "chirp")[0], warped(30, 100, 1, "chirp")[0]
    plain, refined = (
        ernbench.make("ern-cascade", epochs=20, refine=r).fit(train).align(new).scores()
        for r in (0, 8)
    )
    assert plain["elastic_variance"] < 0.04 * plain["elastic_variance_before"]
    assert refined["elastic_variance"] < plain["elastic_variance"]


def test_the_cascade_does_no_harm_to_curves_that_are_already_aligned():
    rng = np.random.default_rng(0)
    X = rng.normal(size=400).cumsum() * rng.normal(1, 0.01, (10, 1))  # they differ in height alone
    scores = ernbench.align(X, "ern-cascade", epochs=5, smoothing=0).scores()
    assert scores["elastic_variance"] <= scores["elastic_variance_before"] * (1 + 1e-4)


@pytest.mark.slow
def test_the_cascade_does_not_take_noisy_curves_for_aligned_ones():
    X = warped(8, 2000, 0, noise=0.05)[0]
    scores = ernbench.align(X, "ern-cascade", epochs=10, smoothing=0).scores()
    assert scores["elastic_variance"] > scores["elastic_variance_before"]  # any warp averages noise
    assert scores["warp_size"] > 0.01
