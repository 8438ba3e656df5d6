import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.datasets.simulation import warped
from ernbench.geometry.dp.problem import moves
from ernbench.geometry.dp.search import Search, choose
from ernbench.geometry.srvf import srvf
from ernbench.geometry.warps import checked


def test_a_guide_steeper_than_any_move_still_gives_a_warp():
    q = srvf(warped(2, 200, 0)[0][:, None])
    step = (np.arange(200) >= 100).astype(float)[None]
    slopes = np.diff(checked(Search().near(q[0], q[1:], step, radius=2), (1, 200))) * 199
    assert 0.099 < slopes.min() <= slopes.max() < 10.01


def test_multiscale_is_near_exact():
    q, search = srvf(warped(6, 1500, 0, "chirp", noise=0.001)[0][:, None]), Search()
    exact, coarse = (
        search.distance(q[0], q[1:], f(q[0], q[1:])) for f in (search.exact, search.multiscale)
    )
    assert exact.mean() <= coarse.mean() * (1 + 1e-5) <= 1.02 * exact.mean()


def test_a_very_long_pair_recovers_its_warp():
    t = np.linspace(0, 1, 50_000)
    truth = t + 0.1 * np.sin(np.pi * t)
    q = srvf(np.sin(40 * np.stack([truth, t]))[:, None])
    assert np.abs(Search().multiscale(q[0], q[1:]) - truth).max() < 1e-3


def test_auto_and_the_limit_of_exact():
    assert (choose("auto", 1024), choose("auto", 50_000)) == ("exact", "multiscale")
    with pytest.raises(ValueError, match="multiscale"):
        choose("exact", 50_000)


@given(st.integers(4, 20), st.integers(20, 90), st.integers(0, 999))
def test_subsequences_are_the_best_paths_to_their_ends(cells, columns, seed):
    rng, search = np.random.default_rng(seed), Search(3, 0.5)
    template, q = rng.normal(size=(2, cells)), rng.normal(size=(2, columns))
    energy = np.cumulative_sum(np.square(q).sum(axis=0), include_initial=True)
    best = np.full((cells + 1, columns + 1), -np.inf)
    best[0] = energy / 2
    for i, j in np.ndindex(best.shape):
        for (a, b), cost in zip(moves(3), search.move_costs(), strict=True):
            if a <= i and b <= j:
                pieces = template[:, i - a : i].repeat(b, axis=1) * q[:, j - b : j].repeat(
                    a, axis=1
                )
                best[i, j] = max(
                    best[i, j], best[i - a, j - b] + pieces.sum() / (a * b) ** 0.5 - cost
                )
    totals = best[-1] - energy / 2
    paths, cosines = search.subsequences(template, q)
    starts, stops = paths[:, [0, -1]].round().astype(int).T
    held = energy[stops] - energy[starts]
    values = cosines * np.sqrt(held * np.square(template).sum()) - held / 2
    assert totals.argmax() in stops and values == pytest.approx(totals[stops], abs=1e-3)
