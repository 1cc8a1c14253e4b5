"""Decision tables from delimited text, workbooks, ARFF and context files."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl
from numpy.typing import NDArray

from reducta.errors import ReductaError
from reducta.files import arff
from reducta.files.contexts import is_context_file, read_context
from reducta.files.grid import read_grid
from reducta.files.source import File, Upload, file_name, read_bytes, read_text
from reducta.files.words import fold
from reducta.messages import Message
from reducta.rough.data.rows import Missing, find_column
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
    id: str | None = None,
    ignore: Sequence[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    on_note: Callable[[Message], object] = lambda note: None,
) -> DecisionTable:
    """Read a CSV, workbook, ARFF or context file. `?` and an empty cell are missing.

    `decision` is a column's name or index. The `id` column and those in `ignore` are left out. A
    column of nothing but numbers becomes numbers. `on_note` hears what was chosen unasked.
    """
    file = Upload(file_name(path), read_bytes(path))
    frame, weights = _read(file, sheet, encoding, on_note)
    if frame.is_empty():
        raise ReductaError(Message("table.no_rows", file=file.name))
    try:
        if isinstance(decision, str | int):
            decision = _column(decision, frame.columns, "decision")
        names = [ignore] if isinstance(ignore, str) else ignore
        unwanted = {_column(name, frame.columns, "ignore") for name in names}
        unwanted |= {_column(id, frame.columns, "id")} if id else set()
        frame = pl.DataFrame([column for column in frame if column.name not in unwanted])
        return DecisionTable(frame, decision, weights=weights, missing=missing)
    except ReductaError as error:
        message = Message("table.in_file", file=file.name, problem=error.message)
        raise ReductaError(message, error.setting, error.choices) from error


def _read(
    file: Upload, sheet: str | None, encoding: str | None, on_note: Callable[[Message], object]
) -> tuple[pl.DataFrame, NDArray[Any] | None]:
    """The typed columns and, where the format has them, the rows' weights."""
    if is_context_file(file):
        context = read_context(file, encoding=encoding, on_note=on_note)
        crosses = zip(map(str, context.attributes), context.to_numpy().T, strict=True)
        return pl.DataFrame(dict(crosses)), None
    if file.name.lower().endswith(".arff") or arff.OPENING.match(file.data):
        frame, weights = arff.read_arff(file.name, read_text(file, encoding))
        return _each(_whole, frame), _whole(weights).to_numpy()
    grid = read_grid(file, sheet=sheet, encoding=encoding)
    frame = _each(_typed, grid.body)
    for note in (*grid.notes, *filter(None, map(_doubt, frame))):
        on_note(note)
    return frame, None


def _column(wanted: str | int, names: list[str], setting: str) -> str:
    """A column's name as the file spells it. Case and spacing matter only between twins."""
    if isinstance(wanted, str) and wanted not in names:
        alike = [name for name in names if fold(name) == fold(wanted)]
        wanted = alike[0] if len(alike) == 1 else wanted
    return names[find_column(wanted, names, setting)]


def _each(change: Callable[[pl.Series], pl.Series], frame: pl.DataFrame) -> pl.DataFrame:
    """Change columns without their names, as Polars takes one like `^a$` for a pattern."""
    return pl.DataFrame({column.name: change(column.alias("")) for column in frame})


def _typed(column: pl.Series) -> pl.Series:
    """A column as numbers, if every cell that is there plainly is one."""
    if column.dtype != pl.String:
        return _whole(column)
    cells = column.str.normalize("NFKC").replace("?", None)  # as in full-width digits
    commas = cells.filter(cells.str.contains(_DECIMAL_COMMA))
    if not commas.str.contains(_THOUSANDS).all():
        cells = cells.str.replace(",", ".", literal=True)
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count() or cells.str.contains(_CODE).any():
        return column.str.normalize("NFC")
    return _whole(numbers.fill_nan(None))


def _doubt(column: pl.Series) -> Message | None:
    """What may be a slip in a column of text. It stays as typed: `Aa` and `aa` can differ."""
    if column.dtype != pl.String:
        return None
    texts = column.alias("").unique(maintain_order=True).replace("?", None).drop_nulls()
    words = texts.filter(texts.cast(pl.Float64, strict=False).is_null())
    if 0 < 4 * len(words) < len(texts):
        return Message("table.nearly_numbers", name=column.name, value=words[0])
    folded = texts.str.to_lowercase()
    if folded.n_unique() == len(texts):
        return None
    twins = texts.filter(folded == folded.filter(folded.is_duplicated())[0])
    return Message("table.case_twins", name=column.name, one=twins[0], other=twins[1])


def _whole(column: pl.Series) -> pl.Series:
    """Integers in place of floats that are all whole."""
    if not column.dtype.is_float():
        return column
    whole = column.cast(pl.Int64, strict=False)
    return whole if whole.eq_missing(column).all() else column
