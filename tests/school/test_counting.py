import numpy as np
import pytest

from reducta.hashing import merge_rows
from reducta.school.counting import patterns as module
from reducta.school.counting.bins import Points, average
from reducta.school.counting.patterns import PatternAccumulator, Patterns, encode
from reducta.school.gradebook import MISSED, UNKNOWN, Column

COLUMNS = (Column("A", weight=0), Column("B", maximum=20, weight=3), Column("C"), Column("D"))


def random_cells(students):
    random = np.random.default_rng(students)
    cells = np.array([random.uniform(0, 1.4 * it.maximum, students).round(1) for it in COLUMNS])
    for gap in (0, MISSED, UNKNOWN):
        cells[random.random(cells.shape) < 0.1] = gap
    return cells


def counted(cells):
    codes = encode(COLUMNS, Points(), list(cells), np.int8(cells[2] < 50))
    return Patterns(COLUMNS, Points(), *merge_rows(codes), (0,) * 4)


def test_bins_and_averages_are_those_worked_out_a_student_at_a_time():
    cells = random_cells(500)
    codes = encode(COLUMNS, Points(), list(cells), np.zeros(500, np.int8))
    for marks, row, mean in zip(cells.T, codes.tolist(), average(COLUMNS, cells), strict=True):
        total = weights = 0
        for at, (column, mark) in enumerate(zip(COLUMNS, marks, strict=True)):
            known = not np.isnan(mark)
            total += column.weight * max(mark, 0) / column.maximum if known else 0
            weights += column.weight * known
            assert row[at] == (0 if mark == MISSED else int(mark) + 1 if known else 255)
            assert row[5 + at] == (min(254, int(200 * total / weights + 1e-9)) if weights else 255)
        assert mean == pytest.approx(total / weights if weights else np.nan, nan_ok=True)


def test_a_class_counted_in_parts_gives_the_same_though_some_rows_repeat(monkeypatch):
    cells = random_cells(3_000)
    cells = np.hstack((cells, cells[:, :100]))
    whole = counted(cells)
    expected = whole.keep([0, 2]), whole.histogram, whole.failing_count, whole.sample(200).codes
    monkeypatch.setattr(module, "_WORTH_MERGING", 1_000)
    monkeypatch.setattr(module, "_CHUNK", 700)
    first, *rest = map(counted, np.array_split(cells, 10, axis=1))
    accumulator = PatternAccumulator(first)
    for part in rest:
        accumulator.add(part)
    ours = accumulator.patterns()
    assert len(ours.codes) > len(whole.codes)
    kept = ours.keep([0, 2])
    assert np.array_equal(merge_rows(kept.codes, kept.counts)[1], expected[0].counts)
    found = ours.histogram, ours.failing_count, ours.sample(200).codes
    assert all(map(np.array_equal, found, expected[1:]))
