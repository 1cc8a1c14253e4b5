"""A desk as HTML."""

import re
from functools import cache
from pathlib import Path
from typing import Literal, cast

from jinja2 import Environment

from reducta.files.formats import COURSE, ending
from reducta.files.source import Upload
from reducta.messages import Language
from reducta.views.export import story
from reducta.views.html.rendering import environment
from reducta.views.stories.groups import BASES, teams_blocks
from reducta.views.stories.parts import failing
from reducta.views.terms import terms_table
from reducta.web.desk import Desk, NothingHere
from reducta.web.dropped import one_class, one_transcript, several_terms
from reducta.web.entries import Entries
from reducta.web.examples import WEEKS, Example, example, which_example
from reducta.web.forms import ENDS, form_for, in_force, label
from reducta.web.keeping import require_no_lists, this_week
from reducta.web.shelf import LONGEST_NAME
from reducta.web.steps import LEARNING, RANKING, Job, Step

Screen = Literal["home", "students", "findings", "review", "course", "groups"]

SCREENS: dict[Step, Screen] = {
    "learn": "findings",
    "load": "findings",
    "predict": "students",
    "watch": "students",
    "caseload": "students",
    "update": "findings",
    "review": "review",
    "group": "groups",
}


@cache
def templates(lang: Language) -> Environment:
    found = environment(lang, Path(__file__).with_name("templates"))
    found.globals.update(failing=failing, form_for=form_for, label=label, in_force=in_force)
    found.globals.update(teams_blocks=teams_blocks, bases=BASES, ends=ENDS)
    found.globals.update(terms_table=terms_table, example_for=example_for)
    found.globals.update(story=story, has_course=has_course, Desk=Desk, longest_name=LONGEST_NAME)
    return found


def screen(desk: Desk, name: Screen, lang: Language) -> str:
    """The inside of the page."""
    taught = desk.jobs.get("learn") or desk.jobs.get("load")
    ready = desk.latest("group") if name == "groups" else has_course(desk)
    if not (ready or name == "home"):
        raise NothingHere
    if name == "students" and not desk.course:  # a kept list is made again only on request
        desk.refresh_ranking()
    week = this_week(desk) if name == "students" else None
    template = templates(lang).get_template(f"{name}.html")
    return template.render(desk=desk, taught=taught, screen=name, week=week)


def has_course(desk: Desk) -> bool:
    return bool(desk.course or desk.latest(*LEARNING, *RANKING))


def after_files(desk: Desk, step: Step, files: list[Upload], lang: Language) -> str:
    if step == "caseload":
        desk.take(step, *one_transcript(files))
        return screen(desk, SCREENS[step], lang)
    if step != "group" and ending(files[0]) in (".json", COURSE):
        require_no_lists(desk, files[0])
        step = "load"
    if step not in ("learn", "update"):
        desk.take(step, *one_class(files))
        return screen(desk, SCREENS[step], lang)
    for place, term in enumerate(several_terms(files)):
        desk.take(step := "update" if place else step, *term)
        if step in desk.failed:
            break
    if _is_in_progress(desk.job(step)):
        return watching_instead(desk, step, lang)
    return screen(desk, SCREENS[step], lang)


def after_example(desk: Desk, name: Example, lang: Language) -> str:
    """The examples go on in the language in which they began, or their columns would not match."""
    begun = _example_in_use(desk) if name != "group" else None
    step = desk.ranking_step if name in WEEKS else cast(Step, name)
    return after_files(desk, step, example(name, begun[1] if begun else lang), lang)


def example_for(desk: Desk, step: Step) -> Example | None:
    """The example to offer at a step. None is offered beside the user's own files."""
    if step == "caseload":
        return None
    begun = _example_in_use(desk)
    if step == "group" or not has_course(desk) or begun:
        if step not in RANKING:
            return cast(Example, step)
        done = WEEKS.index(begun[0]) + 1 if begun and begun[0] in WEEKS else 0
        return next(iter(WEEKS[done:]), None)
    return None


def _example_in_use(desk: Desk) -> tuple[Example, Language] | None:
    job = desk.latest(*RANKING) or desk.latest(*LEARNING)
    return which_example(job.upload) if job else None


def _is_in_progress(job: Job) -> bool:
    """Whether its outcome is still empty, or it has only numbered assessments, or no marks."""
    if not (job.error and job.lacks_outcome):
        return False
    which = job.error.message.key == "reading.which_outcome"
    return not which or all(re.search(r"\d", name) for name in job.error.choices)


def watching_instead(desk: Desk, step: Step, lang: Language) -> str:
    desk.watch_instead(step)
    return screen(desk, "students", lang)


def after_joining(desk: Desk, step: Step, files: list[Upload], lang: Language) -> str:
    desk.join(step, *files)
    return screen(desk, SCREENS[step], lang)


def after_unjoining(desk: Desk, step: Step, place: int, lang: Language) -> str:
    desk.unjoin(step, place)
    return screen(desk, SCREENS[step], lang)


def after_form(desk: Desk, step: Step, entries: Entries, lang: Language) -> str:
    desk.adjust(step, entries)
    return screen(desk, SCREENS[step], lang)


def after_change(desk: Desk, remove: int | None, lang: Language) -> str:
    desk.change_terms(remove)
    return screen(desk, "findings", lang)


def after_going_back(desk: Desk, step: Step, lang: Language) -> str:
    desk.failed.pop(step, None)
    return screen(desk, SCREENS[step], lang)


def settings_form(desk: Desk, step: Step, lang: Language) -> str:
    return templates(lang).get_template("settings.html").render(job=desk.job(step))
