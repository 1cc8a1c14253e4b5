"""A finished class as a course keeps it, and whether two such terms have the same students."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import compress
from math import log
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from reducta.hashing import number_rows
from reducta.school.activity import Activity
from reducta.school.counting.bins import NO_CODE, SLACK, Codes, pass_share
from reducta.school.counting.patterns import Patterns
from reducta.school.counting.sketch import Keys, Sketch

MOST = 2 / 3  # of a class's students

_CHANCE = 1e-4  # a likeness counts if two different classes would show it less often
_DOUBT = 1e-3  # and it is asked about if they would show it less often than this
_DOUBT_IF_MERGED = 0.1  # the same where there are no ids to go by, nor the counts of each class
_FEWEST_CURVED = 10  # marks; fewer may all differ by the same amount by chance
_MOST_COMPARED = 10**8  # bins, in the search for the rows that corrected ones were


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """A finished class in a course: where it came from, when, and its students' binned marks."""

    source: str  # the name of its file
    patterns: Patterns
    digests: tuple[str, ...]  # one, but for the classes of a version 1 model, which are merged
    sketch: Sketch | None = None  # a version 1 model kept no ids
    days: Mapping[int, Patterns] = field(default_factory=dict)  # as it stood on days of the term
    activity: Activity | None = None
    late: tuple[str, ...] = ()  # columns that were left out for standing after the outcome
    added: date = field(default_factory=date.today)
    key: str = field(default_factory=lambda: uuid4().hex)

    @property
    def student_count(self) -> int:
        return self.patterns.student_count

    @property
    def failing_count(self) -> int:
        return self.patterns.failing_count

    @property
    def assessments(self) -> list[str]:
        """The columns in which any student has a value."""
        known = self.patterns.histogram[:, :NO_CODE].sum(axis=1).tolist()
        return [column.name for column in compress(self.patterns.columns, known)]

    def __repr__(self) -> str:
        counts = f"{self.student_count:,} students, {self.failing_count:,} failed"
        return f"<Term: {self.source}, {counts}, added {self.added}>"


def shared(kept: Term, new: Term) -> tuple[float, float]:
    """The share of each term's students who are in the other too, by ids or names, and marks."""
    if kept.sketch is None or new.sketch is None:
        whole = len(kept.digests) == 1 == len(new.digests)
        return (1, 1) if whole and _too_alike(kept, new) else (0, 0)
    ours, theirs = kept.sketch, new.sketch
    reach = np.uint64(min(ours.reach, theirs.reach))
    sizes = [int((it.keys <= reach).sum()) for it in (ours, theirs)]

    def among(first: Keys, second: Keys, by_name: bool) -> int:
        _, here, there = np.intersect1d(first, second, return_indices=True)
        if not len(here) or _marks_agree(ours, theirs, here, there, by_name):
            return len(here)
        # Where students are numbered down the sheet, dropping one renumbers the rest.
        return len(here) if len(here) >= MOST * sizes[0] and _too_alike(kept, new) else 0

    count = among(ours.keys, theirs.keys, by_name=False)
    # Another export of a class may have other ids, or none.
    if not np.array_equal(ours.aliases, ours.keys):
        count = max(count, among(ours.aliases, theirs.aliases, by_name=True))
    return (count / sizes[0], count / sizes[1]) if count else (0, 0)


def may_be_copy(kept: Term, new: Term) -> bool:
    """Whether a class that is not `shared` is too like a kept one to be added unasked."""
    if kept.sketch and new.sketch:
        return _rows_recur(kept.sketch, new.sketch) or _too_alike(kept, new, _DOUBT)
    if len(kept.digests) == 1:
        return _too_alike(kept, new, _DOUBT)
    return is_among(kept, new, _DOUBT_IF_MERGED)


def identical(kept: Term, new: Term) -> bool:
    """Whether a new term of the same students has nothing that the kept one lacks."""
    if not (kept.sketch and new.sketch and {*new.assessments} <= {*kept.assessments}):
        return False
    ours, theirs, _ = _counts(kept, new)
    no_new_days = new.days.keys() <= kept.days.keys()
    return no_new_days and np.array_equal(ours, theirs) and _same_cells(kept.sketch, new.sketch)


def is_among(merged: Term, new: Term, level: float = _CHANCE) -> bool:
    """Whether a class is, beyond chance, among a version 1 model's students."""
    (ours, theirs, _), size = _counts(merged, new), new.student_count
    # Good and Turing's estimate of the chance that a stranger has one of the patterns.
    chance = 1 - ((ours == 1).sum() - 1) / merged.student_count
    share = int(theirs.sum(where=ours > 0)) / size
    most = np.minimum(ours, theirs).sum() >= MOST * size
    return most and _beyond_chance(share, chance, size, level)


def without(merged: Term, new: Term) -> Term:
    """The rest of a version 1 model's students, once those of a class are taken out."""
    ours, theirs, codes = _counts(merged, new)
    found, patterns = np.minimum(ours, theirs), merged.patterns
    rows, wanted = codes[: len(patterns.codes)], theirs - found
    blocks, firsts = number_rows(codes)
    left = _subtract(patterns.counts, blocks[: len(rows)], found)
    # A student with a corrected mark was a row that differs from theirs in one bin.
    for row in codes[firsts].repeat(wanted, axis=0)[: _MOST_COMPARED // rows.size]:
        near = np.flatnonzero(((rows != row).sum(axis=1) == 1) & (left > 0))
        left[near[:1]] -= 1
    # Pass-or-fail bins do not tell missed from failed, so the counts of missed work are scaled.
    missed = tuple(round(it * int(left.sum()) / merged.student_count) for it in patterns.missed)
    rest = replace(patterns, codes=patterns.codes[left > 0], counts=left[left > 0], missed=missed)
    return replace(merged, patterns=rest, key=uuid4().hex)


def _subtract(
    counts: NDArray[np.int64], blocks: NDArray[np.integer], taken: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Take so many students from each block of rows, beginning with its first row."""
    order = np.argsort(blocks, kind="stable")
    before = counts[order].cumsum() - counts[order]
    before -= before[np.searchsorted(blocks[order], blocks[order])]
    left = counts.copy()
    left[order] -= (taken[blocks[order]] - before).clip(0, counts[order])
    return left


def _same_cells(ours: Sketch, theirs: Sketch) -> bool:
    same_ids = np.array_equal(ours.keys, theirs.keys)
    return same_ids and np.array_equal(*_in_common(ours, theirs), equal_nan=True)


def _in_common(ours: Sketch, theirs: Sketch) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    names = [name for name in ours.names if name in theirs.names]
    first, second = (it.cells[:, list(map(it.names.index, names))] for it in (ours, theirs))
    return first, second


def _marks_agree(
    ours: Sketch, theirs: Sketch, here: NDArray[np.intp], there: NDArray[np.intp], by_name: bool
) -> bool:
    """Whether most marks under the same ids are equal, and far more than under different ids.

    Blanks are left out, as a later copy of a sheet may have them filled in. Names, unlike ids,
    are not handed out again each term, so with them a few marks are enough.
    """
    first, second = _in_common(ours, theirs)
    second = second - _curves(first[here], second[there])

    def equal_share(rows: NDArray[np.intp], others: NDArray[np.intp]) -> tuple[float, int]:
        marked = np.isfinite(first[rows]) & np.isfinite(second[others])
        count = int(marked.sum())
        return int((marked & (first[rows] == second[others])).sum()) / max(1, count), count

    share, count = equal_share(here, there)
    if share < 0.5:
        return False
    # For the chance, each of those students is set beside some who have other ids.
    steps = np.arange(1, min(len(second), 1 + 200 // len(here) + 1))[:, None]
    chance, pairs = equal_share(np.tile(here, len(steps)), ((there + steps) % len(second)).ravel())
    chance = (chance * pairs + 1) / (pairs + 2)
    # Sheets of ticks that are sorted by their totals agree somewhat beyond chance too.
    alike = share >= min(0.95, 0.5 + 0.7 * chance)
    return alike and (by_name or _beyond_chance(share, chance, count))


def _rows_recur(ours: Sketch, theirs: Sketch) -> bool:
    """Whether most rows of marks of one class are in the other, under whatever ids.

    Rows are compared whole, and then less any one mark, which may have been corrected. The chance
    of a match is how often two classmates match.
    """
    if not (cells := np.vstack(_in_common(ours, theirs))).size or not len(ours.keys):
        return False
    weights = np.random.default_rng(0).integers(2**63, size=cells.shape[1], dtype=np.uint64)
    terms = np.nan_to_num(cells + 0, nan=-1).view(np.uint32).byteswap() * (2 * weights + 1)
    whole = terms.sum(axis=1, keepdims=True)
    for hashes in (whole, whole - terms + weights):
        blocks = np.unique(hashes, return_inverse=True)[1].reshape(hashes.shape)
        few, many = sorted(np.split(blocks, [len(ours.keys)]), key=len)
        counts = np.bincount(many.ravel(), minlength=blocks.size)
        chance = ((counts[many] > 1).any(axis=1).sum() + 0.5) / (len(many) + 1)
        share = float((counts[few] > 0).any(axis=1).mean())
        trials = len(few) * len(many) // len(blocks)  # the chance too is only from a sample
        if share >= MOST and _beyond_chance(share, chance, trials, _DOUBT):
            return True
    return False


def _curves(before: NDArray[np.float32], after: NDArray[np.float32]) -> NDArray[np.float32]:
    """The points that were added to each assessment, as the median of the students' gains."""
    marked = np.isfinite(before) & np.isfinite(after)
    gains = (after[rows, at] - before[rows, at] for at, rows in enumerate(marked.T))
    return np.array([np.median(it) if len(it) >= _FEWEST_CURVED else 0 for it in gains], np.float32)


def _beyond_chance(share: float, chance: float, trials: int, level: float = _CHANCE) -> bool:
    """By Chernoff's bound on a binomial tail."""
    if share <= chance:
        return False
    rest = (1 - share) * log((1 - share) / (1 - chance)) if share < 1 else 0
    return trials * (share * log(share / chance) + rest) > -log(level)


def _too_alike(kept: Term, new: Term, level: float = _CHANCE) -> bool:
    """Whether the counts of the patterns are closer than those of two samples ever are.

    That is the lower tail of the chi-square test of homogeneity, by Chernoff's bound.
    """
    size, other = kept.student_count, new.student_count
    if min(size, other) < MOST * max(size, other):
        return False
    ours, theirs, _ = _counts(kept, new)
    gaps = (ours / size - theirs / other) ** 2 * size * other / (ours + theirs)
    freedom = len(gaps) - 1
    ratio = max(float(gaps.sum()) / max(1, freedom), 1e-3)
    return ratio < 0.5 and freedom / 2 * (log(ratio) + 1 - ratio) < log(level)


def _counts(kept: Term, new: Term) -> tuple[NDArray[np.int64], NDArray[np.int64], Codes]:
    """Each term's students by their pattern in the marks that both have, and all those rows."""
    known = set(kept.assessments) & set(new.assessments)
    names = [it.name for it in new.patterns.columns if it.name in known and it.kind != "category"]

    def rows(patterns: Patterns) -> Codes:
        places = {column.name: place for place, column in enumerate(patterns.columns)}
        codes = patterns.codes[:, [*(places[name] for name in names), len(places)]]
        if type(kept.patterns.binning) is not type(new.patterns.binning):
            # Two methods' bins have only passes and fails in common.
            for at, column in enumerate(patterns.columns[places[name]] for name in names):
                shares = patterns.binning.floors(column, codes[:, at]) / column.maximum
                codes[:, at] = shares >= pass_share(column) - SLACK
        return codes

    codes = np.ascontiguousarray(np.vstack((rows(kept.patterns), rows(new.patterns))))
    blocks, firsts = number_rows(codes)
    parts = np.split(blocks, [len(kept.patterns.codes)])
    ours, theirs = (
        np.bincount(part, term.patterns.counts, len(firsts)).astype(np.int64)
        for part, term in zip(parts, (kept, new), strict=True)
    )
    return ours, theirs, codes
