"""A course's model: learn it from a gradebook, apply it, add to it, and keep it."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from os import PathLike
from typing import Any

import polars as pl

from reducta.errors import ReductaError
from reducta.files.source import Source
from reducta.messages import Language, Message
from reducta.rough.rules.rulelist import RuleList
from reducta.school.cohort import Cohort, Reading, later_cohort
from reducta.school.course import Course
from reducta.school.findings import Explanation, Forecast, RuleFindings, Validation
from reducta.school.following.listing import make_list
from reducta.school.forecast import make_forecast
from reducta.school.gradebook import Gradebook
from reducta.school.matching import as_named_in_sheet, pairing_questions
from reducta.school.methods.fitted import FittedRules, method_named
from reducta.school.reading.open import open_gradebook
from reducta.school.reading.plan import Request
from reducta.school.reading.streaming.stream import Stream
from reducta.school.remembered import to_keep, with_answers
from reducta.school.rule_findings import rule_findings
from reducta.school.stages import Stages
from reducta.school.summary import worded
from reducta.school.terms import Term
from reducta.school.unmarked import Blanks
from reducta.settings import Options, takes


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What was learned from the classes of one course. Its `course` is the private record."""

    course: Course
    stages: Stages
    reading: Reading = field(default_factory=Reading)
    before: FittedRules | None = None  # the rules that the last update replaced
    stored_validation: Validation | None = None  # a model file's
    problem: Message | None = None  # why it has no course file

    @classmethod
    def of(
        cls, course: Course, reading: Reading | None = None, before: FittedRules | None = None
    ) -> "Model":
        return cls(course, Stages.of(course.fitted, days=course.days), reading or Reading(), before)

    @property
    def fitted(self) -> FittedRules:
        """The private part, with the students' patterns, which only some uses need."""
        if self.stages.fitted is None:
            raise ReductaError(self.problem or Message("model.needs_course"))
        return self.stages.fitted

    @property
    def rules(self) -> RuleList:
        """The rules, strongest first, in the sheet's own units."""
        return (self.stages.fitted or self.stages.whole_term).rules

    @property
    def key_assessments(self) -> list[str]:
        return list(self.stages.key)

    @property
    def terms(self) -> tuple[Term, ...]:
        """The finished classes, which are numbered from 1. A model that is alone has none."""
        return self.course.terms

    @cached_property
    def validation(self) -> Validation | None:
        """None for the exact methods, and for a class too small to test."""
        return self.stored_validation or self.stages.validate()

    @cached_property
    def findings(self) -> RuleFindings:
        """The rules in words, with the validation, which is run on first use."""
        return rule_findings(self.course, self.stages, self.validation, self.reading, self.before)

    def explain(self) -> Explanation:
        """Retrace an exact method's steps on all the students that the model has seen.

        Returns
        -------
        Explanation
            The classes of students, the trials and rounds, and the rules that were too weak.

        Examples
        --------
        >>> from reducta import learn
        >>> steps = learn("examples/webct.csv", method="dla").explain()
        >>> sum(each.count for each in steps.classes) <= 145
        True
        """
        classes, trace, weak = self.fitted.steps()
        wording = self.stages.wording(self.course.outcome)
        return Explanation(classes, trace, worded(weak, wording, fitted=self.fitted))

    @takes("predict")
    def forecast(self, source: Source, **settings: Any) -> Forecast:
        """Rank a class by the assessments that are marked so far.

        Parameters
        ----------
        source
            This term's gradebook: a file, a folder of Parquet files, or a frame.

        Returns
        -------
        Forecast
            All that `reducta predict` shows: the students, the rules used and the cautions.

        Examples
        --------
        >>> from reducta import learn
        >>> learn("examples/webct.csv").forecast("examples/this-term.csv", level=0.3).level
        0.3
        """
        outcome, tested = self.course.outcome, method_named(self.course.method).tested

        def run(
            match: Mapping[str, str] = {},
            level: float | None = None,
            top: int | None = None,
            blanks: Blanks | None = None,
            **options: Any,
        ) -> Forecast:
            book = self._read(source, Options(**options), match, needs_outcome=False)
            return make_forecast(
                self.stages, outcome, book, match, tested, level=level, top=top, blanks=blanks
            )

        def answered(**given: Any) -> Forecast:
            forecast, notes = with_answers("predict", self.course.answers, given, run)
            return dataclasses.replace(forecast, notes=forecast.notes + notes)

        return make_list("predict", settings, answered)

    @takes("predict")
    def predict(self, source: Source, *, lang: Language = "en", **settings: Any) -> pl.DataFrame:
        """Give each student of a class a risk of failing, with the reason.

        Parameters
        ----------
        source
            This term's gradebook: a file, a folder of Parquet files, or a frame.
        lang
            The language of the reasons, "en" or "zh".

        Returns
        -------
        polars.DataFrame
            A row for each student, in the file's order.

        Examples
        --------
        >>> from reducta import learn
        >>> learn("examples/webct.csv").predict("examples/this-term.csv").columns
        ['id', 'rank', 'risk', 'at_risk', 'reason', 'revisit']
        """
        return self.forecast(source, **settings).to_frame(lang)

    @takes("update")
    def update(self, source: Source, *, replace: int | None, **reading: Any) -> "Model":
        """Add a finished class. A corrected one replaces itself, and the same one is refused.

        Parameters
        ----------
        source
            Its gradebook, with the outcomes: a file, a folder of Parquet files, or a frame.

        Returns
        -------
        Model
            A new model that has seen this class too. The old one is unchanged.

        Examples
        --------
        >>> from reducta import learn
        >>> marks = pl.read_csv("examples/webct.csv")
        >>> learn(marks[:100]).update(marks[100:]).findings.student_count
        145
        """
        before, kept = self.fitted, self.course.answers

        def run(match: Mapping[str, str] = {}, **options: Any) -> Cohort:
            book = self._read(source, Options(**options), match, needs_outcome=True)
            return later_cohort(
                book, before.patterns, self.stages.gaps, match, self.course.unwanted
            )

        cohort, notes = with_answers("update", kept, reading, run)
        course, changes = self.course.adding(cohort.term, cohort.outcome, replace)
        course = course.but(answers=to_keep("update", kept, reading, course.columns))
        notes = cohort.reading.notes + notes
        return Model.of(
            course, dataclasses.replace(cohort.reading, notes=notes, changes=changes), before
        )

    def remove(self, number: int) -> "Model":
        """Take a class out of the course.

        Parameters
        ----------
        number
            Its place among `terms`, from 1.

        Returns
        -------
        Model
            A new model, learned from the other classes.

        Examples
        --------
        >>> from reducta import learn
        >>> marks = pl.read_csv("examples/webct.csv")
        >>> learn(marks[:100]).update(marks[100:]).remove(1).findings.student_count
        45
        """
        before = self.fitted
        return Model.of(self.course.removing(number), before=before)

    def undo(self) -> "Model":
        """Take back the last change to the course, even if it was saved. That can be undone too.

        Returns
        -------
        Model
            A new model, with the classes and the rules of before.

        Examples
        --------
        >>> from reducta import learn
        >>> marks = pl.read_csv("examples/webct.csv")
        >>> learn(marks[:100]).update(marks[100:]).undo().findings.student_count
        100
        """
        before = self.fitted
        return Model.of(self.course.undone(), before=before)

    def to_bytes(self) -> bytes:
        """Write the model file in memory. It holds no student's row, and is safe to share.

        Returns
        -------
        bytes
            JSON, as `save` writes it.

        Examples
        --------
        >>> from reducta import learn
        >>> learn("examples/webct.csv").to_bytes()[:1]
        b'{'
        """
        from reducta.school.model_file import write_model  # Pydantic is slow to import

        return write_model(self.course, self.stages, self.validation)

    def course_bytes(self) -> bytes:
        """Write the course file in memory. It holds the students' marks, and is private.

        Returns
        -------
        bytes
            An SQLite database, as `save` writes it beside the model.

        Examples
        --------
        >>> from reducta import learn
        >>> learn("examples/webct.csv").course_bytes()[:6]
        b'SQLite'
        """
        from reducta.school.keeping import course_bytes

        _ = self.fitted  # which says what is missing
        return course_bytes(self.course, self.to_bytes())

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write the model, and beside it the private course file, whose name ends in .reducta.

        Parameters
        ----------
        path
            The model file, for `load` to open.
        force
            Whether to replace a file that is no model, or a course that has other classes.

        Examples
        --------
        >>> from reducta import learn
        >>> learn("examples/webct.csv").save("course.json")
        """
        from reducta.school.keeping import save_files

        save_files(path, self.course, self.to_bytes(), force)

    def __repr__(self) -> str:
        counts = f"{self.stages.student_count:,} students, {len(self.rules):,} rules"
        return f"<Model: {self.course.method}, {counts} on {self.key_assessments}>"

    def _read(
        self, source: Source, options: Options, match: Mapping[str, str], needs_outcome: bool
    ) -> Gradebook | Stream:
        outcome = self.course.outcome
        request = Request(
            options,
            needs_outcome=needs_outcome,
            expected=as_named_in_sheet(self.stages.columns, match),
            expected_outcome=outcome,
            also_ask=partial(pairing_questions, self.stages.columns, match),
        )
        name, fail = options.outcome or outcome.name, options.fail or outcome.fail
        return open_gradebook(source, request.choosing(outcome=name, fail=fail))
