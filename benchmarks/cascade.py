"""The cascade against DPA: `python benchmarks/cascade.py [STUDY]`."""

from functools import partial
from typing import Any

from common import curves, main, race  # isort: skip (it sets the thread counts)

import numpy as np
import torch
from scipy.stats import gmean

import ernbench
from ernbench.geometry.warps import resample
from ernbench.nn.cascade import Cascade

ABLATED_ON = ("GunPoint", "FaceAll", "Yoga", "OSULeaf")  # training splits only
REPORTED_ON = """Adiac ArrowHead BME BeetleFly BirdChicken CBF Coffee CricketX
DistalPhalanxOutlineCorrect ECGFiveDays FiftyWords Ham Herring ItalyPowerDemand Meat MedicalImages
PowerCons SonyAIBORobotSurface1 Strawberry SwedishLeaf SyntheticControl ToeSegmentation1 TwoLeadECG
Wine""".split()  # noqa: SIM905
make = partial(ernbench.make, smoothing=0, n_jobs=1)


def versus(model: Any, train: np.ndarray, new: np.ndarray) -> tuple[float, float, float]:
    """Variance over DPA's, share of DPA's fall in elastic variance, elastic variance over DPA's."""
    own, dpa = model.align(new).scores(), make("dpa", search="exact").fit(train).align(new).scores()
    before, left, least = (
        own["elastic_variance_before"],
        *(s["elastic_variance"] for s in (own, dpa)),
    )
    return own["variance"] / dpa["variance"], (before - left) / (before - least), left / least


def summary(name: str, rows: list[Any]) -> None:
    variance, share, elastic = np.transpose(rows)
    print(
        f"{name}: variance {gmean(variance):.3f}, share median "
        f"{np.median(share):.1%}, elastic variance "
        f"{gmean(elastic):.3f} (worst {elastic.max():.2f})",
        flush=True,
    )


def quality() -> None:
    found: dict[str, list[Any]] = {"cascade": [], "refined": []}
    for name in REPORTED_ON:
        train, new = curves(name), curves(name, "TEST")
        model = make("ern-cascade").fit(train)
        found["cascade"].append(versus(model, train, new))
        found["refined"].append(versus(model.set_params(refine=32).fit(train), train, new))
        print(
            name,
            train.shape,
            np.round([rows[-1] for rows in found.values()], 2).tolist(),
            flush=True,
        )
    for name, rows in found.items():
        summary(name, rows)


def speed() -> None:
    for name, length in (("Yoga", 426), ("MixedShapesRegularTrain", 1024)):
        X = curves(name)
        train, new = X[::2], np.resize(X[1::2], (1000, length))
        models = [make("dpa", search="exact"), make("ern-cascade"), make("ern-cascade", refine=32)]
        times, _ = race(*(partial(model.fit(train).warps, new) for model in models), rounds=3)
        print(
            f"{name} T={length}: exact {times[0]:.3f} ms; cascade {times[0] / times[1]:.1f}x;"
            f" refined {times[0] / times[2]:.1f}x at {versus(models[2], train, X[1::2])[2]:.3f} "
            "of DPA's elastic variance"
        )
    X = resample(curves("MixedShapesRegularTrain")[:100], 500)
    print(
        f"training on {X.shape}: {race(partial(make('ern-cascade').fit, X), rounds=1)[0][0]:.1f} s"
    )


class Blind(Cascade):
    """Its local stages are shown a constant in place of the template."""

    def misfit(self, *batch: Any) -> torch.Tensor:
        loss = super().misfit(*batch)
        self.module_.template = torch.ones_like(self.module_.template)  # type: ignore[arg-type]
        return loss


def ablation() -> None:
    variants = {
        "the cascade": Cascade,
        "dense stages alone": partial(Cascade, resolution=0),
        "no template shown": Blind,
        "local stages at full resolution": partial(Cascade, resolution=10**6),
        "not taught by elastic": partial(Cascade, teaching=0),
    }
    sets = [np.random.default_rng(0).permutation(curves(name))[:100] for name in ABLATED_ON]
    cuts = [np.split(X, [2 * len(X) // 3]) for X in sets]
    for name, variant in variants.items():
        summary(name, [versus(variant(smoothing=0).fit(cut[0]), *cut) for cut in cuts])


if __name__ == "__main__":
    main(quality, speed, ablation)
