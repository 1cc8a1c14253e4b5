"""Findings as JSON, in pieces, so that a long list is never held as text all at once."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from reducta.messages import Language, Message
from reducta.school.findings import Explanation, Finding, Forecast, RuleFindings, Validation
from reducta.school.gradebook import CONTACTS, Skipped
from reducta.views.drafts import drafts, has_drafts, mailtos
from reducta.views.ranking import ranked_batches

if TYPE_CHECKING:
    from reducta.school.counselling.groups import GroupFindings

Record = dict[str, Any]


def dumps(value: object, lang: Language = "en") -> str:
    """Strict JSON. Messages become their text."""

    def plain(unknown: object) -> object:
        if isinstance(unknown, Message | Skipped):
            return unknown.text(lang) if isinstance(unknown, Message) else vars(unknown)
        return unknown.item() if isinstance(unknown, np.generic) else str(unknown)

    return json.dumps(value, ensure_ascii=False, allow_nan=False, default=plain)


def listing(head: Record, key: str, batches: Iterable[str], lang: Language = "en") -> Iterator[str]:
    """`head` with one more key, a list that comes in batches of comma-separated items."""
    yield dumps({**head, key: []}, lang).removesuffix("]}")
    for place, batch in enumerate(batches):
        yield ",\n" if place else "\n"
        yield batch
    yield "]}\n"


def rules_json(
    findings: RuleFindings,
    lang: Language,
    explanation: Explanation | None = None,
    head: Record | None = None,
) -> Iterator[str]:
    record: Record = {
        **(head or {}),
        "method": findings.method,
        "student_count": findings.student_count,
        "failing_count": findings.failing_count,
        "outcome": findings.outcome.name,
        "failing": asdict(findings.outcome),
        "assessments": [column.name for column in findings.columns],
        "columns": [asdict(column) for column in findings.columns],
        "key_assessments": findings.key_assessments,
        "withdrawn": [_rule(finding) for finding in findings.withdrawn],
        "cautions": findings.cautions,
        "notes": findings.changes + findings.notes,
        "skipped": findings.skipped,
        "left_out": list(findings.left_out),
    }
    if findings.tested:
        record["base_risk"] = findings.base_risk
        record["adjustments"] = [_rule(finding) for finding in findings.adjustments]
        record["earliest"] = [
            {"after": it.after, "week": it.week, "others": it.others, "rule": _rule(it.finding)}
            for it in findings.earliest
        ]
        record["validation"] = _validation(findings.validation)
        record["validation"]["latest"] = findings.latest and asdict(findings.latest)
    if explanation:
        record["explanation"] = {
            "classes": [asdict(each) for each in explanation.classes],
            **asdict(explanation.trace),
            "weak_rules": [_rule(finding) for finding in explanation.weak_rules],
        }
    return listing(record, "rules", (dumps(_rule(each), lang) for each in findings.rules), lang)


def forecast_json(forecast: Forecast, lang: Language) -> Iterator[str]:
    activity, followed = forecast.activity, forecast.followed
    head: Record = {
        "student_count": forecast.students.height,
        "at_risk_count": forecast.students["at_risk"].sum(),
        "outcome": forecast.outcome and forecast.outcome.name,
        "expected_count": forecast.outcome and round(float(forecast.students["risk"].sum()), 2),
        "start": activity and activity.start,
        "as_of": followed.as_of if followed else activity and activity.date_of(activity.day),
        "day": activity and activity.day,
        "level": forecast.level,
        "top": forecast.top,
        "base_rate": forecast.base_rate,
        "assessments": [column.name for column in forecast.columns],
        "rules": [_rule(finding) for finding in forecast.rules],
        "quality": forecast.quality and asdict(forecast.quality),
        "reliable": forecast.reliable,
        "cautions": forecast.cautions,
        "notes": forecast.marking + forecast.notes,
        "skipped": forecast.skipped,
    }
    fields = "id", "name", "rank", "risk", "at_risk", "average", "reason"
    further = [it for it in ("change", "status", *CONTACTS) if it in forecast.students]
    if followed:
        head |= {"since": followed.since, "dates": followed.dates, "gone": followed.gone.to_dicts()}

    def batch(students: pl.DataFrame) -> str:
        rows = students.select(*fields, *further, revisit="topics", rules="rules")
        if has_drafts(forecast.students):
            texts = drafts(students, lang)
            rows = rows.with_columns(texts, mailtos(students, texts, lang))
        return rows.write_json()[1:-1]

    return listing(head, "students", map(batch, ranked_batches(forecast, lang)), lang)


def groups_json(findings: "GroupFindings", lang: Language) -> Iterator[str]:
    head = {
        "method": findings.method,
        "student_count": findings.student_count,
        "trait_counts": dict(findings.trait_counts),
        "key_traits": findings.key_traits,
        "key_details": [asdict(each) for each in findings.key_details],
        "profiles": [asdict(each) for each in findings.profiles],
        **_signs(findings),
        "students": [each._asdict() for each in findings.students],
        "rare_traits": findings.rare_traits,
        "scales": [asdict(each) for each in findings.scales],
        "presumed": findings.presumed,
        "unsettled": findings.unsettled,
        "core": findings.core,
        "interchangeable": findings.interchangeable,
        "unnecessary": findings.unnecessary,
        "determined_by": dict(findings.determined_by),
        "reduct": findings.reduct,
        "reduct_count": findings.reduct_count,
        "concept_count": findings.concept_count,
        "highlights": [group.traits for group in findings.highlights],
        "teams": [asdict(team) for team in findings.teams],
        "names": dict(findings.names),
        "steps": findings.steps and asdict(findings.steps),
        "cautions": findings.cautions,
        "notes": findings.notes,
        "skipped": findings.skipped,
    }
    # `Group.students` would keep every list in memory.
    groups = (
        dumps({"traits": group.traits, "students": findings.context.extent(group.traits)})
        for group in findings.saved_groups
    )
    return listing(head, "groups", groups, lang)


def _signs(findings: "GroupFindings") -> Record:
    if findings.outcome is None:
        return {}
    failing, known = findings.outcome_counts()
    return {
        "outcome": findings.outcome.name,
        "failing_count": failing,
        "known_count": known,
        "signs": [asdict(sign) for sign in findings.signs],
    }


def _rule(finding: Finding) -> Record:
    rule = finding.rule
    record = {
        "conditions": [
            {"attribute": each.attribute, "op": each.op, "value": _whole(each.value)}
            for each in rule.conditions
        ],
        "decision": rule.decision,
        "covered": _whole(rule.covered),
        "correct": _whole(rule.correct),
        "confidence": round(rule.confidence, 4),
        "interval": [round(end, 4) for end in rule.interval],
        "certain": rule.certain,
        "text": finding.sentence,
    }
    if finding.paper:
        record["paper"] = dict(zip(("covered", "correct"), finding.paper, strict=True))
    if finding.weight is not None:
        record["weight"] = finding.weight
    if finding.change:
        record["change"] = finding.change
    if finding.until:
        record["until"] = finding.until
    return record


def _validation(validation: Validation | None) -> Record:
    if validation is None:
        return {"auc": None, "reliable": False}
    return {
        **asdict(validation.rules),
        "reliable": validation.reliable,
        "folds": validation.folds,
        "average": validation.average and asdict(validation.average),
        "last": validation.last and asdict(validation.last),
        "stability": dict(validation.stability),
        "timeline": [{"after": name, **asdict(quality)} for name, quality in validation.timeline],
        "weeks": [{"day": day, **asdict(quality)} for day, quality in validation.weeks],
    }


def _whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value
