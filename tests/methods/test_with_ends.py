"""Templates, limits on shifts, and curves that are cut short, delayed or cyclic."""

import numpy as np
import pytest

import ernbench
from ernbench import align
from ernbench.contract import check_method
from ernbench.curves import figures
from ernbench.curves.alignment import registration_of
from ernbench.datasets.simulation import warped
from ernbench.geometry.warps import identity
from tests.samples import GRID, seasons

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
CAPABLE = [(m, e) for m in ("elastic", "dpa", "shift", "affine") for e in ("open", "periodic")]


def test_a_given_template_is_kept_and_nothing_is_centred():
    t = np.linspace(0, 1, 200)
    result = ernbench.align([np.sin(9 * t)] * 2, template=np.sin(9 * t**1.3))
    assert np.abs(result.warps - t**1.3).max() < 0.01
    assert result.template == pytest.approx(np.sin(9 * t**1.3))
    assert np.abs(result.inverse_warps - t ** (1 / 1.3)).max() < 0.02
    assert result.amplitude_distances.max() < 0.2 and result.phase_distances.min() > 0.1


@pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")
@pytest.mark.parametrize("method", ["elastic", "dpa", "shift", "affine"])
def test_twelve_months_turn_by_whole_months(method):
    year = np.array([9.0, 7, 4, 2, 1, 0, 0, 1, 1, 2, 5, 8])
    X = np.array([np.roll(year, k) for k in (0, 1, -2, 5, 11)])
    result = ernbench.align(X, method, ends="periodic", smoothing=0, template=year)
    assert result.aligned == pytest.approx(np.tile(year, (5, 1)), abs=0.01)
    assert result.warp_times - np.arange(12) == pytest.approx(
        np.repeat([[0], [1], [-2], [5], [-1]], 12, axis=1), abs=0.01
    )
    assert result.apply(X, preserve_area=True).sum(axis=1) == pytest.approx(year.sum())


@pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")
@pytest.mark.parametrize("method", ["elastic", "dpa", "shift"])
def test_a_fragment_is_found_in_a_longer_template(method):
    rng = np.random.default_rng(0)
    reference = np.convolve(rng.normal(size=330), np.hanning(31), "valid")
    starts = np.array([0, 37, 110, 180])
    fragments = [reference[k : k + 120] for k in starts]
    result = ernbench.align(fragments, method, ends="open", template=reference)
    assert result.to_template(60) == pytest.approx(starts + 60, abs=1)
    assert result.template == pytest.approx(reference)


@pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")
@pytest.mark.parametrize(("method", "ends"), CAPABLE)
def test_max_shift_holds(method, ends):
    result = ernbench.align(seasons(52, centre=0.5)[0], method, ends=ends, max_shift=2)
    assert 1.9 < np.abs(result.warp_times - result.t).max() <= 2 + 1e-9


@pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")
@pytest.mark.parametrize(("method", "ends"), CAPABLE)
def test_the_contract_is_kept(method, ends):
    check_method(method, ends=ends)


@pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")
@pytest.mark.parametrize(("method", "ends"), CAPABLE)
@pytest.mark.parametrize("kind", ["one", "two samples", "three", "flat", "same", "noise", "uneven"])
def test_awkward_curves_give_finite_results(method, ends, kind):
    rng, t = np.random.default_rng(0), None
    X = {
        "one": rng.normal(size=(1, 30)),
        "two samples": rng.normal(size=(4, 2)),
        "three": rng.normal(size=(4, 3)),
        "flat": np.r_[np.ones((3, 30)), warped(4, 30, 0)[0]],
        "same": np.tile(np.sin(np.arange(30)), (4, 1)),
        "noise": [rng.normal(size=(2, k)) for k in (5, 40, 17, 40)],
        "uneven": warped(6, 30, 0)[0],
    }[kind]
    t = np.cumsum(rng.uniform(0.2, 1, 30)) if kind == "uneven" else None
    result = ernbench.align(X, method, t, ends=ends, derivative=int(kind == "uneven"))
    parts = [result.aligned, result.template, result.inverse_warps, result.amplitude_distances]
    parts += [result.phase_distances, result.aligned_derivative, list(result.scores().values())]
    assert all(np.isfinite(part).all() for part in parts) and result.observed.any(axis=1).all()
    assert (np.diff(result.warps) >= 0).all() and figures.sketch(registration_of(result))[
        "after"
    ].size
    if kind == "same":
        assert result.warps == pytest.approx(identity(4, 30))


@pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")
@pytest.mark.parametrize(
    ("method", "ends"),
    [("ern", "open"), ("softdtw", "periodic"), ("dpa", "auto"), ("shift", "pinned")],
)
def test_a_method_refuses_by_name_the_ends_that_it_cannot_do(method, ends):
    name = type(ernbench.make(method)).__name__
    with pytest.raises(ValueError, match=f"{name} cannot do ends='{ends}'"):
        ernbench.make(method, ends=ends)


def test_max_shift_is_in_the_users_time_units(X):
    result = align(X, t=10 + 20 * GRID, max_shift=1.0)
    assert 0.9 < np.abs(result.warp_times - result.t).max() <= 1.0 + 1e-12
