"""Regenerates the shipped weights: `python -m ernbench.nn.pretrain [FILE]`."""

import sys

from ernbench.datasets.simulation import equation5
from ernbench.methods.registry import make
from ernbench.nn.transfer import WEIGHTS

if __name__ == "__main__":
    curves = equation5(4000, 136, seed=0)  # the training split of the paper's simulation
    path = sys.argv[1] if len(sys.argv) > 1 else WEIGHTS
    make("ern", smoothing=0, n_jobs=1).fit(curves).save(path)
