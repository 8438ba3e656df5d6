"""Small tools that every layer needs: errors, threads, progress and safe writing."""

import difflib
import hashlib
import os
import signal
import sys
import threading
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from math import ceil
from pathlib import Path
from typing import Any

CHUNK_VALUES = 1 << 15  # a chunk's temporaries stay in the core's own cache
_NOT_USERS = "ernbench", "ernbench_baselines", "sklearn"


class InputError(ValueError):
    """The user's data, options or files cannot be used. Any other error is a fault in the code."""


class InputTypeError(InputError, TypeError):
    """Input of the wrong type."""


class Unsuitable(InputError):
    """The method cannot run on this data, or is not installed. A suite marks the job skipped."""


class InvalidWarps(ValueError):
    """A method returned something other than warps."""


class DataNote(UserWarning):
    """How the input was understood, where the user may have meant something else."""


def warn(message: str, category: type[Warning] = DataNote) -> None:
    """Warn at the user's own line, since Python shows a warning once for each line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and str(frame.f_globals.get("__name__")).partition(".")[0] in _NOT_USERS:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def options_text(options: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in options.items())


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with a near spelling or else the choices."""
    choices = {choice.lower(): choice for choice in known}
    if nearest := difflib.get_close_matches(name.lower(), choices, n=1):
        return InputError(f"Unknown {kind} {name!r}. Did you mean {choices[nearest[0]]!r}?")
    hint = f" The choices are {listing(list(choices.values()), most=30)}." if choices else ""
    return InputError(f"Unknown {kind} {name!r}.{hint}")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name in front of any complaint about its content."""
    try:
        yield
    except InputError as error:
        error.args = (f"{path}: {error.args[0]}",)
        raise


def key_values(arguments: Iterable[str], example: str) -> dict[str, str]:
    """Arguments of the form key=value. The last value of a key counts."""
    pairs = [argument.partition("=") for argument in arguments]
    for key, equals, _ in pairs:
        if not equals:
            raise InputError(f"Expected key=value, as in {example}, but got {key!r}.")
    return {key: value for key, _, value in pairs}


def listing(names: list[str], most: int = 8) -> str:
    text = ", ".join(names[:most])
    return f"{text} and {len(names) - most} more" if len(names) > most else text


def class_path(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def counted(n: int, noun: str) -> str:
    return f"{n} {noun}" if n == 1 else f"{n} {noun}s"


def cpu_count() -> int:
    """The CPUs that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def thread_count(n_jobs: int | None) -> int:
    """Threads for `n_jobs`. None follows OMP_NUM_THREADS, or else the CPU affinity."""
    if n_jobs is None:
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return max(int(limit), 1) if limit.isdigit() else cpu_count()
    return n_jobs if n_jobs > 0 else max(cpu_count() + 1 + n_jobs, 1)


def chunks(n: int, width: int, threads: int = 1, values: int = CHUNK_VALUES) -> list[slice]:
    """Split n rows of `width` values into even runs, as many for each thread."""
    count = ceil(n / max(values // width, 1))
    if threads > 1 and n * width > 1024:
        count = min(ceil(count / threads) * threads, n)
    return [slice(n * k // count, n * (k + 1) // count) for k in range(count)]


def spread[T](function: Callable[[Any], T], parts: list[Any], threads: int) -> Iterator[T]:
    """`map`, in order, on threads."""
    if threads == 1 or len(parts) == 1:
        yield from map(function, parts)
    else:
        with ThreadPoolExecutor(threads) as pool:
            yield from pool.map(function, parts)


def track[T](items: Iterable[T], description: str, total: int) -> Iterable[T]:
    """Show a progress bar on a terminal."""
    if total < 3 or not (sys.stderr and sys.stderr.isatty()):
        return items
    from rich import console, progress

    stderr = console.Console(stderr=True)
    return progress.track(items, description, total, console=stderr, transient=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name to write to, which becomes `path` only once it is whole."""
    temporary = path.with_name(f".{uuid.uuid4().hex}{path.suffix}.tmp")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def sigterm_interrupts() -> Iterator[None]:
    """Let SIGTERM raise KeyboardInterrupt, as Ctrl-C does, so that cleaning up can happen."""
    if threading.current_thread() is not threading.main_thread():  # only it gets signals
        yield
        return
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def inert(cell: Any) -> Any:
    """A CSV cell that a spreadsheet will not run as a formula. Numbers are left alone."""
    if isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        try:
            float(cell)
        except ValueError:
            return f"'{cell}"
    return cell
