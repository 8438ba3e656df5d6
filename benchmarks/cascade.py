"""The cascade on curves that it was not trained on: `python benchmarks/cascade.py [STUDY]`."""

from functools import partial

from common import curves, main, marked, race  # isort: skip (it sets the thread counts)

import numpy as np
import pandas as pd
from scipy.stats import gmean

import ernbench
from ernbench.curves.validation import as_curves
from ernbench.datasets.planted import plant

make = partial(ernbench.make, n_jobs=1)


def quality() -> None:
    """Errors against a ground truth, over the unaligned."""
    errors = {}
    for name in ("ecg-ii-window", "ecg-v5-window", "ecg-i-cycle", "gait-acc", "gait-six"):
        train, (new, marks) = (
            marked(name, "development")[0],
            marked(name, "reported"),
        )
        for method in ("elastic", "ern-cascade"):
            warps = make(method, ends="pinned").fit(train).warps(new)
            scores = ernbench.score(new, warps, landmarks=marks * (new.shape[2] - 1))
            errors["landmarks", name, method] = scores["landmark_error"]
    mixes = "rough-all", "smooth-correlated", "kinked-heights", "rough-white", "smooth-clean"
    names = "BME", "PowerCons", "SwedishLeaf", "TwoLeadECG", "MedicalImages"
    for name, mix in zip(names, mixes, strict=True):
        train, new = (plant(as_curves(curves(name, "TEST")), mix, part) for part in ("a", "b"))
        for method in ("elastic", "ern-cascade"):
            warps = make(method, ends="pinned").fit(train.curves).warps(new.curves)
            scores = ernbench.score(new.curves, warps, true_warps=new.true_warps)
            errors["planted", mix, method] = scores["warp_error"] / scores["warp_error_before"]
    table = pd.Series(errors).unstack()
    print(table.round(3).to_string())
    print((table["ern-cascade"] / table.elastic).groupby(level=0).agg(gmean).round(2).to_string())


def speed() -> None:
    """Beside the searches, all at their defaults."""
    for name in ("Ham", "OSULeaf", "Herring", "MixedShapesRegularTrain"):
        X = curves(name)
        train, new = X[::2], np.resize(X[1::2], (1000, X.shape[1]))
        models = [model.fit(train) for model in (make("ern-cascade"), make("dpa"), make())]
        (cascade, dpa, elastic), _ = race(*(partial(m.warps, new) for m in models), rounds=3)
        gains = f"{dpa / cascade:.1f}x dpa, {elastic / cascade:.1f}x elastic"
        print(f"{name} T={X.shape[1]}: {cascade * 1e3:.0f} us a curve, {gains}")


if __name__ == "__main__":
    main(quality, speed)
