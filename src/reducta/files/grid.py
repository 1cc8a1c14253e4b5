"""Any file or frame as a header and columns of cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import polars as pl

from reducta.errors import ReductaError
from reducta.files.cells import Row, Sheet, as_text, cell_text, column_letters, tidy
from reducta.files.delimited import delimited_sheet
from reducta.files.forks import require_threads
from reducta.files.formats import format_of
from reducta.files.header import Header, count_footers, find_header
from reducta.files.numbers import numbers_if_all
from reducta.files.printed import unfenced, unruled
from reducta.files.source import Source, Upload, file_name, read_bytes, read_text
from reducta.frames import is_frame, library_of, to_polars
from reducta.messages import Message


@dataclass(frozen=True, eq=False)
class Grid:
    """A table without its titles, footers, empty rows and nameless empty columns.

    A column is trimmed text, or numbers where the source is typed or large; `text` gives either
    as text. Every empty cell is null.
    """

    source: str  # the file's name, for messages
    header: tuple[str, ...]  # as typed, so a name may be empty or stand twice
    columns: tuple[pl.Series, ...]
    rows: pl.Series  # each row's number in the file
    letters: tuple[str, ...]  # each column's letters in a spreadsheet
    parts: tuple[tuple[str, str], ...]  # per column: the merged cell above its name, and its name
    titles: tuple[Row, ...] = ()  # the rows above the header
    notes: tuple[Message, ...] = ()  # what was chosen or left out
    sheets: tuple[str, ...] = ()  # those that it was read from, in a workbook of several
    origins: tuple[pl.Series, ...] = ()  # per column, where its cells were, if not in `rows`
    annexes: tuple["Grid", ...] = ()  # other sheets of the workbook that go with it

    @property
    def height(self) -> int:
        """The number of rows under the header."""
        return len(self.rows)

    @property
    def names(self) -> list[str]:
        """The header, with letters for a name that is empty or stands twice."""
        return distinct_names(self.header, self.letters)

    @property
    def header_is_data(self) -> bool:
        """Whether the header is all numbers, and not ascending as numbered names would be."""
        numbers = numbers_if_all(pl.Series(self.header, dtype=pl.String))
        numeric = numbers.dtype.is_float() and not numbers.has_nulls()
        return numeric and bool((numbers.diff() <= 0).any())

    @property
    def body(self) -> pl.DataFrame:
        """The cells under `names`."""
        return pl.DataFrame(dict(zip(self.names, self.columns, strict=True)))

    def text(self, column: int) -> pl.Series:
        """A column as text."""
        return as_text(self.columns[column])

    def row(self, at: int) -> list[str]:
        """A row as text."""
        return [cell_text(column[at]) for column in self.columns]

    def rows_of(self, column: int) -> pl.Series:
        """Where in the file each cell of a column stands, for a message."""
        return self.origins[column] if self.origins else self.rows

    def filter(self, keep: pl.Series) -> "Grid":
        """The rows where `keep` is true."""
        if keep.all():
            return self
        columns = tuple(column.filter(keep) for column in self.columns)
        origins = tuple(column.filter(keep) for column in self.origins)
        return replace(self, columns=columns, rows=self.rows.filter(keep), origins=origins)


def distinct_names(names: Sequence[str], letters: Sequence[str]) -> list[str]:
    """Names that tell the columns apart.

    >>> distinct_names(["", "Quiz", "Quiz"], "ABC")
    ['[A]', 'Quiz', 'Quiz [C]']
    """
    result: dict[str, None] = {}
    for name, letter in zip(names, letters, strict=True):
        while not name or name in result:
            name = f"{name} [{letter}]".lstrip()
        result[name] = None
    return list(result)


def read_grid(
    source: Source,
    *,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    header: bool = True,
    row_names: bool = False,
) -> Grid:
    """Read delimited text, a workbook, ARFF or a data frame. The grid may have no rows.

    Without a `header`, every filled row of a sheet is data, and columns go by their letters. With
    `row_names`, the header may lack a cell over them.
    """
    names = [str(sheet)] if isinstance(sheet, str | int) else sheet or ()
    first, *others = grids = read_grids(
        source, sheets=names, encoding=encoding, header=header, row_names=row_names, percents=False
    )
    if others:
        from reducta.files.workbook import several_sheets

        raise several_sheets(first.source, [grid.sheets[0] for grid in grids])
    return first


def read_grids(
    source: Source,
    *,
    sheets: Sequence[str],
    encoding: str | None,
    header: bool = True,
    row_names: bool = False,
    percents: bool = True,
) -> list[Grid]:
    """`read_grid`, for the named sheets of a workbook or else for all that hold tables.

    With `percents`, a cell among plain numbers that an xlsx file shows as 85% is that text.
    """
    require_threads()
    if not isinstance(source, str | PathLike | Upload):
        return [_frame_grid(source)]
    file = unfenced(Upload(file_name(source), read_bytes(source)))
    match format_of(file, file.data):
        case "workbook":
            from reducta.files.workbook import workbook_sheets

            return [
                _sheet_grid(file.name, it, header)
                for it in workbook_sheets(file.name, file.data, sheets, percents)
            ]
        case "arff":  # as the same table would be in a CSV, where a missing word is a "?"
            from reducta.files.arff import read_arff

            cells, _weights = read_arff(file.name, read_text(file, encoding))
            grid = _frame_grid(cells.with_columns(pl.col(pl.String).fill_null("?")))
            return [replace(grid, source=file.name)]
        case _:
            file, encoding = unruled(file, encoding)
            return [
                _sheet_grid(
                    file.name, delimited_sheet(file, encoding, row_names and header), header
                )
            ]


def _frame_grid(source: Any) -> Grid:
    if not is_frame(source):
        raise ReductaError(Message("files.not_a_source", kind=type(source).__name__))
    if library_of(source) == "pandas":
        source = _with_index(source)
    frame = to_polars(source)
    rows = pl.int_range(1, frame.height + 1, eager=True)
    return plain_grid("DataFrame", [(column.name.strip(), tidy(column)) for column in frame], rows)


def plain_grid(source: str, named: Sequence[tuple[str, pl.Series]], rows: pl.Series) -> Grid:
    """Tidy columns under a header of one row."""
    header, columns = tuple(name for name, _ in named), tuple(cells for _, cells in named)
    letters = tuple(map(column_letters, range(len(named))))
    return Grid(source, header, columns, rows, letters, tuple(("", name) for name in header))


def _with_index(frame: Any) -> Any:
    """A pandas index holds the ids if it has a name, or is text."""
    if any(frame.index.names):
        return frame.reset_index(drop=frame.index.name in frame.columns)
    is_text = frame.index.inferred_type == "string" and "" not in frame.columns
    return frame.reset_index(names="") if is_text else frame


def _sheet_grid(file: str, sheet: Sheet, headed: bool = True) -> Grid:
    header = find_header(sheet.top)
    if header is None:
        raise ReductaError(Message("files.empty", file=file))
    if not headed:
        places = range(sheet.first_column, sheet.first_column + max(map(len, sheet.top)))
        start = next(at for at, row in enumerate(sheet.top) if any(row))
        header = Header(start, start, [("", column_letters(at)) for at in places])
    columns = sheet.below(header.end)
    height = len(columns[0]) if columns else 0
    names = header.names()
    columns += [pl.repeat(None, height, dtype=pl.String, eager=True)] * (len(names) - len(columns))
    kept = [at for at, name in enumerate(names) if (name and headed) or columns[at].count()]
    first = sheet.first_row + header.end
    titles = [row for row in sheet.top[: header.start] if any(row)]
    grid = Grid(
        source=file,
        header=tuple(names[at] for at in kept),
        columns=tuple(columns[at] for at in kept),
        rows=pl.int_range(first, first + height, eager=True),
        letters=tuple(column_letters(sheet.first_column + at) for at in kept),
        parts=tuple(header.parts[at] for at in kept),
        titles=tuple([row[at] if at < len(row) else "" for at in kept] for row in titles),
        notes=(Message("files.chose_sheet", sheet=sheet.name),) if sheet.name else (),
        sheets=(sheet.name,) if sheet.name else (),
    )
    grid = without_empty_rows(grid)
    return _without_footers(grid) if headed else grid


def without_empty_rows(grid: Grid, tidied: Sequence[pl.Series] | None = None) -> Grid:
    """The rows that have a cell. `tidied` are the columns that are tidy, if not all are."""
    if not all(column.has_nulls() for column in (grid.columns if tidied is None else tidied)):
        return grid
    empty = pl.int_range(grid.height, eager=True)
    for column in grid.columns:  # each only where all before it are empty
        empty = empty.filter(tidy(column.gather(empty)).is_null())
    return grid.filter(all_but(grid.height, empty.to_list()))


def all_but(height: int, places: Sequence[int]) -> pl.Series:
    """A mask of the other rows."""
    return pl.repeat(True, height, eager=True).scatter(places, False)


def _without_footers(grid: Grid) -> Grid:
    count = count_footers(grid.columns, grid.rows)
    if not count:
        return grid
    note = Message("files.footers", count=count, rows=grid.rows.tail(count).to_list())
    columns = tuple(column.head(-count) for column in grid.columns)
    return replace(grid, columns=columns, rows=grid.rows.head(-count), notes=(*grid.notes, note))
