"""The covering relation: which concepts lie directly below which."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from reducta import bits, work
from reducta.bits import Words
from reducta.errors import LimitError
from reducta.fca import packed
from reducta.fca.concepts import Concepts
from reducta.fca.incidence import transpose
from reducta.fca.lookup import Lookup
from reducta.fca.neighbours import FIELDS, SETS, find_neighbours
from reducta.fca.search import is_wide
from reducta.messages import Message

Covers = NDArray[np.int32]
Result = TypeVar("Result")

_LEVELS = 32
_STEPS_A_SECOND = 1e9
_WORDS_FOUND = 2**15  # stays in the processor's cache


def find_covers(concepts: Concepts, limit: int) -> Covers:
    """The (lower, upper) positions among concepts that include all above any of them."""
    context = concepts.context
    height, width = context.shape
    dual = is_wide(context)
    if dual:
        rows, width, closed = context.columns, height, concepts.extents()
    else:
        rows, closed = context.rows, concepts.intents
    least = 1 if dual else max(1, int(concepts.supports.min(initial=height)))
    lookup = Lookup(closed)

    def link(owners: NDArray[np.int32], neighbours: Words) -> Covers:
        found = lookup.find(neighbours)
        pairs = np.column_stack((owners, found) if dual else (found, owners))
        return pairs if found.min(initial=0) >= 0 else pairs[found >= 0]

    parts, number = {}, 0
    for place, pairs in lower_neighbours(rows, width, closed, least, link):
        parts[place] = pairs
        number += sum(map(len, pairs))
        if number > limit:
            raise LimitError(Message("concepts.too_many_covers", limit=limit), "min_support")
    ordered = [pairs for place in sorted(parts) for pairs in parts[place]]
    return np.concatenate([np.empty((0, 2), np.int32), *ordered])


def covers_among(concepts: Concepts) -> Covers:
    """The covers of the order among any few concepts, which takes cubic time."""
    below = np.array(
        [is_below(concepts.intents, intent) for intent in concepts.intents], np.float32
    )
    below = below.reshape(len(concepts), len(concepts)).T
    np.fill_diagonal(below, 0)
    return np.argwhere((below > 0) & (below @ below == 0)).astype(np.int32)


def is_below(intents: Words, intent: Words) -> NDArray[np.bool_]:
    """Which of the intents hold all of this one."""
    return np.asarray((intents & intent == intent).all(axis=1))


def lower_neighbours(
    rows: Words,
    width: int,
    intents: Words,
    least: int,
    digest: Callable[[NDArray[np.int32], Words], Result],
) -> Iterator[tuple[work.Place, list[Result]]]:
    """Call `digest` on this machine's threads with positions in `intents` and their neighbours.

    Neighbours with fewer than `least` objects may be left out.
    """
    rows, weights = packed.distinct(rows)
    if least > 1:
        rows = rows.repeat(weights, axis=0)
    columns, all_rows = transpose(rows, width), bits.full(len(rows))
    words, span = rows.shape[1], columns.shape[1]
    row_cost: int = words + int(bits.sizes(rows).sum()) // max(1, len(rows))

    def job(part: range, seconds: float) -> tuple[tuple[int, list[Result]], range | None]:
        stack = np.zeros((_LEVELS, SETS, words), np.uint64)
        levels = np.zeros((_LEVELS, FIELDS), np.int64)
        extents = np.empty((_LEVELS * span, 2), np.uint64)
        stack[0, 1], levels[0] = bits.full(width), (0, span, 0, span)
        extents[:span, 0], extents[:span, 1] = np.arange(span), all_rows
        # Each frame is at most half as tall as the one before.
        frame_objects = np.empty(64 * (2 * span + _LEVELS), np.int64)
        frame_columns = np.empty(width * (span + _LEVELS), np.uint64)
        parts = np.empty(2 * width + 1, np.int64)
        room = _WORDS_FOUND // words + 2 * width + 1
        found, owners = np.empty((room, words), np.uint64), np.empty(room, np.int32)
        at, steps, results = part.start, int(seconds * _STEPS_A_SECOND), []
        while at < part.stop and steps >= 0:
            at, number, steps = find_neighbours(
                rows, columns, intents, stack, levels, extents, frame_objects, frame_columns,
                parts, found, owners, bits.loop_over(rows), row_cost, least, at, part.stop, steps,
            )  # fmt: skip
            results.append(digest(owners[:number], found[:number]))
        return (at - part.start, results), range(at, part.stop) or None

    done = 0
    with closing(work.explore(job, range(len(intents)), _halve, work.threads)) as slices:
        for place, (number, results) in slices:
            done += number
            work.report(Message("concepts.finding_covers"), done / max(1, len(intents)))
            yield place, results


def _halve(part: range) -> list[range]:
    return [half for half in (part[: len(part) // 2], part[len(part) // 2 :]) if half]
