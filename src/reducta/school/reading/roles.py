"""What a column's own header and cells show, apart from the rest of the sheet."""

import re
from collections.abc import Sequence

from reducta.files.words import words
from reducta.messages import Message
from reducta.school.gradebook import Kind
from reducta.school.reading.fields import MARK_SENSES, Field
from reducta.school.reading.meanings import plain
from reducta.school.reading.roster import NAME_LISTS
from reducta.school.reading.vocabulary import (
    CELLS,
    ends_with,
    is_a,
    mentions,
    only_says,
    without,
)

NEARLY_NOBODY = 0.1  # the share of students with a mark in an assessment that isn't due yet
_FEW_LABELS, _MOST_LABELS = 4, 20  # of a category; between them, each must be used twice on average
_LONGEST_LABEL = 40  # characters
_SURELY_UNMARKED = 10  # zeros, with no other mark
_SAME_WORD = 4  # first letters, which "quiz" and "quizzes" share


def is_assessment(field: Field) -> bool:
    """Whether the header or the platform says that the column is an assessment."""
    return field.role == "item" or bool(field.maximum) or mentions(field.stem, "assessment")


def is_scored(field: Field) -> bool:
    """Whether the header at least hints at marks, as "Participation" and "G2" do."""
    return is_assessment(field) or mentions(field.stem, "score") or field.stem[-1:].isdigit()


def why_clerical(field: Field) -> Message | None:
    """Why a column of any sheet says nothing about a student's work or traits, if so."""
    name = field.stem
    if field.role == "counted":
        return Message("activity.why_counted")
    if field.role in ("extra", "maximum"):
        return Message("reading.why_extra")
    if field.role != "item":
        if is_a(name, "id", *NAME_LISTS):
            return Message("reading.why_identity")
        scored = is_assessment(field) or mentions(name, "score") or is_a(name, "result")
        if is_a(name, "running") or name == "#" or (not scored and field.counts_rows):
            return Message("reading.why_running")
        if is_a(name, "section"):
            return Message("reading.why_section")
    if field.has_dates:
        return Message("reading.why_date")
    if field.has_codes and not field.maximum:
        return Message("reading.why_code")
    return None


def why_not_work(field: Field, fields: Sequence[Field] = ()) -> Message | None:
    """Why a column, among the sheet's `fields`, is plainly no record of a student's work."""
    name = field.stem
    if field.role == "repeat":
        return Message("reading.why_repeat")
    if _is_only_total(field) and not _stands_for_its_parts(field, fields):
        return Message("reading.why_total")
    if is_sensitive(field) and (only_says(name, "demographic") or _holds_sexes(field)):
        return Message("reading.why_sensitive")
    if why := why_clerical(field):
        return why
    if field.maximum == 0:
        return Message("reading.why_no_points")
    if field.role != "item" and not field.maximum:
        if is_a(without(name, "contact"), "section"):
            return Message("reading.why_section")
        if ends_with(name, "contact"):
            return Message("reading.why_identity")
        if ends_with(name, "date") and not field.has_ticks:
            return Message("reading.why_date")
    return None


def why_not_predictor(field: Field) -> Message | None:
    """Why a column is not worth offering as the outcome, if so."""
    free = has_words(field) and (is_free_text(field) or len(_labels(field)) == 1)
    return why_not_work(field) or (Message("reading.why_remark") if free else None)


def names_assessment(name: str) -> bool:
    """Whether an assessment is what a header names, as in "Health quiz" but not "Test anxiety"."""
    return ends_with(re.sub(r"[\d\W]+$", "", without(name, "score", "total")), "assessment")


def has_initials(field: Field) -> bool:
    """Whether a column is named as quizzes often are: A, B, C or Q1, Q2."""
    return re.fullmatch(r"[a-h]|[a-z]{0,2}[ _]?\d\d?", field.stem) is not None


def is_activity(field: Field) -> bool:
    """Whether the header names a count of absences or of something that the student did."""
    name = field.stem
    of_work = mentions(name, "assessment") or is_attendance(field) or only_says(name, "number")
    counted = mentions(name, "number") and of_work
    return field.role != "item" and not field.maximum and (mentions(name, "activity") or counted)


def is_attendance(field: Field) -> bool:
    """Whether the header names attendance or participation."""
    return mentions(field.stem, "attendance")


def is_optional(field: Field) -> bool:
    """Whether the header names work that nobody has to do."""
    return mentions(field.name, "optional")


def is_total(field: Field) -> bool:
    """Whether the header or the platform says that the column sums up others."""
    return _is_only_total(field) or (ends_with(field.stem, "total") and not is_activity(field))


def _is_only_total(field: Field) -> bool:
    """Whether the header leaves no room for a topic, such as "Riemann sum"."""
    name = field.stem
    named = mentions(name, "total") and only_says(name, "total", "assessment", "score")
    return field.role == "total" or named or is_a(name, "total")


def _stands_for_its_parts(field: Field, fields: Sequence[Field]) -> bool:
    """Whether a column such as "Homework average" is all that the sheet has of that work."""
    kind = without(field.stem, "total", "score")
    if field.role == "total" or mentions(kind, "exam") or mentions(kind, "final"):
        return False
    others = [it for it in fields if it is not field and kind[:_SAME_WORD] in it.stem]
    return bool(fields) and mentions(kind, "assessment") and not others


def is_sensitive(field: Field) -> bool:
    """Whether the header or the cells speak of a student's personal background."""
    named = mentions(field.stem, "sensitive") or mentions(field.stem, "demographic")
    return field.role == "plain" and (named or _holds_sexes(field))


def has_words(field: Field) -> bool:
    """Whether the cells are words, and no grades."""
    # Present and absent.
    register = field.count("letter") > 0 and {"p", "a"} <= _labels(field) <= {"p", "a", "l", "e"}
    return register or (not field.has_marks and field.count("text") > 0)


def _labels(field: Field) -> set[str]:
    return {plain(text) for text in field.spelled("text", *MARK_SENSES)}


def _holds_sexes(field: Field) -> bool:
    said = _labels(field) if field.count("text", "letter") else set()
    return len(said) > 1 and said <= words("sexes", CELLS).keys()


def is_free_text(field: Field) -> bool:
    """Whether the cells are too long or too varied to be labels."""
    labels, filled = _labels(field), field.count("text", *MARK_SENSES)
    wordy = any(len(label) > _LONGEST_LABEL for label in labels)
    return wordy or len(labels) > min(_MOST_LABELS, max(filled / 2, _FEW_LABELS))


def why_unmarked(field: Field, kind: Kind) -> Message | None:
    """Why nothing can be told from a column yet, if so."""
    entered = field.count("text", *MARK_SENSES)
    if not entered:
        return Message("reading.why_not_due" if is_assessment(field) else "reading.why_empty")
    # Some platforms fill in zeros for work that isn't due.
    zeros = len(field.points) == entered >= _SURELY_UNMARKED and not field.points.any()
    return Message("reading.why_zeros") if zeros and kind == "mark" else None


def why_not_due(field: Field, kind: Kind) -> Message | None:
    """Why a column has too few entries to learn from, if so."""
    entered = field.count("text", *MARK_SENSES)
    if entered > 0 and entered + field.count("missed") <= NEARLY_NOBODY * len(field.sample):
        return Message("reading.why_barely_marked" if kind == "mark" else "reading.why_sparse")
    return why_unmarked(field, kind)


def kind_of(field: Field) -> Kind:
    """Whether a column that is used holds marks, other numbers or labels."""
    if has_words(field):
        strays = is_assessment(field) and len(field.points) > 0
        return "mark" if strays or (field.has_ticks and is_scored(field)) else "category"
    return "number" if is_activity(field) else "mark"
