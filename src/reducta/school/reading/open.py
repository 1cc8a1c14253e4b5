"""The one way in: any source of marks as a gradebook, or if it is wide and large, as a stream."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from reducta.errors import LimitError, ReductaError
from reducta.files.grid import Grid, read_grids
from reducta.files.scan import Scan, open_scan
from reducta.files.source import Source
from reducta.messages import Message
from reducta.school.gradebook import Column, Gradebook, Options, Outcome
from reducta.school.reading.activity.logs import is_log
from reducta.school.reading.activity.summing_up import with_signs
from reducta.school.reading.further import being_marked, handed_in_by, has_days, with_further
from reducta.school.reading.join import with_outcomes
from reducta.school.reading.plan import Request, plan_reading
from reducta.school.reading.sheet import ClassSheet, class_sheet
from reducta.school.reading.submissions.shape import find_long_form

if TYPE_CHECKING:  # what an ordinary gradebook does not need is imported only on demand
    from reducta.school.reading.streaming.stream import Stream

STREAM_CELLS = 4_000_000  # a wide table with more is not read into memory
MAX_HELD_CELLS = 500_000_000  # of a table that must be: a long one, or one to join outcomes to

_SURELY_OTHERS = 5  # students who passed without handing anything in

Table = Grid | Scan


def read_gradebook(
    source: Source,
    options: Options,
    *,
    needs_outcome: bool = True,
    expected: Sequence[Column] = (),
    expected_outcome: Outcome | None = None,
) -> Gradebook:
    """Read a class into memory, as a teacher would read it.

    Args:
        source: A file, a Parquet folder or a frame, with a row per student or per submission.
        options: What the teacher has chosen. The rest is decided from the table.
        needs_outcome: False for a term in progress.
        expected: A model's columns. Those that match them are read as the model read them.
        expected_outcome: Likewise, the model's outcome.

    Returns:
        The students, their marks and outcomes, and notes on what was chosen unasked.

    >>> import polars as pl
    >>> marks = pl.DataFrame({"Name": ["Ada", "Bo"], "Quiz": [80, 55], "Final": [75, 40]})
    >>> read_gradebook(marks, Options()).failed.tolist()
    [0, 1]
    """
    request = Request(options, needs_outcome, expected, expected_outcome)
    return read_whole(open_table(source, options), request)


def open_gradebook(source: Source | Table, request: Request) -> "Gradebook | Stream":
    """`read_gradebook`, except that a large wide table is left to be read a part at a time."""
    table, options = open_table(source, request.options), request.options
    if isinstance(table, Scan) and table.size > STREAM_CELLS and _can_stream(table, options):
        from reducta.school.reading.streaming.stream import Stream

        return Stream(table, request)
    return read_whole(table, request)


def _can_stream(table: Scan, options: Options) -> bool:
    """Whether it has a row per student, each of which can be read without the rest of the class."""
    if options.outcomes is not None or options.join or options.attempts:
        return False
    sheet = first_rows(table)
    return not (find_long_form(sheet, table, options) or has_days(sheet))


def open_table(source: Source | Table, options: Options) -> Table:
    """A source's cells, in memory unless it is Parquet or a lazy frame."""
    if isinstance(source, Table):
        return source
    if scan := open_scan(source):
        return scan
    grids = read_grids(source, sheets=options.sheet, encoding=options.encoding)
    if len(grids) == 1:
        return grids[0]
    from reducta.school.reading.workbooks import combined

    return combined(grids, options)


def first_rows(table: Table) -> ClassSheet:
    """The sheet of a table in memory, or of the first batch of one that is not."""
    return class_sheet(table if isinstance(table, Grid) else table.grid(table.head()))


def in_memory(table: Table) -> Grid:
    if isinstance(table, Grid):
        return table
    if table.size > MAX_HELD_CELLS:
        sizes = {"cells": table.size, "limit": MAX_HELD_CELLS}
        raise LimitError(Message("scale.too_large", file=table.name, **sizes), "by")
    return table.grid()


def read_whole(table: Table, request: Request) -> Gradebook:
    sheet = class_sheet(in_memory(table))
    if not (request.options.assessment or request.options.mark) and is_log(sheet.fields):
        raise ReductaError(Message("activity.is_log", file=sheet.grid.source))
    form = find_long_form(sheet, sheet.grid, request.options)
    if form is None:
        if attempts := request.options.attempts:
            from reducta.school.reading.attempts import with_one_row_each

            sheet = with_one_row_each(sheet, request.options.id, attempts)
        return _read_wide(sheet, replace(request, whole_class=False))
    from reducta.school.reading.submissions.pivot import pivot

    sheet, form = being_marked(sheet, form, request)
    wide = pivot(*handed_in_by(sheet, form, request.options), request.options)
    request = request.choosing(id=form.student.name)
    try:
        sheet = class_sheet(wide.grid)
        items = (replace(f, role="item") if f.header in wide.origins else f for f in sheet.fields)
        sheet = replace(sheet, fields=tuple(items), is_ordered=True)
        book = _read_wide(sheet, request)
    except ReductaError as error:
        raise wide.located(error) from None
    # Those with an outcome and no submission come last. If most passed, they were in other classes.
    added = [] if book.failed is None else book.failed[wide.grid.height :].tolist()
    if added.count(0) >= max(_SURELY_OTHERS, added.count(1) + 1):
        book = _read_wide(sheet, replace(request, whole_class=False))
    return replace(book, pivoted=True)


def _read_wide(sheet: ClassSheet, request: Request) -> Gradebook:
    """Join the further tables to a sheet with a row per student, and read it."""
    options = request.options
    if options.outcomes is not None:
        other = in_memory(open_table(options.outcomes, Options(encoding=options.encoding)))
        sheet = with_outcomes(sheet, class_sheet(other), options, whole_class=request.whole_class)
        request = request.choosing(outcome=sheet.names[-1])
    sheet, activity, left = with_further(sheet, request)
    counted = activity is not None and not activity.counts.is_empty()
    book = plan_reading(
        sheet, replace(request, needs_marks=request.needs_marks and not counted)
    ).read(sheet)
    return with_signs(book, activity, left)
