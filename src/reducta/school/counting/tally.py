"""What a model takes from some students. The tallies of a class's parts add up to the class's."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.hashing import merge_rows
from reducta.jit import kernel
from reducta.school.counting.bins import Binning, Cells
from reducta.school.counting.patterns import PatternAccumulator, Patterns, encode
from reducta.school.counting.sketch import Sketch
from reducta.school.gradebook import MISSED, Column


@dataclass(frozen=True, eq=False)
class Tally:
    patterns: Patterns
    size: int  # students, with or without an outcome
    unknown: pl.DataFrame  # those without: their id, and why they are apart if they are
    gaps: NDArray[np.int64]  # [2, columns]: the blanks and the zeros of all the students
    sketch: Sketch
    ids: tuple[str, str]  # the least and the greatest, as text
    sums: list[list[int]]  # per column: its hundredths of a point, or its students by label

    def digest(self) -> str:
        """Small classes may share all their patterns, so the ids' range and the marks count too."""
        columns = self.patterns.columns
        facts: list[object] = [*self.ids]
        for column, sums in zip(columns, self.sums, strict=True):
            by_label = [pair for pair in zip(column.labels, sums, strict=False) if pair[1]]
            facts.append(by_label if column.kind == "category" else sums[0])
        # A category's bins are renumbered whenever it gains a label.
        steady = [place for place, column in enumerate(columns) if column.kind != "category"]

        def mixed(part: Patterns) -> NDArray[np.int64]:
            part = part if len(steady) == len(columns) else part.keep(steady)
            return part.hashes().view(np.int64) @ part.counts[:, None]  # wraps round

        facts.append(self.patterns.summed(mixed).item() % 2**64)
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def tally(
    ids: pl.Series,
    cells: Mapping[Column, Cells],
    binning: Binning,
    failed: NDArray[np.int8],
    apart: pl.Series | None = None,
    names: pl.Series | None = None,
) -> Tally:
    """The patterns are those of the students whose outcome is known."""
    columns, unknown = tuple(cells), np.flatnonzero(failed < 0)
    codes = encode(columns, binning, list(cells.values()), failed)
    missed, gaps, sums = [], np.zeros((2, len(cells)), np.int64), []
    for place, (column, part) in enumerate(cells.items()):
        count, zeros, hundredths = _gaps_and_hundredths(part)
        missed.append(count - int((part[unknown] == MISSED).sum()))
        gaps[:, place] = (count, zeros) if column.kind == "mark" else 0
        sums.append(
            [int((part == code).sum()) for code in range(len(column.labels))] or [hundredths]
        )
    distinct = merge_rows(codes[failed >= 0] if len(unknown) else codes)
    patterns = Patterns(columns, binning, *distinct, tuple(missed))
    why = None if apart is None else apart.gather(unknown)
    left_out = pl.DataFrame({"id": ids.gather(unknown)}).with_columns(apart=why).cast(pl.String)
    sketch = Sketch.of(ids, cells, names)
    return Tally(patterns, len(ids), left_out, gaps, sketch, _range(ids), sums)


def add_up(tallies: Iterable[Tally]) -> Tally:
    parts = iter(tallies)
    first = next(parts)
    accumulator, unknown = PatternAccumulator(first.patterns), [first.unknown]
    size, gaps, sketch, ids, sums = first.size, first.gaps, first.sketch, first.ids, first.sums
    for part in parts:
        accumulator.add(part.patterns)
        unknown.append(part.unknown)
        size, gaps, sketch = size + part.size, gaps + part.gaps, sketch.plus(part.sketch)
        ids = min(ids[0], part.ids[0]), max(ids[1], part.ids[1])
        sums = [list(map(int.__add__, *pair)) for pair in zip(sums, part.sums, strict=True)]
    return Tally(accumulator.patterns(), size, pl.concat(unknown), gaps, sketch, ids, sums)


@kernel
def _gaps_and_hundredths(cells: Cells) -> tuple[int, int, int]:
    """One pass over a column, where NumPy would take six."""
    missed, zeros, hundredths = 0, 0, 0.0
    for cell in cells:
        missed += cell == MISSED
        zeros += cell == 0
        hundredths += np.rint(100 * cell) if cell > 0 else 0.0
    return missed, zeros, int(min(hundredths, 2.0**62))


def _range(ids: pl.Series) -> tuple[str, str]:
    """Whole numbers of one length sort as their text does."""
    low, high = str(ids.min()), str(ids.max())
    if ids.dtype == pl.String or (len(low) == len(high) and low.isdecimal()):
        return low, high
    return _range(ids.cast(pl.String))
