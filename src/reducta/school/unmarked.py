"""Tell work that is not marked yet from work that was missed. Both leave a blank, or a zero."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from reducta.jit import kernel
from reducta.school.counting.bins import NO_CODE, Cells
from reducta.school.counting.patterns import Patterns
from reducta.school.gradebook import MISSED, UNKNOWN, Column

Blanks = Literal["missed", "unmarked"]
Flags = NDArray[np.bool_]

# An assessment is still being marked if it has more gaps than usual by all of these measures.
_FEWEST_GAPS = 4
_STANDARD_ERRORS = 2.5
_EXCESS = 0.25  # the share of those who usually hand work in that must lack a mark
# Or else, in the latest assessment, so many times the usual share and at least this much. A zero
# is typed on purpose more often than a blank is left. Any other assessment takes twice as many.
_TIMES_USUAL, _LEAST_SHARE = 2, {MISSED: 0.05, 0: 0.1}

_SHORTEST_RUN = 3  # of gaps down the sheet; at either end, one less
_CHANCE_OF_RUN = 0.002  # a run is unmarked work if missed work would leave one less often

# A sheet is sorted by marks if so many of them, at least, have this rank correlation with the rows.
_FEWEST_SORTED, _SORTED = 8, 0.97
_SAMPLED_ROWS = 200


@dataclass(frozen=True)
class Gaps:
    """How many students of a class have a blank, and how many a zero, in each column."""

    students: int
    blanks: tuple[int, ...]
    zeros: tuple[int, ...]
    known: tuple[int, ...]  # of whom: a later term may add an assessment, or leave one out
    # By place and kind of gap, the rows from the first without such a gap to the last.
    marked: Mapping[tuple[int, float], range] = field(default_factory=dict)

    @classmethod
    def of_cells(cls, columns: Sequence[Column], cells: Sequence[Cells]) -> "Gaps":
        marks = [c if it.kind == "mark" else c[:0] for it, c in zip(columns, cells, strict=True)]
        blanks, zeros = ([int((part == gap).sum()) for part in marks] for gap in (MISSED, 0))
        known = (int((~np.isnan(part)).sum()) for part in marks)
        marked = {
            (place, gap): range(int(rest.argmax()), len(rest) - int(rest[::-1].argmax()))
            for place, part in enumerate(marks)
            for gap in (MISSED, 0)
            if (rest := part != gap).any()
        }
        return cls(len(cells[0]), tuple(blanks), tuple(zeros), tuple(known), marked)

    @classmethod
    def of_patterns(cls, patterns: Patterns) -> "Gaps":
        """Whatever shares a bin with zero counts as zero."""
        zeros = np.zeros(len(patterns.columns), np.int64)
        known = patterns.histogram[:, :NO_CODE].sum(axis=1)
        for place, column in enumerate(patterns.columns):
            if column.kind == "mark":
                zero = int(patterns.binning.codes(column, np.zeros(1))[0])
                lowest = patterns.histogram[place, : zero + 1].sum()
                zeros[place] = max(0, lowest - patterns.missed[place])
        return cls(
            patterns.student_count, patterns.missed, tuple(zeros.tolist()), tuple(known.tolist())
        )

    @classmethod
    def total(cls, parts: Iterable["Gaps"]) -> "Gaps":
        """Of a class's parts, in the sheet's order."""
        students, counts, marked = 0, [], dict[tuple[int, float], range]()
        for part in parts:
            for key, rows in part.marked.items():
                first = marked[key].start if key in marked else students + rows.start
                marked[key] = range(first, students + rows.stop)
            students += part.students
            counts.append((part.blanks, part.zeros, part.known))
        blanks, zeros, known = map(tuple, np.sum(counts, axis=0).tolist())
        return cls(students, blanks, zeros, known, marked)


@dataclass(frozen=True)
class _Gap:
    """What to expect of the blanks, or the zeros, of one column."""

    place: int
    cell: float  # MISSED or 0
    usual: float  # the share of students that is expected to have such a cell
    bar: float  # the share above which they may be too many to be missed work
    too_many: bool = False  # whether they are
    all_unmarked: bool = False  # and whether that holds wherever they stand in the sheet


class Marking:
    """How far a class is marked, told by comparing its gaps with those of the earlier classes.

    No student's own row can tell: a sheet with one real blank is also a sheet with one paper left
    to mark. The latest assessment has the benefit of the doubt, unless the class is `finished` or
    is compared `by_day`: those still enrolled on a day seldom have a blank at the end of term, when
    their late work is in. What the teacher says of the `blanks` overrides all this.
    """

    def __init__(
        self,
        now: Gaps,
        then: Gaps,
        blanks: Blanks | None = None,
        *,
        finished: bool = False,
        by_day: bool = False,
    ) -> None:
        self._students, self._earlier_students = max(1, now.students), then.students
        self._gaps: list[_Gap] = []
        begun = np.flatnonzero(np.add(now.blanks, now.zeros) < now.known)
        self._marks = [place for place, count in enumerate(now.known) if count]
        self.latest = int(begun.max(initial=-1))  # the place of the last assessment with a mark
        latest = None if finished or by_day else self.latest
        before = {MISSED: 0.0, 0: 0.0}  # the shares in the last assessment that is fully marked
        for place in range(len(now.blanks)) if blanks != "missed" else ():
            counts = {MISSED: now.blanks[place], 0: now.zeros[place]}
            # A sheet that has zeros for the papers still to come has no blanks.
            declared = max(counts, key=lambda cell: counts[cell] > 0)
            earlier = max(1, then.known[place])
            missing = then.blanks[place] / earlier
            # Missed work that this class does not show as blanks may be typed as zeros.
            scoring_zero = then.zeros[place] / earlier + max(0, missing - before[MISSED])
            for cell, share in ((MISSED, missing), (0, scoring_zero)):
                count, usual = counts[cell], min(1, max(before[cell], share))
                bar = max(_LEAST_SHARE[cell], _TIMES_USUAL * usual) * (1 if place == latest else 2)
                gap = _Gap(place, cell, usual, min(bar, usual + _EXCESS * (1 - usual)))
                too_many = self._exceeds(gap, count, self._students)
                marked = now.marked.get((place, cell), range(0))
                all_unmarked = too_many and not self._is_marked_in_order(gap, count, marked)
                all_unmarked |= blanks == "unmarked" and place >= self.latest and cell == declared
                if count:
                    self._gaps.append(replace(gap, too_many=too_many, all_unmarked=all_unmarked))
                before[cell] = before[cell] if too_many else count / self._students

    def known(self, cells: Sequence[Cells], *, pivoted: bool) -> list[Cells]:
        """The cells of the class, or of a part of it, with unmarked work as unknown.

        A run of gaps shows where marking stopped, unless the order of the rows gathers missed work:
        that of a sheet that is sorted by marks, or is `pivoted` from a list of submissions.
        """
        known = list(cells)
        for gap in self._gaps:
            found = cells[gap.place] == gap.cell
            if not gap.all_unmarked:
                # Students who have stopped handing work in may well be listed together.
                active = known[gap.place - 1] != MISSED if gap.place else found
                runs = self._in_runs(found, active, gap.usual)
                gathered = pivoted and not 0 < gap.place == self.latest
                telling = not (gathered or (runs.any() and self._is_sorted(cells, gap.place)))
                found = runs if telling else found & gap.too_many
            if found.any():
                known[gap.place] = np.where(found, UNKNOWN, known[gap.place])
        return known

    def may_find_any(self, longest: Sequence[int]) -> bool:
        """Whether `known` may change a cell, given each column's `longest_run`."""
        return any(
            gap.too_many or self._are_unlikely(np.array(longest[gap.place]), gap.usual, np.False_)
            for gap in self._gaps
        )

    def _is_sorted(self, cells: Sequence[Cells], place: int) -> bool:
        """Whether the rows go by the marks of one assessment, or by the total of them all."""
        step = 1 + len(cells[place]) // _SAMPLED_ROWS
        own = cells[place][::step]
        totals = np.nansum([cells[at][::step].clip(0) for at in self._marks], axis=0)
        return _is_monotonic(own[own > 0]) or _is_monotonic(totals)

    def _is_marked_in_order(self, gap: _Gap, count: int, marked: range) -> bool:
        """Whether the marks stand together in the sheet, with only the usual gaps among them."""
        students, marks = self._students, self._students - count
        if not 0 < marks <= len(marked):
            return False
        # Hypergeometric: the chance that a shuffled sheet has them all within so few rows.
        drawn = np.arange(marks)
        chance = np.prod((len(marked) - drawn) / (students - drawn))
        starts = 1 if 0 in marked or students - 1 in marked else students - len(marked) + 1
        among = len(marked) - marks
        return chance * starts < _CHANCE_OF_RUN and not self._exceeds(gap, among, len(marked))

    def _in_runs(self, found: Flags, active: Flags, usual: float) -> Flags:
        """The gaps in runs that hold more active students than chance would put together."""
        edges = np.flatnonzero(np.diff(found, prepend=False, append=False))
        starts, ends = edges[::2], edges[1::2]
        totals = np.concatenate(([0], active.cumsum()))
        lengths = totals[ends] - totals[starts]
        # Marking stops short of one end of the sheet. A run elsewhere had every row to start in.
        at_end = ((starts == 0) | (ends == len(found))) & (len(found) == self._students)
        in_runs = found.copy()
        in_runs[found] = np.repeat(self._are_unlikely(lengths, usual, at_end), ends - starts)
        return in_runs

    def _are_unlikely(
        self, lengths: NDArray[np.int64], usual: float, at_end: Flags | np.bool_
    ) -> Flags:
        share = min(1, usual + 1 / self._earlier_students)
        chance = share**lengths * np.where(at_end, 1, self._students)
        unlikely: Flags = (lengths + at_end >= _SHORTEST_RUN) & (chance < _CHANCE_OF_RUN)
        return unlikely

    def _exceeds(self, gap: _Gap, count: int, students: int) -> bool:
        """Whether a share is over the bar, and over the usual one by a two-proportion z-test."""
        if count < _FEWEST_GAPS:
            return False
        share, usual, earlier = count / students, gap.usual, self._earlier_students
        pooled = (count + usual * earlier) / (students + earlier)
        error = max(0, pooled * (1 - pooled) * (1 / students + 1 / earlier)) ** 0.5
        return bool(share > gap.bar and share - usual > _STANDARD_ERRORS * error)


def _is_monotonic(values: Cells) -> bool:
    """By Spearman's correlation with their places. Equal values share a rank."""
    distinct, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(values) < _FEWEST_SORTED or len(distinct) == 1:
        return False
    ranks = (counts.cumsum() - counts / 2)[places]
    return bool(abs(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]) > _SORTED)


@kernel
def longest_run(cells: Cells) -> int:
    """Of blanks and zeros down a column."""
    longest = run = 0
    for cell in cells:
        run = (run + 1) * (cell <= 0)
        longest = max(longest, run)
    return longest
