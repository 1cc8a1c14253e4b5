"""CSV, TSV and their like as a sheet."""

import csv
import io
import re
from contextlib import suppress
from functools import partial
from itertools import islice

import polars as pl

from reducta.errors import ReductaError
from reducta.files import cells
from reducta.files.cells import Row, Sheet
from reducta.messages import Message

_SEPARATORS = ",;\t|，；"
_LARGE = 2**20  # characters from which Polars is quicker than the csv module
_TOP = 2**22  # characters that the first rows may take
_DECLARED = re.compile(r'"?sep=([^"\r\n])"?[\r\n]+', re.IGNORECASE)  # Excel's hint
_SMALL_NUMBER = re.compile(r"(0|[1-9]\d{0,2})(\.\d+)?", re.ASCII)


def delimited_sheet(file: str, text: str) -> Sheet:
    """Split text into cells."""
    if re.match(r"\s*(<[!?a-zA-Z]|\{\s*\"|\[\s*[\[{]|%PDF|\{\\rtf)", text):
        raise ReductaError(Message("files.not_a_table", file=file))
    declared = _DECLARED.match(text)
    if declared:
        text = "\n" + text[declared.end() :]
    separator = declared[1] if declared else _separator(text)
    top = _rows(file, text[:_TOP], separator, cells.TOP_ROWS)
    top_text = [[cells.cell_text(cell) for cell in row] for row in top]
    return Sheet(top_text, partial(_below, file, text, separator, top_text))


def _separator(text: str) -> str:
    lines = [line[:1000] for line in text[: 2**18].splitlines() if line.strip()][:40]
    counts = {mark: sum(mark in line for line in lines) for mark in _SEPARATORS}
    most = max(counts.values())
    if 2 * most < len(lines) and all(" " in line.strip() for line in lines):
        return " "
    usual = [mark for mark, count in counts.items() if count > most / 2] or [","]
    if len(usual) == 1:
        return usual[0]
    from clevercsv import Detector  # a quarter of a second, so only where there is a choice

    dialect = Detector().detect("\n".join(lines), delimiters=usual)
    return (
        dialect.delimiter if dialect and dialect.delimiter else max(usual, key=counts.__getitem__)
    )


def _rows(file: str, text: str, separator: str, count: int | None = None) -> list[list[str]]:
    rows: list[list[str]] = []
    width = 0
    stream = io.StringIO(text, newline="")
    try:
        for row in islice(csv.reader(stream, delimiter=separator, skipinitialspace=True), count):
            rows.append(row)
            width = max(width, len(row))
            cells.require_shape(file, len(rows), width, cells.MAX_WORKBOOK_CELLS)
    except csv.Error as error:
        raise ReductaError(Message("files.open_quote", file=file, row=len(rows) + 1)) from error
    if '"' in text:
        _require_closed_quotes(file, rows, separator, width)
    if '="' in text:  # how exporters make Excel keep leading zeros
        return [[re.sub(r'^="(.*)"$', r"\1", cell) for cell in row] for row in rows]
    return rows


def _require_closed_quotes(file: str, rows: list[list[str]], separator: str, width: int) -> None:
    """A quote that is never closed swallows the rows after it into one cell."""
    for number, row in enumerate(rows, 1):
        for cell in row:
            later_lines = cell.splitlines()[1:]
            if any(line.count(separator) >= max(width - 1, 2) for line in later_lines):
                raise ReductaError(Message("files.open_quote", file=file, row=number))


def _below(file: str, text: str, separator: str, top: list[Row], start: int) -> list[pl.Series]:
    width = max(map(len, top[:start]))
    if len(text) >= _LARGE and (columns := _in_bulk(file, text, separator, top, start)):
        return columns
    rows = _rows(file, text, separator)[start:]
    _require_aligned(file, rows, width, start)
    return cells.transpose(rows)


def _require_aligned(file: str, rows: list[list[str]], width: int, start: int) -> None:
    """A separator inside a cell moves every later cell of its row under the wrong header."""
    padded = 2 * sum(len(row) > width for row in rows) > len(rows)
    for number, row in enumerate(rows, start + 1):
        shifted = len(row) > width and not padded and any(row[1:])
        if shifted or any(cell.strip() for cell in row[width:]):
            message = Message("files.long_row", file=file, row=number, cells=len(row), width=width)
            raise ReductaError(message)


def _in_bulk(file: str, text: str, separator: str, top: list[Row], start: int) -> list[pl.Series]:
    """The columns of a large file, or none if it strays from RFC 4180, as Polars may not."""
    width = max(map(len, top[:start]))
    data = text.encode(errors="replace")
    if len(data) * width > cells.MAX_TEXT_CELLS or len(data) > cells.MAX_ROWS:
        cells.require_shape(file, data.count(b"\n"), width, cells.MAX_TEXT_CELLS)
    opening = text[:_LARGE]
    if not separator.isascii() or separator == " " or "\n" not in opening:
        return []
    if f'{separator} "' in opening or '="' in opening:
        return []
    sample = [row for row in top[start:] if len(row) == width]
    typed = [_plainly_numbers([row[at] for row in sample if row[at]]) for at in range(width)]
    for numeric in (typed, [False] * width):
        schema = {str(at): pl.Float64 if numeric[at] else pl.String for at in range(width)}
        with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException):
            frame = pl.read_csv(
                data,
                has_header=False,
                separator=separator,
                skip_rows=start,
                schema=schema,
                missing_columns="insert",
            )
            return [cells.tidy(column) for column in frame]
    return []


def _plainly_numbers(sample: list[str]) -> bool:
    """Whether a column holds measures. Ids must stay text, to keep their leading zeros."""
    measured = len(set(sample)) < len(sample) or any("." in cell for cell in sample)
    return measured and all(map(_SMALL_NUMBER.fullmatch, sample))
