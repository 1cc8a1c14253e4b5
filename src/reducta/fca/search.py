"""A context arranged for the search, and the search's closed sets turned back into concepts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reducta import bits
from reducta.bits import Words
from reducta.fca import packed, subtrees
from reducta.fca.subtrees import Found, Subtree

if TYPE_CHECKING:
    from reducta.fca.context import Context

Decoder = Callable[[Words, NDArray[np.int64]], tuple[Words, NDArray[np.int64]]]


class Search(NamedTuple):
    """The concepts in order: the top, those of the subtrees, and any bottom that they miss."""

    top: Found
    tree: list[Subtree]
    bottom: Found
    job: "Job"


@dataclass(frozen=True)
class Job:
    """A slice of the search. Without a decoder it only counts."""

    min_support: int
    decode: Decoder | None

    def __call__(self, tree: list[Subtree], seconds: float) -> tuple[Found, list[Subtree] | None]:
        keep = self.decode is not None
        found, left = subtrees.search(tree, seconds, min_support=self.min_support, keep=keep)
        if self.decode:
            found = Found(found.number, *self.decode(found.sets, found.supports))
        return found, left


def is_wide(context: "Context") -> bool:
    """Whether extents take fewer words than intents, so that the dual context is the quicker."""
    height, width = context.shape
    return height > 0 and bits.word_count(height) < bits.word_count(width)


def arrange(context: "Context", min_support: int, *, dual: bool) -> Search:
    """Prepare to search for intents, or with `dual` for extents, which ignores a support over 1."""
    height, width = context.shape
    everything = bits.full(width)
    common = everything & np.bitwise_and.reduce(context.rows, axis=0)
    complete = int(np.count_nonzero(bits.sizes(context.rows) == width))
    if dual:
        tree, places = _tree(context.columns[~bits.unpack(common, width)], height, 1)
        job = Job(1, partial(_from_extents, context.rows[np.maximum(places, 0)]))
    else:
        tree, places = _tree(context.rows, width, min_support)
        job = Job(max(1, min_support), partial(_from_intents, places, width))
    missed = complete < height and (dual or not complete)
    top = _one(common, height, height >= min_support)
    return Search(top, tree, _one(everything, complete, missed and complete >= min_support), job)


def _one(intent: Words, support: int, wanted: bool) -> Found:
    return Found(int(wanted), intent[None][:wanted], np.array([support], np.int64)[:wanted])


def _tree(rows: Words, width: int, min_support: int) -> tuple[list[Subtree], NDArray[np.int64]]:
    """The search over rows with their members renumbered, and the member in each place or -1.

    Rare members come first, as a closure seldom adds them, so few tries fail. The commonest fill
    the last word, by which the rows are sorted, so rows that can merge are neighbours.
    """
    counts = packed.tally(rows)[:width]
    order = np.argsort(counts, kind="stable")
    order = order[counts[order] >= max(1, min_support)]
    places = np.full(64 * bits.word_count(len(order)), -1)
    places[len(places) - len(order) :] = order
    moves = np.full(width, -1)
    moves[order] = np.flatnonzero(places >= 0)
    return subtrees.whole_tree(*packed.distinct(packed.renumber(rows, moves, len(places)))), places


def _from_intents(
    places: NDArray[np.int64], width: int, intents: Words, supports: NDArray[np.int64]
) -> tuple[Words, NDArray[np.int64]]:
    return packed.renumber_part(intents, places, width), supports.copy()


def _from_extents(
    rows: Words, extents: Words, _sizes: NDArray[np.int64]
) -> tuple[Words, NDArray[np.int64]]:
    return packed.derive(extents, rows), bits.sizes(extents)
