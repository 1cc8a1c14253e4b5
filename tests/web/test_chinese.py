"""With the Chinese examples, a teacher meets no English and no researcher's terms."""

import io
import re
import zipfile

import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook
from serving import running

from reducta.web.access import Access, with_key

expect.set_options(timeout=60_000)

# Names of programs, formats and methods, the examples' addresses, and the switch to English.
NAMES = re.compile(r"reducta|Excel|WPS|CSV|DLA|WZY|\.(csv|xlsx)|@example\.org|English")
JARGON = "再次入选|排序效果|约简"
WORDS = """root => [
  ...[...root.querySelectorAll("*:not(script, style, noscript, .path)")]
    .flatMap((it) => [...it.childNodes].filter((node) => node.nodeType == Node.TEXT_NODE))
    .map((node) => node.data),
  ...[...root.querySelectorAll("[aria-label], [placeholder], [data-confirm], textarea")]
    .flatMap((it) => [it.ariaLabel, it.placeholder, it.dataset.confirm, it.value]),
].join(" ")"""


def texts_in(name, data):
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(data)) as files:
            return [
                it for each in files.namelist() for it in (each, *texts_in(each, files.read(each)))
            ]
    if name.endswith(".xlsx"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = (book.get_sheet_by_name(it, load_merged_cells=False) for it in book.sheet_names)
        rows = (row for sheet in sheets for row in sheet.to_python())
        return [*book.sheet_names, *(cell for row in rows for cell in row if isinstance(cell, str))]
    text = re.sub(r"<(script|style).*?</\1>", "", data.decode(), flags=re.S)
    return [re.sub(r"<[^>]*>|&\w+;", " ", text)]


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)  # the words come from the server
def test_no_english_remains_on_screen_or_in_downloads(visit, download):
    foreign = set()

    def note(*texts):
        pattern = rf".{{0,12}}(?:[A-Za-z]{{2,}}|{JARGON}).{{0,12}}"
        foreign.update(re.findall(pattern, NAMES.sub("", "\n".join(texts))))

    def read(*clicks):
        for selector in (*clicks, "details[data-settings] summary", "[data-student] th button"):
            if selector in clicks or page.locator(selector).count():
                page.locator(selector).first.click()
                expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")
                note(page.locator("body").evaluate(WORDS))
        page.keyboard.press("Escape")
        for button in page.locator(".downloads [data-download]").all():
            file = download(page, button.get_attribute("data-download"))
            note(file.stem, *texts_in(file.name, file.read_bytes()))

    def tab(name):
        page.locator(f"a[href='#{name}']").first.click()
        expect(page.locator(f"[data-screen={name}]")).to_be_visible()
        note(page.locator("body").evaluate(WORDS))

    with running(access=(access := Access())) as address:
        page = visit(with_key(f"{address}/", access.secret), locale="zh-CN")
        read("[data-example=week-4]")
        tab("findings")
        read("[data-example=learn]")
        tab("students")
        page.locator("[name=name]").fill("数学")
        read(
            ".offer .primary",
            "[data-example=week-5]",
            "[data-student] th button",
            "[value=contacted]",
        )
        tab("review")
        read("[data-example=review]", "[data-post='/course/add-term']")
        tab("findings")
        tab("course")
        tab("home")
        read("[data-example=group]", ".teams button")
    assert foreign == set()
