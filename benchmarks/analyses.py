"""pca, cluster and the outlier flag: `python benchmarks/analyses.py [STUDY]`.

`clustering` reads tsml-eval's published indices from the file that CLUSTERING_ARI names, and
`components` reads fdasrvf's growth velocities from the one that GROWTH names.
"""

import io
import os
import warnings
from contextlib import redirect_stdout
from functools import partial

from common import curves, labelled, main, race, real_sets

# isort: split
import numpy as np
import pandas as pd

import ernbench
from ernbench.datasets.simulation import warped

warnings.simplefilter("ignore")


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
    for name, X in real_sets().items():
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


SHAPES = [
    lambda u: np.sin(np.pi * u) ** 4,
    lambda u: np.sin(2 * np.pi * u) ** 2,
    lambda u: np.sin(3 * np.pi * u) * u,
    lambda u: np.tanh(12 * (u - 0.5)) / 2,
    lambda u: -np.exp(-(((u - 0.4) / 0.08) ** 2)),
    lambda u: np.cos(5 * np.pi * u) / 2,
]


def kinds(sizes: tuple = ((30, 20), (100, 10), (500, 2), (5000, 1))) -> None:
    """The share of simulated sets with the right k, by the number of shapes; and with one more
    shape that only one curve has."""
    for n, draws in sizes:
        found = np.zeros((2, 5, draws))
        for has_rare, k, draw in np.ndindex(found.shape):
            rng, u = np.random.default_rng([n, k, draw]), np.linspace(0, 1, 60)
            labels, shapes = np.arange(n) % (k + 1), rng.permutation(SHAPES)
            labels[-1] = k + 1 if has_rare else labels[-1]
            moves = rng.normal(0, rng.uniform(0.02, 0.07), (n, 1)) * np.sin(np.pi * u)
            X = np.array([shapes[own](u + move) for own, move in zip(labels, moves, strict=True)])
            X = X * rng.normal(1, 0.1, (n, 1)) + rng.normal(0, rng.uniform(0.01, 0.05), X.shape)
            count = ernbench.ElasticClustering(None).fit(X).labels_.max() + 1
            found[has_rare, k, draw] = count == labels.max() + 1
        print(f"{n} curves:", "{}; with a rare one: {}".format(*found.mean(axis=2)), flush=True)


def speed() -> None:
    from fdasrsf import kmeans_align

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
    main(outliers, components, clustering, kinds, speed)
