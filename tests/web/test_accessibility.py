"""Every screen and report passes axe-core, and fits a phone's width even with long names."""

import re
from pathlib import Path
from threading import Event

import pytest
from playwright.sync_api import expect
from serving import EXAMPLES, running

from reducta.web import steps
from reducta.web.access import Access, with_key

expect.set_options(timeout=60_000)

CASES = Path(__file__).parents[1] / "cases"
AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
FAULTS = """async () => [
  ...(await axe.run({ resultTypes: ["violations"] })).violations.flatMap(
    (rule) => rule.nodes.slice(0, 2).map((node) => `${rule.id}: ${node.html.slice(0, 120)}`)),
  ...[...document.querySelectorAll("html, dialog[open]")]
    .filter((it) => it.scrollWidth > it.clientWidth).map((it) => `${it.localName} is too wide`),
]"""
PHONE = {"width": 375, "height": 700}
LONG = "Wolkenkuckucksheimbewohnervereinigungsvorsitzende"
SETTINGS, CARD = "details[data-settings] summary", "[data-student] th button"


class Tour:
    """Goes through the page on a phone, and notes what is wrong at each stop."""

    def __init__(self, visit, download, url, locale):
        self.open = lambda url: visit(url, locale=locale, viewport=PHONE)
        self.download, self.faults, self.page = download, set(), self.open(url)
        self.page.on("dialog", lambda dialog: dialog.accept())
        expect(self.page.locator("[data-screen=home]")).to_be_visible()

    def inspect(self, page, stop):
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text("utf-8"))
        self.faults.update(f"{stop}: {fault}" for fault in page.evaluate(FAULTS))

    def click(self, *selectors):
        for selector in selectors:
            self.page.locator(selector).first.click()
            expect(self.page.locator("main")).not_to_have_attribute("aria-busy", "true")

    def check(self, *clicks):
        self.click(*clicks)
        screen = self.page.locator("[data-screen]").get_attribute("data-screen")
        self.inspect(self.page, f"{screen} after {clicks}")
        self.page.keyboard.press("Escape")

    def go(self, screen):
        self.click(f"a[href='#{screen}']")
        expect(self.page.locator(f"[data-screen={screen}]")).to_be_visible()

    def give(self, step, path, words, until):
        """Choose a file with a long name, in which some words are long too."""
        text = re.sub(words, rf"{LONG}\g<0>", path.read_text("utf-8"))
        assert LONG in text
        file = {"name": f"{LONG}.csv", "mimeType": "text/csv", "buffer": text.encode()}
        self.page.locator(f"input[data-step={step}]").first.set_input_files(file)
        expect(self.page.locator(until).first).to_be_visible()

    def keep(self):
        self.page.locator("[name=name]").fill(LONG)
        self.click(".offer .primary")

    def report(self, step):
        page = self.open(self.download(self.page, f"{step}/html").as_uri())
        self.inspect(page, f"the report of {step}")
        page.close()


@pytest.fixture
def tour(browser, visit, download):
    """Each browser takes one language, which halves the time of the slowest tests."""
    locale = {"chromium": "zh-CN", "firefox": "en-GB"}[browser.browser_type.name]
    if not AXE.exists():
        pytest.skip("no axe-core in node_modules")
    with running(access=(access := Access())) as address:
        yield Tour(visit, download, with_key(f"{address}/", access.secret), locale)


def test_a_teachers_own_files(tour):
    tour.give("learn", EXAMPLES / "webct.csv", "Final", until="#problem")
    tour.check()
    tour.give("learn", EXAMPLES / "webct.csv", "Quiz", until="article")
    tour.check(SETTINGS)
    tour.report("learn")
    tour.go("students")
    tour.check()
    tour.click("[data-erase]")
    tour.give("watch", EXAMPLES / "term/week-4.csv", "Bamboo|Quiz|Otter|Monday", until=CARD)
    tour.check(SETTINGS)
    tour.check(f"{CARD}:has-text('{LONG}')", "[data-draft] summary")
    tour.report("watch")
    assert tour.faults == set()


def test_a_kept_course_through_the_term(tour):
    tour.click("[data-example=week-4]")
    tour.go("findings")
    tour.check()
    tour.click("[data-example=learn]")
    tour.go("students")
    tour.keep()
    tour.check("[data-example=week-5]")
    tour.check(CARD)
    tour.go("review")
    tour.check()
    tour.check("[data-example=review]", "[data-post='/course/add-term']")
    tour.report("review")
    for screen in "findings", "course", "home":
        tour.go(screen)
        tour.check()
    assert tour.faults == set()


def test_a_counsellors_groups_and_caseload(tour):
    survey = CASES / "observations/no-mild.csv"
    tour.give("group", survey, "Okafor|Homesick|Anxiety|Often", until="line-diagram")
    tour.check(".teams button", SETTINGS, "#scales summary", "line-diagram .node circle")
    tour.report("group")
    tour.go("home")
    transcript = CASES / "gradebooks/counsellor-long.csv"
    tour.give("caseload", transcript, "学生|高等数学|1班", until=".levels")
    tour.keep()
    tour.check(SETTINGS)
    tour.check(CARD)
    tour.report("caseload")
    assert tour.faults == set()


def test_a_refusal_and_long_work(tour, monkeypatch):
    tour.page.evaluate("document.body.dataset.limit = 10")
    tour.give("learn", EXAMPLES / "webct.csv", "Quiz", until=".refusal")
    tour.check()
    seen, learn = Event(), steps.learn
    monkeypatch.setattr(
        steps, "learn", lambda *them, **named: seen.wait(60) and learn(*them, **named)
    )
    tour.page.locator("[data-example=learn]").click()
    expect(tour.page.locator(".busy")).to_be_visible()
    tour.check()
    seen.set()
    expect(tour.page.locator("article")).to_be_visible()
    assert tour.faults == set()
