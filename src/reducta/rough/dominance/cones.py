"""Dominance cones: the rows that are at most, or at least, so good on one criterion.

A criterion's conditions form a chain in which each implies the next ("< 40", "< 50", …), so one
number per row, the first condition that it meets, tells which of them all it meets.
"""

from collections.abc import Callable, Container, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reducta.jit import kernel
from reducta.rough.rules.rule import Condition

Floats = NDArray[np.float64]
Levels = NDArray[np.int32]
Rows = NDArray[np.intp]
Cone = tuple[int, int]  # a chain, and a place in it
Premise = tuple[Cone, ...]


@dataclass(frozen=True, eq=False)
class Chains:
    """Chains of conditions over the same rows."""

    conditions: tuple[tuple[Condition, ...], ...]
    levels: Levels  # [chains, rows]; the chain's length where a row meets none

    @cached_property
    def width(self) -> int:
        """The number of levels of the longest chain."""
        return 1 + max(map(len, self.conditions), default=0)

    def take(self, rows: Rows) -> "Chains":
        return replace(self, levels=self.levels.take(rows, axis=1))

    def on(self, attributes: Container[Hashable]) -> list[int]:
        """The places of these attributes' chains."""
        return [at for at, chain in enumerate(self.conditions) if chain[0].attribute in attributes]

    def only(self, chains: list[int]) -> "Chains":
        return Chains(tuple(self.conditions[at] for at in chains), self.levels[chains])

    def spell(self, premise: Premise) -> tuple[Condition, ...]:
        return tuple(self.conditions[chain][place] for chain, place in sorted(premise))

    def covers(self, premise: Sequence[Cone]) -> NDArray[np.bool_]:
        """Which rows lie in all the cones."""
        inside = np.ones(self.levels.shape[1], np.bool_)
        for chain, place in premise:
            inside &= self.levels[chain] <= place
        return inside

    def narrow(
        self, rows: Rows, values: Floats, merit: Callable[[Floats], Floats]
    ) -> tuple[Cone, Rows]:
        """The cone of highest merit within `rows`, and the rows that are left in it.

        `merit` sees both of the [2, rows] `values` summed over each cone, and then its size, as
        [3, chains, places]. A cone that would leave all the rows is chosen last.
        """
        sums = np.zeros((len(self.levels), self.width, 3))
        _add_up(self.levels, rows, values, sums)
        sums = sums.transpose(2, 0, 1).cumsum(axis=2)
        merits = np.where(self.exists & (sums[-1] < len(rows)), merit(sums), -np.inf)
        chain, place = divmod(int(merits.argmax()), self.width)
        return (chain, place), rows[self.levels[chain, rows] <= place]

    @cached_property
    def exists(self) -> NDArray[np.bool_]:
        """Which [chains, places] hold a condition."""
        lengths = np.array([len(chain) for chain in self.conditions])
        return np.arange(self.width) < lengths[:, None]


def overlaps(levels: Levels, width: int, weights: Floats) -> tuple[Floats, Floats]:
    """For each two cones, numbered `chain * width + place`: the rows in both, and their weight."""
    sums = np.zeros((len(levels), width, len(levels), width, 2))
    _add_up_pairs(levels, weights, sums)
    square = sums.reshape(len(levels) * width, -1, 2)
    return square[..., 0], square[..., 1]


@kernel
def _add_up(levels: Levels, rows: Rows, values: Floats, sums: Floats) -> None:
    for chain in range(len(levels)):
        for place in range(len(rows)):
            row = np.uint64(rows[place])  # an unsigned index needs no test for being negative
            level = np.uint64(levels[chain, row])
            sums[chain, level, 0] += values[0, row]
            sums[chain, level, 1] += values[1, row]
            sums[chain, level, 2] += 1


@kernel
def _add_up_pairs(levels: Levels, weights: Floats, sums: Floats) -> None:
    width = sums.shape[1]
    for a in range(len(levels)):
        for b in range(a + 1):
            for row in range(len(weights)):
                ours, theirs = np.uint64(levels[a, row]), np.uint64(levels[b, row])
                sums[a, ours, b, theirs, 0] += 1
                sums[a, ours, b, theirs, 1] += weights[row]
            for kind in range(2):
                for i in range(width):
                    running = 0.0
                    for j in range(width):
                        running += sums[a, i, b, j, kind]
                        sums[a, i, b, j, kind] = running + (sums[a, i - 1, b, j, kind] if i else 0)
                        if a != b:
                            sums[b, j, a, i, kind] = sums[a, i, b, j, kind]
