"""An observation sheet with a row for each entry and a plain name for each column."""

from dataclasses import replace

import polars as pl

from reducta.errors import Question, ReductaError
from reducta.files.grid import Grid, distinct_names, plain_grid
from reducta.files.ticks import tick
from reducta.files.words import fold
from reducta.messages import Message
from reducta.school.gradebook import Options
from reducta.school.reading.fields import Field
from reducta.school.reading.roster import NAME_LISTS, Roster
from reducta.school.reading.sheet import ClassSheet, class_sheet
from reducta.school.reading.survey.roles import why_background
from reducta.school.reading.survey.wording import bluntly, is_just, question, says, tone
from reducta.school.reading.vocabulary import is_a, listed, mentions

_SEEN = 200  # rows that show which way a sheet runs
_WORRIES = 0.3  # of the names of traits hold a word of worry; hardly any of the students' do
_REVISITS = 0.2  # of a dated sheet's rows repeat a name: too many for namesakes


def observation_sheet(grid: Grid, options: Options) -> ClassSheet:
    """Turn the sheet round if its students run across, and shorten its questions."""
    grid = _under_questions(grid)
    layout = options.layout or _layout(grid)
    if layout == "columns" and len(grid.header) > 1:
        grid = _turned(grid)
    elif layout == "headerless":
        grid = _with_first_row(grid)
    sheet = class_sheet(_with_empty_rows(grid))
    names = distinct_names([_short_name(field, sheet) for field in sheet.fields], grid.letters)
    fields = [replace(field, name=name) for field, name in zip(sheet.fields, names, strict=True)]
    # Microsoft Forms fills in the name and the address of an anonymous reply with this word.
    for field in fields:
        if [*map(fold, field.texts)] in (["anonymous"], ["匿名"]):
            fields[field.at] = replace(field, role="extra")
    return replace(sheet, fields=tuple(fields))


def _under_questions(grid: Grid) -> Grid:
    """Qualtrics heads columns with codes, then with the questions, and in CSV with import ids."""
    if "ResponseId" not in grid.header:
        return grid
    opening = grid.text(grid.header.index("ResponseId")).head(2).fill_null("")
    above = sum(it == "Response ID" or it.startswith('{"ImportId"') for it in opening)
    if "Response ID" not in opening:
        return grid
    cells = [grid.text(at) for at in range(len(grid.header))]
    columns = [(it[0] or code, it[above:]) for code, it in zip(grid.header, cells, strict=True)]
    return replace(plain_grid(grid.source, columns, grid.rows[above:]), notes=grid.notes)


def _short_name(field: Field, sheet: ClassSheet) -> str:
    if not is_a(field.stem, "id", *NAME_LISTS) and is_a(bluntly(field.name), "id", *NAME_LISTS):
        return bluntly(field.name)
    short = question(field.name)
    # Two grids may have the same rows, and then only their questions tell them apart.
    twins = short != field.name and sum(short in other.name for other in sheet.fields) > 1
    alike = twins and sum(question(other.name) == short for other in sheet.fields) > 1
    return " ".join(field.name.split()) if alike else short


def _layout(grid: Grid) -> str:
    if len(grid.header) < 2 or any(is_a(bluntly(it), "id", *NAME_LISTS) for it in grid.header):
        return "rows"
    first, *others = ([*filter(None, grid.text(at).head(_SEEN))] for at in range(len(grid.header)))
    labelled = len(set(first)) == len(first) > 0 and all(tick(text) is None for text in first)
    worries = [sum(map(bool, map(tone, it))) / max(len(it), 1) for it in (first, grid.header[1:])]
    ticked = all(tick(text) is not None for column in others for text in column)
    by_words = ticked and worries[0] >= _WORRIES and worries[1] < _WORRIES / 3
    if labelled and (by_words or (says(grid.header[0], "traits") and not worries[1])):
        return "columns"
    # A header is not among its own column's cells, as the first student's traits would be.
    for name, cells in zip(grid.header[1:], others, strict=True):
        if name and sum(fold(name) in fold(cell) for cell in cells) and name in _entries(cells):
            message = Message("survey.is_header", file=grid.source, cells=grid.header[:3])
            choices = ("headerless", "rows")
            raise ReductaError.asking([Question("layout", message, choices, "headerless")])
    return "rows"


def _entries(cells: list[str]) -> set[str]:
    return {*cells, *(item.strip() for cell in cells for item in cell.replace(",", ";").split(";"))}


def _turned(grid: Grid) -> Grid:
    body = pl.DataFrame({str(at): grid.text(at) for at in range(1, len(grid.header))})
    traits = zip(grid.text(0).fill_null(""), body.transpose(), strict=True)
    rows = pl.int_range(2, body.width + 2, eager=True)
    turned = plain_grid(grid.source, [("Student", pl.Series(grid.header[1:])), *traits], rows)
    return replace(turned, notes=(*grid.notes, Message("survey.turned")))


def _with_first_row(grid: Grid) -> Grid:
    """Its columns go by their letters."""
    columns = [
        (letter, pl.concat([pl.Series([cell or None], dtype=pl.String), grid.text(at)]))
        for at, (letter, cell) in enumerate(zip(grid.letters, grid.header, strict=True))
    ]
    columns[0] = "Student", columns[0][1]
    rows = pl.concat([grid.rows.head(1) - 1, grid.rows])
    return replace(plain_grid(grid.source, columns, rows), notes=grid.notes)


def _with_empty_rows(grid: Grid) -> Grid:
    """In a sheet of nothing but ticks and empty cells, that is how a student with no tick looks."""
    rows = grid.rows
    spaced = rows.diff() > 1
    # A gap after every row is only double spacing.
    if not rows.is_sorted() or len(grid.sheets) > 1 or not spaced.any() or spaced.all():
        return grid
    if not all(tick(it) for at in range(len(grid.header)) for it in grid.text(at).unique() if it):
        return grid
    whole = pl.int_range(rows[0], rows[-1] + 1, dtype=pl.Int64, eager=True)
    places = whole.replace_strict(rows, range(len(rows)), default=None)
    note = Message("survey.empty_rows", count=places.null_count())
    columns = tuple(column.gather(places) for column in grid.columns)
    return replace(grid, columns=columns, rows=whole, origins=(), notes=(*grid.notes, note))


def spelled_alike(ids: pl.Series) -> pl.Series:
    """Ids or names without the case and spacing in which a log's entries may differ."""
    return ids.str.to_lowercase().str.replace_all(r"\s+", " ")


def log_roster(
    sheet: ClassSheet, roster: Roster, layout: str | None
) -> tuple[Roster | None, list[Question]]:
    """Who each entry is about, if the sheet is a dated log in which students come up again."""
    dates = [field for field in sheet.fields if field.has_dates or mentions(field.stem, "date")]
    if not roster.fields or not (dates or layout == "log"):
        return None, []
    of_entries = roster.id and (roster.id.counts_rows or mentions(roster.id.stem, "date"))
    if roster.id and not (of_entries and roster.names):
        return roster if roster.read(sheet.grid)[0].is_duplicated().any() else None, []
    by_name = replace(roster, id=None)
    names = by_name.read(sheet.grid)[0]
    again = names.filter(~spelled_alike(names).is_first_distinct())
    repeats = len(again) / sheet.grid.height
    if layout == "rows" or not repeats:
        return None, []
    if layout == "log" or repeats >= _REVISITS:
        return by_name, []
    # A survey tool dates every reply, and neither a birthday nor one day for all makes a log.
    logged = (it for it in dates if not (is_just(it.name, "bookkeeping") or why_background(it)))
    if not any(len(field.texts) > 1 for field in logged):
        return None, []
    repeated = listed(again.unique(maintain_order=True).to_list())
    message = Message("survey.log_or_namesakes", file=sheet.grid.source, names=repeated)
    return None, [Question("layout", message, ("log", "rows"), "log")]
