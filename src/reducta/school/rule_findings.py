"""What a model has to tell: its rules in words, how far to trust them, and what changed."""

from reducta.messages import Message
from reducta.school.cohort import Reading
from reducta.school.course import Course
from reducta.school.earliest import earliest_signs
from reducta.school.findings import RuleFindings, Validation
from reducta.school.methods.fitted import FittedRules, method_named
from reducta.school.methods.validation import RELIABLE_AUC, reliability_warnings
from reducta.school.stages import Stages
from reducta.school.summary import is_adjustment, withdrawn, worded


def rule_findings(
    course: Course,
    stages: Stages,
    validation: Validation | None,
    reading: Reading,
    before: FittedRules | None,
) -> RuleFindings:
    """`before` are the rules that the last update replaced."""
    wording = stages.wording(course.outcome)
    method, learned = method_named(course.method), stages.fitted or stages.whole_term
    if method.tested:
        quality = validation.rules if validation else None
        cautions = reliability_warnings(stages.student_count, stages.failing_count, quality)
    else:
        cautions = () if stages.key else (Message("model.nothing_certain"),)
    latest = course.on_latest() if len(course.terms) > 1 else None
    if latest and latest.auc <= RELIABLE_AUC and not cautions:
        cautions = (Message("course.latest_differs", auc=latest.auc),)
    rules = worded(learned.rules, wording, learned.weights, stages.fitted, before)
    adjustments = list(filter(is_adjustment, rules)) if learned.weights else []
    return RuleFindings(
        method=course.method,
        theory=method.theory,
        tested=method.tested,
        has_steps=method.has_steps and stages.fitted is not None,
        outcome=course.outcome,
        student_count=stages.student_count,
        failing_count=stages.failing_count,
        columns=stages.columns,
        key_assessments=tuple(stages.key),
        rules=[it for it in rules if not is_adjustment(it)] if adjustments else rules,
        adjustments=adjustments,
        earliest=earliest_signs(stages, validation, course.outcome),
        cautions=cautions,
        latest=latest,
        changes=reading.changes,
        notes=reading.notes,
        used=reading.used,
        skipped=reading.skipped,
        left_out=reading.left_out,
        withdrawn=withdrawn(stages.fitted, before, wording) if stages.fitted and before else (),
        base_risk=stages.whole_term.base_risk if method.tested or learned.weights else None,
        validation=validation,
    )
