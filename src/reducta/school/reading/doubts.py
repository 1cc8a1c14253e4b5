"""How a column that passes for a mark by its numbers alone differs from the marks around it.

A score for wellbeing may share their scale and follow them. No one sign tells it from a mark that
is named after a topic, so selection.py counts them.
"""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from reducta.messages import Message
from reducta.school.reading import roles
from reducta.school.reading.fields import Field
from reducta.school.reading.series import Series, number_of
from reducta.school.reading.siblings import KnownMarks, Numbers
from reducta.school.reading.vocabulary import ends_with, only_says, without

_FEWEST_PEERS, _MOST_PEERS = 2, 30
_USUAL_GAPS = 5  # where as many are usual, none has a chance of under 1%
_ERRORS = 1.65  # standard errors, at the 5% level


def signs(
    column: Numbers, marks: Sequence[Numbers], unnamed: Collection[Field], series: Series
) -> Iterator[Message]:
    """What sets a column apart from the other `marks`, of which some too are `unnamed`."""
    field, peers = column.field, KnownMarks([it for it in marks[:_MOST_PEERS] if it is not column])
    yield from _of_header(field, [it.field for it in peers.marks])
    if len(peers.marks) < _FEWEST_PEERS or field.joined:
        return
    named = 2 * sum(it.field in unnamed for it in peers.marks) < len(peers.marks) - 1
    if named and not _completes_series(field, series):
        yield Message("reading.sign_named_otherwise")
    if 2 * sum(it.field.role == "item" for it in peers.marks) > len(peers.marks):
        yield Message("reading.sign_no_item")
    if peers.agree_with(column):  # as a midterm does, which nobody misses
        return
    if not column.gaps and np.median([it.gaps for it in peers.marks]) >= _USUAL_GAPS:
        yield Message("reading.sign_no_gaps")
    if column.is_fine and not any(it.is_fine for it in peers.marks):
        yield Message("reading.sign_finer")
    if peers.is_loosely_related(column, _ERRORS):
        yield Message("reading.sign_loose")


def _completes_series(field: Field, series: Series) -> bool:
    """Whether it stands just where a number is missing, as between Quiz 2 and Quiz 4."""
    before, after = (
        next((number_of(it)[-1:] for it in series if it.at == field.at + by), (0,))
        for by in (-1, 1)
    )
    return bool(before and after) and after[0] - before[0] > 1


def _of_header(field: Field, peers: Sequence[Field]) -> Iterator[Message]:
    """A topic may be called "Family tree" or "Health", but hardly "Family income index"."""
    name = field.stem
    # Beside "Reading score", a "Health score" is a subject's.
    kinds = [k for k in ("measure", "score") if ends_with(name, k) and without(name, k)]
    kinds = [k for k in kinds if 2 * sum(ends_with(it.stem, k) for it in peers) <= len(peers)]
    if not roles.is_sensitive(field):
        yield from [Message("reading.sign_measure")] * ("measure" in kinds)
    elif kinds:
        yield Message("reading.sign_background")
    elif only_says(name, "sensitive", "demographic"):
        yield Message("reading.sign_personal")
