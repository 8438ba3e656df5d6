"""Clocks for a job's child process."""

import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numba.core import event
from sklearn.base import clone

from ernbench.datasets import simulation
from ernbench.methods import fitting
from ernbench.methods.aligner import Aligner
from ernbench.methods.srvf_search import SearchOptions

_REPEATS = 5  # runs of short work, of which the best counts
_REPEAT_BELOW = 0.1  # seconds
_NEGLIGIBLE = 0.01  # a share of the time, for which long work is not done twice


class Seconds(NamedTuple):
    wall: float
    cpu: float


def timed(work: Callable[[], Any]) -> tuple[Any, Seconds]:
    """The result, and how long it took."""
    start = _clocks()
    result = work()
    return result, Seconds(*(_clocks() - start).tolist())


def timed_at_best(work: Callable[[], Any], window: float = 0.0) -> tuple[Any, Seconds]:
    """`timed`, without Numba's compiling, and short work is timed as the best of a few.

    No toy problem can reach every kernel, so work that compiled or loaded one is timed again.
    Any work is repeated until `window` seconds have gone on it.
    """
    compiling: list[float] = []
    with event.install_timer("numba:compiler_lock", compiling.append):
        result, seconds = timed(work)
    if sum(compiling) > _NEGLIGIBLE * seconds.wall:
        result, seconds = timed(work)
    runs, spent = 1, seconds.wall
    while spent < window or (runs < _REPEATS and seconds.wall < _REPEAT_BELOW):
        result, again = timed(work)
        seconds, runs, spent = min(seconds, again), runs + 1, spent + again.wall
    return result, seconds


def _clocks() -> np.ndarray:
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return np.array([time.perf_counter(), time.process_time()])


def warm_up(model: Aligner, channels: int) -> None:
    """Compile and load on a toy problem. Any real fault will show again on the real one."""
    brief = {key: 1 for key in ("epochs", "max_iter") if key in model.get_params()}
    length = 420 if isinstance(model, SearchOptions) else 48  # long curves use a second kernel
    toy = simulation.warped(max(model.min_curves, 4), max(model.min_length, length), seed=0)[0]
    toy = np.repeat(toy[:, None], channels, axis=1)
    with warnings.catch_warnings(), suppress(Exception):
        warnings.simplefilter("ignore")
        model = clone(model).set_params(**brief)
        fitting.fit(model, toy)
        model.distance(toy)
