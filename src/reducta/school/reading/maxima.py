"""Each assessment's maximum: given, stated, last term's, or a guess from its marks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, log10

import numpy as np
from numpy.typing import NDArray

from reducta.errors import Question, ReductaError
from reducta.files.numbers import number
from reducta.messages import Message
from reducta.school.gradebook import Column
from reducta.school.reading.fields import Field
from reducta.school.reading.vocabulary import listed

_ROUND_MAXIMA = (1, 4, 5, 10, 15, 20, 25, 30, 40, 50, 60, 100, 120, 150, 200, 250, 300, 400, 500)
_RARER_MAXIMA = (70, 75, 80, 90)  # never guessed, as marks out of them look like percentages
_EXTRA_CREDIT = 1.1  # most marks stay under this many times the maximum
_CEILING, _SURE_CEILING = 1.5, 2.0  # and every mark does, or where the maximum is sure and small
_SMALL = 50  # under this maximum, a few extra points are a large share
_MANY_ABOVE = 0.2  # the share of marks above a maximum that extra credit does not explain
_BONUS = 1.25  # how far extra credit may lift marks over their siblings' maximum
_HARD = 0.5  # on the hardest paper, the best mark is still above this share
_FEW_MARKS, _MANY_MARKS = 5, 15  # from which a column hints at its scale, and shows it
_FEWEST_MARKS = 3  # among which one can stand out
_PER_TYPO, _PER_CODE = 50, 10  # marks, for each that may stand out, and for each far above the rest
_HIGH_PERCENT = 80  # a best mark above it shows percentages, where the model had fewer points
_FEW_POINTS = 3  # out of fewer, honest marks may all be 1 or less
# A best mark of at most this share of the maximum is too low, given so many marks and values.
_FAR_BELOW = ((0.25, _FEW_MARKS, 1), (0.5, _MANY_MARKS, 1), (0.6, _MANY_MARKS, _MANY_MARKS))
# A best mark of at most this is no percentage, given so many different values.
_NO_PERCENT = ((20, 1), (50, 3), (60, 8))


@dataclass(frozen=True)
class Scale:
    """A column of marks with its maximum, and how that is known."""

    field: Field
    column: Column
    doubtful: bool = False  # plainly not out of 100, and nothing says out of what
    in_points: bool = True  # False for grades and ticks, which no number of points applies to
    given: bool = False  # by the teacher
    guessed: bool = False  # from its own marks, so that its siblings may know better
    question: Question | None = None  # where the marks belie it; the maximum is then the proposal

    @property
    def ceiling(self) -> float:
        """No mark is higher, extra credit included."""
        maximum = self.column.maximum
        sure = self.given or (self.column.stated and maximum < _SMALL)
        return (_SURE_CEILING if sure else _CEILING) * maximum

    def out_of(self, maximum: float) -> "Scale":
        """With another maximum."""
        return replace(self, column=replace(self.column, maximum=float(maximum)))

    def may_be_out_of(self, maximum: float) -> bool:
        """Whether a hard paper, extra credit or a slip explains the marks out of that maximum."""
        points, own, highest = self.field.points, self.column.maximum, highest_mark(self.field)
        if own > maximum:
            mistyped = (points > _BONUS * maximum).sum() <= _strays(self.field)
            near = mistyped or highest <= _BONUS * maximum
            return bool(near and np.mean(points > maximum) <= _MANY_ABOVE)
        full_marks = (points == own).sum()  # several of them show a maximum of its own
        return own == maximum or bool(highest > _HARD * maximum and full_marks < 2)


def find_scale(file: str, field: Field, given: float | None, expected: Column | None) -> Scale:
    """The maximum that the teacher gives, the file states, the model had, or the marks suggest."""
    stated = given or field.maximum or _denominator(field)
    in_points = field.count("points", "fraction") > 0 and not field.has_ticks
    column = Column(field.name, chapter=field.chapter, stated=bool(stated))
    scale = Scale(field, column, in_points=in_points, given=bool(given))
    values = {"file": file, "column": field.name, "highest": highest_mark(field)}
    if stated and not given and _contradicts(field, stated):
        return _asking(scale, Message("reading.belied_maximum", maximum=stated, **values))
    if stated:
        return scale.out_of(stated)
    if expected and (not in_points or not _is_above(field, expected.maximum)):
        column = replace(column, maximum=expected.maximum, stated=expected.stated)
        return replace(scale, column=column)
    if expected:
        if expected.maximum < 100 and highest_mark(field) > _HIGH_PERCENT and _fits(field, 100):
            return scale
        return asking_maximum(file, scale.out_of(expected.maximum))
    if field.has_ticks or _are_shares(field):
        return scale.out_of(1)
    if in_points and not _could_be_percent(field):
        return replace(scale, doubtful=True, guessed=True).out_of(_guess(field))
    return replace(scale, guessed=in_points)


def asking_maximum(file: str, scale: Scale) -> Scale:
    """For marks that do not fit the model's maximum."""
    values = {"file": file, "column": scale.field.name, "highest": highest_mark(scale.field)}
    return _asking(scale, Message("reading.other_maximum", maximum=scale.column.maximum, **values))


def _asking(scale: Scale, message: Message) -> Scale:
    likely = 100.0 if _could_be_percent(scale.field) else _guess(scale.field)
    question = Question("out_of", message, [scale.field.name], {scale.field.name: whole(likely)})
    return replace(scale, question=question).out_of(likely)


def whole(value: float) -> float:
    """A number as it is typed: 75, not 75.0."""
    return int(value) if float(value).is_integer() else value


def least_maximum(scale: Scale) -> float:
    """The least round number that the marks may be out of."""
    highest = highest_mark(scale.field)
    return min([_round_up(highest), *(each for each in _RARER_MAXIMA if each >= highest)])


def _guess(field: Field) -> float:
    """A round number that several have reached is the maximum, though one has gone past it."""
    points = _earned(field)
    if not len(points):
        return 1.0
    lower = _round_up(points[-1 - _strays(field)])
    reached = (points == lower).sum() > 1 and highest_mark(field) <= _BONUS * lower
    return lower if reached else _round_up(highest_mark(field))


def _denominator(field: Field) -> float | None:
    """The maximum that cells such as 17/20 and 85% show."""
    if field.count("fraction") <= len(field.points):
        return None
    out_of = {field.meanings[text].out_of for text in field.spelled("fraction")}
    return out_of.pop() if len(out_of) == 1 else 100.0


def _earned(field: Field) -> NDArray[np.float64]:
    """The marks above zero, in rising order. Zeros may be placeholders, and show no scale."""
    return np.sort(field.points[field.points > 0])


def _strays(field: Field) -> int:
    """How many of the marks may be mistyped, or lifted by extra credit."""
    count = int((field.points > 0).sum())
    return max(count // _PER_TYPO, count >= _FEWEST_MARKS)


def highest_mark(field: Field) -> float:
    """The highest mark, leaving aside a few that stand far above the rest, as 188 for 88 does."""
    points = _earned(field)
    if not len(points):
        return 0.0
    usual = points[-1 - max(_strays(field), len(points) // _PER_CODE)]
    # A few marks say little of the top, so one that may be a percentage is believed.
    believed = 100 if len(points) < _MANY_MARKS or usual > _HARD * 100 else 0
    top = points[points >= usual]
    leaps = top[1:] > np.maximum(believed, _CEILING * top[:-1])
    return float(top[leaps.argmax()] if leaps.any() else top[-1])


def is_far_below(field: Field, maximum: float) -> bool:
    """Whether there are too many marks for none to come near the maximum."""
    share, count = highest_mark(field) / maximum, len(_earned(field))
    values = len(np.unique(field.points))
    return any(share <= low and count >= n and values >= kinds for low, n, kinds in _FAR_BELOW)


def _is_above(field: Field, maximum: float) -> bool:
    """Whether more marks pass the maximum than slips and extra credit explain."""
    above = int((field.points > maximum).sum())
    if highest_mark(field) > _EXTRA_CREDIT * maximum:
        return above > _strays(field)
    return len(field.points) >= _FEW_MARKS and above > _MANY_ABOVE * len(field.points)


def _fits(field: Field, maximum: float) -> bool:
    return not len(field.points) or not (_is_above(field, maximum) or is_far_below(field, maximum))


def _could_be_percent(field: Field) -> bool:
    highest, values = highest_mark(field), len(np.unique(field.points))
    low = any(highest <= most and values >= kinds for most, kinds in _NO_PERCENT)
    return not len(field.points) or (not low and _fits(field, 100))


def _are_shares(field: Field) -> bool:
    """Whether the marks run up to 1, as a workbook holds those that it shows as percentages."""
    passing = (field.points > 0.5) & (field.points < 1)
    return bool(passing.any() and not _is_above(field, 1))


def _contradicts(field: Field, maximum: float) -> bool:
    """Whether the cells are percentages or shares, though the file states other points."""
    points = field.points
    shares = maximum >= _FEW_POINTS and highest_mark(field) <= 1 and (points % 1 != 0).any()
    above = 2 * (points > _EXTRA_CREDIT * maximum).sum() > len(points)
    return len(points) >= _FEW_MARKS and bool(shares or above)


def _round_up(highest: float) -> float:
    if highest <= _ROUND_MAXIMA[-1]:
        return float(min(maximum for maximum in _ROUND_MAXIMA if highest <= maximum))
    step = 10.0 ** (ceil(log10(highest)) - 1)
    return ceil(highest / step) * step


def given_maximum(name: str, value: object) -> float:
    """Check a value of `--out-of`."""
    maximum = number(str(value))
    if maximum is None or maximum <= 0:
        raise ReductaError(Message("reading.bad_maximum", column=name, value=value), "out_of")
    return maximum


def scale_notes(scales: Sequence[Scale]) -> list[Message]:
    """Say which maxima the file did not give, and which marks pass them."""
    assumed: dict[float, list[str]] = {}
    for scale in scales:
        if scale.in_points and not scale.column.stated:
            assumed.setdefault(scale.column.maximum, []).append(scale.column.name)
    notes = [
        Message("reading.assumed_maximum", maximum=maximum, columns=listed(names))
        for maximum, names in assumed.items()
    ]
    for scale in scales:
        top, column = scale.field.points.max(initial=0), scale.column
        if scale.in_points and round(top, 6) > column.maximum and not scale.given:
            values = {"column": column.name, "highest": top, "maximum": column.maximum}
            notes.append(Message("scales.extra_credit", **values))
    return notes
