"""Totals in a sheet with too few complete rows to fit a weight for each column.

Teachers weigh kinds of work, not single marks. So a series takes one weight, and so does a
stretch of columns beside the total, which leaves few enough weights for a small class to test.
"""

from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import product

import numpy as np

from reducta.school.reading.leakage import Floats, positive_fit, slack

_ROWS = 100  # that are tested; more would add nothing but time
_SPARE_ROWS = 6  # beyond one per weight, lest one of the many stretches fit by chance
_MOST_TRIED, _CLOSE = 8, 0.8  # suspects, and their least correlation with some group's average

Group = list[int]


def grouped_sums(
    marks: Floats, suspects: Sequence[int], kinds: Sequence[Hashable], totals: Collection[int]
) -> dict[int, list[int]]:
    """The suspects that are sums of other columns, each with its terms.

    Columns of one kind share a weight, and those of the kind None are tried in stretches. The
    `totals` that are known already are no terms.
    """
    marks, found = marks[:_ROWS], dict[int, list[int]]()
    present = np.isfinite(marks)
    points = np.where(present, marks, 0)
    # A sum takes an empty cell as zero, and an average passes over it.
    counts = [np.ones_like(points), *[present.astype(float)] * (not present.all())]
    for at in _likeliest(points, present, suspects, kinds):
        rows = present[:, at]
        for (groups, rest), count in product(_groupings(at, kinds, {*totals, *found}), counts):
            if terms := _fit(points[rows], count[rows], at, groups, rest):
                found[at] = terms
                break
    return found


def _likeliest(
    points: Floats, present: np.ndarray, suspects: Sequence[int], kinds: Sequence[Hashable]
) -> list[int]:
    """The suspects that follow most closely the average of all columns, or that of one kind."""
    if not suspects or len(points) <= _SPARE_ROWS:
        return []
    names = [*dict.fromkeys(kinds)]
    members = np.array([[True, *(kind == name for name in names)] for kind in kinds], float)
    means = np.hstack([points @ members, points @ members / np.maximum(present @ members, 1)])
    columns = (it - it.mean(axis=0) for it in (points[:, suspects], means))
    ours, theirs = (it / np.maximum(np.linalg.norm(it, axis=0), 1e-9) for it in columns)
    correlations = ours.T @ theirs
    # A column that is a kind by itself is no evidence for itself.
    correlations[np.tile((members[suspects] == 1) & (members.sum(axis=0) == 1), 2)] = 0
    best = correlations.max(axis=1)
    return sorted(suspects[at] for at in np.argsort(-best)[:_MOST_TRIED] if best[at] >= _CLOSE)


def _groupings(
    at: int, kinds: Sequence[Hashable], totals: Collection[int]
) -> Iterator[tuple[list[Group], Group]]:
    """Groups with a weight each, and the other columns. A total parts the series around it."""
    others = [other for other in range(len(kinds)) if other != at and other not in totals]
    parted: dict[Hashable, Group] = {}
    for other in others:
        if kinds[other] is not None:
            side = sum(total < other for total in (at, *totals))
            parted.setdefault((kinds[other], side), []).append(other)
    groups = [*parted.values()]
    rest = [other for other in others if kinds[other] is None]
    if rest:
        yield [*groups, *([other] for other in rest)], []
    yield groups, rest
    if groups:
        yield groups[-1:], [other for other in others if other not in groups[-1]]
        yield [], others


def _fit(points: Floats, counts: Floats, at: int, groups: list[Group], rest: Group) -> list[int]:
    """The terms of a column, among the groups and the stretch of the `rest` that fits best."""
    spare = len(points) - 1 - len(groups) - bool(rest)
    if spare < _SPARE_ROWS or not (allowed := slack(points[:, at], loosely=False)):
        return []
    means = [points[:, it].sum(axis=1) / np.maximum(counts[:, it].sum(axis=1), 1) for it in groups]
    if rest:
        sides = [it for it in rest[::-1] if it < at], [it for it in rest if it > at]
        stretches = np.hstack(
            [points[:, it].cumsum(axis=1) / np.maximum(counts[:, it].cumsum(1), 1) for it in sides]
        )
        # What the groups leave unexplained, of the column and of each stretch.
        basis = np.linalg.qr(np.column_stack([np.ones(len(points)), *means]))[0]
        target, left = (it - basis @ (basis.T @ it) for it in (points[:, at], stretches))
        best = int(np.argmax(target @ left / np.maximum(np.linalg.norm(left, axis=0), 1e-9)))
        before = len(sides[0])
        stretch = sides[0][: best + 1] if best < before else sides[1][: best - before + 1]
        groups, means = [*groups, stretch], [*means, stretches[:, best]]
    table = np.column_stack([*means, points[:, at]])
    table -= table.mean(axis=0)
    used, error = positive_fit(table.T @ table, len(means), list(range(len(means))))
    return sorted(it for group in used for it in groups[group]) * (error <= allowed**2 * spare)
