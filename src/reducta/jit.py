"""The one way in which a function becomes a compiled kernel.

A cached kernel does not notice a change to a callee in another file, so kernels that call each
other share a file. Only the intrinsics of `reducta.bits` cross files.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call, keep the result on disk, and run without the GIL."""
    options = {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, njit(cache=True, **options)(function))
    except RuntimeError:  # Numba found no writable folder for its cache.
        return cast(Function, njit(**options)(function))


def inline(function: Function) -> Function:
    """A short piece of a kernel, pasted into each caller."""
    return cast(Function, njit(inline="always", error_model="numpy")(function))
