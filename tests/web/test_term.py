"""A course followed through a term, in a real browser."""

import csv
import io
import json
import zipfile
from urllib.parse import parse_qs, urlsplit

import polars as pl
import pytest
from commands import run
from playwright.sync_api import expect
from serving import AWKWARD, EXAMPLES, running

from reducta.web.access import Access, with_key
from reducta.web.doorway import Doorway

expect.set_options(timeout=60_000)

TERM = EXAMPLES / "term"
COURSE = "Maths: <b>1/2</b>"


def give(page, *files):
    """Choose files at the first place that takes them."""
    files = [TERM / f"{it}.csv" if isinstance(it, str) else it for it in files]
    page.locator("input[type=file]").first.set_input_files(files)


def keep(page, name):
    page.get_by_label("Name of the course").fill(name)
    page.get_by_role("button", name="Keep this course").click()
    expect(page.locator(".course-name")).to_have_text(name)


def open_card(page, name):
    page.locator("[type=search]").fill(name)
    page.locator("[data-student] th button").first.click()


def settled(page):
    expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")


def test_three_weeks_a_restart_a_note_and_the_review(visit, download, home, tmp_path):
    with running(access=(access := Access())) as address:
        page = visit(with_key(f"{address}/", access.secret))
        give(page, "week-4-log", "week-4")
        expect(page.locator(".lead")).to_contain_text("of 48 students")
        assert not home.exists()
        keep(page, COURSE)
        give(page, "week-5", "week-5-log")
        expect(page.locator(".lead")).to_contain_text("kept under 2026-10-11")
        open_card(page, "cafe o’pine")
        page.locator(".noting [name=text]").fill("=1+1 <b>rang</b>")
        page.locator("[data-draft] summary").click()
        page.locator(".card textarea").fill("Tea & a talk?\n&bcc=nobody")
        page.get_by_role("button", name="Contacted").click()
        expect(page.locator("[data-student]")).to_contain_text("ontacted")
        page.keyboard.press("Enter")  # on the same student, whose draft is still as edited
        link = urlsplit(page.locator(".card a[href^='mailto:']").get_attribute("href"))
        fields = parse_qs(link.query)
        assert (set(fields), fields["body"]) == (
            {"subject", "body"},
            ["Tea & a talk?\r\n&bcc=nobody"],
        )
        page.reload()
        expect(page.locator("[data-student] th")).to_contain_text(["Café O'Pine"])
        page.close()

    with running(access=(access := Access())) as address:
        page = visit(with_key(f"{address}/", access.secret))
        page.get_by_role("button", name=COURSE).click()
        expect(page.locator(".course-name")).to_have_text(COURSE)
        give(page, "week-6", "week-6-log")
        expect(page.locator(".lead")).to_contain_text("kept under 2026-10-18")
        third = download(page, "/csv").read_bytes()
        assert (
            len(zipfile.ZipFile(io.BytesIO(download(page, "/tutor").read_bytes())).namelist()) == 2
        )
        open_card(page, "O'Pine café")
        expect(page.locator(".card")).to_contain_text("=1+1 <b>rang</b>")
        page.keyboard.press("Escape")

        page.get_by_role("link", name="End of term").click()
        expect(page.locator("[data-screen=review]")).to_be_visible()
        give(page, "results")
        review = download(page, "review/csv").read_bytes()
        [file] = home.iterdir()
        copy = tmp_path / "copy.reducta"
        copy.write_bytes(file.read_bytes())
        page.get_by_role("button", name="Add this term").click()
        expect(page.locator(".offer")).to_contain_text("rest on 48 students")

    out = tmp_path / "out.csv"
    run(
        "watch",
        TERM / "week-6.csv",
        "--join",
        TERM / "week-6-log.csv",
        "--course",
        copy,
        "--out",
        out,
    )
    assert out.read_bytes() == third
    run("review", file, TERM / "results.csv", "--out", out, "--force")
    assert out.read_bytes() == review
    assert len(json.loads(run("review", file, TERM / "results.csv", "--json"))["lists"]) == 3


@pytest.fixture(scope="module")
def access():
    return Access()


@pytest.fixture(scope="module")
def address(access):
    with running(access=access) as address:
        yield address


def test_the_opened_browser_gets_the_secret_by_a_ticket_that_works_once(
    visit, address, access, tmp_path
):
    ticket = access.ticket
    door = Doorway(tmp_path / "open.html", taken=False)
    door.lead_to(with_key(f"{address}/", ticket))
    page = visit(door.file.as_uri())
    page.locator("[data-example=week-4]").click()
    keep(page, "Art")
    page.go_back()
    expect(page.locator(".courses")).to_contain_text("Art")
    assert not any("key" in it for it in page.evaluate("navigation.entries().map(it => it.url)"))
    assert access.exchange(ticket) is None

    stranger = visit(address)
    expect(stranger.locator("main")).to_contain_text("use the whole address")
    expect(stranger.locator(".courses")).to_have_count(0)


def test_a_colleagues_model_and_a_past_term_give_way_only_if_agreed(
    visit, address, access, home, tmp_path
):
    run("rules", TERM / "last-term.csv", "--save", tmp_path / "given.json")
    model = (tmp_path / "given.json").read_bytes()
    page = visit(with_key(f"{address}/", access.secret))
    page.locator("input[data-step=load]").set_input_files(tmp_path / "given.json")
    page.get_by_role("link", name="This week", exact=True).click()
    expect(page.locator("[data-screen=students]")).to_be_visible()
    give(page, "week-4")
    keep(page, "Art")
    page.get_by_role("link", name="End of term").click()
    expect(page.locator("[data-screen=review]")).to_be_visible()
    give(page, "results")
    for answer in ("dismiss", "accept"):
        assert (home / "Art.json").read_bytes() == model
        page.once("dialog", lambda dialog, answer=answer: getattr(dialog, answer)())
        page.get_by_role("button", name="Add this term").click()
    expect(page.locator(".offer")).to_contain_text("rest on 48 students")
    asked = page.evaluate(
        """async () => {
          const headers = { "X-Desk": sessionStorage.desk, "X-Secret": localStorage.secret };
          return (await fetch("/at-stake?step=learn", { headers })).text();
        }"""
    )
    assert "the place of results.csv" in asked


def test_names_stay_text_and_deleting_asks_first(visit, download, address, access, home):
    names = pl.Series([*AWKWARD, *(f"Pupil {place}" for place in range(43))])
    book = pl.read_csv(TERM / "week-6.csv").with_columns(Name=names).write_csv().encode()
    page = visit(with_key(f"{address}/", access.secret))
    give(page, {"name": "class.csv", "mimeType": "text/csv", "buffer": book})
    keep(page, "Art")
    for name in AWKWARD:
        open_card(page, name)
        page.locator(".noting [name=text]").fill(name)
        page.get_by_role("button", name="Resolved").click()
        expect(page.locator(".card")).to_be_hidden()
        open_card(page, name)
        expect(page.locator(".card h3")).to_have_text(name)
        page.keyboard.press("Escape")
    cells = {
        it
        for row in csv.reader(io.StringIO(download(page, "/csv").read_bytes().decode()))
        for it in row
    }
    assert "<b>x</b>" in str(cells) and "=1+1" not in cells

    open_card(page, "<b>x</b>")
    for answer in ("dismiss", "accept"):
        assert b"<b>x</b>" in (home / "Art.reducta").read_bytes()
        page.once("dialog", lambda dialog, answer=answer: getattr(dialog, answer)())
        page.get_by_role("button", name="Delete this student").click()
        settled(page)
    expect(page.locator(".lead")).to_contain_text("of 47 students")
    assert b"<b>x</b>" not in (home / "Art.reducta").read_bytes()

    page.get_by_role("link", name="Keep and share").click()
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator(".lists .danger").click()
    expect(page.locator(".lists")).to_contain_text("No list yet")
    page.get_by_role("button", name="Delete this course").click()
    expect(page.locator("[data-screen=home]")).to_be_visible()
    assert list(home.iterdir()) == []
