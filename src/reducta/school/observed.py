"""What marks, a log and a register plainly show of each student, with no past term to go by."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from math import isnan

import numpy as np
from numpy.typing import NDArray

from reducta.errors import ReductaError
from reducta.messages import Message
from reducta.school.activity import WEEK
from reducta.school.advice import MOST_NAMED, falls
from reducta.school.counting.bins import SLACK, pass_share, plain
from reducta.school.gradebook import MISSED, UNKNOWN, Column, Gradebook
from reducta.school.reading.vocabulary import mentions
from reducta.school.signs import (
    ABSENCES,
    ACTIVE,
    CLICKS,
    UNSEEN,
    Sign,
    Signs,
    Values,
    concern,
    median_of,
    percentage,
    signs_by,
    signs_of,
)
from reducta.school.unmarked import Blanks, Gaps, Marking

Flags = NDArray[np.bool_]

# What makes a sign plain.
_LONG_UNSEEN = 2 * WEEK  # days, and a week more than the class's median
_FEW_DAYS = 40  # percent of the class's median of active days
_MANY_ABSENT = 0.25  # of the lessons, and at least two
_MORE_ABSENT = 3  # than twice the median, where the number of lessons is unknown
_MANY_MISSED = 0.25  # of the assessments, unless the latest is among them

# With no past term to compare with, so many students in a hundred may well have a blank or a zero.
_USUAL_BLANKS, _USUAL_ZEROS = 15, 2

_RECENCY = 0.4  # how much more the latest mark weighs than the middle one


@dataclass(frozen=True, eq=False)
class Observed:
    """What is known of a class so far."""

    size: int
    marks: dict[Column, Values]
    counts: dict[Column, Values]  # the gradebook's own of absences or activity, such as "Logins"
    signs: Signs | None

    @cached_property
    def shares(self) -> Values:
        """[students, assessments]: of the maximum, with 0 for missed and NaN for unknown."""
        shares = [points.clip(0) / column.maximum for column, points in self.marks.items()]
        return np.array(shares).reshape(len(shares), self.size).T

    def average(self, recency: float = 0) -> Values:
        """In percent, of the marks that are known."""
        lateness = 1 + recency * np.linspace(-1, 1, len(self.marks))
        weights = lateness * [column.weight for column in self.marks] * ~np.isnan(self.shares)
        with np.errstate(invalid="ignore"):
            average: Values = 100 * np.nansum(weights * self.shares, axis=1) / weights.sum(axis=1)
        return average.round(9)

    @cached_property
    def concern(self) -> Values:
        """Higher for a student who needs help sooner."""
        values = dict(self.signs.values if self.signs else {})
        for column, counts in self.counts.items():
            if _is_of_absences(column):
                values[replace(ABSENCES, name=column.name)] = counts
            else:
                values[replace(CLICKS, name=column.name)] = percentage(counts, median_of(counts))
        return concern(self.average(_RECENCY), values)

    @cached_property
    def plain_signs(self) -> dict[str | Column, Flags]:
        """Who shows each plain sign. No better mark and no further activity brings one on."""
        found: dict[str | Column, Flags] = {}
        if (signs := self.signs) and ACTIVE in signs.counts:
            unseen = signs.counts[UNSEEN]
            never = np.isinf(signs.last_seen) & (signs.medians[ACTIVE] > 0)
            found["unseen"] = never | (unseen >= max(_LONG_UNSEEN, signs.medians[UNSEEN] + WEEK))
            found["inactive"] = (signs.values[ACTIVE] < _FEW_DAYS) & ~never
        if signs and ABSENCES in signs.counts:
            found["absent"] = signs.counts[ABSENCES] >= np.maximum(2, _MANY_ABSENT * signs.lessons)
        for column, counts in self.counts.items():
            median = median_of(counts)
            few = percentage(counts, median) < _FEW_DAYS
            found[column] = counts >= 2 * median + _MORE_ABSENT if _is_of_absences(column) else few
        if self.marks:
            found["missed"] = self._missed[:, -1] | (self._missed.mean(axis=1) >= _MANY_MISSED)
            margins = self.shares - [pass_share(column) for column in self.marks]
            weights = [column.weight for column in self.marks]
            found["failing"] = np.nansum(margins * weights, axis=1) < -SLACK
        return found

    def reasons(self, student: int) -> Iterator[Message]:
        """A student's plain signs in words, with the counts that a teacher can check."""
        shown = set(compress(self.plain_signs, self._showing[student].tolist()))
        missed = [column.name for column in compress(self.marks, self._missed[student].tolist())]
        if "unseen" in shown:
            yield self._told(UNSEEN, student)
        if "missed" in shown:
            yield Message("watch.missed", names=missed)
        if "failing" in shown and len(missed) < len(self.marks):
            yield self._averaged(student)
        if "absent" in shown:
            yield self._told(ABSENCES, student)
        if "inactive" in shown:
            yield self._told(ACTIVE, student)
        yield from (self._count(column, student) for column in self.counts if column in shown)
        # A fall is told, but moves no rank: if it did, a better early mark would do harm.
        high, low = map(int, self._falls[student].tolist())
        if high:
            yield Message("model.fell", high=high, low=low)

    def to_revisit(self, student: int) -> tuple[str, ...]:
        """The assessments that a student failed, or their chapters, the lowest mark first."""
        topics = [self._topics[place] for place in self._lowest[student].tolist() if place >= 0]
        return tuple(dict.fromkeys(topics))

    def facts(self, student: int) -> Iterator[Message]:
        """What the rank of a student without a plain sign rests on."""
        if not isnan(self._plain_average[student]):
            yield self._averaged(student)
        if self.signs and not isnan(self.signs.last_seen[student]):
            yield self._told(ACTIVE, student)
        if self.signs and self.signs.lessons[student] > 0:
            yield self._told(ABSENCES, student)
        yield from (self._count(c, student) for c, it in self.counts.items() if it[student] >= 0)

    @cached_property
    def _showing(self) -> Flags:
        """[students, plain signs]"""
        return np.array(list(self.plain_signs.values())).reshape(len(self.plain_signs), self.size).T

    @cached_property
    def _missed(self) -> Flags:
        """[students, assessments]"""
        missed: Flags = np.reshape(list(self.marks.values()), self.shares.T.shape).T == MISSED
        return missed

    @cached_property
    def _topics(self) -> list[str]:
        return [column.chapter or column.name for column in self.marks]

    @cached_property
    def _lowest(self) -> NDArray[np.intp]:
        """For each student, the places of the lowest few failed assessments, and then -1."""
        failed = self.shares < [pass_share(column) - SLACK for column in self.marks]
        order = np.where(failed, self.shares, np.inf).argsort(kind="stable")[:, :MOST_NAMED]
        return np.where(np.take_along_axis(failed, order, axis=1), order, -1)

    @cached_property
    def _falls(self) -> Values:
        return falls(list(self.marks.items()), self.size)

    @cached_property
    def _plain_average(self) -> Values:
        return self.average()

    def _told(self, sign: Sign, student: int) -> Message:
        assert self.signs
        return self.signs.told(sign, student)

    def _averaged(self, student: int) -> Message:
        return Message("watch.average", percent=int(self._plain_average[student]))

    def _count(self, column: Column, student: int) -> Message:
        values = plain(self.counts[column][student]), plain(median_of(self.counts[column]))
        return Message("watch.count", name=column.name, value=values[0], median=values[1])


def observe(book: Gradebook, blanks: Blanks | None) -> tuple[Observed, Flags]:
    """What a gradebook shows, and which of its students anything is known of."""
    activity, size, signs = book.activity, len(book.ids), signs_of(book)
    pairs = zip(book.columns, book.cells, strict=True)
    given = {it: cells for it, cells in pairs if it.kind == "mark" and not it.optional}
    enrolled = enrolled_in(book)
    counts = {
        it: np.where(enrolled & (cells >= 0), cells, UNKNOWN)
        for it, cells in zip(book.columns, book.cells, strict=True)
        if is_countable(it)
    }
    if not (given or counts or signs):
        raise ReductaError(Message("watch.nothing_known", file=book.source))
    marks = _marked(given, book, blanks)
    seen = Observed(size, marks, counts, signs_by(activity, activity.day) if activity else None)
    ranked = enrolled & ~np.isnan([*marks.values(), *counts.values(), *signs.values()]).all(axis=0)
    return seen, ranked


def enrolled_in(book: Gradebook) -> Flags:
    size = len(book.ids)
    return np.ones(size, np.bool_) if book.apart is None else book.apart.is_null().to_numpy()


def _marked(
    marks: dict[Column, Values], book: Gradebook, blanks: Blanks | None
) -> dict[Column, Values]:
    """The marks with work that is still being marked, and those of anyone not enrolled, unknown."""
    enrolled, by_day = enrolled_in(book), book.activity is not None
    cells = [points[enrolled] for points in marks.values()]
    if cells and enrolled.any():
        usual = Gaps(
            100, (_USUAL_BLANKS,) * len(cells), (_USUAL_ZEROS,) * len(cells), (100,) * len(cells)
        )
        gaps = Gaps.of_cells(list(marks), cells)
        cells = Marking(gaps, usual, blanks, by_day=by_day).known(cells, pivoted=book.pivoted)
    known = np.full((len(cells), len(enrolled)), UNKNOWN)
    known[:, enrolled] = np.reshape(cells, (len(cells), enrolled.sum()))
    return dict(zip(marks, known, strict=True))


def is_countable(column: Column) -> bool:
    """Whether a gradebook's column counts absences or activity, so that its direction is known."""
    return column.kind == "number" and mentions(column.name, "activity")


def _is_of_absences(column: Column) -> bool:
    return mentions(column.name, "absence")
