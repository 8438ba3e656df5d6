import time
from pathlib import Path
from runpy import run_path

# From this tree and not from the commit that is measured, so that all commits get the same curves.
warped = run_path(str(Path(__file__).parents[2] / "ernbench/datasets/simulation.py"))["warped"]


def curves(n, length, seed=0):
    return warped(n, length, seed, "chirp", noise=0.02)[0]


class Timed:
    """CPU time, which other processes disturb far less than wall time; many short samples."""

    timer = time.process_time
    rounds = 1
    number = 1
    repeat = (3, 100, 1.0)
    warmup_time = 0
    timeout = 300
