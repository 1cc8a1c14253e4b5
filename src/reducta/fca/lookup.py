"""A hash table from packed sets to their positions."""

import numpy as np
from numpy.typing import NDArray

from reducta.bits import Pointer, Words, lowest_bit, pointer
from reducta.jit import inline, kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_ONE, _HALF = np.uint64(1), np.uint64(32)
_WORDS_A_SLICE = 2**21


class Lookup:
    """Where sets are among `sets`. `firsts` has, for each of those, the first that equals it.

    >>> lookup = Lookup(np.array([[5], [3], [5]], np.uint64))
    >>> lookup.firsts.tolist(), lookup.find(np.array([[3], [4]], np.uint64)).tolist()
    ([0, 1, 0], [1, -1])
    """

    def __init__(self, sets: Words) -> None:
        self._sets = sets
        self._slots = np.full(2 << (2 * len(sets)).bit_length(), -1, np.int32)
        self.firsts = np.empty(len(sets), np.int32)
        step = 1 + _WORDS_A_SLICE // sets.shape[1]
        for start in range(0, len(sets), step):
            _probe(self._slots, sets, sets[start : start + step], self.firsts[start:], start)

    def find(self, wanted: Words) -> NDArray[np.int32]:
        """The position of each set, or -1."""
        positions = np.empty(len(wanted), np.int32)
        _probe(self._slots, self._sets, wanted, positions, -1)
        return positions

    def greatest_subsets(self, part: slice, room: int) -> NDArray[np.int32]:
        """For some of `sets`, their greatest proper subsets among all, as pairs of positions.

        Every subset may be tried, so the sets must be small: `room` is how many they have in all.
        """
        pairs, inside = np.empty((room, 2), np.int32), np.empty(room, np.bool_)
        members, subset = np.empty(64, np.int64), np.empty_like(self._sets[:1])
        scratch = inside, members, subset
        number = _shrink(self._slots, self._sets, part.start, part.stop, *scratch, pairs)
        return pairs[:number].copy()


@kernel
def _probe(
    slots: NDArray[np.int32], sets: Words, wanted: Words, positions: NDArray[np.int32], start: int
) -> None:
    """Find the wanted sets. Unless `start` is -1 they are `sets[start:]`, and new ones go in."""
    table, found = pointer(slots, 0), pointer(positions, 0)
    for i in range(len(wanted)):
        slot = _slot(table, len(slots), sets, pointer(wanted, i * sets.shape[1]))
        if start >= 0 and table[slot] < 0:
            table[slot] = start + i
        found[i] = table[slot]


@kernel
def _shrink(
    slots: NDArray[np.int32],
    sets: Words,
    start: int,
    stop: int,
    inside: NDArray[np.bool_],
    members: NDArray[np.int64],
    subset: Words,
    pairs: NDArray[np.int32],
) -> int:
    """The bits of `dropped` say which members a subset lacks, so supersets come before it.

    It is `inside` if it, or one between it and the whole set, was found.
    """
    table, own, number = pointer(slots, 0), pointer(subset, 0), 0
    for at in range(start, stop):
        size = 0
        for w in range(sets.shape[1]):
            own[w] = left = sets[at, w]
            while left:
                members[size], size = 64 * w + lowest_bit(left), size + 1
                left &= left - _ONE
        inside[0], applied = False, 0
        for dropped in range(1, 1 << size):
            rest = dropped
            while rest and not inside[dropped ^ (rest & -rest)]:
                rest &= rest - 1
            inside[dropped] = rest != 0
            if rest:
                continue
            change, applied = np.uint64(applied ^ dropped), dropped
            while change:
                member = members[lowest_bit(change)]
                own[member >> 6] ^= _ONE << np.uint64(member & 63)
                change &= change - _ONE
            slot = _slot(table, len(slots), sets, own)
            if table[slot] >= 0:
                inside[dropped], pairs[number, 0], pairs[number, 1] = True, at, table[slot]
                number += 1
    return number


@inline
def _slot(table: Pointer, length: int, sets: Words, own: Pointer) -> int:
    """The slot that holds the position of a set, or else the empty one that would."""
    size, code = sets.shape[1], np.uint64(0)
    for w in range(size):
        mixed = (own[w] + np.uint64(w)) * _GOLDEN
        code += (mixed ^ mixed >> _HALF) * (_GOLDEN + np.uint64(2 * w))
    slot = int(np.int64(code >> _HALF)) & (length - 1)
    while table[slot] >= 0:
        other, w = pointer(sets, table[slot] * size), 0
        while w < size and other[w] == own[w]:
            w += 1
        if w == size:
            break
        slot = (slot + 1) & (length - 1)
    return slot
