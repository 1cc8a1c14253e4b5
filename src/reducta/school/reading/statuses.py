"""What stands beside a mark and says more: a status such as 待批阅, or a time of submission."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from reducta.files.cells import as_text
from reducta.files.numbers import as_numbers
from reducta.files.words import fold, words
from reducta.messages import Message
from reducta.school.reading.fields import Field
from reducta.school.reading.meanings import meaning, plain
from reducta.school.reading.vocabulary import CELLS, ends_with, listed, without

_NO_TIME = r"\b19(69|70)\b"  # a Unix time of 0, which databases keep for "never"
_FARTHEST = 4  # columns from a mark to its status
_MOST_STATUSES = 100  # different ones in a column


def with_statuses(fields: Sequence[Field]) -> tuple[list[Field], list[Message]]:
    """The columns, with such a status in place of its mark, and a note if there was any."""
    result, read = list(fields), set()
    statuses = [field for field in fields if ends_with(field.header, "status")]
    for status in statuses:
        if mark := _mark_of(status, fields, several=len(statuses) > 1):
            cells, said = _overridden(mark, as_text(status.cells))
            result[mark.at] = replace(mark, cells=cells) if said else mark
            result[status.at] = replace(status, role="extra")
            read |= said
    for times in (field for field in fields if ends_with(field.header, "handed_in")):
        if mark := _mark_of(times, fields, several=False):
            result[mark.at] = awaiting_marks(result[mark.at], times)
    return result, [Message("reading.statuses", words=listed(sorted(read)))] if read else []


def awaiting_marks(mark: Field, times: Field, assessments: int = 1) -> Field:
    """Work that has a time of submission and no mark was not missed, but is still to be marked.

    A "Submission date" that is the same day for everyone is the deadline, and says nothing of that.
    """
    if not (mark.cells.count() and (mark.cells.is_null() & times.cells.is_not_null()).any()):
        return mark
    texts = as_text(times.cells)
    given = (texts.str.contains("[1-9]") & ~texts.str.contains(_NO_TIME)).fill_null(False)
    deadline = given.all() and texts.n_unique() <= assessments and not texts.str.contains(":").any()
    if deadline or not (waiting := mark.cells.is_null() & given).any():
        return mark
    return replace(mark, cells=as_text(mark.cells).set(waiting, "?"))


def _mark_of(status: Field, fields: Sequence[Field], several: bool) -> Field | None:
    """The column that a status is named after. A lone "Status" is the student's, not a mark's."""
    nearby = fields[max(0, status.at - _FARTHEST) : status.at][::-1]
    subject = without(status.header, "status", "handed_in", "score")
    if not subject:
        return nearby[0] if several and nearby and nearby[0].has_marks else None
    for field in (*nearby, *fields[status.at + 1 : status.at + 2]):
        named = subject in (without(field.name, "score"), without(field.stem, "score"))
        if named and field.role != "extra" and fold(field.header) != fold(status.header):
            return field
    return None


def _overridden(mark: Field, statuses: pl.Series) -> tuple[pl.Series, set[str]]:
    """Work that is excused or still being marked has no mark yet, whatever the cell shows."""
    said = statuses.drop_nulls().unique(maintain_order=True).head(_MOST_STATUSES).to_list()
    unknown = [text for text in said if meaning(text).sense == "unknown"]
    firm = [text for text in unknown if plain(text) not in words("yield_to_a_mark", CELLS)]
    unmarked = as_numbers(mark.cells, mark.decimal).eq(0).fill_null(mark.cells.is_null())
    taken = (statuses.is_in(firm) | (statuses.is_in(unknown) & unmarked)).fill_null(False)
    return statuses.zip_with(taken, as_text(mark.cells)), set(statuses.filter(taken))
