"""Six curves with their true warps, their landmarks and the scores of those."""

import numpy as np
import pandas as pd

import ernbench
from ernbench.datasets.simulation import warped
from ernbench.geometry.warps import invert

X, TRUE = warped(6, 41, 0)
WARPS, TIMES = invert(TRUE), np.linspace(10, 30, 41)
MARKS = 10 + 20 * WARPS[:, [12, 28]]
IDS = pd.Index([f"s{k}" for k in range(6)], name="id")
EXPECTED = ernbench.score(X, WARPS, TIMES, MARKS, TRUE)
MARKED = pd.DataFrame(MARKS, IDS, ["first", "second"])
