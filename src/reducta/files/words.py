"""Text as people type it, folded so that it can be compared with lists of words."""

import re
import tomllib
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache, reduce
from operator import getitem
from pathlib import Path
from typing import Any

_OWN = "files/words"
_ACCENTS = dict.fromkeys(range(0x300, 0x370))


@cache
def load(file: str) -> dict[str, Any]:
    """A data file of the package, such as "files/words"."""
    return tomllib.loads((Path(__file__).parents[1] / f"{file}.toml").read_text(encoding="utf-8"))


@cache
def _plain_letters() -> dict[int, str | None]:
    return _ACCENTS | {ord(old): new for old, new in load(_OWN)["simplified"].split()}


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


@cache
def words(name: str, file: str = _OWN, form: Callable[[str], str] = fold) -> dict[str, int]:
    """A word list of a data file: each word in the given `form`, with its place in the list.

    `name` is the list's TOML key, with dots between tables. Commas part its words.

    >>> "out of" in words("rows.maximum"), words("rows.maximum", form=squeeze)["possiblepoints"]
    (True, 1)
    """
    listed: Any = reduce(getitem, name.split("."), load(file))
    spelled = dict.fromkeys(form(word) for word in listed.split(",") if word.strip())
    return {word: at for at, word in enumerate(spelled)}


def row_kind(label: str) -> str | None:
    """What a row with this first cell holds, if its label says that it is no record.

    >>> row_kind("Class average:"), row_kind("满分"), row_kind("Ada")
    ('summary', 'maximum', None)
    """
    word = squeeze(label)
    kinds = (kind for kind in load(_OWN)["rows"] if word in words(f"rows.{kind}", form=squeeze))
    return next(kinds, "summary" if re.fullmatch(load(_OWN)["figures"], word) else None)


@cache
def summary_pattern() -> str:
    """A Polars pattern for text that holds a word for a sum or an average, in either script."""
    both = {ord(new): f"[{new}{old}]" for old, new in load(_OWN)["simplified"].split()}
    spelled = (
        rf"(?-u:\b){word}(?-u:\b)" if word.isascii() else word.translate(both)
        for word in words("rows.summary")
    )
    return f"(?i){'|'.join(spelled)}"
