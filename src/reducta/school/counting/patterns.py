"""A class as counts of binned mark patterns: all that a model keeps, and all that it learns from.

The bins depend on a column's maximum and never on its marks, so the counts of two classes add up.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from reducta import work
from reducta.hashing import merge_rows, number_rows
from reducta.jit import kernel
from reducta.school.counting.bins import NO_CODE, Binning, Cells, Codes, bin_averages
from reducta.school.gradebook import Column

Places = tuple[int, ...]  # of some columns, in rising order
Result = TypeVar("Result")

_FEWEST_DESCRIBED = 10  # marks; the mean of fewer is chance, and tells too much of each
_CHUNK = 1 << 16  # rows at a time, so that work on them stays in the processor's cache
_PER_BUCKET = 64  # rows, at most and on average, so that the buckets stay in the cache
_WORTH_MERGING = 1 << 20  # rows; fewer take too little memory to be worth merging before the end
_FEW_REPEATS = 0.1  # the share of the rows that may repeat one, among more than that


@dataclass(frozen=True, eq=False)
class Patterns:
    """Rows of bins, and how many students have each. Only among millions may a few rows repeat.

    A row holds a bin per column, then the outcome (1 for failed). If the binning asks for it, it
    goes on with the average after each mark. That is taken before binning,
    so that a count by the average is the one that the teacher's own sheet gives.
    """

    columns: tuple[Column, ...]
    binning: Binning
    codes: Codes
    counts: NDArray[np.int64]
    missed: tuple[int, ...]  # students per column

    @property
    def failed(self) -> Codes:
        return self.codes[:, len(self.columns)]

    @cached_property
    def student_count(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def failing_count(self) -> int:
        return int(self.summed(lambda part: part.counts @ part.failed))

    @cached_property
    def histogram(self) -> NDArray[np.int64]:
        """[columns, bins]: the students in each."""

        def count(part: Patterns) -> NDArray[np.int64]:
            histogram = np.zeros((len(self.columns), NO_CODE + 1), np.int64)
            _histogram(part.codes, part.counts, histogram)
            return histogram

        return self.summed(count)

    def described(self) -> tuple[Column, ...]:
        """The columns, each mark with its mean and spread. Passes and fails do not give those."""
        columns = list(self.columns)
        for place in self.binning.averaged(columns):
            column, bins = columns[place], np.arange(NO_CODE + 1, dtype=np.uint8)
            shares = self.binning.floors(column, bins) / column.maximum
            counts = self.histogram[place, shares > 0]
            if counts.sum() >= _FEWEST_DESCRIBED:
                mean = float(np.average(shares[shares > 0], weights=counts))
                spread = float(np.average((shares[shares > 0] - mean) ** 2, weights=counts)) ** 0.5
                columns[place] = replace(column, mean=round(mean, 3), spread=round(spread, 3))
        return tuple(columns)

    def plus(self, other: "Patterns") -> "Patterns":
        """Both classes together. `other` may have more columns, and more labels of a category."""
        ours = self.on(other.columns)
        codes = np.vstack((ours.codes, other.codes))
        counts = np.concatenate((ours.counts, other.counts))
        missed = tuple(old + new for old, new in zip(ours.missed, other.missed, strict=True))
        both = Patterns(other.columns, self.binning, *merge_rows(codes, counts), missed)
        vars(both)["histogram"] = ours.histogram + other.histogram  # spares an update a pass
        return both

    def on(self, columns: Sequence[Column]) -> "Patterns":
        """The same students on a course's later columns, which keep the order of these.

        A new column is unknown for all, as one that is left out must have been.
        """
        if (columns := tuple(columns)) == self.columns:
            return self
        places = {column.name: place for place, column in enumerate(self.columns)}
        averages = {
            self.columns[place].name: at
            for at, place in enumerate(self.binning.averaged(self.columns), len(places) + 1)
        }
        sources, latest = [*(places.get(column.name) for column in columns), len(places)], None
        for place in self.binning.averaged(columns):
            sources.append(latest := averages.get(columns[place].name, latest))
        codes = self.codes.take([source or 0 for source in sources], axis=1)
        codes[:, [source is None for source in sources]] = NO_CODE
        for place, column in enumerate(columns):
            if column.labels and column.name in places:
                labels = self.columns[places[column.name]].labels
                recoded = np.full(NO_CODE + 1, NO_CODE, np.uint8)
                recoded[: len(labels)] = [column.labels.index(label) for label in labels]
                codes[:, place] = recoded[codes[:, place]]
        missed = tuple(self.missed[places[it.name]] if it.name in places else 0 for it in columns)
        return Patterns(columns, self.binning, codes, self.counts, missed)

    def keep(self, places: Sequence[int]) -> "Patterns":
        """The patterns of just some columns, as if the others had never been there."""
        first, *rest = self._each(lambda part: part._kept(places))
        accumulator = PatternAccumulator(first)
        while rest:
            accumulator.add(rest.pop(0))
        return replace(accumulator.patterns(), missed=first.missed)

    def _kept(self, places: Sequence[int]) -> "Patterns":
        columns = tuple(self.columns[place] for place in places)
        every = self.binning.averaged(self.columns)
        marks = [place for place in every if place in places]
        outcome = len(self.columns)
        codes = self.codes[:, [*places, *range(outcome, outcome + 1 + len(marks))]]
        if marks != every[: len(marks)]:  # the stored averages include a mark that is left out
            cells = [
                self.binning.floors(self.columns[place], self.codes[:, place]) for place in marks
            ]
            averages = bin_averages([self.columns[place] for place in marks], cells)
            codes[:, len(places) + 1 :] = np.array(averages).T
        missed = tuple(self.missed[place] for place in places)
        return Patterns(columns, self.binning, *merge_rows(codes, self.counts), missed)

    def sample(self, limit: int) -> "Patterns":
        """A row per student, or for a random `limit` of them, whatever order they came in."""
        total = self.student_count
        picks = np.random.default_rng(0).choice(total, min(total, limit), replace=False)
        codes = self.codes[_at_ranks(self.hashes(), self.counts, picks)]
        return replace(self, codes=codes, counts=np.ones(len(codes), np.int64))

    def hashes(self) -> NDArray[np.uint64]:
        """A number per pattern that is the same on every machine and in every release."""
        hashes = np.zeros(len(self.codes), np.uint64)
        work.in_slices(lambda rows: _mix(self.codes[rows], hashes[rows]), len(hashes), _CHUNK)
        return hashes

    def summed(self, count: "Callable[[Patterns], NDArray[np.int64]]") -> NDArray[np.int64]:
        """What `count` gives for each of the parts, added up."""
        return reduce(np.add, self._each(count))

    def _each(self, job: "Callable[[Patterns], Result]") -> list[Result]:
        return [job(self)] if len(self.codes) <= _CHUNK else work.on_threads(job, self.parts())

    def parts(self) -> Iterator["Patterns"]:
        for rows in chunks(len(self.codes)):
            yield replace(self, codes=self.codes[rows], counts=self.counts[rows])


class PatternAccumulator:
    """Adds up the patterns of a class's parts, in memory that follows the distinct ones.

    Nearly every student may have a pattern of their own, so the rows are never copied as a whole.
    """

    def __init__(self, first: Patterns) -> None:
        self._first, self._missed = first, np.array(first.missed)
        self._codes, self._counts = bytearray(), bytearray()
        self._merged = 0  # the rows left by the last merge
        self._repeat_rate = 1.0  # the share of its rows that it removed, over their number

    def add(self, part: Patterns) -> None:
        self._missed += part.missed
        for each in (part,) if self._codes else (self._first, part):
            self._codes += each.codes.data
            self._counts += each.counts.data
        if len(self._counts) // 8 > max(_WORTH_MERGING, 4 * self._merged):
            self._merge()

    def patterns(self) -> Patterns:
        """Those of all the parts, in first-seen order. Nothing can be added after this."""
        if not self._codes:
            return replace(self._first, missed=tuple(self._missed.tolist()))
        self._merge()
        codes, counts = self._arrays()
        return replace(self._first, codes=codes, counts=counts, missed=tuple(self._missed.tolist()))

    def _arrays(self) -> tuple[Codes, NDArray[np.int64]]:
        codes = np.frombuffer(self._codes, np.uint8).reshape(-1, self._first.codes.shape[1])
        return codes, np.frombuffer(self._counts, np.int64)

    def _merge(self) -> None:
        """Rows repeat as birthdays do: among twice as many, about twice the share."""
        rows = len(self._counts) // 8
        if rows * self._repeat_rate < _FEW_REPEATS:
            return
        self._merged = _merge_in_place(*self._arrays())
        self._repeat_rate = (rows + 1 - self._merged) / rows**2
        del self._codes[self._merged * self._first.codes.shape[1] :]
        del self._counts[self._merged * 8 :]


@kernel
def _histogram(codes: Codes, counts: NDArray[np.int64], histogram: NDArray[np.int64]) -> None:
    for row in range(len(counts)):
        for place in range(len(histogram)):
            histogram[place, codes[row, place]] += counts[row]


@kernel
def _mix(codes: Codes, hashes: NDArray[np.uint64]) -> None:
    """Fibonacci hashing, of many rows in turn so that no step waits for the one before."""
    for start in range(0, len(hashes), 64):
        block, mixed = codes[start : start + 64], hashes[start : start + 64]
        for place in range(block.shape[1]):
            for row in range(len(mixed)):
                product = (mixed[row] + block[row, place]) * np.uint64(0x9E3779B97F4A7C15)
                mixed[row] = product ^ (product >> np.uint64(29))


def _at_ranks(
    hashes: NDArray[np.uint64], counts: NDArray[np.int64], ranks: NDArray[np.int64]
) -> NDArray[np.intp]:
    """The rows of the students who have these ranks in the order of the hashes.

    As in radix selection, the leading bits make buckets, and only those with a rank are sorted.
    """
    bits = (len(hashes) // _PER_BUCKET + 1).bit_length()
    buckets = (hashes >> np.uint64(64 - bits)).view(np.int64)
    sizes = np.zeros(1 << bits, np.int64)
    np.add.at(sizes, buckets, counts)
    homes = np.searchsorted(sizes.cumsum(), ranks, side="right")
    wanted = np.bincount(homes, minlength=len(sizes)) > 0
    rows = np.flatnonzero(wanted.take(buckets))
    rows = rows[np.argsort(hashes[rows])]
    passed_over = (sizes * ~wanted).cumsum()[homes]
    found: NDArray[np.intp] = rows[counts[rows].cumsum().searchsorted(ranks - passed_over, "right")]
    return found


def _merge_in_place(codes: Codes, counts: NDArray[np.int64]) -> int:
    """Move the distinct rows to the front, and say how many they are."""
    blocks, firsts = number_rows(codes)
    sums = np.zeros(len(firsts), np.int64)
    for rows in chunks(len(codes)):
        np.add.at(sums, blocks[rows], counts[rows])
    counts[: len(sums)] = sums
    for rows in chunks(len(firsts)):
        codes[: len(firsts)][rows] = codes.take(firsts[rows], axis=0)
    return len(firsts)


def encode(
    columns: Sequence[Column], binning: Binning, cells: Sequence[Cells], failed: NDArray[np.int8]
) -> Codes:
    """A row of bins per student."""
    marks = binning.averaged(columns)
    codes = np.empty((len(failed), len(columns) + 1 + len(marks)), np.uint8)
    for rows in chunks(len(failed)):
        bins = [
            binning.codes(column, part[rows]) | np.isnan(part[rows]) * np.uint8(NO_CODE)
            for column, part in zip(columns, cells, strict=True)
        ]
        averages = bin_averages([columns[p] for p in marks], [cells[p][rows] for p in marks])
        codes[rows] = np.array([*bins, failed[rows] == 1, *averages], np.uint8).T
    return codes


def chunks(count: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, count, _CHUNK))
