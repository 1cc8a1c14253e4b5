"""Tidy cells to numbers, for any batch of rows. A cell that cannot be read becomes null."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.files.cells import as_text
from reducta.files.numbers import as_numbers, number
from reducta.files.ticks import tick
from reducta.school.gradebook import MISSED, PASSING_SHARE, UNKNOWN, Column, Outcome
from reducta.school.reading.meanings import meaning, plain

DIGITS = 9  # what a formula leaves beyond these, as in 59.99999999999999, is no part of a mark
LARGEST = 1e15  # beyond it a float no longer holds every whole number
NO_VALUE_CODES = [-99.0, -999.0, -9999.0]  # how statistics packages write "no value"

# Cells. Polars reuses its memory where NumPy asks for new pages, but first it plans a query.
_WORTH_A_QUERY = 30_000
_WORTH_CODING = 2_000  # texts, from which Polars finds the distinct ones sooner than Python


@dataclass(frozen=True)
class NumberReader:
    """Marks in points, or other numbers."""

    at: int  # the column's place in the grid
    column: Column
    decimal: str | None = None
    ticks: bool = False  # whether a tick is full marks
    beside_checks: bool = False
    ceiling: float = LARGEST  # no mark is higher, extra credit included

    def read(self, cells: pl.Series) -> pl.Series:
        blank = MISSED if self.column.kind == "mark" else UNKNOWN
        if len(cells) >= _WORTH_A_QUERY and cells.dtype.is_numeric() and self._all_marks(cells):
            whole = cells.dtype.is_integer() or (cells.floor() == cells).all()
            marks = cells.rechunk().cast(pl.Float64)
            return (marks if whole else marks.round(DIGITS)).fill_null(blank)
        with np.errstate(over="ignore"):
            numbers = as_numbers(cells, self.decimal).to_numpy().round(DIGITS)
        # Plain numbers need no second look; the rest are empty, or few that differ.
        odd = ~self._valid(numbers)
        if np.count_nonzero(odd) == cells.null_count():
            np.copyto(numbers, blank, where=odd)
            return pl.Series(numbers)
        rest = translate(as_text(cells.filter(odd)), self.value, blank)
        return pl.Series(numbers).scatter(np.flatnonzero(odd), rest)

    def value(self, text: str) -> float | None:
        """One cell as a number."""
        column = self.column
        sense, value, out_of = meaning(text, self.decimal)
        if self.ticks and sense in ("text", "letter"):
            ticked = tick(text, beside_checks=self.beside_checks)
            return None if ticked is None else ticked * column.maximum
        if sense in ("blank", "missed", "withdrawn", "unknown"):
            return MISSED if column.kind == "mark" and sense != "unknown" else UNKNOWN
        if sense == "text":
            return None
        points = value if sense == "points" else value * column.maximum / out_of
        if sense == "grade" and value / out_of >= PASSING_SHARE:
            points = max(points, column.pass_mark or 0)
        if column.kind == "mark":
            return round(points, DIGITS) if 0 <= points <= self.ceiling else None
        return None if points in NO_VALUE_CODES or abs(points) > self.ceiling else points

    def _all_marks(self, numbers: pl.Series) -> bool:
        ends = np.array([numbers.min(), numbers.max()], float)
        return self.column.kind == "mark" and bool(self._valid(ends).all())

    def _valid(self, numbers: NDArray[np.float64]) -> NDArray[np.bool_]:
        if self.column.kind == "mark":
            return (numbers >= 0) & (numbers <= self.ceiling)
        return (abs(numbers) <= self.ceiling) & ~np.isin(numbers, NO_VALUE_CODES)


@dataclass(frozen=True)
class CategoryReader:
    """Indexes into a column's labels, whatever the letter case."""

    at: int
    column: Column

    def read(self, cells: pl.Series) -> pl.Series:
        return label_places(cells, self.column.labels)


@dataclass(frozen=True)
class OutcomeReader:
    """1 for failed, 0 for passed and -1 for unknown."""

    at: int
    outcome: Outcome
    marks: NumberReader | None = None  # for an outcome in numbers

    def read(self, cells: pl.Series) -> pl.Series:
        decimal = self.marks.decimal if self.marks else None
        numbers = cells if cells.dtype.is_numeric() else as_numbers(cells, decimal)
        if self.marks and numbers.count() == cells.count():
            points = self.marks.read(numbers).to_numpy()
            marked = np.isfinite(points)
            if np.count_nonzero(marked) == cells.count():
                return pl.Series(np.where(marked, self._fails(points), -1.0))
        return translate(as_text(cells), self.verdict, -1.0)

    def verdict(self, text: str) -> float | None:
        """What one cell says."""
        sense, value, out_of = meaning(text, self.marks.decimal if self.marks else None)
        if outcome_key(text) in self._failing:
            return 1.0
        if sense == "missed" or (sense == "withdrawn" and self.marks):
            return -1.0 if self.outcome.only_named else 1.0
        if sense in ("blank", "unknown"):
            return -1.0
        if self.marks and sense in ("points", "fraction"):
            points = self.marks.value(text)
            return None if points is None else float(self._fails(np.array(points)))
        if not self.marks and not self.outcome.by_words:
            return 0.0
        if sense in ("withdrawn", "letter", "grade"):
            return float(value / out_of < PASSING_SHARE)
        return None

    def _fails(self, points: NDArray[np.float64]) -> NDArray[np.bool_]:
        if self.outcome.fail_from is not None:
            return points >= self.outcome.fail_from
        return points < (self.outcome.pass_mark or 0)

    @cached_property
    def _failing(self) -> set[object]:
        return set(map(outcome_key, self.outcome.fail))


Reader = NumberReader | CategoryReader | OutcomeReader


def label_places(cells: pl.Series, labels: Sequence[str]) -> pl.Series:
    """Each cell's place among the labels, whatever its letter case, or NaN."""
    places = {plain(label): float(at) for at, label in enumerate(labels)}
    return translate(as_text(cells), lambda text: places.get(plain(text), UNKNOWN), UNKNOWN)


def outcome_key(text: str) -> object:
    """What two spellings of an outcome have in common: "FAIL" is "fail", and "0.0" is "0"."""
    value = number(plain(text))
    return plain(text) if value is None else value


def translate(texts: pl.Series, value: Callable[[str], float | None], blank: float) -> pl.Series:
    """Apply `value` once to each distinct text."""
    if len(texts) < _WORTH_CODING:
        once = cache(value)
        read = [blank if text is None else once(text) for text in texts.to_list()]
        return pl.Series(read, dtype=pl.Float64)
    distinct = texts.drop_nulls().unique().to_list()
    if not distinct:
        return pl.repeat(blank, len(texts), dtype=pl.Float64, eager=True)
    values = pl.Series([*map(value, distinct), blank], dtype=pl.Float64)
    return values.gather(
        texts.cast(pl.Enum(distinct)).to_physical().cast(pl.UInt32).fill_null(len(distinct))
    )
