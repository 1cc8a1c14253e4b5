"""The sheets of an xlsx, xls or ods workbook that hold tables."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl
import python_calamine as calamine

from reducta.errors import LimitError, ReductaError
from reducta.files import cells
from reducta.files.cells import Sheet
from reducta.files.percent_cells import with_percentages
from reducta.files.words import fold
from reducta.messages import Message

MAX_UNPACKED_BYTES = 2**30
_NOTES_SHARE, _NOTES_COLUMNS, _NOTES_ROWS = 0.25, 3, 10  # notes are small, and narrow or short

# The address of a cell with content. Up to column BZ and row 99,999 no sheet is too large.
_CELL = r"""r=["']([A-Za-z]{1,7})([0-9]{1,10})["'](?:[^<>]*[^/<>])?>"""
_FAR_CELL = r"""r=["'](?:[C-Zc-z][A-Za-z]|[A-Za-z]{3,}|[A-Za-z]+[0-9]{5})[0-9]+["']"""


def workbook_sheets(file: str, data: bytes, wanted: Sequence[str], percents: bool) -> list[Sheet]:
    """The wanted sheets, or else those that hold tables. `percents` is as for `read_grids`."""
    with _opening(file):
        if data.startswith(b"PK"):
            _require_modest(file, data)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [_named(file, book.sheet_names, name) for name in wanted] or _tables(file, book)
        sheets, size = [], 0
        for name in dict.fromkeys(names):
            sheet = _load(file, book, name)
            size += sheet.height * sheet.width
            if size > cells.MAX_WORKBOOK_CELLS:
                raise several_sheets(file, names)
            xlsx = data if percents and data.startswith(b"PK") else None
            sheets.append(_cells(sheet, xlsx, named=len(book.sheet_names) > 1))
    return sheets


def several_sheets(file: str, names: Sequence[str]) -> ReductaError:
    """The error for sheets of which one must be chosen."""
    return ReductaError(Message("files.which_sheet", file=file, sheets=names), "sheet", names)


def _cells(sheet: calamine.CalamineSheet, xlsx: bytes | None, *, named: bool) -> Sheet:
    rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
    top = [[cells.cell_text(cell) for cell in row] for row in rows[: cells.TOP_ROWS]]
    row, column = sheet.start or (0, 0)
    name = sheet.name

    def below(start: int) -> list[pl.Series]:
        columns = cells.transpose(rows[start:])
        return with_percentages(xlsx, name, columns, row + start, column) if xlsx else columns

    return Sheet(top, below, name if named else None, row + 1, column)


@contextmanager
def _opening(file: str) -> Iterator[None]:
    try:
        yield
    except (ReductaError, KeyboardInterrupt, SystemExit, TypeError):  # the last is our own fault
        raise
    except calamine.PasswordError as error:
        raise ReductaError(Message("files.password", file=file)) from error
    except BaseException as error:  # a panic in Rust is no Exception, and has no class to import
        raise ReductaError(Message("files.damaged", file=file)) from error


def _require_modest(file: str, data: bytes) -> None:
    """Refuse what would exhaust memory: calamine allocates every cell up to the farthest."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES >> 20
            raise LimitError(Message("files.unpacks_too_large", file=file, limit=limit))
        for part in archive.infolist():
            if part.filename == "xl/workbook.bin":  # xlsb, whose size cannot be told beforehand
                raise ReductaError(Message("files.damaged", file=file))
            if part.filename == "content.xml":
                for table in archive.read(part).split(b"</table:table>"):
                    cells.require_shape(file, *_ods_extent(table), cells.MAX_WORKBOOK_CELLS)
            elif "sheet" in part.filename.lower():
                cells.require_shape(file, *_extent(archive.read(part)), cells.MAX_WORKBOOK_CELLS)


def _ods_extent(xml: bytes) -> tuple[int, int]:
    """The last row and column with content. In ods one element may stand for many."""
    passed = rows = columns = 0
    for row in re.split(rb"<table:table-row\b(?!-)", xml)[1:]:
        passed += max(map(int, re.findall(rb'rows-repeated="(\d+)', row)), default=1)
        if (last := row.rfind(b"office:value-type")) >= 0:
            used = row[: row.find(b">", last)]
            repeats = re.findall(rb'columns-repeated="(\d+)', used)
            written = used.count(b"<table:table-cell") + used.count(b"<table:covered-table-cell")
            rows, columns = passed, max(columns, written + sum(int(n) - 1 for n in repeats))
    return rows, columns


def _extent(xml: bytes) -> tuple[int, int]:
    """The last row and column with content, whatever size the sheet claims to have."""
    text = pl.Series([xml.decode("latin-1")])
    if not text.str.contains(_FAR_CELL).any():
        return 0, 0
    found = text.str.extract_all(_CELL).explode().drop_nulls()
    rows = found.str.extract("([0-9]+)").cast(pl.Int64).unique()
    letters = found.str.slice(3, 7).str.extract("([A-Za-z]+)").str.to_uppercase().unique()
    return max(rows, default=0), max(map(cells.column_number, letters), default=0)


def _visible(book: calamine.CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        and sheet.visible == calamine.SheetVisibleEnum.Visible
    ]


def _named(file: str, names: list[str], wanted: str) -> str:
    """A sheet by its name, in any case, or by its number."""
    wanted = str(wanted)
    matches = [name for name in names if name == wanted]
    matches += [name for name in names if fold(name) == fold(wanted)]
    matches += [name for number, name in enumerate(names, 1) if str(number) == wanted]
    if not matches:
        message = Message("files.no_such_sheet", file=file, sheet=wanted, sheets=names)
        raise ReductaError(message, "sheet", names)
    return matches[0]


def _load(file: str, book: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    cells.require_shape(file, sheet.height, sheet.width, cells.MAX_WORKBOOK_CELLS)
    return sheet


def _tables(file: str, book: calamine.CalamineWorkbook) -> list[str]:
    """The visible sheets that are neither empty nor mere notes."""
    if len(names := _visible(book)) == 1:
        return names
    shapes = {name: ((sheet := _load(file, book, name)).height, sheet.width) for name in names}
    largest = max(names, key=lambda name: shapes[name][0] * shapes[name][1])
    height, width = shapes[largest]

    def is_table(rows: int, columns: int) -> bool:
        slight = columns <= _NOTES_COLUMNS or rows < _NOTES_ROWS
        small = slight and rows * columns <= _NOTES_SHARE * height * width
        return rows > 1 and columns > 1 and not (small and columns < width)

    return [name for name in names if is_table(*shapes[name])] or [largest]
