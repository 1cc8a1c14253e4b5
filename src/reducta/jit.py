"""The one way in which a function becomes a compiled kernel.

Numba renews a kernel's cache only when its own file changes, so kernels that call each
other share a file. Only the intrinsics of `reducta.bits` cross files.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """What `cache=True` installs, except that a full disk costs only the next run's time."""

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile on first call, keep the result on disk, and run without the GIL."""
    dispatcher = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # Numba found no writable folder for its cache.
        dispatcher._cache = _OptionalCache(function)
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """A short piece of a kernel, pasted into each caller."""
    return cast(Function, njit(inline="always", error_model="numpy")(function))
