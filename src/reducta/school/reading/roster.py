"""Which columns say who a student is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from reducta.errors import ReductaError
from reducta.files.grid import Grid
from reducta.files.words import squeeze, words
from reducta.messages import Message
from reducta.school.reading.fields import Field
from reducta.school.reading.readers import LARGEST
from reducta.school.reading.vocabulary import CELLS, MOST_LISTED, is_a, listed, mentions, place

NAME_LISTS = ("name", "given_name", "family_name", "person")
_FILLED = 0.8  # the share of students with an entry, from which an id column is preferred
_FEW_NAMES = 5  # with fewer rows, any words may all differ
_NAME = r"[^\s@;；、:/]{1,20}( [^\s@;；、:/]{1,20}){0,4}"
_FIRST_COLUMNS = 3  # among which an id without a telling header is sought


@dataclass(frozen=True)
class Roster:
    """The id column, if any, and the columns that make up the name."""

    id: Field | None
    names: tuple[Field, ...]
    id_prefix: str = ""

    @property
    def fields(self) -> tuple[Field, ...]:
        """All of its columns."""
        return (self.id, *self.names) if self.id else self.names

    def among(self, fields: Sequence[Field]) -> "Roster":
        """The same columns of a sheet whose cells or sample have been revised."""
        names = tuple(fields[field.at] for field in self.names)
        return Roster(self.id and fields[self.id.at], names, self.id_prefix)

    def read(self, grid: Grid) -> tuple[pl.Series, pl.Series | None]:
        """Each row's id and name. A name stands in for a missing id, and else the row's number."""
        names = self.whole_names(grid)
        ids = grid.text(self.id.at) if self.id else names
        if ids is None:
            return grid.rows.cast(pl.String).alias("id"), None
        if self.id_prefix:
            ids = ids.str.strip_prefix(self.id_prefix).replace("", None)
        if ids.has_nulls():
            ids = ids if names is None else ids.fill_null(names)
            ids = ids.fill_null("#" + grid.rows.cast(pl.String))
        return ids.alias("id"), None if names is None else names.fill_null("").alias("name")

    def whole_names(self, grid: Grid) -> pl.Series | None:
        """Each row's name. A Chinese one has the family name first."""
        parts = [grid.text(field.at) for field in self.names]
        if len(parts) < 2:
            return parts[0] if parts else None
        given, family = (part.fill_null("") for part in parts)
        chinese = (family + given).str.contains(r"^\p{Han}+$")
        joined = (family + given).zip_with(chinese, given + " " + family)
        return joined.str.strip_chars().replace("", None)


def find_roster(
    fields: Sequence[Field], chosen: Field | None, id_prefix: str = "", named: Field | None = None
) -> Roster:
    """Find the id and the name, unless the user has `chosen` the one or `named` the other."""

    def first(kind: str) -> Field | None:
        return next((f for f in fields if is_a(f.stem, kind) and f.cells.count()), None)

    person, name = first("person"), first("name")
    id_field = chosen or _best_id(fields)
    if id_field is None and person and (name or _has_digits(person)):
        id_field = person
    parts = [part for part in (first("given_name"), first("family_name")) if part]
    whole = name or (person if person is not id_field else None)
    names = parts if len(parts) == 2 or whole is None else [whole]
    names = [named] if named else names
    if id_field is None and fields and fields[0] not in names:
        id_field = _unlabelled_id(fields, named=bool(names))
    return Roster(id_field, tuple(names or _unlisted_names(fields, id_field)), id_prefix)


def _unlisted_names(fields: Sequence[Field], id_field: Field | None) -> list[Field]:
    """Names under a header of any wording: one that says "name", or the column beside the id."""
    headed = [field for field in fields if re.search(r"name\b|姓名|名字", field.stem)]
    own = [field for field in headed if field is not id_field and not _is_anothers(field.stem)]
    given, family = (
        [field for field in own if re.search(rf"\b({kind})[ _]?name\b", field.stem)][:1]
        for kind in ("first|given|fore", "last|family|sur")
    )
    if given and family:
        return given + family
    beside = [
        field
        for field in fields
        if id_field and abs(field.at - id_field.at) == 1 and field not in headed
        if field.cells.dtype == pl.String and field.is_distinct and len(field.texts) >= _FEW_NAMES
        if not any(mentions(field.stem, kind) for kind in ("traits", "demographic"))
        and not is_a(field.stem, "remark")
    ]
    return [field for field in own + beside if _holds_names(field)][:1]


def _is_anothers(header: str) -> bool:
    """Whether a header speaks of the name of a parent, a member of staff, a course or a group."""
    owners = re.split(r"[\W_]+|name|姓名|名字|的", header)
    relative = mentions(header.replace("family", ""), "sensitive")
    return relative or any(
        is_a(it, "section") or it in words("staff", CELLS) for it in owners if it
    )


def _holds_names(field: Field) -> bool:
    """Whether the cells are a few words each, and mostly differ, as a teacher's name would not."""
    texts = [] if field.has_dates else field.spelled("text")
    short = [text for text in texts if re.fullmatch(_NAME, text) and not text.islower()]
    return len(short) > _FILLED * len(field.texts) and 2 * len(texts) > len(field.sample)


def is_test_account(name: str) -> bool:
    """Whether a whole name is one that platforms give to a teacher's view as a student.

    >>> [is_test_account(name) for name in ("Student, Test", "Lee_PreviewUser", "Test")]
    [True, True, False]
    """
    whole = squeeze(name)
    return "previewuser" in whole or (whole != "test" and whole in words("test", CELLS, squeeze))


def _best_id(fields: Sequence[Field]) -> Field | None:
    """The best of the id columns that are filled in. Platforms export some of them empty."""
    places = {field: place(field.stem, "id") for field in fields}
    filled = [field for field, at in places.items() if at is not None and field.cells.count()]
    filled.sort(key=lambda field: (field.cells.count() < _FILLED * len(field.cells), places[field]))
    return next(iter(filled), None)


def _has_digits(field: Field) -> bool:
    return 2 * sum(bool(re.search(r"\d", text)) for text in field.texts) > len(field.texts)


def _unlabelled_id(fields: Sequence[Field], named: bool) -> Field | None:
    """Of the first columns, one that tells the students apart and holds no marks or traits."""
    running = None
    for field in fields[:_FIRST_COLUMNS]:
        if mentions(field.stem, "assessment") or not field.is_distinct or field.has_ticks:
            break
        if is_a(field.stem, "running") or field.counts_rows:
            running = running or field
            continue
        texts = field.count("text") > field.count("points", "fraction") and not field.has_dates
        labels = texts and not any(re.search("[;；、]", text) for text in field.texts)
        told = field.has_codes or labels or mentions(field.stem, "contact")
        if told and not mentions(field.stem, "traits") and (not named or field.at == 0):
            return field
        break
    return None if named else running


@dataclass(frozen=True, eq=False)
class Students:
    """A sheet's students, each once."""

    ids: pl.Series
    names: pl.Series | None
    notes: tuple[Message, ...]
    keep: pl.Series | None = None  # the rows that repeat no earlier one, if any does

    def once(self, column: pl.Series) -> pl.Series:
        """A column of the sheet without the repeated rows."""
        return column if self.keep is None else column.filter(self.keep)


def read_students(grid: Grid, roster: Roster, cells: Sequence[pl.Series]) -> Students:
    """The ids and names. An id may stand twice only with the same `cells`, and then counts once."""
    ids, names = roster.read(grid)
    notes = [Message("reading.chose_id", column=roster.id.name)] if roster.id else []
    gaps = grid.rows[-1] - grid.rows[0] + 1 - grid.height if grid.height else 0
    if not roster.fields and gaps > 0:
        notes.append(Message("reading.empty_rows", count=gaps))
    if (ids.is_sorted() and (ids[1:] != ids[:-1]).all()) or ids.hash().n_unique() == len(ids):
        return Students(ids, names, tuple(notes))
    if roster.id is None:
        shared = ids.is_duplicated()
        rows = grid.rows.filter(shared).head(MOST_LISTED + 1).to_list()
        ids = (ids + " #" + grid.rows.cast(pl.String)).zip_with(shared, ids)
        return Students(ids, names, (Message("reading.same_names", rows=listed(rows)),))
    keep = ids.is_first_distinct()
    frame = pl.DataFrame({str(at): column for at, column in enumerate((ids, *cells))})
    clashes = ~keep & frame.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    if clashes.any():
        second = clashes.arg_true()[0]
        first = (ids == ids[second]).arg_true()[0]
        both = {"first": grid.rows[first], "second": grid.rows[second]}
        message = Message("reading.same_id", file=grid.source, student=ids[second], **both)
        raise ReductaError(message, "id")
    repeats = grid.rows.filter(~keep)
    rows = repeats.head(MOST_LISTED + 1).to_list()
    notes.append(Message("reading.repeated_rows", count=len(repeats), rows=listed(rows)))
    names = None if names is None else names.filter(keep)
    return Students(ids.filter(keep), names, tuple(notes), keep)


def rounded_ids(field: Field) -> pl.Series:
    """Flag the ids whose last digits a spreadsheet has rounded away."""
    if field.cells.dtype.is_float():
        return field.cells >= LARGEST
    if field.cells.dtype == pl.String and any("+" in text for text in field.texts):
        return field.cells.str.contains(r"^\d[.,]?\d*[eE]\+\d+$")
    return pl.Series(dtype=pl.Boolean)
