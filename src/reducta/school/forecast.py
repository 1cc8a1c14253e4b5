"""This term's students, ranked by the rules of the assessments that are marked so far."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from reducta.errors import ReductaError
from reducta.messages import Message
from reducta.rough.rule import Condition
from reducta.school.advice import advise
from reducta.school.bins import Cells, running_averages
from reducta.school.evidence import plain
from reducta.school.findings import Forecast
from reducta.school.gradebook import MISSED, UNKNOWN, Column, Gradebook, Outcome
from reducta.school.lesson import Lesson
from reducta.school.matching import Match, match_columns
from reducta.school.patterns import Patterns, encode
from reducta.school.summary import worded
from reducta.school.validation import cross_validate, doubts
from reducta.school.wording import Wording


def make_forecast(
    lesson: Lesson, outcome: Outcome, book: Gradebook, level: float, match: Mapping[str, str]
) -> Forecast:
    whole = lesson.patterns
    matches, spare = match_columns(whole.columns, book, match)
    if not matches:
        names = [column.name for column in whole.columns]
        raise ReductaError(Message("model.no_match", source=book.source, names=names), "match")
    pending = [m.place for m in matches if _still_being_marked(m, whole)]
    matches = [_without_gaps(m) if m.place in pending else m for m in matches]
    if len(matches) < len(whole.columns):
        lesson = lesson.restricted([m.place for m in matches])
    patterns, count = lesson.patterns, len(book.ids)
    cells = [
        _on_known_labels(m, column) for m, column in zip(matches, patterns.columns, strict=True)
    ]
    verdicts = lesson.judge(
        encode(patterns.columns, patterns.fine, cells, np.zeros(count, np.int8))
    )

    columns = tuple(map(_this_term, matches))
    gaps = [
        was or (m.cells == MISSED).any() for was, m in zip(patterns.missed, matches, strict=True)
    ]
    conditions = tuple(_in_this_terms_points(part, matches) for part in lesson.shown.conditions)
    rules = replace(lesson.shown, conditions=conditions)
    findings = worded(lesson, rules, Wording(outcome, columns, gaps))
    marks = {c: m.original for c, m in zip(columns, matches, strict=True) if c.kind == "mark"}
    base_rate = patterns.failing_count / patterns.student_count
    advice, shared = advise(verdicts, findings, marks, base_rate)
    quality = cross_validate(patterns) if patterns.fine else None
    cautions = doubts(patterns, quality) if patterns.fine else (Message("model.exact_only"),)
    unfinished = [c.name for c, m in zip(columns, matches, strict=True) if m.place in pending]
    if unfinished:
        cautions += (Message("model.being_marked", names=unfinished),)
    students = _ranked(book, verdicts.risk, _average(marks, count), level)
    return Forecast(
        students=students.with_columns(advice=shared),
        advice=advice,
        marks=pl.DataFrame({column.name: points for column, points in marks.items()}),
        columns=columns,
        rules=findings,
        outcome=outcome,
        level=level,
        base_rate=base_rate,
        quality=quality,
        reliable=patterns.fine and not doubts(patterns, quality),
        cautions=cautions,
        notes=book.notes,
        skipped=book.skipped + spare,
    )


def _ranked(book: Gradebook, risk: Cells, average: Cells, level: float) -> pl.DataFrame:
    rank = np.empty(len(risk), np.int64)
    rank[np.lexsort((average, -risk))] = np.arange(1, len(risk) + 1)
    names = pl.repeat(None, len(risk), dtype=pl.String, eager=True)
    return pl.DataFrame(
        {
            "id": book.ids,
            "name": names if book.names is None else book.names,
            "rank": rank,
            "risk": risk,
            "at_risk": risk >= level,
            "average": pl.Series(average, nan_to_null=True),
        }
    )


def _average(marks: Mapping[Column, Cells], count: int) -> Cells:
    """In percent, and rounded so that equal averages of different marks tie."""
    latest = deque([np.full(count, UNKNOWN)], maxlen=1)
    latest.extend(running_averages(list(marks), marks.values()))
    return np.round(100 * latest[0], 9)


def _still_being_marked(match: Match, patterns: Patterns) -> bool:
    """Whether far more cells are empty than in the class learned from, and not by chance."""
    missed, students = int((match.cells == MISSED).sum()), len(match.cells)
    missed_then, students_then = patterns.missed[match.place], patterns.student_count
    now, then = missed / students, missed_then / students_then
    pooled = (missed + missed_then) / (students + students_then)
    error = (pooled * (1 - pooled) * (1 / students + 1 / students_then)) ** 0.5
    far = now - then > (1 - then) / 3 or now > max(0.2, 4 * then)
    return far and missed >= 4 and now - then > 3 * error


def _without_gaps(match: Match) -> Match:
    empty = match.cells == MISSED
    cells, original = (np.where(empty, UNKNOWN, part) for part in (match.cells, match.original))
    return replace(match, cells=cells, original=original)


def _on_known_labels(match: Match, column: Column) -> Cells:
    """A label that the model never saw meets no condition."""
    if match.ours.labels == column.labels:
        return match.cells
    codes = np.full(len(match.ours.labels) + 1, UNKNOWN)
    codes[[match.ours.labels.index(label) for label in column.labels]] = range(len(column.labels))
    return codes[np.where(match.cells >= 0, match.cells, -1).astype(np.intp)]


def _this_term(match: Match) -> Column:
    """The sheet's column, with the model's pass mark and, if it has none of its own, chapter."""
    ours, theirs = match.ours, match.theirs
    pass_mark = ours.pass_mark and plain(ours.pass_mark * theirs.maximum / ours.maximum)
    return replace(theirs, pass_mark=pass_mark, chapter=theirs.chapter or ours.chapter)


def _in_this_terms_points(condition: Condition, matches: Sequence[Match]) -> Condition:
    match = next((m for m in matches if m.ours.name == condition.attribute), None)
    if match is None:
        return condition
    value = condition.value
    if match.ours.kind == "mark" and value is not None:
        value = plain(value * match.theirs.maximum / match.ours.maximum)
    return Condition(match.theirs.name, condition.op, value)
