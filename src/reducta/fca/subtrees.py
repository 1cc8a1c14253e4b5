"""Slices of the search for closed sets.

A subtree carries just the rows that it needs, so a slice is the same on a thread as on a cluster.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reducta import bits
from reducta.bits import Words
from reducta.fca import packed
from reducta.fca.close_by_one import SETS, descend

_STEPS_A_SECOND = 6e8
_STEPS_A_SET = 24  # about the fewest
_LEVELS = 48


class Subtree(NamedTuple):
    """The closed sets below one: its weighted rows, and its level of the kernel's stack."""

    rows: Words
    weights: NDArray[np.int64]
    sets: Words


class Found(NamedTuple):
    """What a slice found. The arrays are empty if it only counted."""

    number: int
    sets: Words
    supports: NDArray[np.int64]


def whole_tree(rows: Words, weights: NDArray[np.int64]) -> list[Subtree]:
    """All intersections of some of the rows, but for that of all."""
    common = packed.fold(np.bitwise_and, rows)
    allowed = packed.fold(np.bitwise_or, rows) & ~common
    return [Subtree(rows, weights, np.array([common, allowed, allowed]))]


def search(
    subtrees: list[Subtree], seconds: float, *, min_support: int, room: int
) -> tuple[Found, list[Subtree] | None]:
    """Go through the subtrees in order for about so long, and hand back what is left of them.

    It stops at `room` sets. With no room at all, it only counts them.
    """
    words = subtrees[0].rows.shape[1]
    steps = int(seconds * _STEPS_A_SECOND)
    room = min(room, 1 + steps // _STEPS_A_SET)
    sets, supports = np.empty((room, words), np.uint64), np.empty(room, np.int64)
    number, left = 0, subtrees
    while left and steps >= 0 and not 0 < room == number:
        more, unfinished, steps = _visit(
            left[0], sets[number:], supports[number:], min_support, steps
        )
        number, left = number + more, unfinished + left[1:]
    if room:
        sets.resize((number, words), refcheck=False)
        supports.resize(number, refcheck=False)
    return Found(number, sets, supports), left or None


def split(subtrees: list[Subtree]) -> list[list[Subtree]]:
    """An earlier and a later part. The last subtree is the largest, so that is the one to cut."""
    *earlier, last = subtrees
    to_try = bits.unpack(last.sets[2], 64 * last.sets.shape[1])
    attributes = np.flatnonzero(to_try)
    if len(attributes) < 2:
        return [earlier, [last]] if earlier else [subtrees]
    high, low = last.sets.copy(), last.sets.copy()
    to_try[attributes[len(attributes) // 2] :] = False
    low[2] = bits.pack(to_try)
    high[2] ^= low[2]
    return [[*earlier, last._replace(sets=high)], [last._replace(sets=low)]]


def _visit(
    subtree: Subtree, sets: Words, supports: NDArray[np.int64], min_support: int, steps: int
) -> tuple[int, list[Subtree], int]:
    height, words = subtree.rows.shape
    stack = np.empty((_LEVELS, SETS, words), np.uint64)
    frames = np.empty((_LEVELS, 3), np.int64)
    stack[0], frames[0] = subtree.sets, (0, height, -1)
    # Only the part that frames reach is ever touched. When it runs out, the kernel stops early.
    room = 2 * height + 64 * _LEVELS
    rows, columns = np.empty((2, room, words), np.uint64)
    weights, scratch = np.empty((2, room), np.int64)
    given_columns = np.empty(height + 64, np.uint64)
    # Indexing the rows would take most of a slice that was much shorter than they are.
    extra = max(0, 32 * height - steps)
    number, levels, steps = descend(
        *(subtree.rows, subtree.weights, given_columns, stack, frames, rows, weights, columns),
        *(scratch, sets, supports, bits.loop_over(rows), min_support, steps + extra),
    )
    unfinished = []
    for level in np.flatnonzero(stack[:levels, 2].any(axis=1))[::-1]:
        if level == 0:
            unfinished.append(subtree._replace(sets=stack[0].copy()))
            continue
        first, height, extent = frames[level].tolist()
        kept = first + np.arange(height)
        if extent != -1:
            kept = first + bits.members(frames[level, 2:].view(np.uint64))
        unfinished.append(Subtree(rows[kept], weights[kept], stack[level].copy()))
    return number, unfinished, steps - extra
