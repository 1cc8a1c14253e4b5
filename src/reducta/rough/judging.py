"""Conditions put to columns of cells."""

from collections.abc import Hashable, Mapping, Sequence
from math import inf, nextafter

import numpy as np
from numpy.typing import NDArray

from reducta.jit import kernel
from reducta.rough.cells import Column
from reducta.rough.rule import Condition

_EQUALITIES = ("==", "!=")


class Judge:
    """Tells where each of some conditions holds. If `lenient`, all hold for a missing value."""

    def __init__(self, conditions: Sequence[Condition], lenient: bool) -> None:
        self._conditions, self._lenient = conditions, lenient
        self._equalities = [at for at, test in enumerate(conditions) if test.op in _EQUALITIES]
        self._measured: dict[Hashable, int] = {}  # the attributes that are read as numbers
        ranged = [(at, test) for at, test in enumerate(conditions) if test.op not in _EQUALITIES]
        places = [
            (at, self._measured.setdefault(test.attribute, len(self._measured)))
            for at, test in ranged
        ]
        self._places = np.array(places, np.int64).reshape(-1, 2)
        self._ranges = np.array([_range(test) for _, test in ranged]).reshape(-1, 2)

    def flags(self, columns: Mapping[Hashable, Column], rows: slice) -> NDArray[np.bool_]:
        """[conditions, rows]: where each condition holds."""
        flags = np.empty((len(self._conditions), rows.stop - rows.start), bool)
        for number in self._equalities:
            condition = self._conditions[number]
            flags[number] = self._compare(condition, columns[condition.attribute], rows)
        if self._measured:
            numbers = np.empty((len(self._measured), flags.shape[1]))
            for name, place in self._measured.items():
                numbers[place] = columns[name].numbers(rows)
            _mark(numbers, self._places, self._ranges, self._lenient, flags)
        return flags

    def _compare(self, condition: Condition, column: Column, rows: slice) -> NDArray[np.bool_]:
        value = condition.value
        holds = column.missing(rows) if value is None else column.equal(rows, value)
        if condition.op == "!=":
            holds = ~(holds | column.missing(rows))
        return holds | column.missing(rows) if self._lenient else holds


def _range(condition: Condition) -> tuple[float, float]:
    """The least and greatest numbers that pass. A missed assessment is -inf, below any mark."""
    if condition.op == "<":
        return -inf, nextafter(float(condition.value), -inf)
    if condition.op == ">=":
        return float(condition.value), inf
    return (-inf, -inf) if condition.op == "missed" else (nextafter(-inf, 0), inf)


@kernel
def _mark(
    numbers: NDArray[np.float64],
    places: NDArray[np.int64],
    ranges: NDArray[np.float64],
    lenient: bool,
    flags: NDArray[np.bool_],
) -> None:
    for test in range(len(places)):
        holds, cells = flags[places[test, 0]], numbers[places[test, 1]]
        low, high = ranges[test, 0], ranges[test, 1]
        for row in range(len(cells)):
            cell = cells[row]
            holds[row] = ((low <= cell) & (cell <= high)) | (lenient & (cell != cell))
