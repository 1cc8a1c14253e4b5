import io

import pytest
import xlsxwriter
from sheets import read, refusal

from reducta.files.grid import read_grid
from reducta.files.source import Upload


def workbook(header, marks, shown, code="0%"):
    """A second sheet whose table is off the corner. The marks that are `shown` have the format."""
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        book.add_worksheet("Empty")
        sheet, style = book.add_worksheet("R&D 成绩"), book.add_format({"num_format": code})
        sheet.write_row(2, 1, ["id", header])
        for at, mark in enumerate(marks):
            sheet.write(at + 3, 1, f"S{at}")
            sheet.write(at + 3, 2, mark, style if at in shown else None)
    return Upload("class.xlsx", stream.getvalue())


@pytest.mark.parametrize("code", [9, "0.0%"])
def test_percentages_among_points(code):
    file = workbook("Quiz /10", [1, 0.8, 0.4, 1, 7.5, 9.2, 6, "absent"], {0, 1, 2}, code)
    assert read(file, False).cells[0][:7].tolist() == [10, 8, 4, 1, 7.5, 9.2, 6]
    assert read_grid(file).row(1) == ["S1", "0.8"]  # a decision table keeps its numbers


def test_a_percent_sign_in_quotes_scales_nothing():
    file = workbook("Quiz", [1, 80, 75, 90], {0, 1}, '0"%"')
    assert read(file, False).cells[0].tolist() == [1, 80, 75, 90]


def test_a_whole_column_is_out_of_one_or_asked_about():
    shares = [1, 0.8, 0.4, 0.75, 0.9]
    assert read(workbook("Quiz", shares, range(5)), False).columns[0].maximum == 1
    assert refusal(workbook("Quiz /5", shares, range(5)), needs_outcome=False).setting == "out_of"


def test_a_low_share_without_its_format_is_asked_about():
    assert "0.4 may be" in str(
        refusal(workbook("Quiz", [0.4, 80, 75, 90], ()), needs_outcome=False)
    )
