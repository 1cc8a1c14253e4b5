"""A counsellor's caseload on the page, in a real browser."""

import csv
import io
from pathlib import Path

import polars as pl
from playwright.sync_api import expect
from serving import running

import reducta
from reducta.web.access import Access, with_key

expect.set_options(timeout=60_000)

CASES = Path(__file__).parents[1] / "cases" / "gradebooks"
LONG = CASES / "counsellor-long.csv"


def give(page, *files):
    page.locator("input[data-step=caseload]").first.set_input_files(files)


def test_levels_a_download_and_a_second_week_after_a_restart(visit, download, home, tmp_path):
    later = tmp_path / "later.csv"
    later.write_text(LONG.read_text("utf-8") + "2033003,学生3,4班,化学,9,,,10\n", "utf-8")
    with running(access=(access := Access())) as address:
        page = visit(with_key(f"{address}/", access.secret))
        give(page, LONG)
        expect(page.locator(".lead")).to_contain_text("83 of 200 students")
        page.locator(".limits [name=warning]").fill("Yellow=8 credits; Red=15 credits or 5 courses")
        page.locator(".limits [name=warning]").press("Enter")
        expect(page.locator(".lead")).to_contain_text("5 courses failed): 17 students")
        rows = list(csv.DictReader(io.StringIO(download(page, "/csv").read_text("utf-8-sig"))))
        assert (len(rows), rows[0]["Level"], rows[0]["Failed"]) == (200, "Red", "7")
        page.locator("[data-action='/course/keep'] [name=name]").fill("2023级")
        page.locator("[data-action='/course/keep'] button").click()
        expect(page.locator(".course-name")).to_have_text("2023级")
        page.locator(".limits [name=as_of]").fill("2026-09-01")
        page.locator(".limits [name=as_of]").press("Enter")
        expect(page.locator(".lead")).to_contain_text("2026-09-01")
    with running(access=(access := Access())) as address:
        page = visit(with_key(f"{address}/", access.secret))
        page.get_by_role("button", name="2023级").click()
        expect(page.locator(".course-name")).to_have_text("2023级")
        give(page, later)
        expect(page.locator(".lead")).to_contain_text("学生3 (2033003)")
        expect(page.locator(".limits [name=warning]")).to_have_value(
            "Yellow=8 credits; Red=15 credits or 5 courses"
        )


def test_models_may_be_dropped_with_the_transcript(visit, tmp_path):
    reducta.learn_by(pl.read_csv(LONG).filter(课程名称="体育"), "课程名称").save(tmp_path)
    with running() as address:
        page = visit(f"{address}/")
        give(page, tmp_path / "体育.json", CASES / "counsellor-long-now.csv")
        expect(page.locator(".lead")).to_contain_text("7 courses have no model")
