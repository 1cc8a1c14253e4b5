"""One class on its way into a model: its patterns, and what a teacher should know of its sheet."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl

from reducta.errors import LimitError, ReductaError
from reducta.messages import Message
from reducta.school.by_day import patterns_by_day
from reducta.school.counting.bins import Binning, Cells
from reducta.school.counting.patterns import Patterns
from reducta.school.counting.sketch import SIZE
from reducta.school.counting.tally import Tally, add_up, tally
from reducta.school.gradebook import APART, UNKNOWN, Column, Gradebook, Outcome, Skipped
from reducta.school.lazy_sequence import LazySequence
from reducta.school.matching import nothing_matches, pair_columns
from reducta.school.methods.features import AVERAGE, NUMBER_MISSED
from reducta.school.reading.headers import column_key
from reducta.school.reading.people import name_key
from reducta.school.reading.streaming.stream import Stream, fold
from reducta.school.terms import Term
from reducta.school.unmarked import Gaps, Marking, longest_run

MOST_COLUMNS = 300  # see docs/limits.md

# Of fewer students, all may well have missed an assessment, or have the same outcome.
_A_CLASS = 10


@dataclass(frozen=True)
class Reading:
    """How a sheet was read. It may name students, so no model file holds it."""

    notes: tuple[Message, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    left_out: Sequence[Skipped] = ()
    used: tuple[tuple[str, Message], ...] = ()
    changes: tuple[Message, ...] = ()  # what its class replaced in the course


@dataclass(frozen=True, eq=False)
class Cohort:
    outcome: Outcome
    term: Term
    reading: Reading


class Unwanted(NamedTuple):
    """The columns that earlier terms had and did not use, which are not new in a later one."""

    names: Sequence[str]
    later: bool  # whether all that follow the course's last column are meant too


@dataclass(frozen=True, eq=False)
class _Choice:
    """The columns of a gradebook that go into the model."""

    cells: Mapping[Column, Cells]
    skipped: tuple[Skipped, ...]
    notes: tuple[Message, ...] = ()


def first_cohort(book: Gradebook | Stream, binning: Binning) -> Cohort:
    """The class that a model starts from. It settles the model's columns."""
    choose = partial(_all_usable, binning)
    outline, counted = fold(book, partial(_count, choose, binning), add_up)
    cohort = _cohort(outline, choose(outline), counted, counted)
    _require_both_outcomes(cohort)
    return cohort


def later_cohort(
    book: Gradebook | Stream,
    like: Patterns,
    gaps: Gaps,
    match: Mapping[str, str],
    unwanted: Unwanted,
) -> Cohort:
    """A further class, on the columns of the patterns that it is to join and any new ones.

    `gaps` are those of the patterns.
    """
    choose = partial(_as_in_model, like.columns, like.binning, match, unwanted)
    outline, (as_typed, runs) = fold(book, partial(_survey, choose, like.binning), _add_surveys)
    counted, columns, size = as_typed, as_typed.patterns.columns, as_typed.size
    if as_typed.gaps.any():
        blanks, zeros = map(tuple, as_typed.gaps.tolist())
        now = Gaps(size, blanks, zeros, (size,) * len(zeros))
        then = gaps if len(columns) == len(like.columns) else Gaps.of_patterns(like.on(columns))
        not_set = [place for place, count in enumerate(blanks) if count == size >= _A_CLASS]
        if len(not_set) == len(columns):
            raise nothing_matches(like.columns, outline)
        marking = Marking(now, then, finished=True)
        # Another pass over millions of students is made only if it may change something.
        if not_set or isinstance(book, Gradebook) or marking.may_find_any(runs):
            choose = partial(_as_marked, choose, marking, not_set)
            outline, counted = fold(book, partial(_count, choose, like.binning), add_up)
    choice = choose(outline)
    changed = (counted.gaps != as_typed.gaps).any(axis=0)
    if names := [column.name for column in compress(columns, changed)]:
        choice = replace(choice, notes=(*choice.notes, Message("course.unmarked", names=names)))
    cohort = _cohort(outline, choice, counted, as_typed)
    if cohort.term.student_count >= _A_CLASS:
        _require_both_outcomes(cohort)
    return cohort


def _require_both_outcomes(cohort: Cohort) -> None:
    place = {"source": cohort.term.source, "outcome": cohort.outcome.name}
    if cohort.term.failing_count == 0:
        raise ReductaError(Message("model.nobody_failed", **place), "outcome")
    if cohort.term.failing_count == cohort.term.student_count:
        raise ReductaError(Message("model.nobody_passed", **place), "outcome")


def _all_usable(binning: Binning, book: Gradebook) -> _Choice:
    cells, skipped = {}, list(book.skipped)
    for column, values in zip(book.columns, book.cells, strict=True):
        if column.name in (AVERAGE, NUMBER_MISSED):
            skipped.append(Skipped(column.name, Message("model.derived")))
        elif column.optional:
            skipped.append(Skipped(column.name, Message("model.optional")))
        elif binning.takes(column, book.source):
            cells[column] = values
        else:
            skipped.append(Skipped(column.name, Message("model.not_a_mark")))
    if not cells:
        raise ReductaError(Message("model.no_assessments", source=book.source))
    return _limited(_Choice(cells, tuple(skipped)), book)


def _limited(choice: _Choice, book: Gradebook) -> _Choice:
    if len(choice.cells) > MOST_COLUMNS:
        values = {"source": book.source, "count": len(choice.cells), "limit": MOST_COLUMNS}
        raise LimitError(Message("model.too_many_columns", **values), "ignore")
    return choice


def _as_in_model(
    columns: Sequence[Column],
    binning: Binning,
    match: Mapping[str, str],
    unwanted: Unwanted,
    book: Gradebook,
) -> _Choice:
    pairing = pair_columns(columns, match, book)
    places = {pairing.shown[place].name: place for place in pairing.places}
    taken = (*unwanted.names, AVERAGE, NUMBER_MISSED, *(it.name for it in columns))
    keys = set(map(column_key, taken))
    # A new assessment goes before the next one that the model has, and signs of activity last.
    signs = next((at for at, it in enumerate(columns) if it.kind == "sign"), len(columns))
    new: list[tuple[float, Column, Cells]] = []
    before = None if unwanted.later else signs
    for column, cells in reversed(list(zip(book.columns, book.cells, strict=True))):
        at = len(columns) + 1 if column.kind == "sign" else before
        if column.name in places:
            before = before if column.kind == "sign" else places[column.name]
        elif at is None or column.optional or column_key(column.name) in keys:
            continue
        elif column.kind in ("mark", "sign") and binning.takes(column, book.source):
            new.insert(0, (at - 0.5, column, cells))
    known = zip(range(len(columns)), pairing.columns, pairing.cells, strict=True)
    chosen = {it: cells for _, it, cells in sorted([*known, *new], key=lambda each: each[0])}
    added = [column.name for _, column, _ in new]
    absent = [it.name for at, it in enumerate(columns) if at not in pairing.places]
    notes = (
        *pairing.notes,
        *[Message("course.added_columns", names=added)] * bool(added),
        *[Message("model.absent", names=absent)] * bool(absent),
    )
    spare = tuple(each for each in pairing.spare if each.name not in added)
    return _limited(_Choice(chosen, book.skipped + spare, notes), book)


def _as_marked(
    choose: Callable[[Gradebook], _Choice],
    marking: Marking,
    not_set: Collection[int],
    book: Gradebook,
) -> _Choice:
    choice = choose(book)
    cells = marking.known(list(choice.cells.values()), pivoted=book.pivoted)
    for place in not_set:
        cells[place] = np.full(len(book.ids), UNKNOWN)
    return replace(choice, cells=dict(zip(choice.cells, cells, strict=True)))


def _count(choose: Callable[[Gradebook], _Choice], binning: Binning, book: Gradebook) -> Tally:
    assert book.failed is not None
    # Samples are drawn by id, so names can pair two classes only if the samples hold everyone.
    names = name_key(book.names) if book.names is not None and len(book.ids) <= SIZE else None
    return tally(book.ids, choose(book).cells, binning, book.failed, book.apart, names)


def _survey(
    choose: Callable[[Gradebook], _Choice], binning: Binning, book: Gradebook
) -> tuple[Tally, list[int]]:
    """With each column's longest run of gaps."""
    choice = choose(book)
    return _count(lambda _: choice, binning, book), list(map(longest_run, choice.cells.values()))


def _add_surveys(parts: Iterable[tuple[Tally, list[int]]]) -> tuple[Tally, list[int]]:
    runs: list[list[int]] = []

    def tallies() -> Iterator[Tally]:
        for counted, longest in parts:
            runs.append(longest)
            yield counted

    return add_up(tallies()), np.max(runs, axis=0).tolist()


def _cohort(book: Gradebook, choice: _Choice, counted: Tally, as_typed: Tally) -> Cohort:
    """A class is known again by its cells `as_typed`, before any were taken for unmarked."""
    assert book.outcome is not None
    if not counted.patterns.student_count:
        message = Message("model.no_outcomes", source=book.source, outcome=book.outcome.name)
        raise ReductaError(message, "outcome")
    why = Message("model.outcome_unknown", outcome=book.outcome.name)
    left_out = LazySequence(len(counted.unknown), partial(_left_out, counted.unknown, why))
    unused = {each.name for each in choice.skipped}
    used = tuple((name, why) for name, why in book.used if name not in unused)
    reading = Reading(book.notes + choice.notes, choice.skipped, left_out, used)
    patterns, days = counted.patterns, patterns_by_day(book, choice.cells, counted.patterns.binning)
    late = tuple(each.name for each in book.skipped if each.why.key == "reading.why_after")
    digests, sketch = (as_typed.digest(),), as_typed.sketch
    term = Term(book.source, patterns, digests, sketch, days, book.activity, late)
    return Cohort(book.outcome, term, reading)


def _left_out(students: pl.DataFrame, no_result: Message, place: int) -> Skipped:
    id, apart = students.row(place)
    return Skipped(id, APART[apart] if apart else no_result)
