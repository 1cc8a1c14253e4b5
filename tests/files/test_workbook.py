import datetime
import io
import zipfile

import pytest
from sheets import as_xlsx, example, refusal

from reducta.errors import LimitError
from reducta.files import workbook
from reducta.files.cells import transpose
from reducta.files.grid import read_grid
from reducta.files.source import Upload

NOTES = [["Term", "Spring"], ["Room", "12"]]


def zipped(parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return Upload("class", stream.getvalue())


def edited(file, old, new):
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        return zipped({name: archive.read(name).replace(old, new) for name in archive.namelist()})


def ods(*rows):
    """Rows of (text, times repeated) cells, each row with the times that it is repeated."""
    cell = (
        '<table:table-cell table:number-columns-repeated="{1}" office:value-type="string">'
        "<text:p>{0}</text:p></table:table-cell>"
    )
    table = "".join(
        f'<table:table-row table:number-rows-repeated="{times}">'
        f"{''.join(cell.format(*each) for each in row)}</table:table-row>"
        for row, times in rows
    )
    content = (
        "<office:document-content><office:body><office:spreadsheet>"
        f'<table:table table:name="S">{table}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": content})


def test_the_plain_table_is_taken_and_named():
    grid = read_grid(as_xlsx(Notes=NOTES, Marks=example(), Empty=[]))
    assert (grid.height, str(grid.notes[0])) == (145, "Read the sheet “Marks”.")


def test_two_tables_need_a_choice():
    file = as_xlsx(Large=example(), Small=example()[:9], Notes=NOTES)
    assert refusal(file, read_grid).choices == ("Large", "Small")
    assert read_grid(file, sheet="small").height == read_grid(file, sheet="2").height == 8
    assert refusal(file, read_grid, sheet="Other").setting == "sheet"


def test_cells_read_as_shown_and_keep_their_place():
    grid = read_grid(as_xlsx(S=[[], [None, "id", "a"], [None, 20250001, 7.5], [None, "007", "EX"]]))
    assert [grid.text(0).to_list(), grid.text(1).to_list()] == [["20250001", "007"], ["7.5", "EX"]]
    assert (grid.rows.to_list(), grid.letters) == ([3, 4], ("B", "C"))


def test_a_date_among_numbers_stays_a_date():
    column = transpose([[7.5], [datetime.date(2026, 8, 10)]])[0]
    assert column.to_list() == ["7.5", "2026-08-10"]


def test_ods():
    grid = read_grid(ods(([("id", 1), ("a", 1)], 1), ([("s1", 1), ("5", 1)], 2)))
    assert (grid.header, grid.height) == (("id", "a"), 2)


@pytest.mark.parametrize("far", [b"XFD1048576", b"NAA99999", b"CZ999999"])
def test_a_far_cell_is_refused_though_the_sheet_claims_to_be_small(far):
    file = edited(as_xlsx(S=NOTES), b'r="B2"', b'r="' + far + b'"')
    assert isinstance(refusal(file, read_grid), LimitError)


def test_repeats_in_ods_are_refused():
    assert isinstance(refusal(ods(([("x", 9000)], 10_000)), read_grid), LimitError)


def test_unpacked_size(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 1000)
    assert isinstance(refusal(as_xlsx(S=NOTES), read_grid), LimitError)


def test_an_error_among_numbers_is_shown():
    file = edited(as_xlsx(S=[["a"], [5], [6]]), b'r="A3"><v>6', b'r="A3" t="e"><v>#DIV/0!')
    assert read_grid(file).text(0).to_list() == ["5", "#DIV/0!"]
