"""A list as it is kept: who stood where and why, in both languages, on one date."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import Any, cast, get_args

import numpy as np
import polars as pl
from pydantic import BaseModel

from reducta.frames import list_column
from reducta.messages import Language, Message, Worded, once_each
from reducta.school.activity import COUNTS, WEEK, Activity
from reducta.school.counting.bins import SLACK, pass_share
from reducta.school.findings import Advice, Forecast, Quality
from reducta.school.following.identity import MARK, student_keys
from reducta.school.gradebook import APART, CONTACTS, MISSED, Column, Outcome
from reducta.school.lazy_sequence import LazySequence
from reducta.school.observed import Flags, Observed
from reducta.school.reading.vocabulary import mentions
from reducta.school.signs import ABSENCES, signs_by

_SHOWN = ("id", "name", "rank", "risk", "at_risk", "average")
_WORDS = ("reason_en", "reason_zh", "main_en", "main_zh", "revisit", "enrolled")


class Facts(BaseModel):
    """What a list says of the class as a whole. It names no student."""

    columns: tuple[Column, ...]
    outcome: Outcome | None
    level: float | None
    top: int | None
    base_rate: float | None
    quality: Quality | None
    reliable: bool
    cautions: list[tuple[str, str]]  # in English and in Chinese
    activity: tuple[int, date | None] | None  # the day of term, and the date of day 0
    made: date | None = None


@dataclass(frozen=True, eq=False)
class KeptList:
    """The columns of `students` are described in docs/course-file.md."""

    as_of: date
    facts: Facts
    students: pl.DataFrame

    @classmethod
    def of(cls, forecast: Forecast, as_of: date) -> "KeptList":
        given, activity = forecast.students, forecast.activity
        words = _worded(forecast)[given["advice"]]
        signs = (
            given.get_column("signs") if "signs" in given else _signs(forecast, words["counted"])
        )
        students = given.select(*_SHOWN, *(it for it in CONTACTS if it in given)).with_columns(
            *words.select(*_WORDS),
            *(marks.alias(MARK + marks.name) for marks in forecast.marks),
            key=student_keys(given["id"]),
            signs=signs,
            active=_active_days(activity, given.height),
        )
        facts: dict[str, Any] = vars(forecast) | {
            "cautions": _in_both_languages(forecast.cautions),
            "made": date.today(),
            "activity": activity and (activity.day, activity.start),
        }
        return cls(as_of, Facts(**facts), students)

    @property
    def assessments(self) -> list[str]:
        return [it.removeprefix(MARK) for it in self.students.columns if it.startswith(MARK)]

    def cautioning(self, first: Sequence[Message]) -> "KeptList":
        cautions = _in_both_languages(first) + self.facts.cautions
        return replace(self, facts=self.facts.model_copy(update={"cautions": cautions}))

    def forecast(self) -> Forecast:
        """The list again, without the rules and the notes on how its sheet was read."""
        facts, students, activity = self.facts, self.students, None
        if facts.activity:
            activity = Activity(COUNTS.to_frame(), *facts.activity, np.zeros(0), np.zeros(0, bool))
        words, worded = students.select(*_WORDS).rows(), cache(Worded.of)

        def advice(row: int) -> Advice:
            reason_en, reason_zh, main_en, main_zh, revisit, _ = words[row]
            reason, main = worded(reason_en, reason_zh), worded(main_en, main_zh)
            return Advice(reason, (), tuple(revisit), main)

        shown = students.select(*_SHOWN, *(it for it in CONTACTS if it in students))
        marks = [students[MARK + name].alias(name) for name in self.assessments]
        return Forecast(
            students=shown.with_columns(advice=pl.int_range(pl.len())),
            advice=LazySequence(students.height, advice),
            marks=pl.DataFrame(marks),
            rules=(),
            marking=(),
            notes=(),
            skipped=(),
            cautions=tuple(Worded.of(*each) for each in facts.cautions),
            activity=activity,
            **{name: it for name, it in facts if name not in ("cautions", "activity", "made")},
        )


def _in_both_languages(messages: Sequence[Message]) -> list[tuple[str, str]]:
    return [(each.text("en"), each.text("zh")) for each in messages]


def _worded(forecast: Forecast) -> pl.DataFrame:
    """A row for each piece of advice."""
    advice, outside = list(forecast.advice), set(APART.values())
    words = {}
    for lang in get_args(Language):
        text = once_each(lang)
        words[f"reason_{lang}"] = [text(each.reason) for each in advice]
        words[f"main_{lang}"] = [text(each.main) for each in advice]
    return pl.DataFrame(words, dict.fromkeys(words, pl.String)).with_columns(
        revisit=list_column((each.revisit for each in advice), str),
        enrolled=pl.Series([each.main not in outside for each in advice], dtype=pl.Boolean),
        counted=list_column((tuple(_counted(each.reason)) for each in advice), str),
    )


def _counted(reason: Message) -> Iterator[str]:
    """The signs that a reason takes from a gradebook's own counts. Each absence is a new one."""
    values = reason.values
    if reason.key == "watch.count":
        name = str(values["name"])
        yield f"{name} {values['value']}" if mentions(name, "absence") else name
    if reason.key == "model.reasons":
        for part in values.values():
            yield from _counted(cast(Message, part))


def _signs(forecast: Forecast, counted: pl.Series) -> pl.Expr:
    """Each student's warning signs by name, so that a new one can be told from those seen."""
    named = [pl.when(pl.Series(flags)).then(pl.lit(name)) for name, flags in _sign_flags(forecast)]
    return pl.concat_list(pl.lit(counted), *named).list.drop_nulls()


def _sign_flags(forecast: Forecast) -> Iterator[tuple[str, Flags]]:
    for column in forecast.columns:
        if column.name in forecast.marks and not column.optional:
            points = forecast.marks[column.name].to_numpy()
            # Missed work is low too, so handing it in is no new sign, whatever its mark.
            yield f"low {column.name}", points / column.maximum < pass_share(column) - SLACK
            yield f"missed {column.name}", points == MISSED
    if activity := forecast.activity:
        signs = signs_by(activity, activity.day)
        for name, flags in Observed(forecast.students.height, {}, {}, signs).plain_signs.items():
            if name != "absent":
                yield str(name), flags
                continue
            absences = signs.counts[ABSENCES]
            for count in range(1, int(absences[flags].max(initial=0)) + 1):
                yield f"absence {count}", flags & (absences >= count)


def _active_days(activity: Activity | None, size: int) -> pl.Series:
    """On how many of the last seven days each student is in the log."""
    if activity is None or activity.log.is_empty():
        return pl.repeat(None, size, dtype=pl.Int8, eager=True)
    seen = activity.log.filter(pl.col("day") > activity.day - WEEK)["student"].to_numpy()
    days = np.where(activity.unknown, np.nan, np.bincount(seen, minlength=size))
    return pl.Series(days, nan_to_null=True).cast(pl.Int8)
