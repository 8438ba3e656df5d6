"""Writes the data of results/paper-stand-ins.yaml: `python benchmarks/stand_ins.py`.

The paper's table 1 needs Yoga's test split and StarLightCurves. Each stand-in is class 1 of a
training split of the same length. One half of its curves is grown to the paper's training size and
the other to its test size, by repeating them under slight random warps.
"""

from pathlib import Path

from common import labelled

# isort: split
import numpy as np

from ernbench.datasets.simulation import warped
from ernbench.geometry.splines import cubic_warp

FOLDER = Path(__file__).resolve().parents[1] / "results/runs/stand-ins"
SIZES = {"Yoga": (137, 1393), "MixedShapesRegularTrain": (152, 1177)}
WARPING = 0.05  # the deviation of a log-slope, which moves a point by about 1% of the span

if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, sizes in SIZES.items():
        X, labels = labelled(name, "TRAIN")
        for half, (split, n) in enumerate(zip(("TRAIN", "TEST"), sizes, strict=True)):
            repeated = np.resize(X[labels == "1"][half::2], (n, 1, X.shape[1]))
            curves = cubic_warp(repeated, warped(n, X.shape[1], half, warping=WARPING)[1])[:, 0]
            path = FOLDER / f"{name}_{split}.tsv"
            np.savetxt(path, np.c_[np.ones(n), curves], "%.6g", delimiter="\t")
