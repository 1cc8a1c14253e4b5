"""Decision tables from delimited text, workbooks, ARFF and context files."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl
from numpy.typing import NDArray

from reducta.errors import ReductaError
from reducta.files import arff
from reducta.files.cells import TOP_ROWS
from reducta.files.contexts import read_context
from reducta.files.formats import format_of
from reducta.files.grid import distinct_names, read_grid
from reducta.files.headerless import NO_NUMBER, starts_with_data, with_first_row
from reducta.files.numbers import as_numbers, decimal_sign, numbers_if_all
from reducta.files.printed import unfenced
from reducta.files.source import File, Upload, file_name, read_bytes, read_text
from reducta.files.words import fold
from reducta.messages import Message
from reducta.rough.data.checks import find_column
from reducta.rough.data.rows import Missing
from reducta.rough.table import DecisionTable

# Leading zeros mark a code, and a float cannot tell longer runs of digits apart.
_CODE = r"^[-+]?(0\d|\d{16})"
# Among measurements these are missing too. Among a few codes, "-" is one of them.
_NO_MEASURE = [*NO_NUMBER, "-", "--", "–", "—", "."]
_UNITS = ("%", "$", "€", "£", "¥")
_MEASURED, _FEW_WORDS = 12, 3  # over so many different numbers, so few words are slips
_ROWS_PER_LABEL = 5  # from which numbers may be labels, as those of chromosomes are
_NUMBERS_PER_STRAY = 4  # values for each word, above which a column was meant to be numbers


def read_table(
    path: File,
    decision: Any = None,
    *,
    missing: Missing = "value",
    id: str | None = None,
    ignore: Sequence[str] = (),
    header: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    on_note: Callable[[Message], object] = lambda note: None,
) -> DecisionTable:
    """Read a decision table from a file. `?` and an empty cell are missing.

    A column of nothing but numbers becomes numbers, and in it `NA` and `NULL` are missing too.

    Args:
        path: A CSV, workbook, ARFF or context file.
        decision: The decision column's name or index, if there is one.
        missing: How a missing value compares with others, as for `DecisionTable`.
        id: A column of row names, which is left out.
        ignore: Further columns to leave out.
        header: Whether the first row holds names; by default, unless it is like the other rows.
        sheet: A workbook's sheet, by name or number.
        encoding: A text file's encoding; by default it is detected.
        on_note: Hears what was chosen unasked.

    Returns:
        The `DecisionTable`, with the rows' weights if the file has any.

    >>> len(read_table(Upload("flu.csv", b"fever,flu\\nyes,yes\\nno,no"), "flu"))
    2
    """
    file = unfenced(Upload(file_name(path), read_bytes(path)))
    named = {fold(name) for name in (decision, id) if isinstance(name, str)}
    frame, weights = _read(file, header, named, sheet, encoding, on_note)
    if frame.is_empty():
        raise ReductaError(Message("table.no_rows", file=file.name))
    try:
        if isinstance(decision, str | int):
            decision = _column(decision, frame.columns, "decision")
        names = [ignore] if isinstance(ignore, str) else ignore
        unwanted = {_column(name, frame.columns, "ignore") for name in names}
        unwanted |= {_column(id, frame.columns, "id")} if id else set()
        first = frame[:, 0]
        if _holds_row_names(first) and first.name not in unwanted and first.name != str(decision):
            on_note(Message("table.row_names"))
            unwanted.add(first.name)
        frame = pl.DataFrame([column for column in frame if column.name not in unwanted])
        for column in frame if format_of(file, file.data) != "arff" else ():
            _require_numbers(column)
        return DecisionTable(frame, decision, weights=weights, missing=missing)
    except ReductaError as error:
        message = Message("table.in_file", file=file.name, problem=error.message)
        raise ReductaError(message, error.setting, error.choices) from error


def _read(
    file: Upload,
    header: bool | None,
    named: set[str],
    sheet: str | None,
    encoding: str | None,
    on_note: Callable[[Message], object],
) -> tuple[pl.DataFrame, NDArray[Any] | None]:
    """The typed columns and, where the format has them, the rows' weights."""
    kind = format_of(file, file.data)
    if kind == "context":
        context = read_context(file, encoding=encoding, on_note=on_note)
        crosses = zip(map(str, context.attributes), context.to_numpy().T, strict=True)
        return pl.DataFrame(dict(crosses)), None
    if kind == "arff":
        frame, weights = arff.read_arff(file.name, read_text(file, encoding))
        return _each(_whole, frame), _whole(weights).to_numpy()
    grid = read_grid(
        file, sheet=sheet, encoding=encoding, header=header is not False, row_names=True
    )
    if header is None and (grid.header_is_data or starts_with_data(grid, named)):
        on_note(Message("files.first_row_is_data", file=file.name))
        grid = with_first_row(file, grid, sheet, encoding)
    frame = _each(_typed, grid.body)
    for note in (*grid.notes, *filter(None, map(_possible_slip, frame))):
        on_note(note)
    return frame, None


def _holds_row_names(first: pl.Series) -> bool:
    """R and pandas write them first, under no header. As an attribute they would explain all."""
    return first.name == distinct_names([""], "A")[0] and first.n_unique() == len(first)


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
    gaps = _NO_MEASURE if column.n_unique() > _MEASURED else NO_NUMBER
    cells = column.str.normalize("NFKC").replace(gaps, None)  # as in full-width digits
    numbers = numbers_if_all(_without_unit(cells))
    if numbers.dtype == pl.String or cells.str.contains(_CODE).any():
        return column.str.normalize("NFC")
    return _whole(numbers.fill_nan(None))


def _without_unit(cells: pl.Series) -> pl.Series:
    """Cells such as "45%" or "$12" as bare numbers, if all have the same sign."""
    first = cells.drop_nulls().first()
    unit = next((it for it in _UNITS if it in str(first)), None)
    if unit and cells.str.contains(unit, literal=True).all():
        return cells.str.replace(unit, "", literal=True).str.strip_chars()
    return cells


def _require_numbers(column: pl.Series) -> None:
    """A slip must not turn measurements into labels, each with a rule of its own."""
    if column.dtype != pl.String:
        return
    cells = column.alias("").replace(_NO_MEASURE, None).drop_nulls()
    texts = cells.unique(maintain_order=True)
    words = texts.filter(as_numbers(texts, ".").is_null() & as_numbers(texts, ",").is_null())
    measured = len(texts) - len(words) > _MEASURED and not texts.str.contains(_CODE).any()
    if not measured or len(words) > _FEW_WORDS:
        return
    lone = cells.filter(cells.is_in(words.implode())).is_unique().any()
    if lone or words.is_empty() or len(cells) < _ROWS_PER_LABEL * len(texts):
        odd = [*words, *texts.filter(texts.str.contains(",")), *texts][0]
        raise ReductaError(Message("table.not_all_numbers", name=column.name, value=odd))


def _possible_slip(column: pl.Series) -> Message | None:
    """What may be a slip in a column of text. It stays as typed: `Aa` and `aa` can differ."""
    if column.dtype != pl.String:
        return None
    texts = column.alias("").unique(maintain_order=True).replace("?", None).drop_nulls()
    words = texts.filter(as_numbers(texts, decimal_sign(texts.head(TOP_ROWS))).is_null())
    if 0 < _NUMBERS_PER_STRAY * len(words) < len(texts):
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
