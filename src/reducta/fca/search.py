"""A context arranged for the search, and the search's closed sets turned back into concepts."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from reducta import bits, work
from reducta.bits import Words
from reducta.fca import packed
from reducta.fca.subtrees import Found, Subtree, whole_tree

if TYPE_CHECKING:
    from reducta.fca.context import Context

_SAMPLE = 256  # rows for each attribute, which is plenty to put the attributes in order
_WORDS_A_PART = 2**21  # once decoded
_WORTH_THREADS = 2**17  # words


class Search:
    """The concepts in order: the `top`, those of the `tree`, and any `bottom` that it misses.

    The tree's closed sets are renumbered intents or, with `dual`, extents. A dual search has no
    way to stop at a support over 1.
    """

    def __init__(self, context: "Context", min_support: int, *, dual: bool) -> None:
        height, width = context.shape
        everything = bits.full(width)
        common = everything & packed.fold(np.bitwise_and, context.rows)
        nearly = context.rows[context.rows[:, 0] == everything[0]]
        complete = int(np.count_nonzero(bits.sizes(nearly) == width))
        missed = complete < height and (dual or not complete)
        self.top = _one(common, height, height >= min_support)
        self.bottom = _one(everything, complete, missed and complete >= min_support)
        self.min_support = max(1, min_support)
        if dual:
            self.tree, places = _arrange(context.columns[~bits.unpack(common, width)], height, 1)
            self._rows = context.rows[places]
        else:
            self.tree, places = _arrange(context.rows, width, self.min_support)
            self._restore = packed.Renumbering(places, width)
        self._dual, self._words = dual, len(everything)
        self.room = 1 + _WORDS_A_PART // (self._words + 1)

    def decode(self, parts: list[Found], *, ends: bool = False) -> Found:
        """The intents and supports of the tree's sets, between the top and bottom with `ends`."""
        first, last = (self.top.number, self.bottom.number) if ends else (0, 0)
        starts = np.cumsum([first, *(part.number for part in parts)]).tolist()
        total = starts[-1] + last
        intents, supports = np.empty((total, self._words), np.uint64), np.empty(total, np.int64)
        if ends:
            _, intents[:first], supports[:first] = self.top
            _, intents[total - last :], supports[total - last :] = self.bottom

        def fill(some: slice) -> None:
            for i in range(some.start, some.stop):
                place = slice(starts[i], starts[i + 1])
                self._decode(parts[i], intents[place], supports[place])

        work.in_slices(fill, len(parts), 1 if intents.size > _WORTH_THREADS else len(parts) + 1)
        return Found(total, intents, supports)

    def _decode(self, part: Found, intents: Words, supports: NDArray[np.int64]) -> None:
        if self._dual:
            packed.derive_into(part.sets, self._rows, intents)
            supports[:] = bits.sizes(part.sets)
        else:
            self._restore.into(part.sets, intents)
            supports[:] = part.supports


def is_wide(context: "Context") -> bool:
    """Whether extents take fewer words than intents, so that the dual context is the quicker."""
    height, width = context.shape
    return height > 0 and bits.word_count(height) < bits.word_count(width)


def _one(intent: Words, support: int, wanted: bool) -> Found:
    return Found(int(wanted), intent[None][:wanted], np.array([support], np.int64)[:wanted])


def _arrange(rows: Words, width: int, min_support: int) -> tuple[list[Subtree], NDArray[np.int64]]:
    """The search over rows with their members renumbered, and the member in each place or -1.

    Rare members come first, as a closure seldom adds them, so few tries fail. The commonest fill
    the last word, by which the rows are sorted, so rows that can merge are neighbours.
    """
    if min_support > 1:
        counts = packed.tally(rows)[:width]
        useful = counts >= min_support
    else:
        sample = rows[:: 1 + len(rows) // (1 + _SAMPLE * width)]
        counts = packed.tally(np.ascontiguousarray(sample))[:width]
        useful = bits.unpack(packed.fold(np.bitwise_or, rows), width)
    order = np.argsort(counts, kind="stable")
    order = order[useful[order]]
    places = np.full(64 * bits.word_count(len(order)), -1)
    places[len(places) - len(order) :] = order
    moves = np.full(width, -1)
    moves[order] = np.flatnonzero(places >= 0)
    return whole_tree(*packed.distinct(packed.Renumbering(moves, len(places))(rows))), places
