"""What the text of one cell means as a mark."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

from reducta.files.words import entries, fold
from reducta.school.reading.vocabulary import data

Sense = Literal[
    "points", "fraction", "letter", "grade", "blank", "missed", "withdrawn", "unknown", "text"
]
_LONGEST_NUMBER = 40
_WITH_UNIT = r"([-+.,\d ]+?) ?(?:(%)|分|pts?|points?|(?:/|out of) ?(.+))"


class Meaning(NamedTuple):
    """A fraction, letter or grade is worth `value` out of `out_of`."""

    sense: Sense
    value: float = 0.0
    out_of: float = 100.0


@cache
def _words() -> dict[str, Meaning]:
    lists = data("cells")
    senses: tuple[Sense, ...] = ("blank", "missed", "withdrawn", "unknown")
    found = {word: Meaning(sense) for sense in senses for word in entries(lists[sense])}
    for percent, listed in lists["grades"].items():
        found |= dict.fromkeys(entries(listed), Meaning("grade", float(percent)))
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
    if text.isdecimal() and len(text) <= _LONGEST_NUMBER:
        return Meaning("points", float(text))
    word = plain(text) or "-"
    if word in _words():
        return _words()[word]
    if (value := number(word, decimal)) is not None:
        return Meaning("points", value)
    if match := re.fullmatch(_WITH_UNIT, word[: 2 * _LONGEST_NUMBER]):
        value, out_of = number(match[1], decimal), number(match[3] or "100", decimal)
        if value is not None and out_of:
            return Meaning("fraction" if match[2] or match[3] else "points", value, out_of)
    # "Needs Grading(99.00)", "缓考/", "良+" and "Pass." are their words.
    bare = word.partition("(")[0].rstrip(" /.。!").replace("_", " ")
    found = _words().get(bare if bare.isascii() else bare.rstrip("+-"))
    return found if found and found.sense != "blank" else Meaning("text")


def number(text: str, decimal: str | None = None) -> float | None:
    """The number that text spells, or None.

    >>> number("1,234.56"), number("8,5"), number("1,234", ","), number("1,234")
    (1234.56, 8.5, 1.234, None)
    """
    if len(text) > _LONGEST_NUMBER or (not text[-1:].isdigit() and not text.endswith(".")):
        return None
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?", text):
        return float(text)
    sign = _decimal_sign(text) or decimal
    if sign is None:
        return None
    group = "[ ',]" if sign == "." else "[ '.]"
    if not re.fullmatch(rf"[-+]?(\d+|\d{{1,3}}({group}\d{{3}})+)([{sign}]\d+)?", text):
        return None
    return float(re.sub(group, "", text).replace(",", "."))


def _decimal_sign(text: str) -> str | None:
    """The decimal sign that a number shows beyond doubt."""
    if is_ambiguous(text):
        return None
    if match := re.search(r"\d([.,])\d+\D*$", text):
        other = "," if match[1] == "." else "."
        return other if text.count(match[1]) > 1 else match[1]
    return None


def is_ambiguous(text: str) -> bool:
    """Whether a number's one sign may mark either decimals or thousands."""
    return re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", text) is not None


def decimal_sign(texts: Iterable[str]) -> str | None:
    """The decimal sign of a column, if its cells agree on one."""
    signs = {_decimal_sign(text) for text in texts if "," in text or "." in text} - {None}
    return signs.pop() if len(signs) == 1 else None
