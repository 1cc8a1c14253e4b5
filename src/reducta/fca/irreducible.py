"""Twins and irreducible sets, on which clarifying, reducing and the arrow relations rest.

The functions take a context's columns as `sets` and its rows as `duals`, or the other way round.
"""

import numpy as np
from numpy.typing import NDArray

from reducta import bits, work
from reducta.bits import Words, lowest_bit
from reducta.fca.lookup import Lookup
from reducta.jit import kernel
from reducta.messages import Message

_WORDS_A_SLICE = 2**28
_WITNESSES = 32


def first_twins(sets: Words) -> NDArray[np.int32]:
    """For each set, the position of the first that equals it."""
    return Lookup(sets).firsts


def leaders(twins: NDArray[np.int32]) -> NDArray[np.intp]:
    """The positions that come first among their twins."""
    return np.flatnonzero(twins == np.arange(len(twins)))


def gaps(sets: Words, duals: Words, twins: NDArray[np.int32]) -> Words:
    """For each set, the members that it lacks but all its strict supersets have.

    A set is the intersection of its strict supersets, or reducible, exactly when it has no gap.
    """
    distinct = leaders(twins)
    rivals = bits.pack(twins == np.arange(len(twins)))
    meets = np.tile(bits.full(len(duals)), (len(sets), 1))
    sizes = bits.sizes(sets)
    step = max(1, _WORDS_A_SLICE // max(1, sets.size))
    for start in range(0, len(distinct), step):
        if start:
            work.report(Message("context.reducing"), start / len(distinct))
        _meet_supersets(sets, duals, sizes, rivals, distinct[start : start + step], meets)
    return meets[twins] & ~sets


@kernel
def _meet_supersets(
    sets: Words,
    duals: Words,
    sizes: NDArray[np.int64],
    rivals: Words,
    chosen: NDArray[np.intp],
    meets: Words,
) -> None:
    witnesses = np.empty(_WITNESSES, np.int64)
    for own in chosen:
        # A few members rule out most rivals, 64 at a time, before any is compared in full.
        count = _first_members(sets[own], witnesses)
        word, reducible = 0, False
        while word < len(rivals) and not reducible:
            left, asked = rivals[word], 0
            while left and asked < count:
                left &= duals[witnesses[asked], word]
                asked += 1
            while left and not reducible:
                other = 64 * word + lowest_bit(left)
                left &= left - np.uint64(1)
                if sizes[other] > sizes[own]:
                    reducible = _narrow(meets[own], sets[own], sets[other])
            word += 1


@kernel
def _first_members(words: Words, found: NDArray[np.int64]) -> int:
    count = 0
    for word in range(len(words)):
        left = words[word]
        while left and count < len(found):
            found[count] = 64 * word + lowest_bit(left)
            left &= left - np.uint64(1)
            count += 1
    return count


@kernel
def _narrow(meet: Words, own: Words, other: Words) -> bool:
    """Intersect `meet` with `other` if that contains `own`, and tell whether only `own` is left."""
    for word in range(len(own)):
        if own[word] & ~other[word]:
            return False
    gap = np.uint64(0)
    for word in range(len(own)):
        meet[word] &= other[word]
        gap |= meet[word] ^ own[word]
    return not gap
