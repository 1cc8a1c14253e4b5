"""Packed bit sets: member `i` is bit `i % 64` of word `i // 64`, and spare bits are zero."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

Words = NDArray[np.uint64]


def word_count(size: int) -> int:
    """The words that hold a set over `size` members: at least one, so kernels need no case."""
    return max(1, -(-size // 64))


def pack(flags: NDArray[np.bool_]) -> Words:
    """Pack the last axis.

    >>> pack(np.array([True, False, True])).tolist()
    [5]
    """
    packed = np.packbits(flags, axis=-1, bitorder="little")
    padded = np.zeros((*flags.shape[:-1], 8 * word_count(flags.shape[-1])), np.uint8)
    padded[..., : packed.shape[-1]] = packed
    return padded.view(np.uint64)


def unpack(words: Words, size: int) -> NDArray[np.bool_]:
    """The inverse of `pack`."""
    octets = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=size, bitorder="little").view(np.bool_)


def members(words: Words) -> NDArray[np.intp]:
    """The members of one set, ascending."""
    return np.flatnonzero(unpack(words, 64 * len(words)))


def sizes(words: Words) -> NDArray[np.int64]:
    """The number of members of each set along the last axis."""
    counts: NDArray[np.int64] = np.bitwise_count(words).sum(axis=-1, dtype=np.int64)
    return counts


def _popcount(_typing: Any, _word: Any) -> Any:
    return types.int64(types.uint64), lambda _c, builder, _s, args: builder.ctpop(args[0])


def _lowest_bit(_typing: Any, _word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), emit


# For kernels only. `lowest_bit(0)` is 64.
popcount: Callable[[Any], int] = intrinsic(_popcount)
lowest_bit: Callable[[Any], int] = intrinsic(_lowest_bit)
