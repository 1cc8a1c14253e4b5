"""Tables as workbooks and CSV files in which users' text stays text."""

import html
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl
from rustpy_xlsxwriter import FastExcel, Format

from reducta import work
from reducta.errors import LimitError
from reducta.files.formulas import FORMULA, defuse
from reducta.messages import Language, Message
from reducta.views.document import Text
from reducta.views.words import said

MAX_ROWS = 1_048_575  # Excel's limit, less the header
MAX_CELL = 32_767  # characters; Excel's limit

PERCENT = "0%"

_WIDEST = 70
_GUARDS = {'[<0.01]"<1%"': (0, 0.01), '[>0.99]">99%"': (0.99, 1)}  # as `words.percent` has it
_RICH = r"(?s)^<r>.*</r>$"  # the writer puts such a text into the file as XML
_CODED = r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"  # ECMA-376's ST_Xstring


@dataclass(frozen=True)
class Field:
    """A column of a sheet. Text is written as text, whatever it looks like."""

    header: Text
    cells: pl.Series
    style: str = "General"  # Excel's number format


@dataclass(frozen=True)
class Sheet:
    title: Message
    fields: Sequence[Field]


def csv_bytes(sheet: Sheet, lang: Language, header: bool = True) -> bytes:
    """UTF-8 with the mark that Excel needs. An apostrophe disarms what would be a formula."""

    def cells(series: pl.Series) -> pl.Series:
        if series.dtype == pl.String:
            return series.str.replace(FORMULA, "'$1")
        return series.round(4) if series.dtype.is_float() else series

    headers = [defuse(said(field.header, lang)) for field in sheet.fields]
    columns = (cells(field.cells) for field in sheet.fields)
    stream = io.BytesIO()
    pl.DataFrame(dict(zip(headers, columns, strict=True))).write_csv(
        stream,
        include_bom=header,
        include_header=header,
        line_terminator="\r\n",
        quote_style="non_numeric",
    )
    return stream.getvalue()


def xlsx_bytes(sheets: Sequence[Sheet], lang: Language) -> bytes:
    """A workbook with frozen headers and filters, made without temporary files."""
    require_height(max(len(sheet.fields[0].cells) for sheet in sheets))
    work.report(Message("export.writing"))
    stream = io.BytesIO()
    book = FastExcel(stream).freeze(row=1)
    heading = Format().set_bold().set_background_color("#E3F0F4").set_border_bottom("thin")
    for sheet in sheets:
        fields = _by_header(sheet.fields, lang)
        widths = {header: _width(header, field.cells) for header, field in fields.items()}
        book.sheet(
            sheet.title.text(lang),
            pl.DataFrame({header: _cells(field) for header, field in fields.items()}),
            dedupe_strings=True,  # otherwise the rows go through a temporary file
            header_format=heading,
            column_widths=[min(width, _WIDEST) for width in widths.values()],
            column_formats=list(map(_look, fields.values(), widths.values())),
            autofilter=True,
            ignore_errors=list(fields),  # no warning on numbers that are stored as text
            page_setup={"landscape": True, "repeat_rows": 0, "fit_to_pages": (1, 0)},
        )
    book.save()
    return stream.getvalue()


def require_height(rows: int) -> None:
    """Refuse more rows than a workbook holds."""
    if rows > MAX_ROWS:
        raise LimitError(Message("export.too_tall", rows=rows, limit=MAX_ROWS))


def _by_header(fields: Sequence[Field], lang: Language) -> dict[str, Field]:
    """A course may be called as another column is, and then a space tells them apart."""
    named: dict[str, Field] = {}
    for field in fields:
        header = _literal(said(field.header, lang))
        while header in named:
            header += " "
        named[header] = field
    return named


def _cells(field: Field) -> pl.Series:
    if field.cells.dtype != pl.String:
        return field.cells
    texts = field.cells
    if len(rich := texts.str.contains(_RICH).arg_true()):
        texts = texts.clone().scatter(rich, list(map(_literal, texts[rich])))
    if (texts.str.len_chars() > MAX_CELL).any():
        raise LimitError(Message("export.too_long", column=field.header, limit=MAX_CELL))
    return texts


def _literal(text: str) -> str:
    """What looks like the XML of rich text becomes the content of some."""
    if not re.fullmatch(_RICH, text):
        return text
    coded = re.sub(_CODED, lambda it: f"_x{ord(it[0]):04X}_", text)
    return f"<r><t>{html.escape(coded)}</t></r>"


def _width(header: str, cells: pl.Series) -> int:
    """In UTF-8 a Chinese character takes three bytes, and on screen two cells: near enough."""
    longest = (cells.str.len_bytes().max() or 0) if cells.dtype == pl.String else 0
    return max(int(str(longest)), len(header.encode()) + 2) + 2


def _look(field: Field, width: int) -> Format:
    look = Format().set_align("top")
    # Excel shows a long cell of the format "@" as ####, and does not reinterpret one anyway.
    if width > _WIDEST:
        look = look.set_text_wrap()
    elif field.cells.dtype == pl.String:
        return look.set_num_format("@")
    return look.set_num_format(_percent(field.cells) if field.style == PERCENT else field.style)


def _percent(shares: pl.Series) -> str:
    """No share is rounded to 0% or 100%. A format has two conditions only, so none spares a
    plain 0 or 1 from its guard, which is therefore left out where no share needs it."""
    shares = shares.cast(pl.Float64)
    needed = [it for it, span in _GUARDS.items() if shares.is_between(*span, "none").any()]
    return ";".join([*needed, PERCENT])
