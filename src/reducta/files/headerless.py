"""Tables whose first row is data, as in the UCI repository's files."""

from string import ascii_lowercase

import polars as pl

from reducta.files.grid import Grid, read_grid
from reducta.files.numbers import as_numbers, decimal_sign
from reducta.files.source import Upload
from reducta.files.words import fold

# As Weka, R, pandas, Excel, databases and people write a missing number.
NO_NUMBER = ["?", "NA", "<NA>", "#N/A", "N/A", "n/a", "NULL", "null", "\\N"]


def starts_with_data(grid: Grid, named: set[str]) -> bool:
    """Whether a header that has words is a row like the others.

    Each word must be a value of its column, but the first column may name the rows. No word of a
    header is taken for data once the caller has `named` it.
    """
    cells = pl.Series(grid.header, dtype=pl.String)
    numbers = as_numbers(cells, decimal_sign(cells))
    words = (numbers.is_null() & ~cells.is_in(NO_NUMBER)).arg_true().to_list()
    if not grid.height or named & {fold(cells[at]) for at in words}:
        return False
    labels = [at for at in words if at or grid.text(0).n_unique() < grid.height]
    if any(cells[at] not in grid.text(at).fill_null("") for at in labels):
        return False
    equal = pl.DataFrame({str(at): grid.text(at).fill_null("") == c for at, c in enumerate(cells)})
    # A header that stands again further down, as in files pasted together, proves nothing.
    recurs = [column.any() for column in equal.filter(~pl.all_horizontal(pl.all()))]
    if labels := [at for at in labels if cells[at]]:
        return all(recurs[at] for at in labels) and not _names_itself(grid, labels)
    return bool((numbers.drop_nulls().diff() <= 0).any()) and (not words or all(recurs[1:]))


def with_first_row(file: Upload, grid: Grid, sheet: str | None, encoding: str | None) -> Grid:
    """The file read again, with the row that `grid` has for a header but without any title."""
    whole = read_grid(file, sheet=sheet, encoding=encoding, header=False)
    second = grid.rows[0] if grid.height else 0
    return whole.filter(whole.rows.shift(-1).ge(second).fill_null(True))


def _names_itself(grid: Grid, labels: list[int]) -> bool:
    """Whether the header is a, b, c, or every value repeats it, as "windy" and "not windy" do."""
    names = [grid.header[at] for at in labels]
    if len(names) > 2 and fold("".join(names)) in ascii_lowercase:
        return True
    return len(names) >= max(2, len(grid.header) - 1) and all(
        cells.n_unique() > 1 and cells.str.contains(name, literal=True).all()
        for name, cells in zip(names, map(grid.text, labels), strict=True)
    )
