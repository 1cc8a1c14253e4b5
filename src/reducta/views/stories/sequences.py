"""The steps of attribute reduction: the three sequences, and the concepts before and after."""

from reducta.fca.sequences import Run, Steps
from reducta.messages import Message
from reducta.school.groups import MAX_GROUPS, GroupFindings
from reducta.views.document import Block, Paragraph, Section, Table
from reducta.views.stories import parts
from reducta.views.words import number


def sequences(findings: GroupFindings, limit: int | None) -> list[Section]:
    concepts = Section(Message("steps.concepts_title"), _concepts(findings, limit), True)
    if findings.steps is None:
        direct = Section(Message("steps.direct_title"), [Paragraph(Message("steps.direct"))], True)
        return [direct, concepts]
    return [Section(Message("steps.sequences_title"), _runs(findings.steps), True), concepts]


def _runs(steps: Steps) -> list[Block]:
    opening = Message(
        "steps.sequences",
        concepts=number(steps.concept_count),
        core=parts.listed(steps.evident_core),
    )
    return [Paragraph(opening), *(block for run in steps.runs for block in _run(run))]


def _run(run: Run) -> list[Block]:
    order = {
        "pre": Message("steps.pre_order"),
        "in": Message("steps.in_order"),
        "post": Message("steps.post_order"),
    }[run.order]
    headers = Message("steps.without"), Message("steps.size"), Message("steps.verdict")
    rows = [
        (
            str(trial.attribute),
            number(trial.class_count),
            Message("steps.dropped") if trial.dropped else Message("steps.kept"),
        )
        for trial in run.trials
    ]
    return [
        Paragraph(Message("story.because", what=order, why=parts.listed(run.sequence))),
        *([Table(headers, rows, numeric=(1,))] if rows else ()),
        Paragraph(Message("steps.reduct", names=parts.listed(run.reduct))),
    ]


def _concepts(findings: GroupFindings, limit: int | None) -> list[Block]:
    kept = set(findings.reduct)
    concepts = findings.context.largest_concepts(limit or MAX_GROUPS)
    headers = "", Message("steps.before"), Message("steps.after"), Message("steps.extent")
    rows = [
        (
            f"c{place}",
            parts.listed(concept.intent),
            parts.listed(name for name in concept.intent if name in kept),
            parts.listed(concept.extent, limit),
        )
        for place, concept in enumerate(concepts, 1)
    ]
    return [
        Paragraph(Message("steps.concepts", names=parts.listed(findings.reduct))),
        Table(headers, rows),
        *parts.rest(findings.concept_count or MAX_GROUPS, limit),
    ]
