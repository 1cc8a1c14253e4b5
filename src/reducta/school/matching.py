"""Find a model's columns in another term's sheet, and put their cells on the model's scales."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reducta.errors import LimitError, ReductaError
from reducta.messages import Message
from reducta.school.counting.bins import NO_CODE, Cells
from reducta.school.gradebook import UNKNOWN, Column, Gradebook, Skipped
from reducta.school.reading import column_key


@dataclass(frozen=True, eq=False)
class Match:
    place: int  # among the model's columns
    theirs: Column
    original: Cells
    ours: Column  # the model's, with any labels that only the sheet has
    cells: Cells


def as_named_in_sheet(columns: Sequence[Column], match: Mapping[str, str]) -> list[Column]:
    """The model's columns, renamed as the teacher says that the sheet names them."""
    names = {column_key(column.name): column.name for column in columns}
    for ours in match:
        if column_key(ours) not in names:
            known = list(names.values())
            raise ReductaError(Message("model.no_column", name=ours, names=known), "match", known)
    names |= {column_key(ours): theirs for ours, theirs in match.items()}
    return [replace(column, name=names[column_key(column.name)]) for column in columns]


def match_columns(
    columns: Sequence[Column], book: Gradebook, match: Mapping[str, str]
) -> tuple[list[Match], tuple[Skipped, ...]]:
    """The model's columns that the sheet has, and the sheet's that the model lacks."""
    spare = dict(zip(book.columns, book.cells, strict=True))
    headers = set(map(column_key, book.headers))
    matches, absent = [], []
    sought = as_named_in_sheet(columns, match)
    for place, (ours, name) in enumerate(zip(columns, (c.name for c in sought), strict=True)):
        found = [c for c in spare if c.name == name] or [
            c for c in spare if column_key(c.name) == column_key(name)
        ]
        if len(found) > 1:
            raise _unclear(book, ours, found)
        if found:
            matches.append(_convert(place, ours, found[0], spare.pop(found[0])))
        elif column_key(name) not in headers:
            if name != ours.name:
                message = Message("model.no_sheet_column", source=book.source, name=name)
                raise ReductaError(message, "match", book.headers)
            absent.append(ours)
    for ours in absent:
        if candidates := [theirs for theirs in spare if _might_be(ours, theirs)]:
            raise _unclear(book, ours, candidates)
    return matches, tuple(Skipped(c.name, Message("model.not_in_model")) for c in spare)


def nothing_matches(columns: Sequence[Column], book: Gradebook) -> ReductaError:
    """The error for a sheet with marks in none of the model's columns."""
    names = [column.name for column in columns]
    return ReductaError(Message("model.no_match", source=book.source, names=names), "match")


def relabelled(cells: Cells, labels: Sequence[str], among: Sequence[str]) -> Cells:
    """A category's cells as positions in `among`. A label that is not there is unknown."""
    places = [among.index(label) if label in among else UNKNOWN for label in labels]
    return np.array([*places, UNKNOWN]).take(np.where(cells >= 0, cells, -1).astype(np.intp))


def _might_be(ours: Column, theirs: Column) -> bool:
    """ "Q3" may be "Quiz 3" under a new name, but "Quiz 4" is not."""
    first, second = ([int(n) for n in re.findall(r"\d{1,9}", c.name)] for c in (ours, theirs))
    return ours.kind == theirs.kind and (not first or not second or first == second)


def _unclear(book: Gradebook, ours: Column, candidates: Sequence[Column]) -> ReductaError:
    names = [column.name for column in candidates]
    message = Message(
        "model.unclear", source=book.source, name=ours.name, names=names, first=names[0]
    )
    return ReductaError(message, "match", names)


def _convert(place: int, ours: Column, theirs: Column, cells: Cells) -> Match:
    if ours.kind == "mark":
        scale = ours.maximum / theirs.maximum
        return Match(place, theirs, cells, ours, cells if scale == 1 else cells * scale)
    if ours.kind == "number":
        return Match(place, theirs, cells, ours, cells)
    spelling = {column_key(label): label for label in (*theirs.labels, *ours.labels)}
    respelled = [t if t in ours.labels else spelling[column_key(t)] for t in theirs.labels]
    labels = sorted({*ours.labels, *respelled})
    if len(labels) >= NO_CODE:
        raise LimitError(Message("model.too_many_labels", name=ours.name, limit=NO_CODE - 1))
    recoded = relabelled(cells, respelled, labels)
    return Match(place, theirs, cells, replace(ours, labels=tuple(labels)), recoded)
