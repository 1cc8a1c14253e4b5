"""Marks, numbers and averages as bins of one byte. Model files store these, so they are fixed."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from reducta.school.gradebook import MISSED, PASSING_SHARE, UNKNOWN, Column

Codes = NDArray[np.uint8]
Cells = NDArray[np.float64]

NO_CODE = 255  # unknown
AVERAGE_BINS = 200  # from nothing to full marks
SLACK = 1e-9  # keeps a mark that is on a line from slipping under it in floating point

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


def round_step(maximum: float) -> float:
    """The distance between a column's round thresholds: 5 out of 100, 1 out of 20."""
    steps = (digit * 10.0**power for power in range(-6, 300) for digit in (1, 2, 5))
    return next(round(step, 6) for step in steps if 20 * step >= maximum - SLACK)


def bin_width(maximum: float) -> float:
    """Whole points, or finer on a short scale and coarser on a very long one."""
    step = round_step(maximum)
    return min(step, 1.0) if step <= 10 else step / 10


def bin_cells(column: Column, fine: bool, cells: Cells) -> Codes:
    """Coarse bins are 0 for fail and 1 for pass. A mark's fine bins start with 0 for missed."""
    if not fine:
        assert column.pass_mark is not None
        codes = (cells >= column.pass_mark - SLACK).view(np.uint8)
    elif column.kind == "mark":
        bins = np.fmin(cells / bin_width(column.maximum) + (1 + SLACK), NO_CODE - 1)
        codes = bins.clip(1).astype(np.uint8) - (cells == MISSED)
    elif column.kind == "number":
        codes = (np.searchsorted(_NUMBER_FLOORS, cells + SLACK, "right") - 1).astype(np.uint8)
    else:
        codes = np.fmax(cells, 0).astype(np.uint8)
    np.copyto(codes, NO_CODE, where=np.isnan(cells))
    return codes


def bin_floor(column: Column, codes: Codes) -> Cells:
    """The least value in each fine bin."""
    floors = np.full(NO_CODE + 1, UNKNOWN)
    if column.kind == "mark":
        floors[:NO_CODE] = [MISSED, *np.arange(NO_CODE - 1) * bin_width(column.maximum)]
    elif column.kind == "number":
        floors[: len(_NUMBER_FLOORS)] = _NUMBER_FLOORS
    else:
        floors[: len(column.labels)] = range(len(column.labels))
    return floors.round(6)[codes]


def running_averages(columns: Sequence[Column], cells: Iterable[Cells]) -> Iterator[Cells]:
    """After each mark, the mean share of the maximum: missed counts as 0, unknown not at all."""
    total, known = np.zeros(1), np.zeros(1)
    for column, marks in zip(columns, cells, strict=True):
        total = total + np.fmax(marks, 0) / column.maximum
        known = known + ~np.isnan(marks)
        with np.errstate(invalid="ignore"):
            average = total / known
        yield average


def bin_averages(columns: Sequence[Column], cells: Iterable[Cells]) -> Iterator[Codes]:
    for average in running_averages(columns, cells):
        bins = np.minimum(average * AVERAGE_BINS + SLACK, NO_CODE - 1)
        yield np.fmin(bins, NO_CODE).astype(np.uint8)
