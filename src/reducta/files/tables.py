"""Decision tables from delimited text, workbooks and ARFF."""

from typing import Any

import polars as pl

from reducta.errors import ReductaError
from reducta.files import arff
from reducta.files.grid import read_grid
from reducta.files.source import File, Upload, file_name, read_bytes, read_text
from reducta.files.words import fold
from reducta.messages import Message
from reducta.rough.rows import Missing
from reducta.rough.table import DecisionTable

# Leading zeros mark a code, and a float cannot tell longer runs of digits apart.
_CODE = r"^[-+]?(0\d|\d{16})"
_DECIMAL_COMMA = r"^[-+]?\d+,\d+$"
_THOUSANDS = r"^[-+]?[1-9]\d{0,2},\d{3}$"


def read_table(
    path: File,
    decision: Any = None,
    *,
    missing: Missing = "value",
    sheet: str | None = None,
    encoding: str | None = None,
) -> DecisionTable:
    """Read a CSV, workbook or ARFF file. `?` and an empty cell are missing.

    `decision` is a column's name or index. A column of nothing but numbers becomes numbers.
    """
    return open_table(path, decision, missing=missing, sheet=sheet, encoding=encoding)[0]


def open_table(
    path: File,
    decision: Any = None,
    *,
    missing: Missing = "value",
    sheet: str | None = None,
    encoding: str | None = None,
) -> tuple[DecisionTable, tuple[Message, ...]]:
    """As `read_table`, with notes on the sheet that was chosen and the rows left out."""
    file = Upload(file_name(path), read_bytes(path))
    notes: tuple[Message, ...] = ()
    weights = None
    if file.name.lower().endswith(".arff") or arff.OPENING.match(file.data):
        frame, amounts = arff.read_arff(file.name, read_text(file, encoding))
        frame, weights = pl.DataFrame(list(map(_whole, frame))), _whole(amounts).to_numpy()
    else:
        grid = read_grid(file, sheet=sheet, encoding=encoding)
        frame, notes = pl.DataFrame(list(map(_typed, grid.body))), grid.notes
    if frame.is_empty():
        raise ReductaError(Message("table.no_rows", file=file.name))
    try:
        table = DecisionTable(frame, _spelled(decision, frame), weights=weights, missing=missing)
    except ReductaError as error:
        message = Message("table.in_file", file=file.name, problem=error.message)
        raise ReductaError(message, error.setting, error.choices) from error
    return table, notes


def _spelled(decision: Any, frame: pl.DataFrame) -> Any:
    """A name as the file spells it, if it differs from just one in case or spacing."""
    if not isinstance(decision, str) or decision in frame.columns:
        return decision
    alike = [name for name in frame.columns if fold(name) == fold(decision)]
    return alike[0] if len(alike) == 1 else decision


def _typed(column: pl.Series) -> pl.Series:
    """A column as numbers, if every cell that is there plainly is one."""
    if column.dtype != pl.String:
        return _whole(column)
    cells = column.replace("?", None)
    commas = cells.filter(cells.str.contains(_DECIMAL_COMMA))
    if not commas.str.contains(_THOUSANDS).all():
        cells = cells.str.replace(",", ".", literal=True)
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count() or cells.str.contains(_CODE).any():
        return column
    return _whole(numbers)


def _whole(column: pl.Series) -> pl.Series:
    """Integers in place of floats that are all whole."""
    if not column.dtype.is_float():
        return column
    whole = column.cast(pl.Int64, strict=False)
    return whole if whole.eq_missing(column).all() else column
