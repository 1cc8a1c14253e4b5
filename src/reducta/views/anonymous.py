"""A copy of findings for sharing, built up from counts and the headers of the columns in use.

Each field is named here, so one that is added to the findings stays out until it is. Students are
numbered by what the copy says of them, so that a number does not tell a place in the class list.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeVar, cast

import numpy as np
import polars as pl

from reducta.errors import ReductaError
from reducta.messages import Language, Message
from reducta.school.activity import Activity
from reducta.school.caseload.findings import Caseload
from reducta.school.counselling.anonymous import anonymous_groups
from reducta.school.counselling.groups import GroupFindings
from reducta.school.findings import Advice, EarlySign, Finding, Forecast, RuleFindings
from reducta.school.following.review import Review
from reducta.school.gradebook import Column, Outcome, Skipped
from reducta.school.lazy_sequence import LazySequence
from reducta.school.sharing import is_identity, shared_column, shared_label, shared_outcome
from reducta.school.signs import SIGNS
from reducta.views.caseload.anonymous import anonymous_caseload
from reducta.views.vetting import HIDDEN, Vetting

Kind = TypeVar("Kind", bound=RuleFindings | Forecast | GroupFindings | Review)

_OF_A_STUDENT = "rank", "risk", "at_risk", "average", "advice", "change"


def anonymized(findings: Kind, lang: Language = "en") -> Kind:
    """The same findings about "Student 1", "Student 2" and so on."""
    prefix = Message("export.alias", number="").text(lang)
    if isinstance(findings, GroupFindings):
        return cast(Kind, anonymous_groups(findings, prefix))
    if isinstance(findings, Caseload):
        return cast(Kind, anonymous_caseload(findings, prefix, lang))
    if isinstance(findings, Review):
        return cast(Kind, _review(findings, lang))
    if isinstance(findings, RuleFindings):
        return cast(Kind, _rules(findings, prefix, HIDDEN.text(lang)))
    return cast(Kind, _forecast(findings, prefix, HIDDEN.text(lang)))


class _Shared:
    """The columns and the outcome as they may be shared, and the vetting that follows from them."""

    def __init__(
        self,
        columns: Sequence[Column],
        outcome: Outcome | None,
        rules: Iterable[Finding],
        hidden: str,
        dates: Iterable[str] = (),
    ) -> None:
        for column in columns:
            if column.kind != "mark" and is_identity(column.name):  # its thresholds would be ids
                raise ReductaError(Message("export.names_in_use", column=column.name), "ignore")
        categories = {column.name: column for column in columns if column.kind == "category"}
        conditions = (part for it in rules for part in it.rule.conditions) if categories else ()
        # A label that a rule names is one that many students have.
        named = {(str(it.attribute), it.value) for it in conditions if it.attribute in categories}
        self._labels = {it for it in named if shared_label(categories[it[0]], it[1]) == it[1]}
        self._categories, self._hidden = categories, hidden
        self.columns = tuple(
            shared_column(it, [label for label in it.labels if (it.name, label) in self._labels])
            for it in columns
        )
        self.outcome = outcome and shared_outcome(outcome)
        words = (self.outcome.name, *self.outcome.fail) if self.outcome else ()
        labels = (label for _, label in self._labels)
        safe = {*(it.name for it in columns), *SIGNS, *words, *labels, *dates}
        self.vet = Vetting(safe, worded=not categories)  # only a label could tell of a student

    def finding(self, finding: Finding) -> Finding:
        conditions = tuple(
            replace(it, value=self._hidden)
            if it.attribute in self._categories and (it.attribute, it.value) not in self._labels
            else it
            for it in finding.rule.conditions
        )
        return Finding(
            replace(finding.rule, conditions=conditions),
            self.vet(finding.who),
            self.vet(finding.sentence),
            finding.paper,
            finding.weight,
            finding.change,
            finding.until if finding.until in self.vet.safe else None,
        )

    def findings(self, findings: Sequence[Finding]) -> Sequence[Finding]:
        return LazySequence(len(findings), lambda place: self.finding(findings[place]))


def _rules(found: RuleFindings, prefix: str, hidden: str) -> RuleFindings:
    rules = chain(found.rules, found.adjustments, (sign.finding for sign in found.earliest))
    shared = _Shared(found.columns, found.outcome, rules, hidden)
    vet, left_out = shared.vet, found.left_out
    assert shared.outcome is not None
    return RuleFindings(
        method=found.method,
        theory=found.theory,
        tested=found.tested,
        has_steps=found.has_steps,
        outcome=shared.outcome,
        student_count=found.student_count,
        failing_count=found.failing_count,
        columns=shared.columns,
        key_assessments=found.key_assessments,
        rules=shared.findings(found.rules),
        cautions=tuple(map(vet, found.cautions)),
        notes=vet.whole(found.notes),
        used=tuple((name, vet(why)) for name, why in found.used if name in vet.safe),
        skipped=(),
        left_out=[Skipped(f"{prefix}{at}", vet(it.why)) for at, it in enumerate(left_out, 1)],
        base_risk=found.base_risk,
        validation=found.validation,
        withdrawn=shared.findings(found.withdrawn),
        latest=found.latest,
        changes=tuple(map(vet, found.changes)),
        adjustments=shared.findings(found.adjustments),
        earliest=tuple(
            EarlySign(shared.finding(it.finding), it.others, it.after, it.week)
            for it in found.earliest
        ),
    )


def _forecast(found: Forecast, prefix: str, hidden: str) -> Forecast:
    activity = found.activity
    shared = _Shared(found.columns, found.outcome, found.rules, hidden, _dates(activity))
    vet, topics = shared.vet, _topics(found.columns)
    known = [
        Advice(vet(it.reason), it.rules, _revisit(it, topics), vet(it.main)) for it in found.advice
    ]
    # Advice is numbered, and ties are ranked, in the order of the file. Neither may stay so.
    contents = list(map(_content, known))
    distinct = dict(sorted(zip(contents, known, strict=True), key=lambda pair: pair[0]))
    places = {content: place for place, content in enumerate(distinct)}
    kept = [name for name in _OF_A_STUDENT if name in found.students.columns]
    students = found.students.select(kept).with_columns(
        advice=np.array([places[it] for it in contents])[found.students["advice"].to_numpy()]
    )
    keys = [-students["risk"], students["average"], students["advice"], *found.marks]
    keys += [students["change"].cast(pl.String).rank("dense")] if "change" in kept else []
    if activity or not found.outcome:  # then the ranks rest on more than these
        keys.insert(0, students["rank"])
    order = np.lexsort([key.to_numpy() for key in reversed(keys)])
    rank = pl.int_range(1, pl.len() + 1)
    return Forecast(
        students=students[order].select(
            (prefix + rank.cast(pl.String)).alias("id"),
            pl.lit(None, pl.String).alias("name"),
            pl.when(pl.col("rank").is_not_null()).then(rank).alias("rank"),
            pl.exclude("rank"),
        ),
        advice=list(distinct.values()),
        marks=found.marks[order] if found.marks.width else found.marks,
        columns=shared.columns,
        rules=shared.findings(found.rules),
        outcome=shared.outcome,
        level=found.level,
        top=found.top,
        base_rate=found.base_rate,
        quality=found.quality,
        reliable=found.reliable,
        cautions=tuple(map(vet, found.cautions)),
        marking=tuple(map(vet, found.marking)),
        notes=vet.whole(found.notes),
        skipped=(),
        activity=activity and _calendar(activity),
    )


def _review(found: Review, lang: Language) -> Review:
    """The counts alone. Its groups are large, and keep their labels unless those are private."""
    groups, column = found.groups, Column(found.by or "", "category")
    if any(shared_label(column, label) != label for label in groups):
        tallies = enumerate(sorted(groups.values(), key=repr), 1)
        groups = {Message("export.group_alias", number=at).text(lang): it for at, it in tallies}
    return Review(
        outcome=shared_outcome(found.outcome),
        ended=found.ended,
        lists=tuple(replace(each, students=each.students.clear()) for each in found.lists),
        students=found.students.clear(),
        tally=found.tally,
        contacted=found.contacted,
        weeks_ahead=found.weeks_ahead,
        without_outcome=found.without_outcome,
        by=found.by,
        groups=groups,
        hidden=found.hidden,
        notes=(),
    )


def _calendar(activity: Activity) -> Activity:
    """The term's days, with no student's."""
    counts, left, unknown = activity.counts.clear(), activity.left[:0], activity.unknown[:0]
    return Activity(counts, activity.day, activity.start, left, unknown)


def _dates(activity: Activity | None) -> list[str]:
    """The dates of the term, as messages spell them."""
    if activity is None or activity.start is None:
        return []
    first = int(activity.counts["day"].to_numpy().min(initial=0))
    return [str(activity.date_of(day)) for day in range(first, activity.day + 1)]


def _topics(columns: Sequence[Column]) -> dict[str, list[str]]:
    """The assessments of each topic to revisit. A chapter is free text, so they stand for it."""
    topics: dict[str, list[str]] = {}
    for column in columns:
        topics.setdefault(column.chapter or column.name, []).append(column.name)
    return topics


def _revisit(advice: Advice, topics: dict[str, list[str]]) -> tuple[str, ...]:
    return tuple(" / ".join(topics[topic]) for topic in advice.revisit if topic in topics)


def _content(advice: Advice) -> tuple[tuple[int, ...], tuple[str, ...], str]:
    return advice.rules, advice.revisit, repr(advice.reason)
