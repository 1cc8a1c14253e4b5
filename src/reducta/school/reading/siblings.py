"""How a column of numbers compares with those that are known to be marks."""

from collections.abc import Sequence
from functools import cached_property
from math import atanh, sqrt

import numpy as np

from reducta.school.gradebook import Column
from reducta.school.reading.fields import Field
from reducta.school.reading.leakage import Floats
from reducta.school.reading.readers import NumberReader

_HIGHEST_TERM = 1e9  # larger numbers would drown the others in a least-squares fit
_FEW_MARKS = 10  # with fewer, a column's spread says nothing
_TOP_RATIO, _SPREAD_RATIO = 0.8, 0.4  # the least, between two columns on one scale
_TOP_RATIO_OF_FEW = 0.6
_MAXIMA, _NEAR = (15, 20, 25, 30, 40, 50, 60, 100), 0.92  # up to 10, whole numbers may be ratings
_MOST_STEPS, _PER_STEP = 6, 3  # values of a code or rating, and students to each
_FEWEST_PEERS = 3  # known marks, whose agreement is a fair standard for another
_MOST_COMPARED = 30  # known marks; more would add nothing but time
_RELATED, _UNRELATED, _SUMMARY = 0.35, 0.15, 0.9  # correlations with the average of the marks
_LOOSELY, _AS_A_MARK = 2 / 3, 0.8  # shares of the correlation that the marks themselves have
_ONE_SIDED = 1.65  # standard errors, at the 5% level


class Numbers:
    """The sample of a column, in points. Missed work is -inf, and what is unknown NaN."""

    def __init__(self, field: Field) -> None:
        self.field = field

    @cached_property
    def values(self) -> Floats:
        """An entry for each sampled student."""
        field = self.field
        reader = NumberReader(field.at, Column(field.name), field.decimal, ceiling=_HIGHEST_TERM)
        return reader.read(field.sample).to_numpy()

    @cached_property
    def _sorted(self) -> Floats:
        return np.sort(self.values[np.isfinite(self.values)])

    @cached_property
    def top(self) -> float:
        """The highest value, but for one in fifty that may be mistyped."""
        count = len(self._sorted)
        return float(self._sorted[-1 - count // 50]) if count else 0.0

    @cached_property
    def highest(self) -> float:
        """The highest value of all."""
        return float(self._sorted.max(initial=0))

    @property
    def has_ceiling(self) -> bool:
        """Whether the values run up to a round number and stop there, as marks do."""
        maxima = (5, 10, *_MAXIMA) if (self._sorted % 1).any() else _MAXIMA
        return any(_NEAR * maximum <= self.highest <= maximum for maximum in maxima)

    @cached_property
    def spread(self) -> float:
        """The standard deviation of all but the zeros, which often stand for missed work."""
        marks = self._sorted[(self._sorted > 0) & (self._sorted <= self.top)]
        return float(marks.std()) if len(marks) else 0.0

    @cached_property
    def gaps(self) -> int:
        """How many students have no mark, or the zero that often stands for none."""
        return len(self.values) - int(np.count_nonzero(self._sorted))

    @cached_property
    def are_grades(self) -> bool:
        """Whether most cells are letters or words such as Good."""
        return self.field.count("letter", "grade") > self.field.count("points", "fraction")

    @cached_property
    def are_steps(self) -> bool:
        """Whether the numbers are a few whole steps, as codes and ratings are."""
        steps = len(np.unique(self._sorted))
        whole = not self.are_grades and not (self._sorted % 1).any()
        return whole and 1 < steps <= min(_MOST_STEPS, len(self._sorted) / _PER_STEP)

    @cached_property
    def standard(self) -> Floats:
        """The values as z-scores, with NaN where there is no mark."""
        if not self.spread:
            return np.full(len(self.values), np.nan)
        values = np.where(np.isfinite(self.values), self.values, np.nan)
        scores: Floats = (np.minimum(values, self.top) - self._sorted.mean()) / self.spread
        return scores

    def is_like(self, other: "Numbers") -> bool:
        """Whether two columns are on one scale, and spread over it alike."""
        if self.are_grades or other.are_grades:
            return self.are_grades == other.are_grades
        tops = _ratio(self.top, other.top)
        if min(len(self._sorted), len(other._sorted)) < _FEW_MARKS:
            return tops >= _TOP_RATIO_OF_FEW
        return tops >= _TOP_RATIO and _ratio(self.spread, other.spread) >= _SPREAD_RATIO

    def follows(self, outcome: Floats) -> bool:
        """Whether higher values go with a better outcome, by more than chance."""
        correlation, count = _correlation(self.standard, outcome)
        return correlation >= max(_UNRELATED, _ONE_SIDED / sqrt(count or 1))


def _ratio(one: float, other: float) -> float:
    return min(one, other) / (max(one, other) or 1)


class KnownMarks:
    """The columns against which a doubtful one is held."""

    def __init__(self, marks: Sequence[Numbers]) -> None:
        self.marks = marks[:: 1 + len(marks) // _MOST_COMPARED]

    def share_scale(self, column: Numbers) -> bool:
        """Whether one of them is on the column's scale."""
        return any(map(column.is_like, self.marks))

    def share_maximum(self, column: Numbers) -> bool:
        """Whether the column runs up to 100, as one of them does."""
        return column.highest == 100 and any(it.highest == 100 for it in self.marks)

    def relation(self, column: Numbers) -> str | None:
        """How the column follows their average: "closely", "plainly" or "not", if that is clear."""
        correlation, count = _correlation(column.standard, self._average)
        chance = _ONE_SIDED / sqrt(count or 1)
        if count >= _FEW_MARKS and correlation >= max(_SUMMARY, self._agreement):
            return "closely"
        if correlation >= max(_RELATED, chance):
            return "plainly"
        # Only where the marks agree among themselves does it tell that a column does not.
        apart = self._agreement >= _RELATED and correlation + chance < self._agreement
        return "not" if apart and correlation < max(_UNRELATED, self._agreement / 3) else None

    def is_loosely_related(self, column: Numbers, errors: float) -> bool:
        """Whether it follows them far less than they do each other, by so many standard errors."""
        correlation, count = _correlation(column.standard, self._average)
        if count < _FEW_MARKS or len(self.marks) < _FEWEST_PEERS:
            return False
        if self._agreement < max(_RELATED, correlation / _LOOSELY):
            return False
        # Fisher's z-transformation
        theirs, ours = (atanh(np.clip(r, -0.99, 0.99)) for r in (self._agreement, correlation))
        return (theirs - ours) * sqrt(count - 3) > errors

    def could_be_harder(self, column: Numbers) -> bool:
        """Whether it stays below them, but is spread and follows them as one of them would."""
        below = any(
            column.top <= it.top and _ratio(column.spread, it.spread) >= _SPREAD_RATIO
            for it in self.marks
        )
        correlation = _correlation(column.standard, self._average)[0]
        return below and correlation >= _AS_A_MARK * self._agreement >= _AS_A_MARK * _RELATED

    def partial_correlation(self, one: Numbers, other: Numbers) -> tuple[float, int]:
        """Of two columns, with their average held fixed, and the number of students counted."""
        x, y, z = one.standard, other.standard, self._average
        x, y, z = (it[np.isfinite(x + y + z)] for it in (x, y, z))
        xy, xz, yz = (_correlation(*pair)[0] for pair in ((x, y), (x, z), (y, z)))
        return (xy - xz * yz) / (sqrt(abs((1 - xz**2) * (1 - yz**2))) or 1), len(x)

    @cached_property
    def _average(self) -> Floats:
        return _average(self.marks)

    @cached_property
    def _agreement(self) -> float:
        """How well a typical one of them follows the average of the others."""
        each = [
            _correlation(mark.standard, _average([it for it in self.marks if it is not mark]))[0]
            for mark in self.marks[:: 1 + len(self.marks) // 8]
        ]
        return float(np.median(each)) if each else 0.0


def _average(marks: Sequence[Numbers]) -> Floats:
    """Each student's mean z-score."""
    scores = np.array([mark.standard for mark in marks])
    with np.errstate(invalid="ignore"):
        average: Floats = np.nansum(scores, axis=0) / np.isfinite(scores).sum(axis=0)
    return average


def _correlation(one: Floats, other: Floats) -> tuple[float, int]:
    """Pearson's r, and the number of students who have both values."""
    both = np.isfinite(one + other)
    if both.sum() < 3:
        return 0.0, 0
    one, other = (it[both] - it[both].mean() for it in (one, other))
    return float(one @ other) / (sqrt((one @ one) * (other @ other)) or 1), int(both.sum())
