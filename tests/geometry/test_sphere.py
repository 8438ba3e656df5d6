import numpy as np
import pytest

from ernbench.datasets.simulation import warped
from ernbench.geometry import sphere
from ernbench.geometry.warps import phase_distance


def test_the_sphere_gives_back_its_warps_and_measures_their_phase_distance():
    warps = warped(9, 200, 0)[1]
    roots = sphere.roots_of(warps)
    base = sphere.mean(roots)
    assert np.abs(sphere.log(base, roots).mean(axis=0)).max() < 1e-9
    assert sphere.warps_of(sphere.exp(base, sphere.log(base, roots))) == pytest.approx(
        warps, abs=1e-3
    )
    arcs = np.sqrt(np.square(sphere.log(np.ones(200), roots)).mean(axis=1))
    assert arcs == pytest.approx(phase_distance(warps), rel=0.02)
