"""Ticks as people type them."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.files.cells import as_text
from reducta.files.words import fold, words

_MOST_SPELLINGS = 64  # no column of ticks has more, so a column of names is not read through
_EMOJI_STYLE = "\ufe0e\ufe0f"
# Excel's Insert Symbol gives these letters, which only the font draws as ticks.
_WINGDINGS = dict(zip("üþûý¨\uf0fc\uf0fe\uf0fb\uf0fd\uf0a8", "✓☑✗☒☐" * 2, strict=True))


def tick(text: str, *, beside_checks: bool = False) -> bool | None:
    """Whether a cell says "has the trait", or None if it is no tick at all.

    >>> tick("x"), tick("x", beside_checks=True), tick("否"), tick("often")
    (True, False, False, None)
    """
    word = _word(text)
    if not word or word in words("unticked") or (beside_checks and word in words("crosses")):
        return False
    return True if word in words("ticked") or word in words("checks") else None


def has_checks(texts: Iterable[str]) -> bool:
    """Whether any of these cells is a check mark."""
    return any(_word(text) in words("checks") for text in texts)


def mixes_signs(texts: Sequence[str]) -> bool:
    """Whether these cells have both check marks and crosses."""
    return has_checks(texts) and any(_word(text) in words("crosses") for text in texts)


def read_ticks(columns: Sequence[pl.Series]) -> list[NDArray[np.bool_] | None]:
    """Each column as booleans, or None where it holds anything but ticks and empty cells.

    Give it a sheet's columns together. A cross can mean "has not" only if some column has both
    checks and crosses, and even then it may be a second person's way to tick.
    """
    spellings = [column.drop_nulls().unique().head(_MOST_SPELLINGS) for column in columns]
    texts = [[text or "" for text in as_text(values)] for values in spellings]
    texts = _without_circles(texts)
    denying = [False] * len(columns)
    if any(map(mixes_signs, texts)):
        denying = _crosses_deny(list(map(_count_signs, columns, spellings, texts)))
    result: list[NDArray[np.bool_] | None] = []
    for column, values, spelled, denials in zip(columns, spellings, texts, denying, strict=True):
        meanings = [tick(text, beside_checks=denials) for text in spelled]
        if None in meanings:
            result.append(None)
        else:
            ticked = values.filter(pl.Series(meanings, dtype=pl.Boolean))
            result.append(column.is_in(ticked.implode()).fill_null(False).to_numpy())
    return result


def _without_circles(texts: list[list[str]]) -> list[list[str]]:
    """A hollow circle is a check, as in East Asia's ○ and ×, but an empty box beside ●."""
    filled = any(text.rstrip(_EMOJI_STYLE) == "●" for spelled in texts for text in spelled)
    circles = dict.fromkeys("○◯〇", "☐" if filled else "✓")
    return [[circles.get(text, text) for text in spelled] for spelled in texts]


def _crosses_deny(counts: Sequence[tuple[int, int, int]]) -> list[bool]:
    """Whoever writes a cross for "no" leaves few cells empty, or else has more checks than that.

    Where the sheet as a whole is kept so, a column may have a few more gaps.
    """
    habit = sum(crosses - 2 * empty for checks, crosses, empty in counts if checks and crosses) > 0
    return [
        checks >= crosses or crosses > (1 if habit and checks else 2) * empty
        for checks, crosses, empty in counts
    ]


def _count_signs(
    column: pl.Series, values: pl.Series, spelled: Sequence[str]
) -> tuple[int, int, int]:
    """The checks, the crosses and the other cells."""

    def count(signs: str) -> int:
        found = pl.Series([_word(text) in words(signs) for text in spelled], dtype=pl.Boolean)
        return int(column.is_in(values.filter(found).implode()).sum())

    crosses, checks = count("crosses"), count("checks")
    return checks, crosses, len(column) - checks - crosses


def _word(text: str) -> str:
    return fold(_WINGDINGS.get(text, text)).rstrip(_EMOJI_STYLE)
