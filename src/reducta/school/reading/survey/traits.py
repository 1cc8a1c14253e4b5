"""A trait, where it comes from, and whether it is a difficulty."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from reducta.errors import require_choice
from reducta.files.words import fold
from reducta.messages import Message
from reducta.school.reading.survey.scales import Ladder
from reducta.school.reading.survey.wording import reassures, worries

_ENDS = {"high": 1, "low": -1, "neither": 0}  # the values of the setting `worrying`


@dataclass(frozen=True)
class Trait:
    """Where a trait comes from."""

    name: str
    column: str
    level: int = 0  # on a scale, 0 for the mildest threshold and more for each tighter one
    emphasis: bool = False  # a tighter threshold of a scale with two sides: "strongly agree"
    listed: bool = False  # an item of a list
    # None where nothing tells. False for a category, and where the user said that it is none.
    difficulty: bool | None = None
    presumed: bool = False  # a difficulty only because someone thought it worth a tick
    shareable: bool = True  # False if its name could be a note, a name or a rare label

    def named(self, name: str) -> "Trait":
        return replace(self, name=name)

    def chosen(self, end: int) -> "Trait":
        """As a difficulty or none, by the `end` that the user gave."""
        return replace(self, difficulty=bool(end), presumed=False)


Held = tuple[Trait, NDArray[np.bool_]]
Reading = Message | Ladder | list[Held]  # a message says why the column is left out


def ticked(name: str) -> Trait:
    """A tick is a difficulty unless its name speaks against that, as "Chess club" does.

    No list of words knows all that a counsellor watches for, and in every language.
    """
    if reassures(name):
        return Trait(name, name)
    return Trait(name, name, difficulty=True, presumed=not worries(name))


def end(choice: str) -> int:
    """1 if the user says that a column's top is worrying, -1 if its bottom, and 0 if neither."""
    require_choice("worrying", fold(str(choice)), [*_ENDS])
    return _ENDS[fold(choice)]
