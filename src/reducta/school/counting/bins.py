"""Marks, numbers and averages as bins of one byte. Model files store these, so they are fixed."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from reducta.errors import ReductaError
from reducta.jit import kernel
from reducta.messages import Message
from reducta.school.gradebook import MISSED, PASSING_SHARE, UNKNOWN, Column

Codes = NDArray[np.uint8]
Cells = NDArray[np.float64]

NO_CODE = 255  # unknown
AVERAGE_BINS = 200  # from nothing to full marks
SLACK = 1e-9  # keeps a mark that is on a line from slipping under it in floating point

_MOST_THRESHOLDS = 20  # round ones, up to the maximum of a mark

# A number has no maximum to bin by, so its bins widen as it grows.
_NUMBER_FLOORS = np.concatenate(
    (
        [-1e300, -100, -10, -5, -2, -1],
        np.arange(0, 40) / 10,
        np.arange(8, 20) / 2,
        np.arange(10, 100),
        *(np.arange(10, 100, 2 if power < 2 else 5) * 10**power for power in range(1, 5)),
    )
)


def pass_share(mark: Column) -> float:
    """The pass mark as a share of the maximum, for where a guess will do."""
    return PASSING_SHARE if mark.pass_mark is None else mark.pass_mark / mark.maximum


@lru_cache(maxsize=1024)
def round_step(maximum: float) -> float:
    """The distance between a column's round thresholds: 5 out of 100, 1 out of 20."""
    steps = (digit * 10.0**power for power in range(-6, 300) for digit in (1, 2, 5))
    return next(round(step, 6) for step in steps if _MOST_THRESHOLDS * step >= maximum - SLACK)


def bin_width(maximum: float) -> float:
    """Whole points, or finer on a short scale and coarser on a very long one."""
    step = round_step(maximum)
    return min(step, 1.0) if step <= 10 else step / 10


class Binning(ABC):
    """A way to put cells into bins."""

    @abstractmethod
    def codes(self, column: Column, cells: Cells) -> Codes:
        """Each cell's bin. What it gives for an unknown cell is overwritten."""

    @abstractmethod
    def floors(self, column: Column, codes: Codes) -> Cells:
        """The least value in each bin."""

    def averaged(self, columns: Sequence[Column]) -> list[int]:
        """The columns after which the running average gets a bin too."""
        return []

    def takes(self, column: Column, source: str) -> bool:
        """Whether it has bins for such a column."""
        return True


class PassOrFail(Binning):
    """0 for failed or missed, and 1 for passed."""

    def codes(self, column: Column, cells: Cells) -> Codes:
        assert column.pass_mark is not None
        return (cells >= column.pass_mark - SLACK).view(np.uint8)

    def floors(self, column: Column, codes: Codes) -> Cells:
        return np.array([MISSED, plain(column.pass_mark or 0), UNKNOWN]).take(codes, mode="clip")

    def takes(self, column: Column, source: str) -> bool:
        if column.kind == "mark" and column.pass_mark is None:
            message = Message("model.needs_pass_mark", source=source, name=column.name)
            raise ReductaError(message, "pass_mark")
        return column.kind == "mark"


class Points(Binning):
    """About a point to a bin, after bin 0 for missed. Numbers and categories have bins too."""

    def codes(self, column: Column, cells: Cells) -> Codes:
        if column.kind == "mark":
            codes = np.empty(len(cells), np.uint8)
            _bin_marks(_frozen(cells), bin_width(column.maximum), codes)
            return codes
        if column.kind in ("number", "sign"):
            return (np.searchsorted(_NUMBER_FLOORS, cells + SLACK, "right") - 1).astype(np.uint8)
        return np.fmax(cells, 0).astype(np.uint8)

    def averaged(self, columns: Sequence[Column]) -> list[int]:
        return [place for place, column in enumerate(columns) if column.kind == "mark"]

    def floors(self, column: Column, codes: Codes) -> Cells:
        floors = np.full(NO_CODE + 1, UNKNOWN)
        if column.kind == "mark":
            floors[:NO_CODE] = np.arange(-1, NO_CODE - 1) * bin_width(column.maximum)
            floors[0] = MISSED
        elif column.kind in ("number", "sign"):
            floors[: len(_NUMBER_FLOORS)] = _NUMBER_FLOORS
        else:
            floors[: len(column.labels)] = range(len(column.labels))
        return floors.round(6).take(codes)


def plain(number: float) -> float:
    """60 and 7.5, not 60.0 and 7.500000001."""
    number = round(float(number), 6)
    return int(number) if number.is_integer() else number


def average(columns: Sequence[Column], cells: Cells) -> Cells:
    """Of the marks among [columns, students] of cells: the weighted mean share of the maximum.

    Missed work counts as 0, and unknown work is left out.
    """
    sums = np.zeros((2, cells.shape[1]))
    for at in Points().averaged(columns):
        _add(columns[at], cells[at], sums)
    with np.errstate(invalid="ignore"):
        mean: Cells = sums[0] / sums[1]
    return mean


def bin_averages(columns: Sequence[Column], cells: Sequence[Cells]) -> list[Codes]:
    """The bins of the `average` after each mark."""
    sums = np.zeros((2, len(cells[0]) if cells else 0))
    return [_add(column, marks, sums) for column, marks in zip(columns, cells, strict=True)]


def _add(column: Column, marks: Cells, sums: Cells) -> Codes:
    divisor = column.maximum / column.weight if column.weight else np.inf
    bins = np.empty(len(marks), np.uint8)
    _add_marks(_frozen(marks), divisor, float(column.weight), sums[0], sums[1], bins)
    return bins


def _frozen(cells: Cells) -> Cells:
    """Numba would compile a kernel again for each layout, and for arrays that may be written."""
    view = np.ascontiguousarray(cells).view()
    view.flags.writeable = False
    return view


@kernel
def _add_marks(
    marks: Cells, divisor: float, weight: float, total: Cells, known: Cells, bins: Codes
) -> None:
    for row in range(len(marks)):
        total[row] += marks[row] / divisor if marks[row] > 0 else 0.0
        known[row] += 0.0 if np.isnan(marks[row]) else weight
        place = total[row] / known[row] * AVERAGE_BINS + SLACK
        bins[row] = np.int32(min(place, NO_CODE - 1) if known[row] else NO_CODE)


@kernel
def _bin_marks(marks: Cells, width: float, bins: Codes) -> None:
    for row in range(len(marks)):
        place = min(marks[row] / width + (1 + SLACK), NO_CODE - 1) if marks[row] > 0 else 1.0
        bins[row] = np.int32(0.0 if marks[row] == MISSED else place)
