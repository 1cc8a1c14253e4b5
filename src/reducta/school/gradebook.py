"""A gradebook once it is read, and the choices that a teacher can make about reading it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.messages import Message
from reducta.school.activity import Activity
from reducta.settings import Options as Options

PASSING_SHARE = 0.6
MISSED = -np.inf  # lower than any mark
UNKNOWN = np.nan  # excused or not yet graded: no comparison holds for it

# Why someone on the sheet is not in the class.
APART = {
    "left": Message("apart.left"),
    "suspended": Message("apart.suspended"),
    "staff": Message("apart.staff"),
    "test": Message("apart.test"),
}

CONTACTS = ("email", "section", "tutor")  # carried to the lists, and never learned from

# A mark is better when higher. A number, such as a rating, may run either way. A sign is counted
# from a log or a register.
Kind = Literal["mark", "number", "category", "sign"]


@dataclass(frozen=True)
class Column:
    """An assessment, or something else that may bear on the outcome."""

    name: str  # as typed, less a platform's decoration
    kind: Kind = "mark"
    maximum: float = 100.0
    stated: bool = False  # whether the file or the teacher gave the maximum; else it is a guess
    pass_mark: float | None = None  # in points; None where the maximum is too doubtful to tell
    labels: tuple[str, ...] = ()  # a category's values
    chapter: str | None = None
    optional: bool = False  # such as extra credit, which counts against no one
    weight: float = 1.0  # in the average, relative to the other marks
    # Of the marks above zero, as shares of the maximum. A later class is compared with them.
    mean: float | None = field(default=None, compare=False)
    spread: float | None = field(default=None, compare=False)
    personal: bool = field(default=False, compare=False)  # whether its labels name students


@dataclass(frozen=True)
class Outcome:
    """What failing means: one of the `fail` values, or a mark under `pass_mark`."""

    name: str
    fail: tuple[str, ...] = ()
    pass_mark: float | None = None
    maximum: float | None = None
    by_words: bool = False  # no one named the failing values, so any word for failing fails
    fail_from: float | None = None  # where higher is worse, the least number that fails
    only_named: bool = False  # the teacher chose the failing values, so an absence may not fail
    common: tuple[str, ...] = field(default=(), compare=False)  # of `fail`: many students have it

    @property
    def in_numbers(self) -> bool:
        """Whether numbers decide, so that `fail` has only the words among them."""
        return self.pass_mark is not None or self.fail_from is not None


@dataclass(frozen=True)
class Skipped:
    """A column or a student that was left out."""

    name: str
    why: Message


@dataclass(frozen=True, eq=False)
class Gradebook:
    """One class. Every array and series has an entry per student, in the file's order."""

    source: str  # the file's name, for messages
    ids: pl.Series  # text, as typed; row numbers where the sheet has neither ids nor names
    names: pl.Series | None
    columns: tuple[Column, ...]  # in the order of the term
    cells: tuple[NDArray[np.float64], ...]  # per column: points, or indexes into its labels
    outcome: Outcome | None
    failed: NDArray[np.int8] | None  # 1, 0, or -1 where the outcome is unknown
    used: tuple[tuple[str, Message], ...]  # why each of the columns is used
    skipped: tuple[Skipped, ...]  # columns
    notes: tuple[Message, ...]  # what was chosen unasked
    headers: tuple[str, ...]  # every column's name, used or not, for a form to offer
    apart: pl.Series | None = None  # null for the class, and a key of `APART` for the others
    activity: Activity | None = None  # from logs, registers and dates of withdrawal
    carried: Mapping[str, pl.Series] = field(default_factory=dict)  # `CONTACTS`, or `Request.by`
    numbered: bool = False  # whether its ids are only places in the sheet
    pivoted: bool = False  # whether its students are in the order of their first submissions


@dataclass(frozen=True)
class Outline:
    """What is known of a gradebook before its cells are read."""

    source: str
    columns: Sequence[Column]
    headers: Sequence[str]  # of unused columns too
