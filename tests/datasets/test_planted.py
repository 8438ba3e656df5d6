import numpy as np
import pytest

import ernbench
from ernbench.curves.validation import as_curves
from ernbench.datasets.planted import FAMILIES, NUISANCES, plant
from ernbench.datasets.simulation import warped
from ernbench.geometry import warps as w


def members(length=80):
    return as_curves(warped(9, length, 0, "chirp", noise=0.03)[0])


@pytest.mark.parametrize("family", FAMILIES[:3])
def test_undoing_planted_warps_gives_one_shape(family):
    curves, true, _ = plant(as_curves(warped(3, 600, 0)[0]), f"{family}-clean", "a")
    assert curves.shape == (24, 1, 256)
    w.checked(true, (24, 256))
    assert w.warp(curves, w.invert(true)).std(axis=0).max() < 0.01 < curves.std(axis=0).mean()


@pytest.mark.parametrize("family", ["cut", "rotated"])
def test_undoing_a_cut_or_a_turn_gives_one_shape(family):
    curves, true, ends = plant(as_curves(warped(3, 600, 0)[0]), f"{family}-clean", "a")
    warps = ends.invert(true)
    aligned = np.where(ends.observed(warps), ends.warp(curves, warps)[:, 0], np.nan)
    assert np.nanstd(aligned, axis=0).max() < 0.01 < curves.std(axis=0).mean()
    assert np.ptp(true[:, 0]) > 0.25 and (true[:, -1] - true[:, 0] >= 0.5).all()


def test_each_data_set_has_its_own_stream():
    one, again, other = (plant(members(), "rough-all", name).true_warps for name in "aab")
    assert (one == again).all() and np.abs(one - other).mean() > 0.01


def test_the_generator_is_frozen():
    """Changing these figures makes every stored warp error incomparable with new ones."""
    t = np.linspace(0, 1, 80)
    curves = as_curves([np.sin(20 * t**p) + 0.2 * np.cos(90 * p * t) for p in (0.9, 1, 1.05, 1.2)])
    mixes = [f"{f}-{n}" for f, n in zip(FAMILIES[:3] * 2, NUISANCES, strict=True)]
    mixes += ["cut-white", "rotated-white"]
    found = [np.abs(np.diff(plant(curves, mix, "frozen").curves, axis=0)).mean() for mix in mixes]
    frozen = [0.48786364, 0.59248774, 0.50960928, 0.59129107, 0.57078541, 0.74544718]
    frozen += [0.81570240, 0.92972573]
    assert found == pytest.approx(frozen, rel=1e-6)


def test_planting_takes_channels_and_unequal_lengths_but_not_a_flat_class():
    ragged = [np.stack([np.zeros(n), np.sin(np.linspace(0, 20, n))]) for n in (40, 50, 60)]
    curves = plant(as_curves(ragged), "rough-all", "a").curves
    assert curves.shape == (24, 2, 50) and not curves[:, 0].any() and np.isfinite(curves).all()
    with pytest.raises(ernbench.support.Unsuitable, match="varies"):
        plant(as_curves(np.ones((3, 20))), "rough-all", "a")
