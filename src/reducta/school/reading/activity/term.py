"""The records of several files on one calendar: the days of a term, up to the day asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.errors import ReductaError
from reducta.messages import Message
from reducta.school.activity import COUNTS, QUIET, WEEK, Activity
from reducta.school.reading.activity.dates import EPOCH, MAX_DAYS, Days, in_years_near, read_days
from reducta.school.reading.activity.records import Clock

When = date | int | str | None

_FIRST_DAY_SHARE = 0.2  # of the class, seen on one day: more than look in before the term
_FOLLOWING = slice(3, 3 + 2 * WEEK)  # days after an announcement, when all have read it
_LATEST_START = 12 * WEEK  # days of term without any event, after which the start must be wrong
_CHANCE_OF_NO_ABSENCE = 0.01


@dataclass(frozen=True, eq=False)
class Counts:
    """One file's counts, by the class's students."""

    source: str
    rows: pl.DataFrame  # student, day, and some of the other columns of `COUNTS`
    clock: Clock


@dataclass(frozen=True)
class Period:
    """What the user has said of the term."""

    start: date | None
    as_of: date | int | None  # a date, or a day of term

    @classmethod
    def parse(cls, start: When, as_of: When) -> "Period":
        first, last = _when(start, "start"), _when(as_of, "as_of")
        if isinstance(first, int):
            raise ReductaError(Message("activity.not_iso", text=start), "start")
        return cls(first, last)

    @property
    def day(self) -> int | None:
        """`as_of` as a day of term, if that can be told."""
        if not isinstance(self.as_of, date):
            return self.as_of
        return None if self.start is None else (self.as_of - self.start).days

    def after(self, days: Days, file: str) -> pl.Series:
        """Flag the days that are later than `as_of`."""
        last = self.as_of
        if days.clock == "term":
            last = self.day
        elif isinstance(last, int):
            last = self.start and self.start + timedelta(last)
        if last is None:
            raise ReductaError(Message("activity.needs_start", file=file), "start")
        if isinstance(last, int):
            return (days.numbers > last).fill_null(False)
        numbers = days.numbers
        if days.clock == "yearless":
            numbers = in_years_near(numbers, last, until=False)
        return (numbers > (last - EPOCH).days).fill_null(False)


def held_so_far(file: Counts) -> Counts:
    """A register without the lessons at its end at which all were entered as present in advance.

    Those are later than today, or are several in which chance would have brought an absence.
    """
    if "lessons" not in file.rows:
        return file
    days = file.rows.group_by("day").agg(pl.col("lessons", "absences").sum()).sort("day")
    taken = int(days["absences"].cum_sum().arg_max() or 0) + 1  # up to the last with an absence
    lessons, absences = days["lessons"].to_numpy(), days["absences"].to_numpy()
    chance = (lessons[:taken].sum() / lessons.sum()) ** absences.sum()  # that all fall so early
    count = taken if days.height > taken + 1 and chance < _CHANCE_OF_NO_ABSENCE else days.height
    if file.clock in ("date", "yearless"):
        dates, today = days["day"], date.today()
        dates = dates if file.clock == "date" else in_years_near(dates, today, until=False)
        past = int((dates <= (today - EPOCH).days).sum())
        count = min(count, past) if past >= taken else count
    return replace(file, rows=file.rows.filter(pl.col("day") <= days["day"][count - 1]))


def on_one_calendar(
    files: Sequence[Counts], left: Days, unknown: NDArray[np.bool_], period: Period
) -> tuple[Activity | None, list[int]]:
    """A class's activity, unless nothing tells the day of term, and each file's students so far."""
    files, left = _with_years(files, left, period)
    dated = [file for file in files if file.clock == "date"]
    if period.start is None and dated:
        period = replace(period, start=_first_day(dated, len(unknown), period.as_of))
    has_dates = isinstance(period.as_of, date) or (left.clock == "date" and left.numbers.count())
    if period.start is None and has_dates:
        if files:
            raise ReductaError(Message("activity.needs_start", file=files[0].source), "start")
        return None, []
    zero = 0 if period.start is None else (period.start - EPOCH).days
    files = [_from_start(file, zero, period) for file in files]
    leaving = (left.numbers - zero * (left.clock == "date")).cast(pl.Float64)
    day = period.day
    if day is not None and abs(day) > MAX_DAYS:
        raise ReductaError(Message("activity.far", start=period.start, day=period.as_of), "as_of")
    if day is None:
        timed = [file for file in files if file.clock != "lesson"] or files
        ends = pl.concat([file.rows["day"] for file in timed] or [leaving.cast(pl.Int32)])
        if not ends.count():
            return None, []
        day = int(ends.drop_nulls().to_numpy().max())
        files = [_within(file, day) for file in files]
    files = [replace(file, rows=file.rows.filter(pl.col("day") <= day)) for file in files]
    last_days = leaving.fill_null(np.inf).to_numpy()
    activity = Activity(_merged(files), day, period.start, last_days, unknown)
    return activity, [file.rows["student"].n_unique() for file in files]


def have_left(left: Days, activity: Activity | None, period: Period) -> NDArray[np.bool_]:
    """Whose day of withdrawal has come. If no day is asked for, that of anyone who has one."""
    if period.as_of is not None and activity:
        return activity.left <= activity.day
    if isinstance(period.as_of, date) and left.clock == "date":
        return (left.numbers <= (period.as_of - EPOCH).days).fill_null(False).to_numpy()
    return left.numbers.is_not_null().to_numpy()


def _when(value: When, setting: str) -> date | int | None:
    """A day of term, or a date with its year and nothing that could be read two ways."""
    if value is None:
        return None
    text = str(value).strip()
    try:
        days = read_days(pl.Series([text]), setting, None)
    except ReductaError:
        days = None
    if not days or days.numbers[0] is None or days.clock == "yearless":
        raise ReductaError(Message("activity.not_iso", text=text), setting)
    return EPOCH + timedelta(days.numbers[0]) if days.clock == "date" else int(days.numbers[0])


def _with_years(files: Sequence[Counts], left: Days, period: Period) -> tuple[list[Counts], Days]:
    """Dates without a year take it from the user's dates, else from a file's, else from today."""
    days = [file.rows["day"] for file in files if file.clock == "date"]
    shown = EPOCH + timedelta(int(np.median(days[0].to_numpy()))) if days else None
    near = period.start or (period.as_of if isinstance(period.as_of, date) else shown)
    placed = []
    for file in files:
        if file.clock == "yearless":
            day = in_years_near(file.rows["day"], near or date.today(), until=near is None)
            near = near or EPOCH + timedelta(day[0])
            file = Counts(file.source, file.rows.with_columns(day=day), "date")
        placed.append(file)
    if left.clock == "yearless":
        left = Days(in_years_near(left.numbers, near or date.today(), until=near is None), "date")
    return placed, left


def _first_day(files: Sequence[Counts], size: int, as_of: date | int | None) -> date:
    """The first day on which a fifth of the class was there, or half as many as on any day.

    A day that a quiet fortnight follows does not count, unless it had a lesson: a class looks in
    when the course is announced.
    """
    seen = pl.concat(
        file.rows.group_by("day").agg(pl.len(), lesson=pl.lit("lessons" in file.rows))
        for file in files
    ).sort("day")
    if isinstance(as_of, date) and seen["day"][0] <= (last := (as_of - EPOCH).days):
        seen = seen.filter(pl.col("day") <= last)
    enough = pl.min_horizontal(_FIRST_DAY_SHARE * size, pl.col("len").max() / 2)
    busy = seen.filter(pl.col("len") >= enough)
    days, first = seen["day"].to_numpy(), seen["day"][0]
    daily = np.bincount(days - first, seen["len"].to_numpy())
    fortnights = (daily[day - first :][_FOLLOWING] for day in busy["day"])
    after = pl.Series(
        [float(it.mean()) if len(it) else None for it in fortnights], dtype=pl.Float64
    )
    lasting = after.to_frame().select(pl.first() >= QUIET * pl.first().median()).to_series()
    return EPOCH + timedelta(busy.filter(lasting.fill_null(True) | busy["lesson"])["day"][0])


def _from_start(file: Counts, zero: int, period: Period) -> Counts:
    rows = file.rows.with_columns(pl.col("day") - zero) if file.clock == "date" else file.rows
    days = rows["day"].to_numpy()
    first, last = int(days.min()), int(days.max())
    # A course that is used again keeps the events of those who repeat it.
    earliest = -_LATEST_START if file.clock == "date" else -MAX_DAYS
    ends = [EPOCH + timedelta(zero + day) if file.clock == "date" else day for day in (first, last)]
    span = {"file": file.source, "first": ends[0], "last": ends[1]}
    if file.clock == "date" and (last < 0 or first > _LATEST_START):
        message = Message("activity.other_term", start=period.start, **span)
        raise ReductaError(message, "start")
    if period.day is not None and first > period.day and file.clock != "lesson":
        raise ReductaError(Message("activity.too_early", day=period.as_of, **span), "as_of")
    return replace(file, rows=rows.filter(pl.col("day").is_between(earliest, MAX_DAYS)))


def _within(file: Counts, day: int) -> Counts:
    """Undated lessons that a week apart would not have been held yet were closer together."""
    last = int(file.rows["day"].to_numpy().max(initial=0))
    if file.clock != "lesson" or last <= day:
        return file
    return replace(file, rows=file.rows.with_columns(pl.col("day") * day // last))


def _merged(files: Sequence[Counts]) -> pl.DataFrame:
    """Downloads may overlap, so of two files' counts for a student and day, the greater holds.

    Undated lessons cannot be recognised again, and add up.
    """
    amounts = list(COUNTS)[2:]
    dated: list[pl.DataFrame] = []
    undated: list[pl.DataFrame] = []
    for file in files:
        lacking = {name: pl.lit(0) for name in amounts if name not in file.rows}
        rows = _one_row_each(file.rows).with_columns(**lacking).select(*COUNTS).cast(COUNTS)
        (undated if file.clock == "lesson" else dated).append(rows)
    if len(dated) > 1:
        dated = [pl.concat(dated).group_by("student", "day").max()]
    parts = [*dated, *undated] or [COUNTS.to_frame()]
    return parts[0] if len(parts) == 1 else _one_row_each(pl.concat(parts))


def _one_row_each(rows: pl.DataFrame) -> pl.DataFrame:
    keys = rows["student"].to_numpy().astype(np.int64) << 32
    keys += rows["day"].to_numpy()
    keys.sort()  # takes less time and memory than grouping rows that are distinct already
    return rows.group_by("student", "day").sum() if (keys[1:] == keys[:-1]).any() else rows
