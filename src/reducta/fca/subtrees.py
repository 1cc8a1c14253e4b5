"""Slices of the search for closed sets.

A subtree carries just the rows that it needs, so a slice is the same on a thread as on a cluster.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reducta import bits
from reducta.bits import Words
from reducta.fca import sparse
from reducta.fca.close_by_one import EXTENT, FIELDS, SETS, TO_TRY, descend
from reducta.fca.packed import Renumbering

_STEPS_A_SECOND = 6e8
_STEPS_A_SET = 24  # about the fewest
_LEVELS = 48


class Subtree(NamedTuple):
    """The closed sets below one: weighted rows, and a level of the kernel's stack."""

    rows: Words
    weights: NDArray[np.int64]
    sets: Words
    numbering: Renumbering | sparse.Projections

    def halves(self) -> list[Branch]:
        """An earlier and a later part, or itself alone."""
        to_try = bits.unpack(self.sets[TO_TRY], 64 * self.sets.shape[1])
        attributes = np.flatnonzero(to_try)
        if len(attributes) < 2:
            return [self]
        high, low = self.sets.copy(), self.sets.copy()
        to_try[attributes[len(attributes) // 2] :] = False
        low[TO_TRY] = bits.pack(to_try)
        high[TO_TRY] ^= low[TO_TRY]
        return [self._replace(sets=high), self._replace(sets=low)]


class Roots(NamedTuple):
    """The subtrees of some attributes of a sparse context, which are yet to be projected."""

    lists: sparse.Lists
    ranks: range

    def halves(self) -> list[Branch]:
        """An earlier and a later part, or itself alone."""
        middle = len(self.ranks) // 2
        parts = self.ranks[middle:], self.ranks[:middle]
        return [Roots(self.lists, ranks) for ranks in parts if ranks]

    def opened(self, min_support: int) -> list[Branch]:
        """The first few as one subtree, and the rest."""
        starts = self.lists.starts
        if not self.ranks or starts[self.ranks.stop] - starts[self.ranks.stop - 1] < min_support:
            return []
        rows, sets, numbering, rest = sparse.project(self.lists, self.ranks, min_support)
        first = Subtree(rows, np.ones(len(rows), np.int64), sets, numbering)
        return [first, Roots(self.lists, rest)] if rest else [first]


Branch = Subtree | Roots


class Found(NamedTuple):
    """Closed sets in their subtree's numbering. The arrays are empty if they were only counted."""

    number: int
    sets: Words
    supports: NDArray[np.int64]
    numbering: Renumbering | sparse.Projections | None


def search(
    branches: list[Branch], seconds: float, *, min_support: int, room: int
) -> tuple[list[Found], list[Branch] | None]:
    """Go through the branches in order for about so long, and hand back what is left of them.

    It stops at `room` sets. With no room at all, it only counts them.
    """
    steps, parts = int(seconds * _STEPS_A_SECOND), []
    while branches and steps >= 0:
        first, *later = branches
        if isinstance(first, Roots):
            branches = first.opened(min_support) + later
            continue
        found, unfinished, steps = _visit(first, min_support, room, steps)
        branches = unfinished + later
        parts += [found] if found.number else []
        if 0 < room == found.number:
            break
        room -= len(found.sets)
    return parts, branches or None


def split(branches: list[Branch]) -> list[list[Branch]]:
    """An earlier and a later part. The last branch is the largest, so that is the one to cut."""
    *earlier, last = branches
    *high, low = last.halves()
    return [part for part in (earlier + high, [low]) if part]


def _visit(
    subtree: Subtree, min_support: int, room: int, steps: int
) -> tuple[Found, list[Branch], int]:
    height, words = subtree.rows.shape
    stack = np.empty((_LEVELS, SETS, words), np.uint64)
    frames = np.empty((_LEVELS, FIELDS), np.int64)
    stack[0], frames[0] = subtree.sets, (0, height, -1)
    # Only the part that frames reach is ever touched. When it runs out, the kernel stops early.
    rows, columns = np.empty((2, 2 * height + 64 * _LEVELS, words), np.uint64)
    weights, scratch = np.empty((2, len(rows)), np.int64)
    given_columns = np.empty(height + 64, np.uint64)
    # Indexing the rows would take most of a slice that was much shorter than they are.
    extra = max(0, 32 * height - steps)
    room = min(room, 1 + (steps + extra) // _STEPS_A_SET)
    sets, supports = np.empty((room, words), np.uint64), np.empty(room, np.int64)
    number, levels, steps = descend(
        subtree.rows, subtree.weights, given_columns, stack, frames, rows, weights, columns,
        scratch, sets, supports, bits.loop_over(rows), min_support, steps + extra,
    )  # fmt: skip
    unfinished: list[Branch] = []
    for level in reversed(range(levels)):
        if not stack[level, TO_TRY].any():
            continue
        left = subtree._replace(sets=stack[level].copy())
        if level:
            first, height, extent = frames[level].tolist()
            masked = bits.members(frames[level, EXTENT:].view(np.uint64))
            kept = first + (np.arange(height) if extent == -1 else masked)
            left = left._replace(rows=rows[kept], weights=weights[kept])
        unfinished.append(left)
    written = min(number, room)
    numbering = subtree.numbering if room else None
    found = Found(number, sets[:written].copy(), supports[:written].copy(), numbering)
    return found, unfinished, steps - extra
