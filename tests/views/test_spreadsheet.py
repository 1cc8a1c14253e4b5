"""Workbooks hold users' text as it was given."""

import io

import polars as pl
import pytest
from python_calamine import CalamineWorkbook

from reducta import LimitError, Message
from reducta.views.spreadsheet import MAX_CELL, Field, Sheet, xlsx_bytes

TEXTS = ["=1+1", "{=A1}", "007", " 7 ", "https://example.org", "a < b & c", "_x0041_", "王\n芳"]


def rows_of(*fields):
    data = xlsx_bytes([Sheet(Message("export.members"), fields)], "en")
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


def test_text_stays_text():
    rows = rows_of(*(Field(text, pl.Series([text])) for text in TEXTS))
    assert rows == [TEXTS, TEXTS]


@pytest.mark.parametrize("text", ["<r><t>Ann</t></r>", "<r>A &\nB</r>", "<r>\x01 _x0041_\r</r>"])
def test_the_formats_own_markup_stays_text(text):
    assert rows_of(Field(text, pl.Series([text, "b"]))) == [[text], [text], ["b"]]


def test_columns_of_one_name_are_all_kept():
    header, row = rows_of(*(Field("Name", pl.Series([number])) for number in (1, 2, 3)))
    assert ([cell.strip() for cell in header], row) == (["Name"] * 3, [1, 2, 3])


def test_no_temporary_file_is_needed(monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "missing"))
    assert rows_of(Field("Id", pl.Series(["a"]))) == [["Id"], ["a"]]


def test_a_cell_that_excel_would_cut_is_refused():
    assert rows_of(Field("Id", pl.Series(["名" * MAX_CELL])))[1] == ["名" * MAX_CELL]
    with pytest.raises(LimitError):
        rows_of(Field("Id", pl.Series(["a" * (MAX_CELL + 1)])))
