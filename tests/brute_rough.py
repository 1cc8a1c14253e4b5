"""Rough sets straight from their definitions, and random tables to try them on."""

import random
from itertools import combinations

from reducta import DecisionTable


class Plain:
    """A table as lists. None is a missing value; `decisions` may be None."""

    def __init__(self, rows, decisions, width, missing="value", weights=None):
        self.rows, self.decisions, self.width = rows, decisions, width
        self.missing, self.weights = missing, weights or [1] * len(rows)
        self.everything = tuple(range(width))

    def table(self):
        columns = {at: [row[at] for row in self.rows] for at in self.everything}
        return DecisionTable(columns, self.decisions, weights=self.weights, missing=self.missing)

    def differing(self, one, other):
        pairs = enumerate(zip(self.rows[one], self.rows[other], strict=True))
        wild = self.missing == "any"
        return {at for at, (x, y) in pairs if x != y and not (wild and None in (x, y))}

    def alike(self, row, subset):
        return {
            other
            for other in range(len(self.rows))
            if self.differing(row, other).isdisjoint(subset)
        }

    def positive(self, subset):
        def settled(row):
            if self.decisions is None:
                return self.alike(row, subset) == self.alike(row, self.everything)
            return len({self.decisions[other] for other in self.alike(row, subset)}) == 1

        return [row for row in range(len(self.rows)) if settled(row)]

    def weight(self, rows):
        return sum(self.weights[row] for row in rows)

    def reducts(self, epsilon=0.0):
        needed = (1 - epsilon) * self.weight(self.positive(self.everything))
        found = []
        for size in range(self.width + 1):
            for subset in map(frozenset, combinations(self.everything, size)):
                minimal = not any(reduct <= subset for reduct in found)
                if minimal and self.weight(self.positive(subset)) >= needed:
                    found.append(subset)
        return set(found)


def random_table(seed, decided=None):
    """Small, and often inconsistent or with gaps."""
    pick = random.Random(seed)
    count, width = pick.choice([1, 2, 5, 12, 24]), pick.randint(1, 6)
    sizes = [pick.randint(1, 4) for _ in range(width)]
    gaps, classes = pick.choice([0, 0.1, 0.3]), pick.randint(1, 4)
    rows = [
        [None if pick.random() < gaps else pick.randrange(size) for size in sizes]
        for _ in range(count)
    ]
    decided = pick.random() < 0.75 if decided is None else decided
    decisions = [pick.choice("pqrs"[:classes]) for _ in rows] if decided else None
    weights = [pick.randint(1, 3) for _ in rows]
    return Plain(rows, decisions, width, pick.choice(["value", "any"]), weights)
