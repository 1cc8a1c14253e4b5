"""Decide how to read a gradebook, from its header and a sample of its rows, and read it so."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.errors import Question, ReductaError
from reducta.files.cells import as_text, tidy
from reducta.files.grid import Grid
from reducta.messages import Message
from reducta.school.gradebook import Column, Gradebook, Options, Outcome, Outline, Skipped
from reducta.school.reading import maxima, selection, weights
from reducta.school.reading.contacts import find_contacts
from reducta.school.reading.fields import Field
from reducta.school.reading.odd_cells import unreadable
from reducta.school.reading.planner import Planner
from reducta.school.reading.readers import CategoryReader, NumberReader, OutcomeReader, Reader
from reducta.school.reading.recoding import Recoding, find_recoding
from reducta.school.reading.roster import Roster, Students, read_students
from reducta.school.reading.sheet import ClassSheet
from reducta.school.reading.standing import Standing, find_standing, has_result, unknown_statuses
from reducta.school.reading.vocabulary import is_a, listed

_WORTH_THREADS = 200_000  # rows


@dataclass(frozen=True)
class Request:
    """What a table is read for. `expected` and `expected_outcome` are a model's."""

    options: Options
    needs_outcome: bool = True
    expected: Sequence[Column] = ()
    expected_outcome: Outcome | None = None
    whole_class: bool = True  # whether all who are in a second table of outcomes are in the class
    among_courses: bool = False  # so that a joined file may well be another course's
    needs_marks: bool = True  # for a finished term, unless it has a log or a register
    by: str | None = None  # a column to carry along as text
    also_ask: Callable[[Outline], list[Question]] | None = None  # along with the reader's own

    def choosing(self, **options: Any) -> "Request":
        return replace(self, options=replace(self.options, **options))


@dataclass(frozen=True)
class Plan:
    """Readers that apply to any batch of the sheet's rows, and what was decided on the way."""

    roster: Roster
    readers: tuple[NumberReader | CategoryReader, ...]  # in the order of the term
    outcome: OutcomeReader | None
    skipped: tuple[Skipped, ...]
    notes: tuple[Message, ...]
    used: tuple[tuple[str, Message], ...]
    recoding: Recoding
    standing: Standing
    carried: Mapping[str, int]  # the places of the columns that are passed on as text
    numbered: bool

    def read(self, sheet: ClassSheet) -> Gradebook:
        """The gradebook of a sheet in memory."""
        cells = self.cells(sheet)
        students = read_students(sheet.grid, self.roster, cells)
        return self.gradebook(sheet, sheet.grid, students, cells)

    def cells(self, sheet: ClassSheet, chunk: Grid | None = None) -> list[pl.Series]:
        """The used columns as numbers, the outcome last: of the sheet, or of an untidied chunk."""
        grid = self.recoding.grid(sheet.grid if chunk is None else chunk)
        readers = list(filter(None, (*self.readers, self.outcome)))

        def read(reader: Reader) -> pl.Series:
            cells = grid.columns[reader.at]
            return reader.read(cells if chunk is None else tidy(cells))

        if chunk is not None or grid.height < _WORTH_THREADS:
            values = list(map(read, readers))
        else:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
                values = list(pool.map(read, readers))
        pairs = zip(readers, values, strict=True)
        if odd := [(sheet.fields[it.at], got.is_null()) for it, got in pairs if got.has_nulls()]:
            raise ReductaError.asking(unreadable(grid, odd))
        return values

    def gradebook(
        self, sheet: ClassSheet, rows: Grid, students: Students, cells: list[pl.Series]
    ) -> Gradebook:
        """The gradebook of some `rows` of the sheet, from their `students` and `cells`."""
        values = [students.once(column).to_numpy() for column in cells]
        texts = {name: as_text(tidy(rows.columns[at])) for name, at in self.carried.items()}
        rows = self.recoding.grid(rows) if self.standing != Standing() else rows
        apart = self.standing.read(rows.columns.__getitem__)
        failed = values[-1].astype(np.int8) if self.outcome else None
        if self.outcome and failed is not None and apart is not None:
            counted = has_result(apart, self.outcome, rows.columns[self.outcome.at])
            failed[~students.once(counted).to_numpy()] = -1
        return Gradebook(
            source=sheet.grid.source,
            ids=students.ids,
            names=students.names,
            columns=tuple(reader.column for reader in self.readers),
            cells=tuple(values[: len(self.readers)]),
            outcome=self.outcome.outcome if self.outcome else None,
            failed=failed,
            skipped=self.skipped,
            notes=(*self.notes, *students.notes),
            headers=sheet.names,
            used=self.used,
            carried={name: students.once(cells).alias(name) for name, cells in texts.items()},
            numbered=self.numbered,
            apart=students.once(apart) if apart is not None and apart.count() else None,
        )


def plan_reading(sheet: ClassSheet, request: Request) -> Plan:
    """Give each column its role and scale. For input beyond memory, `sheet` is a sample."""
    options, needs_outcome, typed = request.options, request.needs_outcome, sheet
    roster = sheet.roster(options.id, options.name)
    recoding = find_recoding(sheet, roster, options.means)
    sheet = recoding.sheet(sheet)
    standing = find_standing(sheet, roster.among(sheet.fields), options)
    questions = unknown_statuses(sheet, standing)
    sheet = sheet if needs_outcome else standing.without(sheet)
    roster = roster.among(sheet.fields)
    known = {field: column for column in request.expected for field in sheet.matches(column.name)}
    planner = Planner(sheet, options, known, recoding)
    target = planner.outcome_field(roster) if needs_outcome else None
    outcome = planner.first_outcome(target, request.expected_outcome) if target else None
    failed = outcome.read(target.sample).to_numpy() if outcome and target else None
    chosen = selection.select(sheet, options, roster, target, known, failed)
    kinds = chosen.kinds
    questions += chosen.questions
    if needs_outcome and request.needs_marks and not kinds:
        raise ReductaError(Message("reading.no_assessments", file=sheet.grid.source), "use")
    marks = [field for field, kind in kinds.items() if kind == "mark"]
    outcome = planner.settle(marks, outcome, request.expected_outcome)
    shares = weights.weighted(marks)
    extra = [field for field in weights.optional(marks, failed) if chosen.is_open(field)]
    readers = []
    for field, kind in kinds.items():
        reader = planner.reader(field, kind)
        column = replace(reader.column, weight=shares.get(field, 1.0), optional=field in extra)
        readers.append(replace(reader, column=column))
    assumed = maxima.scale_notes([*planner.scales.values()])
    notes = [*sheet.notes, *planner.notes, *assumed, *weights.weight_notes(marks)]
    notes += _cell_notes(marks, target)
    left = [field for field in sheet.fields if field is not target and field not in kinds]
    skipped = tuple(Skipped(field.name, chosen.why(field)) for field in left)
    used = tuple((field.name, chosen.why(field)) for field in kinds)
    carried = {} if needs_outcome else find_contacts(sheet, options, roster.id)
    carried |= {"by": sheet.find(request.by, "by").at} if request.by else {}
    running = roster.id is not None and not options.id and is_a(roster.id.stem, "running")
    decided = skipped, tuple(notes), used, recoding, standing
    plan = Plan(roster, tuple(readers), outcome, *decided, carried, running or not roster.fields)
    if request.also_ask:
        columns = tuple(reader.column for reader in readers)
        questions += request.also_ask(Outline(sheet.grid.source, columns, sheet.names))
    if questions := [*planner.questions, *questions]:
        raise ReductaError.asking([*questions, *_odd_cells(plan, typed, questions)])
    return plan


def _odd_cells(plan: Plan, sheet: ClassSheet, asked: Sequence[Question]) -> list[Question]:
    """What reading the cells would ask next. Values that may fail are asked about already."""
    if any(question.setting == "fail" for question in asked):
        plan = replace(plan, outcome=None)
    try:
        plan.cells(sheet)
    except ReductaError as error:
        return error.questions
    return []


def outcome_alone(
    sheet: ClassSheet, field: Field, options: Options
) -> tuple[Outcome, NDArray[np.int8], list[Message]]:
    """One column as a gradebook's outcome: what fails, who did (-1 for unknown), and notes."""
    recoding = find_recoding(sheet, sheet.roster(options.id), options.means)
    sheet = recoding.sheet(sheet)
    field, planner = sheet.fields[field.at], Planner(sheet, options, {}, recoding)
    reader = planner.settle([], planner.first_outcome(field, None), None)
    assert reader is not None
    failed = reader.read(field.cells)
    odd = [] if planner.questions else unreadable(sheet.grid, [(field, failed.is_null())])
    if questions := planner.questions + odd:
        raise ReductaError.asking(questions)
    notes = [*planner.notes, *maxima.scale_notes([*planner.scales.values()])]
    return reader.outcome, failed.to_numpy().astype(np.int8), notes


def _cell_notes(marks: Sequence[Field], outcome: Field | None) -> list[Message]:
    """Say how words among the marks were read, and which assessments stand after the outcome."""
    notes = []
    if words := sorted({text for f in marks for text in f.spelled("unknown")}):
        notes.append(Message("reading.unknown_words", words=listed(words)))
    if words := sorted({text for f in marks for text in f.spelled("missed", "withdrawn", "blank")}):
        notes.append(Message("reading.missed_words", words=listed(words)))
    if names := [field.name for field in marks if field.spelled("letter", "grade")]:
        notes.append(Message("reading.graded", columns=listed(names)))
    if outcome and (names := [field.name for field in marks if field.at > outcome.at]):
        notes.append(Message("reading.after_outcome", columns=listed(names), outcome=outcome.name))
    return notes
