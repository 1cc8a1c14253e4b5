"""What was typed into a form, as the keywords of the library's calls."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isfinite, nan
from typing import Any
from unicodedata import normalize
from urllib.parse import parse_qs

from reducta.errors import ReductaError
from reducta.messages import Message
from reducta.school.gradebook import Outcome

_OF_FILE = ("sheet", "encoding")
_OF_COLUMNS = ("outcome", "fail", "until", "id", "assessment", "mark")
_OTHERS = ("method", "pass_mark", "attempts")


@dataclass(frozen=True)
class Settings:
    """The fields that are not empty. A field of one column is named like "chapter:Quiz 1"."""

    typed: Mapping[str, list[str]] = field(default_factory=dict)

    @classmethod
    def parse(cls, body: bytes) -> "Settings":
        fields = parse_qs(body.decode(errors="replace"))
        return cls({name: values for name, values in fields.items() if values[0].strip()})

    def __getitem__(self, name: str) -> str:
        return self.typed.get(name, [""])[0]

    @property
    def columns(self) -> list[str]:
        """The columns that have a field of their own set."""
        return [name.partition(":")[2] for name in self.typed if ":" in name]

    def after(self, before: "Settings", outcome: Outcome | None) -> "Settings":
        """Without what the form only carried over from the last reading, which found `outcome`."""
        typed = dict(self.typed)
        if any(self[name] != before[name] for name in _OF_FILE):
            typed = {k: v for k, v in typed.items() if ":" not in k and k not in _OF_COLUMNS}
        # Values that were ticked unasked stay unasked, so that next term's words are read too.
        unasked = outcome and not before["fail"] and set(typed.get("fail", ())) == set(outcome.fail)
        same = (before["outcome"], outcome.name if outcome else before["outcome"])
        if unasked or self["outcome"] not in same:
            typed.pop("fail", None)
        return Settings(typed)

    def keywords(self) -> dict[str, Any]:
        """Only what was set."""
        roles = self._of_columns("role")
        places = self._numbers("order")
        chosen = {
            **{name: self[name] for name in (*_OF_FILE, *_OF_COLUMNS, *_OTHERS)},
            "fail": self.typed.get("fail"),
            "use": [name for name, role in roles.items() if role == "use"],
            "ignore": [name for name, role in roles.items() if role == "ignore"],
            "order": sorted(places, key=places.__getitem__),
            "out_of": self._numbers("out_of"),
            "chapter": self._of_columns("chapter"),
            "match": self._matches(),
        }
        keywords: dict[str, Any] = {name: value for name, value in chosen.items() if value}
        if self["level"]:
            keywords["level"] = _percentage("level", self["level"])
        if self["threshold"]:
            keywords["threshold"] = _number("threshold", self["threshold"])
        for name in filter(self.__getitem__, ("team_size", "limit")):
            size = _number(name, self[name])
            keywords[name] = int(size) if size.is_integer() else size
        return keywords

    def _of_columns(self, kind: str) -> dict[str, str]:
        names = (name for name in self.typed if name.startswith(f"{kind}:"))
        return {name.partition(":")[2]: self[name].strip() for name in names}

    def _numbers(self, kind: str) -> dict[str, float]:
        return {name: _number(kind, text) for name, text in self._of_columns(kind).items()}

    def _matches(self) -> dict[str, str]:
        """The form asks of each of the sheet's columns; the library takes the model's as keys."""
        matches: dict[str, str] = {}
        for theirs, ours in self._of_columns("match").items():
            if matches.setdefault(ours, theirs) != theirs:
                raise ReductaError(Message("form.matched_twice", name=ours), "match")
        return matches


def _number(setting: str, text: str) -> float:
    try:
        value = float(normalize("NFKC", text))
    except ValueError:
        value = nan
    if not isfinite(value):
        raise ReductaError(Message("form.not_a_number", value=text), setting)
    return value


def _percentage(setting: str, text: str) -> float:
    value = _number(setting, text.strip().rstrip("%％"))
    if not (value == 0 or 1 <= value <= 100):  # 0.3 would be meant as 30%
        raise ReductaError(Message("form.not_a_percentage", value=text), setting)
    return value / 100
