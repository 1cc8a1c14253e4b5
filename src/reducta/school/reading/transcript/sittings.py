"""A transcript's sheet as a row for each time that a student took a course."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from reducta.errors import ReductaError
from reducta.files.cells import as_text
from reducta.files.words import fold, squeeze
from reducta.messages import Message
from reducta.school.gradebook import CONTACTS, Options, Skipped
from reducta.school.reading.contacts import find_contacts
from reducta.school.reading.fields import Field
from reducta.school.reading.roster import NAME_LISTS, Roster, is_test_account
from reducta.school.reading.sheet import ClassSheet
from reducta.school.reading.standing import status_of
from reducta.school.reading.submissions.shape import student_column
from reducta.school.reading.transcript.grades import STATUS, for_each
from reducta.school.reading.transcript.vocabulary import headed, is_resit, without_resit
from reducta.school.reading.vocabulary import is_a

SITTINGS = pl.Schema(
    {
        "row": pl.get_index_type(),  # a place in the sheet's grid
        "course": pl.String(),  # as `rules --by` names it
        "subject": pl.String(),  # the same in every term
        "code": pl.String(),
        "term": pl.String(),
        "credits": pl.Float64(),
        "again": pl.Boolean(),  # whether the sheet calls it a later sitting; null if it is silent
        "status": STATUS,
        "mark": pl.Float64(),
        "resat": pl.Boolean(),
        "grade": pl.String(),
    }
)
TEXT = pl.Schema({"text": pl.String})
_NO_ID = r"^(?i:n/a|null|#n/a|#\w+(/0)?[!?]|-+|无)$|^NaN$"
_MERGED = 0.3  # the share of rows without a student, from which their cells were merged


@dataclass(frozen=True, eq=False)
class Sittings:
    """What one sheet gives."""

    sheet: ClassSheet
    people: pl.DataFrame  # for each row of the sheet: id, name, apart and the CONTACTS
    rows: pl.DataFrame  # see SITTINGS
    notes: Sequence[Message]
    skipped: Sequence[Skipped] = ()
    coursework: Sequence[Field] = ()  # what may tell how a course without a result is going


def as_sittings(rows: pl.DataFrame) -> pl.DataFrame:
    """With the columns of SITTINGS, null where they are lacking."""
    given = {name: pl.col(name) if name in rows else pl.lit(None) for name in SITTINGS}
    return rows.select(it.cast(SITTINGS[name]).alias(name) for name, it in given.items())


def read_people(sheet: ClassSheet, options: Options) -> tuple[Roster, pl.DataFrame]:
    """Who each row is about. Without ids, namesakes are told apart by their class."""
    # A bare "ID" that differs in every row is the row's own only if the names repeat.
    who = student_column(sheet, options.id)
    if who and is_a(who.stem, *NAME_LISTS) and 2 * who.cells.n_unique() > who.height:
        who = who if options.id else None
    roster = sheet.roster(who.name if who else None, options.name)
    if not roster.fields:
        raise ReductaError(
            Message("caseload.no_students", file=sheet.grid.source), "id", sheet.names
        )
    contacts = dict.fromkeys(CONTACTS) | find_contacts(sheet, options, roster.id)
    if not options.tutor and contacts["tutor"] in [it.at for it in headed(sheet.fields, "teacher")]:
        contacts["tutor"] = None
    ids = _typed_ids(roster.id) if roster.id else None
    people = pl.DataFrame({"row": pl.int_range(sheet.grid.height, eager=True)}).select(
        "row",
        id=pl.lit(ids, pl.String),
        name=pl.lit(roster.whole_names(sheet.grid), pl.String),
        **{
            kind: joined([sheet.fields[at]] if at is not None else [])
            for kind, at in contacts.items()
        },
        apart=joined(headed(sheet.fields, "standing")[:1]),
    )
    known = pl.col("id").is_not_null() | pl.col("name").is_not_null()
    if people.select(known.mean()).item() < 1 - _MERGED:
        people = people[
            people.select(pl.when(known).then("row").forward_fill().fill_null(0))["row"]
        ]
    id, name = pl.col("id"), pl.col("name")
    if ids is None or (roster.id in roster.names):
        shared = pl.col("section").drop_nulls().n_unique().over(name) > 1
        id = pl.when(shared).then(pl.format("{} ({})", name, "section"))
    elif ids.has_nulls():  # a row without its id belongs to the one student of that name
        alone = name.is_not_null() & (id.drop_nulls().n_unique().over(name) == 1)
        id = id.fill_null(pl.when(alone).then(id.max().over(name)))
    tests = people["name"].filter(people["name"].str.contains("(?i)test|测试")).unique()
    testing = name.is_in([each for each in tests if is_test_account(each)])
    apart = for_each(people["apart"], lambda text: [status_of(text)], TEXT)["text"]
    return roster, people.select(
        "name",
        *CONTACTS,
        id=pl.coalesce(id, name),
        apart=pl.when(testing).then(pl.lit("test")).otherwise(apart),
    )


def _typed_ids(field: Field) -> pl.Series:
    """In one width, so that a student's rows meet, and without what only stands for no id."""
    ids = as_text(field.cells)
    if field.cells.dtype != pl.String:
        return ids
    ids = ids.str.normalize("NFKC").str.replace(r"^(\d+)\.0$", "$1")
    return ids.set(ids.str.contains(_NO_ID), None)


def joined(fields: Sequence[Field], between: str = " ") -> pl.Expr:
    """The cells of some columns as one text, which is null if any is empty."""
    texts = [pl.lit(as_text(field.cells)) for field in fields]
    return pl.concat_str(texts, separator=between) if texts else pl.lit(None, pl.String)


def subject_key(name: str) -> str:
    """A course's name as it compares, without a word for a resit.

    >>> subject_key("高等数学 A（重修）") == subject_key("高等数学A")
    True
    >>> subject_key("C++") == subject_key("C")
    False
    """
    bare = without_resit(name)
    if is_resit(name):
        bare = re.sub(r"(成绩|分数|mark|grade|score|result)\W*$", "", bare)
    return squeeze(bare.replace("+", "plus").replace("#", "sharp")) or fold(name)
