"""Whether networks catch up when given more curves: `python benchmarks/sizes.py [STUDY]`."""

import warnings
from itertools import cycle
from pathlib import Path
from typing import Any

from common import curves, main  # isort: skip (it sets the thread counts)

import numpy as np
import pandas as pd
import yaml
from scipy.stats import gmean

import ernbench
from ernbench.curves.validation import as_curves
from ernbench.datasets.planted import COPIES, plant
from ernbench.harness import shipped

PLANTED = yaml.safe_load((Path(__file__).resolve().parents[1] / "results/planted.yaml").read_text())
SIZES = 24, 144, 1008, 4008  # the paper trains on about 144 curves, and on 4,000
NEW = 240  # curves that are scored

warnings.simplefilter("ignore")


def _copies(name: str, mix: str, n: int, part: str) -> tuple[np.ndarray, np.ndarray]:
    members = as_curves(curves(name, "TEST"))
    sets = [plant(members, mix, f"{name}/{part}/{k}") for k in range(n // COPIES)]
    return np.vstack([part.curves for part in sets]), np.vstack([part.true_warps for part in sets])


def _shipped(*methods: str) -> dict[str, tuple[str, dict[str, Any]]]:
    return {method: (method, shipped.settings(method)) for method in methods}


def _compare(entrants: dict[str, tuple[str, dict[str, Any]]], sizes: tuple[int, ...]) -> None:
    """Warp errors on new curves and over the unaligned, by the number of training curves."""
    errors = {}
    for name, mix in zip(PLANTED["datasets"], cycle(PLANTED["planted"])):
        train, (new, truth) = _copies(name, mix, sizes[-1], "a")[0], _copies(name, mix, NEW, "b")
        for entrant, (method, options) in entrants.items():
            model = ernbench.make(method, **{"smoothing": "auto", "ends": "pinned"} | options)
            for n in sizes:
                scores = ernbench.score(new, model.fit(train[:n]).warps(new), true_warps=truth)
                errors[n, name, entrant] = scores["warp_error"] / scores["warp_error_before"]
    table = pd.Series(errors).unstack()[list(entrants)]
    print(table.round(3).to_string())
    print("Geometric means:", table.groupby(level=0).agg(gmean).round(3).to_string(), sep="\n")
    wins = table.lt(table.elastic, axis=0).groupby(level=0).sum().drop(columns="elastic")
    print("Data sets on which it beats elastic:", wins.to_string(), sep="\n")


def warp_error() -> None:
    untuned = {"ern, untuned": ("ern", {})}
    _compare(untuned | _shipped("ern", "dpa", "ern-cascade", "elastic"), SIZES)


def dtan() -> None:
    """Apart, and without the largest size, since it trains for up to twenty times the epochs."""
    _compare(_shipped("dtan-smooth", "elastic"), SIZES[:-1])


if __name__ == "__main__":
    main(warp_error, dtan)
