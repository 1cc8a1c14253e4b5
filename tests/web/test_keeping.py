"""The page keeps what the user did."""

import io
import zipfile

import pytest
import xlsxwriter
from classes import make_class
from playwright.sync_api import expect
from serving import give_sample

expect.set_options(timeout=60_000)


def give(page, step, name, data):
    file = {"name": name, "mimeType": "text/csv", "buffer": data}
    page.locator(f"input[type=file][data-step={step}]").first.set_input_files(file)


def open_settings(page):
    page.get_by_text("Check or change how it was read").click()


@pytest.fixture
def page(visit):
    page = visit()
    give_sample(page, "learn")
    expect(page.locator(".lead")).to_contain_text("16 of 145")
    return page


def test_a_wrong_file_leaves_the_earlier_work_standing(page, download):
    page.locator(".onward").first.click()
    give_sample(page, "predict")
    before = download(page, "predict/csv").read_bytes()
    give(page, "predict", "photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\xff")
    expect(page.locator(".standing")).to_contain_text("this-term.csv")
    assert download(page, "predict/csv").read_bytes() == before

    page.locator("a[href='#findings']").click()
    give(page, "learn", "empty.csv", b"")
    expect(page.locator("#problem")).to_contain_text("empty.csv")
    expect(page.locator(".lead")).to_contain_text("16 of 145")
    page.locator("[data-back]").click()
    expect(page.locator(".file")).to_contain_text("webct.csv")
    page.locator("a[href='#students']").first.click()
    assert download(page, "predict/csv").read_bytes() == before


def test_a_mended_file_keeps_the_settings_that_apply(page, webct):
    open_settings(page)
    page.get_by_label("Method").select_option("dla")
    page.locator("[name='role:Quiz1']").select_option("ignore")
    page.locator("[name='role:Quiz2']").select_option("ignore")
    give(page, "learn", "mended.csv", webct.replace(b"Quiz1", b"Quiz0"))
    expect(page.locator(".file")).to_contain_text("mended.csv 145 students, 5 assessments")
    expect(page.locator("article")).to_contain_text("56.52%")
    expect(page.locator(".source")).to_contain_text("Set by you: Method")


def test_another_course_starts_afresh_and_a_slip_between_loses_nothing(tab, webct):
    tab.upload("learn", webct)
    tab.adjust("learn", {"pass_mark": "50"})
    tab.upload("learn", b"a,b\n")
    assert "Set by you: Pass mark" in tab.upload("learn", webct).text
    assert "Set by you" not in tab.upload("learn", webct.replace(b"Quiz", b"Lab")).text


def test_another_sheet_keeps_the_settings_that_apply(tab, webct):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        for name, text in {"A": webct, "B": webct.replace(b"Quiz1", b"Quiz0")}.items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(text.decode().splitlines()):
                sheet.write_row(place, 0, row.split(","))
    tab.upload("learn", data.getvalue(), "both.xlsx")
    fields = {"role:Quiz1": "ignore", "role:Quiz2": "ignore"}
    assert "4 assessments" in tab.adjust("learn", {"sheet": "A", **fields}).text
    assert "5 assessments" in tab.adjust("learn", {"sheet": "B", **fields}).text


def test_a_pending_setting_is_applied_before_another_button_acts(page, download):
    open_settings(page)
    page.get_by_label("Method").select_option("dla")
    assert b"56.52%" in download(page, "learn/html").read_bytes()
    open_settings(page)
    page.locator("[name='role:Quiz6']").select_option("ignore")
    page.locator(".onward").first.click()
    give_sample(page, "predict")
    expect(page.locator(".file")).to_contain_text("5 assessments")


def test_making_teams_takes_a_pending_setting_along(visit):
    page = visit()
    page.locator("[data-example=group]").click()
    open_settings(page)
    page.locator("[name^='role:']").last.select_option("ignore")
    page.locator(".teams [type=number]").clear()  # in Firefox, `fill` adds to a number
    page.keyboard.type("5\n")
    expect(page.locator(".teams")).to_contain_text("6 teams")
    open_settings(page)
    expect(page.locator("[name^='role:']").last).to_have_value("ignore")


def test_erasing_asks_until_the_work_is_downloaded(page, download):
    page.once("dialog", lambda dialog: dialog.dismiss())  # the click may wait for this
    with page.expect_event("dialog") as asked:
        page.locator("[data-erase]").click()
    assert "neither kept nor downloaded" in asked.value.message
    assert b"16 of 145" in download(page, "learn/html").read_bytes()
    page.locator("[data-erase]").click()
    expect(page.locator("[data-screen=home]")).not_to_contain_text("webct.csv")


def test_a_class_that_was_added_is_not_replaced_unasked(tab, webct):
    header, *rows = webct.splitlines(keepends=True)
    tab.upload("learn", header + b"".join(rows[:100]))
    assert tab.get("/at-stake?step=learn").text == ""
    tab.upload("update", header + b"".join(rows[100:]))
    tab.get("/download/learn/html")
    assert "changed its classes" in tab.get("/at-stake?step=learn").text


def test_a_duplicated_tab_goes_its_own_way(page, download, webct):
    with page.expect_popup() as opened:  # a tab that is opened so inherits the session storage
        page.evaluate("void window.open(location.href)")
    twin = opened.value
    expect(twin.locator(".lead")).to_contain_text("16 of 145")
    give(twin, "learn", "other.csv", b"".join(webct.splitlines(keepends=True)[:101]))
    expect(twin.locator(".lead")).to_contain_text("of 100 students")
    assert b"16 of 145" in download(page, "learn/html").read_bytes()
    twin.once("dialog", lambda dialog: dialog.accept())
    twin.locator("[data-erase]").click()
    expect(twin.locator("[data-screen=home]")).to_be_visible()
    key = page.evaluate("sessionStorage.desk")
    page.reload()
    expect(page.locator(".lead")).to_contain_text("16 of 145")
    assert page.evaluate("sessionStorage.desk") == key


def test_downloads_carry_the_cautions(page, download):
    open_settings(page)
    page.get_by_label("Method").select_option("dla")
    page.locator(".onward").first.click()
    give_sample(page, "predict")
    caution = page.locator("article .caution").first.inner_text()
    assert caution in download(page, "predict/csv").read_bytes().decode()
    book = zipfile.ZipFile(io.BytesIO(download(page, "predict/xlsx").read_bytes()))
    assert caution in book.read("xl/sharedStrings.xml").decode()


def test_a_workbook_rounds_as_the_screen_does(tab):
    tab.sample("learn")
    tab.sample("predict")
    book = zipfile.ZipFile(io.BytesIO(tab.get("/download/predict/xlsx").content))
    assert "&gt;99%" in book.read("xl/styles.xml").decode()


def test_a_course_is_downloaded_opened_and_changed(page, download):
    give(page, "update", "next.csv", make_class(1, students=40, quizzes=6).write_csv().encode())
    expect(page.locator(".terms")).to_contain_text("next.csv")
    page.locator("a[href='#course']").click()
    course = download(page, "learn/course").read_bytes()
    page.locator("[data-erase]").click()
    give(page, "load", "mine.reducta", course)
    page.locator("[data-terms='?remove=1']").click()
    expect(page.locator(".terms")).not_to_contain_text("webct.csv")
    page.get_by_text("Undo the last change").click()
    expect(page.locator(".terms")).to_contain_text("webct.csv")
