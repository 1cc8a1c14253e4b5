"""The form in which a reading is corrected: a field for each setting of the step."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from reducta.files.cells import as_text
from reducta.messages import Language, Message, catalogue
from reducta.school.caseload.findings import Caseload
from reducta.school.counselling.groups import GroupFindings
from reducta.school.findings import Forecast, RuleFindings
from reducta.school.gradebook import Column
from reducta.school.reading.sheet import ClassSheet
from reducta.settings import Setting
from reducta.views.document import Text
from reducta.views.stories.parts import first
from reducta.views.words import number
from reducta.web.entries import ROLES, Entries, is_of_columns
from reducta.web.steps import Job, step_settings

_OF_SUBMISSIONS = {"assessment", "mark", "attempts"}
_ENCODINGS = ("utf-8", "gbk", "big5", "utf-16", "cp1252", "cp1251", "shift_jis", "euc-kr")
# The proposed meanings of a code, in the page's language. The reader knows both.
_MEANINGS: dict[str, Text] = {
    "missed": Message("cells.missed"),
    "excused": Message("cells.excused"),
    "left": Message("cells.left"),
}
ENDS = {
    "high": Message("form.worrying_high"),
    "low": Message("form.worrying_low"),
    "neither": Message("form.worrying_neither"),
}
_MOST_VALUES = 24  # an outcome with more is a mark, and has a pass mark instead


def label(name: str) -> Message | None:
    """The entry of form.toml for a setting, a choice or a hint, if there is one."""
    return Message(f"form.{name}") if name in catalogue("form") else None


def as_field(setting: str, value: str | None, lang: Language) -> str:
    """How the page and its downloads name a setting."""
    if not label(setting):
        return Message("form.no_field", setting=setting.replace("_", "-")).text(lang)
    if value:
        choice = label(value) or value
        return Message("form.quoted_choice", label=label(setting), choice=choice).text(lang)
    return Message("form.quoted", label=label(setting)).text(lang)


@dataclass(frozen=True)
class Field:
    name: str
    control: Literal["text", "select", "ticks", "switch", "codes"]
    chosen: Sequence[str]
    options: dict[str, Text] = field(default_factory=dict)  # for text, suggestions


@dataclass(frozen=True)
class Form:
    entries: Entries
    fields: list[Field]
    columns: dict[str, Text]  # each of the sheet's columns, and how it was read
    column_fields: list[str]  # besides its role
    known: list[str]  # the model's columns, to match with
    roles: list[str]


def form_for(job: Job) -> Form:
    sheet, entries, readings = job.sheet(), job.shown, _readings(job)
    names = [*sheet.names, *entries.columns] if sheet else []
    if sheet and job.step != "group":
        names += readings  # in a table with a row per submission, assessments are not headers
    settings = step_settings(job.step).values()
    offered = [each for each in settings if _is_offered(each, job, sheet, names)]
    learned = job.basis.stages.columns if job.basis else ()
    fields = [_field(each, job, sheet, names) for each in offered]
    return Form(
        entries,
        [each for each in fields if each.options or each.control not in ("ticks", "codes")],
        columns={name: readings.get(name, "") for name in names},
        column_fields=[s.name for s in settings if is_of_columns(s) and s.name not in ROLES],
        known=[it.name for it in learned if it.kind != "sign"],
        roles=[each.name for each in settings if each.name in ROLES],
    )


def in_force(job: Job) -> list[Message]:
    """The labels of the fields that are set, so that none that was carried over acts unseen."""
    names = dict.fromkeys(name.partition(":")[0] for name in job.entries.typed)
    return list(filter(None, map(label, names)))


def _is_offered(setting: Setting, job: Job, sheet: ClassSheet | None, columns: list[str]) -> bool:
    """A field is left out while it cannot matter."""
    in_play = {*job.entries.typed, *(question.setting for question in job.questions)}
    if is_of_columns(setting):
        return False
    if setting.name in (*in_play, "sheet", "encoding"):
        return True
    if setting.name == "roster":  # only a sheet that seems to be another class's raises it
        return False
    if job.step == "caseload" and setting.name in ("mark", "warning"):
        return True
    if setting.name == "limit":
        return isinstance(job.findings, GroupFindings) and job.findings.concept_count is None
    if setting.name == "attempts" and "id" in in_play:  # an id may stand twice for that reason
        return True
    if setting.name in _OF_SUBMISSIONS:
        return bool(sheet and (set(columns) - set(sheet.names) or in_play & _OF_SUBMISSIONS))
    return bool(sheet or (job.findings and setting.metavar != "COL"))


def _field(setting: Setting, job: Job, sheet: ClassSheet | None, columns: list[str]) -> Field:
    name, chosen = setting.name, job.shown.typed.get(setting.name, [])
    asked = [each for q in job.questions if q.setting == name for each in q.choices]
    if setting.scalar is bool:
        return Field(name, "switch", chosen)
    if setting.choices:
        labels = {"" if c == setting.default else c: label(c) or c for c in setting.choices}
        return Field(name, "select", chosen, {"": Message("form.automatic"), **labels})
    if name == "means":
        unread: list[str] = []
        if isinstance(job.findings, Caseload):
            unread = sorted(job.findings.courses.filter(status="unread")["grade"].unique())
        return Field(
            name,
            "codes",
            (),
            dict.fromkeys(unread[:_MOST_VALUES], "")
            | {code: _MEANINGS.get(meant, meant) for code, meant in job.shown.codes.items()},
        )
    if name == "fail":
        chosen = chosen or list(job.outcome.fail if job.outcome else ())
        if job.outcome and job.outcome.in_numbers:  # the ticks show what does fail
            chosen = list(job.outcome.fail)
        return Field(name, "ticks", chosen, _own_labels(asked or _outcomes(job, sheet), chosen))
    if name == "sheet" and len(read := sheet.grid.sheets if sheet else chosen) > 1:
        columns = list(read)
    elif setting.metavar != "COL":
        columns = []
    elif name == "outcome" and job.step == "group":  # the results may be in a joined sheet
        sheets = (
            replace(job, step="watch", upload=it, entries=Entries()).sheet() for it in job.joined
        )
        columns = [*(each for it in sheets if it for each in it.names), *columns]
    elif sheet and name in ("id", *_OF_SUBMISSIONS):  # these name one of the file's own headers
        columns = list(sheet.names)
    if setting.repeats and (asked or columns) and name != "by":
        return Field(name, "ticks", chosen, _own_labels(asked, columns, chosen))
    if not (asked or columns):
        return Field(name, "text", chosen, _own_labels(_ENCODINGS if name == "encoding" else ()))
    unset = Message("form.choose") if asked else label(f"{name}_unset") or Message("form.automatic")
    if name == "outcome" and job.step == "group" and not asked:
        unset = Message("form.no_outcome")
    if name == "outcome" and job.outcome and not chosen:
        unset = Message("form.found", name=job.outcome.name)
    return Field(name, "select", chosen, {"": unset, **_own_labels(asked, columns, chosen)})


def _own_labels(*lists: Sequence[str]) -> dict[str, Text]:
    return {value: value for values in lists for value in values}


def _outcomes(job: Job, sheet: ClassSheet | None) -> list[str]:
    """The outcome's values to tick, where it is known and has few."""
    outcome = job.outcome
    name = job.shown["outcome"] or (outcome.name if outcome else "")
    if not name and job.error:
        name = str(job.error.message.values.get("outcome", ""))
    if not (sheet and name and (columns := sheet.matches(name))):
        return []
    distinct = columns[0].cells.drop_nulls().unique(maintain_order=True)
    if outcome and outcome.in_numbers and (len(distinct) > 5 or outcome.fail_from is not None):
        return columns[0].spelled("missed", "withdrawn")  # the words among the numbers
    return [] if len(distinct) > _MOST_VALUES else as_text(distinct).to_list()


def _readings(job: Job) -> dict[str, Text]:
    findings = job.findings
    if not isinstance(findings, RuleFindings | Forecast | GroupFindings):
        return {}
    readings: dict[str, Text] = {
        each.name: Message("form.is_skipped", why=each.why) for each in findings.skipped
    }
    if isinstance(findings, GroupFindings):
        made: dict[str, list[str]] = {}
        for trait in findings.sheet.origins:
            made.setdefault(trait.column, []).append(trait.name)
        for column, names in made.items():
            count = findings.trait_counts[names[0]]
            readings[column] = Message("form.is_trait", count=count)
            if names != [column]:
                readings[column] = Message("form.are_traits", traits=first(names, len(names), 3))
        outcomes = [findings.outcome.name] if findings.outcome else []
        return readings | dict.fromkeys(outcomes, Message("form.is_outcome"))
    if findings.outcome:
        readings[findings.outcome.name] = Message("form.is_outcome")
    readings |= {
        column.name: _reading(column) for column in findings.columns if column.kind != "sign"
    }
    used = findings.used if isinstance(findings, RuleFindings) else ()
    return readings | {
        name: Message("form.is_used", kind=readings[name], why=why)
        for name, why in used
        if name in readings
    }


def _reading(column: Column) -> Message:
    if column.kind == "category":
        return Message("form.is_category")
    if column.kind == "number":
        return Message("form.is_number")
    if column.pass_mark is None:
        return Message("form.is_mark", maximum=number(column.maximum))
    return Message("form.is_passable", maximum=number(column.maximum), at=number(column.pass_mark))
