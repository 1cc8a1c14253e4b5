"""Which tables each kind of findings is saved as. A CSV file holds the first."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from reducta.messages import Language, Message
from reducta.school.caseload.findings import Caseload
from reducta.school.counselling.difficulties import holders
from reducta.school.counselling.groups import GroupFindings
from reducta.school.findings import Finding, Forecast, RuleFindings
from reducta.school.following.review import Review
from reducta.views.caseload.files import caseload_sheets, students_sheet
from reducta.views.document import Bullets, Document, Paragraph, Text
from reducta.views.drafts import drafts, has_drafts
from reducta.views.ranking import further, has_names, note_line, ranked, ranked_batches
from reducta.views.reviews import review_sheets
from reducta.views.spreadsheet import MAX_CELL, PERCENT, Field, Sheet, require_height
from reducta.views.stories.reduction import verdicts
from reducta.views.words import apart, said, student

_JOTTING = r"(?<=\S)\s*(?:[(（\[【][^)）\]】]*[)）\]】]?|(?: [-–—] |[*!:：\n])[\s\S]*)"


def sheets_of(
    findings: RuleFindings | Forecast | GroupFindings | Review, lang: Language
) -> list[Sheet]:
    if isinstance(findings, GroupFindings):
        return _groups_sheets(findings, lang)
    if isinstance(findings, Review):
        return review_sheets(findings, lang)
    if isinstance(findings, Caseload):
        return caseload_sheets(findings, lang)
    if isinstance(findings, RuleFindings):
        return [_rules(findings.rules, lang)]
    require_height(findings.students.height)
    students = _students(findings, ranked(findings, lang), lang)
    return [students, _rules(findings.rules, lang)] if findings.outcome else [students]


def first_sheet_parts(
    findings: RuleFindings | Forecast | GroupFindings | Review, lang: Language
) -> Iterable[Sheet]:
    """The first sheet, and that of a forecast some rows at a time."""
    if isinstance(findings, GroupFindings):
        return [_groups(findings, lang)]
    if isinstance(findings, Caseload):
        return [students_sheet(findings, lang)]
    if not isinstance(findings, Forecast):
        return sheets_of(findings, lang)[:1]
    return (_students(findings, students, lang) for students in ranked_batches(findings, lang))


def _students(forecast: Forecast, students: pl.DataFrame, lang: Language) -> Sheet:
    named = has_names(forecast.students)
    words = {True: Message("story.yes").text(lang), False: Message("story.no").text(lang)}
    fields = [
        Field(Message("story.rank"), students["rank"]),
        Field(Message("story.id"), students["id"]),
        *([Field(Message("story.name"), students["name"])] if named else ()),
        Field(Message("story.risk_head"), students["risk"], PERCENT),
        Field(Message("story.at_risk_head"), students["at_risk"].replace_strict(words)),
        Field(Message("story.average"), students["average"].cast(pl.Float64).fill_nan(None), "0.0"),
        Field(Message("story.reason"), students["reason"]),
        Field(Message("story.revisit"), students["revisit"]),
        *(Field(header, cells) for header, cells in further(students, lang).items()),
    ]
    if forecast.followed and (notes := forecast.followed.notes):
        lines = (
            "\n".join(note_line(it).text(lang) for it in notes.get(row, ()))
            for row in students["row"]
        )
        fields.append(_texts(Message("follow.notes"), (it[-MAX_CELL:] for it in lines), lang))
    if has_drafts(forecast.students):
        fields.append(Field(Message("follow.draft"), drafts(students, lang)))
    return Sheet(Message("export.members"), fields)


def _groups_sheets(findings: GroupFindings, lang: Language) -> list[Sheet]:
    said_of = verdicts(findings)
    traits = [
        _texts(Message("traits.trait"), said_of, lang),
        _numbers(Message("steps.students"), (findings.trait_counts[each] for each in said_of)),
        _texts(Message("traits.verdict"), said_of.values(), lang),
    ]
    teams = [teams_sheet(findings, lang)] if findings.teams else []
    exact = [_groups(findings, lang), Sheet(Message("export.traits"), traits), *teams]
    found = _difficulties, _key_traits, _profiles, _signs
    return [*exact, *(it for make in found if len((it := make(findings, lang)).fields[0].cells))]


def _difficulties(findings: GroupFindings, lang: Language) -> Sheet:
    students = findings.students
    fields = [
        *_who([each.id for each in students], findings, lang),
        _numbers(Message("traits.count"), (len(each.traits) for each in students)),
        _texts(
            Message("traits.difficulties"), (_list(each.traits, lang) for each in students), lang
        ),
    ]
    return Sheet(Message("export.members"), fields)


def _key_traits(findings: GroupFindings, lang: Language) -> Sheet:
    keys = findings.key_details
    fields = [
        _texts(Message("traits.key_trait"), findings.key_traits, lang),
        _numbers(Message("traits.keeps"), (each.keeps for each in keys), PERCENT),
        _numbers(Message("traits.steadiness"), (each.steadiness for each in keys), PERCENT),
        _texts(Message("export.goes_with"), (_list(each.stands_for, lang) for each in keys), lang),
    ]
    return Sheet(Message("export.key_traits"), fields)


def _profiles(findings: GroupFindings, lang: Language) -> Sheet:
    """A row for each member, and for each student who lacks one trait."""
    rows = [
        (" + ".join(profile.traits), id, profile.near.get(id, ""))
        for profile in findings.profiles
        for id in (*profile.students, *profile.near)
    ]
    fields = [
        _texts(Message("export.traits"), (row[0] for row in rows), lang),
        *_who([row[1] for row in rows], findings, lang),
        _texts(Message("export.lacks"), (row[2] for row in rows), lang),
    ]
    return Sheet(Message("export.profiles"), fields)


def _signs(findings: GroupFindings, lang: Language) -> Sheet:
    signs = findings.signs
    fields = [
        _texts(Message("export.traits"), (" + ".join(sign.traits) for sign in signs), lang),
        _numbers(Message("export.size"), (sign.covered for sign in signs)),
        _numbers(Message("report.outcome"), (sign.correct for sign in signs)),
        _numbers(Message("export.share"), (sign.correct / sign.covered for sign in signs), PERCENT),
    ]
    return Sheet(Message("export.signs"), fields)


def _who(ids: Sequence[str], findings: GroupFindings, lang: Language) -> list[Field]:
    names = _texts(Message("story.name"), (findings.names.get(id, "") for id in ids), lang)
    return [_texts(Message("story.id"), ids, lang), *([names] if findings.names else ())]


def _list(names: Iterable[str], lang: Language) -> str:
    """Joined here, as a `Message` would be slow to word a million names."""
    return Message("story.list", items=["", ""]).text(lang).join(apart(names))


def teams_sheet(findings: GroupFindings, lang: Language) -> Sheet:
    """The hand-out: team numbers and names, without even what was jotted down beside a name."""
    rows = [
        (place, re.sub(_JOTTING, "", name))
        for place, team in enumerate(findings.teams, 1)
        for name in team.names
    ]
    fields = [
        _numbers(Message("export.team"), (place for place, _ in rows)),
        _texts(Message("story.name"), (name for _, name in rows), lang),
    ]
    return Sheet(Message("traits.teams_title"), fields)


def with_cautions(sheet: Sheet, cautions: Sequence[Message], lang: Language) -> Sheet:
    """With a last column of cautions, for a file that has no second sheet to hold them."""
    rows = len(sheet.fields[0].cells)
    cells = pl.Series([" ".join(each.text(lang) for each in cautions) or None], dtype=pl.String)
    column = cells.extend_constant(None, rows).head(rows)
    return Sheet(sheet.title, [*sheet.fields, Field(Message("export.caution"), column)])


def about_sheet(document: Document, lang: Language) -> Sheet:
    """The cautions, the answer and how the sheet was read, which must travel with a list."""
    lines: list[Text] = []
    for section in document.sections:
        if section.title in (None, Message("story.reading_title")):
            for block in section.blocks:
                if isinstance(block, Paragraph | Bullets):
                    lines += block.items if isinstance(block, Bullets) else [block.text]
    return Sheet(Message("export.about"), [_texts(document.title, lines, lang)])


def _rules(findings: Sequence[Finding], lang: Language) -> Sheet:
    rules = [finding.rule for finding in findings]
    fields = [
        _numbers(Message("story.rule"), range(1, len(rules) + 1)),
        _texts(Message("export.sentence"), (finding.sentence for finding in findings), lang),
        _numbers(Message("export.covered"), (int(rule.covered) for rule in rules)),
        _numbers(Message("export.correct"), (int(rule.correct) for rule in rules)),
        _numbers(Message("export.rate"), (rule.confidence for rule in rules), PERCENT),
        _numbers(Message("export.low"), (rule.interval[0] for rule in rules), PERCENT),
        _numbers(Message("export.high"), (rule.interval[1] for rule in rules), PERCENT),
    ]
    if any(finding.paper for finding in findings):
        counts = [finding.paper or (0, 0) for finding in findings]
        fields.append(_numbers(Message("export.paper_covered"), (pair[0] for pair in counts)))
        fields.append(_numbers(Message("export.paper_correct"), (pair[1] for pair in counts)))
    return Sheet(Message("export.rules"), fields)


def _groups(findings: GroupFindings, lang: Language) -> Sheet:
    """A row for each group, or several where its students do not fit into one cell."""
    labels = np.array([student(str(id), findings.names) for id in findings.context.objects], object)
    fit = max(1, MAX_CELL // (max(map(len, labels), default=0) + 2))
    rows = []
    for place, group in enumerate(findings.saved_groups, 1):
        members = labels[holders(findings.context, group.traits)].tolist()
        traits = _list(findings.label(group.traits), lang) or Message("traits.no_trait")
        for start in range(0, len(members), fit):
            rows.append((place, traits, group.size, _list(members[start : start + fit], lang)))
    fields = [
        _numbers(Message("export.group"), (row[0] for row in rows)),
        _texts(Message("export.traits"), (row[1] for row in rows), lang),
        _numbers(Message("export.size"), (row[2] for row in rows)),
        _texts(Message("export.members"), (row[3] for row in rows), lang),
    ]
    return Sheet(Message("export.groups"), fields)


def _texts(header: Text, cells: Iterable[Text], lang: Language) -> Field:
    return Field(header, pl.Series([said(cell, lang) for cell in cells], dtype=pl.String))


def _numbers(header: Text, cells: Iterable[float], style: str = "General") -> Field:
    return Field(header, pl.Series(list(cells), strict=False), style)
