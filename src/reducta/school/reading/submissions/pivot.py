"""A row per submission turned into a row per student, to be read as any gradebook is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np
import polars as pl

from reducta.errors import ReductaError
from reducta.files.cells import MAX_TEXT_CELLS, as_text, cell_text, require_shape
from reducta.files.grid import Grid, plain_grid
from reducta.files.words import fold
from reducta.messages import Message
from reducta.school.gradebook import Options
from reducta.school.reading.fields import MARK_SENSES, Field
from reducta.school.reading.meanings import meaning
from reducta.school.reading.readers import translate
from reducta.school.reading.roster import NAME_LISTS
from reducta.school.reading.sheet import ClassSheet
from reducta.school.reading.submissions.order import moments, term_order
from reducta.school.reading.submissions.shape import LongForm, headed, maximum_column
from reducta.school.reading.vocabulary import is_a, listed
from reducta.settings import Attempts

ATTEMPTS = {
    "best": Message("scale.best"),
    "last": Message("scale.last"),
    "first": Message("scale.first"),
}


@dataclass(frozen=True, eq=False)
class Pivot:
    """The wide table, and where in the long one its marks came from."""

    grid: Grid
    long_rows: pl.Series
    origins: dict[str, pl.Series]  # per assessment and student: a place in `long_rows`

    def located(self, error: ReductaError) -> ReductaError:
        """An error about marks, naming the rows that they have in the file."""
        if not any(question.setting == "means" for question in error.questions):
            return error
        asked = [replace(each, message=self._relocated(each.message)) for each in error.questions]
        return ReductaError.asking(asked)

    def _relocated(self, message: Message) -> Message:
        values: dict[str, Any] = dict(message.values)
        if "places" in values:
            values["places"] = list(map(self._relocated, values["places"]))
        elif "rows" in values and (origins := self.origins.get(values["column"])) is not None:
            rows = [row for row in values["rows"] if isinstance(row, int)]
            found = origins.filter(self.grid.rows.is_in(rows))
            values["rows"] = [*self.long_rows.gather(found), *values["rows"][len(rows) :]]
        return Message(message.key, **values)


def pivot(sheet: ClassSheet, form: LongForm, options: Options) -> Pivot:
    """Students come in the order of their first rows. No row for an assessment means missed."""
    grid = sheet.grid
    assessments, names = _assessments(sheet, form.assessment)
    students, starts = _students(sheet, form.student, assessments)
    require_shape(grid.source, len(starts), len(names), MAX_TEXT_CELLS)
    rest = [f for f in sheet.fields if f not in (form.student, form.assessment, form.mark)]
    carried, unused = _own_columns(sheet, rest, students, starts, options)

    rows = pl.DataFrame({"student": students, "assessment": assessments}).with_row_index("row")
    rows = rows.filter(pl.col("assessment").is_not_null())
    pair = pl.col("student").cast(pl.UInt64) * len(names) + pl.col("assessment")
    counted = firsts = rows.filter(pair.is_first_distinct())
    order, why = term_order(
        firsts, names, headed(rest, "due", "time"), grid.source, options.date_order
    )
    columns = {"people": form.student.name, "items": form.assessment.name, "marks": form.mark.name}
    notes = [*sheet.notes, Message("scale.long", **columns), why]
    attempts = options.attempts or "best"
    if repeated := rows.height - firsts.height:
        rows = rows.with_columns(preference(sheet, form.mark, rest, attempts).gather(rows["row"]))
        counted = rows.sort("worth", "row", descending=True).filter(pair.is_first_distinct())
        notes.append(Message("scale.attempts", count=repeated, which=ATTEMPTS[attempts]))
    if unused:
        notes.append(Message("scale.unused", columns=listed(unused)))

    nowhere = pl.repeat(None, len(starts), dtype=pl.get_index_type(), eager=True)
    parts = counted.partition_by("assessment", as_dict=True)
    origins = {
        names[at]: nowhere.clone().scatter(parts[at,]["student"], parts[at,]["row"]) for at in order
    }
    before = [(f.header, cells) for f, cells in carried.items() if not _is_outcome(f, options)]
    after = [(f.header, cells) for f, cells in carried.items() if _is_outcome(f, options)]
    marks = [(name, form.mark.cells.gather(places)) for name, places in origins.items()]
    person = (form.student.header, form.student.cells.gather(starts))
    wide = plain_grid(grid.source, [person, *before, *marks, *after], grid.rows.gather(starts))
    maxima = _maxima(sheet, maximum_column(rest), assessments, names)
    titles = (["max points", *(maxima.get(name, "") for name in wide.header[1:])],)
    wide = replace(wide, titles=titles if maxima else (), notes=tuple(notes))
    return Pivot(wide, grid.rows, origins)


def _students(
    sheet: ClassSheet, field: Field, assessments: pl.Series
) -> tuple[pl.Series, pl.Series]:
    """Ids that differ only in letter case are one student's, unless they share an assessment."""
    if field.cells.has_nulls():
        raise ReductaError(Message("scale.no_key", **sheet.locate(field, field.cells.is_null())))
    students, starts = _number(field.cells)
    if field.cells.dtype != pl.String:
        return students, starts
    people, firsts = _number(field.cells.gather(starts).str.to_lowercase())
    if len(firsts) == len(starts):
        return students, starts
    merged = people.gather(students)
    pairs = {pl.DataFrame({"who": it, "what": assessments}).n_unique() for it in (students, merged)}
    return (merged, starts.gather(firsts)) if len(pairs) == 1 else (students, starts)


def _number(ids: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Each row's student, numbered as they come, and each student's first row."""
    starts = ids.arg_unique()
    numbers = pl.int_range(len(starts), dtype=pl.get_index_type(), eager=True)
    return ids.replace_strict(ids.gather(starts), numbers), starts


def _assessments(sheet: ClassSheet, field: Field) -> tuple[pl.Series, list[str]]:
    """Each row's assessment, whatever its letter case and spaces, and their names.

    A row may have none: it then only says that the student is in the class.
    """
    spellings = field.cells.drop_nulls().unique(maintain_order=True)
    require_shape(sheet.grid.source, 1, len(spellings), MAX_TEXT_CELLS)
    texts = as_text(spellings).to_list()
    keys = [re.sub(r"(?<=\D) | (?=\D)", "", fold(text)) for text in texts]
    names: dict[str, str] = {}
    for key, text in zip(keys, texts, strict=True):
        names.setdefault(key, text)
    places = {folded: at for at, folded in enumerate(names)}
    numbers = pl.Series([places[key] for key in keys], dtype=pl.get_index_type())
    return field.cells.replace_strict(spellings, numbers, default=None), list(names.values())


def _own_columns(
    sheet: ClassSheet, fields: list[Field], students: pl.Series, starts: pl.Series, options: Options
) -> tuple[dict[Field, pl.Series], list[str]]:
    """The columns that describe the student and not the submission, and the others' names."""
    ignored = sheet.matches_any(options.ignore)
    clerical = [*headed(fields, "attempt", "due", "time", "assessment"), maximum_column(fields)]
    carried, unused = {}, []
    for field in fields:
        filled = field.cells.is_not_null()
        places = pl.repeat(None, len(starts), dtype=pl.get_index_type(), eager=True)
        cells = field.cells.gather(places.scatter(students.filter(filled), filled.arg_true()))
        differs = _differs(field.cells, cells.gather(students))
        steady = not differs.any() and field not in clerical
        if steady or field in ignored or is_a(field.stem, *NAME_LISTS):
            carried[field] = cells
        elif differs.any() and headed([field], "course"):
            message = Message("scale.several_courses", **sheet.locate(field, differs))
            raise ReductaError(message, "by", [field.name])
        elif options.outcome and field in sheet.matches(options.outcome):
            message = Message("scale.two_outcomes", **sheet.locate(field, differs))
            raise ReductaError(message, "outcome")
        else:
            unused.append(field.name)
    return carried, unused


def _differs(cells: pl.Series, others: pl.Series) -> pl.Series:
    differs = (cells != others).fill_null(False)
    if cells.dtype == pl.String and differs.any():
        return (cells.str.to_lowercase() != others.str.to_lowercase()).fill_null(False)
    return differs


def _is_outcome(field: Field, options: Options) -> bool:
    named = options.outcome is not None and fold(options.outcome) == fold(field.name)
    return named or is_a(field.stem, "final", "result", "final_grade")


def preference(
    sheet: ClassSheet, mark: Field, fields: Sequence[Field], attempts: Attempts
) -> pl.Series:
    """Of a student's attempts, the one of the highest worth counts. An empty one comes last."""
    if attempts == "best" and mark.cells.dtype.is_numeric():
        worth = mark.cells.cast(pl.Float64)
    elif attempts == "best":
        worth = translate(mark.cells, lambda text: _worth(text, mark.decimal), -inf)
    else:
        worth = pl.Series(np.arange(len(mark.cells), dtype=np.float64))
        for field in headed(fields, "attempt", "time")[:1]:
            if (times := moments(field.cells)) is None:
                where = {"file": sheet.grid.source, "column": field.name}
                raise ReductaError(Message("scale.unclear_dates", **where), "attempts")
            worth = times.rank("ordinal").cast(pl.Float64)
        worth = (worth if attempts == "last" else -worth).set(mark.cells.is_null(), None)
    return worth.fill_null(-inf).alias("worth")


def _worth(text: str, decimal: str | None) -> float:
    """What is no mark at all wins, so that it is reported."""
    sense, value, out_of = meaning(text, decimal)
    if sense in MARK_SENSES:
        return 100 * value / out_of
    return {"text": inf, "unknown": -1.0, "blank": -inf}.get(sense, -2.0)


def _maxima(
    sheet: ClassSheet, field: Field | None, assessments: pl.Series, names: Sequence[str]
) -> dict[str, str]:
    if field is None:
        return {}
    stated = pl.DataFrame({"assessment": assessments, "maximum": field.cells})
    first = pl.col("maximum").first(ignore_nulls=True).over("assessment")
    differs = stated.select((pl.col("maximum") != first).fill_null(False)).to_series()
    if differs.any():
        raise ReductaError(Message("scale.two_maxima", **sheet.locate(field, differs)), "ignore")
    return {names[at]: cell_text(maximum) for at, maximum in stated.drop_nulls().unique().rows()}
