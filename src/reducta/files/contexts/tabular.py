"""Contexts as tables of cells: cross tables, and many-valued tables that are scaled."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from reducta.errors import ReductaError, require_choice
from reducta.fca.context import Context
from reducta.fca.scaling import Cuts, Scale, Scales
from reducta.files.contexts.text import Listener, from_crosses, writable
from reducta.files.formulas import defuse, restore
from reducta.files.grid import Grid, distinct_names
from reducta.files.headerless import starts_with_data
from reducta.files.numbers import is_number, numbers_if_all
from reducta.files.ticks import read_ticks, tick
from reducta.files.words import fold
from reducta.messages import Message

_MOST_SPELLINGS = 32
_MARKS = {"", "0", "1", "x", ".", "true", "false"}
_PAIRS = ["0", "1"], ["false", "true"]  # names that pandas gives to two columns
_CORNER = "object"
_CORNERS = ("", _CORNER, "objects", "id", "name", "对象", "nb")  # conexp-clj writes NB
_ID_WORDS = r"(?:id|no|nr|number|code|key|index|student|object|case|号|码)\W*$"
_ID_DIGITS = 4
_TITLE_ROWS, _SEARCHED = 10, 100
_ATTRIBUTE_HEADERS = ("attribute", "attributes", "属性")
_SELDOM = 10  # one pair in so many
_LONG_LIST = 8  # rows; a table of two columns this long would have two equal rows


def read(
    grid: Grid,
    scale: Scales | None,
    threshold: float,
    cuts: Cuts,
    id: str | None,
    on_note: Listener,
) -> Context:
    """A cross table if every column holds ticks or degrees, and otherwise a scaled one."""
    if not grid.height:
        raise ReductaError(Message("context.no_objects", file=grid.source))
    grid = replace(grid, columns=tuple(map(_without_na, grid.columns)))
    if not (scale or cuts) and id is None:
        _refuse_lists(grid)
    named = _names_column(grid, id)
    kept = [at for at in range(len(grid.columns)) if at != named]
    objects = None if named is None else [restore(name or "") for name in grid.text(named)]
    if not kept:
        return Context(np.zeros((grid.height, 0), np.bool_), objects)
    headers = [restore(grid.header[at]) for at in kept]
    headers = distinct_names(headers, [grid.letters[at] for at in kept])

    ticks = read_ticks([grid.columns[at] for at in kept])
    degrees = {
        at: numbers_if_all(grid.columns[at]) if ticked is None else pl.Series(ticked)
        for at, ticked in zip(kept, ticks, strict=True)
    }
    scale = scale or ("nominal" if cuts else _choose_scale(grid, degrees, threshold, on_note))
    table = {}
    for name, at in zip(headers, kept, strict=True):
        match scale.get(name, "nominal") if isinstance(scale, Mapping) else scale:
            case "nominal" if name not in cuts:
                table[name] = _composed(grid.columns[at])
            case "threshold" if name not in cuts:
                table[name] = degrees[at]
            case _:
                table[name] = numbers_if_all(grid.columns[at])
    return Context.scale(
        pl.DataFrame(table), scale, threshold=threshold, cuts=cuts, objects=objects
    )


def read_pairs(grid: Grid, may_have_header: bool) -> Context:
    """Each row is an object and an attribute. What stands above a header is left out."""
    if len(grid.columns) != 2:
        raise ReductaError(Message("context.not_pairs", file=grid.source))
    rows = list(zip(*(_composed(grid.text(at)).fill_null("") for at in (0, 1)), strict=True))
    heads = [tuple(map(fold, row)) for row in rows[: _TITLE_ROWS * may_have_header]]
    start = 1 if heads and heads[0][0] in _CORNERS[1:] else 0
    for at, (first, second) in enumerate(heads):
        if first in _ATTRIBUTE_HEADERS and second in _CORNERS[1:]:
            rows, start = [(g, m) for m, g in rows], at + 1
        elif second in _ATTRIBUTE_HEADERS and (at == 0 or first in _CORNERS[1:]):
            start = at + 1
    for at in (at for at in range(start, len(rows)) if not all(rows[at])):
        raise ReductaError(Message("context.half_pair", file=grid.source, row=grid.rows[at]))
    if may_have_header and not start and _only_first_is_alone(rows):
        place = {"file": grid.source, "first": rows[0][0], "second": rows[0][1]}
        raise ReductaError(Message("context.header_or_pair", **place), "header")
    if not (rows := rows[start:]):
        raise ReductaError(Message("context.no_objects", file=grid.source))
    objects, attributes = map(dict.fromkeys, zip(*rows, strict=True))
    keyed = [[(name, name) for name in side] for side in (objects, attributes)]
    return from_crosses(grid.source, keyed[0], keyed[1], rows)


def _only_first_is_alone(rows: list[tuple[str, str]]) -> bool:
    """Whether the first pair, unlike nearly all others, shares no name with another."""
    objects, attributes = (Counter(row[side] for row in rows) for side in (0, 1))
    alone = [objects[g] == attributes[m] == 1 for g, m in rows]
    return alone[:1] == [True] and sum(alone[1:]) * _SELDOM < len(rows) - 1


def write(context: Context) -> bytes:
    """Ones and zeros under a header, after a column of names. No cell can become a formula."""
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([_CORNER, *map(defuse, writable(context.attributes))])
    marks = context.to_numpy().view(np.uint8)
    for name, row in zip(writable(context.objects), marks, strict=True):
        writer.writerow([defuse(name), *row.tolist()])
    text = stream.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark.


def _refuse_lists(grid: Grid) -> None:
    """One column of words is seldom a table, and two may be a list of pairs."""
    if len(grid.columns) > 2 or read_ticks(grid.columns[-1:])[0] is not None:
        return
    last = numbers_if_all(grid.columns[-1])
    if last.dtype.is_float() and last.is_between(0, 1).all():
        return
    if len(grid.columns) == 1:
        if fold(grid.header[0]) != _CORNER:  # which is how a context without attributes is written
            raise ReductaError(Message("context.one_column", file=grid.source), "scale")
        return
    first, second = grid.text(0), grid.text(1)
    headless = grid.header[0] in first or grid.header[1] in second
    repeats = first.n_unique() < grid.height
    long_list = grid.height >= _LONG_LIST and not grid.body.is_duplicated().any()
    if headless or (repeats and (long_list or fold(grid.header[0]) in _CORNERS[1:])):
        raise ReductaError(Message("context.maybe_pairs", file=grid.source))


def require_header(grid: Grid) -> None:
    """A bare matrix would lose its first row."""
    cells = [cell.casefold() for cell in grid.header]
    if not grid.height or cells[0] in _CORNERS[1:]:
        return
    if grid.header_is_data:
        raise ReductaError(Message("context.no_header", file=grid.source))
    if cells[0] not in _MARKS or not cells[0]:
        del cells[0]  # An object's name, or the corner.
    if len(cells) > 1 and any(cells) and _MARKS.issuperset(cells) and cells not in _PAIRS:
        raise ReductaError(Message("context.no_header", file=grid.source))


def is_headerless(grid: Grid, named: Iterable[object]) -> bool:
    """Whether a many-valued table starts with data. Two columns may be pairs instead."""
    if len(grid.columns) < 3 or fold(grid.header[0]) in _CORNERS:
        return False
    return starts_with_data(grid, {fold(name) for name in named if isinstance(name, str)})


def refuse_baskets(grid: Grid) -> None:
    """Rows that list their items: none twice, and most of the first row's in other columns too."""
    columns = [grid.text(at).head(_SEARCHED).to_list() for at in range(len(grid.columns))]
    rows = [[*filter(None, row)] for row in zip(*columns, strict=True) if row != grid.header]
    relation = {*columns[0]} <= {*grid.header[1:]} and not grid.text(0).is_duplicated().any()
    headed = len(columns) < 3 or relation or fold(grid.header[0]) in _CORNERS
    if headed or any(len(set(row)) < len(row) for row in rows):
        return
    moved = set().union(*({*it} - {name} for name, it in zip(grid.header, columns, strict=True)))
    items = [name for name in grid.header if name]
    if 2 * sum(it in moved and not is_number(it) for it in items) > len(items):
        raise ReductaError(Message("context.no_header", file=grid.source))


def _names_column(grid: Grid, id: str | None) -> int | None:
    """The column that names the objects, if any does."""
    if id == "":
        return None
    if id is not None:
        require_choice("id", id, grid.names)
        return grid.names.index(id)
    if fold(grid.header[0]) in _CORNERS:
        return 0
    others = [at for at, ticked in enumerate(read_ticks(grid.columns)) if ticked is None]
    if not others or len(grid.columns) == 1:
        return None
    at, texts = others[0], grid.text(others[0])
    distinct = texts.n_unique() == grid.height and (at == 0 or len(others) == 1)
    if (numbers := numbers_if_all(texts)).dtype.is_float():
        if not distinct or texts.str.contains("[.,]").any():
            return None
        # Beside nothing but ticks, no column would be a measurement.
        if len(others) > 1 and not _are_ids(grid.header[at], numbers, texts):
            place = {"file": grid.source, "column": grid.names[at]}
            raise ReductaError(Message("context.names_or_values", **place), "id")
        return at
    if distinct and at == 0:
        return 0
    # Beside nothing but ticks, names may stand anywhere and a few may be namesakes.
    worded = all(tick(text) is None for text in texts.drop_nulls().head(_MOST_SPELLINGS))
    return at if len(others) == 1 and worded and 2 * texts.n_unique() > grid.height else None


def _are_ids(header: str, numbers: pl.Series, texts: pl.Series) -> bool:
    """Whether distinct whole numbers are names, and not ages or counts that happen to differ."""
    lengths, steps = texts.str.len_chars(), numbers.sort().diff().drop_nulls()
    codes = lengths.n_unique() == 1 and bool((lengths >= _ID_DIGITS).all())
    counted = numbers.is_sorted() or bool((steps == 1).all())
    return codes or counted or re.search(_ID_WORDS, fold(header)) is not None


def _choose_scale(
    grid: Grid, degrees: Mapping[int, pl.Series], threshold: float, on_note: Listener
) -> Scale:
    others = {at: column for at, column in degrees.items() if column.dtype != pl.Boolean}
    if all(column.dtype.is_float() and column.is_between(0, 1).all() for column in others.values()):
        if others:
            on_note(Message("context.thresholded", file=grid.source, threshold=threshold))
        return "threshold"
    _refuse_stray_cell(grid, others)
    on_note(Message("context.scaled", file=grid.source))
    return "nominal"


def _without_na(column: pl.Series) -> pl.Series:
    """Among numbers, NA is how R writes a missing one."""
    if column.dtype != pl.String or "NA" not in column:
        return column
    rest = column.replace("NA", None)
    return rest if rest.count() and numbers_if_all(rest).dtype.is_float() else column


def _composed(column: pl.Series) -> pl.Series:
    """An accented word is one value, whichever way its accent was typed."""
    return column.str.normalize("NFC") if column.dtype == pl.String else column


def _refuse_stray_cell(grid: Grid, doubtful: Iterable[int]) -> None:
    """A slip of the hand in a cross table must not turn it, unnoticed, into a many-valued one."""
    allowed = 1 + len(grid.columns) + grid.height * len(grid.columns) // 100
    strays: list[tuple[int, int]] = []
    for at in doubtful:
        texts = grid.text(at)
        spellings = texts.drop_nulls().unique()
        if len(spellings) > _MOST_SPELLINGS:
            return
        rows = texts.is_in([text for text in spellings if tick(text) is None]).arg_true()
        if 2 * len(rows) >= grid.height or len(strays) + len(rows) > allowed:
            return
        strays += [(row, at) for row in rows]
    row, at = min(strays)
    place = {"row": grid.rows[row], "column": grid.names[at], "value": grid.text(at)[row]}
    raise ReductaError(Message("context.stray_cell", file=grid.source, **place), "scale")
