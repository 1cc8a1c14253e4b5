"""Rows among the students that are not students: maxima, chapters, averages, repeated headers."""

import re
from collections.abc import Sequence
from functools import reduce
from operator import or_

import numpy as np
import polars as pl

from reducta.files.cells import cell_text
from reducta.files.grid import Grid, all_but
from reducta.files.header import shape
from reducta.files.numbers import as_numbers, is_number
from reducta.files.ticks import tick
from reducta.files.words import fold, row_kind, summary_pattern
from reducta.school.reading.fields import MARK_SENSES, Field
from reducta.school.reading.headers import ROUND_STEP, stated_maximum
from reducta.school.reading.meanings import meaning
from reducta.school.reading.readers import LARGEST
from reducta.school.reading.roster import NAME_LISTS, is_test_account
from reducta.school.reading.vocabulary import ends_with, is_a

_BY_THE_HEADER = 4  # first rows, where maxima, weights and dates stand
BY_THE_END = 10  # last rows, where averages stand
_FEWEST_NUMBERS, _FEWEST_STUDENTS = 2, 3  # with fewer, a student's row may be a summary by chance
_MANY_COLUMNS = 4  # among more, one lone entry does not make a row a student's
_UNDER_MAXIMUM = 0.95  # the share of marks; the rest may be extra credit
_MEAN_ERROR, _MEAN_SPREAD = 0.5, 0.1  # of a rounded mean: in points, and in standard deviations
_SUM_ERROR = 0.01
_ONE_BY_ONE = 10_000  # rows that are looked at singly; more are first sifted by a pattern


def other_rows(grid: Grid, fields: Sequence[Field], *, whole: bool = True) -> dict[int, str]:
    """The place and kind of each row that is no student.

    Unless the rows are the `whole` table, the first and last are like any others.
    """
    people = [field for field in fields if is_a(field.stem, "id", *NAME_LISTS)]
    labelled = list(dict.fromkeys([*people, fields[0]]))
    rest = [field for field in fields if field not in people]
    key = _key_column(people, fields[0])
    found: dict[int, str] = {}
    unsure: dict[int, str] = {}
    for at in _unusual_rows(grid, key, people, whole):
        said = {field: cell_text(field.cells[at]) for field in labelled}
        names = {said[field] for field in people} - {""}
        # With an id or another name beside it, "Sum" is a surname.
        kind = row_kind(min(names, default=said[fields[0]])) if len(names) < 2 else None
        at_an_end = whole and (at < _BY_THE_HEADER or at >= grid.height - BY_THE_END)
        if said[labelled[0]] == labelled[0].header and _repeats_header(grid, at):
            found[at] = "header"
        elif is_test_account(" ".join(said[f] for f in people if not is_a(f.stem, "id"))):
            continue  # it may have no id and no marks, but is listed apart
        elif kind == "summary" and whole and at < _BY_THE_HEADER:  # "Total" may give the maxima
            unsure[at] = kind
        elif kind and kind != "extreme":
            found[at] = kind
        elif key and not said[key] and not names and any(map(_says_total, grid.row(at))):
            found[at] = "summary"
        elif key and not said[key] and (_is_prose(said) or (not names and _is_unused(at, rest))):
            found[at] = "remark"
        elif key and at_an_end and (kind or not said[key]):
            unsure[at] = kind or ("idless" if names else "nameless")
        elif key and (said[key] or not _is_name(names)) and _is_subheading(grid, at, key):
            found[at] = "remark"
    if unsure:
        students = all_but(grid.height, [*found, *unsure])
        judged = {at: _by_numbers(at, kind, rest, students) for at, kind in unsure.items()}
        found |= {at: kind for at, kind in judged.items() if kind}
    if key and whole and len(found) < grid.height:
        last = next(at for at in reversed(range(grid.height)) if at not in found)
        if _is_average(last, rest, all_but(grid.height, [*found, last])):
            found[last] = "summary"
    return found


def _key_column(people: Sequence[Field], first: Field) -> Field | None:
    """The column in which every student has an entry of their own."""
    if not people:
        full = 2 * first.cells.count() > len(first.cells)
        return first if full and first.is_distinct and not first.has_marks else None
    most = max(field.cells.count() for field in people)
    filled = [field for field in people if 2 * field.cells.count() > most]
    return min(filled, key=lambda field: not is_a(field.stem, "id"), default=None)


def _unusual_rows(grid: Grid, key: Field | None, people: Sequence[Field], whole: bool) -> list[int]:
    """The rows at both ends, and those between whose id or name is empty, a label or odd."""
    # With no key, "average" may be a value like any other, except at the very ends.
    first, last = (0, 0) if not whole else (_BY_THE_HEADER, BY_THE_END) if key else (2, 1)
    ends = {*range(first), *range(grid.height - last, grid.height)}
    if key and (key.cells.has_nulls() or not key.cells.dtype.is_integer()):
        usual = key.usual_shape
        places = _sifted(key, people) if grid.height > _ONE_BY_ONE else range(grid.height)
        cells = key.cells if isinstance(places, range) else key.cells.gather(places)
        for at, text in zip(places, map(cell_text, cells.to_list()), strict=True):
            if shape(text) != usual or (
                "0" not in usual and (row_kind(text) or text == key.header)
            ):
                ends.add(at)
    return sorted(at for at in ends if 0 <= at < grid.height)


def _sifted(key: Field, people: Sequence[Field]) -> list[int]:
    """The rows of a long sheet whose id is unlike the others, or else that may bear a label."""
    odd = key.cells.is_null()
    if key.cells.dtype == pl.String:
        parts = {"a": r"[^\W\d]+", "0": r"\d+"}
        usual = "".join(parts.get(sign) or pl.escape_regex(sign) for sign in key.usual_shape)
        if "0" in key.usual_shape:
            odd |= ~key.cells.str.contains(f"^{usual}$")
        if "0" not in key.usual_shape or odd.sum() > _ONE_BY_ONE:
            odd = key.cells.is_null() | _is_labelled(key)
    if odd.sum() > _ONE_BY_ONE:
        odd &= reduce(or_, map(_is_labelled, (key, *people)))
    return odd.arg_true().to_list()


def _is_labelled(field: Field) -> pl.Series:
    texts = field.cells.cast(pl.String)
    return texts.str.contains(summary_pattern()) | (texts == field.header)


def _says_total(text: str) -> bool:
    """As in "Section A Total", which Excel's Subtotal command writes in the column of groups."""
    return ends_with(text, "total") or row_kind(text) == "summary"


def _is_subheading(grid: Grid, at: int, key: Field) -> bool:
    """Whether a row holds only a phrase such as "Class 2", among coded ids."""
    text, usual = cell_text(key.cells[at]), key.usual_shape
    coded = "0" in usual and " " not in usual
    if not coded or shape(text) == usual or (text.isascii() and text.isalnum()):
        return False
    said = [cell for cell in grid.row(at) if cell]
    return len(said) == 1 and (" " in said[0] or not said[0].isascii())


def _is_name(names: set[str]) -> bool:
    """Whether a name without an id is a student's, and not "Class 2" or "二班"."""
    return bool(names) and not any(re.search(r"\d|[班组]$", name) for name in names)


def _is_prose(said: dict[Field, str]) -> bool:
    """Whether a phrase such as "Signed:" stands where a name or a running number would."""
    return any(
        (":" in fold(text) and ":" not in field.usual_shape)
        or (" " in text and "0" in field.usual_shape and " " not in field.usual_shape)
        for field, text in said.items()
    )


def _is_unused(at: int, fields: Sequence[Field]) -> bool:
    """Whether a row holds only what a template puts there: a running number, a formula's zero."""
    texts = [cell_text(f.cells[at]) for f in fields if not is_a(f.stem, "running", "remark")]
    said = [text for text in texts if tick(text) is not False and not text.startswith("#")]
    return not said or (len(said) == 1 and len(texts) > _MANY_COLUMNS and not tick(said[0]))


def _repeats_header(grid: Grid, at: int) -> bool:
    same = [cell == name for cell, name in zip(grid.row(at), grid.header, strict=True)]
    return 2 * sum(same) > len(same)


def _by_numbers(at: int, kind: str, fields: Sequence[Field], students: pl.Series) -> str | None:
    """Tell a row that has no id, or is named Total, Max or Min, by its numbers."""
    texts = {field: text for field in fields if (text := cell_text(field.cells[at]))}
    first = not students.head(at).any()
    if first and _gives_maxima(texts, kind, students):
        return "maximum"
    if kind == "summary":
        return kind
    if kind == "nameless" and not any(_is_entry(text, f, first) for f, text in texts.items()):
        return "remark"
    shared = _shared_summaries(_numbers(texts), students)
    shared -= {"ceiling", "highest", "lowest"} if kind == "idless" else {"ceiling"}
    return "summary" if shared else None


def _is_entry(text: str, field: Field, first: bool) -> bool:
    """Whether a cell may be a student's. Above plain marks, "20%" and "9/1" are weight and date."""
    sense = meaning(text, field.decimal).sense
    if first and sense == "fraction" and field.count("fraction") == 1:
        return False
    return bool(tick(text)) or sense in MARK_SENSES


def _gives_maxima(texts: dict[Field, str], kind: str, students: pl.Series) -> bool:
    """Whether no student is above the numbers, and they are round or marked out as in "/18"."""
    maxima = {f: most for f, text in texts.items() if (most := stated_maximum(text)) is not None}
    plain = [most for field, most in maxima.items() if is_number(texts[field])]
    likely = kind == "extreme" or not any(most % ROUND_STEP for most in plain)
    return likely and "ceiling" in _shared_summaries(maxima, students)


def _is_average(at: int, fields: Sequence[Field], students: pl.Series) -> bool:
    """Whether a row, whatever its label, holds each column's mean, and no student's whole marks."""
    texts = {field: cell_text(field.cells[at]) for field in fields}
    if not any(re.search(r"[.,]0*[1-9]", text) for text in texts.values()):
        return False
    numbers = _numbers(texts)
    odd = any(value % 1 and np.count_nonzero(f.points % 1) <= 1 for f, value in numbers.items())
    return odd and "mean" in _shared_summaries(numbers, students)


def _numbers(texts: dict[Field, str]) -> dict[Field, float]:
    return {f: meaning(text, f.decimal).value for f, text in texts.items() if is_number(text)}


def _shared_summaries(numbers: dict[Field, float], students: pl.Series) -> set[str]:
    """Which figure every number of a row could be, if there are enough to tell."""
    if len(numbers) < _FEWEST_NUMBERS or students.sum() < _FEWEST_STUDENTS:
        return set()
    return set.intersection(*(_summaries(x, field, students) for field, x in numbers.items()))


def _summaries(value: float, field: Field, students: pl.Series) -> set[str]:
    """Which figures of its column a number could be."""
    marks = as_numbers(field.cells.filter(students), field.decimal).to_numpy()
    marks = marks[abs(marks) < LARGEST]
    if not len(marks):
        return {"ceiling", "highest", "lowest", "mean", "sum"}
    fits = {
        "ceiling": value > 0 and np.mean(marks <= value) >= _UNDER_MAXIMUM,
        "highest": value == marks.max(),
        "lowest": value == marks.min(),
        "mean": abs(value - marks.mean()) <= min(_MEAN_ERROR, _MEAN_SPREAD * marks.std()),
        "sum": abs(value - marks.sum()) < _SUM_ERROR,
    }
    return {name for name, fit in fits.items() if fit}
