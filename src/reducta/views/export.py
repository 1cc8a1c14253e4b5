"""Findings as the bytes of a file, whose ending picks the format.

Each kind of findings and each format is imported when it is met, as a command meets only one.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeAlias, cast

from reducta.errors import require_choice
from reducta.messages import Language
from reducta.school.caseload.findings import Caseload
from reducta.school.findings import Explanation, Forecast, RuleFindings
from reducta.school.following.review import Review
from reducta.views import records, stories
from reducta.views.document import Document
from reducta.views.spreadsheet import csv_bytes, xlsx_bytes

if TYPE_CHECKING:
    from reducta.school.counselling.groups import GroupFindings
    from reducta.views.stories.groups import Medium

SHEET_ENDINGS = (".xlsx", ".csv")
ENDINGS = (".html", *SHEET_ENDINGS, ".json")
GROUP_ENDINGS = (*ENDINGS, ".svg")

Findings: TypeAlias = "RuleFindings | Forecast | GroupFindings | Review"
# The steps to show: a model's explanation, or for groups, which hold their own, True.
Steps = Explanation | bool | None


def story(
    findings: Findings,
    explanation: Steps = None,
    limit: int | None = None,
    medium: Medium = "report",
    brief: bool = False,
) -> Document:
    """A `brief` story is for a terminal, which cannot fold the rest away."""
    if isinstance(findings, RuleFindings):
        from reducta.views.stories.rules import brief_rules_story, rules_story

        if brief:
            return brief_rules_story(findings, limit)
        return rules_story(
            findings, cast(Explanation | None, explanation), limit, medium == "report"
        )
    if isinstance(findings, Caseload):
        from reducta.views.caseload.story import caseload_story

        return caseload_story(findings, limit, medium == "terminal", brief)
    if isinstance(findings, Forecast):
        return stories.forecast_story(findings, limit, brief)
    if isinstance(findings, Review):
        from reducta.views.reviews import review_story

        return review_story(findings, limit, brief)
    return stories.groups_story(findings, bool(explanation), limit, medium)


def json_pieces(findings: Findings, lang: Language, explanation: Steps = None) -> Iterator[str]:
    if isinstance(findings, RuleFindings):
        return records.rules_json(findings, lang, cast(Explanation | None, explanation))
    if isinstance(findings, Caseload):
        from reducta.views.caseload.files import caseload_json

        return caseload_json(findings, lang)
    if isinstance(findings, Forecast):
        return records.forecast_json(findings, lang)
    if isinstance(findings, Review):
        from reducta.views.reviews import review_json

        return review_json(findings, lang)
    return records.groups_json(findings, lang)


def export(findings: Findings, ending: str, lang: Language = "en") -> bytes:
    """The file for an ending such as ".xlsx"."""
    return b"".join(export_pieces(findings, ending, lang, None, None))


def export_pieces(
    findings: Findings, ending: str, lang: Language, explanation: Steps, limit: int | None
) -> Iterator[bytes]:
    """`export` in pieces, to spare memory. `limit` shortens the lists of a report only."""
    groups = None if isinstance(findings, RuleFindings | Forecast | Review) else findings
    require_choice("out", ending, ENDINGS if groups is None else GROUP_ENDINGS)
    if ending == ".json":
        yield from map(str.encode, json_pieces(findings, lang, explanation))
    elif ending == ".html":
        from reducta.views.html import report

        yield report(story(findings, explanation, limit), lang).encode()
    elif ending == ".svg" and groups is not None:
        from reducta.views.html.charts import diagram
        from reducta.views.stories.reduction import diagrams

        yield diagram(diagrams(groups)[0]).svg(lang).encode()
    elif ending == ".csv":
        from reducta.views import sheets

        cautions = getattr(findings, "cautions", ())
        for place, part in enumerate(sheets.first_sheet_parts(findings, lang)):
            if cautions:
                part = sheets.with_cautions(part, () if place else cautions, lang)
            yield csv_bytes(part, lang, header=not place)
    else:
        from reducta.views import sheets

        tables = sheets.sheets_of(findings, lang)
        # A report on groups would word every student, for nothing.
        told = story(findings, limit=100, medium="report" if groups is None else "page")
        yield xlsx_bytes([*tables, sheets.about_sheet(told, lang)], lang)


def handout(findings: GroupFindings, ending: str, lang: Language = "en") -> bytes:
    """The peer-help teams for students to see: names only, never traits."""
    from reducta.views import sheets

    require_choice("handout", ending, SHEET_ENDINGS)
    sheet = sheets.teams_sheet(findings, lang)
    return csv_bytes(sheet, lang) if ending == ".csv" else xlsx_bytes([sheet], lang)
