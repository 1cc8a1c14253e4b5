"""The catalogue: every sentence that a user reads, in English and Simplified Chinese.

The message `files.missing` is the table `[missing]` of `files.toml` in this folder. It has the
templates `en` and `zh`, and may have `one`, the English for `count == 1`.

A template names a setting as `--pass-mark`, or with a value as `--attempts=best`. The reader sees
Python's keyword there, unless `naming` has chosen the command line's flag or the page's field.
"""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Literal, cast

Language = Literal["en", "zh"]

_COMMA = {"en": ", ", "zh": "、"}
# Chinese sets Latin letters and digits off with a space, and only the value can tell if it has any.
_SEAM = re.compile("[一-鿿][0-9A-Za-z]|[0-9A-Za-z%][一-鿿]")
_SETTING = re.compile(r"--([a-z][a-z-]*)(?:=([a-z]+))?")

Naming = Callable[[str, str | None, Language], str]  # from a setting's keyword, and any value


def as_keyword(setting: str, value: str | None, lang: Language) -> str:
    return f'`{setting}="{value}"`' if value else f"`{setting}`"


def as_flag(setting: str, value: str | None = None, lang: Language = "en") -> str:
    return f"--{setting.replace('_', '-')} {value or ''}".rstrip()


_naming: ContextVar[Naming] = ContextVar("naming", default=as_keyword)


@contextmanager
def naming(style: Naming) -> Iterator[None]:
    """Within the block, messages name settings in this style, whichever view words them."""
    token = _naming.set(style)
    try:
        yield
    finally:
        _naming.reset(token)


class SettingName(str):
    """A message's value that is the keyword of a setting."""


@dataclass(frozen=True, init=False)
class Message:
    """A sentence whose language is chosen when it is shown.

    A value may be another message, or a list or tuple, which is joined with commas. A list
    named `lines` has a line for each item.

    >>> Message("common.both", first="a", second=["b", "c"]).text("zh")
    'a，且 b、c'
    """

    key: str
    values: Mapping[str, object] = field(hash=False)

    def __init__(self, key: str, /, **values: object) -> None:
        object.__setattr__(self, "key", key)
        object.__setattr__(self, "values", values)

    def text(self, lang: Language = "en") -> str:
        """The sentence in English ("en") or Chinese ("zh")."""
        values, text = self.values, ""
        singular = lang == "en" and values.get("count") in (1, "1")
        for piece, key, spec in _template(self.key, lang, singular, _naming.get()):
            if key:
                piece = format(self._shown(values[key], lang), spec)
            if lang == "zh" and _SEAM.match(text[-1:] + piece[:1]):
                text += " "
            text += piece
        return text

    def _shown(self, value: object, lang: Language) -> object:
        if isinstance(value, Message):
            return value.text(lang)
        if isinstance(value, SettingName):
            return _naming.get()(value, None, lang)
        if isinstance(value, (list, tuple)):
            between = "\n" if value is self.values.get("lines") else _COMMA[lang]
            return between.join([str(self._shown(item, lang)) for item in value])
        return value

    @property
    def lines(self) -> "list[Message]":
        return cast(list[Message], self.values.get("lines", [self]))

    def __str__(self) -> str:
        return self.text()


class Worded(Message):
    """A sentence as it was kept. A later release may no longer have its template."""

    @classmethod
    def of(cls, en: str, zh: str) -> Message:
        return cls("", en=en, zh=zh)

    def text(self, lang: Language = "en") -> str:
        return str(self.values[lang])


@cache
def _template(key: str, lang: Language, one: bool, named: Naming) -> list[tuple[str, str, str]]:
    """Its pieces in order. Each has either words, or a value's name and format."""
    area, name = key.split(".", 1)
    entry = catalogue(area)[name]
    template = _SETTING.sub(
        lambda flag: named(flag[1].replace("-", "_"), flag[2], lang),
        entry["one" if one and "one" in entry else lang],
    )
    if lang == "zh":  # a field's label in quotation marks needs no spaces around it
        template = template.replace(" “", "“").replace("” ", "”")
    pieces = []
    for words, value, spec, _ in Formatter().parse(template):
        pieces += [(words, "", ""), ("", value or "", spec or "")]
    return [piece for piece in pieces if any(piece)]


def once_each(lang: Language) -> Callable[[Message], str]:
    """`Message.text` for a long list, in which many students share the very same message."""
    worded: dict[int, tuple[Message, str]] = {}  # holds the message, lest its id be reused

    def text(message: Message) -> str:
        if id(message) not in worded:
            worded[id(message)] = message, message.text(lang)
        return worded[id(message)][1]

    return text


@cache
def catalogue(area: str) -> dict[str, dict[str, str]]:
    """The entries of one file, by name."""
    return tomllib.loads(Path(__file__).with_name(f"{area}.toml").read_text(encoding="utf-8"))
