"""compare, pca, cluster and the outlier flag: `python benchmarks/analyses.py [STUDY]`.

`clustering` reads tsml-eval's published indices from the file that CLUSTERING_ARI names, and
`components` reads fdasrvf's growth velocities from the one that GROWTH names.
"""

import io
import os
import warnings
from contextlib import redirect_stdout
from functools import partial

from common import curves, labelled, main, marked, race

# isort: split
import numpy as np
import pandas as pd

import ernbench
from ernbench.datasets.simulation import warped
from ernbench.geometry.splines import cubic_warp

warnings.simplefilter("ignore")


def _real_sets() -> dict[str, np.ndarray]:
    real = {name: marked(name)[0] for name in ("ecg-ii-window", "gait-gyr")}
    return real | {"GunPoint": curves("GunPoint", "TEST")[:, None]}


def _alarms(X: object, groups: np.ndarray, subjects: object = None, seed: int = 0) -> list[bool]:
    found = ernbench.compare(X, groups, subjects, permutations=199, random_state=seed)
    return [found.amplitude_p <= 0.05, found.timing_p <= 0.05]


def false_alarms() -> None:
    """The share of 2,000 shuffles with p at most 0.05: amplitude, and timing."""
    rng = np.random.default_rng(0)
    for name, X in _real_sets().items():
        result = ernbench.align(X)
        found = [_alarms(result, rng.permutation(len(X)) % 2, seed=k) for k in range(2000)]
        print(name, np.mean(found, axis=0), flush=True)
    people = marked("ecg-ii-window")[0][:16]
    subjects, grid = np.repeat(range(16), 4), np.linspace(0, 1, people.shape[2])
    warps = grid + rng.normal(0, 0.005, (64, 1)) * np.sin(np.pi * grid)
    result = ernbench.align(cubic_warp(people[subjects], warps) * rng.normal(1, 0.05, (64, 1, 1)))
    designs = {
        "between subjects": lambda: ((rng.permutation(16) % 2)[subjects], subjects),
        "paired": lambda: (rng.permuted(np.tile([0, 0, 1, 1], (16, 1)), axis=1).ravel(), subjects),
        "subjects ignored": lambda: ((rng.permutation(16) % 2)[subjects], None),
    }
    for name, draw in designs.items():
        found = [_alarms(result, *draw(), seed=k) for k in range(2000)]
        print("Four trials of 16 people,", name, np.mean(found, axis=0), flush=True)


def leaks() -> None:
    """Alarms in amplitude and in timing, where a random half is 5% later or 30% larger."""
    for name, X in _real_sets().items():
        grid, found = np.linspace(0, 1, X.shape[2]), []
        for seed in range(100):
            groups = np.random.default_rng(seed).permutation(len(X)) % 2
            later = cubic_warp(X, grid + 0.05 * (groups[:, None] - 0.5) * np.sin(np.pi * grid))
            larger = X * (1 + 0.3 * groups[:, None, None])
            found.append([_alarms(changed, groups, seed=seed) for changed in (later, larger)])
        print(name, "later: {}; larger: {}".format(*np.mean(found, axis=0)), flush=True)


def outliers() -> None:
    """The share of curves that are flagged: in simulations without outliers, and in real sets."""
    rng, t = np.random.default_rng(0), np.linspace(0, 1, 100)
    for n in (10, 30, 100):
        flagged = []
        for k in range(3000 // n):
            X = warped(
                n, len(t), k, ("peak", "twin", "wave")[k % 3], noise=rng.choice([0.01, 0.05])
            )[0]
            flagged.append(ernbench.align(X * rng.normal(1, 0.1, (n, 1))).table().outlier.mean())
        print(f"{n} simulated curves: {np.mean(flagged):.1%}")
    for name, X in _real_sets().items():
        print(f"{name}: {ernbench.align(X).table().outlier.mean():.1%}")


def components() -> None:
    """The correlation of the first two scores with fdasrsf's, from the same warps, on growth."""
    import fdasrsf

    table = ernbench.read(os.environ["GROWTH"])
    result = ernbench.align(table)
    peer = fdasrsf.fdawarp(np.array(table).T, result.grid)
    peer.fn, peer.gam, peer.rsamps = result.aligned.T, result.warps.T, False
    peer.qn = fdasrsf.f_to_srsf(peer.fn, result.grid)
    peer.mqn, peer.fmean = peer.qn.mean(axis=1), result.template
    for kind, theirs in (("amplitude", fdasrsf.fdavpca(peer)), ("phase", fdasrsf.fdahpca(peer))):
        theirs.calc_fpca(no=3)
        ours = result.pca(kind).scores
        print(
            kind, [f"{abs(np.corrcoef(ours[:, k], theirs.coef[:, k])[0, 1]):.3f}" for k in (0, 1)]
        )


def clustering() -> None:
    """The adjusted Rand index on each test split, with as many clusters as classes."""
    from sklearn.metrics import adjusted_rand_score

    published, found = pd.read_csv(os.environ["CLUSTERING_ARI"], index_col=0), {}
    for name in published.index:
        try:
            (train, labels), (test, truth) = labelled(name, "TRAIN"), labelled(name, "TEST")
        except ernbench.support.InputError:  # it is not at hand
            continue
        model = ernbench.ElasticClustering(len(set(labels))).fit(train)
        found[name] = adjusted_rand_score(truth, model.predict(test))
    table = published.loc[list(found)].assign(ernbench=pd.Series(found).round(4))
    print(table.to_csv())
    for title, part in (
        ("all", table),
        ("not used for the settings", table.drop(table.index[2::6])),
    ):
        wins = part.drop(columns="ernbench").lt(part.ernbench, axis=0).sum()
        print(f"{len(part)} sets, {title}:", part.mean().round(3).to_dict(), "wins", wins.to_dict())


def speed() -> None:
    from fdasrsf import kmeans_align

    X, groups = warped(200, 200, 0, noise=0.03)[0], np.arange(200) % 2
    print(f"compare, 200 x 200: {race(partial(ernbench.compare, X, groups), rounds=3)[0][0]:.2f} s")
    simulated = [warped(15, 100, 0, shape, noise=0.01)[0] for shape in ("peak", "twin")]
    real = curves("GunPoint", every_class=True)[:30]
    for name, X in {"two simulated shapes": np.vstack(simulated), "GunPoint": real}.items():
        grid, printed = np.linspace(0, 1, X.shape[1]), io.StringIO()
        theirs = partial(kmeans_align, X.T.copy(), grid, 2, showplot=False)
        ernbench.cluster(X, 2)
        with redirect_stdout(printed):
            (ours, its), _ = race(partial(ernbench.cluster, X, 2), theirs, rounds=1)
        steps = printed.getvalue().count("updating step")
        print(
            f"cluster, {name}: {ours:.3f} s against {its:.1f} in {steps} steps, {its / ours:.0f}x",
            flush=True,
        )


if __name__ == "__main__":
    main(false_alarms, leaks, outliers, components, clustering, speed)
