"""Columns that are computed from others, or that give the outcome away, under any header."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MOST_COLUMNS = 300  # the search is cubic in them
_SPARE_ROWS = 3  # beyond one per term, lest any column fit by chance
_FEWEST_VALUES = 5  # with fewer, two honest columns may well agree


def weighted_sums(marks: Floats, suspects: Sequence[int]) -> dict[int, list[int]]:
    """The suspects that are sums of other columns with positive weights, each with its terms.

    A total and its terms all follow from each other, but only the total does so by adding.
    `marks` has a row per student, with -inf for missed and NaN for unknown.
    """
    if marks.shape[1] > MOST_COLUMNS:
        return {}
    found: dict[int, list[int]] = {}
    # A spreadsheet's sum takes an empty cell as zero, and its average passes over it.
    present = np.isfinite(marks)
    views = [np.where(present, marks, 0)[~np.isnan(marks).any(axis=1)]]
    views += [] if present.all() else [marks[present.all(axis=1)]]
    for rows in views:
        if len(rows) <= _SPARE_ROWS + 1:
            continue
        centred = rows - rows.mean(axis=0)
        gram = centred.T @ centred
        unexplained = 1 / np.diag(np.linalg.inv(gram + _ridge(gram)))
        for at in reversed(suspects):
            slack = _slack(rows[:, at]) ** 2
            if at not in found and 0 < unexplained[at] <= slack * len(rows):
                others = [other for other in range(len(gram)) if other != at and other not in found]
                terms, error = _positive_fit(gram, at, others)
                spare = len(rows) - 1 - len(terms)
                if terms and spare >= _SPARE_ROWS and error <= slack * spare:
                    found[at] = terms
    return found


def _ridge(gram: Floats) -> Floats:
    return np.diag(np.diag(gram) * 1e-10 + 1e-10)


def _slack(column: Floats) -> float:
    """The typical error that rounding a total could explain."""
    if len(np.unique(column)) < _FEWEST_VALUES:
        return 0.0
    step = 1.0 if (column % 1 == 0).all() else 0.2
    return min(0.5 * step, 0.06 * float(column.std()))


def _positive_fit(gram: Floats, target: int, terms: list[int]) -> tuple[list[int], float]:
    """Least squares, dropping the most negative term until none is. Gives the squared error."""
    terms = [term for term in terms if gram[term, term] > 0]
    while terms:
        among = gram[np.ix_(terms, terms)]
        weights = np.linalg.solve(among + _ridge(among), gram[terms, target])
        effects = weights * np.sqrt(np.diag(among) / gram[target, target])
        if effects.min() >= 0:
            error = float(gram[target, target] - weights @ gram[terms, target])
            return [t for t, effect in zip(terms, effects, strict=True) if effect > 0.01], error
        terms.pop(int(effects.argmin()))
    return [], np.inf


def is_banding(values: Floats, outcome: Floats) -> bool:
    """Whether each value stands for one stretch of the outcome, as a grade or a rank does."""
    known = np.isfinite(values) & np.isfinite(outcome)
    values, outcome = values[known], outcome[known]
    counts = np.unique(values, return_counts=True)[1]
    if len(counts) < 2 or len(values) < 15 or len(values) - counts.max() < 3:
        return False
    order = np.argsort(outcome)
    changes = np.diff(values[order]) != 0
    if (changes & (np.diff(outcome[order]) == 0)).any() or changes.sum() != len(counts) - 1:
        return False
    # Values that all differ change at every step, so they must also run one way.
    steps = np.diff(values[order])
    return bool(2 * len(counts) < len(values) or (steps >= 0).all() or (steps <= 0).all())


def is_second_chance(marks: Floats, failed: Floats) -> bool:
    """Whether those who have a mark are those who failed, as in a resit."""
    sat = np.isfinite(marks)
    passed = failed == 0
    return bool(sat.sum() >= 3 and passed.sum() >= 5 and (sat & passed).sum() <= 0.1 * sat.sum())
