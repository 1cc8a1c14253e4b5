"""Questions that only a course's earlier sheets raise, answered in a real browser."""

import polars as pl
from classes import make_class
from playwright.sync_api import expect
from serving import running

from reducta.web.access import Access, with_key

expect.set_options(timeout=60_000)


def give(page, frame, name, place="input[type=file]"):
    file = {"name": name, "mimeType": "text/csv", "buffer": frame.write_csv().encode()}
    page.locator(place).first.set_input_files(file)


def answer(page, setting, value):
    page.locator(f".asked [name={setting}]").select_option(value)
    page.locator("form:has(.asked) button.primary").first.click()


def test_the_last_papers_of_a_quiz_that_was_being_marked(visit, home):
    frame = make_class(1, students=60).drop("Final").with_columns(pl.all().replace("", "70"))
    row = pl.int_range(pl.len())
    with running(access=(access := Access())) as address:
        page = visit(with_key(f"{address}/", access.secret))
        give(page, frame.with_columns(pl.when(row < 30).then("Quiz5")), "monday.csv")
        page.get_by_label("Name of the course").fill("Art")
        page.get_by_role("button", name="Keep this course").click()
        expect(page.locator(".course-name")).to_have_text("Art")
        page.once("dialog", lambda dialog: dialog.accept())  # to replace the list of today
        give(page, frame.with_columns(pl.when(row != 45).then("Quiz5")), "friday.csv")
        expect(page.locator("#problem")).to_contain_text("Quiz5 was still being marked")
        answer(page, "blanks", "missed")
        expect(page.locator("[data-student]", has_text="s1-45")).to_contain_text("no mark for")


def test_a_past_term_again_under_other_ids(visit):
    page = visit()
    give(page, make_class(0, students=60), "first.csv", "input[data-step=learn]")
    expect(page.locator("input[data-step=update]")).to_be_attached()
    give(page, make_class(0, students=60, prefix="x")[2:], "again.csv", "input[data-step=update]")
    expect(page.locator("#problem")).to_contain_text("very like")
    answer(page, "replace", "1")
    expect(page.locator("main")).to_contain_text("replaced class 1")
