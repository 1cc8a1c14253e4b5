from datetime import date, timedelta
from pathlib import Path

import polars as pl
import pytest
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

from reducta import ReductaError
from reducta.files.source import Upload
from reducta.school.gradebook import Options
from reducta.school.reading import read_gradebook
from reducta.school.signs import ABSENCES, ACTIVE, signs_by

CASES = Path(__file__).parents[3] / "cases" / "gradebooks"
CLASS = pl.DataFrame(
    {
        "Name": ["Ada Li", "Bo Wu", "Cy Ng"],
        "ID": [55001, 55002, 55003],
        "SIS User ID": ["s1", "s2", "s3"],
        "Quiz": [90, 70, 50],
    }
)
# Present, late, absent and excused.
ROWS = ["PPLP", "APEP", "PAAA"]


def read(book, *join, **options):
    return read_gradebook(book, Options(join=join, **options), needs_outcome=False)


def counted(book, sign=ABSENCES):
    return signs_by(book.activity, book.activity.day).counts[sign].tolist()


def register(headers, symbols):
    cells = dict(zip("PLAE", symbols, strict=True))
    columns = {name: [cells[row[at]] for row in ROWS] for at, name in enumerate(headers)}
    return pl.DataFrame({"Name": CLASS["Name"], **columns}, strict=False)


WEEKS = [f"Week {number}" for number in range(1, 5)]
DATES = ["1 Sep 2026", "8 Sep 2026", "15 Sep 2026", "22 Sep 2026"]


@pytest.mark.parametrize(
    ("headers", "symbols"),
    [
        (WEEKS, "PLAE"),
        (WEEKS, "AVUE"),
        (WEEKS, ["P", "R", "FI", "FJ"]),
        (WEEKS, ["✓", "✓", None, "sick"]),
        (WEEKS, ["√", "迟到", "×", "病假"]),
        (WEEKS, [None, None, "缺", None]),
        (DATES, ["A (2/2)", "V (1/2)", "U (0/2)", "E (1/2)"]),
        (["46266", "46273", "46280", "46287"], ["✓", "✓", "✗", "✓"]),
        (DATES, [1, 1, 0, None]),
        (["24/09", "01/10", "08/10", "15/10"], "PLAE"),
        (["Mon 9/28", "Mon 10/5", "Thu 10/15", "Tue 10/20"], "PLAE"),
        (["9月1日", "9月8日", "9月15日", "9月22日"], ["已签", "教师代签", "未参与", "事假"]),
        (["Mon", "Tue", "Wed", "Thu"], ["present", "late", "absent", "excused"]),
    ],
)
def test_absences_are_counted_in_a_gradebook_and_in_a_joined_register(headers, symbols):
    lessons = register(headers, symbols)
    inside, joined = read(CLASS.join(lessons, "Name")), read(CLASS, lessons.reverse())
    assert counted(inside) == counted(joined) == [0, 1, 3]
    assert [column.name for column in inside.columns] == ["Quiz", "absences"]


@pytest.mark.parametrize(
    ("headers", "symbols"),
    [(WEEKS, [1, 1, 0, 0]), (WEEKS, "ABCE"), (WEEKS, "PPFF"), (["Lab 1", "Lab 2"], "AAEE")],
)
def test_grades_are_no_register(headers, symbols):
    assert read(CLASS.join(register(headers, symbols), "Name")).activity is None


def test_lessons_after_the_day_asked_for_are_not_counted():
    assert counted(read(CLASS, register(DATES, "PLAE"), as_of="2026-09-08")) == [0, 1, 1]
    book = CLASS.join(register(WEEKS, "PLAE"), "Name")
    assert counted(read(book, as_of=14)) == counted(read(book, until="Week 2")) == [0, 1, 1]


def test_canvas_roll_call_joins_by_the_gradebooks_own_id():
    states = {"P": "present", "L": "late", "A": "absent", "E": "present"}
    lines = [
        "Course ID,Teacher ID,Teacher Name,Student ID,Student Name,Class Date,Attendance,Timestamp"
    ]
    for id, row in zip(CLASS["ID"], ROWS, strict=True):
        for day, state in enumerate(row, 1):
            lines.append(
                f"7,3,Tess,{id},Student {id},2026-09-0{day},{states[state]},2026-10-01 10:00 UTC,"
            )
    book = read(CLASS, Upload("roll.csv", "\n".join(lines).encode()))
    assert (counted(book), book.activity.start) == ([0, 1, 3], date(2026, 9, 1))


@pytest.mark.parametrize(
    ("done", "undone"), [("Completed", "Not completed"), ("已完成（及格）", "未完成")]
)
def test_a_completion_report_counts_the_days_on_which_work_was_done(done, undone):
    text = f"""\
,Email address,Page 1,,Quiz 1,
Ada Li,a@example.org,{done},2026-09-01 10:00:00,{done},2026-09-03 10:00:00
Bo Wu,b@example.org,{done},2026-09-02 10:00:00,{undone},
Cy Ng,c@example.org,{undone},,{undone},
"""
    assert counted(read(CLASS, Upload("progress.csv", text.encode())), ACTIVE) == [2, 1, 0]


def test_a_platforms_workbook_has_its_register_on_a_sheet_of_its_own(tmp_path):
    sheets = CalamineWorkbook.from_path(CASES / "chaoxing-sheets.xlsx")
    tables = {
        name: sheets.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in sheets.sheet_names
    }
    ids = read(CASES / "chaoxing-sheets.xlsx").ids
    tables["签到详情统计"] = [["学号/工号", *(f"第{n}次签到" for n in range(1, 7))]] + [
        [id, *["已签"] * 5, "缺勤" if row < 2 else "教师代签"] for row, id in enumerate(ids)
    ]
    with Workbook(tmp_path / "all.xlsx") as workbook:
        for name, rows in tables.items():
            sheet = workbook.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    expected = [1, 1] + [0] * (len(ids) - 2)
    assert counted(read(tmp_path / "all.xlsx")) == expected
    assert counted(read(ids.to_frame("学号"), tmp_path / "all.xlsx")) == expected


@pytest.mark.parametrize("symbols", [[True, True, False, True], [1, 1, 0, 1], "PLAE"])
def test_a_lesson_that_nobody_came_to_was_not_held(symbols):
    to_come = {day: pl.Series([symbols[2]] * 3) for day in ("29 Sep 2026", "6 Oct 2026")}
    book = read(CLASS, register(DATES, symbols).with_columns(**to_come))
    assert (counted(book), book.activity.day) == ([0, 1, 3], 21)


def filled_ahead(headers, held):
    """Of thirty students, three miss each lesson that was held."""
    ids = pl.int_range(30, eager=True)
    cells = {
        name: ((ids % 10 == at) & (at < held)).replace_strict({True: "A", False: "P"})
        for at, name in enumerate(headers)
    }
    return pl.DataFrame({"Student ID": ids + 55_000, **cells})


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d %b", None])
@pytest.mark.parametrize("to_come", [1, 2, 8])
def test_lessons_that_are_filled_in_ahead_were_not_held(spelling, to_come):
    days = [date.today() + timedelta(7 * week - 2) for week in range(-3, to_come + 1)]
    weeks = [f"Week {number}" for number in range(1, len(days) + 1)]
    sheet = filled_ahead([day.strftime(spelling) for day in days] if spelling else weeks, 4)
    found, expected = read(sheet).activity, read(sheet[:, :5]).activity
    if spelling or to_come > 1:
        assert (found.day, found.start) == (expected.day, expected.start)
        assert found.counts["lessons"].sum() == 4 * 30
    else:  # all may well have come to one lesson
        assert found.counts["lessons"].sum() == 5 * 30


def test_lessons_up_to_the_day_asked_for_were_held_though_all_came():
    sheet = filled_ahead([f"Week {number}" for number in range(1, 9)], 4)
    assert read(sheet, as_of=49).activity.counts["lessons"].sum() == 7 * 30


def test_namesakes_in_a_register_may_be_paired_in_their_order():
    twins = pl.col("Name").replace("Cy Ng", "Ada Li")
    book, lessons = CLASS.with_columns(twins), register(DATES, "PLAE").with_columns(twins)
    with pytest.raises(ReductaError, match="same order") as error:
        read(book, lessons)
    assert error.value.choices == ("unknown", "sequence")
    assert counted(read(book, lessons[[1, 0, 2]], namesakes="sequence")) == [0, 1, 3]
    assert str(counted(read(book, lessons[:2], namesakes="sequence"))) == "[nan, 1.0, nan]"
