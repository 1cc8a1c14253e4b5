"""The earliest point of the term at which a rule is good enough to act on."""

from collections.abc import Iterator

from reducta.school.activity import WEEK
from reducta.school.counting.patterns import Places
from reducta.school.findings import EarlySign, Quality, Validation
from reducta.school.gradebook import Outcome
from reducta.school.methods.fitted import HANDFUL, is_warning
from reducta.school.methods.validation import RELIABLE_AUC
from reducta.school.stages import Stages
from reducta.school.summary import worded

GOOD_AUC = 0.7  # the usual line for acceptable discrimination (Hosmer and Lemeshow)
_USUAL_TERM = 16 * WEEK  # days, as a log may stop well before the term does


def earliest_signs(
    stages: Stages, validation: Validation | None, outcome: Outcome
) -> tuple[EarlySign, ...]:
    """The first from logs and registers and the first from marks, the earlier one first.

    Only planned stages are asked, as a model file holds no others.
    """
    if validation is None or not validation.reliable:
        return ()
    by_week = next(_by_week(stages, validation, outcome), None)
    by_marks = next(_by_marks(stages, validation, outcome), None)
    return tuple(sign for _, sign in sorted(filter(None, (by_week, by_marks)), key=lambda x: x[0]))


def _by_week(
    stages: Stages, validation: Validation, outcome: Outcome
) -> Iterator[tuple[float, EarlySign]]:
    """Each with the share of the term that has passed."""
    for day, quality in validation.weeks:
        if _is_good(quality) and (then := stages.days.get(day)):
            for sign in _signs(then, then.signs, outcome, week=day // WEEK):
                yield day / max(_USUAL_TERM, *stages.days), sign


def _by_marks(
    stages: Stages, validation: Validation, outcome: Outcome
) -> Iterator[tuple[float, EarlySign]]:
    """Marks have no dates, so they are taken to be spread evenly over the term."""
    marks = [place for place, column in enumerate(stages.columns) if column.kind == "mark"]
    good = {name for name, quality in validation.timeline if _is_good(quality)}
    for count, place in enumerate(marks, 1):
        if (name := stages.columns[place].name) in good:
            for sign in _signs(stages, tuple(marks[:count]), outcome, after=name):
                yield count / (len(marks) + 1), sign


def _signs(
    stages: Stages, places: Places, outcome: Outcome, after: str = "", week: int = 0
) -> Iterator[EarlySign]:
    if places in stages.plan and _is_good(stages.quality(places)):
        wording = stages.wording(outcome)
        for finding in worded(stages.stage(places).rules, wording):
            rule = finding.rule
            if is_warning(rule) and rule.covered > HANDFUL:
                others = stages.student_count - rule.covered
                rate = (stages.failing_count - rule.correct) / others
                yield EarlySign(finding, rate, after or None, week or None)


def _is_good(quality: Quality | None) -> bool:
    return quality is not None and quality.auc >= GOOD_AUC and quality.interval[0] > RELIABLE_AUC
