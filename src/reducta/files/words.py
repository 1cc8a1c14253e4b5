"""Text as people type it, folded so that it can be compared with lists of words."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

_ACCENTS = dict.fromkeys(range(0x300, 0x370))


@cache
def load(path: Path) -> dict[str, Any]:
    """A data file."""
    return tomllib.loads(path.read_text(encoding="utf-8"))


def own_words() -> dict[str, Any]:
    """The contents of words.toml, as they are typed."""
    return load(Path(__file__).with_suffix(".toml"))


@cache
def _plain_letters() -> dict[int, str | None]:
    return _ACCENTS | {ord(old): new for old, new in own_words()["simplified"].split()}


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Text without its case, width, accents, spare spaces and Traditional characters.

    >>> fold(" Ｅxcusé  缺考 "), fold("期末成績")
    ('excuse 缺考', '期末成绩')
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).translate(_plain_letters())
    return " ".join(text.casefold().split())


def squeeze(text: str) -> str:
    """The folded letters and digits alone.

    >>> squeeze("Std. Dev:")
    'stddev'
    """
    return re.sub(r"[\W_]+", "", fold(text))


def entries(listed: str) -> list[str]:
    """The words of a list in a data file, where commas part them."""
    return [word.strip() for word in listed.split(",") if word.strip()]


@cache
def words(name: str) -> frozenset[str]:
    """A list of words.toml."""
    return frozenset(map(fold, entries(own_words()[name])))


@cache
def _labels() -> dict[str, str]:
    rows = own_words()["rows"]
    return {squeeze(word): kind for kind, listed in rows.items() for word in entries(listed)}


def row_kind(label: str) -> str | None:
    """What a row with this first cell holds, if its label says that it is no record.

    >>> row_kind("Class average:"), row_kind("满分"), row_kind("Ada")
    ('summary', 'maximum', None)
    """
    word = squeeze(label)
    return _labels().get(word, "summary" if re.fullmatch(own_words()["figures"], word) else None)
