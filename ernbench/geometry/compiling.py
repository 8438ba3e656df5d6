"""Compiles Numba kernels, with a cache on disk that can be trusted."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from numba import njit


def compiler(sources: Iterable[Path] = (), fast: bool = False) -> Callable[[Any], Any]:
    """A decorator for kernels that release the GIL.

    Numba notices an edit to a kernel's own file, and to no other. Name as `sources` the other
    files whose code ends up in the kernels, and an edit to those compiles them again too.
    A `fast` kernel may reorder its sums, which lets them use vector instructions.
    """
    text = b"".join(path.read_bytes() for path in sorted(sources))
    version = hashlib.sha256(text).hexdigest()[:8]
    reordering = {"reassoc", "contract", "nsz", "arcp", "nnan"} if fast else False
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": reordering}

    def compiled(function: Any) -> Any:
        function.__qualname__ += f"_{version}"  # Numba names its cache files after this
        try:
            return njit(function, cache=True, **options)
        except RuntimeError:  # no folder can be written to, so each process compiles for itself
            return njit(function, **options)

    return compiled
