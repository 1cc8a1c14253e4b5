"""Numbers as people type them, with a decimal point or comma and any thousands separator.

A text is tried in both notations. Only one such as "1,234" has two values, and then the decimal
sign that the rest of its column shows decides. Without one, a point is a decimal point.
"""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # options are parsed before Polars is loaded
    import polars as pl

LONGEST_NUMBER = 40  # characters
_CELLS_SEARCHED = 200  # for a column's decimal sign

# By decimal sign: the thousands separators, and a whole number's text.
_THOUSANDS = {".": "[ ',]", ",": "[ '.]"}
_NOTATIONS = {
    ".": r"[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?|[1-9]\d{0,2}([ ',]\d{3})+(\.\d+)?)",
    ",": r"[-+]?(\d+|[1-9]\d{0,2}([ '.]\d{3})+)(,\d+)?",
}
_COMPILED = {sign: re.compile(form) for sign, form in _NOTATIONS.items()}
_AMBIGUOUS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_ONES = str.maketrans("23456789", "1" * 8)  # leaves the few shapes that a column's numbers have


def number(text: str, decimal: str | None = None) -> float | None:
    """The number that text spells, or None. `decimal` is its column's decimal sign, if known.

    >>> number("1,234.56"), number("8,5"), number("1,234", ","), number("1,234")
    (1234.56, 8.5, 1.234, None)
    """
    signs = _signs(text)
    if len(signs) > 1 and is_ambiguous(text):
        signs = [decimal] if decimal else ["."] if "." in text else []
    return float(re.sub(_THOUSANDS[signs[0]], "", text).replace(",", ".")) if signs else None


def _signs(text: str) -> list[str]:
    """The decimal signs in whose notation the text is a number."""
    short = len(text) <= LONGEST_NUMBER
    return [sign for sign, form in _COMPILED.items() if short and form.fullmatch(text)]


def is_ambiguous(text: str) -> bool:
    """Whether a number's one sign may mark either decimals or thousands."""
    return re.fullmatch(_AMBIGUOUS, text) is not None


def is_number(text: str) -> bool:
    """Whether a cell is a number or a percentage, in either notation."""
    return bool(_signs(text.removesuffix("%").rstrip()))


def decimal_sign(texts: Iterable[str]) -> str | None:
    """The decimal sign of a column, if the numbers in its cells agree on one."""
    signed = " ".join(text for text in texts if "," in text or "." in text)
    found = map(_signs, set(re.findall(r"\d+(?:[.,]\d+)*", signed.translate(_ONES))))
    shown = {signs[0] for signs in found if len(signs) == 1}
    return shown.pop() if len(shown) == 1 else None


def as_numbers(column: "pl.Series", decimal: str | None) -> "pl.Series":
    """`number` for a whole column at once, with null for a cell that spells none."""
    numbers = column.cast(float, strict=False)
    if column.dtype.is_numeric() or (decimal != "," and numbers.count() == column.count()):
        return numbers
    texts = column.cast(str)
    if decimal != "," and not texts.filter(numbers.is_null()).str.contains(r"\d[ ',.]\d").any():
        return numbers
    clear = ~texts.str.contains(f"^{_AMBIGUOUS}$")
    for sign, form in _NOTATIONS.items():
        fits = texts.str.contains(f"^{form}$") & (clear | (sign == decimal))
        bare = texts.str.replace_all(_THOUSANDS[sign], "").str.replace(",", ".", literal=True)
        numbers = bare.cast(float, strict=False).zip_with(fits.fill_null(False), numbers)
    return numbers


def numbers_if_all(column: "pl.Series") -> "pl.Series":
    """A column as floats if every cell that is there spells a number, and else as it is."""
    numbers = column.cast(float, strict=False)
    if numbers.count() < column.count():
        texts = column.str.normalize("NFKC")  # as in full-width digits
        telling = texts.str.contains("[.,]") & ~texts.str.contains(f"^{_AMBIGUOUS}$")
        numbers = as_numbers(texts, decimal_sign(texts.filter(telling).head(_CELLS_SEARCHED)))
    return numbers if numbers.count() == column.count() else column
