"""One list of students across their courses: who has failed what, and what else is at risk."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import Any

import polars as pl

from reducta.errors import ReductaError
from reducta.files.source import Source
from reducta.messages import Message
from reducta.school.caseload.findings import Caseload
from reducta.school.caseload.levels import Level, level_number, read_levels
from reducta.school.caseload.models import ModelSource, model_finder
from reducta.school.caseload.outlook import Outlook
from reducta.school.caseload.wording import advice_of, with_course_reasons, with_reasons
from reducta.school.following.listing import make_list
from reducta.school.gradebook import CONTACTS
from reducta.school.reading.transcript.open import Transcript, read_transcript
from reducta.school.reading.vocabulary import listed
from reducta.school.unmarked import Blanks
from reducta.settings import Options, takes

_BY_SIGNS = 0.5  # for the order of the list, a course with a plain sign is half a failed one


@takes("caseload")
def caseload(source: Source, models: ModelSource | None = None, **settings: Any) -> Caseload:
    """List a transcript's students by the courses that they have failed or may fail.

    Parameters
    ----------
    source
        A transcript with a row for each student and course, or a column for each course.
    models
        The courses' models: a folder that `Models.save` wrote, a mapping, or one for all. A course
        in progress that has none is judged by plain signs.

    Returns
    -------
    Caseload
        All that `reducta watch --by` and `reducta predict --by` show.

    Examples
    --------
    >>> marks = {"Name": ["Ada", "Ada", "Bo"], "Course": "Art", "Grade": ["F", "C", "absent"]}
    >>> caseload(pl.DataFrame(marks)).to_frame().select("id", "failed_courses").rows()
    [('Ada', 0), ('Bo', 1)]
    """
    find_model = None if models is None else model_finder(models)

    def run(
        by: Sequence[str] = (),
        warning: Mapping[str, str] = {},
        credits: str | None = None,
        match: Mapping[str, str] = {},
        level: float | None = None,
        top: int | None = None,
        blanks: Blanks | None = None,
        **reading: Any,
    ) -> Caseload:
        levels, options = read_levels(warning), Options(**reading)
        transcript = read_transcript(source, by, options, credits)
        needed = any(it.credits and not it.courses for it in levels)
        if needed and not transcript.results["credits"].count():
            raise ReductaError(Message("caseload.needs_credits"), "credits")
        outlook = Outlook(transcript.sittings.height, level, blanks, match)
        outlook.survey(transcript, options, find_model)
        return _listed(transcript, outlook, levels, top)

    if not (settings.get("by") or ((course := settings.get("course")) and keeps_caseload(course))):
        settings["by"] = ("course",)
    return make_list("caseload", settings, run)


def keeps_caseload(course: str | PathLike[str]) -> bool:
    """Whether a course file's lists are across courses, so that the next one is too."""
    from reducta.school.following.store import course_path, latest_class

    if not (path := course_path(course)).exists():
        return False
    with latest_class(path) as store:
        return "by" in store.answers()


def _listed(
    transcript: Transcript, outlook: Outlook, levels: Sequence[Level], top: int | None
) -> Caseload:
    results, status = transcript.results, pl.col("status")
    going = status.is_in(["open", "failed"]) & pl.col("pending").is_not_null()
    places = results.select(pl.when(going).then("pending")).to_series()
    courses = results.select(
        "student",
        pl.col("label").alias("course"),
        *("term", "credits", "status", "mark", "grade", "resat"),
        retaking=going & (status == "failed"),
    ).with_columns(*(column.gather(places) for column in outlook.frame()))
    courses = with_course_reasons(courses.with_columns(pl.col("at_risk").fill_null(False)))
    students = with_reasons(_ranked(transcript.students, courses, levels, top), courses)
    students = students.drop(it for it in CONTACTS if not students[it].count())
    return as_caseload(
        students,
        courses,
        by=tuple(transcript.by),
        levels=tuple(levels),
        errors=transcript.errors | outlook.errors,
        level=outlook.level,
        top=top,
        cautions=(*transcript.cautions, *_cautions(transcript, outlook, courses)),
        notes=(*transcript.notes, *_notes(outlook)),
        skipped=tuple(transcript.skipped),
    )


def as_caseload(students: pl.DataFrame, courses: pl.DataFrame, **fields: Any) -> Caseload:
    """A list that has no one model, and so no rules, outcome or assessments of its own."""
    return Caseload(
        students=students.with_columns(advice=pl.int_range(pl.len())),
        advice=advice_of(students),
        courses=courses,
        marks=pl.DataFrame(),
        columns=(),
        rules=(),
        outcome=None,
        base_rate=None,
        quality=None,
        reliable=False,
        marking=(),
        **fields,
    )


def _ranked(
    students: pl.DataFrame, courses: pl.DataFrame, levels: Sequence[Level], top: int | None
) -> pl.DataFrame:
    """By the level reached, then by the credits that are lost or likely to be, or the courses."""
    status, credits, name = pl.col("status"), pl.col("credits"), pl.col("course")
    failed, risky = status == "failed", pl.col("at_risk") & (status == "open")
    lost = (
        pl.when(failed).then(1).when(risky).then(pl.col("risk").fill_null(_BY_SIGNS)).otherwise(0)
    )
    has_credits = courses["credits"].count() > 0
    usual = credits.fill_null(credits.median()).fill_null(1)
    sums = (
        courses.select(
            "student",
            "risk",
            failed_courses=failed.cast(pl.Int64),
            failed_credits=credits * failed,
            at_risk_courses=risky.cast(pl.Int64),
            at_risk_credits=credits * risky,
            lost=lost,
            lost_credits=lost * usual,
            average=pl.coalesce("mark", "average"),
            signs=pl.when(failed).then("failed " + name).when(risky).then("at risk " + name),
        )
        .group_by("student", maintain_order=True)
        .agg(
            pl.col("risk").max(),
            pl.col("average").mean().round(9),
            pl.col("signs").drop_nulls(),
            pl.col("failed_courses", "at_risk_courses").sum(),
            pl.col("failed_credits", "at_risk_credits", "lost", "lost_credits").sum().round(6),
        )
    )
    owed = pl.col("failed_credits"), pl.col("failed_courses")
    feared = owed[0] + pl.col("at_risk_credits"), owed[1] + pl.col("at_risk_courses")
    rows = students.hstack(sums).with_columns(
        warning=level_number(levels, *owed), possible_warning=level_number(levels, *feared)
    )
    enrolled = pl.col("apart").is_null()
    wanted = enrolled & ((pl.col("possible_warning") if levels else feared[1]) > 0)
    keys = enrolled, wanted, "warning", "possible_warning", "lost_credits", "lost"
    order = pl.arg_sort_by(
        *keys, -pl.col("average"), descending=True, nulls_last=True, maintain_order=True
    )
    rank = pl.when(enrolled).then(order.arg_sort().cast(pl.Int64) + 1)
    names = dict(enumerate((level.name for level in levels), 1))
    return rows.with_columns(
        pl.col("warning", "possible_warning").replace_strict(
            names, default=None, return_dtype=pl.String
        ),
        pl.when(has_credits).then(pl.col("failed_credits", "at_risk_credits")),
        rank=rank,
        at_risk=wanted & (rank <= (top or rows.height)),
    ).drop("student", "lost", "lost_credits")


def _cautions(transcript: Transcript, outlook: Outlook, courses: pl.DataFrame) -> Iterator[Message]:
    def about(key: str, names: Sequence[str]) -> list[Message]:
        return [Message(key, count=len(names), courses=listed(names[:31]))] * bool(names)

    yield from about("caseload.troubled", list(transcript.errors | outlook.errors))
    yield from about("caseload.unmodelled", list(outlook.unmodelled))
    yield from about("caseload.unreliable", list(outlook.unreliable))
    if courses["credits"].count():
        lacking = courses.filter(pl.col("at_risk") | (pl.col("status") == "failed"))
        names = lacking.filter(pl.col("credits").is_null())["course"].unique(maintain_order=True)
        yield from about("caseload.creditless", names.to_list())
    if transcript.joined and not transcript.results["pending"].count():
        yield Message("caseload.join_unused")
    yield from outlook.cautions.values()


def _notes(outlook: Outlook) -> Iterator[Message]:
    if outlook.used:
        yield Message("caseload.coursework", columns=listed(list(outlook.used)))
    if outlook.outcomes:
        yield Message("caseload.risks_of", outcomes=listed(list(outlook.outcomes)))
    yield from outlook.notes.values()
