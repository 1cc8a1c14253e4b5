"""Columns that are known only with the outcome, or give it away: by header, place or numbers."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from reducta.files.words import squeeze
from reducta.messages import Message
from reducta.rough.scorecard.blas import one_thread
from reducta.school.reading import leakage, roles
from reducta.school.reading.fields import Field
from reducta.school.reading.grouped_sums import grouped_sums
from reducta.school.reading.series import Series, number_of
from reducta.school.reading.siblings import KnownMarks, Numbers
from reducta.school.reading.vocabulary import is_a, listed, mentions, only_says, without

_FEW_PAPERS = 4
_LAST_TOTALS = 3  # from which a grade or a rank may be computed
_FINE_OUTCOME = 8  # different values, from which no honest column follows their order exactly
_STRONG_EVIDENCE = 30  # students
_EXAM_SHARE = 0.47  # half, less the error of the fit
_TOO_CLOSE = 0.8  # partial correlation with the exam

Found = Iterator[tuple[Field, Message]]


def by_header(field: Field, outcome: Field, series: Series) -> Message | None:
    """Headers that promise to give the outcome away."""
    name, after = field.stem, field.at > outcome.at
    if mentions(name, "resit") and (after or not re.search(r"\d", name)):
        return Message("reading.why_resit")
    if is_a(name, "result", "final_grade", "verdict") or (after and is_a(name, "score")):
        return Message("reading.why_result")
    namesake = squeeze(name) == squeeze(outcome.stem)  # only its numbers can tell what it is
    if _is_final_exam(name) and not namesake and not mentions(outcome.stem, "resit"):
        part = _is_final_exam(outcome.stem)
        return _part_of(outcome) if part else Message("reading.why_final_exam")
    if field in series.get(outcome, ()) and number_of(field) > number_of(outcome) > ():
        return Message("reading.why_later", column=outcome.name)
    return None


def _is_final_exam(name: str) -> bool:
    """Whether a name is that of the final exam or a part of it. "Final project" is neither."""
    if not mentions(name, "final") or mentions(name, "practice"):
        return is_a(name, "final")
    rest = without(name, "final", "exam", "part")
    titled = mentions(name, "exam") and not mentions(rest, "assessment")
    return titled or only_says(rest, "score", "total")


def _part_of(outcome: Field) -> Message:
    return Message("reading.why_part", column=outcome.name)


def by_place(marks: Sequence[Field], outcome: Field, series: Series, overall: bool) -> Found:
    """What stands after the outcome, and the one exam that closes the term."""
    before = [field for field in marks if field.at < outcome.at]
    # Where no mark stands before the outcome, its place says nothing about time.
    for field in marks[len(before) :] if before else ():
        if field.role != "item" and field not in series and not field.joined:
            yield field, Message("reading.why_after", column=outcome.name)
    exams = [field for field in marks if mentions(field.stem, "exam")]
    if overall and exams and only_says(exams[-1].stem, "exam", "score", "part"):
        later = [it for it in before if it.at > exams[-1].at and it in series]
        if exams[-1] not in series and not later:
            yield exams[-1], Message("reading.why_final_exam")


def sums(
    numbers: Mapping[Field, Numbers],
    suspects: Collection[Field],
    outcome: Field | None,
    series: Series,
) -> dict[Field, list[Field]]:
    """The suspects that are weighted sums of other columns, each with its terms."""
    columns = list(numbers)
    numbered = series.keys() - {outcome}
    loosely = {
        at: not (roles.is_assessment(it) or it in numbered) or mentions(it.stem, "total")
        for at, it in enumerate(columns)
        if it in suspects
    }
    if len(columns) < 2 or not loosely:
        return {}
    marks = np.column_stack([each.values for each in numbers.values()])
    with one_thread():
        found = leakage.weighted_sums(marks, loosely)
        if not leakage.has_rows_to_spare(marks):
            lone = [at for at in loosely if at not in found and columns[at] not in numbered]
            found |= grouped_sums(marks, lone, _kinds(columns, outcome, series), found)
    # A "Quiz 3" is a total only on strong evidence.
    return {
        columns[at]: [columns[term] for term in terms]
        for at, terms in found.items()
        if len(marks) >= _STRONG_EVIDENCE or columns[at] not in numbered
    }


def _kinds(columns: Sequence[Field], outcome: Field | None, series: Series) -> list[Field | None]:
    """What a total would weigh as one: a series, the outcome, or one of a few named papers."""
    named = [it for it in columns if it not in series and mentions(it.stem, "assessment")]
    alone = {outcome, *(named if len(named) <= _FEW_PAPERS else ())}
    return [series[it][0] if it in series else it if it in alone else None for it in columns]


def computed(
    totals: Mapping[Field, Sequence[Field]], outcome: Field | None, series: Series
) -> Found:
    """The sums, but for a quiz that merely has the same marks as another."""
    for field, terms in totals.items():
        if len(terms) > 1 or (terms[0] is outcome and not _is_numbered(field, series)):
            yield field, Message("reading.why_computed", columns=listed([it.name for it in terms]))
        elif len({re.sub(r"\([^(]*$", "", it.stem) for it in (field, terms[0])}) == 1:
            yield field, Message("reading.why_repeat")


def _is_numbered(field: Field, series: Series) -> bool:
    return field in series or roles.has_initials(field)


def is_overall(outcome: Field, terms: Sequence[Field], marks: Sequence[Field]) -> bool:
    """Whether the outcome is a grade for the whole course, given the `terms` that add up to it."""
    name = outcome.stem
    if mentions(name, "exam"):
        return False
    if roles.is_total(outcome) or is_a(name, "result", "final_grade", "verdict", "score"):
        return True
    if not terms:
        return not (outcome.has_marks and not outcome.has_ticks and roles.is_scored(outcome))
    return len(set(marks) - set(terms)) < 2


def closing_exam(terms: Sequence[Numbers], outcome: Numbers, series: Series) -> Found:
    """In any language, the last term of an overall grade is its exam if it makes up half of it."""
    if len(terms) < 2:
        return
    last = terms[-1].field
    if roles.is_assessment(last) or roles.is_attendance(last) or _is_numbered(last, series):
        return
    table = np.column_stack([it.values for it in (*terms, outcome)])
    table = table[np.isfinite(table).all(axis=1)]
    points = np.linalg.lstsq(table[:, :-1], table[:, -1])[0] * [term.top for term in terms]
    if points[-1] > _EXAM_SHARE * points.sum():
        yield last, Message("reading.why_final_exam")


def parts(outcome: Field, terms: Sequence[Field]) -> Found:
    """The questions or papers that add up to an exam."""
    if len(terms) > 1:
        yield from ((field, _part_of(outcome)) for field in terms)


def blends(marks: Sequence[Numbers], outcome: Numbers, series: Series) -> Found:
    """Totals of the exam and of work that the sheet lacks, so that no sum fits them.

    An honest mark tells little more of the exam than the other marks together do.
    """
    for column in marks if len(marks) > 2 else ():
        field = column.field
        if not (roles.is_assessment(field) or _is_numbered(field, series)):
            others = KnownMarks([it for it in marks if it is not column])
            correlation, count = others.partial_correlation(column, outcome)
            if correlation >= _TOO_CLOSE and count >= _STRONG_EVIDENCE:
                yield field, Message("reading.why_computed", columns=outcome.field.name)


def by_numbers(
    suspects: Sequence[Numbers],
    outcome: Numbers,
    failed: leakage.Floats,
    totals: Sequence[Numbers],
    series: Series,
) -> Found:
    """Resits, and grades or ranks that follow from the outcome or from a total."""
    sources = {total.field: total.values for total in totals[-_LAST_TOTALS:]}
    marked = outcome.field.has_marks
    sources[outcome.field] = outcome.values if marked else np.where(failed < 0, np.nan, failed)
    for column in suspects:
        field = column.field
        after = field.at > outcome.field.at
        early = not after and (_is_numbered(field, series) or roles.is_assessment(field))
        if early:
            continue
        if not roles.is_activity(field) and leakage.is_second_chance(column.values, failed):
            yield field, Message("reading.why_resit")
        elif not roles.is_assessment(field):
            for source, scores in sources.items():
                # Before the outcome, a column that agrees with a mere pass or fail predicts it.
                fewest = 2 if after else _FINE_OUTCOME
                if source is not field and leakage.is_banding(column.values, scores, fewest):
                    yield field, Message("reading.why_computed", columns=source.name)
