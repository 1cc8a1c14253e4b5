"""What a gradebook taught. Every view renders these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

import polars as pl

from reducta.frames import list_column
from reducta.messages import Language, Message, once_each
from reducta.rough.dla.trace import Trace
from reducta.rough.rules.rule import Rule
from reducta.school.activity import Activity
from reducta.school.gradebook import Column, Outcome, Skipped
from reducta.settings import Status

Change = Literal["held", "changed", "appeared"]


@dataclass(frozen=True)
class Finding:
    """A rule with what a teacher needs beside it. Its decision is "fail" or "pass"."""

    rule: Rule
    who: Message  # ends "students who …": "failed Quiz6 and failed Quiz3"
    sentence: Message  # "Of 26 students who failed Quiz6, 16 failed the final."
    paper: tuple[int, int] | None = None  # covered and correct, as the method's paper counts
    weight: float | None = None  # what matching adds to the log-odds of failing
    change: Change | None = None  # after an update
    until: str | None = None  # in a forecast: it is for students marked up to this assessment


@dataclass(frozen=True)
class EarlySign:
    """The strongest warning at the first point of the term where the rules do well enough."""

    finding: Finding
    others: float  # the share that failed of those who did not show it
    after: str | None  # the assessment after which it shows
    week: int | None  # or else the week, for a sign from logs and registers


@dataclass(frozen=True)
class Quality:
    """How well a way of warning did on students that it had not seen."""

    auc: float
    interval: tuple[float, float]
    precision: float | None  # None where it warned of nobody
    recall: float


@dataclass(frozen=True)
class Validation:
    """Cross-validated results, beside two plain rivals where the sheet has marks."""

    rules: Quality
    average: Quality | None  # ranks by the average so far; warns where that fails
    last: Quality | None  # warns where the last assessment was missed or failed
    reliable: bool
    folds: int
    stability: Mapping[str, float]  # per column, the share of resamples in which it was key
    timeline: tuple[tuple[str, Quality], ...]  # after each assessment in turn
    weeks: tuple[tuple[int, Quality], ...] = ()  # by day of term, from logs and registers alone


@dataclass(frozen=True)
class MarkClass:
    """Students with the same passes (True), fails (False) and unknowns (None), and outcome."""

    passed: tuple[bool | None, ...]
    failed: bool
    count: int


@dataclass(frozen=True)
class Explanation:
    """The paper's steps. The trace's class numbers are positions in `classes`."""

    classes: tuple[MarkClass, ...]
    trace: Trace
    weak_rules: Sequence[Finding]  # no likelier to fail than the class as a whole


@dataclass(frozen=True)
class RuleFindings:
    """The answer of `rules` and `update`."""

    method: str
    theory: Message  # how the method works
    tested: bool  # whether it cross-validates its rules
    has_steps: bool  # whether `Model.explain` can show its steps
    outcome: Outcome
    student_count: int
    failing_count: int
    columns: tuple[Column, ...]
    key_assessments: tuple[str, ...]
    rules: Sequence[Finding]  # strongest first; worded on demand, as there may be very many
    cautions: tuple[Message, ...]  # to be said before anything else
    notes: tuple[Message, ...]  # how the sheet was read
    used: tuple[tuple[str, Message], ...]  # why each column of the sheet was used
    skipped: tuple[Skipped, ...]  # columns
    left_out: Sequence[Skipped]  # students, by id
    base_risk: float | None = None  # the risk of a student who matches no rule
    validation: Validation | None = None  # None if not `tested`, or if the class is too small
    withdrawn: Sequence[Finding] = ()  # the rules that an update took away
    latest: Quality | None = None  # of the earlier terms' rules on the latest term
    changes: tuple[Message, ...] = ()  # the classes that it replaced
    adjustments: Sequence[Finding] = ()  # rules that count towards a risk, but are no warnings
    earliest: tuple[EarlySign, ...] = ()


@dataclass(frozen=True)
class Advice:
    """Why some students have their risk, and where they might start."""

    reason: Message
    rules: tuple[int, ...]  # the rules that they match, as positions in `Forecast.rules`
    revisit: tuple[str, ...]  # assessments, or their chapters, most urgent first
    main: Message  # the first part of the reason


@dataclass(frozen=True)
class Note:
    """What a teacher noted of a student, and what was known of the student then."""

    written: date
    as_of: date  # of the latest list
    status: Status | None
    text: str
    risk: float | None
    signs: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Followed:
    """A kept list's place in the term. A `row` is a place in `Forecast.students`."""

    as_of: date
    since: date | None  # of the list before, with which it is compared
    dates: tuple[date, ...]  # of all the class's lists
    # Up to this list: row, as_of, rank, risk, average, and `active`: days in the log of the last 7
    weeks: pl.DataFrame
    notes: Mapping[int, Sequence[Note]]  # by row
    gone: pl.DataFrame  # id and name of those on the list before who are no longer in the class


@dataclass(frozen=True, eq=False)
class Forecast:
    """The answer of `predict` and of `watch`."""

    # In the file's order: id, name, rank, risk, at_risk, average (in percent) and advice, a
    # position in `advice`, which many share. A student who is listed apart has no rank or risk.
    # Then any of email, section and tutor that the sheet has, and if it is kept, change and status.
    students: pl.DataFrame
    advice: Sequence[Advice]
    marks: pl.DataFrame  # a column per assessment used: points, -inf if missed, NaN if unknown
    columns: tuple[Column, ...]  # those assessments, with this term's maxima
    rules: Sequence[Finding]  # stage by stage, that of the most students first
    outcome: Outcome | None  # None for `watch`, which has no past term and so gives no risks
    level: float | None  # the risk from which `at_risk` holds, if one was given
    top: int | None  # and the most students for whom it does
    base_rate: float | None  # the share that failed among those learned from
    quality: Quality | None  # cross-validated, for just these assessments
    reliable: bool
    cautions: tuple[Message, ...]
    marking: tuple[Message, ...]  # how blanks that could be either were taken
    notes: tuple[Message, ...]
    skipped: tuple[Skipped, ...]
    activity: Activity | None = None  # the counts by student and day, up to the day of the list
    numbered: bool = False  # whether the ids are only places in the sheet
    followed: Followed | None = None  # if it is kept in a course file

    def to_frame(self, lang: Language = "en") -> pl.DataFrame:
        """A row for each student, in the file's order, with the advice in words."""
        advice = list(self.advice)
        text = once_each(lang)
        words = pl.DataFrame(
            {
                "reason": [text(each.reason) for each in advice],
                "revisit": list_column((each.revisit for each in advice), str),
            },
            schema_overrides={"reason": pl.String},
        )
        students = self.students
        frame = students.select("id", "rank", "risk", "at_risk").hstack(words[students["advice"]])
        return frame.hstack(students["change", "status"]) if self.followed else frame
