"""The cells that an xlsx sheet shows as percentages. calamine gives 85% as 0.85, with no format."""

import io
import posixpath
import re
import zipfile
from contextlib import suppress
from xml.etree.ElementTree import ParseError, fromstring

import polars as pl

from reducta.files.cells import as_text, column_letters

_BUILT_IN = {"9", "10"}  # the ids of the formats 0% and 0.00% (ECMA-376, 18.8.30)
_LITERAL = r'"[^"]*"|[\\_*].'  # in a format, where a percent sign scales nothing
_HIGHEST_SHARE = 1.5  # of a mark with extra credit
_DIGITS = 9


def with_percentages(
    data: bytes, sheet: str, columns: list[pl.Series], row: int, column: int
) -> list[pl.Series]:
    """Columns with such cells spelled out, where they stand among plain numbers.

    The first cell is at `row` and `column`, from 0. A column of nothing but percentages stays.
    """
    with suppress(KeyError, ParseError), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if not (styles := _percent_styles(archive)):
            return columns
        numbers = [cells.cast(pl.Float64, strict=False) for cells in columns]
        shares = [it.is_between(0, _HIGHEST_SHARE, "right") for it in numbers]
        points = [it > _HIGHEST_SHARE for it in numbers]
        mixed = [at for at in range(len(columns)) if shares[at].any() and points[at].any()]
        formatted = _addresses(archive, sheet, styles) if mixed else pl.DataFrame()
        for at in mixed:
            rows = formatted.filter(letters=column_letters(column + at))["row"] - 1 - row
            shown = pl.int_range(len(numbers[at]), eager=True).is_in(rows.implode())
            if (points[at] & ~shown).any() and (spelled := shares[at] & shown).any():
                texts = as_text((100 * numbers[at]).round(_DIGITS)) + "%"
                columns[at] = texts.zip_with(spelled.fill_null(False), as_text(columns[at]))
    return columns


def _addresses(archive: zipfile.ZipFile, sheet: str, styles: list[str]) -> pl.DataFrame:
    """The `letters` and `row` of each cell that has one of the styles."""
    xml = pl.Series([archive.read(_part_of(archive, sheet)).decode("latin-1")])
    tags = xml.str.extract_all(rf'<(?:\w+:)?c [^>]*\bs="(?:{"|".join(styles)})"[^>]*>').explode()
    found = tags.str.extract_groups(r'\br="(?<letters>[A-Z]+)(?<row>[0-9]{1,7})"')
    return found.struct.unnest().cast({"row": pl.Int64})


def _percent_styles(archive: zipfile.ZipFile) -> list[str]:
    xml = archive.read("xl/styles.xml")
    if not re.search(rb'%|numFmtId="(9|10)"', xml):
        return []
    styles = fromstring(xml)
    formats = _BUILT_IN | {
        it.get("numFmtId")
        for it in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in re.sub(_LITERAL, "", it.get("formatCode", ""))
    }
    cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return [str(at) for at, style in cell_styles if style.get("numFmtId") in formats]


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    """The file in the archive that holds a sheet."""
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    ids = [
        v for it in sheets if it.get("name") == sheet for k, v in it.items() if k.endswith("}id")
    ]
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = (link.get("Target", "") for link in links if link.get("Id") in ids)
    return posixpath.normpath(posixpath.join("/xl", next(targets, "")))[1:]
