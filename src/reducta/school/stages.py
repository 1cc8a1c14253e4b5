"""What predicts: a few rules for each stage of the term. They hold counts, and no student's row."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from reducta.rough.rules.rulelist import RuleList
from reducta.rough.scorecard.logistic import logistic
from reducta.rough.scorecard.risk_model import FEWEST_ROWS
from reducta.school.activity import WEEK
from reducta.school.counting.patterns import Patterns, Places
from reducta.school.findings import Quality, Validation
from reducta.school.gradebook import Column, Outcome
from reducta.school.methods.features import Attributes
from reducta.school.methods.fitted import FAIL, FittedRules, for_each, is_warning
from reducta.school.methods.validation import stage_lengths
from reducta.school.unmarked import Gaps
from reducta.school.wording import Wording

MOST_RULES = 12  # of a stage, so that a model's size does not follow the class's

_COUNTS_A_DAY = 6  # numbers of marks that have a stage on one day of term


@dataclass(frozen=True, eq=False)
class Stage:
    """The rules that were learned from some of a course's columns."""

    rules: RuleList  # strongest first
    weights: Sequence[float]  # in log-odds; with none, the surest rule matched gives the risk
    base_risk: float  # of a student who matches no rule
    no_shows: bool  # whether any student had nothing to show by then

    @classmethod
    def of(cls, fitted: FittedRules) -> "Stage":
        patterns = fitted.patterns
        marks = [place for place, column in enumerate(patterns.columns) if column.kind == "mark"]
        no_shows = bool(patterns.summed(lambda part: (~part.codes.T[marks].any(axis=0)).sum()))
        if fitted.base is not None:
            base_risk = float(logistic(np.array(fitted.base)))
            return cls(fitted.rules, fitted.weights, base_risk, no_shows)
        # A rule about one or two students would be their row in other words.
        rules = RuleList.of(
            list(fitted.rules.take(fitted.rules.covered >= FEWEST_ROWS)[:MOST_RULES])
        )
        return cls(rules, (), _rate_of_the_rest(patterns, rules), no_shows)

    @property
    def warns(self) -> NDArray[np.bool_]:
        """Which rules may be given as a reason. A weighted rule may be too mild for that."""
        return np.array(
            [is_warning(it) if self.weights else it.decision == FAIL for it in self.rules], np.bool_
        )

    def risk(self, met: NDArray[np.bool_]) -> NDArray[np.float64]:
        """Each student's risk, from [students, rules] of which rules they match."""
        if not len(self.rules):
            return np.full(len(met), self.base_risk)
        if self.weights:
            base = np.log(self.base_risk / (1 - self.base_risk))
            # Rounding makes equal sums of different weights tie, as they do on paper.
            return logistic((base + met @ np.array(self.weights)).round(6))
        risks = [rule.confidence * (rule.decision == FAIL) for rule in self.rules]
        surest = np.where(met, self.rules.correct / self.rules.covered, -1).argmax(axis=1)
        return np.where(met.any(axis=1), np.take(risks, surest), self.base_risk)


@dataclass(frozen=True, eq=False)
class Stages:
    """All that a model file holds of a course. With `fitted`, each part is made on first use."""

    columns: tuple[Column, ...]
    key: Sequence[str]
    failing_count: int
    gaps: Gaps
    plan: Sequence[Places]  # the columns of each stage, smallest first; the last has them all
    fitted: FittedRules | None = None  # private: it has the students' patterns
    stages: dict[Places, Stage] = field(default_factory=dict)
    qualities: dict[Places, Quality | None] = field(default_factory=dict)
    days: Mapping[int, "Stages"] = field(default_factory=dict)  # the same by day of term, in order
    tested_as: "Stages | None" = None  # an earlier day of the same week, which lends its qualities

    @classmethod
    def of(
        cls,
        fitted: FittedRules,
        plan: Sequence[Places] | None = None,
        days: Mapping[int, Patterns] | None = None,
    ) -> "Stages":
        patterns = fitted.patterns
        plan = plan or plan_stages(patterns.columns)
        gaps = Gaps.of_patterns(patterns)
        whole = cls(patterns.described(), fitted.key, patterns.failing_count, gaps, plan, fitted)
        return replace(whole, days=_Days(type(fitted), days)) if days else whole

    @property
    def signs(self) -> Places:
        return _signs(self.columns)

    def on(self, day: int) -> tuple[int, "Stages"]:
        """The stages of the latest day that is not after this one, or else of the first."""
        then = max((each for each in self.days if each <= day), default=min(self.days))
        return then, self.days[then]

    @property
    def student_count(self) -> int:
        return self.gaps.students

    @property
    def whole_term(self) -> Stage:
        return self.stage(self.plan[-1])

    def wording(self, outcome: Outcome) -> Wording:
        return Wording(outcome, self.columns, self.gaps.blanks)

    def stage(self, places: Places) -> Stage:
        if places not in self.stages:
            fitted = self.fitted
            assert fitted is not None
            whole = len(places) == len(self.columns)
            self.stages[places] = Stage.of(
                fitted if whole else fitted.learn(fitted.patterns.keep(places))
            )
        return self.stages[places]

    def quality(self, places: Places) -> Quality | None:
        """How a stage's rules do on unseen students, if that can be told."""
        if places not in self.qualities:
            assert self.fitted is not None
            test = self.tested_as.quality if self.tested_as else self.fitted.cross_validate
            self.qualities[places] = test(places)
        return self.qualities[places]

    def validate(self) -> Validation | None:
        if self.fitted is None or (validation := self.fitted.validate(self.quality)) is None:
            return None

        def of_signs(day: int) -> Quality | None:
            stages = self.days[day]
            return stages.quality(stages.signs) if stages.signs else None

        weeks = [day for day in self.days if day % WEEK == 0]
        found = zip(
            weeks, for_each(of_signs, weeks, self.student_count * len(self.columns)), strict=True
        )
        return replace(validation, weeks=tuple((day, it) for day, it in found if it))

    def choose(self, known: NDArray[np.bool_]) -> NDArray[np.intp]:
        """For [columns, students]: the first stage of `plan` that has all the known columns."""
        packed = np.packbits(known, axis=0)
        chosen = np.empty(known.shape[1], np.intp)
        for number in reversed(range(len(self.plan))):
            outside = np.packbits(~np.isin(range(len(known)), self.plan[number]))
            chosen[~(packed & outside[:, None]).any(axis=0)] = number
        return chosen


class _Days(Mapping[int, Stages]):
    """The stages of each day on which some failed and some passed, learned on first use."""

    def __init__(self, method: type[FittedRules], days: Mapping[int, Patterns]) -> None:
        self._method, self._last, self._learned = method, max(1, *days), dict[int, Stages]()
        self._patterns = {
            day: it for day, it in sorted(days.items()) if 0 < it.failing_count < it.student_count
        }

    def __getitem__(self, day: int) -> Stages:
        if day not in self._learned:
            patterns, week = self._patterns[day], day - day % WEEK
            plan = _plan_of_day(patterns.columns, week / self._last)
            own = Stages.of(self._method.learn(patterns), plan)
            # Cross-validating every day would be slow.
            first = min(each for each in self if each >= week)
            self._learned[day] = replace(own, tested_as=self[first] if first < day else None)
        return self._learned[day]

    def __iter__(self) -> Iterator[int]:
        return iter(self._patterns)

    def __len__(self) -> int:
        return len(self._patterns)


def plan_stages(columns: Sequence[Column]) -> list[Places]:
    """The sets of columns that a sheet is likely to have in mid-term.

    >>> plan_stages([Column(name) for name in ("Lab 1", "Lab 2", "Quiz 1", "Quiz 2")])
    [(0,), (0, 1), (0, 2), (0, 1, 2), (0, 1, 2, 3)]
    """
    marks = [place for place, column in enumerate(columns) if column.kind == "mark"]
    others = [place for place in range(len(columns)) if place not in (*marks, *_signs(columns))]
    plan = {tuple(others), tuple(range(len(columns)))}
    orders = marks, _side_by_side(columns, marks)
    for count in stage_lengths(len(marks)):
        plan.add(tuple(marks[:count]))
        for order in orders:
            plan.add(tuple(sorted(others + order[:count])))
    return sorted(plan - {()}, key=lambda places: (len(places), places))


def _signs(columns: Sequence[Column]) -> Places:
    return tuple(place for place, column in enumerate(columns) if column.kind == "sign")


def _plan_of_day(columns: Sequence[Column], progress: float) -> list[Places]:
    """The signs alone, with every mark, and with about as many as are due so far into the term."""
    marks = {place for place, column in enumerate(columns) if column.kind == "mark"}
    counts = [0, *stage_lengths(len(marks))]
    nearest = sorted(counts, key=lambda count: abs(count - progress * len(marks)))[:_COUNTS_A_DAY]
    plan = {
        tuple(sorted({*places, *_signs(columns)}))
        for places in [(), *plan_stages(columns)]
        if len(marks.intersection(places)) in (0, *nearest, len(marks))
    }
    return sorted(plan - {()}, key=lambda places: (len(places), places))


def _side_by_side(columns: Sequence[Column], marks: list[int]) -> list[int]:
    """A sheet may list all labs and then all quizzes, though both series run through the term."""
    series = defaultdict(list)
    for place in marks:
        series[re.split(r"\d", columns[place].name.casefold())[0]].append(place)
    numbered = [places for places in series.values() if len(places) > 1]
    progress = {place: rank / len(marks) for rank, place in enumerate(marks)}
    for places in numbered if len(numbered) > 1 else ():
        progress |= {place: rank / len(places) for rank, place in enumerate(places)}
    return sorted(marks, key=progress.__getitem__)


def _rate_of_the_rest(patterns: Patterns, rules: RuleList) -> float:
    """The failing share of those who match no rule, or if they are very few, of the class."""
    students = failing = 0
    for part in patterns.parts():
        rest = part.counts * ~Attributes.of_patterns(part).matches(rules).any(axis=1)
        students, failing = students + int(rest.sum()), failing + int(rest @ part.failed)
    if students < FEWEST_ROWS:
        return patterns.failing_count / patterns.student_count
    return failing / students
