"""LEM2: cover each class's approximation with minimal rules, one rule at a time.

Grzymala-Busse, "LERS: a system for learning from examples based on rough sets" (1992). Numbers
get thresholds as in his MLEM2 (2002).
"""

from collections import deque
from collections.abc import Hashable, Iterator
from decimal import Decimal
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reducta import work
from reducta.bits import pack, word_count
from reducta.errors import LimitError, ReductaError, require_choice
from reducta.messages import Message
from reducta.rough.coding import MISSING
from reducta.rough.growing import BELOW, Layout, fill_blocks, grow, list_rows
from reducta.rough.induction import class_sizes, require_decision
from reducta.rough.relation import Flags
from reducta.rough.rows import DistinctRows, Names
from reducta.rough.rule import Condition, Op
from reducta.rough.rulelist import RuleList, pad

Kind = Literal["certain", "possible", "both"]

MAX_RULES = 10_000

_FEW_VALUES = 24  # up to here, counting a bit set for each value beats visiting each row
_RECENT = 100  # the rules by whose pace the number still to come is judged
_OPERATORS: tuple[Op, ...] = ("==", "!=", "<", ">=")
_COVERING = Message("rules.covering")


class _Found(NamedTuple):
    tests: list[tuple[int, ...]]
    decision: int
    covered: float
    correct: float


def lem2(
    table: DistinctRows,
    kind: Kind = "both",
    *,
    nominal: Names = (),
    classic: bool = False,
    max_rules: int | None = MAX_RULES,
) -> RuleList:
    """Rules none of which has a needless condition, and none of which is needless.

    "certain" rules cover each class's lower approximation, and "possible" ones stay within its
    upper one. "both" adds possible rules for the rows that have no certain one. Attributes whose
    values are all numbers get thresholds, unless named in `nominal`. A condition is chosen by its
    information gain and may be `!=`; with `classic`, it is chosen by its coverage, as published.

    >>> from reducta import DecisionTable
    >>> flu = {"fever": [36.6, 37.0, 39.0], "flu": ["no", "no", "yes"]}
    >>> print(*lem2(DecisionTable(flu, "flu")), sep="\\n")
    IF fever < 38 THEN no (2 of 2)
    IF fever >= 38 THEN yes (1 of 1)
    """
    require_decision(table)
    require_choice("kind", kind, ("certain", "possible", "both"))
    if not (max_rules is None or (isinstance(max_rules, Real) and max_rules >= 1)):
        raise ReductaError(Message("rules.bad_limit"), "max_rules")
    search = _Search(table, table.subset(nominal), classic, max_rules)
    region = table.relation.region.take(search.order)
    for decision in range(len(table.classes)):
        bare = search.decisions == decision
        if kind != "possible":
            bare &= ~search.cover(decision, bare & region, ~bare)
        if kind != "certain" and bare.any():
            search.cover(decision, bare, _outside(table, decision).take(search.order))
    return search.rules()


def _outside(table: DistinctRows, decision: int) -> Flags:
    """The rows outside a class's upper approximation."""
    others: Flags = table.decisions != decision
    consistent = table.relation.region.all()
    return others if consistent else others & table.relation.pure(table.subset(), others)


class _Search:
    """The rules so far. Rows stand class by class, so that goal and foes share few words."""

    def __init__(
        self, table: DistinctRows, nominal: Flags, classic: bool, max_rules: int | None
    ) -> None:
        self.table, self.max_rules = table, max_rules
        narrow = np.min_scalar_type(len(table.classes))  # NumPy sorts narrow numbers by radix.
        self.order = np.argsort(table.decisions.astype(narrow), kind="stable")
        self.decisions, self.weights = table.decisions[self.order], table.weights[self.order]
        self.layout = _lay_out(table, self.order, nominal, classic)
        self.found: list[_Found] = []
        self.finished = 0  # rows covered so far

    def cover(self, decision: int, goal: Flags, foes: Flags) -> Flags:
        """Add rules that cover the goal and no foe. Returns the rows that they cover."""
        grown = list(self._grow(goal, foes))
        uses = np.zeros(len(goal), np.int32)
        for _, rows in grown:
            uses[rows] += 1
        uses[~goal] += len(grown) + 1  # so that only rows of the goal make a rule needful
        kept, reached = [], np.zeros(len(goal), bool)
        for tests, rows in reversed(grown):
            if uses.take(rows).min() > 1:
                uses[rows] -= 1
                continue
            reached[rows] = True
            weights, own = self.weights.take(rows), self.decisions.take(rows) == decision
            covered = weights.sum()
            correct = covered if own.all() else weights[own].sum()
            kept.append(_Found(tests, decision, covered, correct))
        self.found += reversed(kept)
        return reached

    def _grow(
        self, goal: Flags, foes: Flags
    ) -> Iterator[tuple[list[tuple[int, ...]], NDArray[np.intp]]]:
        size, left = len(goal), np.count_nonzero(goal)
        wanted, shunned = pack(goal), pack(foes)
        # Every test sheds a foe, so there can be no more tests than rows.
        tests, cover = np.empty((size, 3), np.int64), np.empty_like(wanted)
        rows, gains = np.empty(size, np.intp), deque[int](maxlen=_RECENT)
        count = len(self.found)
        while left:
            length, gain = grow(self.layout, wanted, shunned, tests, cover)
            yield (
                list(map(tuple, tests[:length].tolist())),
                rows[: list_rows(cover, size, rows)].copy(),
            )
            gains.append(gain)
            left, count, self.finished = left - gain, count + 1, self.finished + gain
            self._require_room(count + (left // max(gains) if len(gains) == _RECENT else 0))
            work.report(_COVERING, min(1, self.finished / size))

    def _require_room(self, expected: int) -> None:
        if self.max_rules is not None and expected > self.max_rules:
            raise LimitError(Message("rules.too_many", limit=self.max_rules), "max_rules")

    def rules(self) -> RuleList:
        numbers: dict[tuple[int, ...], int] = {}
        flat = [
            numbers.setdefault(test, len(numbers)) for rule in self.found for test in rule.tests
        ]
        sizes = class_sizes(self.table).tolist()
        return RuleList(
            tuple(_condition(self.table, *test) for test in numbers),
            pad(flat, [len(rule.tests) for rule in self.found]),
            np.array([rule.decision for rule in self.found], np.intp),
            np.array([rule.covered for rule in self.found], self.weights.dtype),
            np.array([rule.correct for rule in self.found], self.weights.dtype),
            self.table.classes,
            tuple(sizes),
            sum(sizes),
        )


def _lay_out(table: DistinctRows, order: NDArray[np.intp], nominal: Flags, classic: bool) -> Layout:
    columns = table.codes.T.take(order, axis=1)
    sizes = np.array([len(values) for values in table.values], np.int64)
    slots = np.where(sizes <= _FEW_VALUES, sizes + 1, 0)
    starts = np.where(slots, slots.cumsum() - slots, -1)
    blocks = np.zeros((slots.sum(), word_count(len(order))), np.uint64)
    fill_blocks(columns, starts, blocks)
    gaps = columns.min(axis=1, initial=0) == MISSING
    ordered = np.array([_ascending_numbers(values) for values in table.values], bool) & ~nominal
    lenient = table.missing == "any"
    return Layout(columns, blocks, starts, sizes, gaps, ordered, lenient, bool(classic))


def _ascending_numbers(values: tuple[Any, ...]) -> bool:
    kinds = set(map(type, values))
    numeric = bool not in kinds and all(issubclass(kind, Real | Decimal) for kind in kinds)
    return numeric and list(values) == sorted(values)


def _condition(table: DistinctRows, attribute: int, operator: int, slot: int) -> Condition:
    values = table.values[attribute]
    value: Hashable = values[slot - 1] if slot else None
    if operator >= BELOW:
        value = _between(values[slot - 2], values[slot - 1])
    return Condition(table.attributes[attribute], _OPERATORS[operator], value)


def _between(low: Any, high: Any) -> Any:
    """The midpoint without float noise, or `high` where no such number parts the two."""
    middle = float(f"{float(low) / 2 + float(high) / 2:.12g}")
    if not low < middle <= high:
        return high
    return int(middle) if middle.is_integer() and abs(middle) < 2**53 else middle
