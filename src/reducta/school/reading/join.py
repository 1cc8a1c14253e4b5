"""Columns of a second table, joined to a class by student."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from reducta.errors import Question, ReductaError
from reducta.files.cells import as_text
from reducta.files.grid import plain_grid
from reducta.messages import Message
from reducta.school.gradebook import Options
from reducta.school.reading.activity.records import header_place
from reducta.school.reading.fields import Field
from reducta.school.reading.outcomes import choose_outcome
from reducta.school.reading.people import People, identifying, pair_people
from reducta.school.reading.roles import is_total
from reducta.school.reading.roster import read_students
from reducta.school.reading.sheet import ClassSheet
from reducta.school.reading.submissions.shape import headed, student_column
from reducta.school.reading.vocabulary import listed


@dataclass(frozen=True, eq=False)
class Match:
    """Whose each row of a second table is. That table may have many rows for a student."""

    file: str
    column: str  # of that table, by which its rows were matched
    ours: pl.Series  # the id of each row of the class
    theirs: pl.Series  # the same for each row of that table; a stranger's own id or name
    namesakes: pl.Series  # the ids of the students whose rows cannot be told from another's

    @property
    def count(self) -> int:
        """How many students of the class have a row."""
        return self.ours.filter(self.ours.is_in(self.theirs.implode())).n_unique()

    @property
    def strangers(self) -> pl.Series:
        """Those who have a row and are not in the class."""
        outside = ~self.theirs.is_in(self.ours.implode())
        return self.theirs.filter(outside).drop_nulls().unique(maintain_order=True)

    def note(self, count: int) -> Message:
        total = self.ours.n_unique()
        return Message("join.matched", count=count, total=total, file=self.file, by=self.column)


def match_students(
    sheet: ClassSheet,
    people: pl.DataFrame,
    file: str,
    options: Options,
    least: float = 0,
    *,
    whole: bool = True,
    roll: bool = False,
) -> Match:
    """Match the `identifying` columns of another file to a class.

    Half of the class or of the file must be found, or unless `whole`, one student by an id.
    In any case, the share `least` of the class must. A `roll` has one row for each student.
    """
    roster = sheet.roster(options.id)
    own = identifying(sheet.fields, *roster.fields)
    if not own.width:
        raise ReductaError(Message("scale.no_id", file=sheet.grid.source), "id", sheet.names)
    students = read_students(sheet.grid, roster, [])
    found = pair_people(People.of(pl.DataFrame([*map(students.once, own)])), People.of(people))
    ordered = found.in_sequence() if roll else found
    found = ordered if options.namesakes == "sequence" else found
    ids, pairs, unclear = students.ids, found.pairs, found.namesakes
    namesakes = ids.gather(unclear["student"].unique().sort())
    enough = min(len(ids), found.keys.drop_nulls().n_unique()) / 2 if whole or found.named else 1
    if (count := pairs["student"].n_unique() + len(namesakes)) < max(1, enough, least * len(ids)):
        files = {"file": file, "other": sheet.grid.source}
        raise ReductaError(Message("join.apart", count=count, total=len(ids), **files))
    if len(namesakes) and options.namesakes is None:
        names = found.keys.gather(unclear["person"]).unique().sort().to_list()
        values = {"students": listed(names), "file": file}
        message, choices = Message("join.namesakes", **values), ["unknown"]
        if ordered.namesakes.is_empty():
            message, choices = Message("join.namesakes_in_sheet", **values), [*choices, "sequence"]
        raise ReductaError.asking([Question("namesakes", message, choices, "unknown")])
    theirs = found.keys.clone().scatter(pairs["person"], ids.gather(pairs["student"]))
    theirs.scatter(unclear["person"], None)
    ours = ids if students.keep is None else roster.read(sheet.grid)[0]
    return Match(file, found.keys.name, ours, theirs, namesakes)


def people_of(other: ClassSheet, sheet: ClassSheet, options: Options) -> pl.DataFrame:
    """The columns of another sheet that may say who its rows are."""
    alike = other.matches_any([field.name for field in sheet.roster(options.id).fields])
    unnamed = [field for field in other.fields[:1] if not field.header]
    usual = (*other.roster(None).fields, *filter(None, [student_column(other, None)]))
    return identifying(other.fields, *alike, *usual, *unnamed)


def join(sheet: ClassSheet, other: ClassSheet, match: Match, fields: Sequence[Field]) -> ClassSheet:
    """The class with some `fields` of the other table after its own, with their roles and maxima.

    A student without a row gets empty cells, and one with several rows must have the same in each.
    """
    who = match.theirs
    first = who.is_first_distinct() & who.is_not_null()
    joined = list(sheet.fields)
    for field in fields:
        if field.name in sheet.names:
            raise ReductaError(Message("join.twice", file=match.file, column=field.name))
        cells = field.cells.filter(first)
        differs = who.replace_strict(who.filter(first), cells, default=None).ne_missing(field.cells)
        if (differs := differs & who.is_in(match.ours.implode())).any():
            where = other.locate(field, differs.fill_null(False))
            raise ReductaError(Message("scale.two_outcomes", **where), "by")
        cells = match.ours.replace_strict(who.filter(first), cells, default=None)
        joined.append(replace(field, at=len(joined), cells=cells, joined=True))
    return _remade(sheet, joined, sheet.grid.rows, match.note(match.count))


def with_marks(
    sheet: ClassSheet, other: ClassSheet, match: Match, fields: Sequence[Field], *, long: bool
) -> ClassSheet:
    """The class with another sheet's columns, less those such as "Section" that both have.

    The marks of a student who is not in that sheet are unknown, unless it lists submissions.
    """
    new = [f for f in fields if f.name not in sheet.names or (f.has_marks and not is_total(f))]
    joined = join(sheet, other, match, new)
    unknown = match.ours.is_in(match.namesakes.implode())
    unknown |= ~match.ours.is_in(match.theirs.implode()) & (not long)
    if not unknown.any():
        return joined
    filled = [
        replace(f, cells=as_text(f.cells).set(unknown, "?"))
        if f.at >= len(sheet.fields) and f.has_marks and header_place(f.stem, "withdrawal") is None
        else f
        for f in joined.fields
    ]
    return _remade(sheet, filled, sheet.grid.rows, joined.notes[-1])


def _remade(sheet: ClassSheet, fields: list[Field], rows: pl.Series, note: Message) -> ClassSheet:
    grid = plain_grid(sheet.grid.source, [(field.header, field.cells) for field in fields], rows)
    letters = sheet.grid.letters + grid.letters[len(sheet.fields) :]
    grid = replace(grid, letters=letters, annexes=sheet.grid.annexes)
    return replace(sheet, grid=grid, fields=tuple(fields), notes=(*sheet.notes, note))


def with_outcomes(
    sheet: ClassSheet, other: ClassSheet, options: Options, *, whole_class: bool
) -> ClassSheet:
    """The class with the outcomes of another table as its last column.

    With `whole_class`, a student who is only in that table has handed in nothing, and is added.
    """
    people = people_of(other, sheet, options)
    match = match_students(sheet, people, other.grid.source, options, whole=False, roll=True)
    outcome = _outcome_column(other, people.columns, options)
    notes = [Message("scale.joined", column=outcome.name, file=other.grid.source)]
    # A list of several courses' students does not say who belongs to this one.
    one_course = all(field.cells.n_unique() == 1 for field in headed(other.fields, "course"))
    strangers = match.strangers
    if len(strangers) and whole_class and one_course:
        sheet = _with_students(sheet, sheet.roster(options.id).fields[0], strangers)
        match = replace(match, ours=pl.concat([match.ours, strangers]))
    elif len(strangers):
        notes.append(Message("scale.strangers", count=len(strangers)))
    return join(replace(sheet, notes=(*sheet.notes, *notes)), other, match, [outcome])


def _outcome_column(table: ClassSheet, people: Sequence[str], options: Options) -> Field:
    if options.outcome is not None:
        return table.find(options.outcome, "outcome")
    taken = [*table.matches_any([*people, *options.ignore]), *headed(table.fields, "course")]
    others = [field for field in table.fields if field not in taken]
    return others[0] if len(others) == 1 else choose_outcome(table, taken)


def _with_students(sheet: ClassSheet, key: Field, ids: pl.Series) -> ClassSheet:
    fields = [replace(f, cells=f.cells.extend_constant(None, len(ids))) for f in sheet.fields]
    fields[key.at] = replace(key, cells=pl.concat([as_text(key.cells), ids]))
    rows = pl.int_range(len(ids), eager=True) + sheet.grid.rows[-1] + 1
    note = Message("scale.no_submissions", count=len(ids))
    return _remade(sheet, fields, pl.concat([sheet.grid.rows, rows]), note)
