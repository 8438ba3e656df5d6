"""Whether `compare` can be trusted: `python benchmarks/comparisons.py [STUDY]`.

`published` reads the Besier and Pataky sets from the folder that FORCE names, and the Berkeley
heights from the one that GROWTH_FOLDER names.
"""

import os
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from common import main, race, real_sets

# isort: split
import numpy as np
import pandas as pd

import ernbench
from ernbench.datasets.simulation import warped
from ernbench.geometry.splines import cubic_warp

warnings.simplefilter("ignore")
SETS = 1000
GRID = np.linspace(0, 1, 60)


def simulated(rng: Any, spreads: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Two peaks. Timing, gain and noise all grow with the spread, and a subject has its own."""

    def varying(sd: float) -> np.ndarray:
        has_repeats = len(set(subjects.tolist())) < len(subjects)
        own = rng.normal(size=len(subjects)) + 2 * has_repeats * rng.normal(size=99)[subjects]
        return (sd * spreads * own / (1 + has_repeats))[:, None]

    # It is the warps, and not their inverses, that must be the same on average in every group.
    warps = GRID + varying(0.012) * np.sin(np.pi * GRID) + varying(0.004) * np.sin(2 * np.pi * GRID)
    u = np.array([np.interp(GRID, warp, GRID) for warp in warps])
    peaks = (np.exp(varying(0.05) - (0.05 * spreads[:, None]) ** 2 / 2) for _ in range(2))
    X = sum(h * np.exp(-(((u - at) / 0.08) ** 2)) for h, at in zip(peaks, (0.3, 0.65), strict=True))
    return X + 0.015 * spreads[:, None] * rng.normal(size=X.shape)


def groups(sizes: list[int], spreads: list[int], rng: Any) -> tuple[Any, ...]:
    data = pd.DataFrame({"group": np.repeat(list("abc")[: len(sizes)], sizes)})
    return data, "group", np.repeat(spreads, sizes), None


def with_age(rng: Any) -> tuple[Any, ...]:
    data = groups([8, 32], [1, 1], rng)[0].assign(age=rng.uniform(20, 80, 40))
    return data, "group + age", data.age.to_numpy() / 20, None


def visits(trials: int, missing: float, rng: Any) -> tuple[Any, ...]:
    subjects = np.arange(40).repeat(2 * trials)
    data = pd.DataFrame({"group": np.where(subjects < 8, "a", "b"), "subject": subjects})
    data["visit"] = np.tile(np.repeat(["1st", "2nd"], trials), 40)
    data = data[
        (data.visit == "1st") | (rng.uniform(size=40) >= missing)[subjects] | (subjects < 4)
    ]
    return data, "group * visit", np.where(data.group == "a", 4, 1), data.subject.to_numpy()


def paired(rng: Any) -> tuple[Any, ...]:
    data = pd.DataFrame({"visit": ["1st", "2nd"] * 10})
    return data, "visit", np.tile([1, 4], 10), np.arange(10).repeat(2)


DESIGNS: dict[str, Callable[[Any], tuple[Any, ...]]] = {
    "15 and 15, alike": partial(groups, [15, 15], [2, 2]),
    "5 and 5, alike": partial(groups, [5, 5], [2, 2]),
    "8 and 32; the 8 vary 4 times as much": partial(groups, [8, 32], [4, 1]),
    "8 and 32; the 32 vary 4 times as much": partial(groups, [8, 32], [1, 4]),
    "5 and 20; the 5 vary 4 times as much": partial(groups, [5, 20], [4, 1]),
    "8, 16 and 32, which vary 4, 2 and 1": partial(groups, [8, 16, 32], [4, 2, 1]),
    "group + age; the spread grows with age": with_age,
    "10 pairs; one visit varies 4 times as much": paired,
    "group * visit, 8 and 32, two trials each": partial(visits, 2, 0.0),
    "group * visit, with 30% of second visits missing": partial(visits, 1, 0.3),
}


def false_alarms() -> None:
    """The share of sets with p at most 0.05, where nothing differs on average; by term."""
    for name, draw in DESIGNS.items():
        alarms = []
        for seed in range(SETS):
            rng = np.random.default_rng(seed)
            data, formula, spreads, subjects = draw(rng)
            X = simulated(rng, spreads, np.arange(len(data)) if subjects is None else subjects)
            found = ernbench.compare(
                X, None, subjects, formula=formula, data=data, permutations=199, random_state=seed
            )
            alarms.append(found.terms <= 0.05)
        print(name, (sum(alarms) / SETS).T.to_dict("index"), flush=True)


def alarms(X: Any, labels: np.ndarray, seed: int) -> list[bool]:
    found = ernbench.compare(X, labels, permutations=199, random_state=seed)
    return [found.amplitude_p <= 0.05, found.timing_p <= 0.05]


def real_curves() -> None:
    """Alarms in amplitude and in timing, where a random part is unchanged, later or larger."""
    for name, X in real_sets().items():
        grid, result, changed = np.linspace(0, 1, X.shape[2]), ernbench.align(X), []
        orders = [np.random.default_rng(seed).permutation(len(X)) for seed in range(SETS)]
        for part in (2, 5):
            found = [alarms(result, order % part == 0, k) for k, order in enumerate(orders)]
            print(name, f"one in {part} unchanged:", np.mean(found, axis=0))
        for k, order in enumerate(orders[:100]):
            half = order % 2
            later = cubic_warp(X, grid + 0.05 * (half[:, None] - 0.5) * np.sin(np.pi * grid))
            changed.append(
                [alarms(Y, half, k) for Y in (later, X * (1 + 0.3 * half[:, None, None]))]
            )
        print(name, "half later: {}; half larger: {}".format(*np.mean(changed, axis=0)), flush=True)


def spm1d_finds(values: np.ndarray, labels: np.ndarray, is_paired: bool = False) -> bool:
    import spm1d

    values = values[:, values.std(axis=0) > 1e-9]
    test = spm1d.stats.ttest_paired if is_paired else partial(spm1d.stats.ttest2, equal_var=True)
    return bool(test(values[labels == 0], values[labels == 1]).inference(0.05).h0reject)


def planted(effect: str, n: int, seed: int) -> tuple[Any, np.ndarray]:
    """Two equal groups, aligned, with an effect that is found about half of the time."""
    rng, labels = np.random.default_rng(seed), np.arange(2 * n) % 2
    X, size = simulated(rng, np.full(2 * n, 2), np.arange(2 * n)), labels[:, None] / np.sqrt(n)
    if effect == "a taller peak":
        X = X * (1 + 0.4 * size * np.exp(-(((GRID - 0.3) / 0.15) ** 2)))
    elif effect == "a bump on the baseline":
        X = X + 0.2 * size * np.exp(-(((GRID - 0.9) / 0.04) ** 2))
    else:
        X = cubic_warp(X[:, None], GRID + 0.08 * size * np.sin(np.pi * GRID))[:, 0]
    return ernbench.align(X), labels


def power() -> None:
    """The share of 300 sets in which compare finds an effect, and spm1d on the same alignment."""
    for effect in ("a taller peak", "a bump on the baseline", "a delay"):
        for n in (8, 25):
            found = []
            for seed in range(300):
                result, labels = planted(effect, n, seed)
                values = result.warps if effect == "a delay" else result.aligned
                ours = alarms(result, labels, seed)[effect == "a delay"]
                found.append([ours, np.ptp(values, axis=0).any() and spm1d_finds(values, labels)])
            print(f"{effect}, {n} a group:", np.mean(found, axis=0).round(2), flush=True)


def published() -> None:
    """p-values on published sets, and whether spm1d finds each effect on the same alignment."""
    for path in sorted(Path(os.environ["FORCE"]).glob("[BPn]*.csv*")):
        table = np.loadtxt(path, delimiter=",")
        labels = np.unique(table[:, 0], return_inverse=True)[1]
        found = ernbench.compare(table[:, 1:], labels)
        result = found.alignment
        theirs = [spm1d_finds(values, labels) for values in (result.aligned, result.warps)]
        print(path.name, np.bincount(labels), found.terms.round(4).to_numpy()[0], "spm1d:", theirs)
    for name in ("berkeley_heights", "growth_long8"):
        table = ernbench.read(Path(os.environ["GROWTH_FOLDER"], f"{name}.csv"))
        print(name, ernbench.compare(table, "sex", derivative=1))


def speed() -> None:
    X, labels = warped(200, 200, 0, noise=0.03)[0], np.arange(200) % 2
    data = {"sex": labels.astype(str), "age": np.arange(200) % 37, "arm": np.arange(200) % 3}
    with_formula = partial(ernbench.compare, X, formula="sex * C(arm) + age", data=data)
    seconds = race(partial(ernbench.compare, X, labels), with_formula, rounds=3)[0]
    print(
        "200 x 200, with the alignment: two groups {:.2f} s, four terms {:.2f} s".format(*seconds)
    )


if __name__ == "__main__":
    main(false_alarms, real_curves, power, published, speed)
