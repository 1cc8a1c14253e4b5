"""The teacher's private record of a course: its finished terms, and how to change them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from reducta.errors import Question, ReductaError
from reducta.messages import Message
from reducta.rough.rules.rulelist import RuleList
from reducta.school.cohort import Unwanted
from reducta.school.counting.patterns import PatternAccumulator, Patterns
from reducta.school.findings import Quality
from reducta.school.gradebook import Column, Outcome
from reducta.school.methods.fitted import FittedRules, method_named
from reducta.school.methods.validation import on_later
from reducta.school.reading.outcomes import is_code
from reducta.school.terms import MOST, Term, identical, is_among, may_be_copy, shared, without


class Learned(NamedTuple):
    """The fields of `FittedRules` after its patterns. An incremental update goes on from them."""

    key: Sequence[str]
    rules: RuleList
    weights: Sequence[float]
    base: float | None


@dataclass(frozen=True, eq=False)
class Course:
    """That of a model which was opened without its course file has no terms."""

    method: str
    outcome: Outcome
    terms: tuple[Term, ...] = ()
    columns: tuple[Column, ...] = ()  # a term has those that the course had when it was added
    learned: Learned | None = None
    answers: Mapping[str, Any] = field(default_factory=dict)  # about how to read its sheets
    previous: "Course | None" = None  # as it was before the last change
    models: tuple[str, ...] = ()  # the checksums of the model files that were saved from it
    dropped: frozenset[str] = frozenset()  # the keys of the terms taken out since it was opened

    @cached_property
    def fitted(self) -> FittedRules:
        assert self.learned is not None
        patterns = _together((term.patterns for term in self.terms), self.columns)
        return method_named(self.method)(patterns, *self.learned)

    @property
    def days(self) -> dict[int, Patterns]:
        """The patterns on each day of term, of all the terms that reach it."""
        return {
            day: _together((it.days[day] for it in self.terms if day in it.days), self.columns)
            for day in sorted({day for term in self.terms for day in term.days})
        }

    @property
    def unwanted(self) -> Unwanted:
        late = (name for term in self.terms for name in term.late)
        return Unwanted([*self.answers.get("ignore", ()), *late], "until" in self.answers)

    def on_latest(self) -> Quality | None:
        """How the rules of the earlier terms do on the latest, by the columns that both have."""
        method, (*earlier, latest) = method_named(self.method), self.terms
        known = {name for term in earlier for name in term.assessments} & {*latest.assessments}
        if not (known and method.tested):
            return None
        places = [place for place, column in enumerate(self.columns) if column.name in known]
        past = _together((term.patterns for term in earlier), self.columns).keep(places)
        if not 0 < past.failing_count < past.student_count:
            return None
        return on_later(method.learn(past), latest.patterns.on(self.columns).keep(places))

    def holding(self, terms: Sequence[Term], fitted: FittedRules) -> "Course":
        """The next state of this course, in which `fitted` was learned from `terms`."""
        course = replace(
            self._followed_by(replace(self, terms=tuple(terms))),
            columns=fitted.patterns.columns,
            learned=Learned(fitted.key, fitted.learned, fitted.weights, fitted.base),
        )
        vars(course)["fitted"] = fitted  # the terms need not be added up again
        return course

    def adding(
        self, new: Term, outcome: Outcome, number: int | None
    ) -> tuple["Course", tuple[Message, ...]]:
        """The course with a class, and notes on what that replaced.

        It takes the place of the term with this `number`, and of any that has the same students.
        With 0 it is taken to have none of the course's students.
        """
        terms, notes = self._making_room(new, number)
        if notes:
            course = self._relearned(terms, new.patterns.columns)
        else:
            fitted = self.fitted
            if fitted.patterns.columns != new.patterns.columns:
                fitted = replace(fitted, patterns=fitted.patterns.on(new.patterns.columns))
            course = self.holding(terms, fitted.extended(new.patterns))
        # The class's words for failing are kept, but its codes hold for its own sheet only.
        words = (value for value in outcome.fail if not is_code(value))
        fail = tuple(dict.fromkeys((*self.outcome.fail, *words)))
        return course.but(outcome=replace(self.outcome, fail=fail)), notes

    def removing(self, number: int) -> "Course":
        gone = self.term(number, "remove")
        if len(self.terms) == 1:
            raise ReductaError(Message("course.only_term"))
        return self._relearned([term for term in self.terms if term is not gone], self.columns)

    def undone(self) -> "Course":
        """As it was before the last change. This is a change too, and so can be undone."""
        if self.previous is None:
            raise ReductaError(Message("course.nothing_to_undo"))
        return self._followed_by(self.previous)

    def but(self, **changes: Any) -> "Course":
        """`dataclasses.replace`, for fields that have no bearing on the rules."""
        course = replace(self, **changes)
        if "fitted" in vars(self):
            vars(course)["fitted"] = self.fitted
        return course

    def term(self, number: int, setting: str) -> Term:
        """By its number from 1, which is the value of a setting."""
        if not 1 <= number <= len(self.terms):
            message = Message("course.no_term", number=number, count=len(self.terms))
            raise ReductaError(message, setting)
        return self.terms[number - 1]

    def lacks(self, other: "Course") -> list[Term]:
        """The terms of `other` that are not here in any form, and were not taken out on purpose."""
        keys = self.dropped | {term.key for term in self.terms}
        digests = {digest for term in self.terms for digest in term.digests}
        return [
            kept
            for kept in other.terms
            if kept.key not in keys and not digests.issuperset(kept.digests)
            if not any(shared(kept, term)[0] >= MOST for term in self.terms)
        ]

    def _followed_by(self, course: "Course") -> "Course":
        dropped = {term.key for term in self.terms} - {term.key for term in course.terms}
        previous = replace(self, previous=None) if self.terms else None
        return replace(
            course, previous=previous, models=self.models, dropped=self.dropped | dropped
        )

    def _making_room(self, new: Term, number: int | None) -> tuple[list[Term], tuple[Message, ...]]:
        """The terms with the new one among them, and a note for each that gave way to it."""
        chosen = self.term(number, "replace") if number else None
        seen_before = ReductaError(Message("model.seen_before", source=new.source))
        terms, notes = [], []
        for place, kept in enumerate(self.terms, 1):
            values = {"source": new.source, "number": place, "kept": kept.source}
            if kept is not chosen and new.digests[0] in kept.digests:
                raise seen_before
            of_kept, of_new = (0, 0) if number == 0 or kept is chosen else shared(kept, new)
            # The classes of a version 1 model are one term, of which a class replaces only itself.
            if (kept is chosen and len(kept.digests) == 1) or of_kept >= MOST:
                if kept is not chosen and identical(kept, new):
                    raise seen_before
                terms += [new] * (new not in terms)
                notes.append(Message("course.replaced", count=kept.student_count, **values))
                notes += [Message("course.lost_activity")] * bool(kept.days and not new.days)
            elif max(of_kept, of_new) > 0.5:
                raise ReductaError(Message("course.overlaps", **values), "replace")
            elif kept is chosen or (number != 0 and kept.sketch is None and is_among(kept, new)):
                rest = without(kept, new)
                terms += [rest] * bool(rest.student_count)
                count = kept.student_count - rest.student_count
                notes.append(Message("course.taken_out", count=count, **values))
            else:
                terms.append(kept)
        for place, kept in enumerate(self.terms, 1) if number is None and not notes else ():
            if may_be_copy(kept, new):
                values = {"source": new.source, "number": place, "kept": kept.source}
                message = Message("course.look_alike", **values)
                raise ReductaError.asking([Question("replace", message, (str(place), "0"))])
        return terms + [new] * (new not in terms), tuple(notes)

    def _relearned(self, terms: Sequence[Term], columns: Sequence[Column]) -> "Course":
        """The papers' incremental algorithm only adds students, so to lose any is to start anew."""
        known = {name for term in terms for name in term.assessments}
        columns = tuple(column for column in columns if column.name in known)
        patterns = _together((term.patterns for term in terms), columns)
        if not 0 < patterns.failing_count < patterns.student_count:
            raise ReductaError(Message("course.one_outcome"))
        return self.holding(terms, method_named(self.method).learn(patterns))


def _together(parts: Iterable[Patterns], columns: Sequence[Column]) -> Patterns:
    first, *others = (part.on(columns) for part in parts)
    accumulator = PatternAccumulator(first)
    for part in others:
        accumulator.add(part)
    return accumulator.patterns()
