"""Rows among the students that are not students: maxima, chapters, averages, repeated headers."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from reducta.files.cells import cell_text, is_number
from reducta.files.grid import Grid
from reducta.files.ticks import tick
from reducta.files.words import fold, row_kind
from reducta.school.reading.fields import Field
from reducta.school.reading.headings import Layout
from reducta.school.reading.meanings import meaning
from reducta.school.reading.vocabulary import is_a

_SEARCHED = 5000  # rows at each end of the sheet
_BY_THE_HEADER = 4
_MOST_JUDGED = 20  # rows without a label that are compared with their columns


def other_rows(grid: Grid, fields: Sequence[Field], layout: Layout) -> dict[int, str]:
    """The place and kind of each row that is no student."""
    people = [
        f for f in fields if is_a(f.stem, "id", "name", "given_name", "family_name", "person")
    ]
    labelled = list(dict.fromkeys([fields[0], *people]))
    rest = [field for field in fields if field not in labelled]
    places = np.r_[: min(grid.height, _SEARCHED), max(_SEARCHED, grid.height - 50) : grid.height]
    labels = zip(*(field.cells.gather(places).to_list() for field in labelled), strict=True)
    dummies = {fold(name) for name in layout.dummies}
    has_ids = bool(people) or (
        2 * fields[0].cells.null_count() < grid.height and fields[0].is_distinct
    )
    found: dict[int, str] = {}
    unsure: list[tuple[int, str]] = []
    for at, cells in zip(places.tolist(), labels, strict=True):
        said = [cell_text(cell) for cell in cells if cell is not None]
        kind = _labelled_kind(said, labelled[0].header, dummies) if said else "nameless"
        if kind == "header":
            kind = "header" if _repeats_header(grid, at) else None
        if kind in ("extreme", "nameless"):
            unsure += [(at, kind)] if has_ids else []
        elif kind and (has_ids or at < _BY_THE_HEADER or at == grid.height - 1):
            found[at] = kind
    if unsure and len(unsure) <= _MOST_JUDGED:
        students = all_but(grid.height, [*found, *(at for at, _ in unsure)])
        found |= {at: told for at, kind in unsure if (told := _judge(at, kind, rest, students))}
    return found


def all_but(height: int, places: Sequence[int]) -> pl.Series:
    """A mask of the other rows."""
    keep = np.ones(height, dtype=bool)
    keep[list(places)] = False
    return pl.Series(keep)


def _labelled_kind(said: list[str], first_header: str, dummies: set[str]) -> str | None:
    if said[0] == first_header:
        return "header"
    if dummies and fold(said[0]) in dummies:
        return "dummy"
    # With an id or another name beside it, "Sum" is a surname.
    return row_kind(said[0]) if len(set(said)) == 1 else None


def _repeats_header(grid: Grid, at: int) -> bool:
    same = [
        cell_text(cells[at]) == name for cells, name in zip(grid.columns, grid.header, strict=True)
    ]
    return 2 * sum(same) > len(same)


def _judge(at: int, kind: str, fields: Sequence[Field], students: pl.Series) -> str | None:
    """Tell a row with no name, or named Max or Min, by its numbers."""
    texts = {field: cell_text(field.cells[at]) for field in fields}
    numbers = {f: meaning(text, f.decimal).value for f, text in texts.items() if is_number(text)}
    if not numbers:
        marked = any(
            text and (tick(text) or meaning(text).sense != "text") for text in texts.values()
        )
        return "remark" if kind == "nameless" and not marked else None
    fits = [_summaries(value, field, students) for field, value in numbers.items()]
    shared = set.intersection(*fits) if len(fits) > 1 and students.sum() > 2 else set()
    if not students.head(at).any():
        return "maximum" if "ceiling" in shared else None
    return "summary" if shared - {"ceiling"} else None


def _summaries(value: float, field: Field, students: pl.Series) -> set[str]:
    """Which figures of its column a number could be."""
    cells = field.cells.filter(students).drop_nulls()
    if cells.dtype == pl.String:
        cells = cells.str.replace(",", ".", literal=True)
    marks = cells.cast(pl.Float64, strict=False).drop_nulls().to_numpy()
    if not len(marks):
        return {"ceiling", "highest", "lowest", "mean", "sum"}
    fits = {
        "ceiling": value > 0 and np.mean(marks <= value) >= 0.95,
        "highest": value == marks.max(),
        "lowest": value == marks.min(),
        "mean": abs(value - marks.mean()) <= min(0.5, marks.std() / 10),
        "sum": abs(value - marks.sum()) < 0.01,
    }
    return {name for name, fit in fits.items() if fit}
