"""Shields the networks from torch's global settings, and the caller from the networks."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

from ernbench.support import InputError, thread_count


class _Process:
    lock = threading.RLock()  # held while the generator or a global setting is ours
    forked = False


def _after_fork() -> None:
    """OpenMP's threads do not survive a fork, and a child that waited for them would hang."""
    _Process.lock = threading.RLock()
    _Process.forked = True


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def parse_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
    except RuntimeError:
        device = None
    if device is None or device.type not in ("cpu", "cuda"):
        raise InputError(f"device must be 'cpu', 'cuda' or such as 'cuda:1', not {name!r}.")
    return device


def is_present(name: str) -> bool:
    """Whether this machine has the device."""
    device = torch.device(name)
    on_gpu = device.type == "cuda" and (device.index or 0) < torch.cuda.device_count()
    return device.type == "cpu" or on_gpu


@contextmanager
def standard(n_jobs: int | None, device: str = "cpu") -> Iterator[None]:
    """Run torch in float32 on `n_jobs` threads, and then restore the caller's settings."""
    with ExitStack() as undo:
        if _Process.forked or n_jobs is not None:
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1 if _Process.forked else thread_count(n_jobs))
        if torch.get_default_dtype() != torch.float32:
            undo.enter_context(_Process.lock)
            undo.callback(torch.set_default_dtype, torch.get_default_dtype())
            torch.set_default_dtype(torch.float32)
        if torch.empty(0).device.type != "cpu":
            undo.enter_context(torch.device("cpu"))
        if torch.is_autocast_enabled("cpu"):
            undo.enter_context(torch.autocast("cpu", enabled=False))
        if device.startswith("cuda"):
            undo.enter_context(_exact_on_a_gpu())
        yield


@contextmanager
def _exact_on_a_gpu() -> Iterator[None]:
    """A GPU otherwise adds in any order, so that a seed does not fix the result, and convolves with
    ten-bit fractions. An operation that has no repeatable form still runs, with a warning."""
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # an older torch asks for it
    is_on = torch.are_deterministic_algorithms_enabled()
    warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
    flags = {"enabled": True, "benchmark": False, "deterministic": True, "allow_tf32": False}
    with _Process.lock, torch.backends.cudnn.flags(**flags), torch.autocast("cuda", enabled=False):
        torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            yield
        finally:
            torch.use_deterministic_algorithms(is_on, warn_only=warn_only)


@contextmanager
def seeded(seed: int, n_jobs: int | None, device: str = "cpu") -> Iterator[None]:
    """`standard`, for building and training.

    Layers draw from torch's one generator, so networks in one process take turns to train.
    """
    with _Process.lock, standard(n_jobs, device), torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(seed))
        with torch.inference_mode(False), torch.enable_grad():
            yield
