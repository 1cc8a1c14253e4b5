"""Why a student has a risk, and which assessments to revisit first.

Many students share their advice, so it is first found as a row of numbers, a case, and worded once.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, reduce

import numpy as np
from numpy.typing import NDArray

from reducta.hashing import as_words, number_rows
from reducta.messages import Message
from reducta.school.counting.bins import SLACK, Cells, pass_share
from reducta.school.findings import Advice, Finding
from reducta.school.gradebook import MISSED, Column
from reducta.school.lazy_sequence import LazySequence
from reducta.school.signs import SIGNS, Sign, Signs
from reducta.school.stages import Stage

MOST_NAMED = 3  # rules, or assessments, in one student's advice, so that a row stays short
STEEP_FALL = 25  # percentage points, lost over two or more steps down to the latest mark

# Why a student has no risk: the first, or a value of `Gradebook.apart`.
APART = {
    "unknown": Message("model.no_marks"),
    "left": Message("apart.left"),
    "suspended": Message("apart.suspended"),
    "staff": Message("apart.staff"),
    "test": Message("apart.test"),
}

CASE = np.dtype(
    [
        ("stage", np.int16),  # a place in the plan of stages, or else -1 less a place in APART
        ("matched", np.uint16),  # a bit for each warning rule of the stage
        ("told", np.uint16),  # and for those that hold of the marks that the student has
        ("revisit", np.int16, MOST_NAMED),  # places among the columns, and then -1
        ("no_mark", np.int16, MOST_NAMED),
        ("no_mark_count", np.int16),
        ("fall", np.int16, 2),  # from and to, in percent
        ("listed", np.bool_),
        ("for_blank", np.bool_),  # is listed only if the latest blank is missed work
        ("mild", np.bool_),  # matches no warning, but a rule that raises the risk a little
    ]
)
Cases = NDArray[np.void]
Flags = NDArray[np.bool_]


def find_cases(
    stage: Stage,
    matched: Flags,
    told: Flags,
    marks: Mapping[int, tuple[Column, Cells]],
    worrying: Flags,
) -> Cases:
    """The cases of students at one stage. `matched` and `told` are [students, rules]."""
    cases = np.zeros(len(matched), CASE)
    rules, warns = stage.rules, stage.warns
    bits = warns << np.arange(len(rules))
    cases["matched"], cases["told"] = matched @ bits, (matched & told) @ bits
    cases["mild"] = bool(stage.weights) & matched.any(axis=1) & (cases["matched"] == 0)
    faults = [{c.attribute for c in rule.conditions if c.op != ">="} for rule in rules]
    urgency = np.zeros((len(cases), len(marks) + 1), np.float32)
    for at, (column, points) in enumerate(marks.values(), 1):
        # Failed marks come first, then those that a matched rule names, and low ones before high.
        named = matched[:, warns & np.array([column.name in it for it in faults], np.bool_)].any(1)
        share = points.clip(0) / column.maximum
        failed = share < pass_share(column) - SLACK
        score = 1 + 4 * failed + 2 * named - share.clip(0, 0.999)
        urgency[:, at] = np.where(failed | (named & worrying & ~np.isnan(points)), score, 0)
    cases["revisit"] = _highest(urgency, list(marks))
    cases["fall"] = falls(list(marks.values()), len(cases))
    return cases


def note_missing_marks(cases: Cases, blank: Flags) -> None:
    """Enter the latest of each student's blanks, which are [columns, students]."""
    rows = np.flatnonzero(blank.any(axis=0))
    lateness = np.arange(1, len(blank) + 1, dtype=np.float32) * blank[:, rows].T
    cases["no_mark"] = -1
    cases["no_mark"][rows] = _highest(np.pad(lateness, ((0, 0), (1, 0))), range(len(blank)))
    cases["no_mark_count"] = blank.sum(axis=0)


def distinct_cases(cases: Cases) -> tuple[Cases, NDArray[np.int32]]:
    """Each case once, in first-seen order, and which of them each row is."""
    shared, firsts = number_rows(as_words(cases.view(np.uint8).reshape(len(cases), -1)))
    return cases[firsts], shared


def advise(
    cases: Cases,
    rules: Sequence[Finding],
    numbers: Mapping[int, Sequence[int]],
    columns: Sequence[Column],
    signs: Signs | None = None,
) -> Sequence[Advice]:
    """Each case in words. `numbers` has, for each stage, its rules' places in `rules`, or -1.

    With `signs`, there is a case for each student, whose own counts stand for the rules on them.
    """
    low_standing = Message("activity.low") if signs else Message("model.low_average")
    no_reason = Message("activity.no_plain_sign") if signs else Message("model.no_reason")

    @cache
    def surest_first(stage: int, bits: int) -> tuple[int, ...]:
        places = [at for bit, at in enumerate(numbers[stage]) if bits >> bit & 1 and at >= 0]
        return tuple(sorted(places, key=lambda at: -rules[at].rule.confidence))

    @cache
    def by_rules(stage: int, bits: int) -> list[Message]:
        matched = (rules[at] for at in surest_first(stage, bits))
        return _reasons([finding for finding in matched if not (signs and _sign_of(finding))])

    def by_signs(stage: int, bits: int, student: int) -> Iterator[Message]:
        """Where the student is below the median, as no one is warned of for being above it."""
        for sign in dict.fromkeys(_sign_of(rules[at]) for at in surest_first(stage, bits)):
            if signs and sign and signs.is_below_median(sign, student):
                yield signs.told(sign, student)

    @cache
    def reason(
        stage: int, matched: bool, told: int, listed: bool, mild: bool, missing: int, *rest: int
    ) -> tuple[Message, Message]:
        """The whole reason, and its first part."""
        student, high, low, *no_mark = rest
        counts = list(dict.fromkeys(by_signs(stage, told, student)))
        parts = [*by_rules(stage, told), *counts[: MOST_NAMED - 1]]
        if missing:
            names = [columns[at].name for at in no_mark[::-1] if at >= 0]
            parts.insert(0 if matched else len(parts), _no_mark(names, missing - len(names)))
        if high:
            parts.append(Message("model.fell", high=high, low=low))
        if listed and mild:
            parts.append(Message("model.mild"))
        elif not (matched and parts):  # a rule may be matched by an estimated mark alone
            parts.append(low_standing if listed or (matched and not signs) else no_reason)
        whole = reduce(lambda one, other: Message("model.reasons", first=one, second=other), parts)
        return whole, parts[0]

    def advice(place: int) -> Advice:
        stage, matched, told, revisit, no_mark, missing, fall, *flags = cases[place].item()
        listed, for_blank, mild = flags
        if stage < 0:
            why = list(APART.values())[-1 - stage]
            return Advice(why, (), (), why)
        student = place if signs else -1
        rest = student, *fall.tolist(), *no_mark.tolist()
        whole, main = reason(stage, matched > 0, told, listed, mild, missing, *rest)
        if for_blank:
            whole = Message("model.reasons", first=whole, second=if_missed(columns[no_mark[0]]))
        weak = (columns[at] for at in revisit.tolist() if at >= 0)
        topics = tuple(dict.fromkeys(column.chapter or column.name for column in weak))
        return Advice(whole, surest_first(stage, matched), topics, main)

    return LazySequence(len(cases), advice)


def if_missed(column: Column) -> Message:
    """The end of the reason of a student who is listed for one blank, which may be unmarked."""
    return Message("model.if_missed", name=column.name)


def _sign_of(finding: Finding) -> Sign | None:
    """The sign of a rule that speaks of nothing else."""
    conditions = finding.rule.conditions
    return SIGNS.get(str(conditions[0].attribute)) if len(conditions) == 1 else None


def _reasons(matched: Sequence[Finding]) -> list[Message]:
    """The surest rules, without those that only say the same of one assessment again."""
    told: set[object] = set()
    reasons: list[Message] = []
    for finding in matched:
        rule = finding.rule
        names = {condition.attribute for condition in rule.conditions}
        if len(reasons) < MOST_NAMED and not names <= told:
            told |= names
            counts = {"count": int(rule.covered), "correct": int(rule.correct)}
            # Where weights add up, one rule's rate is not this student's risk and would mislead.
            counted = Message("model.reason", who=finding.who, **counts)
            reasons.append(counted if finding.weight is None else finding.who)
    return reasons


def _no_mark(names: Sequence[str], more: int) -> Message:
    if more:
        return Message("model.no_mark_more", names=names, more=more)
    if len(names) == 1:
        return Message("model.no_mark", name=names[0])
    return Message("model.no_mark_several", first=names[:-1], last=names[-1])


def _highest(scores: NDArray[np.float32], places: Sequence[int]) -> NDArray[np.intp]:
    """Each row's places of highest score, and then -1. The first column is 0, and no place."""
    chosen = np.empty((len(scores), MOST_NAMED), np.intp)
    for slot in chosen.T:
        slot[:] = scores.argmax(axis=1)
        scores[np.arange(len(scores)), slot] = 0
    return np.array([-1, *places]).take(chosen)


def falls(marks: Sequence[tuple[Column, Cells]], count: int) -> NDArray[np.float64]:
    """Where the marks handed in end in a steep fall, its first and last mark in percent; else 0."""
    top, last, steps = np.zeros((3, count))
    for column, points in marks:
        percent, given = (points * (100 / column.maximum)).round(), points > MISSED
        lower = given & (percent < last)
        steps = np.where(given, (steps + 1) * lower, steps)
        top, last = np.where(given & ~lower, percent, top), np.where(given, percent, last)
    steep = (steps >= 2) & (top - last >= STEEP_FALL)
    return np.where(steep, np.minimum((top, last), 999), 0).T
