"""A column of the sheet, and what a sample of its cells shows."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.files.cells import cell_text
from reducta.files.header import shape
from reducta.files.numbers import as_numbers, decimal_sign
from reducta.files.ticks import tick
from reducta.school.reading.headers import HIGHEST_MAXIMUM, Role, stem
from reducta.school.reading.meanings import Meaning, Sense, meaning

CELL_START = 60  # characters of a cell that are searched or quoted
_SHAPES_SEEN = 20  # first cells, which show how a column's ids are built
_PER_WORD = 9  # grades for each other word, from which letters are grades and no category
_LONG_CODE = 10_000  # no mark is a whole number this high
_FEW_ROWS = 10  # with fewer, marks often all differ by chance
_SHORTEST_COUNT, _NUMBERED = 3, 0.9  # a running number fills this many rows, and this share
_COUNTING_ON = 0.85  # the share of its steps that are +1, where it starts anew for each group
_WITH_GAPS = 1.2  # and runs to at most this many times the rows, as some were deleted
_DISTINCT = 0.95  # different values per cell of an id column, which may repeat a few
SAMPLE_ROWS = 2000  # from which a column is judged
MARK_SENSES: tuple[Sense, ...] = ("points", "fraction", "letter", "grade")

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    r"\d{4} ?[-/.年] ?\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?:\d\d|\d\d?月\d"
    rf"|\d[- ]{_MONTH}\b|\b{_MONTH}\.? \d"
)


@lru_cache(maxsize=1)
def sample_rows(height: int) -> pl.Series:
    """A low-discrepancy sample, so that periodic rows cannot alias."""
    shares = np.arange(SAMPLE_ROWS) * (5**0.5 - 1) / 2 % 1  # steps of the golden ratio
    return pl.Series(sorted(set((shares * height).astype(int).tolist())), dtype=pl.UInt32)


@dataclass(frozen=True, eq=False)
class Field:
    """A column before its role is decided."""

    at: int  # its place in the grid
    header: str  # as typed
    name: str
    role: Role
    cells: pl.Series
    maximum: float | None = None  # as the file states it
    chapter: str | None = None
    joined: bool = False  # from another file, so that its place says nothing about time
    weight: float | None = None  # its share of the course's grade, as the file states it
    group: str = ""  # the merged cell above its header
    # Of a table beyond memory, `cells` has only some. These are its sample and its height.
    drawn: pl.Series | None = None
    length: int = 0

    @property
    def height(self) -> int:
        """The number of students."""
        return self.length or len(self.cells)

    @cached_property
    def stem(self) -> str:
        """The name to look up in word lists."""
        parted = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID)", " ", self.name)  # as in "homeAddress"
        return re.sub(r" \[[a-z]+\]$", "", stem(parted))

    @cached_property
    def sample(self) -> pl.Series:
        """Some rows from all over the sheet, the same in every column."""
        if self.drawn is not None:
            return self.drawn
        if len(self.cells) <= SAMPLE_ROWS:
            return self.cells
        return self.cells.gather(sample_rows(len(self.cells)))

    @cached_property
    def texts(self) -> Counter[str]:
        """How often each text stands in the sample."""
        counts = Counter(self.sample.to_list())
        del counts[None]
        return Counter({cell_text(cell): count for cell, count in counts.items()})

    @cached_property
    def usual_shape(self) -> str:
        """The pattern of letters and digits that most of the first cells follow."""
        shapes = Counter(map(shape, islice(self.texts, _SHAPES_SEEN)))
        return max(shapes, key=shapes.__getitem__, default="")

    @cached_property
    def decimal(self) -> str | None:
        """The decimal sign, if the cells show it."""
        return "." if self.cells.dtype.is_numeric() else decimal_sign(self.texts)

    @cached_property
    def meanings(self) -> dict[str, Meaning]:
        """What each text of the sample means. A column of numbers has no text."""
        if self.cells.dtype.is_numeric():
            return {}
        return {text: meaning(text, self.decimal) for text in self.texts}

    @cached_property
    def points(self) -> NDArray[np.float64]:
        """The plain numbers of the sample."""
        if self.cells.dtype.is_numeric():
            numbers: NDArray[np.float64] = self.sample.to_numpy().astype(float)
            return numbers[np.isfinite(numbers)]
        texts = self.spelled("points")
        values = np.array([self.meanings[text].value for text in texts], dtype=np.float64)
        return values.repeat([self.texts[text] for text in texts])

    def spelled(self, *senses: Sense) -> list[str]:
        """The sample's texts that have one of these senses."""
        if self._senses.isdisjoint(senses):
            return []
        return [text for text, found in self.meanings.items() if found.sense in senses]

    @cached_property
    def _senses(self) -> set[Sense]:
        return {found.sense for found in self.meanings.values()}

    def count(self, *senses: Sense) -> int:
        """The sample's cells that have one of these senses."""
        if self.cells.dtype.is_numeric():
            return self.sample.count() if "points" in senses else 0
        return sum(self.texts[text] for text in self.spelled(*senses))

    @cached_property
    def has_marks(self) -> bool:
        """Whether the cells are numbers or grades, a few strays aside."""
        numbers, grades = self.count("points", "fraction"), self.count("letter", "grade")
        strays = self.count("text")
        # A few letters among other words are a category, as the F beside M is.
        return numbers >= max(strays, 1) or numbers + grades >= max(_PER_WORD * strays, 1)

    @cached_property
    def has_ticks(self) -> bool:
        """Whether the cells are all ticks, or all 0 and 1."""
        if self.cells.dtype.is_numeric() or not self.count("text", "letter"):
            ones = len(self.points) > 0 and bool(((self.points == 0) | (self.points == 1)).all())
            return ones and not self.count("fraction", "grade")
        said = self.spelled("text", *MARK_SENSES)
        return self.count("text") > 0 and all(tick(text) is not None for text in said)

    @property
    def has_dates(self) -> bool:
        """Whether most cells are dates or times."""
        strays = self.spelled("text")
        dates = sum(self.texts[it] for it in strays if re.search(_DATE, it[:CELL_START].lower()))
        return dates > 0 and 2 * dates > self.count("text", *MARK_SENSES)

    @property
    def has_codes(self) -> bool:
        """Whether most cells are numbers that label and don't measure: ids, phones, time stamps."""
        points = self.points
        if 2 * int(((points >= _LONG_CODE) & (points % 1 == 0)).sum()) > len(points):
            return True
        if self.at > 0 or len(points) < _FEW_ROWS or (points % 1 != 0).any():
            return False
        padded = any(len(text) > 2 and text[0] == "0" and text.isdigit() for text in self.texts)
        return bool(padded or np.mean(points > HIGHEST_MAXIMUM) > 0.5) and self.is_distinct

    @property
    def counts_rows(self) -> bool:
        """Whether the numbers merely count the rows, in any order, with a few gaps."""
        points, count = self.points, len(self.points)
        if count < max(_SHORTEST_COUNT, _NUMBERED * len(self.sample)) or (points % 1 != 0).any():
            return False
        if count < _FEW_ROWS:
            return self.at == 0 and points[0] <= 1 and bool((np.diff(points) == 1).all())
        if np.mean(np.diff(as_numbers(self.sample, ".").to_numpy()) == 1) >= _COUNTING_ON:
            return True
        return bool(count <= np.ptp(points) + 1 < _WITH_GAPS * self.height) and self.is_distinct

    @property
    def is_distinct(self) -> bool:
        """Whether hardly any cell of the sample repeats another."""
        return 0 < _DISTINCT * self.texts.total() <= len(self.texts)
