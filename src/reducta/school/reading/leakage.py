"""Columns that are computed from others, or that give the outcome away, under any header."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MOST_COLUMNS = 300  # the search is cubic in them
_SPARE_ROWS = 3  # beyond one per term, lest any column fit by chance
_FEWEST_VALUES = 5  # with fewer, two honest columns may well agree
_LAST, _FIRST = 4, 2  # columns at either end, where totals stand
_LOOSE_ROWS = 20  # beyond one per column, from which a near fit is no chance
_LOOSE_ERROR, _ROUNDING_ERROR = 0.14, 0.06  # in standard deviations: R² of 0.98 and 0.996
_WHOLE_ERROR, _TENTHS_ERROR = 0.5, 0.1  # in points, of a total rounded to whole ones or to tenths
_RIDGE = 1e-10  # regularisation, so that collinear columns can be inverted
_LEAST_EFFECT = 0.01  # the standardised weight from which a column is named as a term
_DROPPED_AT_ONCE = 8  # one in this many negative terms goes in each round
_BANDED_ROWS = 15  # with fewer, an honest column may follow the outcome's order by chance
_FEWEST_APART = 3  # students who differ from the rest, as in having sat a resit
_FEWEST_PASSED, _PASSED_IN_RESIT = 5, 0.1  # a resit shows if this many passed, and few of them sat


def weighted_sums(marks: Floats, suspects: Mapping[int, bool]) -> dict[int, list[int]]:
    """The suspects that are sums of other columns with positive weights, each with its terms.

    A total and its terms all follow from each other, but only the total does so by adding.
    `marks` has a row per student, with -inf for missed and NaN for unknown. A suspect is marked
    True if being nearly such a sum is enough, as a total that drops the worst quiz is.
    """
    found: dict[int, list[int]] = {}
    if marks.shape[1] <= MOST_COLUMNS:
        # A spreadsheet's sum takes an empty cell as zero, and its average passes over it.
        present = np.isfinite(marks)
        _find_sums(np.where(present, marks, 0)[~np.isnan(marks).any(axis=1)], suspects, found)
        if not present.all():
            _find_sums(marks[present.all(axis=1)], suspects, found)
    return found


def has_rows_to_spare(marks: Floats) -> bool:
    """Whether `weighted_sums` can be trusted to have found every total."""
    complete, width = int(np.isfinite(marks).all(axis=1).sum()), int(marks.shape[1])
    return width <= MOST_COLUMNS and complete >= width + _LOOSE_ROWS


def _find_sums(rows: Floats, suspects: Mapping[int, bool], found: dict[int, list[int]]) -> None:
    height, width = rows.shape
    if height <= _SPARE_ROWS + 1:
        return
    centred = rows - rows.mean(axis=0)
    gram = centred.T @ centred
    unexplained = 1 / np.diag(np.linalg.inv(gram + _ridge(gram)))
    places = [at for at in reversed([*suspects]) if at not in found]
    if height < width + 2 * _SPARE_ROWS:  # nearly every column fits, so try where totals stand
        places = places[:_LAST] + places[_LAST:][-_FIRST:]
    for at in places:
        allowed = slack(rows[:, at], suspects[at] and height >= width + _LOOSE_ROWS) ** 2
        if 0 < unexplained[at] <= allowed * height:
            others = [other for other in range(width) if other != at and other not in found]
            terms, error = positive_fit(gram, at, others)
            spare = height - 1 - len(terms)
            if terms and spare >= _SPARE_ROWS and error <= allowed * spare:
                found[at] = terms


def _ridge(gram: Floats) -> Floats:
    return np.diag(np.diag(gram) * _RIDGE + _RIDGE)


def slack(column: Floats, loosely: bool) -> float:
    """The typical error that rounding a total, or a small twist in its formula, could explain."""
    if len(np.unique(column)) < _FEWEST_VALUES:
        return 0.0
    if loosely:
        return _LOOSE_ERROR * float(column.std())
    points = _WHOLE_ERROR if (column % 1 == 0).all() else _TENTHS_ERROR
    return min(points, _ROUNDING_ERROR * float(column.std()))


def positive_fit(gram: Floats, target: int, terms: list[int]) -> tuple[list[int], float]:
    """Least squares, dropping the most negative terms until none is. Gives the squared error."""
    terms = [term for term in terms if gram[term, term] > 0]
    while terms:
        among = gram[np.ix_(terms, terms)]
        weights = np.linalg.solve(among + _ridge(among), gram[terms, target])
        effects = weights * np.sqrt(np.diag(among) / gram[target, target])
        if effects.min() >= 0:
            error = float(gram[target, target] - weights @ gram[terms, target])
            return np.compress(effects > _LEAST_EFFECT, terms).tolist(), error
        worst = effects.argsort()[: 1 + int((effects < 0).sum()) // _DROPPED_AT_ONCE]
        terms = np.delete(terms, worst).tolist()
    return [], np.inf


def is_banding(values: Floats, outcome: Floats, fewest: int) -> bool:
    """Whether each value stands for one stretch of the outcome, as a grade or a rank does.

    The outcome must have at least the `fewest` different values.
    """
    known = np.isfinite(values) & np.isfinite(outcome)
    values, outcome = values[known], outcome[known]
    counts = np.unique(values, return_counts=True)[1]
    if len(counts) < 2 or len(values) < _BANDED_ROWS or len(values) - counts.max() < _FEWEST_APART:
        return False
    if len(set(outcome.tolist())) < fewest:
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
    sat, passed = marks > 0, failed == 0  # a zero may stand for not having sat it
    enough = sat.sum() >= _FEWEST_APART and passed.sum() >= _FEWEST_PASSED
    return bool(enough and (sat & passed).sum() <= _PASSED_IN_RESIT * sat.sum())
