"""A hash table from packed sets to their positions."""

import numpy as np
from numpy.typing import NDArray

from reducta.bits import Words, pointer
from reducta.jit import kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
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


@kernel
def _probe(
    slots: NDArray[np.int32], sets: Words, wanted: Words, positions: NDArray[np.int32], start: int
) -> None:
    """Find the wanted sets. Unless `start` is -1 they are `sets[start:]`, and new ones go in."""
    size, mask = sets.shape[1], len(slots) - 1
    table, found = pointer(slots, 0), pointer(positions, 0)
    for i in range(len(wanted)):
        own, code = pointer(wanted, i * size), np.uint64(0)
        for w in range(size):
            mixed = (own[w] + np.uint64(w)) * _GOLDEN
            code += (mixed ^ mixed >> _HALF) * (_GOLDEN + np.uint64(2 * w))
        slot = np.int64(code >> _HALF) & mask
        while table[slot] >= 0:
            other, w = pointer(sets, table[slot] * size), 0
            while w < size and other[w] == own[w]:
                w += 1
            if w == size:
                break
            slot = (slot + 1) & mask
        if start >= 0 and table[slot] < 0:
            table[slot] = start + i
        found[i] = table[slot]
