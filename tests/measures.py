"""How far warps lie from each other, and from the truth."""

import numpy as np

from ernbench.geometry import warps as w
from ernbench.scores.truth import warp_error


def gap(a, b):
    return np.abs(a - b).mean()


def relative_error(truth, warps):
    return warp_error(truth, warps) / warp_error(truth, w.identity(*truth.shape))
