"""What the text of one cell means as a mark."""

import re
from functools import cache
from typing import Literal, NamedTuple

from reducta.files.numbers import LONGEST_NUMBER, number
from reducta.files.words import fold, load, words
from reducta.school.reading.vocabulary import CELLS

Sense = Literal[
    "points", "fraction", "letter", "grade", "blank", "missed", "withdrawn", "unknown", "text"
]
_PLAIN_NUMBER = re.compile(r"\d+(\.\d\d?)?")  # most cells, and the same in either notation
_WITH_UNIT = r"([-+.,\d ]+?) ?(?:(%)|分|pts?|points?|(?:/|out of) ?(.+))"


class Meaning(NamedTuple):
    """A fraction, letter or grade is worth `value` out of `out_of`."""

    sense: Sense
    value: float = 0.0
    out_of: float = 100.0


@cache
def _words() -> dict[str, Meaning]:
    lists = load(CELLS)
    senses: tuple[Sense, ...] = ("blank", "missed", "withdrawn", "unknown")
    found = {word: Meaning(sense) for sense in senses for word in words(sense, CELLS)}
    for percent in lists["grades"]:
        found |= dict.fromkeys(words(f"grades.{percent}", CELLS), Meaning("grade", float(percent)))
    for letter, percent in lists["letters"].items():
        found[letter.lower()] = Meaning("letter", float(percent))
    return found


def plain(text: str) -> str:
    """A cell folded for comparison."""
    return fold(text).replace("−", "-").lstrip("'")


def meaning(text: str, decimal: str | None = None) -> Meaning:
    """Read a cell, given its column's decimal sign if that is known.

    >>> meaning("17/20"), meaning("８５").value, meaning("缓考/").sense
    (Meaning(sense='fraction', value=17.0, out_of=20.0), 85.0, 'unknown')
    """
    if len(text) <= LONGEST_NUMBER and _PLAIN_NUMBER.fullmatch(text):
        return Meaning("points", float(text))
    word = plain(text) or "-"
    if word in _words():
        return _words()[word]
    if (value := number(word, decimal)) is not None:
        return Meaning("points", value)
    if match := re.fullmatch(_WITH_UNIT, word[: 2 * LONGEST_NUMBER]):
        value, out_of = number(match[1], decimal), number(match[3] or "100", decimal)
        if value is not None and out_of:
            return Meaning("fraction" if match[2] or match[3] else "points", value, out_of)
    # "Needs Grading(99.00)", "缓考/", "良+" and "Pass." are their words.
    bare = word.partition("(")[0].rstrip(" /.。!").replace("_", " ")
    found = _words().get(bare if bare.isascii() else bare.rstrip("+-"))
    return found if found and found.sense != "blank" else Meaning("text")
