"""The model file: versioned JSON, described in docs/model-file.md. It is safe to share."""

import hashlib
import json
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

import pydantic
from pydantic import BaseModel, ConfigDict, Field

from reducta.errors import ReductaError
from reducta.files.source import File, Upload, read_bytes
from reducta.messages import Message
from reducta.rough.rules.rule import Condition, Op, Rule
from reducta.rough.rules.rulelist import RuleList
from reducta.school.cohort import MOST_COLUMNS
from reducta.school.counting.patterns import Places
from reducta.school.course import Course
from reducta.school.findings import Quality, Validation
from reducta.school.gradebook import Column, Outcome
from reducta.school.methods.features import AVERAGE, NUMBER_MISSED
from reducta.school.methods.fitted import FAIL, PASS, for_each, method_named, require
from reducta.school.model_file_v1 import Count, Number, read_version_1
from reducta.school.sharing import shared_column, shared_label, shared_outcome
from reducta.school.signs import SIGNS
from reducta.school.stages import MOST_RULES, Stage, Stages
from reducta.school.unmarked import Gaps

FORMAT, VERSION = "reducta model", 2


class _Header(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal["reducta model"]
    version: Annotated[int, Field(ge=1)]


class _Rule(BaseModel):
    conditions: list[tuple[str, Op, int | Number | str | None]]
    fails: bool
    covered: Count
    correct: Count


class _Stage(BaseModel):
    columns: Annotated[tuple[Count, ...], Field(min_length=1)]
    rules: Annotated[list[_Rule], Field(max_length=MOST_RULES)]
    weights: list[Number]
    base_risk: Annotated[float, Field(ge=0, le=1)]
    no_shows: bool
    quality: Quality | None


class _Stages(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    columns: Annotated[tuple[Column, ...], Field(min_length=1, max_length=MOST_COLUMNS)]
    key_assessments: list[str]
    student_count: Count
    failing_count: Count
    known: tuple[Count, ...]
    blanks: tuple[Count, ...]
    zeros: tuple[Count, ...]
    stages: Annotated[list[_Stage], Field(min_length=1)]


class _File(_Stages, _Header):
    method: str
    outcome: Outcome
    validation: Validation | None
    days: dict[int, _Stages] = {}


def write_model(course: Course, stages: Stages, validation: Validation | None) -> bytes:
    """Every stage is fitted now, if it has not been."""
    content = _File(
        format="reducta model",
        version=VERSION,
        method=course.method,
        outcome=shared_outcome(course.outcome),
        validation=validation,
        days={day: _stages_record(each) for day, each in stages.days.items()},
        **dict(_stages_record(stages)),
    ).model_dump(mode="json")
    content["checksum"] = checksum(content)
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def read_model(file: File) -> tuple[Course, Stages, Validation | None]:
    """The stages of a version 1 file have `fitted`, and its validation is still to be run."""
    name, data = file.name if isinstance(file, Upload) else str(file), read_bytes(file)
    try:
        version = _Header.model_validate_json(data).version
    except pydantic.ValidationError as error:
        if FORMAT.encode() in data[:100]:
            raise ReductaError(Message("model.damaged", source=name)) from error
        raise ReductaError(Message("model.not_a_model", source=name)) from error
    if version > VERSION:
        raise ReductaError(Message("model.newer", source=name, version=version, known=VERSION))
    try:
        if version == 1:
            course, fitted = read_version_1(name, data)
            return course, Stages.of(fitted), None
        raw = json.loads(data)
        require(raw.pop("checksum") == checksum(raw))
        content = _File.model_validate(raw)
        method_named(content.method)
        days = {day: _stages(each) for day, each in sorted(content.days.items())}
        stages = replace(_stages(content), days=days)
        return Course(content.method, content.outcome), stages, content.validation
    except (ValueError, LookupError, TypeError) as error:
        raise ReductaError(Message("model.damaged", source=name)) from error


def checksum(content: dict[str, Any]) -> str:
    """Neither the order of keys counts, nor whether a whole number is written with a point."""
    canonical = json.dumps(json.loads(json.dumps(content), parse_int=float), sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()


def _stages_record(stages: Stages) -> _Stages:
    cells = stages.student_count * len(stages.columns)
    records = for_each(partial(_stage_record, stages), stages.plan, cells)
    named = {part[::2] for it in records for rule in it.rules for part in rule.conditions}

    def shared(column: Column) -> Column:
        labels = dict.fromkeys(shared_label(column, label) for label in column.labels)
        return shared_column(
            column, [label for label in labels if (column.name, label) in named], column.chapter
        )

    return _Stages(
        columns=tuple(map(shared, stages.columns)),
        key_assessments=list(stages.key),
        student_count=stages.student_count,
        failing_count=stages.failing_count,
        known=stages.gaps.known,
        blanks=stages.gaps.blanks,
        zeros=stages.gaps.zeros,
        stages=records,
    )


def _stage_record(stages: Stages, places: Places) -> _Stage:
    stage = stages.stage(places)
    categories = {column.name: column for column in stages.columns if column.kind == "category"}

    def shared(condition: Condition) -> tuple[str, Op, Any]:
        name, value = str(condition.attribute), condition.value
        if name in categories:
            value = shared_label(categories[name], value)
        return name, condition.op, value

    rules = [
        _Rule(
            conditions=list(map(shared, rule.conditions)),
            fails=rule.decision == FAIL,
            covered=int(rule.covered),
            correct=int(rule.correct),
        )
        for rule in stage.rules
    ]
    return _Stage(
        columns=places,
        rules=rules,
        weights=list(stage.weights),
        base_risk=stage.base_risk,
        no_shows=stage.no_shows,
        quality=stages.quality(places),
    )


def _stages(content: _Stages) -> Stages:
    columns, plan = content.columns, [record.columns for record in content.stages]
    names = {column.name for column in columns}
    require(
        len(names)
        == len(columns)
        == len(content.blanks)
        == len(content.zeros)
        == len(content.known)
    )
    require(all(1e-9 < column.maximum < 1e15 and column.weight >= 0 for column in columns))
    require(names >= set(content.key_assessments) and plan[-1] == tuple(range(len(columns))))
    require(all(column.name in SIGNS for column in columns if column.kind == "sign"))
    require(0 < content.failing_count < content.student_count)
    require(max(content.blanks + content.zeros) <= content.student_count)
    return Stages(
        columns,
        content.key_assessments,
        content.failing_count,
        Gaps(content.student_count, content.blanks, content.zeros, content.known),
        plan,
        stages={record.columns: _stage(content, record) for record in content.stages},
        qualities={record.columns: record.quality for record in content.stages},
    )


def _stage(content: _Stages, record: _Stage) -> Stage:
    columns = {content.columns[place].name: content.columns[place] for place in record.columns}
    if any(column.kind == "mark" for column in columns.values()):
        columns |= {name: Column(name, "number") for name in (AVERAGE, NUMBER_MISSED)}
    rules, students = [], content.student_count
    for each in record.rules:
        size = content.failing_count if each.fails else students - content.failing_count
        require(0 < each.correct <= each.covered)
        require(all(_suits(columns[name], op, value) for name, op, value in each.conditions))
        conditions = tuple(Condition(*parts) for parts in each.conditions)
        decision = FAIL if each.fails else PASS
        rules.append(Rule(conditions, decision, each.covered, each.correct, size, students))
    require(not record.weights or (len(record.weights) == len(rules) and 0 < record.base_risk < 1))
    return Stage(RuleList.of(rules), record.weights, record.base_risk, record.no_shows)


def _suits(column: Column, op: Op, value: object) -> bool:
    if column.kind == "category":
        return op == "==" and value in column.labels
    if op == "missed":
        return column.kind == "mark" and value is None
    return op in ("<", ">=") and isinstance(value, int | float)
