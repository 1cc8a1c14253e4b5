"""The lower neighbours of concepts (Lindig, Fast Concept Analysis, 2000).

One pass over a concept's rows closes its intent with every other attribute at once, and the
least of those closures are its neighbours. An extent is kept as its non-zero words, and is cut
from that of the last concept above it, which in the order of the search is never far back.
"""

from collections.abc import Callable, Iterator, Sized
from contextlib import closing
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from reducta import bits, work
from reducta.bits import Pointer, Words, lowest_bit, pointer, popcount
from reducta.fca import packed
from reducta.fca.incidence import transpose
from reducta.jit import inline, kernel
from reducta.messages import Message

Result = TypeVar("Result")

_NONE, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)
_LEVELS = 32
_STEPS_A_SECOND = 5e8
_WORDS_FOUND = 2**15  # stays in the processor's cache


def lower_neighbours(
    rows: Words,
    width: int,
    intents: Words,
    digest: Callable[[NDArray[np.int32], Words], Result],
) -> Iterator[tuple[work.Place, list[Result]]]:
    """Call `digest` on this machine's threads with positions in `intents` and their neighbours."""
    rows, _ = packed.distinct(rows)
    columns, all_rows, everything = transpose(rows, width), bits.full(len(rows)), bits.full(width)
    words, span = rows.shape[1], columns.shape[1]

    def job(part: range, seconds: float) -> tuple[tuple[int, list[Result]], range | None]:
        stack, ends = np.zeros((_LEVELS + 2, words), np.uint64), np.zeros(_LEVELS + 1, np.int64)
        extents = np.empty((_LEVELS * span, 2), np.uint64)
        extents[:span, 0], extents[:span, 1], ends[1] = np.arange(span), all_rows, span
        closures = np.empty((width, words), np.uint64)
        room = _WORDS_FOUND // words + 2 * width + 1
        found, owners = np.empty((room, words), np.uint64), np.empty(room, np.int32)
        at, steps, results = part.start, int(seconds * _STEPS_A_SECOND), []
        while at < part.stop and steps >= 0:
            at, number, steps = _find(
                *(rows, columns, everything, intents, stack, ends, extents, closures),
                *(found, owners, bits.loop_over(rows), at, part.stop, steps),
            )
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


@kernel
def _find(
    rows: Words,
    columns: Words,
    everything: Words,
    intents: Words,
    stack: Words,
    ends: NDArray[np.int64],
    extents: Words,
    closures: Words,
    found: Words,
    owners: NDArray[np.int32],
    words: Sized,
    at: int,
    stop: int,
    steps: int,
) -> tuple[int, int, int]:
    """Returns the next position in `intents`, the number of neighbours and the steps left.

    Level `i` has the intent `stack[i]` and the (place, word) pairs `extents[ends[i]:ends[i + 1]]`.
    """
    size = len(words)
    seen, unsettled = pointer(stack, _LEVELS * size), pointer(stack, (_LEVELS + 1) * size)
    bounds, table = pointer(ends, 0), pointer(closures, 0)
    level = number = 0
    while at < stop and steps >= 0 and number + len(columns) < len(found):
        intent = pointer(intents, at * size)
        while level == _LEVELS - 1 or _exceeds(pointer(stack, level * size), intent, size):
            level -= 1
        above, own = pointer(stack, level * size), pointer(stack, (level + 1) * size)
        source, length = pointer(extents, 2 * bounds[level]), bounds[level + 1] - bounds[level]
        extent = pointer(extents, 2 * bounds[level + 1])
        steps -= 100 * size + 2 * length
        for w in range(size):
            added = intent[w] & ~above[w]
            own[w], seen[w], unsettled[w] = intent[w], _NONE, ~intent[w]
            while added:
                column = pointer(columns, (64 * w + lowest_bit(added)) * columns.shape[1])
                added &= added - _ONE
                source, length = extent, _cut(source, length, column, extent)
        if _exceeds(intent, above, size):
            level += 1
            bounds[level + 1] = bounds[level] + length

        steps -= _close_all(pointer(rows, 0), source, length, intent, seen, unsettled, table, size)
        more = _keep_least(table, seen, pointer(found, number * size), size)
        if not more and _exceeds(pointer(everything, 0), intent, size):
            more = 1  # Only the bottom, which has no object, is left below.
            for w in range(size):
                found[number, w] = everything[w]
        for _ in range(more):
            owners[number] = at
            number += 1
        at += 1
    return at, number, steps


@inline
def _exceeds(one: Pointer, other: Pointer, size: int) -> bool:
    """Whether `one` has a member that `other` lacks."""
    extra = _NONE
    for w in range(size):
        extra |= one[w] & ~other[w]
    return bool(extra)


@inline
def _cut(source: Pointer, length: int, column: Pointer, target: Pointer) -> int:
    """Intersect an extent with a column, which may be done in place. Returns the new length."""
    kept = 0
    for i in range(length):
        place = source[2 * i]
        word = source[2 * i + 1] & column[place]
        target[2 * kept], target[2 * kept + 1] = place, word
        kept += word != 0
    return kept


@inline
def _close_all(
    rows: Pointer,
    extent: Pointer,
    length: int,
    intent: Pointer,
    seen: Pointer,
    unsettled: Pointer,
    closures: Pointer,
    size: int,
) -> int:
    """Close the intent with each attribute that is seen in its extent. Returns the steps taken.

    An attribute is settled, and needs no more rows, once its closure adds nothing else.
    """
    steps = 0
    for i in range(length):
        objects = extent[2 * i + 1]
        while objects:
            row = pointer(rows, (64 * np.int64(extent[2 * i]) + lowest_bit(objects)) * size)
            objects &= objects - _ONE
            steps += 4 * size
            for w in range(size):
                left, known = row[w] & unsettled[w], seen[w]
                if not left:
                    continue
                seen[w] = known | left
                while left:
                    place = lowest_bit(left)
                    left &= left - _ONE
                    closure = pointer(closures, (64 * w + place) * size)
                    fresh = (known >> np.uint64(place) & _ONE) - _ONE
                    added = 0
                    for k in range(size):
                        closure[k] = (closure[k] | fresh) & row[k]
                        added += popcount(closure[k] ^ intent[k])
                    unsettled[w] &= ~(np.uint64(added == 1) << np.uint64(place))
                    steps += 2 + size
    return steps


@inline
def _keep_least(closures: Pointer, seen: Pointer, found: Pointer, size: int) -> int:
    """Copy out each least closure once, by Lindig's test. Returns how many there are."""
    number = 0
    for w in range(size):
        left = seen[w]
        while left:
            bit = _ONE << np.uint64(lowest_bit(left))
            closure = pointer(closures, (64 * w + lowest_bit(left)) * size)
            left ^= bit
            seen[w] ^= bit
            others = _NONE
            for k in range(size):
                others |= closure[k] & seen[k]
                found[number * size + k] = closure[k]
            seen[w] |= _NONE if others else bit
            number += others == 0
    return number
