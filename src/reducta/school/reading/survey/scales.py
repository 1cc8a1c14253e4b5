"""Ordered answers: which end is worrying, where the worry begins, and the traits that follow."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from reducta.messages import Language, Message
from reducta.school.reading.survey.answers import MIDDLE
from reducta.school.reading.survey.wording import HAN

Floats = NDArray[np.float64]
# A quantity, such as hours of sleep, has no fixed ends. Plain ticks are no ladder, but a yes or no
# is one where either could be the worrying answer.
Kind = Literal["words", "rating", "quantity", "yes_no"]
# What told the worrying end: the user, the answers' words, the question's, or the other columns.
# Where none did, or the user said that neither end is worrying, no answer is a difficulty.
Basis = Literal["given", "answers", "question", "others", "assumed", "neither"]

_CALM = 0.18  # answers up to "almost never" and "minimal" are never a trait
_MOST_HOLDERS, _MOST_AT_QUANTITY = 1 / 2, 1 / 3
_MOST_LEVELS = {"words": 5, "rating": 3, "quantity": 1, "yes_no": 1}


@dataclass(frozen=True)
class Scale:
    """How a column of ordered answers was taken."""

    column: str
    answers: tuple[str, ...]  # from the calm end to the worrying one
    cut: str | None  # the mildest answer that is a trait; None if nobody gave a worrying one
    rising: bool  # whether more, or agreeing, is the worrying end
    basis: Basis


@dataclass(frozen=True)
class Step:
    """One answer of a scale."""

    answer: str
    value: float  # as in `Ladder.values`
    place: float  # from 0 for the least that can be answered to 1 for the most


@dataclass(frozen=True, eq=False)
class Ladder:
    """A column of ordered answers, before it is cut."""

    column: str
    kind: Kind
    values: Floats  # for each row; NaN where there is no answer
    steps: Sequence[Step]  # rising
    two_sided: bool
    direction: int = 0  # 1 if the top is worrying, -1 if the bottom, 0 while it is not known
    basis: Basis = "assumed"
    numeric: bool = False

    @property
    def is_settled(self) -> bool:
        """Whether the end that makes traits is known to be the worrying one."""
        return self.basis not in ("assumed", "neither")

    def reaching(self, step: Step) -> NDArray[np.bool_]:
        """Who gave this answer, or a more worrying one."""
        return self.direction * self.values >= self.direction * step.value

    @property
    def worsening(self) -> Sequence[Step]:
        """The steps from the calm end."""
        return self.steps[:: self.direction]


def levels(ladder: Ladder, cut: Step | None = None) -> list[Step]:
    """The answers that each make a trait, from the mildest: `cut`, or where the worry begins."""
    first = cut or next((step for step in ladder.worsening if _worries(ladder, step)), None)
    if first is None:
        return []
    worse = [it for it in ladder.worsening if ladder.direction * (it.value - first.value) > 0]
    steps = [first, *worse]
    picks = np.linspace(0, len(steps) - 1, min(len(steps), _MOST_LEVELS[ladder.kind]))
    return [steps[round(at)] for at in picks]


def _worries(ladder: Ladder, step: Step) -> bool:
    """Past the middle; or on a scale from "none" upwards, as soon as it is the exception."""
    place = step.place if ladder.direction > 0 else 1 - step.place
    share = ladder.reaching(step).mean()  # of all students, as an empty cell often means "none"
    if ladder.kind == "quantity":
        last = step == ladder.worsening[-1] and len(ladder.steps) > 1
        return bool(share <= _MOST_AT_QUANTITY) or last
    from_none = not ladder.two_sided and ladder.direction > 0
    return place > MIDDLE or bool(from_none and place > _CALM and share <= _MOST_HOLDERS)


def trait_name(ladder: Ladder, step: Step) -> str:
    """A threshold in words, in the column's own language: a name must not change with `--lang`."""
    if ladder.kind == "yes_no" and step.place > MIDDLE:
        return ladder.column
    worse = [it.answer for it in ladder.worsening if ladder.direction * (it.value - step.value) > 0]
    values: Mapping[str, object] = {"column": ladder.column, "answer": step.answer}
    counted = ladder.numeric or ladder.kind == "quantity"
    if not worse:
        name = Message("survey.answer", **values)
    elif len(worse) == 1 and ladder.two_sided and not counted:
        name = Message("survey.either", other=worse[0], **values)
    elif ladder.is_settled and not counted and (ladder.direction > 0 or ladder.two_sided):
        name = Message("survey.or_worse", **values)
    elif ladder.direction > 0:
        name = Message("survey.or_more", **values)
    else:
        name = Message("survey.or_less", **values)
    return in_own_language(name)


def in_own_language(name: Message) -> str:
    """A trait's name, in Chinese if its column or answer is."""
    lang: Language = "zh" if re.search(HAN, "".join(map(str, name.values.values()))) else "en"
    return re.sub(r"(?<=[?？:：])[:：]", "", name.text(lang))  # no colon after a question mark
