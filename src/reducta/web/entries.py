"""What was typed into a form, as the keywords of the library's calls, and the other way round."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qs

from reducta.errors import ReductaError
from reducta.messages import Message
from reducta.school.gradebook import Outcome
from reducta.school.reading.outcomes import NO_WORD
from reducta.settings import Setting
from reducta.views.typed import scalar, texts_of, value_of

ROLES = ("use", "ignore")  # the lists that a column's one field "role" puts it in


def is_of_columns(setting: Setting) -> bool:
    """Whether the setting is asked of each column, in the form's table of them."""
    return (setting.per_column and setting.name not in ("means", "warning")) or setting.name in (
        *ROLES,
        "order",
    )


@dataclass(frozen=True)
class Entries:
    """The fields that are not empty. A field of one column is named like "chapter:Quiz 1"."""

    typed: Mapping[str, list[str]] = field(default_factory=dict)

    @classmethod
    def parse(cls, body: bytes) -> "Entries":
        fields = parse_qs(body.decode(errors="replace"))
        return cls({name: values for name, values in fields.items() if values[0].strip()})

    def __getitem__(self, name: str) -> str:
        return self.typed.get(name, [""])[0]

    @property
    def columns(self) -> list[str]:
        """The columns that have a field of their own set."""
        names = (name.partition(":") for name in self.typed)
        return [column for kind, _, column in names if column and kind != "means"]

    @property
    def codes(self) -> dict[str, str]:
        """What the cells' codes are said to mean. Their fields are named like "means:WU"."""
        return dict(self.of_columns("means"))

    def after(self, before: "Entries", outcome: Outcome | None) -> "Entries":
        """Without what the form only carried over from the last reading, which found `outcome`."""
        typed = dict(self.typed)
        # Values that were ticked unasked stay unasked, so that next term's words are read too.
        unasked = outcome and not before["fail"] and set(typed.get("fail", ())) == set(outcome.fail)
        same = (before["outcome"], outcome.name if outcome else before["outcome"])
        if unasked or self["outcome"] not in same:
            typed.pop("fail", None)
        elif outcome and outcome.in_numbers and "fail" not in typed:  # every word was unticked
            typed |= {"fail": [NO_WORD]} if outcome.fail or outcome.only_named else {}
        return Entries(typed)

    def without(self, *names: str) -> "Entries":
        return Entries({name: values for name, values in self.typed.items() if name not in names})

    def without_columns(self, gone: Collection[str], settings: Iterable[Setting]) -> "Entries":
        """Without what was said of these columns. The failing values go with their outcome."""
        naming = [each.name for each in settings if each.metavar == "COL"]
        return self.without(
            *(name for name in self.typed if name.partition(":")[2] in gone),
            *(name for name in naming if self[name] in gone),
            *(["fail"] if self["outcome"] in gone else []),
        )

    def keywords(self, settings: Iterable[Setting]) -> dict[str, Any]:
        """The values of those settings that were set."""
        values = {each.name: self._value(each) for each in settings if each.keyword}
        return {name: value for name, value in values.items() if value not in (None, [], {})}

    def filled(self, setting: Setting, value: Any) -> "Entries":
        """With the fields that stand for a value filled in."""
        name, value = setting.name, setting.checked(value)
        if name in ROLES:
            fields = {f"role:{column}": [name] for column in value}
        elif name == "order":
            fields = {f"order:{column}": [str(place)] for place, column in enumerate(value, 1)}
        elif name == "match":
            fields = {f"match:{theirs}": [ours] for ours, theirs in value.items()}
        elif name == "warning":
            fields = {name: ["; ".join(texts_of(setting, value))]}
        elif setting.per_column:
            fields = {f"{name}:{column}": [str(each)] for column, each in value.items()}
        elif setting.scalar is bool:
            fields = {name: ["on"]} if value else {}
        else:
            fields = {name: [f"{100 * value:g}"] if name == "level" else texts_of(setting, value)}
        return Entries({**self.typed, **fields})

    def _value(self, setting: Setting) -> Any:
        name = setting.name
        if name in ROLES:
            return [column for column, role in self.of_columns("role") if role == name]
        if name == "order":
            numeric = replace(setting, type=float)
            places = {column: scalar(numeric, text) for column, text in self.of_columns(name)}
            return sorted(places, key=places.__getitem__)
        if name == "match":
            return self._matches()
        if name == "warning":  # one field holds all the levels
            levels = re.split("[;；\n]", self[name].replace("＝", "="))
            return value_of(setting, [each for each in levels if each.strip()])
        if setting.per_column:
            return {column: scalar(setting, text) for column, text in self.of_columns(name)}
        if name not in self.typed:
            return None
        if name == "level":
            return _percentage(setting, self[name])
        return setting.scalar is bool or value_of(setting, self.typed[name])

    def of_columns(self, kind: str) -> list[tuple[str, str]]:
        """Each column that has this field set, and what it is set to."""
        names = (name for name in self.typed if name.startswith(f"{kind}:"))
        return [(name.partition(":")[2], self[name].strip()) for name in names]

    def _matches(self) -> dict[str, str]:
        """The form asks of each of the sheet's columns; the library takes the model's as keys."""
        matches: dict[str, str] = {}
        for theirs, ours in self.of_columns("match"):
            if matches.setdefault(ours, theirs) != theirs:
                raise ReductaError(Message("form.matched_twice", name=ours), "match")
        return matches


def _percentage(setting: Setting, text: str) -> float:
    value: float = scalar(setting, text.strip().rstrip("%％"))
    if not (value == 0 or 1 <= value <= 100):  # 0.3 would be meant as 30%
        raise ReductaError(Message("form.not_a_percentage", value=text), setting.name)
    return value / 100
