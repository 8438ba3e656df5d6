import time

from ernbench.datasets.simulation import warped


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
