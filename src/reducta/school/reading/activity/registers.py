"""Sheets with a row per student and a column per lesson or activity."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from reducta.files.cells import as_text
from reducta.files.ticks import has_checks
from reducta.files.words import fold, words
from reducta.school.activity import WEEK
from reducta.school.reading.activity.attendance import State, fit, ticked_states, worded_states
from reducta.school.reading.activity.dates import are_dates, read_days
from reducta.school.reading.activity.records import WORDS, Clock, Records, header_place
from reducta.school.reading.fields import Field
from reducta.school.reading.vocabulary import mentions

_MOST_SPELLINGS = 12  # in one lesson's column


@dataclass(frozen=True)
class Register:
    """The columns of a sheet that record attendance."""

    lessons: tuple[Field, ...]
    states: dict[str, State]
    blank: State  # an empty cell of a lesson that was taken
    spare: tuple[Field, ...]  # its totals, and the lessons that are still to come


def find_register(fields: Sequence[Field]) -> Register | None:
    """Columns of a register's words, or of ticks under dates or lessons, if there are any."""
    # "05/10" looks like a maximum of 10, but over a register's words it is a date.
    plain = [f for f in fields if f.role == "plain" and (not f.maximum or _is_date(f.header))]
    filled = [f for f in plain if (f.meanings or f.has_ticks) and len(f.texts) <= _MOST_SPELLINGS]
    worded = [field for field in filled if fit(worded_states(field.texts), field.texts)]
    ticked = [f for f in filled if fit(ticked_states(f.texts), f.texts) and _names_lesson(f)]
    named = [field for field in worded if _names_lesson(field)]
    if len(ticked) > max(1, len(named)):
        lessons, read = ticked, ticked_states
    else:
        # Under other headers, A and E may be grades, and P a pass.
        lessons = named or [field for field in worded if not mentions(field.stem, "assessment")]
        read = worded_states
    texts = sum((field.texts for field in lessons), Counter[str]())
    spellings = {text for field in lessons for text in as_text(field.cells.drop_nulls().unique())}
    states = read(spellings)
    said = set(states.values()) - {"not_taken"}
    sure = named or read is ticked_states or (len(lessons) > 1 and said >= {"present", "absent"})
    if texts.keys() <= {"0", "1"}:  # under "Week 3", these may as well be marks
        sure = all(_names_attendance(f) or _is_date(f.header) for f in lessons)
    graded = [f for f in filled if f not in lessons and f.spelled("letter") and _names_lesson(f)]
    if not sure or not said or graded:
        return None
    blank: State = "not_taken"
    if "present" not in said:  # only absences are noted
        blank = "present"
    elif "absent" not in said or (read is ticked_states and not {"0", "1"} <= texts.keys()):
        blank = "absent"
    crosses = all(fold(text) in words("crosses") for text in texts) and not has_checks(texts)
    if crosses and 2 * texts.total() < sum(len(field.sample) for field in lessons):
        states, blank = dict.fromkeys(states, "absent"), "present"
    spare = [
        field
        for field in plain
        if field not in lessons
        and (
            header_place(field.stem, "summary") is not None
            or (not field.cells.count() and _names_lesson(field))
        )
    ]
    return Register(tuple(lessons), states, blank, tuple(spare))


def read_register(
    register: Register, people: pl.DataFrame, file: str, order: str | None
) -> Records:
    """The lessons and absences of each row of the sheet.

    A lesson that nobody came to was not held, as with the unticked boxes of the weeks to come.
    """
    days, clock = _lesson_days(register.lessons, file, order)
    parts = []
    for field, day in zip(register.lessons, days, strict=True):
        cells = as_text(field.cells)
        state = cells.replace_strict(register.states, default="not_taken", return_dtype=pl.String)
        if (state == "not_taken").all():
            continue
        rows = state.to_frame("state").with_row_index("person")
        rows = rows.with_columns(
            state=pl.when(cells.is_null()).then(pl.lit(register.blank)).otherwise("state")
        )
        parts.append(
            rows.filter(pl.col("state") != "not_taken").select(
                "person",
                day=pl.lit(day, pl.Int32),
                lessons=pl.lit(1, pl.Int64),
                absences=(pl.col("state") == "absent").cast(pl.Int64),
            )
        )
    held = [it for it in parts if it["absences"].min() == 0 or 2 * len(it) <= people.height]
    return Records(file, "register", people, pl.concat(held or parts), clock)


def find_completions(fields: Sequence[Field]) -> list[Field]:
    """In a completion report, the time that follows each activity's state."""
    states = tuple(words("completion.states", WORDS))
    return [
        time
        for state, time in pairwise(fields)
        if state.texts
        and all(fold(text).startswith(states) for text in state.texts)
        and are_dates(list(time.texts)[:_MOST_SPELLINGS])
    ]


def read_completions(
    times: Sequence[Field], people: pl.DataFrame, file: str, order: str | None
) -> Records:
    """Each completion as an event."""
    rows = pl.concat(as_text(f.cells).to_frame("when").with_row_index("person") for f in times)
    days = read_days(rows["when"], file, order)
    events = rows.select("person", day=days.numbers, events=pl.lit(1, pl.Int64)).drop_nulls()
    return Records(file, "completion", people, events, days.clock)


def _names_lesson(field: Field) -> bool:
    """Whether a header is a date, or a word such as "Week" or "签到"."""
    header = fold(field.header)
    parts = re.findall("[a-z]+", header)
    lesson_words = words("within.lesson", WORDS)
    if any(word in (parts if word.isascii() else header) for word in lesson_words):
        return _names_attendance(field) or not mentions(re.sub("lesson", "", header), "assessment")
    return not mentions(field.stem, "assessment") and _is_date(field.header)


def _is_date(header: str) -> bool:
    """A spreadsheet may have saved it as its number of days since 1900."""
    return bool(re.fullmatch(r"[45]\d{4}", header)) or are_dates([header])


def _names_attendance(field: Field) -> bool:
    return any(word in fold(field.header) for word in words("headers.attendance", WORDS))


def _lesson_days(lessons: Sequence[Field], file: str, order: str | None) -> tuple[list[int], Clock]:
    headers = [field.header for field in lessons]
    if all(map(_is_date, headers)):
        days = read_days(pl.Series(headers), file, order)
        return days.numbers.to_list(), days.clock
    weeks = [re.fullmatch(r"\D*(\d\d?)\D*", header) for header in headers]
    if all(weeks):
        return [WEEK * int(week[1]) for week in weeks if week], "lesson"
    return [WEEK * number for number in range(1, len(lessons) + 1)], "lesson"
