"""A class together with its further files: logs, registers and other sheets of marks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.errors import Question, ReductaError
from reducta.files.grid import Grid, read_grids
from reducta.files.lazy_table import LazyTable, open_lazily
from reducta.files.scan import open_scan, reading
from reducta.files.source import Source
from reducta.messages import Message
from reducta.school.activity import WEEK, Activity
from reducta.school.gradebook import Options
from reducta.school.reading.activity import registers
from reducta.school.reading.activity.dates import Days, read_days
from reducta.school.reading.activity.logs import find_log, read_log
from reducta.school.reading.activity.records import Records, header_place
from reducta.school.reading.activity.term import (
    Counts,
    Period,
    have_left,
    held_so_far,
    on_one_calendar,
)
from reducta.school.reading.fields import Field
from reducta.school.reading.headers import column_key
from reducta.school.reading.join import Match, match_students, people_of, with_marks
from reducta.school.reading.plan import Request
from reducta.school.reading.roster import read_students
from reducta.school.reading.sheet import ClassSheet, class_sheet
from reducta.school.reading.statuses import awaiting_marks
from reducta.school.reading.submissions.shape import LongForm, find_long_form, headed
from reducta.school.reading.vocabulary import ends_with

_FEWEST_LOGGED = 0.1  # of a class. With fewer, it is not the class that did nothing.
_KINDS = {
    "log": "activity.log",
    "register": "activity.register",
    "completion": "activity.completion",
}


class Further(NamedTuple):
    sheet: ClassSheet  # with the marks of every file
    activity: Activity | None
    left: NDArray[np.bool_] | None  # by a column of dates: who has left by the day asked for


def open_further(
    source: Source | Grid | Records, options: Options, by: Sequence[str] = ()
) -> Records | Grid:
    """A log as its counts, with the columns `by` among its people's. Any other file as it is."""
    if isinstance(source, Records | Grid):
        return source
    if scan := open_scan(source):
        with reading(scan.name):
            return _as_log(LazyTable.of(scan), options, by) or scan.grid()
    with suppress(pl.exceptions.PolarsError):  # reading it whole copes, or says what is wrong
        table = open_lazily(source, options.encoding)
        if table and (records := _as_log(table, options, by)):
            return records
    grids = read_grids(source, sheets=(), encoding=options.encoding)
    grid = grids[0] if len(grids) == 1 else _of_workbook(grids)
    return _as_log(LazyTable.of(grid), options, by) or grid


def with_further(sheet: ClassSheet, request: Request) -> Further:
    """Join the files of `join`, and count what they and the sheet show of each day."""
    options, questions = request.options, dict[str, Question]()
    period = Period.parse(options.start, options.as_of)
    sheet, matched = _own_register(sheet, request)
    sources = [*sheet.grid.annexes, *options.join]
    for source in sources:
        try:
            found = open_further(source, options)
            sources += found.annexes if isinstance(found, Grid) else ()
            if isinstance(found, Grid):
                sheet, records = _with_table(sheet, found, request)
            else:
                match = match_students(sheet, found.people, found.source, options, _FEWEST_LOGGED)
                records = [(found, match)]
            matched += records
        except ReductaError as error:
            if request.among_courses and error.message.key == "join.apart":
                sheet = replace(sheet, notes=(*sheet.notes, error.message))
                continue
            if not error.questions or error.questions[0].proposal is None:
                raise
            questions.setdefault(error.questions[0].setting, error.questions[0])
    if questions:
        raise ReductaError.asking(list(questions.values()))
    column = next((f for f in _free(sheet, request) if _is_withdrawal(f)), None)
    if not matched and column is None and period.day is None:
        return Further(sheet, None, None)
    return _with_activity(sheet, matched, column, period, options)


def handed_in_by(
    sheet: ClassSheet, form: LongForm, options: Options
) -> tuple[ClassSheet, LongForm]:
    """A table of submissions with those after `as_of` emptied. Their students stay in the class."""
    times = [field for field in headed(sheet.fields, "time") if field.cells.count()]
    if options.as_of is None or not times:
        return sheet, form
    days = read_days(times[0].cells, sheet.grid.source, options.date_order)
    if header_place(times[0].stem, "week") is not None:
        days = replace(days, numbers=days.numbers * WEEK)
    later = Period.parse(options.start, options.as_of).after(days, sheet.grid.source)
    emptied = (replace(it, cells=it.cells.set(later, None)) for it in (form.assessment, form.mark))
    return _reformed(sheet, LongForm(form.student, *emptied))


def being_marked(
    sheet: ClassSheet, form: LongForm, request: Request
) -> tuple[ClassSheet, LongForm]:
    """In mid-term, a submission that has its time and no mark is still to be marked."""
    times = [field for field in sheet.fields if ends_with(field.header, "handed_in")]
    if request.needs_outcome or not times:
        return sheet, form
    mark = awaiting_marks(form.mark, times[0], form.assessment.cells.n_unique())
    return _reformed(sheet, replace(form, mark=mark))


def has_days(sheet: ClassSheet) -> bool:
    """Whether a gradebook holds a register or dates of withdrawal."""
    return any(map(_is_withdrawal, sheet.fields)) or bool(registers.find_register(sheet.fields))


def _reformed(sheet: ClassSheet, form: LongForm) -> tuple[ClassSheet, LongForm]:
    fields = list(sheet.fields)
    fields[form.assessment.at], fields[form.mark.at] = form.assessment, form.mark
    return replace(sheet, fields=tuple(fields)), form


def _of_workbook(grids: Sequence[Grid]) -> Grid:
    from reducta.school.reading.workbooks import combined

    try:
        return combined(grids, Options())
    except ReductaError:  # `sheet` cannot settle it, being the gradebook's
        raise ReductaError(Message("join.several_sheets", file=grids[0].source)) from None


def _as_log(table: LazyTable, options: Options, by: Sequence[str]) -> Records | None:
    head = table.head
    fields = [
        Field(at, head.header[at], name, "plain", head.columns[at])
        for at, name in enumerate(head.names)
    ]
    names = {column_key(name): name for name in by}
    also = [replace(f, name=names[key]) for f in fields if (key := column_key(f.name)) in names]
    columns = find_log([field for field in fields if column_key(field.name) not in names])
    return read_log(table, columns, options.date_order, also) if columns else None


def _free(sheet: ClassSheet, request: Request) -> list[Field]:
    """The columns that neither the teacher nor a model has given a part."""
    options = request.options
    names = [*options.ignore, *options.use, *(column.name for column in request.expected)]
    taken = sheet.matches_any([*names, *filter(None, [options.outcome, options.id])])
    return [field for field in sheet.fields if field not in taken]


def _is_withdrawal(field: Field) -> bool:
    dated = header_place(field.stem, "left") is not None and field.has_dates
    return dated or header_place(field.stem, "withdrawal") is not None


def _counted(sheet: ClassSheet, fields: Sequence[Field]) -> ClassSheet:
    marked = tuple(replace(f, role="counted") if f in fields else f for f in sheet.fields)
    return replace(sheet, fields=marked)


def _own_register(
    sheet: ClassSheet, request: Request
) -> tuple[ClassSheet, list[tuple[Records, Match]]]:
    """The register among a gradebook's columns, up to `until`."""
    options, file = request.options, sheet.grid.source
    register = registers.find_register(_free(sheet, request))
    if register is None:
        return sheet, []
    last = sheet.find(options.until, "until").at if options.until else len(sheet.fields)
    sheet = _counted(sheet, [*register.lessons, *register.spare])
    if not (held := tuple(field for field in register.lessons if field.at <= last)):
        return sheet, []
    roster = sheet.roster(options.id)
    students = read_students(sheet.grid, roster, [])
    once = tuple(replace(field, cells=students.once(field.cells)) for field in held)
    records = registers.read_register(
        replace(register, lessons=once), students.ids.to_frame(), file, options.date_order
    )
    return sheet, [(records, Match(file, "", students.ids, students.ids, students.ids[:0]))]


def _with_table(
    sheet: ClassSheet, grid: Grid, request: Request
) -> tuple[ClassSheet, list[tuple[Records, Match]]]:
    """Join a register, a completion report or a sheet of marks, wide or long."""
    other, file, options = class_sheet(grid), grid.source, request.options
    plain = Options(attempts=options.attempts, date_order=options.date_order)
    if form := find_long_form(other, other.grid, plain):
        from reducta.school.reading.submissions.pivot import pivot

        other, form = being_marked(other, form, request)
        other = class_sheet(pivot(*handed_in_by(other, form, options), plain).grid)
    people = people_of(other, sheet, options)
    match = match_students(sheet, people, file, options, roll=form is None)
    once = replace(match, theirs=match.theirs.set(~match.theirs.is_first_distinct(), None))
    if times := registers.find_completions(other.fields):
        return sheet, [(registers.read_completions(times, people, file, options.date_order), once)]
    fields = [field for field in other.fields if field.name not in people]
    register = registers.find_register(fields)
    if register is None:
        return with_marks(sheet, other, match, fields, long=form is not None), []
    rest = [f for f in fields if f not in (*register.lessons, *register.spare) and f.has_marks]
    if rest:
        sheet = with_marks(sheet, other, match, rest, long=False)
    return sheet, [(registers.read_register(register, people, file, options.date_order), once)]


def _with_activity(
    sheet: ClassSheet,
    matched: Sequence[tuple[Records, Match]],
    withdrawal: Field | None,
    period: Period,
    options: Options,
) -> Further:
    students = read_students(sheet.grid, sheet.roster(options.id), [])
    ids, files, notes = students.ids, [], list(sheet.notes)
    unknown = np.zeros(len(ids), np.bool_)
    for records, match in matched:
        rows = match.theirs.replace_strict(
            ids, range(len(ids)), default=None, return_dtype=pl.get_index_type()
        )
        counts = records.counts.select(
            pl.exclude("person"), student=rows.gather(records.counts["person"])
        ).drop_nulls()
        if counts.is_empty():
            raise ReductaError(Message("activity.nothing", file=records.source))
        files.append(Counts(records.source, counts, records.clock))
        if period.as_of is None and (held := held_so_far(files[-1])).rows.height < counts.height:
            ahead = counts["day"].n_unique() - held.rows["day"].n_unique()
            notes.append(Message("activity.filled_ahead", file=records.source, count=ahead))
            files[-1] = held
        if records.kind != "register":
            unknown |= ids.is_in(match.namesakes.implode()).to_numpy()
    left = Days(pl.repeat(None, len(ids), dtype=pl.Int32, eager=True), "term")
    if withdrawal:
        sheet = _counted(sheet, [withdrawal])
        if withdrawal.cells.count():
            cells = students.once(withdrawal.cells)
            left = read_days(cells, sheet.grid.source, options.date_order)
    activity, counted = on_one_calendar(files, left, unknown, period)
    for (records, match), count in zip(matched, counted, strict=True):
        notes.append(Message(_KINDS[records.kind], file=records.source))
        notes += [match.note(count)] if match.column else []
    sheet = replace(sheet, notes=tuple(notes))
    return Further(sheet, activity, have_left(left, activity, period) if withdrawal else None)
