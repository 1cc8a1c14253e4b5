"""Indiscernibility when a missing value matches anything.

Kryszkiewicz, "Rough set approach to incomplete information systems" (1998). The relation is not
transitive, so it has no partition: sorted rows serve as a trie, which each row walks by its own
values and the missing ones.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from reducta import work
from reducta.jit import kernel
from reducta.messages import Message
from reducta.rough.coding import MISSING, Codes
from reducta.rough.distinct import Index
from reducta.rough.relation import SAMPLE, Amounts, Flags, Packed, Relation, refine

_STEPS = 5_000_000  # cells compared between two chances to hear Ctrl-C
_FEW = 8  # rows that are quicker compared than searched
_SUSPECTS = 8  # rows whose conflicts are sampled


class Tolerance(Relation):
    """Which distinct rows a subset of attributes cannot tell apart. Missing matches anything."""

    def __init__(self, equality: Relation, decided: bool) -> None:
        self.columns: Codes = equality.columns
        self.packed: Packed = equality.packed
        self.decisions = equality.decisions
        self.width = equality.width
        everything = np.ones(self.width, np.bool_)
        # Without a decision, a row keeps its place while the rows alike grow no more.
        self._sizes = None if decided else self._count_alike(everything)
        self.region = self.pure(everything, self.decisions) if decided else equality.region

    @staticmethod
    def differ(one: Codes, other: Codes) -> Flags:
        differ: Flags = (one != other) & (one != MISSING) & (other != MISSING)
        return differ

    def pure(self, subset: Flags, labels: NDArray[Any]) -> Flags:
        agreeing, total = self._walk(subset, labels, np.ones(len(labels)), exact=False)
        pure: Flags = agreeing == total
        return pure

    def weigh(
        self, subset: Flags, labels: NDArray[Any], weights: NDArray[Any]
    ) -> tuple[Amounts, Amounts]:
        return self._walk(subset, labels, weights, exact=True)

    def positive(self, subset: Flags) -> Flags:
        if self._sizes is None:
            return super().positive(subset)
        kept: Flags = self._count_alike(subset) == self._sizes
        return kept

    def conflicts(self, subset: Flags) -> Index:
        lost = np.flatnonzero(self.region & ~self.positive(subset))
        pairs = [np.empty((0, 2), np.int32)]
        for row in lost[:: len(lost) // _SUSPECTS + 1]:
            rivals = np.flatnonzero(
                self.alike(subset, row) & (self.decisions != self.decisions[row])
            )
            distances = self.differ(self.columns[:, rivals], self.columns[:, row, None]).sum(axis=0)
            order = np.argsort(distances, kind="stable")
            nearest = rivals[order[distances[order] > 0][: SAMPLE // _SUSPECTS]]
            pairs.append(np.column_stack([np.full_like(nearest, row), nearest]))
        return np.concatenate(pairs, dtype=np.int32)

    def _count_alike(self, subset: Flags) -> Amounts:
        ones = np.ones(len(self.decisions))
        return self.weigh(subset, ones, ones)[1]

    def _walk(
        self, subset: Flags, labels: NDArray[Any], weights: NDArray[Any], exact: bool
    ) -> tuple[Amounts, Amounts]:
        """As `weigh`; unless `exact`, a row stops at the first other label that it meets."""
        parts, firsts = refine(self.partition(subset)[0], labels)
        columns = self.columns[subset].take(firsts, axis=1)
        # Columns with few gaps come first, where they cut the most branches.
        columns = columns[np.argsort((columns == MISSING).sum(axis=1), kind="stable")]
        order = np.lexsort(columns[::-1]) if len(columns) else np.arange(len(firsts))
        rows = np.ascontiguousarray(columns.T[order])
        sorted_labels = labels[firsts[order]].astype(np.int32)
        sorted_weights = np.bincount(parts, weights).astype(np.float64)[order]
        sums, done = np.zeros((2, len(rows))), 0
        while done < len(rows):
            work.report(Message("table.comparing"), done / len(rows))
            done = _sum_alike(rows, sorted_labels, sorted_weights, exact, done, sums)
        agreeing, total = sums[:, np.argsort(order).take(parts)]
        return agreeing, total


@kernel
def _reach(rows: Codes, depth: int, low: int, high: int, code: int) -> int:
    """The first row from `low` to `high` with `code` or more at `depth`."""
    while low < high:
        middle = (low + high) // 2
        if rows[middle, depth] < code:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _sum_alike(
    rows: Codes, labels: Index, weights: Amounts, exact: bool, row: int, sums: Amounts
) -> int:
    """Fill in `sums` for a slice of rows from `row` on, and return the next row."""
    width = rows.shape[1]
    stack = np.empty((width + 2, 3), np.int64)  # ranges of rows alike up to a depth
    steps = 0
    while row < len(rows) and steps < _STEPS:
        stack[0, 0], stack[0, 1], stack[0, 2] = 0, len(rows), 0
        top = 1
        while top and (exact or sums[0, row] == sums[1, row]):
            top -= 1
            low, high, depth = stack[top, 0], stack[top, 1], stack[top, 2]
            steps += _FEW
            if depth == width or high - low <= _FEW:
                for other in range(low, high):
                    alike = True
                    for column in range(depth, width):
                        mine, theirs = rows[row, column], rows[other, column]
                        alike &= (mine == theirs) | (mine == MISSING) | (theirs == MISSING)
                    if alike:
                        sums[0, row] += weights[other] if labels[other] == labels[row] else 0.0
                        sums[1, row] += weights[other]
                steps += (high - low) * (1 + (width - depth) // 8)
                continue
            # Take the range's first run of one code. It and the rest are each worth a visit
            # only as far as they match the row.
            code, first = np.int64(rows[row, depth]), np.int64(rows[low, depth])
            if code != MISSING and first != MISSING:
                low, first = _reach(rows, depth, low, high, code), code
                high = _reach(rows, depth, low, high, code + 1)
            end = _reach(rows, depth, low, high, first + 1)
            if end < high:
                stack[top, 0], stack[top, 1], stack[top, 2] = end, high, depth
                top += 1
            stack[top, 0], stack[top, 1], stack[top, 2] = low, end, depth + 1
            top += 1
        row += 1
    return row
