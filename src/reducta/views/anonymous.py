"""Findings with every student's name and id replaced, for sharing.

Students are numbered by what the findings already say of them, so that a number does not give
away a place in the class list.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Number
from typing import TypeVar, cast

import numpy as np
import polars as pl

from reducta.fca.context import Context
from reducta.fca.incidence import Incidence
from reducta.messages import Language, Message
from reducta.school.findings import Forecast, RuleFindings
from reducta.school.gradebook import Skipped
from reducta.school.groups import GroupFindings
from reducta.school.teams import Team

Kind = TypeVar("Kind", bound=RuleFindings | Forecast | GroupFindings)


def anonymized(findings: Kind, lang: Language = "en") -> Kind:
    """The same findings about "Student 1", "Student 2" and so on."""
    prefix = Message("export.alias", number="").text(lang)
    hidden: RuleFindings | Forecast | GroupFindings
    if isinstance(findings, RuleFindings):
        hidden = _rules(findings, prefix)
    elif isinstance(findings, Forecast):
        hidden = _forecast(findings, prefix)
    else:
        hidden = _groups(findings, prefix)
    return cast(Kind, replace(hidden, notes=_all(hidden.notes), skipped=_skipped(hidden.skipped)))


def _rules(findings: RuleFindings, prefix: str) -> RuleFindings:
    left_out = tuple(
        Skipped(f"{prefix}{place}", without_students(each.why))
        for place, each in enumerate(findings.left_out, 1)
    )
    return replace(findings, cautions=_all(findings.cautions), left_out=left_out)


def _forecast(forecast: Forecast, prefix: str) -> Forecast:
    order = forecast.students["rank"].arg_sort()
    students = forecast.students[order].with_columns(
        id=prefix + pl.int_range(1, pl.len() + 1).cast(pl.String), name=pl.lit(None, pl.String)
    )
    marks = forecast.marks[order] if forecast.marks.width else forecast.marks
    return replace(forecast, students=students, marks=marks, cautions=_all(forecast.cautions))


def _groups(findings: GroupFindings, prefix: str) -> GroupFindings:
    known = findings.context
    order = np.lexsort(known.rows.T)
    aliases = [f"{prefix}{place}" for place in range(1, len(order) + 1)]
    context = Context(Incidence(known.rows[order], known.shape[1]), aliases, known.attributes)
    places = {known.objects[row]: place for place, row in enumerate(order.tolist())}
    members = (sorted(places[id] for id in team.ids) for team in findings.teams)
    teams = (tuple(aliases[place] for place in team) for team in members)
    return replace(
        findings,
        context=context,
        groups=tuple(replace(group, context=context) for group in findings.groups),
        highlights=tuple(replace(group, context=context) for group in findings.highlights),
        teams=tuple(Team(team, team) for team in teams),
        names={},
    )


def without_students(message: Message) -> Message:
    """By convention a message holds names and ids only as `student` or `students`. Counts stay."""

    def hide(key: str, value: object) -> object:
        if key in ("student", "students") and not isinstance(value, Number):
            return Message("export.someone")
        if isinstance(value, list | tuple):
            return [hide(key, item) for item in value]
        return without_students(value) if isinstance(value, Message) else value

    values: Mapping[str, object] = {key: hide(key, value) for key, value in message.values.items()}
    return Message(message.key, **values)


def _all(messages: Sequence[Message]) -> tuple[Message, ...]:
    return tuple(map(without_students, messages))


def _skipped(columns: Sequence[Skipped]) -> tuple[Skipped, ...]:
    return tuple(Skipped(column.name, without_students(column.why)) for column in columns)
