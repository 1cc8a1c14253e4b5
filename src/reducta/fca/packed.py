"""Passes over many packed sets that cost what the sets hold, not what they might hold."""

import numpy as np
from numpy.typing import NDArray

from reducta import bits, work
from reducta.bits import Words, lowest_bit, pointer
from reducta.jit import kernel

_ONE = np.uint64(1)
_WORDS_A_SLICE = 2**18


def tally(sets: Words) -> NDArray[np.int64]:
    """How many of the sets hold each member."""

    def count(part: slice) -> NDArray[np.int64]:
        counts = np.zeros(64 * sets.shape[1], np.int64)
        _tally(sets[part], counts)
        return counts

    return sum(work.share_out(count, len(sets), _step(sets)), count(slice(0)))


def renumber(sets: Words, moves: NDArray[np.int64], size: int) -> Words:
    """The sets with each member `i` replaced by `moves[i]`, or dropped if that is -1."""
    moved = np.zeros((len(sets), bits.word_count(size)), np.uint64)
    for _ in work.share_out(
        lambda part: _renumber(sets[part], moves, moved[part]), len(sets), _step(sets)
    ):
        pass
    return moved


def renumber_part(sets: Words, moves: NDArray[np.int64], size: int) -> Words:
    moved = np.zeros((len(sets), bits.word_count(size)), np.uint64)
    _renumber(sets, moves, moved)
    return moved


def derive(sets: Words, duals: Words) -> Words:
    """For each set, the intersection of its members' `duals`. An empty set gets every bit."""
    derived = np.empty((len(sets), duals.shape[1]), np.uint64)
    _derive(sets, duals, derived)
    return derived


def distinct(sets: Words) -> tuple[Words, NDArray[np.int64]]:
    """The sets sorted by their last word, with equal neighbours merged and counted."""
    ordered = np.sort(sets, axis=0) if sets.shape[1] == 1 else sets[np.argsort(sets[:, -1])]
    fresh = np.ones(len(sets) + 1, np.bool_)
    fresh[1:-1] = (ordered[1:] != ordered[:-1]).any(axis=1)
    starts = np.flatnonzero(fresh)
    return ordered.take(starts[:-1], axis=0), np.diff(starts)


def _step(sets: Words) -> int:
    return 1 + _WORDS_A_SLICE // sets.shape[1]


@kernel
def _tally(sets: Words, counts: NDArray[np.int64]) -> None:
    for i in range(len(sets)):
        for w in range(sets.shape[1]):
            left, word_counts = sets[i, w], pointer(counts, 64 * w)
            while left:
                word_counts[lowest_bit(left)] += 1
                left &= left - _ONE


@kernel
def _renumber(sets: Words, moves: NDArray[np.int64], moved: Words) -> None:
    for i in range(len(sets)):
        target = pointer(moved, i * moved.shape[1])
        for w in range(sets.shape[1]):
            left, word_moves = sets[i, w], pointer(moves, 64 * w)
            while left:
                place = word_moves[lowest_bit(left)]
                left &= left - _ONE
                if place >= 0:
                    target[place >> 6] |= _ONE << np.uint64(place & 63)


@kernel
def _derive(sets: Words, duals: Words, derived: Words) -> None:
    size = duals.shape[1]
    for i in range(len(sets)):
        target = pointer(derived, i * size)
        for k in range(size):
            target[k] = ~np.uint64(0)
        for w in range(sets.shape[1]):
            left = sets[i, w]
            while left:
                dual = pointer(duals, (64 * w + lowest_bit(left)) * size)
                left &= left - _ONE
                for k in range(size):
                    target[k] &= dual[k]
