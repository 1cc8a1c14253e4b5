"""The way in: any transcript, with the files that are joined to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from reducta.errors import ReductaError
from reducta.files.cells import as_text
from reducta.files.grid import Grid, read_grids
from reducta.files.numbers import as_numbers
from reducta.files.scan import open_scan
from reducta.files.source import Source
from reducta.messages import Message
from reducta.school.gradebook import CONTACTS, Options, Skipped
from reducta.school.reading.activity.records import Records
from reducta.school.reading.by_course import course_name, find_courses
from reducta.school.reading.fields import Field
from reducta.school.reading.further import handed_in_by, open_further
from reducta.school.reading.open import in_memory
from reducta.school.reading.owners import named_in
from reducta.school.reading.sheet import ClassSheet, class_sheet
from reducta.school.reading.submissions import shape
from reducta.school.reading.transcript.doubts import doubts, require_one_of_a_name
from reducta.school.reading.transcript.grades import Grading, for_each
from reducta.school.reading.transcript.long import read_long, resit_columns, result_column
from reducta.school.reading.transcript.results import settle
from reducta.school.reading.transcript.sittings import TEXT, Sittings, subject_key
from reducta.school.reading.transcript.vocabulary import headed, is_headed, said
from reducta.school.reading.transcript.wide import read_wide
from reducta.school.reading.vocabulary import is_a, mentions


@dataclass(frozen=True, eq=False)
class Transcript:
    students: pl.DataFrame  # in the order of their first rows: id, name, apart and the CONTACTS
    results: pl.DataFrame  # see `settle`. Its `student` is a place among the students.
    sittings: pl.DataFrame  # with `sheet`, a place among the sheets
    sheets: Sequence[Sittings]
    by: Sequence[str]  # the columns that name the course; none if each course has a column
    joined: Sequence[Any]  # the further files that tell of the term in progress
    owners: dict[str, str]  # by file name, the one course that some of those are of
    errors: dict[str, Message]  # why a course could not be read
    cautions: Sequence[Message]
    notes: Sequence[Message]
    skipped: Sequence[Skipped]


def read_transcript(
    source: Source, by: Sequence[str], options: Options, credits: str | None
) -> Transcript:
    """Every sheet of a workbook is read, as a registrar may give one to each term or class."""
    scan = open_scan(source)
    grids = (
        [in_memory(scan)]
        if scan
        else read_grids(source, sheets=options.sheet, encoding=options.encoding)
    )
    sheets: list[Sittings] = []
    errors: dict[str, Message] = {}
    worth: dict[str, float] = {}
    refusals: list[ReductaError] = []
    for grid in grids:
        try:
            if catalogue := _catalogue(grid, by):
                worth |= catalogue
            else:
                sheets += _read(grid, by, options, credits, errors)
        except ReductaError as error:
            refusals.append(error)
            errors[" ".join(grid.sheets)] = error.message
    if not sheets:
        first = next(iter(errors.values()), Message("caseload.no_students", file=grids[0].source))
        raise refusals[0] if refusals else ReductaError(first)
    named = [field.name for field in _course_columns(sheets[0].sheet, by)]
    joined = []
    for file in options.join:
        found = open_further(file, options, named)
        if isinstance(found, Grid) and (catalogue := _catalogue(found, by)):
            worth |= catalogue
        elif isinstance(found, Grid) and _has_results(found):
            plain = Options(pass_mark=options.pass_mark, means=options.means)
            sheets += _read(
                found, by if class_sheet(found).matches_any(by) else (), plain, None, errors
            )
        else:
            joined.append(found)
    students, sittings, unplaced = _together(sheets, worth)
    if sittings.is_empty():
        raise ReductaError(Message("caseload.no_courses", file=grids[0].source), "by")
    known = (field.cells.count() for each in sheets for field in each.coursework if field.has_marks)
    if (sittings["status"] == "open").all() and not (
        joined or any(known) or sittings["grade"].count()
    ):
        message = Message("caseload.nothing_known", file=grids[0].source)
        raise ReductaError(message, "mark", sheets[0].sheet.names)
    if not options.id:
        require_one_of_a_name(students, sittings, grids[0].source, sheets[0].sheet.names)
    results = settle(sittings)
    notes = [note for each in sheets for note in (*each.notes, *each.sheet.notes)]
    if sittings["grade"].count():
        notes.append(Message("caseload.pass_mark", mark=Grading.of(options).pass_mark))
    courses = sittings["course"].gather(results["pending"].drop_nulls()).unique().to_list()
    whole = [it.source for it in joined if len(courses) > 1 and not _has_column(it, named)]
    owners = {file: course for file in whole if (course := named_in(file, courses))}
    notes += [Message("caseload.of_course", file=it, course=owners[it]) for it in owners]
    shared = [Message("caseload.of_all", file=it) for it in whole if it not in owners]
    return Transcript(
        students,
        results,
        sittings,
        sheets,
        named,
        joined,
        owners,
        errors,
        cautions=[*unplaced, *shared, *doubts(results, options, sheets[0].sheet)],
        notes=list({repr(note): note for note in notes}.values()),
        skipped=list({it.name: it for each in sheets for it in each.skipped}.values()),
    )


def _read(
    grid: Grid, by: Sequence[str], options: Options, credits: str | None, errors: dict[str, Message]
) -> Iterator[Sittings]:
    sheet = class_sheet(grid)
    if not (columns := _course_columns(sheet, by)):
        yield read_wide(grid, options)
    elif not _has_submissions(sheet, options):
        yield read_long(sheet, columns, options, credits)
    else:
        courses = find_courses(grid, [field.name for field in columns])
        for key, table in zip(courses.heights, courses.tables(), strict=True):
            try:
                own = _pivoted(class_sheet(in_memory(table)), options)
                named = own.find_all(courses.columns, "by")
                yield read_long(own, named, replace(options, mark=None), credits)
            except ReductaError as error:
                errors[course_name(key)] = error.message


def _course_columns(sheet: ClassSheet, by: Sequence[str]) -> list[Field]:
    """None for a wide sheet. A plain word for a course will do for the column of any such name."""
    if not by or (len(by) == 1 and is_headed(by[0], "course") and not sheet.matches(by[0])):
        return (headed(sheet.fields, "course") + headed(sheet.fields, "failures"))[:1]
    columns = list(dict.fromkeys(sheet.find_all(by, "by")))
    if all(is_a(it.stem, "section") and not is_headed(it.stem, "course") for it in columns):
        # These are classes, if the other columns are plainly courses and no assessments.
        work = any(mentions(field.stem, "assessment") for field in sheet.fields)
        return columns if work or result_column(sheet.fields) else []
    return columns


def _has_submissions(sheet: ClassSheet, options: Options) -> bool:
    """A column "Exam" that says "Main" or "Resit" names no assessments."""
    named = (
        shape.headed(sheet.fields, "assessment")[:1] if shape.headed(sheet.fields, "mark") else []
    )
    worded = (it for it in named if not it.has_marks or it.has_codes)
    return bool(options.assessment) or any(not all(map(said, it.texts)) for it in worded)


def _pivoted(sheet: ClassSheet, options: Options) -> ClassSheet:
    from reducta.school.reading.submissions.pivot import pivot

    form = shape.find_long_form(sheet, sheet.grid, options)
    return class_sheet(pivot(*handed_in_by(sheet, form, options), options).grid) if form else sheet


def _catalogue(grid: Grid, by: Sequence[str]) -> dict[str, float]:
    """The credits of each course, if that is what a table without students gives."""
    fields = [Field(at, it, it, "plain", grid.columns[at]) for at, it in enumerate(grid.header)]
    courses = [field for field in fields if field.name in by] + headed(fields, "course")
    people = any(is_a(field.stem, "id", "name", "person") for field in fields)
    if people or result_column(fields) or not (courses and (worth := headed(fields, "credits"))):
        return {}
    credits = as_numbers(worth[0].cells, worth[0].decimal)
    pairs = (pair for it in courses for pair in zip(as_text(it.cells), credits, strict=True))
    return {subject_key(name): each for name, each in pairs if name and each is not None}


def _has_column(file: Records | Grid, names: Sequence[str]) -> bool:
    if isinstance(file, Records):
        return any(name in file.people for name in names)
    return bool(class_sheet(file).matches_any(names))


def _has_results(grid: Grid) -> bool:
    """Whether a joined table is more of the transcript: another term, or the resits."""
    fields = class_sheet(grid).fields
    results = result_column(fields) or resit_columns(fields)
    return bool(headed(fields, "course") and results and not shape.headed(fields, "assessment"))


def _together(
    sheets: Sequence[Sittings], worth: dict[str, float]
) -> tuple[pl.DataFrame, pl.DataFrame, list[Message]]:
    """The students, their sittings, and a caution if some rows have no student or no course."""
    rows = pl.concat(
        each.rows.hstack(each.people[each.rows["row"]]).with_columns(
            sheet=pl.lit(at, pl.get_index_type())
        )
        for at, each in enumerate(sheets)
    ).sort("sheet", "row", maintain_order=True)
    placed = pl.col("id").is_not_null() & pl.col("course").is_not_null()
    lost = rows.filter(~placed, pl.col("status") != "open").height
    rows = rows.filter(placed).with_columns(who=pl.col("id").str.to_lowercase())
    if len(sheets) > 1:  # one file may have kept the zeros before an id, and another not
        rows = rows.with_columns(pl.col("who").str.replace(r"^0+(.)", "$1"))
    students = rows.group_by("who", maintain_order=True).agg(
        pl.col("id").first(), pl.col("name", "apart", *CONTACTS).drop_nulls().last()
    )
    for kind in (kind for kind in CONTACTS if rows[kind].count()):
        several = rows.group_by("who").agg(pl.col(kind).drop_nulls().n_unique() > 1)[kind]
        if 2 * several.sum() > len(several):  # then it is each course's teacher or class
            students = students.with_columns(pl.lit(None, pl.String).alias(kind))
    places = students.select("who").with_row_index("student")
    rows = rows.drop("name", "apart", "id", *CONTACTS).join(places, "who", maintain_order="left")
    if worth:
        keys = for_each(rows["subject"], lambda name: [subject_key(name)], TEXT)["text"]
        listed_credits = keys.replace_strict(worth, default=None, return_dtype=pl.Float64)
        rows = rows.with_columns(pl.col("credits").fill_null(listed_credits))
    caution = [Message("caseload.unplaced", count=lost)] * (lost > 0)
    return students.drop("who"), rows.drop("who"), caution
