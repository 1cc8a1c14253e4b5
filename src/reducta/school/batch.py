"""One class on its way into a model: its patterns, and what a teacher should know of its sheet."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reducta.errors import LimitError, ReductaError
from reducta.messages import Message
from reducta.school.bins import Cells
from reducta.school.evidence import AVERAGE, NUMBER_MISSED
from reducta.school.gradebook import MISSED, UNKNOWN, Column, Gradebook, Outcome, Skipped
from reducta.school.matching import match_columns
from reducta.school.on_demand import OnDemand
from reducta.school.patterns import Patterns

MOST_COLUMNS = 300

_SURELY_NOT_SET = 10  # students, all without a mark


@dataclass(frozen=True)
class Reading:
    """How a sheet was read. It may name students, so no model file holds it."""

    notes: tuple[Message, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    left_out: Sequence[Skipped] = ()


@dataclass(frozen=True, eq=False)
class Batch:
    outcome: Outcome
    patterns: Patterns
    digest: str  # the same for the same students and marks, in any order and file format
    reading: Reading


def first_batch(book: Gradebook, fine: bool) -> Batch:
    """The class that a model starts from. It settles the model's columns."""
    cells, skipped = {}, list(book.skipped)
    for column, values in zip(book.columns, book.cells, strict=True):
        if column.name in (AVERAGE, NUMBER_MISSED):
            skipped.append(Skipped(column.name, Message("model.derived")))
        elif not fine and column.kind != "mark":
            skipped.append(Skipped(column.name, Message("model.not_a_mark")))
        elif not fine and column.pass_mark is None:
            message = Message("model.needs_pass_mark", source=book.source, name=column.name)
            raise ReductaError(message, "pass_mark")
        else:
            cells[column] = values
    if not cells:
        raise ReductaError(Message("model.no_assessments", source=book.source))
    if len(cells) > MOST_COLUMNS:
        values_ = {"source": book.source, "count": len(cells), "limit": MOST_COLUMNS}
        raise LimitError(Message("model.too_many_columns", **values_), "ignore")
    batch = _batch(book, cells, fine, (), tuple(skipped))
    place = {"source": book.source, "outcome": batch.outcome.name}
    if batch.patterns.failing_count == 0:
        raise ReductaError(Message("model.nobody_failed", **place), "outcome")
    if batch.patterns.failing_count == batch.patterns.student_count:
        raise ReductaError(Message("model.nobody_passed", **place), "outcome")
    return batch


def later_batch(book: Gradebook, like: Patterns, match: Mapping[str, str]) -> Batch:
    """A further class, on the columns of the patterns that it is to join."""
    matches, spare = match_columns(like.columns, book, match)
    # An empty column was missed by a handful of students, but was never set for a whole class.
    large = len(book.ids) >= _SURELY_NOT_SET
    found = {m.place: m for m in matches if not (large and (m.cells == MISSED).all())}
    if not found:
        names = [column.name for column in like.columns]
        raise ReductaError(Message("model.no_match", source=book.source, names=names), "match")
    nothing = np.full(len(book.ids), UNKNOWN)
    cells = dict(
        (found[place].ours, found[place].cells) if place in found else (column, nothing)
        for place, column in enumerate(like.columns)
    )
    absent = [column.name for place, column in enumerate(like.columns) if place not in found]
    notes = (Message("model.absent", names=absent),) if absent else ()
    return _batch(book, cells, like.fine, notes, book.skipped + spare)


def _batch(
    book: Gradebook,
    cells: Mapping[Column, Cells],
    fine: bool,
    notes: tuple[Message, ...],
    skipped: tuple[Skipped, ...],
) -> Batch:
    assert book.outcome is not None and book.failed is not None
    patterns = Patterns.of(tuple(cells), fine, list(cells.values()), book.failed)
    if not patterns.student_count:
        message = Message("model.no_outcomes", source=book.source, outcome=book.outcome.name)
        raise ReductaError(message, "outcome")
    ids = book.ids.filter(book.failed < 0)
    why = Message("model.outcome_unknown", outcome=book.outcome.name)
    left_out = OnDemand(len(ids), lambda place: Skipped(ids[place], why))
    reading = Reading(book.notes + notes, skipped, left_out)
    return Batch(book.outcome, patterns, _digest(book, cells, patterns), reading)


def _digest(book: Gradebook, cells: Mapping[Column, Cells], patterns: Patterns) -> str:
    """Small classes may share all their patterns, so the ids' range and the marks count too."""
    facts: list[object] = [book.ids.min(), book.ids.max()]
    for column, values in cells.items():
        if column.kind == "category":
            counts = np.bincount(values[values >= 0].astype(np.intp)).tolist()
            facts.append([pair for pair in zip(column.labels, counts, strict=False) if pair[1]])
        else:
            facts.append(int(np.rint(np.fmax(values, 0) * 100).sum()))
    # A category's bins are renumbered whenever it gains a label.
    steady = [place for place, column in enumerate(cells) if column.kind != "category"]
    patterns = patterns if len(steady) == len(cells) else patterns.keep(steady)
    facts.append(int(patterns.hashes() @ patterns.counts.astype(np.uint64)))
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
