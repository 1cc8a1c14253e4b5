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
# below it, and those that it has yet to try. An attribute that may not be added is *barred*.
SETS, ALLOWED, TO_TRY = 3, 1, 2
# Each level's frame: its first row, its number of rows, and which of them are in the extent.
FIELDS = 3
FIRST, HEIGHT, EXTENT = range(FIELDS)

_NONE, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)
_IN_REGISTERS = 4  # words; longer rows are taken one by one, in vectors
_WORTH_MERGING = 16
_STEPS_A_TRY = 16


@kernel
def descend(
    given_rows: Words,
    given_weights: NDArray[np.int64],
    given_columns: Words,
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
    found, level, indexed = 0, 0, -1
    while level >= 0:
        sets, frame = pointer(stack, level * SETS * size), pointer(frames, level * FIELDS)
        word = size - 1
        while word > 0 and not sets[2 * size + word]:
            word -= 1
        if not sets[2 * size + word]:
            level -= 1
            continue
        first, height = frame[FIRST], frame[HEIGHT]
        span = (height + 63) >> 6
        end = first + 64 * span if level else 0
        full = found == len(found_sets) and found > 0
        if steps < 0 or full or end + 64 * span > len(frame_rows) or level + 1 == len(frames):
            break

        to_try = sets[2 * size + word]
        place = highest_bit(to_try)
        bit = _ONE << np.uint64(place)
        sets[2 * size + word] ^= bit
        rows = pointer(frame_rows, first * size) if level else pointer(given_rows, 0)
        weights = pointer(frame_weights, first) if level else pointer(given_weights, 0)
        columns = pointer(frame_columns, first * size + 64 * word * span)
        if not level:
            # The given rows may be very many, so they get their columns a word at a time.
            columns = pointer(given_columns, 0)
            if word != indexed:
                _index(pointer(rows, word), height, to_try, columns, size)
                indexed, steps = word, steps - 4 * height
        column = pointer(columns, place * span)
        count, support = _pick(column, span, np.uint64(frame[EXTENT]), weights, picked)
        steps -= _STEPS_A_TRY + span + count * (size - word)
        if support < min_support:
            sets[size + word] &= ~bit  # It is rarer still below.
            continue
        child = pointer(stack, (level + 1) * SETS * size)
        steps -= size
        _combine(rows, picked, count, sets, word if size > _IN_REGISTERS else 0, child, size)
        if not _is_canonical(sets, word, bit, child, size):
            continue

        if len(found_sets):
            found_supports[found] = support
            found_set = pointer(found_sets, found * size)
            for w in range(size):
                found_set[w] = child[w]
        found += 1
        if not _plan(rows, picked, count, sets, word, bit, child, size):
            continue

        below = pointer(frames, (level + 1) * FIELDS)
        if level and span == 1 and count < _WORTH_MERGING:
            below[FIRST], below[HEIGHT], below[EXTENT] = first, height, frame[EXTENT] & column[0]
        else:
            allowed = pointer(stack, ((level + 1) * SETS + 1) * size)
            merged, sums = pointer(frame_rows, end * size), pointer(frame_weights, end)
            height = _merge(rows, weights, picked, count, allowed, merged, sums, size)
            for w in range(size):
                columns = pointer(frame_columns, end * size + w * (height + 63 & ~63))
                _index(pointer(merged, w), height, allowed[w], columns, size)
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
def _combine(
    rows: Pointer,
    picked: Pointer,
    count: int,
    parent: Pointer,
    start: int,
    sets: Pointer,
    size: int,
) -> None:
    """Write the attributes that all, at least one and at least two of the picked rows have.

    The words below `start` need only the first, which is the parent's after a few rows as a rule.
    """
    row, other = pointer(rows, picked[0] * size), pointer(rows, picked[count - 1] * size)
    for w in range(size if size > _IN_REGISTERS else 0):
        sets[w] = sets[2 * size + w] = row[w] & other[w]
        sets[size + w] = row[w] | other[w]
    for i in range(1, count - 1 if start else 0):
        row, added = pointer(rows, picked[i] * size), _NONE
        for w in range(start):
            sets[w] &= row[w]
            added |= sets[w] ^ parent[w]
        if not added:
            break
    if size - start <= _IN_REGISTERS:
        for w in range(start, size):
            common, once, twice = _ALL, _NONE, _NONE
            for i in range(count):
                word = rows[picked[i] * size + w]
                common, once, twice = common & word, once | word, twice | once & word
            sets[w], sets[size + w], sets[2 * size + w] = common, once, twice
        return
    for i in range(1, count - 1):
        row = pointer(rows, picked[i] * size)
        for w in range(start, size):
            word, once = row[w], sets[size + w]
            sets[w] &= word
            sets[size + w] = once | word
            sets[2 * size + w] |= once & word


@inline
def _is_canonical(parent: Pointer, word: int, bit: np.uint64, child: Pointer, size: int) -> bool:
    """Whether the closure in `child` adds nothing barred, and nothing lower than this attribute."""
    barred = lower = _NONE
    for w in range(size):
        added = child[w] & ~parent[w]
        barred |= added & ~parent[size + w]
        lower |= added & _lower(w, word, bit)
    # What comes with a barred attribute here does so in the whole subtree.
    parent[size + word] &= ~bit if barred else _ALL
    return not barred | lower


@inline
def _lower(w: int, word: int, bit: np.uint64) -> np.uint64:
    """Word `w` of the set of attributes below `bit` of `word`."""
    return _ALL if w < word else bit - _ONE if w == word else _NONE


@inline
def _plan(
    rows: Pointer,
    picked: Pointer,
    count: int,
    parent: Pointer,
    word: int,
    bit: np.uint64,
    child: Pointer,
    size: int,
) -> bool:
    """Turn what `_combine` wrote into the child's sets, and tell whether it has anything to try.

    An attribute of a single row closes to that row, so it is worth a try only as the row's lowest.
    Among many rows, finding those would cost more than trying all.
    """
    to_try, unsure = _NONE, _ALL if count > 64 else _NONE
    for w in range(size):
        allowed = parent[size + w] & child[size + w] & ~child[w] & ~_lower(w, word, bit)
        child[size + w], child[2 * size + w] = allowed, allowed & (child[2 * size + w] | unsure)
        to_try |= child[2 * size + w]
    for i in range(0 if unsure else count):
        for w in range(size):
            rest = rows[picked[i] * size + w] & ~child[w]
            if rest or size == 1:
                lowest = rest & ~(rest - _ONE) & child[size + w]
                child[2 * size + w] |= lowest
                to_try |= lowest
                break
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
    start = 0
    while size > _IN_REGISTERS and not allowed[start]:
        start += 1
    last, previous, weight = -1, picked[0], 0
    for i in range(count):
        row = picked[i]
        differs = np.uint64(i == 0)
        for w in range(start, size):
            differs |= (rows[row * size + w] ^ rows[previous * size + w]) & allowed[w]
        fresh = int(differs != 0)  # Used as a number, as a branch on it would often miss.
        last += fresh
        for w in range(size):
            kept = merged[last * size + w] | np.uint64(-fresh)
            merged[last * size + w] = kept & rows[row * size + w]
        weight = (weight & (fresh - 1)) + weights[row]
        sums[last], previous = weight, row
    return last + 1


@inline
def _index(rows: Pointer, height: int, wanted: np.uint64, columns: Pointer, size: int) -> None:
    """Write the wanted columns of one word of each row."""
    span = (height + 63) >> 6 if wanted else 0
    for block in range(span):
        some, count = pointer(rows, 64 * block * size), min(64, height - 64 * block)
        # Rows of one word are read in vectors. Longer ones are mostly sparse, and go by crosses.
        left = wanted
        while left:
            place, column = lowest_bit(left), _NONE
            left &= left - _ONE
            for i in range(count if size == 1 else 0):
                column |= (some[i] >> np.uint64(place) & _ONE) << np.uint64(i)
            columns[place * span + block] = column
        for i in range(0 if size == 1 else count):
            left = some[i * size] & wanted
            while left:
                columns[lowest_bit(left) * span + block] |= _ONE << np.uint64(i)
                left &= left - _ONE
