"""How a column that passes for a mark by its numbers alone differs from the marks around it.

A score for wellbeing may share their scale and follow them. No one sign tells it from a mark that
is named after a topic, so they are counted.
"""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from reducta.errors import Question, ReductaError
from reducta.messages import Message
from reducta.school.reading import roles
from reducta.school.reading.fields import Field
from reducta.school.reading.series import Series, number_of
from reducta.school.reading.siblings import KnownMarks, Numbers
from reducta.school.reading.vocabulary import ends_with, only_says, without

_WEIGHTS = {"reading.sign_background": 3}  # any other sign counts 1
_ASKED, _LEFT_OUT = 2, 3
_FEWEST_PEERS, _MOST_PEERS = 2, 30
_USUAL_GAPS = 5  # where as many are usual, none has a chance of under 1%
_ERRORS = 1.65  # standard errors, at the 5% level


def unlike_marks(
    file: str, marks: Sequence[Numbers], unnamed: Collection[Field], series: Series, *, ask: bool
) -> list[tuple[Field, Message]]:
    """Those to leave out, of the `marks` that are `unnamed`, as no header makes them marks."""
    found, questions = [], []
    for column in (it for it in marks if it.field in unnamed):
        signs, name = _signs(column, marks, unnamed, series), column.field.name
        count = sum(_WEIGHTS.get(sign.key, 1) for sign in signs)
        if count >= (_LEFT_OUT if ask else _ASKED):
            found.append((column.field, Message("reading.why_unlike", signs=signs)))
        elif count >= _ASKED:
            message = Message("reading.mark_or_background", file=file, column=name, signs=signs)
            questions.append(Question("ignore", message, proposal=[name]))
    if questions:
        raise ReductaError.asking(questions)
    return found


def _signs(
    column: Numbers, marks: Sequence[Numbers], unnamed: Collection[Field], series: Series
) -> list[Message]:
    """What sets a column apart from the other `marks`, of which some too are `unnamed`."""
    field, others = column.field, [it for it in marks[:_MOST_PEERS] if it is not column]
    found = [*_of_header(field, [it.field for it in others])]
    if len(others) < _FEWEST_PEERS or field.joined:
        return found
    named = 2 * sum(it.field in unnamed for it in others) < len(others) - 1
    if named and not _completes_series(field, series):
        found.append(Message("reading.sign_named_otherwise"))
    if 2 * sum(it.field.role == "item" for it in others) > len(others):
        found.append(Message("reading.sign_no_item"))
    of_cells = [*_of_cells(column, others)]
    peers = KnownMarks(others)
    # A midterm has no gaps either, but follows the marks. Following them loosely is too little
    # by itself, so most columns are spared the comparison.
    if not (found or of_cells) or peers.agree_with(column):
        return found
    loose = peers.is_loosely_related(column, _ERRORS)
    return [*found, *of_cells, *[Message("reading.sign_loose")] * loose]


def _of_cells(column: Numbers, others: Sequence[Numbers]) -> Iterator[Message]:
    if not column.gaps and np.median([it.gaps for it in others]) >= _USUAL_GAPS:
        yield Message("reading.sign_no_gaps")
    if column.is_fine and not any(it.is_fine for it in others):
        yield Message("reading.sign_finer")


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
