"""LEM2: cover each class's approximation with minimal rules, one rule at a time.

Grzymala-Busse, "LERS: a system for learning from examples based on rough sets" (1992). Numbers
get thresholds as in his MLEM2 (2002).
"""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate
from numbers import Real
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from reducta import work
from reducta.bits import pack
from reducta.errors import LimitError, ReductaError, require_choice
from reducta.messages import Message
from reducta.rough.coding import Codes, code_entries
from reducta.rough.discretize import halfway
from reducta.rough.distinct import Index
from reducta.rough.growing import BELOW, grow, lay_out, sift
from reducta.rough.induction import class_sizes
from reducta.rough.relation import Flags
from reducta.rough.rows import DistinctRows, Names
from reducta.rough.rule import Condition, Op
from reducta.rough.rulelist import RuleList, pad

Kind = Literal["likely", "certain", "possible"]

MAX_RULES = 10_000

_RECENT = 100  # the rules by whose pace the number still to come is judged
_OPERATORS: tuple[Op, ...] = ("==", "!=", "<", ">=")
_COVERING = Message("rules.covering")


class _Found(NamedTuple):
    tests: list[list[int]]
    decision: int
    covered: float
    correct: float


def lem2(
    table: DistinctRows,
    kind: Kind = "likely",
    *,
    nominal: Names = (),
    classic: bool = False,
    max_rules: int | None = MAX_RULES,
) -> RuleList:
    """Rules none of which has a needless condition, and none of which is needless.

    "certain" rules cover each class's lower approximation, and "possible" ones stay within its
    upper one. "likely" gives the certain rules, and for rows in doubt, rules for their commonest
    class. Attributes whose values are all numbers get thresholds, unless named in `nominal`.
    A condition is chosen by its information gain and may be `!=`; with `classic`, it is chosen by
    its coverage, as published.

    >>> from reducta import DecisionTable
    >>> flu = {"fever": [36.6, 37.0, 39.0], "flu": ["no", "no", "yes"]}
    >>> print(*lem2(DecisionTable(flu, "flu")), sep="\\n")
    IF fever < 38 THEN no (2 of 2)
    IF fever >= 38 THEN yes (1 of 1)
    """
    table.require_decision()
    require_choice("kind", kind, get_args(Kind))
    if not (max_rules is None or (isinstance(max_rules, Real) and max_rules >= 1)):
        raise ReductaError(Message("rules.bad_limit"), "max_rules")
    search = _Search(table, table.subset(nominal), classic, max_rules)
    commonest = _commonest(table)
    for decision in range(len(table.classes)):
        own = table.decisions == decision
        if kind == "possible":
            search.cover(decision, own, _outside(table, own))
            continue
        bare = own & ~search.cover(decision, own & table.relation.region, ~own)
        if kind == "likely" and (bare := bare & (commonest == decision)).any():
            search.cover(decision, bare, (commonest != decision) & _outside(table, bare))
    return search.rules()


def _commonest(table: DistinctRows) -> Index:
    """For each row, the heaviest class among the rows equal to it. A tie goes to the earlier."""
    doubtful, commonest = np.flatnonzero(~table.relation.region), table.decisions.copy()
    if len(doubtful):
        blocks, firsts = table.relation.partition(table.subset())
        rising = doubtful[np.lexsort((-table.decisions[doubtful], table.weights[doubtful]))]
        heaviest = np.zeros(len(firsts), np.intp)
        np.maximum.at(heaviest, blocks[rising], np.arange(len(rising)))
        commonest[doubtful] = table.decisions[rising[heaviest[blocks[doubtful]]]]
    return commonest


def _outside(table: DistinctRows, rows: Flags) -> Flags:
    """The rows outside the upper approximation of some rows."""
    return ~rows & table.relation.pure(table.subset(), rows)


class _Search:
    """The rules so far. Rows stand class by class, so that goal and foes share few words."""

    def __init__(
        self, table: DistinctRows, nominal: Flags, classic: bool, max_rules: int | None
    ) -> None:
        self.table, self.max_rules = table, max_rules
        narrow = np.min_scalar_type(len(table.classes))  # NumPy sorts narrow numbers by radix.
        self.order = np.argsort(table.decisions.astype(narrow), kind="stable")
        self.decisions = table.decisions.take(self.order)
        self.weights = table.weights.take(self.order).astype(np.float64)
        columns, self.values = _values_in_use(table)
        ordered = np.array([_ascending_numbers(values) for values in self.values], bool) & ~nominal
        sizes = [len(values) for values in self.values]
        self.layout = lay_out(
            columns.take(self.order, axis=1), sizes, ordered, table.missing == "any", bool(classic)
        )
        self.found: list[_Found] = []
        self.finished = 0  # rows covered so far

    def cover(self, decision: int, goal: Flags, foes: Flags) -> Flags:
        """Add rules that cover the goal and no foe. Returns the rows that they cover."""
        goal = goal.take(self.order)
        grown = list(self._grow(goal, foes.take(self.order)))
        uses, counts = np.zeros(len(goal), np.int32), np.zeros((len(grown), 2))
        if grown:
            rows = np.concatenate([rows for _, rows in grown])
            starts = np.array([0, *accumulate(len(rows) for _, rows in grown)], np.int64)
            sift(rows, starts, goal, self.decisions == decision, self.weights, uses, counts)
        for (tests, _), (covered, correct) in zip(grown, counts.tolist(), strict=True):
            if covered:
                self.found.append(_Found(tests, decision, covered, correct))
        reached = np.empty(len(goal), bool)
        reached[self.order] = uses > 0
        return reached

    def _grow(self, goal: Flags, foes: Flags) -> Iterator[tuple[list[list[int]], Index]]:
        size, left = len(goal), int(np.count_nonzero(goal))
        wanted, shunned = pack(np.array([goal, foes]))
        # Every test sheds a foe, so there can be no more tests than rows.
        tests, rows = np.empty((size, 3), np.int64), np.empty(size, np.int32)
        count, gains = len(self.found), deque[int](maxlen=_RECENT)
        while left:
            length, covered, gain = grow(self.layout, wanted, shunned, tests, rows)
            yield tests[:length].tolist(), rows[:covered].copy()
            gains.append(gain)
            left, count, self.finished = left - gain, count + 1, self.finished + gain
            self._require_room(count + (left // max(gains) if len(gains) == _RECENT else 0))
            work.report(_COVERING, min(1, self.finished / size))

    def _require_room(self, expected: int) -> None:
        if self.max_rules is not None and expected > self.max_rules:
            raise LimitError(Message("rules.too_many", limit=self.max_rules), "max_rules")

    def rules(self) -> RuleList:
        numbers: dict[tuple[int, ...], int] = {}
        tests = (tuple(test) for rule in self.found for test in rule.tests)
        flat = [numbers.setdefault(test, len(numbers)) for test in tests]
        sizes = class_sizes(self.table).tolist()
        return RuleList(
            tuple(self._condition(*test) for test in numbers),
            pad(flat, [len(rule.tests) for rule in self.found]),
            np.array([rule.decision for rule in self.found], np.intp),
            np.array([rule.covered for rule in self.found], self.table.weights.dtype),
            np.array([rule.correct for rule in self.found], self.table.weights.dtype),
            self.table.classes,
            tuple(sizes),
            sum(sizes),
        )

    def _condition(self, attribute: int, operator: int, slot: int) -> Condition:
        values = self.values[attribute]
        value: Hashable = values[slot - 1] if slot else None
        if operator >= BELOW:
            value = _between(values[slot - 2], values[slot - 1])
        return Condition(self.table.attributes[attribute], _OPERATORS[operator], value)


def _values_in_use(table: DistinctRows) -> tuple[Codes, Sequence[tuple[Any, ...]]]:
    """Columns of codes and their values. A row of weight 0 must not move a threshold."""
    if table.row_map.min(initial=0) >= 0:
        return table.codes.T, table.values
    columns, used = code_entries(table.codes.T, range(max(map(len, table.values), default=0)))
    pairs = zip(table.values, used, strict=True)
    return columns, [tuple(values[code] for code in codes) for values, codes in pairs]


def _ascending_numbers(values: tuple[Any, ...]) -> bool:
    kinds = set(map(type, values))
    numeric = bool not in kinds and all(issubclass(kind, Real | Decimal) for kind in kinds)
    return numeric and list(values) == sorted(values)


def _between(low: Any, high: Any) -> Any:
    """A threshold that parts two numbers, as an integer where it is whole."""
    middle = halfway(float(low), float(high))
    return int(middle) if abs(middle) < 2**53 and middle == int(middle) else middle
