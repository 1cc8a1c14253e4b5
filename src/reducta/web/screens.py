"""A desk as HTML, and as files to download."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Literal

from jinja2 import Environment

from reducta.messages import Language, Message
from reducta.school.counselling.groups import GroupFindings
from reducta.views.anonymous import anonymized
from reducta.views.export import export, handout
from reducta.views.html.rendering import environment, report
from reducta.views.stories.parts import failing
from reducta.web.desks import Desk, NothingHere
from reducta.web.forms import LABELS, form_for
from reducta.web.steps import Step

Screen = Literal["home", "findings", "students", "model", "groups"]
Download = Literal["html", "xlsx", "csv", "svg", "model", "handout"]

SCREENS: dict[Step, Screen] = {
    "learn": "findings",
    "load": "findings",
    "predict": "students",
    "update": "model",
    "group": "groups",
}


@cache
def field_names(lang: Language) -> Callable[[str], str]:
    """Turns a flag that a message names into the label of its field."""

    def rename(flag: str) -> str:
        label = LABELS.get(flag.removeprefix("--").replace("-", "_"))
        return Message("form.quoted", label=label).text(lang) if label else flag

    return rename


@cache
def templates(lang: Language) -> Environment:
    found = environment(lang, Path(__file__).with_name("templates"), option=field_names(lang))
    found.globals.update(failing=failing, form_for=form_for, labels=LABELS)
    return found


def screen(desk: Desk, name: Screen, lang: Language) -> str:
    """The inside of the page."""
    taught = desk.attempts.get("learn") or desk.attempts.get("load")
    ready = {"home": True, "findings": taught, "groups": "group" in desk.attempts}
    if not ready.get(name, desk.model):
        raise NothingHere
    if name == "students":
        desk.refresh_ranking()
    template = templates(lang).get_template(f"{name}.html")
    return template.render(desk=desk, taught=taught, screen=name)


def settings_form(desk: Desk, step: Step, lang: Language) -> str:
    return templates(lang).get_template("settings.html").render(attempt=desk.attempt(step))


def download(desk: Desk, step: Step, kind: Download, anonymous: bool, lang: Language) -> bytes:
    attempt = desk.teacher if step in ("learn", "load", "update") else desk.attempt(step)
    if attempt is None or attempt.findings is None:
        raise NothingHere
    findings = attempt.findings
    if kind == "model" and attempt.model:
        return attempt.model.to_bytes()
    if kind == "handout" and isinstance(findings, GroupFindings):
        return handout(findings, ".xlsx", lang)
    if anonymous:
        findings = anonymized(findings, lang)
    if kind == "html":
        return report(attempt.document(findings), lang, field_names(lang)).encode()
    return export(findings, f".{kind}", lang)
