"""Cells that are no mark, or may well mean something else. All are asked about at once."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from reducta.errors import Question
from reducta.files.cells import as_text
from reducta.files.grid import Grid
from reducta.files.numbers import is_ambiguous
from reducta.messages import Message
from reducta.school.reading.fields import CELL_START, Field
from reducta.school.reading.maxima import Scale
from reducta.school.reading.meanings import meaning, plain
from reducta.school.reading.standing import status_of
from reducta.school.reading.vocabulary import MOST_LISTED, listed

_COARSE = 20  # the maximum from which a mark under 1 is suspect
_MOST_CODES = 100  # that are asked about in one round


def unreadable(grid: Grid, columns: Iterable[tuple[Field, pl.Series]]) -> list[Question]:
    """A question for each different text among the flagged cells of some columns."""
    found: dict[tuple[str, str], list[Message]] = {}
    for field, flagged in columns:
        for text, place in _places(grid, field, flagged):
            # A word means the same all over the sheet, but 188 may be a right total.
            code = text if meaning(text).sense == "text" else f"{field.name}:{text}"
            found.setdefault((code, text), []).append(place)
    return [_question(grid, *cell, places) for cell, places in found.items()][:_MOST_CODES]


def _question(grid: Grid, code: str, text: str, places: list[Message]) -> Question:
    values = {"file": grid.source, "places": listed(places), "cell": text[:CELL_START]}
    if meaning(text).sense in ("points", "fraction"):
        message = Message("cells.not_a_mark", **values, code=code)
    elif is_ambiguous(text):
        message = Message("cells.ambiguous_number", **values)
    else:
        message = Message("cells.text_among_marks", **values, code=code[:CELL_START])
    return Question("means", message, proposal={code: status_of(text) or "excused"})


def _places(grid: Grid, field: Field, flagged: pl.Series) -> list[tuple[str, Message]]:
    """Each different text among a column's flagged cells, and where it stands."""
    texts = as_text(grid.columns[field.at].filter(flagged)).str.strip_chars()
    cells = pl.DataFrame({"text": texts, "row": grid.rows_of(field.at).filter(flagged)})
    rows = cells.group_by("text", maintain_order=True).agg(pl.col("row").head(MOST_LISTED + 1))
    return [
        (text, Message("cells.place", count=len(each), rows=listed(each), column=field.name))
        for text, each in rows.head(_MOST_CODES).iter_rows()
    ]


def unclear(grid: Grid, scale: Scale, explained: Sequence[str]) -> list[Question]:
    """Cells that can be read as a mark, but perhaps wrongly. The teacher has `explained` some."""
    field, maximum = scale.field, scale.column.maximum
    likely = {text: "missed" if plain(text) == "a" else "excused" for text in _initials(field)}
    if not scale.given and maximum >= _COARSE:
        shares = {text: meaning(text, field.decimal).value for text in _stray_shares(field)}
        likely |= {text: f"{100 * share:g}%" for text, share in shares.items()}
    doubted = [text for text in likely if plain(text) not in map(plain, explained)]
    if not doubted:
        return []
    questions = []
    for text, place in _places(grid, field, as_text(grid.columns[field.at]).is_in(doubted)):
        code = f"{field.name}:{text}"
        values = {"file": grid.source, "places": [place], "cell": text, "code": code}
        if text.isalpha():
            message = Message("cells.grade_or_initial", **values)
        else:
            message = Message("cells.share_or_points", **values, meant=likely[text])
        questions.append(Question("means", message, proposal={code: likely[text]}))
    return questions


def _initials(field: Field) -> list[str]:
    """Among numbers, and with no other grade about, A is often absent and E excused."""
    letters = field.spelled("letter")
    alone = {plain(text) for text in letters} <= {"a", "e"}
    return letters if alone and len(field.points) > field.count("letter") else []


def _stray_shares(field: Field) -> list[str]:
    """Numbers such as 0.85 among coarser marks: xls and ods hold a cell typed as 85% so."""
    points = field.points
    shares, others = points[(points > 0) & (points < 1) & (points != 0.5)], points[points >= 1]
    if not len(shares) or len(others) < len(shares):  # then it is the maximum that is in doubt
        return []
    digits = next((n for n in (0, 1) if np.allclose(others, others.round(n), rtol=0)), None)
    if digits is None:
        return []
    finer = shares[~np.isclose(shares, shares.round(digits))]
    return [text for text in field.texts if meaning(text, field.decimal).value in finer]
