import csv
import io
import json
import time

import pytest
import xlsxwriter
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook
from serving import AWKWARD, give_sample

from reducta import work
from reducta.messages import Message
from reducta.web import steps

expect.set_options(timeout=120_000)


def rows_of(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def as_file(rows, form):
    """What a file chooser takes: the rows as a GBK sheet or a workbook."""
    if form == "gbk":
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        return {"name": "班级.csv", "mimeType": "text/csv", "buffer": text.getvalue().encode("gbk")}
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for place, row in enumerate(rows):
            sheet.write_row(place, 0, row)
    return {"name": "班级.xlsx", "mimeType": "application/zip", "buffer": data.getvalue()}


def with_names(rows):
    names = ["姓名", *AWKWARD, *(f"同学{place}" for place in range(len(rows)))]
    ids = ["学号", *(f"{place:05}" for place in range(1, len(rows)))]
    return [[id, name, *row[1:]] for id, name, row in zip(ids, names, rows, strict=False)]


def choose(page, step, file):
    with page.expect_file_chooser() as chooser:
        page.locator(f"[data-drop={step}] [data-pick]").click()
    chooser.value.set_files(file)


def cells(path):
    book = CalamineWorkbook.from_path(path)
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    return {cell for sheet in sheets for row in sheet.to_python() for cell in row}


def check_search_and_card(page):
    for place, name in enumerate(AWKWARD, 1):
        page.locator("[type=search]").fill(name)
        expect(page.locator("[data-student] th")).to_have_text([name])
        page.locator("[data-student] button").press("Enter")
        expect(page.locator(".card h3")).to_have_text(name)
        expect(page.locator(".card header")).to_contain_text(f"{place:05}")
        page.keyboard.press("Escape")


@pytest.mark.parametrize(
    ("form", "locale", "last_term", "answer"),
    [
        ("gbk", "zh-CN", "registrar-gbk.csv", "145 名学生中，有 16 名"),
        ("xlsx", "en-GB", "registrar-words.xlsx", "16 of 145 students"),
    ],
)
def test_from_gradebooks_to_downloads(visit, download, examples, form, locale, last_term, answer):
    page = visit(locale=locale)
    choose(page, "learn", examples / "exports" / last_term)
    expect(page.locator(".lead")).to_contain_text(answer)
    assert answer in download(page, "learn/html").read_text("utf-8")

    page.locator(".onward").first.click()
    header, *rows = with_names([row[:-1] for row in rows_of(examples / "this-term.csv")])
    header = [name.replace("Quiz", "测验") for name in header]
    choose(page, "predict", as_file([header, *rows], form))
    check_search_and_card(page)
    assert {*AWKWARD, "00001"} <= cells(download(page, "predict/xlsx"))
    assert len(rows_of(download(page, "predict/csv"))) == 1 + len(rows)
    check_search_and_card(visit(download(page, "predict/html").as_uri()))

    page.locator("[data-anonymous]").check()
    assert not {*AWKWARD, "00001"} & cells(download(page, "predict/xlsx"))
    assert "同学" not in download(page, "predict/html").read_text("utf-8")
    page.locator("a[href='#course']").click()
    assert json.loads(download(page, "learn/model").read_bytes())


@pytest.mark.parametrize(("form", "locale"), [("gbk", "zh-CN"), ("xlsx", "en-GB")])
def test_from_observations_to_downloads(visit, download, examples, form, locale):
    rows = with_names(rows_of(examples / "observations-zh.csv"))
    rows[0][2] = "<i>心理</i>"
    page = visit(locale=locale)
    choose(page, "group", as_file(rows, form))
    expect(page.locator(".lead")).to_contain_text("<i>心理</i>")
    page.locator(".teams [type=number]").clear()  # in Firefox, `fill` adds to a number
    page.keyboard.type("5\n")
    expect(page.locator(".roster li")).to_have_count(6)
    handout = cells(download(page, "group/handout"))
    assert {name.partition("!")[0] for name in AWKWARD} <= handout  # a ! begins a remark
    assert not any(trait in str(handout) for trait in rows[0][2:])
    assert "<i>心理</i>" in cells(download(page, "group/xlsx"))
    assert "&lt;b&gt;x&lt;/b&gt;" in download(page, "group/svg").read_text("utf-8")

    for view in (page, visit(download(page, "group/html").as_uri())):
        diagram = view.locator("line-diagram").first
        expect(diagram.locator(".node")).to_have_count(17)
        diagram.locator(".node", has=view.get_by_text("11", exact=True)).press("Enter")
        expect(diagram.locator("dl:visible")).to_contain_text("学习困难")
        everyone = diagram.locator(".node", has=view.get_by_text("30", exact=True))
        everyone.locator("circle").click()
        for name in AWKWARD:
            expect(diagram.locator("dl:visible")).to_contain_text(name)


def test_the_list_sorts_filters_grows_and_prints_whole(visit):
    page = visit()
    give_sample(page, "learn")
    page.locator(".onward").first.press("Enter")
    give_sample(page, "predict")
    ids = page.locator("[data-student] th")
    expect(ids).to_have_count(20)
    page.locator("[data-sort=id]").press("Enter")
    page.locator("[data-sort=id]").press("Enter")
    expect(ids.first).to_have_text("T040")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(ids).to_have_count(40)
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    page.locator("[data-more]").press("Enter")
    expect(ids).to_have_count(40)
    at_risk = page.locator("tr.at-risk").count()
    page.get_by_label("Only those at risk").check()
    assert 0 < at_risk == ids.count() < 40


def test_a_dropped_file_is_corrected_and_outlasts_the_language_switch(visit, webct):
    page = visit(viewport={"width": 360, "height": 700})
    files = page.evaluate_handle(
        """text => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], "<b>x</b>.csv"));
            return transfer;
        }""",
        webct.decode().replace("Final", "<b>x</b>"),
    )
    page.locator("[data-drop=learn]").dispatch_event("drop", {"dataTransfer": files})
    expect(page.locator("#problem")).to_be_focused()
    page.get_by_label("Outcome", exact=True).select_option("<b>x</b>")
    page.locator("form .primary").first.click()
    expect(page.locator("h1")).to_contain_text("<b>x</b>")
    page.get_by_text("Check or change how it was read").click()
    page.get_by_label("Method").select_option("dla")
    page.get_by_label("Pass mark").press("Enter")
    expect(page.locator("article")).to_contain_text("56.52%")
    page.get_by_role("button", name="中文").click()
    expect(page.locator(".lead")).to_contain_text("145 名学生")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.once("dialog", lambda dialog: dialog.accept())
    page.locator("[data-erase]").click()
    expect(page.locator("[data-screen=home]")).not_to_contain_text(".csv")


def test_long_work_shows_its_progress_and_can_be_stopped(visit, monkeypatch):
    def endless(upload):
        for _ in range(6000):
            work.report(Message("page.reading"), 0.5)
            time.sleep(0.02)

    monkeypatch.setattr(steps, "learn", endless)
    page = visit()
    give_sample(page, "learn")
    expect(page.locator(".busy")).to_contain_text("Reading the file")
    expect(page.locator("progress")).to_have_attribute("value", "0.5")
    page.keyboard.press("Enter")
    expect(page.locator(".busy")).to_be_hidden()
    expect(page.locator("[data-screen=home]")).to_be_visible()


def test_an_oversized_file_is_refused_beside_its_place(visit):
    page = visit()
    page.evaluate("document.body.dataset.limit = 10")
    choose(page, "group", as_file([["many bytes"] * 5], "gbk"))
    expect(page.locator("[data-drop=group] .refusal")).to_contain_text("larger than 200 MB")
