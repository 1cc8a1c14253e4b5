"""Equal rows, found by hashing. Merging, partitions and the test of a reduct all rest on this."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reducta import work
from reducta.jit import inline, kernel
from reducta.messages import Message

Rows = NDArray[np.unsignedinteger[Any]]  # [rows, words], C-contiguous
Index = NDArray[np.int32]

SLICE = 1 << 23  # words of rows between two chances to hear Ctrl-C
_BATCH = 128
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
COMPARING = Message("table.comparing")


def merge_rows(
    codes: NDArray[np.uint8], weights: NDArray[Any] | None = None
) -> tuple[NDArray[np.uint8], NDArray[Any]]:
    """The distinct rows in first-seen order, and their summed weights (counts, without weights).

    >>> distinct, counts = merge_rows(np.array([[1, 2], [0, 2], [1, 2]], np.uint8))
    >>> distinct.tolist(), counts.tolist()
    ([[1, 2], [0, 2]], [2, 1])
    """
    codes = np.ascontiguousarray(codes)
    blocks, firsts = number_rows(codes)
    return codes.take(firsts, axis=0), add_weights(blocks, weights, len(firsts))


def add_weights(blocks: Index, weights: NDArray[Any] | None, count: int) -> NDArray[Any]:
    """The weight of each of `count` blocks: int64 if the weights are whole, else float64."""
    sums = np.bincount(blocks, weights, count)
    whole = weights is None or weights.dtype.kind in "biu"
    return sums.astype(np.int64 if whole else np.float64, copy=False)


def number_rows(rows: Rows, mask: Rows | None = None) -> tuple[Index, Index]:
    """Each row's block, numbered in first-seen order, and each block's first row.

    Rows share a block when they agree on the bits of `mask`, by default on all.
    """
    if mask is None:
        mask = ~np.zeros(rows.shape[1], rows.dtype)
    slots = _slots(len(rows))
    blocks, firsts = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
    count = 0
    for start, stop in slices(*rows.shape):
        count = _number(rows, mask, slots, start, stop, blocks, firsts, count)
    return blocks, firsts[:count]


def clashing_pairs(rows: Rows, mask: Rows, labels: Index, limit: int) -> Index:
    """Up to `limit` pairs of rows that agree on `mask` and differ in label: none only if none."""
    slots, pairs = _slots(len(rows)), np.empty((limit, 2), np.int32)
    count = 0
    for start, stop in slices(*rows.shape):
        count = _clashes(rows, mask, slots, start, stop, labels, pairs)
        if count:
            break
    return pairs[:count]


def slices(rows: int, width: int) -> Iterator[tuple[int, int]]:
    """Ranges of rows that each take a small part of a second, with progress between them."""
    step = SLICE // (width + 3) + 1
    for start in range(0, rows, step):
        if start:
            work.report(COMPARING, start / rows)
        yield start, min(rows, start + step)


def _slots(rows: int) -> NDArray[np.uint32]:
    """An empty hash table that stays at most half full."""
    return np.zeros(2 << rows.bit_length(), np.uint32)


@inline
def _agree(rows: Rows, mask: Rows, one: int, other: int) -> bool:
    difference = np.uint64(0)
    for word in range(rows.shape[1]):
        difference |= (rows[one, word] ^ rows[other, word]) & mask[word]
    return bool(difference == 0)


@kernel
def _match(rows: Rows, mask: Rows, slots: Any, start: int, stop: int, batch: Any) -> None:
    """Leave in `batch[0]` the first row that agrees with each row from `start` to `stop`.

    A slot holds a row's number plus one, and in its spare bits more of the row's hash, which
    saves most looks at rows that only collide.
    """
    last = len(slots) - 1
    row_bits = last >> 1
    for row in range(start, stop):
        mixed = _GOLDEN
        for word in range(rows.shape[1]):
            mixed = (mixed ^ np.uint64(rows[row, word] & mask[word])) * _GOLDEN
            mixed ^= mixed >> np.uint64(32)
        batch[0, row - start] = (mixed * _GOLDEN) >> np.uint64(32)
    # Loads that no branch waits for miss the cache all at once, and not one after another.
    for item in range(stop - start):
        batch[1, item] = slots[np.uint64(batch[0, item] & last)]
    for row in range(start, stop):
        slot = batch[0, row - start] & last
        tag = batch[0, row - start] & ~row_bits
        while True:
            entry = slots[np.uint64(slot)]
            if entry == 0:
                slots[np.uint64(slot)] = tag | (row + 1)
                first = row
                break
            first = (entry & row_bits) - 1
            if entry & ~row_bits == tag and _agree(rows, mask, row, first):
                break
            slot = (slot + 1) & last
        batch[0, row - start] = first


@kernel
def _number(
    rows: Rows,
    mask: Rows,
    slots: Any,
    start: int,
    stop: int,
    blocks: Index,
    firsts: Index,
    count: int,
) -> int:
    batch = np.empty((2, _BATCH), np.int64)
    for low in range(start, stop, _BATCH):
        high = low + _BATCH if low + _BATCH < stop else stop
        _match(rows, mask, slots, low, high, batch)
        for row in range(low, high):
            first = batch[0, row - low]
            if first == row:
                firsts[count] = row
                blocks[row] = count
                count += 1
            else:
                blocks[row] = blocks[first]
    return count


@kernel
def _clashes(
    rows: Rows, mask: Rows, slots: Any, start: int, stop: int, labels: Index, pairs: Index
) -> int:
    batch = np.empty((2, _BATCH), np.int64)
    count = 0
    for low in range(start, stop, _BATCH):
        high = low + _BATCH if low + _BATCH < stop else stop
        _match(rows, mask, slots, low, high, batch)
        for row in range(low, high):
            first = batch[0, row - low]
            if labels[first] != labels[row]:
                pairs[count, 0] = first
                pairs[count, 1] = row
                count += 1
                if count == len(pairs):
                    return count
    return count
