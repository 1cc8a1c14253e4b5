"""A column's cells as ordered answers: words, ratings, ranges or other numbers."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.files.cells import as_text
from reducta.files.numbers import as_numbers
from reducta.files.words import fold
from reducta.school.reading.fields import Field
from reducta.school.reading.meanings import meaning
from reducta.school.reading.survey.answers import MOST_ANSWERS, Order, is_unanswered
from reducta.school.reading.survey.directions import by_question, legend
from reducta.school.reading.survey.scales import Floats, Kind, Ladder, Step
from reducta.school.reading.vocabulary import mentions

SHARED = 5  # students who must have given a label before it may stand in an anonymous copy
TOP_RATING = 10

_PASSED_OVER = {"-2", "-3"}  # 问卷星's numbers for an empty and a skipped question
_SHORT_SCALE = 4  # from 0 to at most this is "none" to "severe", and has no middle
_UNUSED_STEPS = 2  # at the top of a rating, when its neighbours go higher


@dataclass(frozen=True, eq=False)
class Replies:
    """A column, less the cells that give no answer."""

    field: Field

    @cached_property
    def _texts(self) -> pl.Series:
        return as_text(self.field.cells)

    @cached_property
    def _counts(self) -> dict[str, int]:
        texts = self._texts.drop_nulls()
        return dict(zip(texts.unique(maintain_order=True), texts.unique_counts(), strict=True))

    @cached_property
    def unanswered(self) -> list[str]:
        """The cells such as "?" and "N/A"."""
        texts = self._counts
        coded = all(text.isdecimal() for text in texts.keys() - _PASSED_OVER)
        return [it for it in texts if (coded and it in _PASSED_OVER) or is_unanswered(it)]

    @cached_property
    def counts(self) -> dict[str, int]:
        """How often each answer stands, the first typed first."""
        return {text: count for text, count in self._counts.items() if text not in self.unanswered}

    @cached_property
    def cells(self) -> pl.Series:
        """As text, with null for no answer."""
        return self._texts.replace(self.unanswered, None) if self.unanswered else self._texts

    @cached_property
    def numbers(self) -> dict[str, float]:
        """The answers that are numbers, if most are. 70% is 0.7."""
        texts = pl.Series([*self.counts], dtype=pl.String)
        plain = zip(texts, as_numbers(texts, self.field.decimal), strict=True)
        numbers = {}
        for text, value in plain:
            if value is None and text[:1].isdigit():
                sense, points, out_of = meaning(text, self.field.decimal)
                value = {"points": points, "fraction": points / out_of}.get(sense)
            if value is not None and math.isfinite(value):
                numbers[text] = value
        return numbers if 2 * self.total(numbers) > self.total(self.counts) else {}

    @property
    def is_rating(self) -> bool:
        """Whether the numbers are steps of a short scale, and not a count of hours or absences."""
        values = self.numbers.values()
        whole = all(value % 1 == 0 and 0 <= value <= TOP_RATING for value in values)
        from_bottom = bool(values) and (min(values) <= 2 or max(values) <= TOP_RATING / 2)
        return whole and from_bottom and not mentions(self.field.stem, "number")

    def total(self, texts: Mapping[str, object] | list[str]) -> int:
        """How many cells hold one of these answers."""
        return sum(map(self.counts.__getitem__, texts))

    def among(self, texts: list[str]) -> NDArray[np.bool_]:
        """The rows that hold one of these answers."""
        return self.cells.is_in(texts).fill_null(False).to_numpy()

    def valued(self, values: Mapping[str, float]) -> Floats:
        """Each row's value, or NaN."""
        mapped = self.cells.replace_strict(values, default=None, return_dtype=pl.Float64)
        return mapped.fill_null(np.nan).to_numpy()


def ordered_ladder(replies: Replies, order: Order, kind: Kind) -> Ladder:
    """Of answers in words or ranges. Spellings with one place are one answer."""
    labels: dict[float, str] = {}
    spellings = defaultdict(set)
    for text, place in order.places.items():
        spellings[place].add(fold(text))
    for text in sorted(order.places, key=replies.counts.__getitem__, reverse=True):
        # What one student typed beside an answer must not become a trait's name.
        gist = order.gists.get(text, " ".join(re.findall(r"[\d.<>+-]+", text)))
        # Nor may "Yes, in the past" stand for "Yes, now".
        alone = len(spellings[order.places[text]]) == 1
        as_typed = (alone and replies.counts[text] >= SHARED) or fold(text) == gist
        labels.setdefault(order.places[text], text if as_typed or kind == "quantity" else gist)
    steps = [Step(labels[place], place, place) for place in sorted(labels)]
    told = by_question(replies.field.name, kind)
    if order.tone or (order.symptoms and told[0] >= 0):
        told = order.tone or 1, "answers"
    values = replies.valued(order.places)
    return Ladder(replies.field.name, kind, values, steps, order.two_sided, *told)


def given_ladder(replies: Replies, answers: list[str]) -> Ladder:
    """In the user's order, from the calm end."""
    places = {fold(text): at / (len(answers) - 1) for at, text in enumerate(answers)}
    values = replies.valued({it: places[fold(it)] for it in replies.counts if fold(it) in places})
    steps = [Step(text, places[fold(text)], places[fold(text)]) for text in answers]
    return Ladder(replies.field.name, "words", values, steps, False, 1, "given")


def rating_ladder(replies: Replies, tops: Counter[float]) -> Ladder:
    """Of whole numbers such as 1 to 5. `tops` counts the highest of each rating in the sheet."""
    seen = sorted(set(replies.numbers.values()))
    name, usual = replies.field.name, tops.most_common(1)[0][0]
    stated = [value for value, _ in legend(name)] or _stated_range(name)
    nearby = [usual] if usual - seen[-1] <= _UNUSED_STEPS else []
    known = [*seen, *map(float, stated or nearby)]
    low, top = min(1, *known), max(known)
    steps = [Step(f"{value:g}", value, (value - low) / max(top - low, 1)) for value in seen]
    values = replies.valued(replies.numbers)
    from_none = (low == 0 and top <= _SHORT_SCALE) or np.nanmedian(values) == low
    return Ladder(name, "rating", values, steps, not from_none, *by_question(name, "rating"), True)


def _stated_range(header: str) -> tuple[str, ...]:
    """The ends in "Stress (0-10)" or "on a scale of 1 to 5", but not in "weeks 1-10"."""
    ends = r"([01]) ?(?:-|–|~|to|到|至) ?([3-9]|10)"
    forms = rf"\({ends}\)", rf"scale (?:of |from )?{ends}\b", rf"(?<!\d){ends}(?:分(?!钟)| scale)"
    found = (match for form in forms if (match := re.search(form, fold(header))))
    return next((match.groups() for match in found), ())


def quantity_ladder(replies: Replies) -> Ladder:
    """Of other numbers, in steps of a twelfth of the students if there are many."""
    values = replies.valued(replies.numbers)
    seen = np.unique(known := values[~np.isnan(values)])
    if len(seen) > MOST_ANSWERS:
        seen = np.unique(np.quantile(known, np.linspace(0, 1, 13), method="nearest"))
    typed = {value: text for text, value in replies.numbers.items() if text.endswith("%")}
    steps = [Step(typed.get(value, f"{value:g}"), value, 0) for value in seen.tolist()]
    told = by_question(replies.field.name, "quantity")
    return Ladder(replies.field.name, "quantity", values, steps, True, *told, True)
