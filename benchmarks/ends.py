"""Open and periodic ends: `python benchmarks/ends.py [planted strides speed fdars outlines]`.

`strides` reads gaitmap's example recording from the folder that GAITMAP names.
"""

import os
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

from common import curves, main, race

# isort: split
import numpy as np
from scipy.stats import gmean

import ernbench
from ernbench.curves.alignment import registration_of
from ernbench.curves.validation import as_curves
from ernbench.datasets import planted as planting
from ernbench.geometry.ends import OPEN, PERIODIC, PINNED
from ernbench.geometry.warps import resample
from ernbench.scores.truth import warp_error

SHAPES = "GunPoint", "ArrowHead", "ItalyPowerDemand", "OSULeaf", "Herring", "BeetleFly", "ECG200"
NUISANCES = "clean", "heights", "white", "correlated"
warnings.simplefilter("ignore")


def _error(method: str, X: object, truth: np.ndarray, ends: object) -> float:
    result = ernbench.align(X, method, ends=ends.name)
    return warp_error(truth, registration_of(result).even_warps, ends, ends)


def _all_cut(whole: planting.Planted, rng: np.random.RandomState) -> tuple[list, np.ndarray]:
    """Every copy loses up to 40% at one end, and is that much shorter."""
    n, _, length = whole.curves.shape
    lost, late = (rng.uniform(0, 0.4, n) * length).astype(int), rng.randint(2, size=n)
    kept = [slice(k * s, length - k * (1 - s)) for k, s in zip(lost, late, strict=True)]
    truth = [resample(w[k], length - lost.min()) for w, k in zip(whole[1], kept, strict=True)]
    return [curve[:, k] for curve, k in zip(whole.curves, kept, strict=True)], np.array(truth)


def planted() -> None:
    """Warp error over that of the same curves whole: the geometric mean, and the median."""
    for method in ("elastic", "dpa"):
        ratios: dict[str, list[float]] = {}
        for name, nuisance in ((name, nuisance) for name in SHAPES for nuisance in NUISANCES):
            whole = planting.plant(as_curves(curves(name, "TEST")), f"smooth-{nuisance}", name)
            rng, error = np.random.RandomState(0), partial(_error, method)
            plain, closed = error(*whole), error(planting.closed(whole.curves), *whole[1:])
            for kind, ratio in {
                "two in three cut, and stretched": error(*planting.cut(whole, rng)) / plain,
                "all cut, and shorter": error(*_all_cut(whole, rng), OPEN) / plain,
                "rotated": error(*planting.rotated(whole, rng)) / closed,
            }.items():
                ratios.setdefault(kind, []).append(ratio)
        for kind, found in ratios.items():
            print(f"{method}, {kind}: {gmean(found):.2f}, {np.median(found):.2f}")


def strides() -> None:
    """The spread in the outer tenths of strides whose ends are off by up to 10%, over well cut."""
    import pandas as pd

    folder = Path(os.environ["GAITMAP"])
    sensors = pd.read_csv(folder / "imu_sample.csv", header=[0, 1], index_col=0)
    events = pd.read_csv(folder / "stride_events_sample.csv").query("end - start <= 400")

    def spread(axis: str, jitter: float, seed: int, **options: object) -> float:
        errors = np.random.RandomState(seed).uniform(-jitter, jitter, (len(events), 2))
        X = []
        for stride, (early, late) in zip(events.itertuples(), errors, strict=True):
            signal = sensors[f"{stride.foot}_sensor"][axis].to_numpy()
            times = stride.start + (stride.end - stride.start) * np.linspace(early, 1 + late, 200)
            X.append(np.interp(times, np.arange(len(signal)), signal))
        result = ernbench.align(X, **options)
        outer = result.to_frame().to_numpy()[:, np.r_[:20, 180:200]]
        return float(np.nanmean(np.nanstd(outer, axis=0)))

    for options in ({"method": "dpa"}, {}, {"ends": "open"}, {"method": "dpa", "ends": "open"}):
        for axis in ("gyr_y", "acc_x"):
            well = spread(axis, 0, 0, **options | {"ends": "pinned"})
            ratios = [spread(axis, 0.1, seed, **options) / well for seed in range(5)]
            print(f"{options or 'default'}, {axis}: {gmean(ratios):.2f}, at most {max(ratios):.2f}")


def speed() -> None:
    """Time with open and with periodic ends, over pinned."""
    for name in ("ItalyPowerDemand", "GunPoint", "OSULeaf", "Worms"):
        X, line = curves(name, "TEST")[:60], []
        calls = {m: partial(ernbench.align, X, m) for m in ("elastic", "dpa")}
        calls["distances"] = partial(ernbench.distances, X[:20])
        for call, run in calls.items():
            times = race(*(partial(run, ends=e.name) for e in (PINNED, OPEN, PERIODIC)), rounds=3)[
                0
            ]
            line.append(f"{call} {times[1] / times[0]:.1f}, {times[2] / times[0]:.1f}")
        rigid = race(*(partial(ernbench.align, X, m) for m in ("shift", "affine")), rounds=3)[0]
        line.append("shift {:.0f} ms, affine {:.0f} ms".format(*1e3 * np.array(rigid)))
        print(f"{name}, {len(X)} x {X.shape[1]}:", "; ".join(line))


def fdars() -> None:
    """Six curves to one template, unsmoothed: the time a curve, and the error of the warps."""
    from fdars.alignment import elastic_align_pair_closed, elastic_partial_match

    def turned(shape: np.ndarray, curve: np.ndarray) -> np.ndarray:
        found = elastic_align_pair_closed(shape, curve, grid)
        return found["gamma"] + found["optimal_rotation"] / (len(grid) - 1)

    def placed(shape: np.ndarray, curve: np.ndarray) -> np.ndarray:
        """Its gamma takes the curve's time to the template's, from the start of the match."""
        found = elastic_partial_match(curve, shape, grid, grid)
        first, last = grid[found["start_index"]], grid[found["end_index"]]
        return OPEN.carry(first + (last - first) * found["gamma"] / found["gamma"][-1], grid, grid)[
            0
        ]

    for name in ("ECG200", "GunPoint", "OSULeaf"):
        shape = planting.closed(resample(curves(name, "TEST")[0], min(curves(name).shape[1], 256)))
        copies = planting.plant(as_curves(shape[None]), "smooth-clean", name)
        grid, rng = np.linspace(0, 1, len(shape)), np.random.RandomState(0)
        for theirs, vary in ((turned, planting.rotated), (placed, planting.cut)):
            X, truth, ends = vary(planting.Planted(copies[0][:6], copies[1][:6]), rng)
            ours = partial(ernbench.align, X, "dpa", template=shape, ends=ends.name, smoothing=0)
            peer = partial(_each, theirs, shape, X[:, 0])
            (mine, its), (result, warps) = race(ours, peer, rounds=2)
            errors = [
                100 * warp_error(truth, w, ends, ends)
                for w in (registration_of(result).even_warps, warps)
            ]
            print(
                f"{name} T={len(grid)} {ends.name}: {mine / 6e-3:.2f} ms against {its / 6e-3:.0f}, "
                f"{its / mine:.0f}x; error {errors[0]:.2f}% of the span against {errors[1]:.2f}%"
            )


def _each(solve: Callable, shape: np.ndarray, X: np.ndarray) -> np.ndarray:
    return np.array([solve(shape, curve.copy()) for curve in X])


def outlines() -> None:
    """Test accuracy of the nearest template and of the nearest neighbour, pinned and periodic."""
    from common import labelled

    for name in ("OSULeaf", "Herring", "BeetleFly"):
        (train, y), (test, truth), line = labelled(name, "TRAIN"), labelled(name, "TEST"), []
        for ends in ("pinned", "periodic"):
            classifier = ernbench.NearestTemplate(ernbench.make("dpa", ends=ends), tune=False)
            nearest = ernbench.distances(test, train, ends=ends).argmin(axis=1)
            scores = classifier.fit(train, y).score(test, truth), np.mean(y[nearest] == truth)
            line.append("{}: {:.3f}, {:.3f}".format(ends, *scores))
        print(name, "; ".join(line), flush=True)


if __name__ == "__main__":
    main(planted, strides, speed, fdars, outlines)
