"""The signs that a log and a register show of each student by a day of term.

Amounts of activity are taken as a percentage of the class's median, so that they mean the same in
a busy term and in a slack one. More activity never makes a student's own sign worse.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.messages import Message
from reducta.school.activity import WEEK, Activity
from reducta.school.gradebook import Column, Gradebook

Values = NDArray[np.float64]

RECENT_DAYS = 2 * WEEK
MARK_UNIT = 25  # percentage points to a unit of a term: about the standard deviation of marks
_MOST_SEEN = 0.7  # of a class: a log with fewer may lack a section
_PERCENTAGES = (*range(10, 100, 10), 100, 120, 140, 160, 200)


@dataclass(frozen=True)
class Sign:
    """Something to count about a student. benchmarks/weekly.py tests the weights."""

    name: str  # in rules and in the model file
    words: str  # the message for a condition on it
    relative: bool  # a percentage of the class's median, where less is worse; else more is worse
    cuts: tuple[int, ...]  # the thresholds that a rule may use, the most telling first
    weight: float  # of its `concern`, where a `MARK_UNIT` of the average weighs 1

    @property
    def column(self) -> Column:
        return Column(self.name, "sign")

    @property
    def typical(self) -> float:
        """What stands in for an unknown value."""
        return 100.0 if self.relative else 0.0

    def concern(self, values: Values) -> Values:
        """Higher for a worse value, and by less and less: the first active day says the most."""
        logarithm: Values = np.log(
            values.clip(0, 300) + 20 if self.relative else values.clip(0, 4 * WEEK) + 1
        )
        return -1.5 * logarithm if self.relative else logarithm


ACTIVE = Sign("active days (% of median)", "activity.few_days", True, _PERCENTAGES, 0.125)
RECENT = Sign("recent active days (% of median)", "activity.few_lately", True, _PERCENTAGES, 0.125)
CLICKS = Sign("clicks (% of median)", "activity.few_clicks", True, _PERCENTAGES, 0.125)
UNSEEN = Sign("days since last seen", "activity.unseen", False, (28, 21, 14, 10, 7, 5, 3), 0.0625)
ABSENCES = Sign("absences", "activity.absent", False, (30, 25, 20, 15, 12, *range(10, 0, -1)), 0.5)
SIGNS = {sign.name: sign for sign in (ACTIVE, RECENT, CLICKS, UNSEEN, ABSENCES)}
_LABELS = {
    ACTIVE.name: Message("watch.sign_active"),
    RECENT.name: Message("watch.sign_recent"),
    CLICKS.name: Message("watch.sign_clicks"),
    UNSEEN.name: Message("watch.sign_unseen"),
    ABSENCES.name: Message("watch.sign_absences"),
}


def label(name: str) -> Message | str:
    """A column's name for a reader: a sign's is our own, and so is in the reader's language."""
    return _LABELS.get(name, name)


def labels(names: Iterable[str]) -> list[Message | str]:
    return list(map(label, names))


@dataclass(frozen=True, eq=False)
class Signs:
    """A class by some day. Each array has an entry per student, which is NaN if it is unknown."""

    activity: Activity
    day: int
    counts: Mapping[Sign, Values]
    medians: Mapping[Sign, int]  # among those who have not left
    last_seen: Values  # a day of term, or minus infinity
    lessons: Values

    @property
    def values(self) -> dict[Sign, Values]:
        """What rules compare: each count, or its whole percentage of the median."""
        return {
            sign: percentage(counts, self.medians[sign]) if sign.relative else counts
            for sign, counts in self.counts.items()
        }

    def is_below_median(self, sign: Sign, student: int) -> bool:
        """Whether a student does worse than the class's median."""
        count, median = self.counts[sign][student], self.medians[sign]
        return bool(count < median if sign.relative else count > median)

    def told(self, sign: Sign, student: int) -> Message:
        """A student's own count, for a teacher to check."""
        count, median = int(self.counts[sign][student]), self.medians[sign]
        if sign is ABSENCES:
            return Message("watch.absences", count=count, lessons=int(self.lessons[student]))
        if np.isinf(last := self.last_seen[student]):
            return Message("watch.never_seen")
        if sign is UNSEEN:
            when = self.activity.name_day(int(last))
            return Message("watch.last_seen", day=when, count=self.day - int(last))
        keys = {ACTIVE: "watch.active_days", RECENT: "watch.recent_days", CLICKS: "watch.clicks"}
        return Message(keys[sign], count=count, median=median)


def signs_by(activity: Activity, day: int) -> Signs:
    """The signs that the files show, from nothing later than `day`."""
    size = len(activity.left)
    counts: dict[Sign, Values] = {}
    last_seen = lessons = np.full(size, np.nan)

    def totals(rows: pl.DataFrame, column: str | None = None) -> Values:
        weights = None if column is None else rows[column].to_numpy()
        return np.bincount(rows["student"].to_numpy(), weights, size).astype(np.float64)

    if not activity.log.is_empty():
        log = activity.log if day >= activity.day else activity.log.filter(pl.col("day") <= day)
        working = activity.working_days(day)
        last_seen = np.full(size, -np.inf)
        np.maximum.at(last_seen, log["student"].to_numpy(), log["day"].to_numpy().astype(float))
        since = working[-RECENT_DAYS] if len(working) >= RECENT_DAYS else day - RECENT_DAYS + 1
        counts = {
            ACTIVE: totals(log),
            RECENT: totals(log.filter(pl.col("day") >= since)),
            CLICKS: totals(log, "events"),
            UNSEEN: len(working) - np.searchsorted(working, last_seen, "right").astype(np.float64),
        }
        for values in (*counts.values(), last_seen):
            values[activity.unknown] = np.nan
    if not activity.register.is_empty():
        register = activity.register.filter(pl.col("day") <= day)
        lessons = totals(register, "lessons")
        counts[ABSENCES] = np.where(lessons > 0, totals(register, "absences"), np.nan)
    medians = {sign: int(median_of(values[activity.left > day])) for sign, values in counts.items()}
    return Signs(activity, day, counts, medians, last_seen, lessons)


def signs_of(book: Gradebook) -> dict[Sign, Values]:
    """The columns of a gradebook that are signs."""
    pairs = zip(book.columns, book.cells, strict=True)
    return {SIGNS[column.name]: cells for column, cells in pairs if column.kind == "sign"}


def activity_cautions(activity: Activity | None) -> tuple[Message, ...]:
    """Where a log may not be the whole class's, or not up to date."""
    if activity is None or activity.log.is_empty():
        return ()
    enrolled = (activity.left > activity.day) & ~activity.unknown
    seen = int(enrolled[activity.log["student"].unique().to_numpy()].sum())
    cautions = []
    if seen < _MOST_SEEN * enrolled.sum():
        cautions.append(Message("activity.few_seen", count=seen, total=int(enrolled.sum())))
    last = int(activity.working_days(activity.day).max(initial=0))  # a register may go on longer
    if activity.day - last >= WEEK:
        cautions.append(Message("activity.quiet", day=activity.name_day(last)))
    return tuple(cautions)


def concern(average: Values, values: Mapping[Sign, Values]) -> Values:
    """One score from the average in percent and the signs, higher for worse, in such percents.

    What is unknown of a student is taken to be as in the rest of the class.
    """
    terms = (MARK_UNIT * sign.weight * sign.concern(each) for sign, each in values.items())
    return sum(map(centred, terms), centred(-average))


def centred(values: Values) -> Values:
    """Less the mean, and zero where unknown."""
    if not np.isnan(total := values.sum()):
        return values - float(total) / max(1, len(values))
    known = ~np.isnan(values)
    return np.where(known, values - values.sum(where=known) / max(1, known.sum()), 0.0)


def median_of(values: Values) -> float:
    """Of the known values. Of two in the middle, the lower."""
    known = np.sort(values[~np.isnan(values)])
    return float(known[(len(known) - 1) // 2]) if len(known) else 0


def percentage(counts: Values, median: float) -> Values:
    """Where most of the class did nothing, doing nothing is 100%."""
    return np.floor(100 * counts / median) if median else 100 * (1 + counts)
