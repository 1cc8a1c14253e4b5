"""A caseload as every view gets it."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from reducta.messages import Language, Message
from reducta.school.caseload.levels import Level
from reducta.school.findings import Forecast

COUNTS = ("failed_courses", "failed_credits", "at_risk_courses", "at_risk_credits")
LEVELS = ("warning", "possible_warning")


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Caseload(Forecast):
    """The answer of `watch` and `predict` across courses: a list, with each student's courses.

    `students` also has `failed_courses`, `failed_credits`, `at_risk_courses`, `at_risk_credits`,
    `warning` (the level reached), `possible_warning` (if the courses at risk are failed too), and
    the reason in each language. A student's `risk` is that of their riskiest course.
    """

    # A row for each student and course: student (a place in `students`), course, term, credits,
    # status, mark, grade, resat, retaking, at_risk, risk, average, and a reason in each language.
    courses: pl.DataFrame
    by: tuple[str, ...]
    levels: tuple[Level, ...]  # the mildest first
    errors: Mapping[str, Message]  # why a course was not read, or not judged as asked

    def __repr__(self) -> str:
        courses = self.courses["course"].n_unique()
        return f"<Caseload: {self.students.height:,} students in {courses:,} courses>"

    def to_frame(self, lang: Language = "en") -> pl.DataFrame:
        """A row for each student, in the file's order. `courses` is a list of structs."""
        shown = ["course", "term", "credits", "status", "mark", "grade", "resat", "retaking"]
        course = pl.struct(*shown, "at_risk", "risk", "average", reason=f"reason_{lang}")
        courses = (
            self.courses.with_columns(pl.col("status").cast(pl.String))
            .group_by("student", maintain_order=True)
            .agg(courses=course)
        )
        kept = [name for name in ("change", "status") if name in self.students]
        return self.students.select(
            *("id", "rank", "risk", "at_risk"),
            pl.col(f"reason_{lang}").alias("reason"),
            pl.col("troubled").alias("revisit"),
            *kept,
            *COUNTS,
            *LEVELS,
            courses["courses"],
        )

    def courses_of(self, students: pl.Series) -> pl.DataFrame:
        """The rows of `courses` for some places in `students`, which are then numbered afresh."""
        places = students.cast(pl.get_index_type()).to_frame("student").with_row_index("place")
        theirs = places.join(self.courses, "student", maintain_order="left_right")
        return theirs.drop("student").rename({"place": "student"})

    def grid(self) -> pl.DataFrame:
        """Students by courses: each one's status, "at_risk", or null for a course not taken."""
        status = pl.col("status").cast(pl.String)
        state = pl.when(pl.col("at_risk") & (status == "open")).then(pl.lit("at_risk"))
        cells = self.courses.select(
            pl.col("course").replace("id", "id (course)"),
            id=pl.lit(self.students["id"]).gather("student"),
            state=state.otherwise(status),
        )
        return cells.pivot("course", index="id", values="state", aggregate_function="first")
