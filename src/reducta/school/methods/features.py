"""What the default learner may say of a gradebook: its conditions, and its view of the marks."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from reducta.rough.dominance.cones import Chains, Floats
from reducta.rough.rules.rule import Condition
from reducta.rough.rules.rulelist import RuleList
from reducta.rough.scorecard.risk_model import FEWEST_ROWS, NATURAL, Features
from reducta.school.counting.bins import (
    AVERAGE_BINS,
    NO_CODE,
    SLACK,
    Cells,
    average,
    bin_width,
    plain,
    round_step,
)
from reducta.school.counting.patterns import Patterns
from reducta.school.gradebook import MISSED, Column
from reducta.school.signs import MARK_UNIT, SIGNS, centred, concern

AVERAGE = "average so far"  # in percent
NUMBER_MISSED = "number missed"

Chain = tuple[Condition, ...]

# The precision (one over the variance) of the prior on the weight of each kind of term.
_MARK_PRECISION, _FLAG_PRECISION, _NUMBER_PRECISION = 8.0, 1.0, 16.0
_SIGN_PRECISION = 30.0  # signs say much the same, so a class tells little of each one alone
_FARTHEST = 3  # standard deviations, at which other numbers are clipped
_RECENCY = 0.4  # how much more later work is expected to weigh than earlier work
# Where students miss work by chance, its zeros would drown the marks. So the estimate may instead
# take it for a low mark, this many standard deviations below the mean.
_MISSED_DEPTH = 1.0
_ROUNDER = 1.02  # the preference of 50 or 60 over 55
_MOST_LABELS = 12  # of a category, the commonest first
_MOST_CUTS = 20  # of the average, the number missed and other numbers


class Attributes:
    """The columns of some students, and the attributes derived from them."""

    def __init__(
        self, columns: Sequence[Column], cells: Iterable[Cells], percent: Cells, failed: Floats
    ) -> None:
        self.columns = {column.name: column for column in columns}
        self.marks = [column for column in columns if column.kind == "mark"]
        self.failed = failed
        self.values: dict[Hashable, Floats] = dict(zip(self.columns, cells, strict=True))
        if self.marks:
            missed = [self.values[column.name] == MISSED for column in self.marks]
            self.values[AVERAGE] = percent
            self.values[NUMBER_MISSED] = np.sum(missed, axis=0, dtype=np.float64)

    @classmethod
    def of_patterns(cls, patterns: Patterns) -> "Attributes":
        """A row per pattern, with each value at the floor of its bin."""
        columns, codes = patterns.columns, patterns.codes
        cells = (patterns.binning.floors(it, codes[:, at]) for at, it in enumerate(columns))
        percent = np.where(codes[:, -1] == NO_CODE, np.nan, codes[:, -1] * (100 / AVERAGE_BINS))
        return cls(columns, cells, percent, patterns.failed.astype(np.float64))

    @classmethod
    def of_cells(cls, columns: Sequence[Column], cells: Cells) -> "Attributes":
        """From [columns, students]. Thresholds lie between bins, so they split these alike."""
        slack = np.array([[SLACK * (column.kind != "category")] for column in columns])
        percent = 100 * average(columns, cells) + SLACK
        return cls(columns, cells + slack, percent, np.zeros(len(percent)))

    def matches(self, rules: RuleList) -> NDArray[np.bool_]:
        """[rows, rules]: whether the row meets all the rule's conditions."""
        met = np.array([self.meets(*rule.conditions) for rule in rules], np.bool_)
        return met.reshape(len(rules), len(self.failed)).T

    def meets(self, *conditions: Condition) -> NDArray[np.bool_]:
        """Which rows meet them all. An unknown value meets none."""
        met = np.ones(len(self.failed), np.bool_)
        for condition in conditions:
            values = self.values[condition.attribute]
            if condition.op == "==":
                met &= values == self.columns[str(condition.attribute)].labels.index(
                    condition.value
                )
            elif condition.op == "missed":
                met &= values == MISSED
            else:
                met &= (
                    values < condition.value if condition.op == "<" else values >= condition.value
                )
        return met

    def chains(self) -> Iterator[Chain]:
        """Nested conditions per attribute. A better mark or sign newly meets none of them."""
        for name, column in self.columns.items():
            if column.kind == "mark":
                yield _mark_chain(column)
            elif column.kind == "category":
                yield from ((Condition(name, "==", label),) for label in self.common(column))
            elif column.kind == "sign":
                yield _compare(name, "<" if SIGNS[name].relative else ">=", SIGNS[name].cuts)
            elif cuts := _quantiles(self.values[name]):
                yield _compare(name, "<", cuts)
                yield _compare(name, ">=", cuts[::-1])
        if len(self.marks) > 1:
            yield _compare(AVERAGE, "<", range(0, 100, 100 // _MOST_CUTS)[1:])
            yield _compare(NUMBER_MISSED, ">=", range(min(len(self.marks), _MOST_CUTS), 0, -1))

    def common(self, column: Column) -> list[str]:
        """The labels of a category that enough rows have for a rule to rest on."""
        values = self.values[column.name]
        counts = np.bincount(values[values >= 0].astype(np.intp))
        ranked = np.argsort(-counts, kind="stable")[:_MOST_LABELS]
        return [column.labels[label] for label in ranked if counts[label] >= FEWEST_ROWS]

    def levels(self, chain: Chain) -> NDArray[np.int32]:
        """The number of conditions in a chain that each row does not meet."""
        values, op = self.values[chain[0].attribute], chain[-1].op
        if op == "==":
            return (~self.meets(*chain)).astype(np.int32)
        # With so few cuts, comparing with each is quicker than a binary search.
        cuts = np.array([-1e300 if part.op == "missed" else part.value for part in chain])[:, None]
        met = values >= cuts if op == ">=" else values < cuts
        levels: NDArray[np.int32] = np.int32(len(chain)) - met.view(np.uint8).sum(0, np.uint8)
        return levels

    @property
    def tiebreak(self) -> Floats:
        """Higher for a lower average and for worse signs, and in the middle for what is unknown."""
        signs = {SIGNS[n]: self.values[n] for n, it in self.columns.items() if it.kind == "sign"}
        return concern(self.values.get(AVERAGE, np.zeros(len(self.failed))), signs)


def extract_features(attributes: Attributes) -> Features:
    conditions = tuple(attributes.chains())
    rows = len(attributes.failed)
    levels = np.array([attributes.levels(chain) for chain in conditions], np.int32)
    chains = Chains(conditions, levels.reshape(len(conditions), rows))
    preference = np.zeros((len(conditions), chains.width))
    marks = {mark.name for mark in attributes.marks}
    for place, chain in enumerate(conditions):
        column = attributes.columns.get(str(chain[0].attribute), Column(AVERAGE))
        preference[place, : len(chain)] = (
            _mark_preferences(column) if column.name in marks else _preferences(column, chain)
        )
    terms = list(_terms(attributes))
    return Features(
        chains=chains,
        preference=preference,
        summaries=(AVERAGE, NUMBER_MISSED),
        owners=tuple(term[0] for term in terms),
        terms=np.array([term[1] for term in terms]).reshape(len(terms), rows),
        precision=np.array([term[2] for term in terms]),
        trends=np.array([term[3] for term in terms]).reshape(len(terms), 2).T,
        tiebreak=attributes.tiebreak,
        labels=attributes.failed,
    )


def _terms(attributes: Attributes) -> Iterator[tuple[str, Floats, float, tuple[float, float]]]:
    """Each term's attribute, values, precision, and share of the trend if missed is 0 or low."""
    lateness = np.linspace(-1, 1, len(attributes.marks))
    lateness[-1:] += 1
    weights = np.array([mark.weight for mark in attributes.marks])
    recency = 1 + _RECENCY * (lateness - 1 / max(1, len(lateness)))
    shares = iter(recency * weights / (weights.sum() or 1))
    for name, column in attributes.columns.items():
        values = attributes.values[name]
        if column.kind == "mark":
            percent = values.clip(0) * (100 / column.maximum)
            # An excused student is taken to have done as in the rest of the term.
            percent = np.where(np.isnan(values), attributes.values[AVERAGE], percent)
            share = next(shares)
            yield name, centred(-percent / MARK_UNIT), _MARK_PRECISION, (share, share)
            if (missed := values == MISSED).any():
                credit = share * _low_mark(percent[values >= 0]) / MARK_UNIT
                yield name, centred(missed.astype(float)), _FLAG_PRECISION, (0, -credit)
        elif column.kind == "sign":
            sign = SIGNS[name]
            yield name, centred(sign.concern(values)), _SIGN_PRECISION, (sign.weight, sign.weight)
        elif column.kind == "number":
            offsets = centred(values.clip(-100))  # the lowest bin has no floor
            scaled = (offsets / (offsets.std() or 1)).clip(-_FARTHEST, _FARTHEST)
            yield name, scaled, _NUMBER_PRECISION, (0, 0)
        else:
            for label in attributes.common(column):
                flags = attributes.meets(Condition(name, "==", label))
                yield name, centred(flags.astype(float)), _MARK_PRECISION, (0, 0)


def _low_mark(marks: Floats) -> float:
    return max(0.0, float(marks.mean() - _MISSED_DEPTH * marks.std())) if len(marks) else 0.0


def _compare(name: str, op: str, cuts: Sequence[float]) -> Chain:
    return tuple(Condition(name, "<" if op == "<" else ">=", plain(cut)) for cut in cuts)


@lru_cache(maxsize=1024)  # validation asks once for each point of the term
def _mark_chain(column: Column) -> Chain:
    return Condition(column.name, "missed"), *_compare(column.name, "<", _round_marks(column))


@lru_cache(maxsize=1024)
def _mark_preferences(column: Column) -> list[float]:
    return _preferences(column, _mark_chain(column))


def _preferences(column: Column, chain: Chain) -> list[float]:
    return [_preference(part, column.pass_mark, round_step(column.maximum)) for part in chain]


def _round_marks(column: Column) -> list[float]:
    """Round thresholds up to the maximum, with the pass mark in place of the nearest one."""
    step, pass_mark = round_step(column.maximum), column.pass_mark
    cuts = [step * count for count in range(1, int(column.maximum / step + 1e-9) + 1)]
    if pass_mark and _divides(bin_width(column.maximum), pass_mark) and pass_mark <= column.maximum:
        return sorted([pass_mark, *(cut for cut in cuts if abs(cut - pass_mark) > step / 2)])
    return cuts


def _quantiles(values: Floats) -> list[float]:
    known = np.sort(values[~np.isnan(values)])
    picks = known[np.arange(1, _MOST_CUTS) * len(known) // _MOST_CUTS] if len(known) else known
    return sorted(set(picks[picks > known[:1]].tolist()))


def _preference(condition: Condition, pass_mark: float | None, step: float) -> float:
    """Of conditions that do about as well, prefer the one that a teacher would have picked."""
    if condition.op == "missed" or condition.value == pass_mark:
        return NATURAL
    if condition.op == "<" and _divides(2 * step, condition.value):
        return _ROUNDER
    return 1.0


def _divides(step: float, value: float) -> bool:
    return abs(value / step - round(value / step)) < 1e-6
