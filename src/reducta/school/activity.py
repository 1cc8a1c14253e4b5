"""What the students of a class did on each day of a term, from its logs and registers."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.messages import Message

WEEK = 7
COUNTS = pl.Schema(
    {
        "student": pl.get_index_type(),  # the row in the gradebook
        "day": pl.Int32(),  # of term: 0 is the first, and earlier days are negative
        "events": pl.Int64(),
        "lessons": pl.Int32(),  # at which the student's attendance was taken
        "absences": pl.Int32(),
    }
)

QUIET = 0.25  # of the students usually seen in a day
_FEW_A_DAY = 2  # students. With no more, one alone is an ordinary day.
_USUAL_DAYS = 4 * WEEK


@dataclass(frozen=True, eq=False)
class Activity:
    """Counts by student and day, up to a day of term. Each array has an entry per student."""

    counts: pl.DataFrame  # as `COUNTS`, with at most one row for a student and day
    day: int  # the last that is covered
    start: date | None  # the date of day 0, unless the files only number their days
    left: NDArray[np.float64]  # the day of withdrawal, or infinity
    unknown: NDArray[np.bool_]  # whose events cannot be told from a namesake's

    @cached_property
    def log(self) -> pl.DataFrame:
        """The rows with events."""
        return self.counts.select("student", "day", "events").filter(pl.col("events") > 0).rechunk()

    @cached_property
    def register(self) -> pl.DataFrame:
        """The rows with lessons."""
        return self.counts.filter(pl.col("lessons") > 0).drop("events")

    @cached_property
    def _seen(self) -> list[int]:
        """How many students have an event on each day of term."""
        days = self.log["day"].to_numpy()
        return list(np.bincount(days[days >= 0], minlength=max(0, self.day + 1)).tolist())

    def working_days(self, day: int) -> NDArray[np.int64]:
        """The days of term up to `day`, less the holidays that the log shows by then.

        A holiday is a run of quiet days that lasts a week or has not ended yet. So the months for
        which a log runs on after the term are one too.
        """
        working: list[int] = []
        quiet: list[int] = []
        days = self._seen[: max(0, day + 1)]
        for today, seen in enumerate(days):
            recent = [days[earlier] for earlier in working[-_USUAL_DAYS:]]
            usual = sum(recent) / len(recent) if len(recent) >= WEEK else 0
            # A few visits end no holiday if it goes on after them, nor does one on the last day.
            following = min(days[today + 1 : today + 3], default=seen - 1)
            if _is_quiet(seen, usual) or (quiet and seen < usual and _is_quiet(following, usual)):
                quiet.append(today)
            else:
                working += [today] if len(quiet) >= WEEK else [*quiet, today]
                quiet = []
        return np.array(working, np.int64)

    @cached_property
    def end(self) -> int:
        """The last day on which the class was at work."""
        if self.log.is_empty():
            return self.day
        lessons = self.register["day"].to_numpy()
        return int(max(self.working_days(self.day).max(initial=0), lessons.max(initial=0)))

    def date_of(self, day: int) -> date | None:
        """The date of a day of term, if the term has dates."""
        return None if self.start is None else self.start + timedelta(day)

    def name_day(self, day: int) -> Message | str:
        """A day of term by its date, or else by its number."""
        return str(self.date_of(day)) if self.start else Message("activity.day", day=day)


def _is_quiet(seen: int, usual: float) -> bool:
    """In a small class one student is over a quarter of the usual number, yet ends no holiday."""
    return seen < QUIET * usual or (seen == 1 and usual > _FEW_A_DAY)
