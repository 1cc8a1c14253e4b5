"""The kernel that finds closed sets: Close-by-One (Kuznetsov, 1993) on packed rows.

A closed set is extended by each attribute in turn, the highest first, and the closure is kept
only if it adds no lower attribute. So each set is met once, in lectic order. As in LCM (Uno,
Kiyomi and Arimura, 2004), a step copies the rows of its extent into a *frame*, and merges
neighbours that agree on all attributes that may still be added. Once a frame has at most 64 rows,
the steps below share it, and their extents are single words.
"""

from collections.abc import Sized

import numpy as np
from numpy.typing import NDArray

from reducta.bits import Pointer, Words, highest_bit, lowest_bit, pointer
from reducta.jit import inline, kernel

# Each level of the stack has three sets: its closed set, the attributes that may be added at or
# below it, and those that it has yet to try.
SETS = 3
# Each level's frame: its first row, its number of rows, and which of them are in the extent.
FIRST, HEIGHT, EXTENT = range(3)

_NONE, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)
_WORTH_MERGING = 16
_STEPS_A_TRY = 16


@kernel
def descend(
    given_rows: Words,
    given_weights: NDArray[np.int64],
    stack: Words,
    frames: NDArray[np.int64],
    frame_rows: Words,
    frame_weights: NDArray[np.int64],
    frame_columns: Words,
    scratch: NDArray[np.int64],
    found_sets: Words,
    found_supports: NDArray[np.int64],
    words: Sized,
    min_support: int,
    steps: int,
) -> tuple[int, int, int]:
    """Search below the first level of `stack` until done, or out of steps or of room.

    Returns the number of sets found, the number of unfinished levels and the steps left. With no
    room at all in `found_sets`, the sets are only counted.
    """
    size = len(words)
    picked = pointer(scratch, 0)
    to_try = pointer(stack, 2 * size)
    _index(pointer(given_rows, 0), len(given_rows), to_try, pointer(frame_columns, 0), size)
    found = level = 0
    while level >= 0:
        sets, frame = pointer(stack, level * SETS * size), pointer(frames, level * 3)
        word = size - 1
        while word > 0 and not sets[2 * size + word]:
            word -= 1
        if not sets[2 * size + word]:
            level -= 1
            continue
        first, height = frame[FIRST], frame[HEIGHT]
        span = (height + 63) >> 6
        end = first + 64 * span
        full = found == len(found_sets) and found > 0
        if steps < 0 or full or end + 64 * span > len(frame_rows) or level + 1 == len(frames):
            break

        attribute = 64 * word + highest_bit(sets[2 * size + word])
        bit = _ONE << np.uint64(attribute & 63)
        sets[2 * size + word] ^= bit
        rows = pointer(frame_rows, first * size) if level else pointer(given_rows, 0)
        weights = pointer(frame_weights, first) if level else pointer(given_weights, 0)
        column = pointer(frame_columns, first * size + attribute * span)
        count, support = _pick(column, span, np.uint64(frame[EXTENT]), weights, picked)
        steps -= _STEPS_A_TRY + span + count * size
        if support < min_support:
            sets[size + word] &= ~bit
            continue
        child = pointer(stack, (level + 1) * SETS * size)
        if not _close(rows, picked, count, sets, word, bit, child, size):
            continue

        if len(found_sets):
            found_supports[found] = support
            found_set = pointer(found_sets, found * size)
            for w in range(size):
                found_set[w] = child[w]
        found += 1
        if not _plan(rows, picked, count, child, size):
            continue

        below = pointer(frames, (level + 1) * 3)
        if level and span == 1 and count < _WORTH_MERGING:
            below[FIRST], below[HEIGHT], below[EXTENT] = first, height, frame[EXTENT] & column[0]
        else:
            allowed = pointer(stack, ((level + 1) * SETS + 1) * size)
            merged, sums = pointer(frame_rows, end * size), pointer(frame_weights, end)
            height = _merge(rows, weights, picked, count, allowed, merged, sums, size)
            _index(merged, height, allowed, pointer(frame_columns, end * size), size)
            below[FIRST], below[HEIGHT], below[EXTENT] = end, height, -1
            steps -= 4 * count * size
        level += 1
    return found, level + 1, steps


@inline
def _pick(
    column: Pointer, span: int, extent: np.uint64, weights: Pointer, picked: Pointer
) -> tuple[int, int]:
    """List the extent's rows that have an attribute. Returns their number and their weight."""
    count = support = 0
    for w in range(span):
        left = column[w] & extent
        while left:
            row = 64 * w + lowest_bit(left)
            left &= left - _ONE
            picked[count] = row
            count += 1
            support += weights[row]
    return count, support


@inline
def _close(
    rows: Pointer,
    picked: Pointer,
    count: int,
    parent: Pointer,
    word: int,
    bit: np.uint64,
    child: Pointer,
    size: int,
) -> bool:
    """Fill in the child's sets from the picked rows, unless it belongs to another parent."""
    for w in range(size):
        common, once, twice = _ALL, _NONE, _NONE
        for i in range(count):
            row = rows[picked[i] * size + w]
            common &= row
            twice |= once & row
            once |= row
        lower = _ALL if w < word else bit - _ONE if w == word else _NONE
        added, allowed = common & ~parent[w], parent[size + w]
        if added & (lower | ~allowed):
            # What comes with a barred attribute here does so in the whole subtree.
            parent[size + word] &= ~bit if added & ~allowed else _ALL
            return False
        allowed &= once & ~common & ~lower
        child[w], child[size + w], child[2 * size + w] = common, allowed, allowed & twice
    return True


@inline
def _plan(rows: Pointer, picked: Pointer, count: int, sets: Pointer, size: int) -> bool:
    """Complete the attributes to try, and tell whether there are any.

    One that a single row has closes to that row, so it is worth a try only as the row's lowest.
    """
    for i in range(count):
        for w in range(size):
            rest = rows[picked[i] * size + w] & ~sets[w]
            if rest or size == 1:
                sets[2 * size + w] |= rest & ~(rest - _ONE) & sets[size + w]
                break
    to_try = _NONE
    for w in range(size):
        to_try |= sets[2 * size + w]
    return bool(to_try)


@inline
def _merge(
    rows: Pointer,
    weights: Pointer,
    picked: Pointer,
    count: int,
    allowed: Pointer,
    merged: Pointer,
    sums: Pointer,
    size: int,
) -> int:
    """Copy the picked rows, intersecting neighbours that agree on the allowed attributes."""
    last, previous, weight = -1, picked[0], 0
    for i in range(count):
        row = picked[i]
        differs = np.uint64(i == 0)
        for w in range(size):
            differs |= (rows[row * size + w] ^ rows[previous * size + w]) & allowed[w]
        fresh = np.int64(differs != 0)  # Used as a number, as a branch on it would often miss.
        last += fresh
        for w in range(size):
            kept = merged[last * size + w] | np.uint64(-fresh)
            merged[last * size + w] = kept & rows[row * size + w]
        weight = (weight & (fresh - 1)) + weights[row]
        sums[last], previous = weight, row
    return last + 1


@inline
def _index(rows: Pointer, height: int, wanted: Pointer, columns: Pointer, size: int) -> None:
    """Write the columns of the wanted attributes."""
    span = (height + 63) >> 6
    for block in range(span):
        for w in range(size):
            left = wanted[w]
            if not left:
                continue
            while left:
                columns[(64 * w + lowest_bit(left)) * span + block] = _NONE
                left &= left - _ONE
            for row in range(64 * block, min(64 * block + 64, height)):
                left = rows[row * size + w] & wanted[w]
                while left:
                    at = (64 * w + lowest_bit(left)) * span + block
                    columns[at] |= _ONE << np.uint64(row & 63)
                    left &= left - _ONE
