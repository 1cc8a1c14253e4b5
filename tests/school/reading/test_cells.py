import numpy as np
import polars as pl
import pytest
from sheets import as_csv, as_xlsx, example, names, read, refusal, with_cell, with_column

from reducta.files.cells import tidy
from reducta.files.grid import read_grid
from reducta.school.gradebook import MISSED, Column, Options
from reducta.school.reading.plan import Request, plan_reading
from reducta.school.reading.readers import NumberReader
from reducta.school.reading.sheet import class_sheet


@pytest.mark.parametrize(
    ("text", "points"),
    [
        *[(text, 85) for text in ("85 %", "17/20", "８５", " 85 ", "85,0", "85分", "'85", "b")],
        ("B+", 88),
        ("59.99999999999999", 60),
        ("105", 105),
        *[(text, MISSED) for text in ("", "-", "缺考", "Absent", "未上课")],
    ],
)
def test_what_a_cell_spells(text, points):
    assert read(with_cell(text)).cells[0][0] == points


@pytest.mark.parametrize(
    "text", ["EX", "免修", "缓考", "緩考", "缓考/", "Needs Grading", "Needs Grading(99.00)", "N/A"]
)
def test_unknown_is_neither_zero_nor_missed(text):
    assert np.isnan(read(with_cell(text)).cells[0][0])


@pytest.mark.parametrize("text", ["-999", "999", "850", "8o", "inf", "2026-08-10", "#DIV/0!"])
def test_what_is_no_mark_is_located(text):
    message = str(refusal(with_cell(text, row=4, column=2)))
    assert all(part in message for part in ("class.csv", "row 5", "Quiz2", text))


def test_thousands():
    rows = with_column("Game quiz", lambda n, _: f"{1000 + n * n % 97 * 9.01:,.2f}")
    rows[1][7] = "1,234.56"
    assert read(rows).cells[6][0] == 1234.56
    assert "decimals or thousands" in str(refusal(with_cell("1,234")))


@pytest.mark.parametrize("words", [("Pass", "fail"), ("P", "f"), ("及格", "不及格")])
@pytest.mark.parametrize("pass_mark", [None, 40, "80%"])
def test_passing_words_pass(words, pass_mark):
    book = read(with_column("Lab", lambda n, _: words[n % 2]), pass_mark=pass_mark)
    assert (book.cells[6][:2] < book.columns[6].pass_mark).tolist() == [False, True]


@pytest.mark.parametrize("name", ["50% quiz", "[final]", "=1+1", "a<b", "^a  b$", "*"])
def test_names_stay_as_typed(name):
    book = read(with_cell(name, row=0), outcome="Final")
    assert names(book)[0] == name


@pytest.mark.parametrize("text", ["007", "110101200001011234"])
def test_ids_stay_text(text):
    rows = with_cell(text, column=0)
    assert read(rows).ids[0] == read(as_xlsx(S=rows)).ids[0] == text


def test_rounded_ids_are_refused():
    assert "rounded" in str(refusal(with_cell("1.10101E+17", column=0)))


def test_the_same_id_twice():
    assert "rows 2 and 6" in str(refusal(with_cell("S001", row=5, column=0)))
    assert len(read(example() + example()[1:3]).ids) == 145


def test_namesakes_without_ids_are_two_students():
    book = read("Name,Quiz,Final\nAnn,70,80\nAnn,50,40\nBo,90,90\n")
    assert book.ids.to_list() == ["Ann #2", "Ann #3", "Bo"]


def test_a_plan_applies_to_other_batches():
    plan = plan_reading(class_sheet(read_grid(as_csv(example()))), Request(Options()))
    text, whole = pl.Series(["17/20", None, "oops", "50"]), pl.Series([70, None, -999, 50])
    assert plan.readers[0].read(text).to_list() == [85, MISSED, None, 50]
    assert plan.readers[0].read(whole).to_list() == [70, MISSED, None, 50]
    assert plan.outcome.read(whole).to_list() == [0, -1, None, 1]


def test_a_stray_outside_the_sample_is_found():
    marks = np.random.default_rng(0).integers(0, 101, (30_000, 2))
    marks[12_345, 0] = -999
    assert "row 12346" in str(refusal(pl.DataFrame(marks, ["Quiz", "Final"])))


def test_an_empty_row_without_ids_is_a_student_in_a_frame_and_noted_in_a_file():
    frame = pl.DataFrame({"Quiz 1": [None, 70, None, 50], "Quiz 2": [None, 80, None, 60]})
    assert read(frame, needs_outcome=False).cells[0].tolist() == [MISSED, 70, MISSED, 50]
    assert "one row between" in str(read(frame.write_csv(), needs_outcome=False).notes[-1])


@pytest.mark.parametrize("odd", [7, 7.25, 59.99999999999999, -1, 151, np.nan, np.inf, "nan", "EX"])
def test_a_long_column_is_read_as_a_short_one(odd):
    reader = NumberReader(0, Column("Quiz"), ceiling=150)
    short = tidy(pl.Series([odd, type(odd)(80), None, type(odd)(0)]))
    long = reader.read(pl.concat([short] * 10_000))
    assert long.dtype == pl.Float64 and long.tail(4).equals(reader.read(short))
