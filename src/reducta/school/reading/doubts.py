"""Columns that pass for marks by their numbers alone, but may be a student's background.

One that rises and falls with the marks as they do with each other is a mark, whatever its topic.
"""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from reducta.messages import Message
from reducta.school.reading import roles
from reducta.school.reading.fields import Field
from reducta.school.reading.siblings import KnownMarks, Numbers
from reducta.school.reading.vocabulary import ends_with, only_says, without

_USUAL_GAPS = 5  # where as many are usual, none has a chance of under 1%
_MOST_PEERS = 30
_ERRORS = 1.65  # standard errors, at the 5% level


def unlike_marks(
    marks: Sequence[Numbers], unnamed: Collection[Field]
) -> Iterator[tuple[Field, list[Message], bool]]:
    """Those in doubt of the `marks` that are `unnamed`, as no header makes them marks.

    Each comes with the signs against it, and whether those leave no need to ask.
    """
    for column in (it for it in marks if it.field in unnamed):
        field, others = column.field, [it for it in marks[:_MOST_PEERS] if it is not column]
        measure = _names_measure(field, [it.field for it in others])
        signs = [Message("reading.sign_background")] * measure
        signs += _signs(column, others, unnamed)
        loose = bool(signs and others) and KnownMarks(others).is_loosely_related(column, _ERRORS)
        if loose or measure:
            apart = column in (marks[0], marks[-1]) and len(signs) > 1
            sure = measure and (loose or apart)
            yield field, signs + [Message("reading.sign_loose")] * loose, sure


def _signs(
    column: Numbers, others: Sequence[Numbers], unnamed: Collection[Field]
) -> Iterator[Message]:
    """What sets a column apart. A real mark may well show any of it."""
    field = column.field
    if roles.is_sensitive(field) and only_says(field.stem, "sensitive", "demographic"):
        yield Message("reading.sign_personal")
    if field.joined or not others:
        return
    if 2 * sum(it.field in unnamed for it in others) < len(others) - 1:
        yield Message("reading.sign_named_otherwise")
    if not column.gaps and np.median([it.gaps for it in others]) >= _USUAL_GAPS:
        yield Message("reading.sign_no_gaps")


def _names_measure(field: Field, peers: Sequence[Field]) -> bool:
    """A topic may be called "Family tree" or "Health", but hardly "Family income index".

    Beside "Reading score", a "Health score" is a subject's.
    """
    return roles.is_sensitive(field) and any(
        ends_with(field.stem, kind)
        and without(field.stem, kind)
        and 2 * sum(ends_with(it.stem, kind) for it in peers) <= len(peers)
        for kind in ("measure", "score")
    )
