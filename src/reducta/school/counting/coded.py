"""A column as its few distinct cells and who has which, so that each is read and binned once."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.jit import kernel
from reducta.school.counting.bins import Cells
from reducta.school.gradebook import Column, Gradebook

_EMPTY = 255
_SLOT_BITS = 15  # room for every mark from 0.00 to 150.00 in a table that stays half empty


@dataclass(frozen=True, eq=False)
class Coding:
    picks: NDArray[np.uint8] | NDArray[np.uint16]  # per student: a place among the distinct cells
    firsts: NDArray[np.int64]  # per distinct cell: its first student
    counts: NDArray[np.int64]  # and how many have it


@dataclass(frozen=True, eq=False)
class CodedBook(Gradebook):
    """A part of a class. For a column with a coding, `cells` has only the distinct ones."""

    codings: Mapping[Column, Coding] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Marks:
    """A column's cells, distinct if there is a coding and else one for each student."""

    values: Cells
    coding: Coding | None = None

    @classmethod
    def of(cls, book: Gradebook, column: Column, values: Cells) -> "Marks":
        """`values` follow from the book's cells of `column`, one by one."""
        return cls(values, book.codings.get(column) if isinstance(book, CodedBook) else None)

    def at(self, students: NDArray[Any] | slice = slice(None)) -> Cells:
        """The cells of some students, by default all."""
        if self.coding is None:
            return self.values[students]
        return self.values.take(self.coding.picks[students])

    def total(self, amounts: NDArray[Any]) -> int:
        """Add up over the students an amount that is given for each of `values`."""
        return int(amounts.sum() if self.coding is None else amounts @ self.coding.counts)

    def push(self, keys: NDArray[np.uint64], bins: NDArray[np.uint8]) -> None:
        """Shift into each student's key two bits: the lowest of the bin of their value."""
        if self.coding is None:
            keys[:] = keys << 2 | bins & 3
        else:
            _push(keys, bins & 3, self.coding.picks)


def for_each_student(book: Gradebook) -> Gradebook:
    """The same book, with a cell for each student in every column."""
    if not isinstance(book, CodedBook):
        return book
    cells = (Marks.of(book, *pair).at() for pair in zip(book.columns, book.cells, strict=True))
    return replace(book, cells=tuple(cells), codings={})


def code(cells: pl.Series) -> Coding | None:
    """None if too many cells differ. Numbers go by their bits where they can, else by a hash."""
    if cells.dtype.is_integer() and _fits_a_byte(cells):
        return _code_bytes(cells.cast(pl.UInt8).fill_null(_EMPTY).to_numpy())
    keys = cells.fill_null(np.nan) if cells.dtype.is_float() else cells.hash()
    bits = keys.to_numpy()
    picks = np.empty(len(cells), np.uint16)
    firsts, counts = np.zeros((2, 1 << (_SLOT_BITS - 1)), np.int64)
    slots, seen = np.zeros(1 << _SLOT_BITS, np.uint16), np.empty(len(firsts), np.uint64)
    count = _code(bits.view(f"u{bits.itemsize}"), slots, seen, picks, firsts, counts)
    return Coding(picks, firsts[:count], counts[:count]) if count >= 0 else None


def _fits_a_byte(cells: pl.Series) -> bool:
    low, high = cells.min(), cells.max()
    return isinstance(low, int) and isinstance(high, int) and low >= 0 and high < _EMPTY


def _code_bytes(picks: NDArray[np.uint8]) -> Coding:
    """Small whole marks are their own picks. A mark that nobody has points at the first student."""
    firsts, counts = np.zeros((2, _EMPTY + 1), np.int64)
    _count_bytes(picks, firsts, counts)
    return Coding(picks, firsts, counts)


@kernel
def _count_bytes(picks: Any, firsts: Any, counts: Any) -> None:
    for row in range(np.uint64(len(picks))):
        if not counts[picks[row]]:
            firsts[picks[row]] = row
        counts[picks[row]] += 1


@kernel
def _code(hashes: Any, slots: Any, seen: Any, picks: Any, firsts: Any, counts: Any) -> int:
    """A slot holds a pick plus one. Unsigned indexes need no test for being negative."""
    count, one, last = 0, np.uint64(1), np.uint64(len(slots) - 1)
    for row in range(np.uint64(len(hashes))):
        value = np.uint64(hashes[row])
        slot = (value * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - _SLOT_BITS)
        while slots[slot] and seen[slots[slot] - one] != value:
            slot = (slot + one) & last
        if not slots[slot]:
            if count == len(seen):
                return -1
            seen[count], firsts[count] = value, row
            count += 1
            slots[slot] = count
        pick = slots[slot] - one
        picks[row] = pick
        counts[pick] += 1
    return count


@kernel
def _push(keys: Any, bits: Any, picks: Any) -> None:
    for row in range(np.uint64(len(keys))):
        keys[row] = keys[row] << np.uint64(2) | bits[picks[row]]
