"""Compiles Numba kernels, with a cache on disk that can be trusted."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _ForgivingCache(FunctionCache):
    """A damaged cache or a full disk costs only the time to compile."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            rtsys.initialize(target_context)  # Numba would also load all that only compiling needs
            return self._load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise nearly anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def compiler(
    sources: Iterable[Path] = (), fast: bool = False, inner: bool = False
) -> Callable[[Any], Any]:
    """A decorator for kernels that release the GIL.

    Numba notices an edit to a kernel's own file, and to no other. Name as `sources` the other
    files whose code ends up in the kernels, and an edit to those compiles them again too.
    A `fast` kernel may reorder its sums, which lets them use vector instructions.
    An `inner` one is called only by other kernels, and neither makes nor returns an array. It
    needs no wrapper for Python and counts no references, so it compiles and runs faster.
    """
    text = b"".join(path.read_bytes() for path in sorted(sources))
    version = hashlib.sha256(text).hexdigest()[:8]
    reordering = {"reassoc", "contract", "nsz", "arcp", "nnan"} if fast else False
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": reordering}

    options |= {"no_cfunc_wrapper": True, "no_cpython_wrapper": inner, "_nrt": not inner}

    def compiled(function: Any) -> Any:
        function.__qualname__ += f"_{version}"  # Numba names its cache files after this
        kernel = njit(function, **options)
        with suppress(RuntimeError):  # no folder can be written to, so each process compiles
            kernel._cache = kernel._cache if inner else _ForgivingCache(function)
        return kernel

    return compiled
