"""Tables that stand side by side in one sheet."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from reducta.files.cells import as_text, column_number
from reducta.files.grid import Grid


def stacked(grid: Grid) -> Grid:
    """A class list that is printed in two or three blocks across the page, as one list."""
    header = grid.header
    count = header.count(header[0])
    width = len(header) // count
    if count == 1 or header != header[:width] * count:
        return grid
    return replace(
        grid,
        header=header[:width],
        columns=tuple(_joined(grid.columns[at::width]) for at in range(width)),
        rows=pl.concat([grid.rows] * count),
        letters=grid.letters[:width],
        parts=grid.parts[:width],
        titles=tuple(row[:width] for row in grid.titles),
    )


def _joined(columns: Sequence[pl.Series]) -> pl.Series:
    alike = len({column.dtype for column in columns}) == 1
    return pl.concat(columns if alike else map(as_text, columns), rechunk=True)


def side_table(grid: Grid) -> range:
    """The last columns, if they are a key or the like: a short table beyond an empty column."""
    width = len(grid.columns)
    for at in reversed(range(1, width)):
        if grid.columns[at].slice(grid.height // 2).count():
            break
        if column_number(grid.letters[at]) > column_number(grid.letters[at - 1]) + 1:
            return range(at, width)
    return range(0)
