"""Cells on their way from a file's rows to columns, and the limits on how many there may be."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import isnan

import polars as pl

from reducta.errors import LimitError
from reducta.messages import Message

MAX_ROWS = 20_000_000
MAX_COLUMNS = 10_000
MAX_TEXT_CELLS = 500_000_000
MAX_WORKBOOK_CELLS = 20_000_000
TOP_ROWS = 200  # the header is sought among these

BLANKS = " \t\r\n\xa0\u3000\u200b\ufeff\u202f\u2009\u200e\u200f"

Row = Sequence[str]


@dataclass(frozen=True)
class Sheet:
    """A sheet whose header is yet to be found."""

    top: Sequence[Row]  # its first rows, as text
    below: Callable[[int], list[pl.Series]]  # the columns from a row on
    name: str | None = None
    first_row: int = 1
    first_column: int = 0


def cell_text(value: object) -> str:
    """A cell as a spreadsheet shows it.

    >>> cell_text(7.0), cell_text(" 007 "), cell_text(None)
    ('7', '007', '')
    """
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip(BLANKS)


def as_text(column: pl.Series) -> pl.Series:
    """Any column as text, with whole numbers written without a point."""
    if not column.dtype.is_float():
        return column.cast(pl.String)
    whole = column.cast(pl.Int64, strict=False)
    return whole.cast(pl.String).zip_with((whole == column).fill_null(False), column.cast(str))


def tidy(column: pl.Series) -> pl.Series:
    """A column of numbers or of trimmed text, in which every empty cell is null."""
    if column.dtype.is_integer():
        return column
    if column.dtype == pl.Float64:
        return column.fill_nan(None) if isnan(column.sum()) else column
    if column.dtype.is_numeric() and (column.floor() == column).all():
        return tidy(column.rechunk().cast(pl.Float64))
    if column.dtype.is_numeric():  # by way of its digits, lest a 32-bit 0.6 fall short of 0.6
        values = column.unique()
        return tidy(column.replace_strict(values, values.cast(pl.String).cast(pl.Float64)))
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Duration, pl.Binary):
        return _column([", ".join(map(str, v)) if type(v) is list else v for v in column.to_list()])
    return column.cast(pl.String).str.strip_chars(BLANKS).replace("", None)


def end_to_end(columns: Sequence[pl.Series]) -> pl.Series:
    """Columns as one, of text unless they are of one type."""
    alike = len({column.dtype for column in columns}) == 1
    return pl.concat(columns if alike else map(as_text, columns), rechunk=True)


def transpose(rows: Sequence[Sequence[object]]) -> list[pl.Series]:
    """Rows of any lengths as tidy columns."""
    width, cells = max(map(len, rows), default=0), list[object]()
    for row in rows:  # twice as quick as zip, which makes an iterator for each row
        cells += row if len(row) == width else [*row, *[None] * (width - len(row))]
    return [_column(cells[at::width]) for at in range(width)]


def _column(cells: Sequence[object]) -> pl.Series:
    if isinstance(next((cell for cell in cells if cell is not None), None), float):
        with suppress(TypeError, ValueError):  # text, a date or an error among the numbers
            numbers = pl.Series(cells, dtype=pl.Float64)
            values = numbers.to_numpy()
            (doubtful,) = ((values == 0) | (values == 1)).nonzero()  # Polars makes TRUE a 1
            if bool not in {type(cells[at]) for at in doubtful.tolist()}:
                return tidy(numbers)
        cells = [str(cell).upper() if isinstance(cell, bool) else cell for cell in cells]
    return pl.Series([cell_text(cell) or None for cell in cells], dtype=pl.String)


def require_shape(file: str, rows: int, columns: int, most_cells: int) -> None:
    """Refuse a table that is past the limits."""
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > most_cells:
        limits = {"most_rows": MAX_ROWS, "most_columns": MAX_COLUMNS, "most_cells": most_cells}
        message = Message("files.too_many_cells", file=file, rows=rows, columns=columns, **limits)
        raise LimitError(message)


def column_number(letters: str) -> int:
    """A column's place in a spreadsheet, from 1.

    >>> column_number("AB")
    28
    """
    return sum((ord(letter) - ord("A") + 1) * 26**at for at, letter in enumerate(letters[::-1]))


def column_letters(index: int) -> str:
    """A spreadsheet's name for a column.

    >>> column_letters(0), column_letters(27)
    ('A', 'AB')
    """
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
