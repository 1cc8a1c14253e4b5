"""Indiscernibility when a missing value matches anything.

Kryszkiewicz, "Rough set approach to incomplete information systems" (1998). The relation is not
transitive, so it has no partition: sorted rows serve as a trie, which each row walks by its own
values and the missing ones.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from reducta import work
from reducta.jit import inline, kernel
from reducta.rough.coding import MISSING, Codes
from reducta.rough.distinct import COMPARING, Index
from reducta.rough.relation import SAMPLE, Amounts, Flags, Relation, refine

_STEPS = 5_000_000  # cells compared between two chances to hear Ctrl-C
_FEW = 8  # rows that are quicker compared than searched
_SUSPECTS = 8  # rows whose conflicts are sampled


class Tolerance(Relation):
    """Which distinct rows a subset of attributes cannot tell apart. Missing matches anything."""

    def __init__(self, equality: Relation, decided: bool) -> None:
        super().__init__(equality.columns, equality.packed, equality.decisions, equality.region)
        everything = np.ones(self.width, np.bool_)
        # Without a decision, a row keeps its place while the rows alike grow no more.
        self._sizes = None if decided else self._count_alike(everything)
        if decided:
            self.region = self.pure(everything, self.decisions)

    @staticmethod
    def differ(one: Codes, other: Codes) -> Flags:
        differ: Flags = (one != other) & (one != MISSING) & (other != MISSING)
        return differ

    def pure(self, subset: Flags, labels: NDArray[Any]) -> Flags:
        return ~np.isnan(self._walk(subset, labels, np.ones(len(labels))))

    def weigh(self, subset: Flags, weights: NDArray[Any]) -> Amounts:
        return self._walk(subset, np.zeros(len(weights), np.int32), weights)

    def positive(self, subset: Flags) -> Flags:
        if self._sizes is None:
            return super().positive(subset)
        kept: Flags = self._count_alike(subset) == self._sizes
        return kept

    def conflicts(self, subset: Flags) -> Index:
        lost = np.flatnonzero(self._some_lost(subset))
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

    def _some_lost(self, subset: Flags) -> Flags:
        """Rows that the subset takes out of the positive region: some of them, if there are any."""
        if self._sizes is not None:
            return ~self.positive(subset)
        sums = self._walk(subset, self.decisions, np.ones(len(self.region)), self.region)
        return self.region & np.isnan(sums)

    def _count_alike(self, subset: Flags) -> Amounts:
        return self.weigh(subset, np.ones(len(self.decisions)))

    def _walk(
        self,
        subset: Flags,
        labels: NDArray[Any],
        weights: NDArray[Any],
        watched: Flags | None = None,
    ) -> Amounts:
        """For each row, the weight of the rows alike, or NaN if one of them has another label.

        The walk ends early, leaving zeros, once a `watched` row has its NaN.
        """
        parts, firsts = refine(self.partition(subset)[0], labels)
        columns = self.columns[subset].take(firsts, axis=1)
        # Columns with few gaps come first, where they cut the most branches.
        columns = columns[np.argsort((columns == MISSING).sum(axis=1), kind="stable")]
        order = np.lexsort(columns[::-1]) if len(columns) else np.arange(len(firsts))
        rows = np.ascontiguousarray(columns.T[order])
        sorted_labels = labels[firsts[order]].astype(np.int32)
        sorted_weights = np.bincount(parts, weights).astype(np.float64)[order]
        sums, done = np.zeros(len(rows)), 0
        places = np.argsort(order).take(parts)
        alarms = places[:0] if watched is None else places[watched]
        while done < len(rows) and not np.isnan(sums.take(alarms)).any():
            work.report(COMPARING, done / len(rows))
            done = _sum_alike(rows, sorted_labels, sorted_weights, done, sums)
        return sums.take(places)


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


@inline
def _sum_range(
    rows: Codes, labels: Index, weights: Amounts, row: int, low: int, high: int, depth: int
) -> float:
    """The sum over a range of rows that are known to match `row` up to `depth`."""
    total = 0.0
    for other in range(low, high):
        alike = True
        for column in range(depth, rows.shape[1]):
            mine, theirs = rows[row, column], rows[other, column]
            alike &= (mine == theirs) | (mine == MISSING) | (theirs == MISSING)
        if alike:
            total += weights[other] if labels[other] == labels[row] else np.nan
    return total


@kernel
def _sum_alike(rows: Codes, labels: Index, weights: Amounts, row: int, sums: Amounts) -> int:
    """Fill in `sums` for a slice of rows from `row` on, and return the next row."""
    width = rows.shape[1]
    stack = np.empty((width + 2, 3), np.int64)  # ranges of rows alike up to a depth
    steps = 0
    while row < len(rows) and steps < _STEPS:
        stack[0, 0], stack[0, 1], stack[0, 2] = 0, len(rows), 0
        top = 1
        while top and sums[row] >= 0:
            top -= 1
            low, high, depth = stack[top, 0], stack[top, 1], stack[top, 2]
            steps += _FEW
            if depth == width or high - low <= _FEW:
                sums[row] += _sum_range(rows, labels, weights, row, low, high, depth)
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
